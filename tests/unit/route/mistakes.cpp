// The wrong calls that every launcher must refuse alike, and the settings that they are made in.
#include "route.hpp"
#include "support/printed.hpp"

namespace gantry_test {
namespace {

using gantry::errc;

constexpr int elements = 32 * 64;

/// A right call, for a mistake to spoil.
struct draft {
  route_driver& gpu;
  copy_call& call;
  rows& buffer;  ///< `call.src` or `call.dst`
};

enum class blamed { buffer, n, nothing };

struct mistake {
  const char* name;
  unsigned needs;  ///< features
  errc code;
  blamed argument;
  void (*make)(draft);
};

alignas(16) float host_memory[elements];

// clang-format off
const mistake mistakes[] = {
    {"null", 0, errc::null_pointer, blamed::buffer,
     [](draft d) { d.buffer.data = nullptr; }},
    {"host memory", driver, errc::invalid_pointer, blamed::buffer,
     [](draft d) { d.buffer.data = host_memory; }},
    {"memory that was freed", driver, errc::invalid_pointer, blamed::buffer,
     [](draft d) { d.gpu.free(d.buffer.data = d.gpu.allocate(elements)); }},
    {"memory that is freed once the view is made", pointers_mode, errc::invalid_pointer, blamed::buffer,
     [](draft d) {
       float* data = d.buffer.data = d.gpu.allocate(elements);
       d.call.before_launch = [&gpu = d.gpu, data] { gpu.free(data); };
     }},
    {"another device's memory", driver, errc::wrong_device, blamed::buffer,
     [](draft d) { d.buffer.data = d.gpu.allocate(elements, 1); }},
    {"a misaligned address", 0, errc::misaligned, blamed::buffer,
     [](draft d) { d.buffer.data += 1; }},
    {"an allocation that is one element short", driver, errc::buffer_too_small, blamed::buffer,
     [](draft d) { d.buffer.data = d.gpu.allocate(elements - 1); }},
    {"a span that is one row short", spans, errc::buffer_too_small, blamed::buffer,
     [](draft d) { d.buffer.count -= 1; }},
    {"a span of negative length", spans, errc::invalid_value, blamed::buffer,
     [](draft d) { d.buffer.count = -1; }},
    {"a tensor view of another shape", tensor_views, errc::shape_mismatch, blamed::buffer,
     [](draft d) { d.buffer.width = 60; }},
    {"a number that narrow() would cut to a right one", number | narrowing, errc::invalid_value, blamed::n,
     [](draft d) { d.call.n += std::int64_t{1} << 32; }},
    {"a number above its range", number, errc::invalid_value, blamed::n,
     [](draft d) { d.call.n = d.call.src.count = d.call.dst.count = 33; }},
    {"a grid past CUDA's limit", grid, errc::invalid_grid, blamed::nothing,
     [](draft d) { d.call.grid_y = 65536; }},
};
// clang-format on

enum class target { own_stream, legacy_stream, replay, recorder };

struct setting {
  const char* name;
  target on;
  const char* modes = "";
  unsigned lacks = pointers_mode;  ///< features
};

const setting settings[] = {
    {"on a stream", target::own_stream},
    {"on the legacy stream", target::legacy_stream},
    {"among a replay's held launches", target::replay},
    {"on a recorder", target::recorder, "", driver | pointers_mode},
    {"in the mode 'pointers'", target::own_stream, "pointers", 0},
    {"in a replay, in the mode 'pointers'", target::replay, "pointers", 0},
    {"in the modes 'marks', 'sync' and 'streams'", target::own_stream, "marks,sync,streams"},
};

void filler(int) {}

/// A new launcher in one setting, and buffers with room to spare.
class trial {
 public:
  trial(route_driver& gpu, const launcher_kind& kind, const setting& where, feature form)
      : right{form,
              {gpu.allocate(std::size_t{2} * elements)},
              {gpu.allocate(std::size_t{2} * elements)}},
        gpu_(gpu),
        where_(where),
        on_(where.on == target::recorder        ? recorder_.stream()
            : where.on == target::legacy_stream ? gantry::legacy_stream
                                                : gantry::stream(gpu.stream())),
        launcher_(kind.make(on_)) {
    gantry::set_debug(where.modes);
    // A replay holds launches back only once it knows how long the body is.
    for (int i = 0; where.on == target::replay && i < 2; ++i) {
      work_of([](gantry::stream s) { gantry::launch<filler>(s, {1, 1}, 0); });
    }
  }
  ~trial() { static_cast<void>(gantry::try_set_debug("")); }

  void check_runs() {
    const auto launch = [&](gantry::stream s) {
      const verdict got = launcher_(s, right);
      CHECK_MESSAGE(got.code == errc::ok, got.message);
    };
    CHECK(work_of(launch) == 1);
  }

  void check_refuses(const copy_call& wrong, errc code, int argument) {
    const auto launch = [&](gantry::stream s) {
      const int side_effects = gpu_.side_effects;
      const verdict got = launcher_(s, wrong);
      INFO(got.message);
      CHECK(got.code == code);
      CHECK(got.argument == argument);
      CHECK(gpu_.side_effects == side_effects);
    };
    CHECK(work_of(launch) == 0);
    CHECK(fake_gpu::thread().pending == cudaSuccess);
    if (where_.on == target::replay && *where_.modes == '\0') CHECK(replay_.counts().replayed > 0);
  }

  const copy_call right;

