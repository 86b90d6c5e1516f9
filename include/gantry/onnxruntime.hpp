// Makes a library of ONNX Runtime custom operators from ordinary functions:
//
//   void f(gantry::stream, gantry::device_span<const float> x, gantry::onnxruntime::output<float>
//   y); GANTRY_ONNXRUNTIME_OPERATORS("my.domain", {"F", f});
//
// A function sees device memory only, under the CUDA provider and under the CPU provider alike.
#pragma once

#include <gantry/onnxruntime/domain.hpp>
#include <launch.hpp>

GANTRY_DETAIL_BEGIN
namespace onnxruntime {

/// An output, which the function must allocate exactly once. It is valid during that call.
template <class T>
class GANTRY_DETAIL_VISIBLE output {
 public:
  GANTRY_DETAIL_HIDDEN output(detail::ort_run& run, std::size_t position)
      : run_(&run), position_(position) {}

  /// Gives it these extents.
  template <std::size_t Rank>
  GANTRY_DETAIL_THROWS tensor_view<T, int{Rank}> allocate(
      const detail::count (&extents)[Rank],
      std::source_location where = std::source_location::current()) const {
    return try_allocate(extents, where).value();
  }
  template <std::size_t Rank>
  GANTRY_DETAIL_HIDDEN result<tensor_view<T, int{Rank}>> try_allocate(
      const detail::count (&extents)[Rank],
      std::source_location where = std::source_location::current()) const {
    std::int64_t values[Rank];
    for (std::size_t axis = 0; axis < Rank; ++axis) values[axis] = extents[axis].value;
    return make<tensor_view<T, int{Rank}>>(values, where);
  }

  /// Gives it the shape, of whatever rank, of an input. Arguments count from 1, after the stream.
  GANTRY_DETAIL_THROWS device_span<T> allocate_like(
      int argument, std::source_location where = std::source_location::current()) const {
    return try_allocate_like(argument, where).value();
  }
  GANTRY_DETAIL_HIDDEN result<device_span<T>> try_allocate_like(
      int argument, std::source_location where = std::source_location::current()) const {
    const std::size_t other = static_cast<std::size_t>(argument) - 1;
    if (other >= run_->parameters.size() || run_->parameters[other].is_output) {
      return detail::fail(errc::invalid_value, run_->about(position_, where),
                          {"cannot be shaped like argument ", argument, ", which is no input"});
    }
    return make<device_span<T>>(run_->tensors[other].extents, where);
  }

 private:
  template <class View>
  GANTRY_DETAIL_HIDDEN result<View> make(detail::extent_list extents,
                                         std::source_location where) const {
    if (status outcome = run_->allocate(position_, extents, where); !outcome.ok()) return outcome;
    return detail::dense_form<View>::make(run_->tensors[position_].on_device(), extents);
  }

  detail::ort_run* run_;
  std::size_t position_;
};

}  // namespace onnxruntime

namespace detail {

inline constexpr element_codes<ONNXTensorElementDataType> ort_elements = {
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BOOL,
    ONNX_TENSOR_ELEMENT_DATA_TYPE_BFLOAT16,
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT16, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT,
     ONNX_TENSOR_ELEMENT_DATA_TYPE_DOUBLE},
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_INT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT16,
     ONNX_TENSOR_ELEMENT_DATA_TYPE_INT32, ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64},
    {ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT16,
     ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT32, ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT64}};

template <class Parameter>
struct ort_argument {
  static_assert(read_only_view<Parameter>,
                "gantry: after its stream, an operator takes inputs as a device_span or "
                "tensor_view of const elements, and outputs as onnxruntime::output<T>");
  using T = typename Parameter::element_type;

  static ort_parameter describe() {
    return {element_code<T>(ort_elements), size_of<T>(), dense_form<Parameter>::rank, false};
  }
  static Parameter make(ort_run& run, std::size_t at) {
    return dense_form<Parameter>::make(run.tensors[at].on_device(), run.tensors[at].extents);
  }
};

template <class T>
struct ort_argument<onnxruntime::output<T>> {
  static ort_parameter describe() {
    return {element_code<T>(ort_elements), size_of<T>(), -1, true};
  }
  static onnxruntime::output<T> make(ort_run& run, std::size_t at) { return {run, at}; }
};

template <class Result, class... P>
status invoke_operator(void (*address)(), ort_run& run) {
  const auto function = reinterpret_cast<Result (*)(stream, P...)>(address);
  const auto call = [&]<std::size_t... At>(std::index_sequence<At...>) {
    return function(run.on, ort_argument<std::remove_cvref_t<P>>::make(run, At)...);
  };
  if constexpr (std::is_void_v<Result>) {
    call(std::index_sequence_for<P...>());
    return {};
  } else {
    return call(std::index_sequence_for<P...>());
  }
}

/// What `{"Name", function}` makes.
struct ort_entry : ort_function {
  template <class Result, class... P>
  ort_entry(const char* label, Result (*function)(stream, P...))
      : ort_function{label,
                     {ort_argument<std::remove_cvref_t<P>>::describe()...},
                     reinterpret_cast<void (*)()>(function),
                     invoke_operator<Result, P...>} {
    static_assert(std::is_void_v<Result> || std::is_same_v<Result, status>,
                  "gantry: an operator returns void or gantry::status");
  }
};

inline const ort_domain* make_domain(const OrtApiBase& base, const char* name,
                                     std::initializer_list<ort_entry> entries) {
  return new ort_domain(base, name, {entries.begin(), entries.end()});
}

}  // namespace detail
GANTRY_DETAIL_END

/// `GANTRY_ONNXRUNTIME_OPERATORS("domain", {"Name", function}...);` at namespace scope, once in a
/// shared library, defines the entry that `register_custom_ops_library` looks for.
#define GANTRY_ONNXRUNTIME_OPERATORS(domain, ...)                                                \
  extern "C" __attribute__((visibility("default"))) OrtStatus* RegisterCustomOps(                \
      OrtSessionOptions* options, const OrtApiBase* base) {                                      \
    static const auto* const made = ::gantry::detail::make_domain(*base, domain, {__VA_ARGS__}); \
    return made->add_to(options);                                                                \
  }                                                                                              \
  static_assert(true)
