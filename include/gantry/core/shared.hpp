// Shared ownership and atomics. <memory>, <atomic> and <mutex> would each add about a second of
// nvcc time to every file that launches a kernel.
#pragma once

#include <pthread.h>

#include <gantry/core/platform.hpp>
#include <utility>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An integer or pointer that one thread publishes to others.
template <class T>
class atomic {
 public:
  constexpr atomic(T value = T{}) : value_(value) {}

  T load() const { return __atomic_load_n(&value_, __ATOMIC_ACQUIRE); }
  void store(T value) { __atomic_store_n(&value_, value, __ATOMIC_RELEASE); }
  /// Returns the new value.
  T add(T amount) { return __atomic_add_fetch(&value_, amount, __ATOMIC_ACQ_REL); }
  bool replace(T expected, T desired) {
    return __atomic_compare_exchange_n(&value_, &expected, desired, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
  }

 private:
  T value_;
};

class mutex {
  friend class lock;
  pthread_mutex_t handle_ = PTHREAD_MUTEX_INITIALIZER;
};

class lock {
 public:
  explicit lock(mutex& guarded) : handle_(&guarded.handle_) { pthread_mutex_lock(handle_); }
  lock(const lock&) = delete;
  lock& operator=(const lock&) = delete;
  ~lock() { pthread_mutex_unlock(handle_); }

 private:
  pthread_mutex_t* handle_;
};

/// The base of whatever `shared` owns. It has no virtual table, which would tie an object to the
/// library that made it.
class counted {
 public:
  counted() = default;
  counted(const counted&) = delete;
  counted& operator=(const counted&) = delete;

  void retain() const { owners_.add(1); }
  /// Whether that was the last owner.
  bool release() const { return owners_.add(-1) == 0; }

 protected:
  ~counted() = default;

 private:
  mutable atomic<long> owners_;
};

/// Something of any type that a launcher keeps alive, such as the module that holds its kernel.
class resource : public counted {
 public:
  virtual ~resource() = default;
};

/// Frees an object whose last owner is gone. A type whose definition is private overloads this.
template <class T>
void discard(T* object) {
  delete object;
}

/// A counted reference. An empty one is a constant, and costs nothing to make or destroy. A move
/// copies, so that no launcher, module, library or model is ever left empty.
template <class T>
class shared {
 public:
  constexpr shared() = default;
  /// Joins the owners of `object`, which came from `new`.
  constexpr explicit shared(T* object) noexcept : object_(object) {
    if (object_ != nullptr) object_->retain();
  }
  constexpr shared(const shared& other) noexcept : shared(other.object_) {}
  constexpr shared& operator=(shared other) noexcept {
    swap(other);
    return *this;
  }
  GANTRY_DETAIL_INLINE constexpr ~shared() {
    if (object_ != nullptr) drop(object_);
  }

  constexpr void swap(shared& other) noexcept { std::swap(object_, other.object_); }
  constexpr T* get() const { return object_; }
  constexpr T* operator->() const { return object_; }
  constexpr T& operator*() const { return *object_; }
  constexpr explicit operator bool() const { return object_ != nullptr; }

 private:
  GANTRY_DETAIL_COLD static void drop(T* object) {
    if (object->release()) discard(object);
  }

  T* object_ = nullptr;
};

}  // namespace detail
GANTRY_DETAIL_END
