// A kernel whose code shows which architecture it was compiled for.
#if !defined(ADDED)
#define ADDED 0
#endif

namespace {
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
constexpr int architecture = 905;
#elif defined(__CUDA_ARCH__)
constexpr int architecture = __CUDA_ARCH__;
#else
constexpr int architecture = 0;
#endif
}  // namespace

static __global__ void tell(int* y) { *y = 7000 + architecture + ADDED; }

const void* kernel_address() { return reinterpret_cast<const void*>(tell); }
