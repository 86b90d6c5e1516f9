// Makes the mistake that its argument names, which a sanitizer must report.
#include <limits>
#include <string_view>
#include <thread>
#include <vector>

int main(int argc, char** argv) {
  const std::string_view sanitizer = argv[argc - 1];
  std::vector<int> values(1, std::numeric_limits<int>::max());
  int* const first = values.data();
  if (sanitizer == "asan") first[argc - 1] = 0;
  if (sanitizer == "ubsan") *first += argc;
  if (sanitizer == "tsan") {
    const std::jthread one([=] { *first = 1; });
    const std::jthread other([=] { *first = 2; });
  }
}
