// The lock of a step, which its own thread takes at every launch and other threads hardly ever.
#pragma once

#include <unistd.h>

#include <gantry/core/shared.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Recursive. A waiter polls, so that unlocking is one store.
class step_mutex {
 public:
  void lock() {
    const pthread_t self = pthread_self();
    while (!owner_.replace({}, self) && pthread_equal(owner_.load(), self) == 0) usleep(1);
    ++depth_;
  }
  void unlock() {
    if (--depth_ == 0) owner_.store({});
  }

 private:
  atomic<pthread_t> owner_;
  int depth_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
