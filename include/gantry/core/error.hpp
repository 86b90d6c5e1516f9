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
class error : public std::exception, public status {
 public:
  explicit error(status failed) : status(std::move(failed)) {}

  const char* what() const noexcept override {
    return ok() ? "" : detail::status_access::of(*this).message.c_str();
  }
};

namespace detail {

/// Throws; a build without exceptions prints the message and aborts instead.
[[noreturn]] GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline void raise(const status& failed) {
#if defined(__cpp_exceptions)
  throw error(failed);
#else
  std::fprintf(stderr, "%s\n", failed.message().c_str());
  std::abort();
#endif
}

GANTRY_DETAIL_LOCAL inline void require(const status& outcome) {
  if (!outcome.ok()) raise(outcome);
}

}  // namespace detail

/// A `status` that holds a value when it is ok.
template <class T>
class [[nodiscard]] result : public status {
 public:
  result(const T& made) : holds_(true) { new (&value_) T(made); }
  result(T&& made) : holds_(true) { new (&value_) T(std::move(made)); }
  /// Requires a status that is not ok.
  result(status failed) : status(std::move(failed)) {}
  // NOLINTNEXTLINE(performance-move-constructor-init): a moved-from failure must not read as ok
  result(result&& other) noexcept : status(static_cast<const status&>(other)) { take(other); }
  void operator=(result&& other) noexcept {  // NOLINT(misc-unconventional-assign-operator)
    if (this == &other) return;
    clear();
    status::operator=(other);
    take(other);
  }
  ~result() { clear(); }

  /// The value; throws `error` if there is none.
  GANTRY_DETAIL_LOCAL T& value() & { return detail::require(*this), value_; }
  GANTRY_DETAIL_LOCAL const T& value() const& { return detail::require(*this), value_; }
  GANTRY_DETAIL_LOCAL T value() && { return std::move(value()); }

 private:
  void take(result& other) {
    holds_ = other.holds_;
    if (holds_) new (&value_) T(std::move(other.value_));
  }
  void clear() {
    if (holds_) value_.~T();
  }

  bool holds_ = false;
  union {
    T value_;
  };
};

GANTRY_DETAIL_END
