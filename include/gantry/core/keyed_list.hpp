// Facts that are learnt once and then read from any thread without a lock.
#pragma once

#include <gantry/core/shared.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// One `T` for each key, such as a context's id. The first needs no allocation. There is no
/// destructor, so a static one stays usable while the program exits; other owners call `clear`.
///
/// Nothing tells when a context is destroyed, so its entry stays. To keep `find` quick among many,
/// the entries also form a tree, in which each level branches on two more bits of the key.
template <class T>
class keyed_list {
 public:
  const T* find(unsigned long long key) const {
    unsigned long long path = key;
    for (const node* at = root_.load(); at != nullptr; at = at->next_on(path).load()) {
      if (at->key == key) [[likely]]
        return &at->value;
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

  /// Threads that race here each add an equal entry, and `find` gives the earliest.
  const T* add(unsigned long long key, const T& value) {
    node* made = first_taken_.replace(false, true) ? &first_ : new node;
    *made = {key, value};
    do {
      made->older = newest_.load();
    } while (!newest_.replace(made->older, made));
    atomic<const node*>* link = &root_;
    while (!link->replace(nullptr, made)) link = &link->load()->next_on(key);
    return &made->value;
  }

  /// Requires that no other thread uses this.
  void clear() {
    for (const node* at = newest_.load(); at != nullptr;) {
      const node* done = std::exchange(at, at->older);
      if (done != &first_) delete done;
    }
    root_.store(nullptr);
    newest_.store(nullptr);
    first_taken_.store(false);
  }

 private:
  struct node {
    unsigned long long key = 0;
    T value = {};
    const node* older = nullptr;
    mutable atomic<const node*> children[4] = {};

    /// Uses up two bits of `path`.
    atomic<const node*>& next_on(unsigned long long& path) const {
      return children[std::exchange(path, path / 4) % 4];
    }
  };
  atomic<const node*> root_;
  atomic<const node*> newest_;
  atomic<bool> first_taken_;
  node first_;
};

}  // namespace detail
GANTRY_DETAIL_END
