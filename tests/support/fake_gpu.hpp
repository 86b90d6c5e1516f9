// The state and behaviour behind the stand-in driver. Its addresses are never dereferenced.
#pragma once

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <vector>

namespace gantry_test {

inline unsigned long long next_context_id() {
  static unsigned long long last = 0;
  return ++last;
}

struct fake_device {
  int ordinal = 0;
  int major = 9;
  int shared_limit = 232448;
  bool reads_pageable = false;
  bool has_cooperative = true;
  bool reaches_peer = false;
  bool alive = true;  ///< false from a reset until the runtime starts it again
  unsigned long long id = next_context_id();
  int retained = 0;
  int minor = 0;
  bool uses_host_addresses = false;
  int oversized_limit = 0;
  unsigned share = 100;  ///< the multiprocessors of its context, and so its largest cluster
};

struct fake_stream {
  fake_device* device;
  bool capturing = false;
};

struct fake_kernel {
  const char* symbol = "_Z6kernelv";
  int max_threads = 1024;
  int registers = 32;
  int static_shared = 0;
  int cluster = 0;
  bool needs_cluster = false;
  int oldest_major = 7;
  int newest_source = 999;  ///< the highest architecture that it was compiled for
  int cluster_bound = 16;
};

struct fake_function {
  const fake_kernel* kernel = nullptr;
  unsigned long long context = 0;
  int dynamic_shared = 0;
  int large_clusters = 0;
  int shared_mode = 0;
  int cluster_policy = 0;
};

enum class memory { device, managed, pinned, mapped };

struct fake_allocation {
  std::uintptr_t begin;
  std::size_t size;
  int device;
  memory kind;
  unsigned long long id = next_context_id();
  std::uintptr_t device_offset = 0;  ///< how far its address on the device is from `begin`
};

struct fake_launch {
  CUlaunchConfig config;
  std::map<CUlaunchAttributeID, CUlaunchAttributeValue> attributes;
  int device;
  const fake_kernel* kernel;
};

struct fake_thread {
  std::vector<fake_device*> contexts;
  cudaError_t pending = cudaSuccess;
};

struct fake_gpu {
  fake_device devices[2] = {{0}, {.ordinal = 1, .major = 8, .shared_limit = 101376}};
  std::map<const void*, fake_kernel> kernels;
  std::vector<fake_allocation> allocations;
  std::vector<fake_launch> launches;
  /// Sees each launch's parameters while they are valid.
  std::function<void(void**)> on_launch;
  int sticky_error = 0;

  /// The handle of a linked kernel lasts as long as the process, and gantry keeps it.
  ~fake_gpu() {
    static std::vector<decltype(kernels)> retired;
    retired.push_back(std::move(kernels));
  }

  static fake_thread& thread() {
    static thread_local fake_thread state;
    return state;
  }

  cudaStream_t stream(int device = 0, bool capturing = false) {
    return reinterpret_cast<cudaStream_t>(
        &streams_.emplace_back(fake_stream{&devices[device], capturing}));
  }

  template <class Function>
  fake_kernel& kernel(Function* address) {
    return kernels[reinterpret_cast<const void*>(address)];
  }

  /// Leaves a gap after the last allocation, unless `adjacent`.
  template <class T = float>
  T* allocate(std::size_t length, int device = 0, memory kind = memory::device,
              bool adjacent = false) {
    if (!adjacent) top_ = (top_ + 8192) / 4096 * 4096;
    allocations.push_back({top_, length * sizeof(T), device, kind});
    top_ += length * sizeof(T);
    return reinterpret_cast<T*>(allocations.back().begin);
  }

  void reset(int device) {
    std::erase_if(allocations, [&](const fake_allocation& each) {
      return each.kind == memory::pinned && each.device == device;
    });
    devices[device].alive = false;
    devices[device].id = next_context_id();
  }