 private:
  /// How many pieces of work `launch` ran or recorded. In a replay, it stands between others.
  std::size_t work_of(const std::function<void(gantry::stream)>& launch) {
    const auto total = [&] { return gpu_.ran.size() + recorder_.launches().size(); };
    const std::size_t before = total();
    if (where_.on != target::replay) {
      launch(on_);
      return total() - before;
    }
    replay_(on_, [&](gantry::stream s) {
      for (int i = 0; i < 8; ++i) {
        if (i == 4) launch(s);
        gantry::launch<filler>(s, {1, 1}, i);
      }
    });
    return total() - before - 8;
  }

  route_driver& gpu_;
  const setting& where_;
  gantry::recorder recorder_;
  gantry::replay replay_;
  gantry::stream on_;
  any_launcher launcher_;
};

/// Fast paths begin after a launcher's first call in a context, so a mistake is made before that
/// call and after it.
void check_mistake(route_driver& gpu, const launcher_kind& kind, const setting& where, feature form,
                   const mistake& made, int position, bool is_warm) {
  INFO(std::string(made.name), ", at argument ", position, ", ", std::string(where.name), ", with ",
       std::string(form == raw_pointers ? "raw pointers"
                   : form == spans      ? "spans"
                                        : "tensor views"),
       std::string(is_warm ? ", after right calls" : ", as the first call"));
  if (!is_warm) gpu.reset(0);
  gpu.set_device(0);
  gpu.allocations.clear();
  trial attempt(gpu, kind, where, form);
  for (int i = 0; is_warm && i < 2; ++i) attempt.check_runs();

  copy_call wrong = attempt.right;
  made.make({gpu, wrong, position == 1 ? wrong.src : wrong.dst});
  attempt.check_refuses(wrong, made.code, position);
  if (is_warm) attempt.check_runs();
}

void check_mistakes(route_driver& gpu, const launcher_kind& kind, const setting& where,
                    feature form, bool is_warm) {
  const unsigned other_forms = (raw_pointers | spans | tensor_views) & ~form;
  for (const mistake& made : mistakes) {
    if ((made.needs & (kind.lacks | where.lacks | other_forms)) != 0) continue;
    const auto check_at = [&](int position) {
      check_mistake(gpu, kind, where, form, made, position, is_warm);
    };
    if (made.argument == blamed::buffer) {
      check_at(1);
      check_at(2);
    } else {
      check_at(made.argument == blamed::n ? kind.position_of_n : 0);
    }
  }
}

/// The mode is turned on after a right call, when fast paths have begun.
void check_log(route_driver& gpu, const launcher_kind& kind, const setting& where, feature form) {
  INFO("the mode 'log', ", std::string(where.name));
  trial attempt(gpu, kind, where, form);
  attempt.check_runs();
  gantry::set_debug("log");
  char address[32];
  std::snprintf(address, sizeof address, "= %p", static_cast<void*>(attempt.right.src.data));
  check_says(standard_error_of([&] { attempt.check_runs(); }), {address});

  copy_call wrong = attempt.right;
  wrong.dst.data = nullptr;
  check_says(standard_error_of([&] { attempt.check_refuses(wrong, errc::null_pointer, 2); }), {},
             {address});
}

template <class... Arguments>
int count_side_effect(fake_driver& gpu, Arguments...) {
  ++static_cast<route_driver&>(gpu).side_effects;
  return 0;
}

int allocate_scratch(fake_driver& gpu, CUdeviceptr* out, std::size_t size) {
  *out = reinterpret_cast<CUdeviceptr>(gpu.allocate<char>(size));
  return count_side_effect(gpu);
}

int write_mark(fake_driver& gpu, CUstream, CUdeviceptr at, cuuint32_t value, unsigned) {
  *reinterpret_cast<cuuint32_t*>(at) = value;
  return count_side_effect(gpu);
}

}  // namespace

route_driver::route_driver() {
  const auto succeed = [](auto...) { return CUDA_SUCCESS; };
  table.synchronize_stream.function = succeed;
  table.destroy_event.function = succeed;
  table.query_event.function = succeed;
  table.driver_version.function = succeed;
  table.encode_tensor_map.function = succeed;
  table.pinned_address.function = [](CUdeviceptr* out, void* host, unsigned) {
    *out = reinterpret_cast<CUdeviceptr>(host);
    return CUDA_SUCCESS;
  };
  table.create_event.function = [](CUevent* out, unsigned) {
    *out = reinterpret_cast<CUevent>(instance());
    return CUDA_SUCCESS;
  };
  route<write_mark>(table.write_value);
  route<allocate_scratch>(table.allocate_device);
  route<count_side_effect<CUevent, CUstream>>(table.record_event);
  route<count_side_effect<CUstream, CUevent, unsigned>>(table.wait_for_event);
  kernel(filler);
  on_host_copy = [](cudaStream_t on) { static_cast<route_driver*>(instance())->enqueue(on, {}); };
}

void route_driver::check(const launcher_kind& kind) {
  for (const bool is_warm : {false, true}) {
    for (const setting& where : settings) {
      if (where.on == target::recorder && (kind.lacks & recording) != 0) continue;
      for (const feature form : {raw_pointers, spans, tensor_views}) {
        if ((kind.lacks & form) != 0) continue;
        check_mistakes(*this, kind, where, form, is_warm);
        if (is_warm && where.on != target::recorder && *where.modes == '\0') {
          check_log(*this, kind, where, form);
        }
      }
    }
  }
}

}  // namespace gantry_test
