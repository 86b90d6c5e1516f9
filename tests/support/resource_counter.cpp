#include "support/resource_counter.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <cstdlib>

namespace {
thread_local gantry_test::resources counted;
}

gantry_test::resources gantry_test::resources_so_far() { return counted; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {

void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);

void* malloc(std::size_t size) noexcept {
  ++counted.allocations;
  return __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  ++counted.allocations;
  return __libc_calloc(count, size);
}

// The real function is kept with no guard, which could itself take a lock. Looking it up at each
// call would slow every lock of the driver, and so flatter whatever takes fewer.
#define COUNT_LOCK(name, type)                                    \
  int name(__typeof__(type)* lock) noexcept {                     \
    static constinit thread_local void* real = nullptr;           \
    if (real == nullptr) real = dlsym(RTLD_NEXT, #name);          \
    ++counted.locks;                                              \
    return reinterpret_cast<int (*)(decltype(lock))>(real)(lock); \
  }
COUNT_LOCK(pthread_mutex_lock, pthread_mutex_t)
COUNT_LOCK(pthread_rwlock_rdlock, pthread_rwlock_t)
COUNT_LOCK(pthread_rwlock_wrlock, pthread_rwlock_t)
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