  int stream_context(CUstream handle, CUcontext* out) const {
    fake_device* device = device_of(handle);
    if (device == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    *out = reinterpret_cast<CUcontext>(device);
    return device->alive ? sticky_error : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  }
  int stream_capture(CUstream handle, CUstreamCaptureStatus* out) const {
    const bool active = !is_default(handle) && reinterpret_cast<fake_stream*>(handle)->capturing;
    *out = active ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return sticky_error;
  }
  /// This and the next go on working after a fault.
  static int context_id(fake_gpu&, CUcontext context, unsigned long long* out) {
    const fake_device* device =
        context != nullptr ? reinterpret_cast<fake_device*>(context) : current();
    *out = device->id;
    return device->alive ? 0 : CUDA_ERROR_CONTEXT_IS_DESTROYED;
  }
  static int current_context(fake_gpu&, CUcontext* out) {
    *out = reinterpret_cast<CUcontext>(current());
    return 0;
  }
  int push_context(CUcontext context) const {
    thread().contexts.push_back(reinterpret_cast<fake_device*>(context));
    return sticky_error;
  }
  int pop_context(CUcontext*) const {
    thread().contexts.pop_back();
    return sticky_error;
  }
  int context_device(CUdevice* out) const {
    if (current() == nullptr) return CUDA_ERROR_INVALID_CONTEXT;
    *out = current()->ordinal;
    return sticky_error;
  }
  static int context_resource(fake_gpu&, CUcontext context, CUdevResource* out, CUdevResourceType) {
    out->sm.smCount = reinterpret_cast<fake_device*>(context)->share;
    return 0;
  }
  int primary_state(CUdevice ordinal, unsigned*, int* is_active) const {
    *is_active = devices[ordinal].alive ? 1 : 0;
    return 0;
  }
  int retain_primary(CUcontext* out, CUdevice ordinal) {
    *out = reinterpret_cast<CUcontext>(&devices[ordinal]);
    ++devices[ordinal].retained;
    return 0;
  }
  int release_primary(CUdevice ordinal) {
    --devices[ordinal].retained;
    return 0;
  }
  int synchronize_context() const { return sticky_error; }
  int device_attribute(int* out, CUdevice_attribute attribute, CUdevice ordinal) const {
    const fake_device& device = devices[ordinal];
    const std::map<int, int> values = {
        {150, device.oversized_limit},
        {CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM, device.uses_host_addresses},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device.major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device.minor},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 100},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device.shared_limit},
        {CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, device.reads_pageable},
        {CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH, device.major >= 9},
        {CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, device.has_cooperative}};
    *out = values.at(attribute);
    return 0;
  }

  int pointer_attributes(unsigned count, CUpointer_attribute* asked, void** out,
                         CUdeviceptr address) const {
    const fake_allocation* found = find(address);
    if (found == nullptr) return 0;
    const bool reachable =
        current() != nullptr && (found->device == current()->ordinal || current()->reaches_peer);
    for (unsigned i = 0; i < count; ++i) {
      const auto answer = [&](auto value) { *static_cast<decltype(value)*>(out[i]) = value; };
      switch (asked[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
          answer(found->kind == memory::pinned ? 1U : 2U);
          break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
          answer(unsigned{found->kind == memory::managed});
          break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
          answer(found->device);
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
          answer(CUdeviceptr{found->begin});
          break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
          answer(found->size);
          break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
          answer(reachable ? address + found->device_offset : 0);
          break;
        case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
          answer(reachable ? 3U : 0U);
          break;
        case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
          answer(unsigned{found->kind == memory::device});
          break;
        case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
          answer(CUmemoryPool{});
          break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
          answer(found->id);
          break;
        default:
          return CUDA_ERROR_INVALID_VALUE;
      }
    }
    return 0;
  }

  int pin_host(void* host, std::size_t size, unsigned) {
    const auto address = reinterpret_cast<std::uintptr_t>(host);
    if (find(address) != nullptr) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    allocations.push_back({address, size, current()->ordinal, memory::pinned});
    return 0;
  }

  int kernel_function(CUfunction* out, CUkernel handle) {
    const auto* code = reinterpret_cast<fake_kernel*>(handle);
    if (current()->major < code->oldest_major) return CUDA_ERROR_NO_BINARY_FOR_GPU;
    const fake_function fresh = {code, current()->id, (48 << 10) - code->static_shared};
    *out = reinterpret_cast<CUfunction>(
        &functions.try_emplace({code, fresh.context}, fresh).first->second);
    return 0;
  }
  std::map<std::pair<const fake_kernel*, unsigned long long>, fake_function> functions;

  int kernel_name(const char** out, CUkernel handle) const {
    *out = reinterpret_cast<fake_kernel*>(handle)->symbol;
    return sticky_error;
  }
  int function_attribute(int* out, CUfunction_attribute attribute, CUfunction handle) const {
    const fake_function& function = *reinterpret_cast<fake_function*>(handle);
    const fake_kernel& code = *function.kernel;
    const std::map<CUfunction_attribute, int> values = {
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, code.max_threads},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, code.registers},
        {CU_FUNC_ATTRIBUTE_PTX_VERSION, std::min(code.newest_source, current()->major * 10)},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, code.static_shared},
        {CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, code.needs_cluster || code.cluster != 0},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, code.cluster},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, code.cluster != 0},
        {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, code.cluster != 0},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function.dynamic_shared},
        {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, function.large_clusters}};
    *out = values.at(attribute);
    return sticky_error;
  }
  int set_function_attribute(CUfunction handle, CUfunction_attribute attribute, int value) const {
    fake_function& function = *reinterpret_cast<fake_function*>(handle);
    if (attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED) {
      function.large_clusters = value;
    } else if (attribute == CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE) {
      function.cluster_policy = value;
    } else if (static_cast<int>(attribute) == 17) {
      function.shared_mode = value;
    } else {
      if (value + function.kernel->static_shared > current()->shared_limit) return 1;
      function.dynamic_shared = value;
    }
    return sticky_error;
  }
  int resident_blocks(int* out, CUfunction handle, int threads, std::size_t shared) const {
    *out = has_shared(handle, shared) ? 2048 / threads : 0;
    return sticky_error;
  }
  int resident_clusters(int* out, CUfunction handle, const CUlaunchConfig* config) const {
    const fake_function& function = *reinterpret_cast<fake_function*>(handle);
    const auto& shape = config->attrs[0].value.clusterDim;
    const auto blocks = static_cast<int>(shape.x * shape.y * shape.z);
    if (blocks > std::min(function.kernel->cluster_bound, function.large_clusters != 0 ? 16 : 8)) {
      return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    }
    *out = std::min(96, static_cast<int>(current()->share)) / blocks;
    return sticky_error;
  }
  int largest_cluster(int* out, CUfunction handle, const CUlaunchConfig*) const {
    const int allowed = reinterpret_cast<fake_function*>(handle)->large_clusters != 0 ? 16 : 8;
    *out = std::min(allowed, static_cast<int>(current()->share));
    return sticky_error;
  }
  int launch(const CUlaunchConfig* config, CUfunction handle, void** parameters, void**) {
    const fake_function& function = *reinterpret_cast<fake_function*>(handle);
    if (sticky_error != 0) return sticky_error;
    const fake_device* device = device_of(config->hStream);
    if (device != current() || function.context != device->id) return CUDA_ERROR_INVALID_HANDLE;
    if (!has_shared(handle, config->sharedMemBytes)) return 1;
    fake_launch& made =
        launches.emplace_back(fake_launch{*config, {}, device->ordinal, function.kernel});
    for (unsigned i = 0; i < config->numAttrs; ++i) {
      made.attributes[config->attrs[i].id] = config->attrs[i].value;
    }
    if (on_launch) on_launch(parameters);
    return 0;
  }

  int find_kernel(cudaKernel_t* out, const void* address) {
    if (!kernels.contains(address)) return cudaErrorInvalidDeviceFunction;
    *out = reinterpret_cast<cudaKernel_t>(&kernels[address]);
    return 0;
  }
  int get_device(int* out) const {
    *out = current() != nullptr ? current()->ordinal : 0;
    return sticky_error;
  }
  int set_device(int ordinal) {
    devices[ordinal].alive = true;
    thread().contexts = {&devices[ordinal]};
    return 0;
  }
  int malloc(void** out, std::size_t size) {
    if (size > std::size_t{80} << 30) return cudaErrorMemoryAllocation;
    *out = allocate<char>(size, current() != nullptr ? current()->ordinal : 0);
    return 0;
  }
  int free(void* address) {
    const auto matches = [&](const fake_allocation& each) {
      return each.begin == reinterpret_cast<std::uintptr_t>(address);
    };
    return std::erase_if(allocations, matches) == 1 ? 0 : 1;
  }

  static fake_device* current() {
    return thread().contexts.empty() ? nullptr : thread().contexts.back();
  }

 private:
  static bool has_shared(CUfunction handle, std::size_t bytes) {
    const fake_function& function = *reinterpret_cast<fake_function*>(handle);
    const int oversized = current()->oversized_limit - function.kernel->static_shared;
    return static_cast<int>(bytes) <=
           (function.shared_mode == 3 ? oversized : function.dynamic_shared);
  }
  static bool is_default(CUstream handle) { return reinterpret_cast<std::uintptr_t>(handle) <= 2; }
  static fake_device* device_of(CUstream handle) {
    return is_default(handle) ? current() : reinterpret_cast<fake_stream*>(handle)->device;
  }
  const fake_allocation* find(std::uintptr_t address) const {
    for (const fake_allocation& each : allocations) {
      if (address >= each.begin && address - each.begin < each.size) return &each;
    }
    return nullptr;
  }

  std::deque<fake_stream> streams_;
  std::uintptr_t top_ = 0x200000000000;
};

}  // namespace gantry_test
