// Compares the readers with the driver on other people's kernels. GANTRY_KERNEL_FILES names
// cubins, fatbins, PTX files or libraries, separated by colons.
//
// A library FILE.so beside a file adds the kernels' true C++ signatures. It exports
//   extern "C" void list_signatures(void (*add)(const char*, const signature_description*));
// and calls `add` with each symbol and `&description_of<decltype(kernel)>`.
#include <dlfcn.h>

#include <gantry/impl/load/bound_kernel.hpp>
#include <map>

#include "support.hpp"

namespace {

namespace detail = gantry::detail;
using gantry::evidence_level;
using signature_map = std::map<std::string, const detail::signature_description*>;

struct tally {
  int kernels = 0;
  std::map<evidence_level, int> signatures;
};

signature_map signatures_beside(const std::string& path) {
  static signature_map listed;
  if (!std::ifstream(path + ".so")) return {};
  void* library = dlopen((path + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  REQUIRE(library != nullptr);
  using adder = void (*)(const char*, const detail::signature_description*);
  const auto list = reinterpret_cast<void (*)(adder)>(dlsym(library, "list_signatures"));
  REQUIRE((list != nullptr));
  list([](const char* symbol, const detail::signature_description* signature) {
    listed[symbol] = signature;
  });
  return std::exchange(listed, {});
}

std::vector<std::size_t> sizes_in_driver(CUlibrary library, const std::string& symbol) {
  const detail::driver_table& cuda = detail::driver();
  CUkernel handle = nullptr;
  REQUIRE_CUDA(cuda.library_kernel(&handle, library, symbol.c_str()).code);
  std::vector<std::size_t> sizes;
  std::size_t offset = 0;
  std::size_t size = 0;
  while (!cuda.kernel_parameter(handle, sizes.size(), &offset, &size).failed()) {
    sizes.push_back(size);
  }
  return sizes;
}

void compare_with_driver(detail::module_code& module, const detail::device_facts& device,
                         tally& seen) {
  const detail::lock guard(module.driver_mutex);
  for (const detail::compiled_entry& entry : module.file.entries) {
    if (entry.hidden || !runs_on(entry.target, static_cast<std::uint32_t>(device.architecture()))) {
      continue;
    }
    REQUIRE_CUDA(load_part(module, entry.part).code);
    INFO(entry.symbol);
    std::vector<std::size_t> read;
    for (const auto& parameter : described(entry).parameters) read.push_back(parameter.size);
    CHECK(read == sizes_in_driver(module.libraries[entry.part], entry.symbol));
    ++seen.kernels;
  }
}

/// All that `bind` and a first launch do, short of running the kernel.
void bind_and_confirm(detail::module_code& module, const std::string& symbol,
                      const detail::signature_description& signature,
                      const detail::device_facts& device, tally& seen) {
  detail::bound_kernel bound;
  const gantry::status outcome =
      bind_kernel(module, symbol, signature, evidence_level::sizes, {}, bound);
  gantry_test::check_ok(outcome);
  if (!outcome.ok()) return;
  CUkernel handle = nullptr;
  gantry_test::check_ok(bound.find_handle(bound, {bound, signature, nullptr, {}}, device, handle));
  ++seen.signatures[bound.evidence];
}

}  // namespace

TEST_CASE("the readers agree with the driver and refuse no correct signature") {
  const char* paths = std::getenv("GANTRY_KERNEL_FILES");
  if (paths == nullptr) return gantry_test::skip("set GANTRY_KERNEL_FILES to some cubins");
  REQUIRE_CUDA(cudaSetDevice(0));
  const detail::device_facts* device = nullptr;
  REQUIRE_CUDA(find_current_device(detail::driver(), device).code);

  tally seen;
  std::istringstream list(paths);
  for (std::string path; std::getline(list, path, ':');) {
    if (path.empty()) continue;
    INFO(path);
    const auto module = gantry::kernel_module::load(path);
    detail::module_code& code = detail::code_of(module.detail_code());
    compare_with_driver(code, *device, seen);
    for (const auto& [symbol, signature] : signatures_beside(path)) {
      bind_and_confirm(code, symbol, *signature, *device, seen);
    }
  }
  CHECK((seen.kernels > 0 || !seen.signatures.empty()));
  std::printf("%d kernels read; C++ signatures accepted by types %d, kinds %d, sizes %d\n",
              seen.kernels, seen.signatures[evidence_level::types],
              seen.signatures[evidence_level::kinds], seen.signatures[evidence_level::sizes]);
}
