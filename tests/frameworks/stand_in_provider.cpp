// Lets a CPU-only ONNX Runtime run the operators that a library registers for the CUDA provider.
// It relabels those, drops the others, and gives them a stream of the test's choice.
#include <dlfcn.h>
#include <onnxruntime_c_api.h>

#include <string_view>

namespace {

void* operators = nullptr;
void* compute_stream = nullptr;
const OrtApi* real = nullptr;
OrtApi altered;

OrtStatus* add_operator(OrtCustomOpDomain* domain, const OrtCustomOp* op) noexcept {
  if (std::string_view(op->GetExecutionProviderType(op)) != "CUDAExecutionProvider") return nullptr;
  const_cast<OrtCustomOp*>(op)->GetExecutionProviderType = [](const OrtCustomOp*) {
    return "CPUExecutionProvider";
  };
  return real->CustomOpDomain_Add(domain, op);
}

}  // namespace

extern "C" void stand_in_for(const char* library, void* stream) {
  operators = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  compute_stream = stream;
}

extern "C" OrtStatus* RegisterCustomOps(OrtSessionOptions* options, const OrtApiBase* base) {
  real = base->GetApi(ORT_API_VERSION);
  if (real == nullptr) return base->GetApi(1)->CreateStatus(ORT_FAIL, "older than its headers");
  altered = *real;
  altered.CustomOpDomain_Add = add_operator;
  altered.KernelContext_GetGPUComputeStream = [](const OrtKernelContext*, void** out) noexcept {
    *out = compute_stream;
    return OrtStatusPtr();
  };
  const OrtApiBase own = {[](uint32_t) noexcept -> const OrtApi* { return &altered; },
                          base->GetVersionString};
  const auto entry = reinterpret_cast<RegisterCustomOpsFn>(dlsym(operators, "RegisterCustomOps"));
  return entry(options, &own);
}
