// Facts that are learnt once and then read from any thread without a lock.
#pragma once

#include <gantry/core/shared.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// One `T` for each key, such as a context's id. The first needs no allocation. There is no
/// destructor, so a static one stays usable while the program exits; other owners call `clear`.
template <class T>
class keyed_list {
 public:
  const T* find(unsigned long long key) const {
    for (const node* at = newest_.load(); at != nullptr; at = at->older) {
      if (at->key == key) return &at->value;
    }
    return nullptr;
  }

  template <class Test>
  const T* find_if(const Test& test) const {
    for (const node* at = newest_.load(); at != nullptr; at = at->older) {
      if (test(at->value)) return &at->value;
    }
    return nullptr;
  }

  const T* newest() const {
    const node* at = newest_.load();
    return at != nullptr ? &at->value : nullptr;
  }

  /// Threads that race here each add an equal entry, which does no harm.
  const T* add(unsigned long long key, const T& value) {
    node* made = first_taken_.replace(false, true) ? &first_ : new node;
    made->key = key;
    made->value = value;
    do {
      made->older = newest_.load();
    } while (!newest_.replace(made->older, made));
    return &made->value;
  }

  /// Requires that no other thread uses this.
  void clear() {
    for (const node* at = newest_.load(); at != nullptr;) {
      const node* done = std::exchange(at, at->older);
      if (done != &first_) delete done;
    }
    newest_.store(nullptr);
    first_taken_.store(false);
  }

 private:
  struct node {
    unsigned long long key = 0;
    const node* older = nullptr;
    T value = {};
  };
  atomic<const node*> newest_;
  atomic<bool> first_taken_;
  node first_;
};

}  // namespace detail
GANTRY_DETAIL_END
