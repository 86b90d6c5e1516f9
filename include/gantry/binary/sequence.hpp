// A growable array. Each use of std::vector would add about 60 ms to every file that nvcc compiles.
#pragma once

#include <cstddef>
#include <gantry/core/platform.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The members that it has behave as std::vector's do.
template <class T>
class sequence {
 public:
  sequence() = default;
  sequence(const sequence& other) : sequence() {
    reserve(other.size_);
    for (const T& item : other) items_[size_++] = item;
  }
  sequence(sequence&& other) noexcept { swap(other); }
  sequence& operator=(sequence other) noexcept {
    swap(other);
    return *this;
  }
  ~sequence() { delete[] items_; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t index) { return items_[index]; }
  const T& operator[](std::size_t index) const { return items_[index]; }
  const T* begin() const { return items_; }
  const T* end() const { return items_ + size_; }

  T& emplace_back() {
    if (size_ == capacity_) reserve(capacity_ + capacity_ / 2 + 4);
    return items_[size_++];
  }
  void resize(std::size_t size) {
    reserve(size);
    while (size_ > size) items_[--size_] = T();
    size_ = size;
  }
  void pop_back() { resize(size_ - 1); }
  void clear() { resize(0); }

 private:
  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    T* larger = new T[capacity]();
    for (std::size_t i = 0; i < size_; ++i) larger[i] = static_cast<T&&>(items_[i]);
    delete[] items_;
    items_ = larger;
    capacity_ = capacity;
  }

  void swap(sequence& other) noexcept {
    T* const items = items_;
    const std::size_t size = size_;
    const std::size_t capacity = capacity_;
    items_ = other.items_;
    size_ = other.size_;
    capacity_ = other.capacity_;
    other.items_ = items;
    other.size_ = size;
    other.capacity_ = capacity;
  }

  T* items_ = nullptr;  // those past `size_` are in their default state
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
