// A host function as plain data, and the one template that spreads an argument array over it.
#pragma once

#include <gantry/launcher/call.hpp>
#include <gantry/launcher/stream.hpp>
#include <gantry/signature/host_signature.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

using any_function = void (*)();

struct host_call;

struct host_callee : callee {
  const signature_description* signature;
  /// Calls the function and returns its `cudaError_t`, if it gives one. It may throw.
  cudaError_t (*invoke)(const host_call& made, cudaStream_t handle);
  bool needs_gpu;              ///< it takes a buffer or a stream
  bool shares_runtime = true;  ///< it can see the caller's pending error
  /// The function, unless `invoke` names it.
  any_function address = nullptr;
  /// Set if the function keeps its failures aside, as an export does.
  status (*aside)(const host_call& made) = nullptr;
};

struct host_call : call {
  /// Receives the function's value, if it gives one: an object of that type.
  void* result;

  const host_callee& code() const { return static_cast<const host_callee&>(target); }
};

constexpr bool needs_gpu(const signature_description& signature) {
  for (int i = 0; i < signature.parameter_count; ++i) {
    if (is_buffer(signature.parameters[i].what)) return true;
  }
  return signature.stream_position >= 0;
}

/// Every kind of argument begins with the bytes of its parameter.
template <class T>
GANTRY_DETAIL_INLINE T value_at(const void* argument) {
  if constexpr (std::is_reference_v<T>) {
    return static_cast<T>(*value_at<std::remove_reference_t<T>*>(argument));
  } else if constexpr (std::is_same_v<T, stream>) {
    return value_at<cudaStream_t>(argument);
  } else {
    alignas(T) unsigned char copy[size_of<T>()];
    __builtin_memcpy(copy, argument, sizeof copy);
    return *std::launder(reinterpret_cast<T*>(copy));
  }
}

template <int StreamPosition, class R, class... T, int... Position>
GANTRY_DETAIL_INLINE cudaError_t spread(R (*function)(T...), const host_call& made,
                                        cudaStream_t handle,
                                        std::integer_sequence<int, Position...>) {
  [[maybe_unused]] const auto at = [&](int position) -> const void* {
    if (position == StreamPosition) return static_cast<const void*>(&handle);
    return made
        .arguments[StreamPosition >= 0 && position > StreamPosition ? position - 1 : position];
  };
  if constexpr (gives_value<R>) {
    *static_cast<R*>(made.result) = function(value_at<T>(at(Position))...);
    return cudaSuccess;
  } else if constexpr (std::is_void_v<R>) {
    function(value_at<T>(at(Position))...);
    return cudaSuccess;
  } else {
    return function(value_at<T>(at(Position))...);
  }
}

template <class R, class... T>
std::type_identity<R(T...)> function_of(list<T...>);

/// The C prototype that a `host_form` stands for.
template <class Form>
using callee_prototype = typename decltype(function_of<typename parts_of<Form>::result>(
    typename parts_of<Form>::callee_types{}))::type;

template <class Form>
using callee_positions = std::make_integer_sequence<int, parts_of<Form>::callee_types::size>;

template <class Form, auto Function>
GANTRY_DETAIL_LOCAL cudaError_t invoke_linked(const host_call& made, cudaStream_t handle) {
  return spread<parts_of<Form>::stream_position>(Function, made, handle, callee_positions<Form>{});
}

template <class Form>
GANTRY_DETAIL_LOCAL cudaError_t invoke_address(const host_call& made, cudaStream_t handle) {
  auto* function = reinterpret_cast<callee_prototype<Form>*>(made.code().address);
  return spread<parts_of<Form>::stream_position>(function, made, handle, callee_positions<Form>{});
}

}  // namespace detail
GANTRY_DETAIL_END
