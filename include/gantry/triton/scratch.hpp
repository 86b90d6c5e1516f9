// Memory that one launch has to itself. It is allocated and freed in the stream's order, so streams
// and threads never share it, and a captured graph owns its own.
#pragma once

#include <gantry/driver/context.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Pools of gantry's own, since the default one gives its memory back at every synchronisation.
GANTRY_DETAIL_LOCAL inline constinit per_context<CUmemoryPool> scratch_pools;

GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline cuda_result make_scratch_pool(
    const driver_table& cuda, unsigned long long context, int device, const CUmemoryPool*& kept) {
  static constinit mutex making;
  const lock guard(making);
  kept = scratch_pools.find(context);
  if (kept != nullptr) return {};
  CUmemPoolProps properties = {};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = device;
  CUmemoryPool pool = nullptr;
  cuda_result outcome = cuda.create_pool(&pool, &properties);
  if (outcome.failed()) return outcome;
  kept = scratch_pools.add(context, pool);
  cuuint64_t retained = 64 << 20;
  return cuda.set_pool_attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &retained);
}

/// Freed at the end of the scope, behind whatever was enqueued meanwhile. The stream's context is
/// current throughout.
class stream_scratch {
 public:
  stream_scratch(const driver_table& cuda, CUstream stream) : cuda_(cuda), stream_(stream) {}
  stream_scratch(const stream_scratch&) = delete;
  stream_scratch& operator=(const stream_scratch&) = delete;
  ~stream_scratch() {
    if (address_ == 0) return;
    const relaxed_capture relaxed(cuda_);
    static_cast<void>(cuda_.free_in_order(address_, stream_));
  }

  /// Call it once.
  GANTRY_DETAIL_LOCAL cuda_result allocate(unsigned long long context, int device,
                                           std::size_t size) {
    const relaxed_capture relaxed(cuda_);
    const CUmemoryPool* pool = scratch_pools.find(context);
    cuda_result outcome;
    if (pool == nullptr) outcome = make_scratch_pool(cuda_, context, device, pool);
    return outcome.failed() ? outcome : cuda_.allocate_in_order(&address_, size, *pool, stream_);
  }

  CUdeviceptr address() const { return address_; }

 private:
  const driver_table& cuda_;
  CUstream stream_;
  CUdeviceptr address_ = 0;
};

}  // namespace detail
GANTRY_DETAIL_END
