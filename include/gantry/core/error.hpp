// The exception that every throwing call throws, and the result of a `try_` call that makes a
// value.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <gantry/core/status.hpp>
#include <new>
#include <utility>

GANTRY_DETAIL_BEGIN

/// A failed `status`, thrown. It has all of the status's accessors.
class GANTRY_DETAIL_VISIBLE error : public std::exception, public status {
 public:
  GANTRY_DETAIL_HIDDEN explicit error(status failed) : status(std::move(failed)) {}
  GANTRY_DETAIL_COPYABLE(error);

  GANTRY_DETAIL_HIDDEN const char* what() const noexcept override {
    return ok() ? "" : detail::status_access::of(*this).message.c_str();
  }
};

namespace detail {

/// Throws; a build without exceptions prints the message and aborts instead.
[[noreturn]] GANTRY_DETAIL_THROWS GANTRY_DETAIL_COLD inline void raise(const status& failed) {
#if defined(__cpp_exceptions)
  throw error(failed);
#else
  std::fprintf(stderr, "%s\n", failed.message().c_str());
  std::abort();
#endif
}

GANTRY_DETAIL_THROWS inline void require(const status& outcome) {
  if (!outcome.ok()) raise(outcome);
}

}  // namespace detail

/// A `status` that holds a value when it is ok.
template <class T>
class [[nodiscard]] GANTRY_DETAIL_VISIBLE result : public status {
 public:
  GANTRY_DETAIL_HIDDEN result(const T& made) : holds_(true) { new (&value_) T(made); }
  GANTRY_DETAIL_HIDDEN result(T&& made) : holds_(true) { new (&value_) T(std::move(made)); }
  /// Requires a status that is not ok.
  GANTRY_DETAIL_HIDDEN result(status failed) : status(std::move(failed)) {}
  // NOLINTNEXTLINE(performance-move-constructor-init): a moved-from failure must not read as ok
  GANTRY_DETAIL_HIDDEN result(result&& other) noexcept : status(static_cast<const status&>(other)) {
    take(other);
  }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  GANTRY_DETAIL_HIDDEN void operator=(result&& other) noexcept {
    if (this == &other) return;
    clear();
    status::operator=(other);
    take(other);
  }
  GANTRY_DETAIL_HIDDEN ~result() { clear(); }

  /// The value; throws `error` if there is none.
  GANTRY_DETAIL_THROWS T& value() & { return detail::require(*this), value_; }
  GANTRY_DETAIL_THROWS const T& value() const& { return detail::require(*this), value_; }
  GANTRY_DETAIL_THROWS T value() && { return std::move(value()); }

  /// Requires a status that is ok.
  GANTRY_DETAIL_HIDDEN const T& detail_value() const { return value_; }

 private:
  GANTRY_DETAIL_HIDDEN void take(result& other) {
    holds_ = other.holds_;
    if (holds_) new (&value_) T(std::move(other.value_));
  }
  GANTRY_DETAIL_HIDDEN void clear() {
    if (holds_) value_.~T();
  }

  bool holds_ = false;
  union {
    T value_;
  };
};

GANTRY_DETAIL_END
