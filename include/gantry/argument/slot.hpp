// The parameter types of a launcher's call operator. Each converts one argument, and gives the
// one pointer through which both the checks and the driver read it.
#pragma once

#include <gantry/argument/verdict.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Given, class Parameter>
concept passes_for = verdict_of<Parameter, Given> == verdict::passes;

/// The argument itself, without `named` or `narrow`.
template <class Given>
GANTRY_DETAIL_INLINE constexpr auto& unwrapped(Given& given) {
  if constexpr (is_named<Given> || is_narrowed<std::remove_cv_t<Given>>) {
    return unwrapped(given.value);
  } else {
    return given;
  }
}

/// Not constexpr, so that reaching it stops compilation with its name as the message.
inline void this_constant_does_not_fit_the_parameter() {}

template <class Parameter>
class number_slot {
 public:
  template <passes_for<Parameter> Given>
  GANTRY_DETAIL_INLINE constexpr number_slot(Given given) : number_(from(unwrapped(given))) {}

  /// A run-time value that fails here, as "not a constant expression", needs `gantry::narrow`.
  template <class Given>
    requires(verdict_of<Parameter, Given> == verdict::if_constant)
  consteval number_slot(Given must_be_constant_or_use_gantry_narrow)
      : number_(from(unwrapped(must_be_constant_or_use_gantry_narrow))) {
    const conversion made = convert(number_.given_bits, number_.given_format, wanted());
    if (made.overflowed || (made.rounded && is_integer(number_.given_format.kind))) {
      this_constant_does_not_fit_the_parameter();
    }
  }

  const void* pointer() const { return &number_; }

 private:
  static consteval number_format wanted() { return format_of<typename Parameter::type>(); }

  template <class T>
  GANTRY_DETAIL_INLINE static constexpr number_argument from(T value) {
    return make_number(bits_of(value), format_of<T>(), wanted());
  }

  number_argument number_;
};

/// For bools, enums and function pointers.
template <class Parameter>
class value_slot {
 public:
  template <passes_for<Parameter> Given>
  value_slot(Given given) : value_(unwrapped(given)) {}

  const void* pointer() const { return &value_; }

 private:
  typename Parameter::type value_;
};

template <class Parameter>
class buffer_slot {
 public:
  template <passes_for<Parameter> Given>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes a slot
  GANTRY_DETAIL_INLINE buffer_slot(Given&& given) {
    auto& buffer = unwrapped(given);
    using type = std::remove_reference_t<decltype(buffer)>;
    if constexpr (adapted<type>) {
      keep(buffer_traits<std::remove_cv_t<type>>::view(buffer));
    } else if constexpr (!std::is_class_v<type>) {
      keep(buffer);
    } else if constexpr (has_elements<type>) {
      argument_ = &argument_of(buffer);
    } else {
      using traits = buffer_traits<std::remove_cv_t<type>>;
      using element = std::remove_pointer_t<typename Parameter::type>;
      keep(traits::template view<element, rank_of<Parameter>()>(buffer));
    }
  }
  /// By value, since a reference cannot bind to a member of a packed struct.
  template <class T>
    requires passes_for<T*, Parameter>
  GANTRY_DETAIL_INLINE buffer_slot(T* pointer) {
    keep(pointer);
  }
  /// `NULL` has the type `long`, and only a parameter that is not deduced can tell it from one. Of
  /// these two it takes the first, which is no template, and any other `long` takes the second.
  GANTRY_DETAIL_INLINE buffer_slot(std::nullptr_t)
    requires passes_for<std::nullptr_t, Parameter>
  {
    keep(nullptr);
  }
  template <bool IsNull = false>
  buffer_slot(long long) {
    static_assert(IsNull,
                  "gantry: an integer is no pointer; pass a typed pointer, a view or nullptr");
  }
  template <class T, std::size_t Length>
  buffer_slot(T (&)[Length]) = delete;
  buffer_slot(const buffer_slot&) = delete;
  buffer_slot& operator=(const buffer_slot&) = delete;

  const void* pointer() const { return argument_; }

 private:
  template <class Buffer>
  GANTRY_DETAIL_INLINE void keep(const Buffer& buffer) {
    if constexpr (std::is_null_pointer_v<Buffer>) {
      argument_ = new (storage_) buffer_argument;
    } else if constexpr (!std::is_class_v<Buffer>) {  // `is_pointer` misses `T* __restrict__`.
      const buffer_argument raw = buffer_at(buffer);
      argument_ = look_up_raw(raw.address, raw.element_size, storage_);
    } else {
      argument_ = new (storage_) auto(argument_of(buffer));
    }
  }

  /// A view is read where it is; only raw pointers and adapted types are stored here.
  const buffer_argument* argument_;
  alignas(tensor_argument) unsigned char storage_[sizeof(tensor_argument)];
};

template <class Parameter>
class host_slot {
 public:
  template <passes_for<Parameter> Given>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): the constraint excludes a slot
  GANTRY_DETAIL_INLINE host_slot(Given&& given) : argument_(host_at(unwrapped(given))) {}

  const void* pointer() const { return &argument_; }

 private:
  host_argument argument_;
};

template <class Parameter>
concept takes_views = has_fields<Parameter> && passable_by_value<typename Parameter::type>::value;

/// See fields_slot.hpp.
template <class Parameter>
class fields_slot;

template <class Parameter>
consteval auto choose_slot() {
  using type = typename Parameter::type;
  if constexpr (has_own_slot<Parameter>) {
    return std::type_identity<typename Parameter::detail_slot>{};
  } else if constexpr (is_buffer(Parameter::what)) {
    return std::type_identity<buffer_slot<Parameter>>{};
  } else if constexpr (Parameter::what == role::host) {
    return std::type_identity<host_slot<Parameter>>{};
  } else if constexpr (number_type<type>) {
    return std::type_identity<number_slot<Parameter>>{};
  } else if constexpr (takes_views<Parameter>) {
    return std::type_identity<fields_slot<Parameter>>{};
  } else if constexpr (record<type>) {
    using chosen = std::conditional_t<passable_by_value<type>::value, type, value_slot<Parameter>>;
    return std::type_identity<chosen>{};
  } else {
    return std::type_identity<value_slot<Parameter>>{};
  }
}

/// A struct is its own slot: the driver copies it from where the caller has it, at any alignment.
template <class Parameter>
using slot = typename decltype(choose_slot<reduced<Parameter>>())::type;

template <class Parameter>
GANTRY_DETAIL_INLINE void* pointer_to(const slot<Parameter>& argument) {
  if constexpr (std::is_same_v<slot<Parameter>, typename Parameter::type>) {
    return const_cast<slot<Parameter>*>(__builtin_addressof(argument));
  } else {
    return const_cast<void*>(argument.pointer());
  }
}

}  // namespace detail
GANTRY_DETAIL_END
