// What is worked out once about each parameter, and the room that its argument takes in a call.
#pragma once

#include <gantry/argument/slot.hpp>
#include <gantry/dlpack/tensor.hpp>
#include <gantry/python/errors.hpp>
#include <gantry/python/omission.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// What only a parameter's C++ type knows, beyond its description.
struct type_facts {
  /// The value in an object of the class or enum that nanobind binds for the type, or else null.
  /// An enum's is written to `scratch`.
  void* (*unwrap)(nb::handle given, void* scratch) = nullptr;
  type_kind underlying = type_kind::none;  ///< of an enum
  bool may_be_value = false;               ///< eight untyped bytes, which need not be a buffer
};

template <class T>
void* unwrap_bound(nb::handle given, [[maybe_unused]] void* scratch) {
  if constexpr (std::is_enum_v<T>) {
    return nb::try_cast(given, *new (scratch) T, false) ? scratch : nullptr;
  } else {
    T* found = nullptr;
    return nb::try_cast(given, found, false) ? found : nullptr;
  }
}

template <class Parameter>
constexpr type_facts facts_of() {
  using declared = typename Parameter::type;
  using value = std::remove_cv_t<
      std::conditional_t<Parameter::what == role::host, std::remove_pointer_t<declared>, declared>>;
  if constexpr (is_buffer(Parameter::what)) {
    return {.may_be_value = verdict_of<Parameter, std::uint64_t> == verdict::passes};
  } else if constexpr (std::is_enum_v<value>) {
    return {unwrap_bound<value>, kind_of<std::underlying_type_t<value>>()};
  } else if constexpr (record<value> && complete<value>) {
    if constexpr (nb::detail::is_base_caster_v<nb::detail::make_caster<value>>) {
      return {unwrap_bound<value>};
    }
  }
  return {};
}

struct parameter : type_facts {
  const parameter_description& declared;
  subject about;
  dl::element_format format;  ///< of what a buffer or a host pointer points to
  omission if_omitted = omission::refused;
  nb::object fallback = {};  ///< its default, if it has one

  GANTRY_DETAIL_INLINE bool is_omitted(nb::handle given) const {
    if (if_omitted == omission::refused) return false;
    return !given.is_valid() || (given.is_none() && !declared.nullable);
  }

  bool is_written() const {
    return declared.type->pointee != nullptr && !declared.type->pointee->is_const;
  }
};

/// One converted argument, and what must be given back after the call. A call has an array of
/// these on its stack, of which it touches only what it uses.
struct argument_room {
  enum class loan : std::uint8_t { none, versioned, unversioned, bytes };

  argument_room() {}  // NOLINT(modernize-use-equals-default): the union would delete it
  argument_room(const argument_room&) = delete;
  argument_room& operator=(const argument_room&) = delete;

  /// Needs the GIL, so it is no destructor: a thread may end without it.
  void give_back() {
    if (held == loan::versioned && versioned->deleter != nullptr) versioned->deleter(versioned);
    if (held == loan::unversioned && unversioned->deleter != nullptr) {
      unversioned->deleter(unversioned);
    }
    if (held == loan::bytes) PyBuffer_Release(&bytes);
    Py_XDECREF(allocated);
  }

  loan held = loan::none;
  bool is_deferred = false;  ///< a tensor whose producer must first be told the stream
  bool is_torch_output = false;
  PyObject* allocated = nullptr;        ///< owned: the tensor that stands for an omitted buffer
  std::uintptr_t producing_stream = 0;  ///< as `__cuda_array_interface__` names it; 0 for none
  DLDataType dtype;                     ///< of a tensor, as is `device`
  DLDevice device;
  union {
    DLManagedTensorVersioned* versioned;
    DLManagedTensor* unversioned;
    Py_buffer bytes;
    number_argument pointed_to;  ///< by `host`
  };
  union {
    tensor_argument tensor;
    buffer_argument buffer;
    number_argument number;
    host_argument host;
  };
};

/// A room outside a call, which gives back what it holds by itself.
struct scoped_room : argument_room {
  ~scoped_room() { give_back(); }
};

GANTRY_DETAIL_PYTHON_END
