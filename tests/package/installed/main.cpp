// Records one launch through the header that the installed program generated.
#include "ops.hpp"

int main() {
  gantry::recorder recorded;
  kernels::repeat(recorded.stream(), {1, 2}, nullptr, nullptr, 2);
  return recorded.launches().size() == 1 ? 0 : 1;
}
