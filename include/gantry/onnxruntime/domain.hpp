// Presents functions to ONNX Runtime's C interface as a domain of custom operators.
#pragma once

#include <cxxabi.h>

#include <gantry/onnxruntime/run.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The first version whose operators can return an error. Every later runtime still offers it.
inline constexpr std::uint32_t ort_version = 16;

struct ort_function {
  std::string name;
  std::vector<ort_parameter> parameters;
  void (*address)();
  status (*invoke)(void (*address)(), ort_run&);
};

/// A function under one provider. It has no state, so it serves as its own kernel.
class ort_operator : public OrtCustomOp {
 public:
  ort_operator(const OrtApi& api, ort_function function, bool is_staged)
      : OrtCustomOp(), api_(api), function_(std::move(function)), is_staged_(is_staged) {
    for (ort_parameter& parameter : function_.parameters) {
      auto& types = parameter.is_output ? outputs_ : inputs_;
      parameter.index = types.size();
      types.push_back(parameter.type);
    }
    using op = const OrtCustomOp*;
    version = ort_version;
    GetName = [](op self) { return of(self).function_.name.c_str(); };
    GetExecutionProviderType = [](op self) {
      return of(self).is_staged_ ? "CPUExecutionProvider" : "CUDAExecutionProvider";
    };
    GetInputTypeCount = [](op self) { return of(self).inputs_.size(); };
    GetInputType = [](op self, std::size_t index) { return of(self).inputs_[index]; };
    GetOutputTypeCount = [](op self) { return of(self).outputs_.size(); };
    GetOutputType = [](op self, std::size_t index) { return of(self).outputs_[index]; };
    GetInputMemoryType = [](op, std::size_t) { return OrtMemTypeDefault; };
    GetInputCharacteristic = [](op, std::size_t) { return INPUT_OUTPUT_REQUIRED; };
    GetOutputCharacteristic = GetInputCharacteristic;
    CreateKernelV2 = [](op self, const OrtApi*, const OrtKernelInfo*, void** kernel) {
      *kernel = const_cast<OrtCustomOp*>(self);
      return OrtStatusPtr();
    };
    KernelComputeV2 = [](void* kernel, OrtKernelContext* context) {
      return of(static_cast<op>(kernel)).compute(context);
    };
    KernelDestroy = [](void*) {};
  }

 private:
  static const ort_operator& of(const OrtCustomOp* self) {
    return *static_cast<const ort_operator*>(self);
  }

  OrtStatus* compute(OrtKernelContext* context) const {
#if defined(__cpp_exceptions)
    try {
      return report(run(context));
#if defined(__GLIBCXX__)
    } catch (const abi::__forced_unwind&) {
      throw;
#endif
    } catch (const error& thrown) {
      return thrown.ok() ? threw("an error without a cause") : report(thrown);
    } catch (const std::exception& thrown) {
      return threw(thrown.what());
    } catch (...) {
      return threw("something that is no std::exception");
    }
#else
    return report(run(context));
#endif
  }

  status run(OrtKernelContext* context) const {
    ort_run made = {api_, context, function_.name, function_.parameters, is_staged_};
    status outcome = made.begin();
    if (outcome.ok()) outcome = function_.invoke(function_.address, made);
    return outcome.ok() ? made.finish() : outcome;
  }

  OrtStatus* report(const status& outcome) const {
    if (outcome.ok()) return nullptr;
    return api_.CreateStatus(blames_arguments(outcome.code()) ? ORT_INVALID_ARGUMENT : ORT_FAIL,
                             outcome.message().c_str());
  }

  OrtStatus* threw(const char* what) const {
    return report(fail(errc::callee_threw, {function_.name}, {"threw: ", what}));
  }

  const OrtApi& api_;
  ort_function function_;
  bool is_staged_;
  std::vector<ONNXTensorElementDataType> inputs_, outputs_;
};

/// Made once for a library and never freed, because any session may still point into it.
class ort_domain {
 public:
  ort_domain(const OrtApiBase& base, const char* name, const std::vector<ort_function>& functions)
      : api_(*base.GetApi(1)) {
    const OrtApi* api = base.GetApi(ort_version);
    if (api == nullptr) {
      failure_ = text({"gantry: needs ONNX Runtime 1.16 or newer, not ", base.GetVersionString()});
      return;
    }
    for (const ort_function& function : functions) {
      for (const bool is_staged : {false, true}) operators_.emplace_back(*api, function, is_staged);
    }
    OrtStatus* failed = api->CreateCustomOpDomain(name, &handle_);
    for (const ort_operator& op : operators_) {
      if (failed == nullptr) failed = api->CustomOpDomain_Add(handle_, &op);
    }
    if (failed == nullptr) return;
    failure_ = text({"gantry: cannot make the domain ", name, ": ", api->GetErrorMessage(failed)});
    api->ReleaseStatus(failed);
  }

  OrtStatus* add_to(OrtSessionOptions* options) const {
    if (!failure_.empty()) return api_.CreateStatus(ORT_FAIL, failure_.c_str());
    return api_.AddCustomOpDomain(options, handle_);
  }

 private:
  const OrtApi& api_;
  std::vector<ort_operator> operators_;
  OrtCustomOpDomain* handle_ = nullptr;
  std::string failure_;
};

}  // namespace detail
GANTRY_DETAIL_END
