// What gantry assumes of the driver's interface, held against the toolkit's headers and stub.
#include <cudaTypedefs.h>
#include <doctest/doctest.h>

#include <gantry/impl/driver/failure.hpp>
#include <gantry/impl/driver/memory.hpp>
#include <gantry/replay/table.hpp>

#include "driver_entries.hpp"
#include "support/skip.hpp"

namespace {

using namespace gantry::detail;

/// A prototype, and the version of CUDA that brought it.
template <class Pointer>
struct release {
  int version;
};

/// A driver for CUDA 12.4 must serve every feature; only the log, which a replay can do without, is
/// newer. CUDA 12 forgot the typedefs of a few functions.
template <class Pointer, class... Offered>
constexpr bool is_offered(std::string_view symbol, release<Offered>... all) {
  [[maybe_unused]] const int oldest = symbol.starts_with("cuLogs") ? 12090 : 12040;
  return sizeof...(all) == 0 ||
         ((std::is_same_v<Pointer, Offered> && all.version <= oldest) || ...);
}

#define PIN_TYPE(member, symbol, ...)                                                   \
  static_assert(std::is_same_v<decltype(table::member)::pointer, decltype(&(symbol))>); \
  static_assert(is_offered<decltype(table::member)::pointer>(#symbol __VA_OPT__(, ) __VA_ARGS__));

// Where cuda.h redefines a name, the symbol of that name is obsolete.
#define SPELLED(symbol) #symbol
#define PIN_SYMBOL(member, symbol, ...) static_assert(std::string_view(#symbol) == SPELLED(symbol));

// With per-thread default streams, cuda.h renames the calls that take a stream. gantry keeps to the
// plain ones and passes the per-thread handle, so its table is the same either way.
#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
namespace of_launches {
using table = driver_table;
DECLARED_ENTRIES(PIN_TYPE)
DECLARED_ENTRIES(PIN_SYMBOL)
}  // namespace of_launches

namespace of_replays {
using table = graph_table;
DECLARED_GRAPH_ENTRIES(PIN_TYPE)
DECLARED_GRAPH_ENTRIES(PIN_SYMBOL)
}  // namespace of_replays
#endif

// Files that are built with different toolkits share these, and so does the driver.
static_assert(sizeof(CUlaunchConfig) == 56 && sizeof(CUlaunchAttribute) == 72);
static_assert(sizeof(CUtensorMap) == 128 && alignof(CUtensorMap) >= 64);
static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS) == 72);
static_assert(sizeof(CUdeviceptr) == sizeof(allocation::begin));
static_assert(std::is_same_v<cudaKernel_t, CUkernel> && std::is_same_v<cudaStream_t, CUstream>);

// A Triton entry gives these as numbers.
static_assert(CU_TENSOR_MAP_DATA_TYPE_FLOAT32 == 7 && CU_TENSOR_MAP_DATA_TYPE_FLOAT64 == 8 &&
              CU_TENSOR_MAP_DATA_TYPE_BFLOAT16 == 9 && CU_TENSOR_MAP_DATA_TYPE_FLOAT32_FTZ == 10);
static_assert(CU_TENSOR_MAP_SWIZZLE_32B == 1 && CU_TENSOR_MAP_SWIZZLE_128B == 3);

constexpr bool same(int driver_code, int runtime_code) { return driver_code == runtime_code; }

// Each code that gantry acts on, under the runtime's name for it.
static_assert(same(CUDA_ERROR_INVALID_VALUE, cudaErrorInvalidValue));
static_assert(same(CUDA_ERROR_OUT_OF_MEMORY, cudaErrorMemoryAllocation));
static_assert(same(CUDA_ERROR_NOT_INITIALIZED, cudaErrorInitializationError));
static_assert(same(CUDA_ERROR_STUB_LIBRARY, cudaErrorStubLibrary));
static_assert(same(CUDA_ERROR_NO_DEVICE, cudaErrorNoDevice));
static_assert(same(CUDA_ERROR_INVALID_IMAGE, cudaErrorInvalidKernelImage));
static_assert(same(CUDA_ERROR_NO_BINARY_FOR_GPU, cudaErrorNoKernelImageForDevice));
static_assert(same(CUDA_ERROR_INVALID_PTX, cudaErrorInvalidPtx));
static_assert(same(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, cudaErrorUnsupportedPtxVersion));
static_assert(same(CUDA_ERROR_INVALID_SOURCE, cudaErrorInvalidSource));
static_assert(same(CUDA_ERROR_SHARED_OBJECT_SYMBOL_NOT_FOUND, cudaErrorSharedObjectSymbolNotFound));
static_assert(same(CUDA_ERROR_CONTEXT_IS_DESTROYED, cudaErrorContextIsDestroyed));
static_assert(same(CUDA_ERROR_INVALID_CLUSTER_SIZE, cudaErrorInvalidClusterSize));

template <class Code, class... Args>
void check_absent(const cuda_entry<Code(Args...)>& entry, const std::string& symbol) {
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): nothing reads the arguments
  const gantry::status outcome = cuda_failure({"k"}, entry(Args{}...));
  CHECK(outcome.code() == gantry::errc::unsupported);
  CHECK(outcome.message() ==
        "gantry: k: needs " + symbol + ", which this driver lacks; update the driver");
}

