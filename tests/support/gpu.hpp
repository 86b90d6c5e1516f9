// What the tests that run on a GPU share.
#pragma once

#include <cuda_runtime.h>

#include <launch.hpp>
#include <vector>

#include "support/outcome.hpp"
#include "support/skip.hpp"

#define REQUIRE_CUDA(call) REQUIRE(static_cast<int>(call) == 0)

/// A driver function, without linking libcuda.
#define DRIVER_CALL(name) gantry_test::driver_function<decltype(name)>(#name)

namespace gantry_test {

template <class Function>
Function* driver_function(const char* name, unsigned version = 12050) {
  void* found = nullptr;
  REQUIRE_CUDA(cudaGetDriverEntryPointByVersion(name, &found, version, cudaEnableLegacyStream));
  REQUIRE(found != nullptr);
  return reinterpret_cast<Function*>(found);
}

/// Clusters, dependent launch and tensor maps.
inline bool has_hopper_features() {
  int major = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  return major >= 9;
}

/// As Grace machines do, and Linux with the open driver. Host pointers are then valid arguments.
inline bool reads_pageable_memory() {
  int reads = 0;
  REQUIRE_CUDA(cudaDeviceGetAttribute(&reads, cudaDevAttrPageableMemoryAccess, 0));
  return reads != 0;
}

/// Waits for the whole device first.
template <class T>
std::vector<T> to_host(const T* device, std::size_t length) {
  std::vector<T> host(length);
  REQUIRE_CUDA(cudaDeviceSynchronize());
  REQUIRE_CUDA(cudaMemcpy(host.data(), device, length * sizeof(T), cudaMemcpyDefault));
  return host;
}

template <class T>
std::vector<T> to_host(const gantry::device_buffer<T>& device) {
  return to_host(device.data(), device.size());
}

template <class T>
gantry::device_buffer<T> to_device(const std::vector<T>& host) {
  gantry::device_buffer<T> device(host.size());
  REQUIRE_CUDA(cudaMemcpy(device.data(), host.data(), host.size() * sizeof(T), cudaMemcpyDefault));
  REQUIRE_CUDA(cudaDeviceSynchronize());
  return device;
}

/// A stream of its own, and a check that the case leaves CUDA healthy.
struct with_stream {
  cudaStream_t on = nullptr;

  with_stream() { REQUIRE_CUDA(cudaStreamCreateWithFlags(&on, cudaStreamNonBlocking)); }
  with_stream(const with_stream&) = delete;
  with_stream& operator=(const with_stream&) = delete;
  ~with_stream() {
    CHECK(cudaGetLastError() == cudaSuccess);
    CHECK(cudaStreamSynchronize(on) == cudaSuccess);
    cudaStreamDestroy(on);
  }

  /// Captures what `body` enqueues, runs it once, and returns the number of nodes.
  template <class Body>
  std::size_t capture_and_run(Body body) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t runnable = nullptr;
    std::size_t nodes = 0;
    REQUIRE_CUDA(cudaStreamBeginCapture(on, cudaStreamCaptureModeGlobal));
    body();
    REQUIRE_CUDA(cudaStreamEndCapture(on, &graph));
    REQUIRE_CUDA(cudaGraphGetNodes(graph, nullptr, &nodes));
    REQUIRE_CUDA(cudaGraphInstantiate(&runnable, graph));
    REQUIRE_CUDA(cudaGraphLaunch(runnable, on));
    REQUIRE_CUDA(cudaStreamSynchronize(on));
    cudaGraphExecDestroy(runnable);
    cudaGraphDestroy(graph);
    return nodes;
  }
};

}  // namespace gantry_test
