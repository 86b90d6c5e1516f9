// The records of one context. They are in device memory, where many threads can write one quickly.
#pragma once

#include <gantry/bounds/copy.hpp>
#include <gantry/bounds/report.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Requires its context to be current, and a relaxed capture mode. The memory ends with the
/// context.
class record_store {
 public:
  /// Gives a record of zeros that no other launch uses.
  cuda_result take(CUdeviceptr& record) {
    const lock guard(guard_);
    if (spare_.empty()) {
      if (const cuda_result outcome = grow(); outcome.failed()) return outcome;
    }
    record = spare_.back();
    spare_.pop_back();
    return {};
  }

  void give_back(CUdeviceptr record) {
    const lock guard(guard_);
    spare_.push_back(record);
  }

  /// A graph may run at any time, so its launch keeps the record.
  void keep(CUdeviceptr record, const shared<const checked_copy>& copy, bounded_launch launch) {
    const lock guard(guard_);
    captured_.push_back({record, copy, std::move(launch)});
  }

  /// Waits for the stream, and reads records that lie one after another.
  static cuda_result read(CUdeviceptr first, std::span<violation_record> into, CUstream stream) {
    const cuda_result outcome =
        driver().copy(reinterpret_cast<CUdeviceptr>(into.data()), first, into.size_bytes(), stream);
    return outcome.failed() ? outcome : driver().synchronize_stream(stream);
  }

  static cuda_result clear(CUdeviceptr first, std::size_t count, CUstream stream) {
    const cuda_result outcome =
        driver().set_bytes(first, 0, count * sizeof(violation_record), stream);
    return outcome.failed() ? outcome : driver().synchronize_stream(stream);
  }

  /// Reports the earliest captured launch that has made a bad access since the last call. The later
  /// ones may only follow from it, so they are counted.
  status collect(CUstream stream, const subject& about) {
    const lock guard(guard_);
    status first;
    int others = 0;
    std::vector<violation_record> seen(captured_.empty() ? 0 : chunk_size);
    CUdeviceptr seen_at = 0;
    for (const captured_launch& one : captured_) {
      cuda_result outcome;
      if (one.record - seen_at >= chunk_bytes) {
        seen_at = chunk_of(one.record);
        outcome = read(seen_at, seen, stream);
      }
      const violation_record& record = seen[(one.record - seen_at) / sizeof(violation_record)];
      if (!outcome.failed() && record.alarm != 0) outcome = clear(one.record, 1, stream);
      if (outcome.failed()) return cuda_failure(about, outcome);
      if (record.alarm == 0) continue;
      if (!first.ok()) ++others;
      if (first.ok()) first = report_violation(record, one.copy->plan, one.launch);
    }
    if (first.ok()) return first;
    append(status_access::to_finish(first).message,
           {" and run in a graph",
            others == 0 ? "" : text({"; ", others, " more captured launches made bad accesses"})});
    return first;
  }

 private:
  static constexpr std::size_t chunk_size = 1024;
  static constexpr std::size_t chunk_bytes = chunk_size * sizeof(violation_record);

  struct captured_launch {
    CUdeviceptr record;
    shared<const checked_copy> copy;
    bounded_launch launch;
  };

  CUdeviceptr chunk_of(CUdeviceptr record) const {
    for (const CUdeviceptr chunk : chunks_) {
      if (record - chunk < chunk_bytes) return chunk;
    }
    return record;
  }

  /// It clears them on a stream of its own, since the launch's may be captured.
  cuda_result grow() {
    const driver_table& cuda = driver();
    CUdeviceptr chunk = 0;
    CUstream own = nullptr;
    cuda_result outcome = cuda.create_stream(&own, CU_STREAM_NON_BLOCKING);
    if (outcome.failed()) return outcome;
    outcome = cuda.allocate_device(&chunk, chunk_bytes);
    if (!outcome.failed()) outcome = clear(chunk, chunk_size, own);
    static_cast<void>(cuda.destroy_stream(own));
    if (outcome.failed()) return outcome;
    chunks_.push_back(chunk);
    for (std::size_t i = chunk_size; i-- > 0;)
      spare_.push_back(chunk + i * sizeof(violation_record));
    return {};
  }

  mutex guard_;
  std::vector<CUdeviceptr> chunks_, spare_;
  std::vector<captured_launch> captured_;
};

/// By the id of the context.
inline constinit keyed_list<record_store*> record_stores;

inline record_store& records_of(unsigned long long context) {
  if (record_stores.find(context) == nullptr) record_stores.add(context, new record_store);
  return **record_stores.find(context);
}

}  // namespace detail
GANTRY_DETAIL_END