TEST_CASE("each entry that the driver lacks gives a sentence") {
  const driver_table ancient(dlopen("libm.so.6", RTLD_NOW));
  int checked = 0;
#define CHECK_ABSENT(member, symbol) check_absent(ancient.member, #symbol), ++checked;
  DRIVER_ENTRIES(CHECK_ABSENT)
  CHECK(checked == DRIVER_SYMBOL_COUNT);
}

TEST_CASE("the toolkit's stub has every symbol, and is taken for no driver") {
  const driver_table stub(dlopen(STUB_DRIVER, RTLD_NOW | RTLD_LOCAL));
  if (stub.library == nullptr) return gantry_test::skip("the toolkit has no stub of the driver");
#define CHECK_FOUND(member, symbol, ...) CHECK_MESSAGE((stub.member.function != nullptr), #symbol);
  DECLARED_ENTRIES(CHECK_FOUND)
  CUcontext context = nullptr;
  CHECK(cuda_failure({}, stub.current_context(&context)).code() == gantry::errc::no_driver);
}

TEST_CASE("the default streams have the handles that gantry gives them") {
  CHECK(reinterpret_cast<std::uintptr_t>(CU_STREAM_LEGACY) == 1);
  CHECK(reinterpret_cast<std::uintptr_t>(CU_STREAM_PER_THREAD) == 2);
  CHECK(CU_STREAM_LEGACY == cudaStreamLegacy);
  CHECK(CU_STREAM_PER_THREAD == cudaStreamPerThread);
}

TEST_CASE("each error that the reference calls lasting is blamed on earlier work") {
  const CUresult codes[] = {LASTING_ERRORS};
  static_assert(std::size(codes) >= 9);
  for (const CUresult code : codes) {
    INFO(static_cast<int>(code));
    CHECK(cuda_failure({}, {static_cast<cudaError_t>(code)}).code() == gantry::errc::earlier_fault);
  }
}

TEST_CASE("an address is unknown if the driver answers with zeros, as the reference says it does") {
  driver_table cuda(nullptr);
  cuda.pointer_attributes.function = [](unsigned, CUpointer_attribute*, void** out, CUdeviceptr) {
    *static_cast<int*>(out[0]) = 0;
    return CUDA_SUCCESS;
  };
  allocation found;
  CHECK(!find_range(cuda, 4096, found).failed());
  CHECK(found.kind == memory_kind::unknown);
}

TEST_CASE("a peer is reachable with only the attributes that the reference lists") {
  driver_table cuda(nullptr);
  cuda.pointer_attributes.function = [](unsigned count, CUpointer_attribute* asked, void** out,
                                        CUdeviceptr address) {
    for (unsigned i = 0; i < count; ++i) {
      if (asked[i] != CU_POINTER_ATTRIBUTE_DEVICE_POINTER) return CUDA_ERROR_INVALID_VALUE;
      *static_cast<CUdeviceptr*>(out[i]) = address == 4096 ? address : 0;
    }
    return CUDA_SUCCESS;
  };
  CHECK(is_reachable(cuda, 4096));
  CHECK(!is_reachable(cuda, 8192));
}

}  // namespace
