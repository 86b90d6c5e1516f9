// One loaded model: its library, its container, and the context that both belong to.
#pragma once

#include <gantry/aitemplate/gate.hpp>
#include <gantry/aitemplate/match.hpp>
#include <gantry/launcher/submit.hpp>
#include <gantry/loader/library_file.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

GANTRY_DETAIL_LOCAL inline constexpr int most_runtimes = 256;

/// Only `box` and the values in `facts.constants` change after `open`, behind the whole gate.
struct instance final : counted, callee {
  instance(std::string_view file, const signature_description& descriptor, int runtimes)
      : callee{name_of_file, origin_of_file},
        file_name(file),
        declared(descriptor),
        matched(descriptor),
        entry(runtimes) {}

  static std::string name_of_file(const callee& self) {
    return static_cast<const instance&>(self).file_name;
  }

  static std::string_view origin_of_file(const callee& self) {
    return origin_of(static_cast<const instance&>(self).library);
  }

  library_file library;
  std::string file_name;
  interface api = {};
  model_facts facts;
  const signature_description& declared;
  matched_signature matched;
  device_facts device;
  unsigned long long context_id = 0;
  bool is_dry = false;  ///< loaded on a recorder's stream, so it has no container

  gate entry;
  container box;
  bool is_ready = false;       ///< every constant is set, and folded
  atomic<bool> needs_rebuild;  ///< before a constant can be set
};

/// The model gives only a code. A fault is told apart, because it is not this call's doing.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline status model_failure(const subject& about, errc code,
                                                                   std::string_view what) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const cuda_result health = driver().stream_capture(cudaStreamPerThread, &capture);
  if (is_sticky(health.code)) return cuda_failure(about, health);
  return fail(code, about, {what, "; the model printed its reason on standard error"});
}

/// A container tracks its runs with an event that it later queries, which a captured one forbids.
GANTRY_DETAIL_LOCAL inline status check_not_capturing(CUstream stream, const subject& about) {
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const cuda_result asked = driver().stream_capture(stream, &capture);
  if (asked.failed()) return cuda_failure(about, asked);
  if (capture == CU_STREAM_CAPTURE_STATUS_NONE) return {};
  return fail(errc::unsupported, about,
              {"cannot be captured, because a model waits for its own earlier runs; call it "
               "outside the capture"});
}

/// Makes the stream's context current, and checks the call's arguments there.
GANTRY_DETAIL_LOCAL inline status admit(const instance& model, const call& made, CUstream stream,
                                        stream_context& context) {
  const subject about = {model.file_name, made.where};
  if (model.is_dry) {
    return fail(errc::unsupported, about,
                {"was loaded on a recorder's stream, so it cannot run; load it on a real one"});
  }
  if (const cuda_result entered = context.enter(stream); entered.failed()) {
    return cuda_failure(about, entered);
  }
  if (context.id() != model.context_id) {
    CUdevice now = 0;
    const cuda_result asked = driver().context_device(&now);
    if (asked.failed()) return cuda_failure(about, asked);
    return fail(errc::wrong_device, about,
                {"was loaded on device ", model.device.ordinal,
                 now == model.device.ordinal ? " before a reset, or in another context"
                                             : text({", but the stream is on device ", now}),
                 "; load it again for this stream"});
  }
  if (status outcome = check_not_capturing(stream, about); !outcome.ok()) return outcome;
  const site place = {driver(), model.device, stream};
  return check_arguments(made, &place);
}

GANTRY_DETAIL_LOCAL inline status create(const instance& model, container& box,
                                         const subject& about) {
  if (box.create(model.api, model.entry.places(), model.context_id)) return {};
  return model_failure(about, errc::cuda_failure, "could not be set up on this device");
}

inline bool is_unset(const constant& one) { return !one.is_bound && one.data == nullptr; }

/// Folds the constants if all are there. It waits, or else a run on another stream could read
/// them too early.
GANTRY_DETAIL_LOCAL inline status fold(const instance& model, const container& box,
                                       const std::vector<constant>& constants, CUstream stream,
                                       const subject& about, bool& is_ready) {
  is_ready = false;
  for (const constant& one : constants) {
    if (is_unset(one)) return {};
  }
  is_ready = model.api.fold_constants(box.handle(), stream, true) == 0;
  return is_ready ? status()
                  : model_failure(about, errc::cuda_failure, "could not fold its constants");
}

/// Creates the container on the stream's device, and compares the descriptor with it.
GANTRY_DETAIL_LOCAL inline status open(instance& model, stream on, std::source_location where) {
  const subject about = {model.file_name, where};
  const std::string missing =
      resolve(model.api, [&](const char* symbol) { return dlsym(model.library.handle, symbol); });
  if (!missing.empty()) {
    return fail(errc::name_not_found, about,
                {"exports no ", missing, ", so it is no AITemplate model, or a very old one"});
  }
  model.is_dry = stream_access::sink(on) != nullptr;
  if (model.is_dry) return {};

  CUstream stream = on.native();
  stream_context context(driver());
  cuda_result asked = context.enter(stream);
  if (!asked.failed()) asked = query_device(driver(), model.device);
  if (asked.failed()) return cuda_failure(about, asked);
  model.context_id = context.id();
  status outcome = check_not_capturing(stream, about);
  if (outcome.ok()) outcome = create(model, model.box, about);
  if (!outcome.ok()) return outcome;
  if (!model.box.read(model.facts)) {
    return model_failure(about, errc::invalid_file, "could not describe itself");
  }
  outcome = model.matched.match(model.facts, about);
  if (!outcome.ok()) return outcome;
  return fold(model, model.box, model.facts.constants, stream, about, model.is_ready);
}

GANTRY_DETAIL_LOCAL inline status load(stream on, const std::string& path,
                                       const signature_description& declared, int runtimes,
                                       std::source_location where, shared<instance>& out) {
  const std::string_view file = std::string_view(path).substr(path.rfind('/') + 1);
  if (runtimes < 1 || runtimes > most_runtimes) {
    return fail(errc::invalid_value, {file, where},
                {"needs 1 to ", most_runtimes, " runtimes, not ", runtimes});
  }
  out = shared(new instance(file, declared, runtimes));
  status outcome = read_library(out->library, path, where);
#ifndef __CUDA_ARCH__  // nvcc's device pass is spared the loader
  if (outcome.ok()) outcome = open_library(out->library, where);
#endif
  return outcome.ok() ? open(*out, on, where) : outcome;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
