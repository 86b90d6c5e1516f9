// A stand-in driver with the calls that Triton kernels need. Its devices are sm_90 and sm_80.
#pragma once

#include "support.hpp"
#include "support/fake_loader.hpp"

namespace gantry_test {

struct triton_driver : fake_loader {
  std::vector<std::uint64_t> received;  ///< the first bytes of each parameter of the last launch
  std::vector<cuuint64_t> encoded;      ///< extents, then strides, of the last tensor map
  std::vector<std::uint64_t> filled;    ///< the address, value and size of the last memset
  std::size_t scratch_size = 0;
  bool is_idle = false;  ///< every event has happened

  triton_driver() {
    route<create_event>(table.create_event);
    route<succeed<CUevent>>(table.destroy_event);
    route<succeed<CUevent, CUstream>>(table.record_event);
    route<query_event>(table.query_event);
    route<succeed<CUstream, CUevent, unsigned>>(table.wait_for_event);
    route<allocate_block>(table.allocate_device);
    route<succeed<CUdeviceptr, CUstream>>(table.free_in_order);
    route<succeed<int*>>(table.driver_version);
    route<allocate_scratch>(table.allocate_in_order);
    route<set_bytes>(table.set_bytes);
    route<encode>(table.encode_tensor_map);
  }

  void expect(const char* symbol, const std::vector<std::size_t>& sizes) {
    add(symbol, sizes);
    on_launch = [this, sizes](void** parameters) {
      received.assign(sizes.size(), 0);
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        std::memcpy(&received[i], parameters[i], std::min<std::size_t>(sizes[i], 8));
      }
    };
  }

  template <class... Arguments>
  static int succeed(fake_driver&, Arguments...) {
    return 0;
  }
  static int create_event(fake_driver& gpu, CUevent* out, unsigned) {
    *out = reinterpret_cast<CUevent>(&gpu);
    return 0;
  }
  static int query_event(fake_driver& gpu, CUevent) {
    return static_cast<triton_driver&>(gpu).is_idle ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
  }
  static int allocate_block(fake_driver& gpu, CUdeviceptr* out, std::size_t size) {
    *out = reinterpret_cast<CUdeviceptr>(gpu.allocate<char>(size));
    return 0;
  }
  static int allocate_scratch(fake_driver& gpu, CUdeviceptr* out, std::size_t size, CUstream) {
    static_cast<triton_driver&>(gpu).scratch_size = size;
    *out = 0x7010;
    return 0;
  }
  static int set_bytes(fake_driver& gpu, CUdeviceptr at, unsigned char value, std::size_t size,
                       CUstream) {
    static_cast<triton_driver&>(gpu).filled = {at, value, size};
    return 0;
  }
  static int encode(fake_driver& gpu, CUtensorMap* map, CUtensorMapDataType, cuuint32_t,
                    void* address, const cuuint64_t* extents, const cuuint64_t* strides,
                    const cuuint32_t*, const cuuint32_t*, CUtensorMapInterleave, CUtensorMapSwizzle,
                    CUtensorMapL2promotion, CUtensorMapFloatOOBfill) {
    static_cast<triton_driver&>(gpu).encoded = {extents[0], extents[1], strides[0]};
    *map = {{reinterpret_cast<std::uintptr_t>(address)}};
    return 0;
  }
};

}  // namespace gantry_test
