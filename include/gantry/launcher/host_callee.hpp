// The record of a host function, and the one template that spreads an argument array over it.
#pragma once

#include <cxxabi.h>

#include <gantry/core/error.hpp>
#include <gantry/core/stream.hpp>
#include <gantry/launcher/call.hpp>
#include <gantry/signature/host_signature.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

using any_function = void (*)();

struct host_call;

struct host_callee : callee {
  const signature_description* signature;
  /// Calls the function and returns its `cudaError_t`, if it gives one. Any other failure, such as
  /// an exception, is put in `failure`.
  cudaError_t (*invoke)(const host_call& made, cudaStream_t handle, status& failure);
  bool needs_gpu;              ///< it takes a buffer or a stream
  bool shares_runtime = true;  ///< it can see the caller's pending error
  /// The function, unless `invoke` names it.
  any_function address = nullptr;
  /// Set for an export, which keeps the words of a failure for its caller to fetch.
  status (*kept_failure)(const host_call& made) = nullptr;
};

struct host_call : call {
  /// Receives the function's value, if it gives one: an object of that type.
  void* result;

  const host_callee& code() const { return static_cast<const host_callee&>(target); }
};

/// Checks the call and makes it: the way into impl/dispatch/dispatch.hpp.
status submit(const host_call& made, stream on);

/// A failure of the function itself, followed by the report of a fault if there is one.
status callee_failure(const call& made, errc code, pieces reason,
                      cudaError_t cuda_code = cudaSuccess);

constexpr bool needs_gpu(const signature_description& signature) {
  for (int i = 0; i < signature.parameter_count + signature.field_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    if (is_buffer(parameter.what) && !parameter.place.is_implied) return true;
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

#if defined(__cpp_exceptions)
/// Words the exception that is being handled. The unwinding of a cancelled thread may not be
/// stopped, so it goes on. It has no object, which UBSan would take for a null reference.
__attribute__((no_sanitize("undefined"))) GANTRY_DETAIL_COLD inline status caught_failure(
    const call& made) {
  try {
    throw;
#if defined(__GLIBCXX__)
  } catch (const abi::__forced_unwind&) {
    throw;
#endif
  } catch (const error& thrown) {
    const errc code = thrown.ok() ? errc::callee_threw : thrown.code();
    return callee_failure(made, code, {"threw: ", thrown.what()}, thrown.cuda_code());
  } catch (const std::exception& thrown) {
    return callee_failure(made, errc::callee_threw, {"threw: ", thrown.what()});
  } catch (...) {
    return callee_failure(made, errc::callee_threw, {"threw something that is no std::exception"});
  }
}
#endif

/// A `host_callee::invoke` for `Function`, or for the callee's address if that is `nullptr`. It
/// catches here, in the caller's file, so the flags that built gantry's bodies do not matter.
template <class Form, auto Function = nullptr>
GANTRY_DETAIL_THROWS cudaError_t invoke(const host_call& made, cudaStream_t handle,
                                        [[maybe_unused]] status& failure) {
  constexpr int stream_position = parts_of<Form>::stream_position;
#if defined(__cpp_exceptions)
  try {
#endif
    if constexpr (std::is_null_pointer_v<decltype(Function)>) {
      auto* function = reinterpret_cast<callee_prototype<Form>*>(made.code().address);
      return spread<stream_position>(function, made, handle, callee_positions<Form>{});
    } else {
      return spread<stream_position>(Function, made, handle, callee_positions<Form>{});
    }
#if defined(__cpp_exceptions)
  } catch (...) {
    failure = caught_failure(made);
    return cudaSuccess;
  }
#endif
}

}  // namespace detail
GANTRY_DETAIL_END
