// An operator that no reader knows: the search for its pointers, and, on the stand-in driver, the
// capture of what it enqueues.
#include <gantry/cutlass/setup/capture.hpp>

#include "support/fake_driver.hpp"
#include "support/outcome.hpp"
#include "unknown.hpp"

namespace gantry_test {
namespace {

using gantry::errc;
using gantry::pointer_check;

struct fake_node {
  CUgraphNodeType type;
  unsigned blocks = 1;
  std::int64_t value = 0;  ///< a kernel's first parameter, or a fill's length
  unsigned cluster = 0;
};

struct capturing_driver;
capturing_driver& self(fake_gpu& gpu);

/// A graph is a chain of `nodes`, which it lists in reverse.
struct capturing_driver : fake_driver {
  gantry::detail::node_table node_calls{nullptr};
  std::vector<fake_node> of_initialize, of_run, nodes;
  std::string failing_step, enqueued;
  int open = 0;  ///< streams and graphs
  cudaStream_t captured = nullptr;
  unknown_arguments arguments = {{0, allocate(8), nullptr}, {}, nullptr, nullptr, nullptr};
  std::shared_ptr<any_operator> made;

  static fake_node& at(CUgraphNode node) { return *reinterpret_cast<fake_node*>(node); }
  CUgraphNode node(std::size_t index) { return reinterpret_cast<CUgraphNode>(&nodes[index]); }
  static void entry() {}

  static int create(fake_gpu& gpu, CUstream* out, unsigned) {
    *out = gpu.stream();
    return ++self(gpu).open, 0;
  }
  static int destroy(fake_gpu& gpu, void*) { return --self(gpu).open, 0; }
  static int begin(fake_gpu& gpu, CUstream stream, CUstreamCaptureMode) {
    return self(gpu).captured = stream, 0;
  }
  static int end(fake_gpu& gpu, CUstream, CUgraph* out) {
    *out = reinterpret_cast<CUgraph>(std::exchange(self(gpu).captured, nullptr));
    return ++self(gpu).open, 0;
  }
  static int list(fake_gpu& gpu, CUgraph, CUgraphNode* out, std::size_t* count) {
    *count = self(gpu).nodes.size();
    for (std::size_t i = 0; out != nullptr && i < *count; ++i)
      out[*count - 1 - i] = self(gpu).node(i);
    return 0;
  }
  static int edges(fake_gpu& gpu, CUgraph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData*,
                   std::size_t* count) {
    *count = self(gpu).nodes.size() - 1;
    for (std::size_t i = 0; from != nullptr && i < *count; ++i) {
      from[i] = self(gpu).node(i);
      to[i] = self(gpu).node(i + 1);
    }
    return 0;
  }
  static int type(fake_gpu&, CUgraphNode node, CUgraphNodeType* out) {
    return *out = at(node).type, 0;
  }
  static int fill(fake_gpu&, CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* out) {
    return *out = {0, 0, 0, 1, static_cast<std::size_t>(at(node).value), 1}, 0;
  }
  static int attribute(fake_gpu&, CUgraphNode node, CUlaunchAttributeID asked,
                       CUlaunchAttributeValue* out) {
    *out = {};
    if (asked == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) out->clusterDim = {at(node).cluster, 1, 1};
    return 0;
  }
  static int parameter(fake_gpu&, CUfunction, std::size_t index, std::size_t*, std::size_t* size) {
    *size = index == 0 ? 8 : 4;
    return index < 2 ? 0 : CUDA_ERROR_INVALID_VALUE;
  }
  static int kernel_of(fake_gpu&, cudaGraphNode_t node, cudaKernelNodeParams* out) {
    static void* values[2];
    values[0] = &at(node).value;
    values[1] = &at(node).blocks;
    return *out = {reinterpret_cast<void*>(entry), at(node).blocks, 32, 0, values, nullptr}, 0;
  }
  static int set_bytes(fake_gpu& gpu, CUdeviceptr, unsigned char, std::size_t size, CUstream) {
    return self(gpu).enqueued += "fill " + std::to_string(size) + "; ", 0;
  }

  capturing_driver() {
    kernel(entry);
    route<create>(table.create_stream);
    route<destroy>(table.destroy_stream);
    route<destroy>(table.destroy_graph);
    route<begin>(table.begin_capture);
    route<end>(table.end_capture);
    route<list>(table.graph_nodes);
    route<set_bytes>(table.set_bytes);
    route<edges>(node_calls.edges);
    route<type>(node_calls.type);
    route<fill>(node_calls.fill);
    route<attribute>(node_calls.attribute);
    route<parameter>(node_calls.parameter);
    route<kernel_of>(node_calls.launch);
    gantry::detail::active_nodes.store(&node_calls);
    on_launch = [this](void** values) {
      enqueued += "kernel " + std::to_string(*static_cast<std::int64_t*>(values[0])) + " " +
                  std::to_string(*static_cast<unsigned*>(values[1])) + "; ";
    };
    on_unknown_step = [this](const std::string& step, cudaStream_t stream) {
      if (stream == captured) nodes = step == "run" ? of_run : of_initialize;
      if (stream != captured) enqueued += step + "; ";
      return step != failing_step;
    };
  }
  ~capturing_driver() { gantry::detail::active_nodes.store(nullptr); }

