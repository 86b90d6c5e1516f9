// Lets as many threads into a container as it has runtimes, or one thread alone. The container
// would let more wait inside it, but does not wake them when the run that they wait for fails.
#pragma once

#include <condition_variable>
#include <gantry/core/platform.hpp>
#include <mutex>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

class gate {
 public:
  explicit gate(int places) : places_(places), free_(places) {}

  int places() const { return places_; }

  /// Holds some of the places while it lives. Threads enter one at a time, so one that
  /// needs every place is not overtaken for ever.
  class pass {
   public:
    pass(gate& through, int places) : gate_(through), places_(places) {
      const std::scoped_lock first_in_line(gate_.queue_);
      std::unique_lock guard(gate_.mutex_);
      gate_.freed_.wait(guard, [&] { return gate_.free_ >= places_; });
      gate_.free_ -= places_;
    }
    pass(const pass&) = delete;
    pass& operator=(const pass&) = delete;
    ~pass() {
      const std::scoped_lock guard(gate_.mutex_);
      gate_.free_ += places_;
      gate_.freed_.notify_one();
    }

   private:
    gate& gate_;
    int places_;
  };

 private:
  std::mutex queue_, mutex_;
  std::condition_variable freed_;
  int places_, free_;
};

}  // namespace detail::ait
GANTRY_DETAIL_END
