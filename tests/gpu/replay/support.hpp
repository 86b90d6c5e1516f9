// Runs one body both plainly and replayed, to compare the bytes.
#pragma once

#include <functional>
#include <gantry/replay.hpp>

#include "kernels.hpp"
#include "support/gpu.hpp"

namespace gantry_test {

inline bool has_driver_log() { return gantry::detail::graph_driver().read_log.function != nullptr; }

/// Adds `amount` to the first 32 elements, and triples them.
inline constexpr std::string_view bump_ptx = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry bump(.param .u64 out, .param .u32 amount) {
  .reg .u64 at; .reg .u32 value, more;
  ld.param.u64 at, [out]; ld.param.u32 more, [amount]; mov.u32 value, %tid.x;
  mad.wide.u32 at, value, 4, at;
  ld.u32 value, [at]; add.u32 value, value, more; mul.lo.u32 value, value, 3; st.u32 [at], value;
  ret;
})";

inline gantry::launcher<void(unsigned*, unsigned)> load_bump() {
  return gantry::bind<void(unsigned*, unsigned)>(
      gantry::kernel_module::load(bump_ptx.data(), bump_ptx.size()), "bump");
}

inline cudaError_t set_bytes(unsigned* out, int value, cudaStream_t stream) {
  return cudaMemsetAsync(out, value, 16 * sizeof *out, stream);
}

struct with_replay : with_stream {
  static constexpr int length = 256;
  using body = std::function<void(gantry::stream)>;

  gantry::device_buffer<unsigned> memory = to_device(std::vector<unsigned>(4L * length, 1));
  unsigned* a = memory.data();
  unsigned* b = a + length;
  unsigned salt = 0;
  gantry::replay step;

  /// Launches that feed each other.
  void chain(gantry::stream s, unsigned count = 5) const {
    for (unsigned i = 0; i < count; ++i) {
      gantry::launch<mix>(s, {2, 64}, i % 2 == 0 ? a : b, i % 2 == 0 ? b : a, salt + i, length);
    }
  }

  /// A new replay that expects long steps, so that it holds launches back until a body ends.
  gantry::replay warmed_up(bool strict = false) const {
    gantry::replay made({.strict = strict});
    effect_of([&] { made(on, [&](gantry::stream s) { chain(s, 99); }); });
    return made;
  }

  /// What `work` makes of the memory, which is then put back.
  std::vector<unsigned> effect_of(const std::function<void()>& work) const {
    const std::vector<unsigned> before = to_host(memory);
    work();
    std::vector<unsigned> after = to_host(memory);
    REQUIRE_CUDA(cudaMemcpy(a, before.data(), before.size() * sizeof *a, cudaMemcpyDefault));
    REQUIRE_CUDA(cudaDeviceSynchronize());
    return after;
  }

  /// The steps follow each other without a wait, and `salt` counts them. A replay's first is plain.
  void check_like_plain(const body& each, unsigned steps = 5) { check_like_plain(on, each, steps); }
  void check_like_plain(gantry::stream target, const body& each, unsigned steps = 5) {
    // Replayed first, so that it also meets what only a first launch does.
    const auto replayed = effect_of([&] {
      for (salt = 0; salt < steps; ++salt) check_ok(step.try_call(target, each));
    });
    const auto plain = effect_of([&] {
      for (salt = 0; salt < steps; ++salt) each(target);
    });
    CHECK(plain != to_host(memory));
    CHECK(replayed == plain);
  }
};

}  // namespace gantry_test
