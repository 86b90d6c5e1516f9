// One run of an ONNX Runtime operator. Under the CUDA provider its tensors and stream are the
// provider's; under the CPU provider the tensors are staged through device memory.
#pragma once

#include <onnxruntime_c_api.h>

#include <gantry/argument/device_buffer.hpp>
#include <gantry/core/stream.hpp>
#include <gantry/frameworks/tensors.hpp>
#include <gantry/impl/driver/failure.hpp>
#include <memory>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

struct ort_parameter {
  ONNXTensorElementDataType type;
  std::int64_t element_size;
  int rank;
  bool is_output;
  std::size_t index = 0;  ///< among the inputs, or among the outputs
};

struct ort_tensor {
  std::vector<std::int64_t> extents;
  void* provided = nullptr;
  device_buffer<char> staging;
  bool exists = false;

  void* on_device() { return staging.size() != 0 ? staging.data() : provided; }
};

/// A position counts the function's parameters from 0, after the stream.
struct ort_run {
  const OrtApi& api;
  OrtKernelContext* context;
  std::string_view name;
  std::span<const ort_parameter> parameters;
  bool is_staged;
  stream on = per_thread_stream;
  std::vector<ort_tensor> tensors = std::vector<ort_tensor>(parameters.size());

  /// Takes the stream and the inputs.
  status begin() {
    if (!is_staged) {
      void* handle = nullptr;
      if (OrtStatus* failed = api.KernelContext_GetGPUComputeStream(context, &handle)) {
        return take(failed, {name});
      }
      on = stream::adopt(handle);
    }
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      if (parameters[at].is_output) continue;
      if (status outcome = read_input(at); !outcome.ok()) return outcome;
    }
    return {};
  }

  status allocate(std::size_t at, extent_list extents, std::source_location where) {
    if (tensors[at].exists) {
      return fail(errc::invalid_value, about(at, where), {"is allocated twice"});
    }
    for (const std::int64_t extent : extents) {
      if (extent >= 0) continue;
      return fail(errc::invalid_value, about(at, where), {"cannot have an extent of ", extent});
    }
    OrtValue* value = nullptr;
    if (OrtStatus* failed = api.KernelContext_GetOutput(context, parameters[at].index,
                                                        extents.data(), extents.size(), &value)) {
      return take(failed, about(at, where));
    }
    tensors[at].extents.assign(extents.begin(), extents.end());
    return place(at, value, where);
  }

  /// Copies staged outputs back, and only then waits.
  status finish() {
    for (std::size_t at = 0; at < parameters.size(); ++at) {
      if (!parameters[at].is_output) continue;
      ort_tensor& tensor = tensors[at];
      if (!tensor.exists) return fail(errc::null_pointer, about(at), {"was never allocated"});
      status outcome = copy(tensor.provided, tensor.staging.data(), tensor.staging.size());
      if (!outcome.ok()) return outcome;
    }
    // If nothing was staged, this thread may have no context.
    for (const ort_tensor& tensor : tensors) {
      if (tensor.staging.size() != 0) return checked(driver().synchronize_stream(on.native()));
    }
    return {};
  }

  subject about(std::size_t at, std::source_location where = {}) const {
    return {name, where, static_cast<int>(at) + 1};
  }

 private:
  status read_input(std::size_t at) {
    const OrtValue* value = nullptr;
    OrtTensorTypeAndShapeInfo* shape = nullptr;
    OrtStatus* failed = api.KernelContext_GetInput(context, parameters[at].index, &value);
    if (failed == nullptr) failed = api.GetTensorTypeAndShape(value, &shape);
    const std::unique_ptr<OrtTensorTypeAndShapeInfo, void (*)(OrtTensorTypeAndShapeInfo*)> owner(
        shape, api.ReleaseTensorTypeAndShapeInfo);
    std::size_t rank = 0;
    if (failed == nullptr) failed = api.GetDimensionsCount(shape, &rank);
    ort_tensor& tensor = tensors[at];
    tensor.extents.resize(rank);
    if (failed == nullptr) failed = api.GetDimensions(shape, tensor.extents.data(), rank);
    if (failed != nullptr) return take(failed, about(at));

    if (const int needed = parameters[at].rank; needed >= 0 && needed != static_cast<int>(rank)) {
      return fail(errc::shape_mismatch, about(at),
                  {"has rank ", rank, ", but the operator takes rank ", needed});
    }
    // This version of the interface has no query for the address of a const value.
    if (status outcome = place(at, const_cast<OrtValue*>(value), {}); !outcome.ok()) return outcome;
    return copy(tensor.staging.data(), tensor.provided, tensor.staging.size());
  }

  status place(std::size_t at, OrtValue* value, std::source_location where) {
    ort_tensor& tensor = tensors[at];
    if (OrtStatus* failed = api.GetTensorMutableData(value, &tensor.provided)) {
      return take(failed, about(at, where));
    }
    if (is_staged) {
      const std::int64_t size =
          saturated_product(element_count(tensor.extents), parameters[at].element_size);
      auto made = device_buffer<char>::try_allocate(size);
      if (!made.ok()) {
        return fail(made.code(), about(at, where),
                    {"cannot be staged: ", status_access::of(made).reason}, made.cuda_code());
      }
      tensor.staging = std::move(made).value();
      // An empty tensor is not staged, and its host address must not reach a kernel.
      if (size == 0) tensor.provided = nullptr;
    }
    tensor.exists = true;
    return {};
  }

  status copy(void* to, const void* from, std::size_t size) const {
    if (size == 0) return {};
    return checked(driver().copy(reinterpret_cast<CUdeviceptr>(to),
                                 reinterpret_cast<CUdeviceptr>(from), size, on.native()));
  }

  /// The fault that a copy reports may be this operator's own, so it is not called an earlier one.
  status checked(cuda_result outcome) const {
    if (!outcome.failed()) return {};
    if (!is_sticky(outcome.code)) return cuda_failure({name}, outcome);
    return fail(errc::cuda_failure, {name},
                {"ended with a fault on the GPU: ", cudaGetErrorString(outcome.code)},
                outcome.code);
  }

  status take(OrtStatus* failed, const subject& refused) const {
    const std::unique_ptr<OrtStatus, void (*)(OrtStatus*)> owner(failed, api.ReleaseStatus);
    return fail(errc::unsupported, refused,
                {"was refused by ONNX Runtime: ", api.GetErrorMessage(failed)});
  }
};

}  // namespace detail
GANTRY_DETAIL_END
