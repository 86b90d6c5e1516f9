// A kernel, wherever its code came from, and what is learnt about it once in each context.
#pragma once

#include <gantry/core/error.hpp>
#include <gantry/core/keyed_list.hpp>
#include <gantry/core/stream.hpp>
#include <gantry/launcher/call.hpp>
#include <gantry/launcher/config.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct device_facts;

/// A kernel in one context. A `CUfunction` launches faster than a context-free `CUkernel`, by more
/// the more parameters there are, but dies with its context.
struct placement {
  cudaFunction_t function = nullptr;
  cudaKernel_t handle = nullptr;
  const device_facts* device = nullptr;
  int max_threads = 0;
  int registers = 0;
  int static_shared = 0;
  int max_dynamic_shared = 0;
  int needs_cluster = 0;
  int cluster[3] = {};  ///< as compiled in; 0 if it is not
  int source_architecture =
      0;  ///< `__CUDA_ARCH__` / 10 as its source saw it; may be below the device's
  bool grid_counts_clusters = false;
  mutable atomic<int> granted_shared;   ///< known to be allowed without asking; for private kernels
  mutable atomic<int> multiprocessors;  ///< of the context; 0 until a cooperative launch asks
  mutable atomic<std::int64_t> fitted_cluster;  ///< the sizes of the last cluster that had room
};

struct kernel : callee {
  /// Finds the kernel's handle. The context that it will run in is current.
  status (*find_handle)(const kernel& self, const call& made, const device_facts& device,
                        cudaKernel_t& handle);
  /// What the driver receives, if that can differ from a call's signature.
  const signature_description* received = nullptr;
  /// The only block that the code was compiled for, if `x` is not 0.
  axes required_block = {0, 0, 0};
  /// Likewise its cluster, where that is known without the driver.
  axes required_cluster = {0, 0, 0};
  /// Of a CUDA Tile kernel, the threads that its compiler chose; otherwise 0.
  int tile_threads = 0;
  /// Its file says that the driver takes the grid in clusters, as `__block_size__` can ask.
  bool grid_counts_clusters = false;
  /// Only gantry has the handle, so an opt-in to shared memory stays as gantry left it.
  bool is_private = false;
  mutable keyed_list<placement> placements = {};  ///< by the id of the context
  mutable atomic<resource*> checked = {};         ///< what the `bounds` mode keeps; it is owned
};

struct kernel_call : call {
  const config_data& config;
  /// What the driver receives. Unless a launcher adds parameters, these are the arguments.
  void** parameters;
  /// What keeps the code loaded, unless it is static. A recorder or a replay joins its owners.
  const resource* owner = nullptr;
  const cudaLaunchAttribute* attributes = nullptr;  ///< as many as `config` counts

  const kernel& code() const { return static_cast<const kernel&>(target); }
  /// Whether the driver supplies the block and the cluster, and takes the grid as it is.
  bool is_tile_launch() const { return code().tile_threads != 0 && config.block == axes{}; }
};

/// Checks the call and launches it: the way into impl/dispatch/dispatch.hpp.
status submit(const kernel_call& made, stream on);

/// See `launcher::occupancy`.
result<int> occupancy_of(const kernel& code, stream on, const axes& block,
                         std::int64_t shared_bytes, std::source_location where);

}  // namespace detail
GANTRY_DETAIL_END