  gantry::status prepare() {
    const gantry::status outcome = prepare_unknown(stream(), arguments, made);
    CHECK(enqueued.empty());
    return outcome;
  }
};

capturing_driver& self(fake_gpu& gpu) { return static_cast<capturing_driver&>(gpu); }

constexpr auto kernel_node = CU_GRAPH_NODE_TYPE_KERNEL;
constexpr auto fill_node = CU_GRAPH_NODE_TYPE_MEMSET;

TEST_CASE_FIXTURE(capturing_driver, "every pointer to data is found, and named by its path") {
  int on_host = 0;
  arguments = {{0, allocate(8), allocate(8)},
               {{nullptr, allocate(8)}},
               &on_host,
               reinterpret_cast<handle*>(1),
               entry};
  REQUIRE(prepare().ok());
  std::string listed;
  for (const gantry::operator_pointer& each : made->pointers()) {
    listed += each.name + (each.checked == pointer_check::address ? " address; " : " nothing; ");
  }
  CHECK(listed ==
        "mainloop.ptr_A address; mainloop[2] address; epilogue.scalar_ptrs[1] address; "
        "host_problem_sizes nothing; ");
  arguments.mainloop.unnamed = &on_host;
  check_refused(prepare(), errc::invalid_pointer, "argument 15 'mainloop[2]' is 0x");
}

TEST_CASE_FIXTURE(capturing_driver, "a view must suit its pointer, and must have one") {
  of_run = {{kernel_node}};
  const gantry::device_span<const float> floats(arguments.mainloop.ptr_A, 8);
  const gantry::device_span<int> integers(allocate<int>(8), 8);
  check_ok(launch_unknown(stream(), arguments, floats, {}));
  check_refused(launch_unknown(stream(), arguments, floats, integers), errc::invalid_pointer,
                "points into view 2 of with_buffers");
  arguments.epilogue.scalar_ptrs[0] = reinterpret_cast<float*>(integers.data() + 4);
  check_refused(launch_unknown(stream(), arguments, floats, integers), errc::wrong_dtype,
                "'epilogue.scalar_ptrs[0]' points into a view of int, but needs float");
  CHECK(launches.size() == 1);
}

TEST_CASE_FIXTURE(capturing_driver, "a launch repeats all that run enqueued, in its order") {
  of_run = {{kernel_node, 3, 70}, {fill_node, 0, 64}, {kernel_node, 4, 71, 2}};
  REQUIRE(prepare().ok());
  CHECK(open == 0);
  check_ok(made->launch(stream(), true));
  CHECK(enqueued == "kernel 70 3; fill 64; kernel 71 4; ");
  REQUIRE(launches.size() == 2);
  CHECK(launches[0].attributes.contains(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION));
  CHECK(launches[1].config.gridDimX == 4);
  CHECK(launches[1].attributes.size() == 1);
  CHECK(launches[1].attributes[CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION].clusterDim.x == 2);
}

TEST_CASE_FIXTURE(capturing_driver, "an initialize that enqueues work precedes every launch") {
  of_initialize = {{CU_GRAPH_NODE_TYPE_MEMCPY}};
  of_run = {{kernel_node}, {kernel_node}};
  REQUIRE(prepare().ok());
  check_ok(made->launch(stream()));
  CHECK(enqueued == "initialize; kernel 0 1; kernel 0 1; ");
}

TEST_CASE_FIXTURE(capturing_driver, "what cannot be launched again is refused beforehand") {
  of_run = {{kernel_node}, {CU_GRAPH_NODE_TYPE_MEMCPY}};
  check_refused(prepare(), errc::unsupported, "enqueues more than kernels");
  of_run = {{kernel_node}, {fill_node}};
  check_refused(prepare(), errc::unsupported, "enqueues more than kernels");
  of_run = {{kernel_node}, {kernel_node, 3, 0, 2}};
  CHECK(prepare().code() == errc::invalid_cluster);
  for (const std::string step : {"initialize", "run"}) {
    failing_step = step;
    check_refused(prepare(), errc::unsupported, "its " + step + "() fails with \"Error Internal\"");
  }
  CHECK(open == 0);
}

TEST_CASE_FIXTURE(capturing_driver, "a pending error is reported, and stays pending") {
  thread().pending = cudaErrorInvalidValue;
  check_refused(prepare(), errc::earlier_error, "left pending");
  CHECK(thread().pending == cudaErrorInvalidValue);
}

TEST_CASE_FIXTURE(capturing_driver,
                  "a captured operator belongs to the device it was prepared for") {
  of_run = {{kernel_node}};
  REQUIRE(prepare().ok());
  check_refused(made->launch(stream(1)), errc::wrong_device, "was prepared for device 0");
  gantry::recorder dry;
  REQUIRE(prepare_unknown(dry.stream(), arguments, made).ok());
  check_refused(made->launch(stream()), errc::wrong_device, "was prepared for a recorder");
}

}  // namespace
}  // namespace gantry_test
