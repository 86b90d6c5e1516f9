// Memory that one launch has to itself. Streams and threads never use a block at the same time, and
// a captured graph owns its own.
//
// Outside a capture this avoids CUDA's stream-ordered allocator. Once a program has used that,
// driver 580 can deadlock when several threads end with work on their per-thread streams.
#pragma once

#include <gantry/core/keyed_list.hpp>
#include <gantry/impl/driver/context.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// It lives as long as its context, because freeing it would wait for the whole device.
struct scratch_block {
  CUdeviceptr address = 0;
  std::size_t size = 0;
  CUevent last_use = nullptr;
  scratch_block* next = nullptr;

  bool is_taken = false;
  /// Those of the last use. Handles and thread ids are reused, so these only help to choose a block
  /// that needs no wait. `last_use` is what orders the uses.
  CUstream stream = nullptr;
  pthread_t thread = {};

  bool was_last_on(CUstream other) const {
    return stream == other &&
           (other != cudaStreamPerThread || pthread_equal(thread, pthread_self()) != 0);
  }
};

struct scratch_list {
  mutable scratch_block* first = nullptr;
};

inline constinit keyed_list<scratch_list> scratch_lists;
/// Guards every list and block.
inline constinit mutex scratch_mutex;

/// Sizes are powers of two, so a stream's blocks together stay under twice its largest.
GANTRY_DETAIL_COLD inline cuda_result add_scratch_block(const driver_table& cuda,
                                                        const scratch_list& list,
                                                        std::size_t size) {
  scratch_block made = {.size = 64 << 10, .next = list.first};
  while (made.size < size) made.size *= 2;
  cuda_result outcome = cuda.create_event(&made.last_use, CU_EVENT_DISABLE_TIMING);
  if (outcome.failed()) return outcome;
  outcome = cuda.allocate_device(&made.address, made.size);
  if (outcome.failed()) {
    static_cast<void>(cuda.destroy_event(made.last_use));
  } else {
    list.first = new scratch_block(made);
  }
  return outcome;
}

/// Takes a block that this stream used last, or else one whose last use has ended, or a new one.
inline cuda_result take_scratch_block(const driver_table& cuda, unsigned long long context,
                                      CUstream stream, std::size_t size, scratch_block*& taken) {
  const lock guard(scratch_mutex);
  const scratch_list* list = scratch_lists.find(context);
  if (list == nullptr) list = scratch_lists.add(context, {});
  const auto first_that = [&](const auto& suits) {
    scratch_block* at = list->first;
    while (at != nullptr && (at->is_taken || at->size < size || !suits(*at))) at = at->next;
    return at;
  };
  taken = first_that([&](const scratch_block& block) { return block.was_last_on(stream); });
  if (taken == nullptr) {
    taken = first_that(
        [&](const scratch_block& block) { return !cuda.query_event(block.last_use).failed(); });
  }
  if (taken == nullptr) {
    if (const cuda_result added = add_scratch_block(cuda, *list, size); added.failed()) {
      return added;
    }
    taken = list->first;
  }
  taken->is_taken = true;
  taken->stream = stream;
  taken->thread = pthread_self();
  return {};
}

inline void give_back(scratch_block& block) {
  const lock guard(scratch_mutex);
  block.is_taken = false;
}

/// Given back at the end of the scope, behind whatever was enqueued meanwhile. The stream's context
/// is current throughout.
class stream_scratch {
 public:
  stream_scratch(const driver_table& cuda, CUstream stream) : cuda_(cuda), stream_(stream) {}
  stream_scratch(const stream_scratch&) = delete;
  stream_scratch& operator=(const stream_scratch&) = delete;
  ~stream_scratch() {
    if (block_ != nullptr) {
      // Without its event, nothing would show when the block is free, so it stays taken.
      if (!cuda_.record_event(block_->last_use, stream_).failed()) give_back(*block_);
    } else if (address_ != 0) {
      static_cast<void>(cuda_.free_in_order(address_, stream_));
    }
  }

  /// Call it once.
  cuda_result allocate(unsigned long long context, std::size_t size) {
    CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
    cuda_result outcome = cuda_.stream_capture(stream_, &capture);
    if (outcome.failed()) return outcome;
    if (capture != CU_STREAM_CAPTURE_STATUS_NONE) {
      return cuda_.allocate_in_order(&address_, size, stream_);
    }

    const relaxed_capture relaxed(cuda_);
    scratch_block* taken = nullptr;
    outcome = take_scratch_block(cuda_, context, stream_, size, taken);
    if (outcome.failed()) return outcome;
    outcome = cuda_.wait_for_event(stream_, taken->last_use, 0);
    if (outcome.failed()) return give_back(*taken), outcome;
    block_ = taken;
    address_ = taken->address;
    return {};
  }

  CUdeviceptr address() const { return address_; }

 private:
  const driver_table& cuda_;
  CUstream stream_;
  scratch_block* block_ = nullptr;
  CUdeviceptr address_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
