// One loaded model: its library, its container, and the context that both belong to.
#pragma once

#include <gantry/aitemplate/fills.hpp>
#include <gantry/aitemplate/gate.hpp>
#include <gantry/aitemplate/match.hpp>
#include <gantry/impl/dispatch/sinks.hpp>
#include <gantry/impl/dispatch/steps.hpp>
#include <gantry/impl/load/library_file.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

inline constexpr int most_runtimes = 256;

/// Only `box` and the values in `facts.constants` change after `open`, behind the whole gate.
struct instance final : counted, host_callee {
  instance(std::string_view file, const signature_description& descriptor, int runtimes)
      : host_callee{{name_of_file, origin_of_file}, &descriptor, nullptr, true, false},
        file_name(file),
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
  matched_signature matched;
  const device_facts* device = nullptr;
  unsigned long long context_id = 0;
  bool is_dry = false;  ///< loaded on a recorder's stream, so it has no container

  gate entry;
  container box;
  bool is_ready = false;       ///< every constant is set, and folded
  atomic<bool> needs_rebuild;  ///< before a constant can be set
};

/// The model gives only a code. A fault is told apart, because it is not this call's doing.
GANTRY_DETAIL_COLD inline status model_failure(const subject& about, errc code,
                                               std::string_view what) {
  const cuda_result health = state_of(cudaStreamPerThread).health;
  if (is_sticky(health.code)) return cuda_failure(about, health);
  return fail(code, about, {what, "; the model printed its reason on standard error"});
}

/// A container tracks its runs with an event that it later queries, which a captured one forbids.
inline status check_not_capturing(CUstream stream, const subject& about) {
  const auto [is_captured, health] = state_of(stream);
  if (health.failed()) return cuda_failure(about, health);
  if (!is_captured) return {};
  return fail(errc::unsupported, about,
              {"cannot be captured, because a model waits for its own earlier runs; call it "
               "outside the capture"});
}

/// A model runs only in the context that it was loaded in.
inline status check_context(const call& made, destination& at) {
  const auto& model = static_cast<const instance&>(made.target);
  const subject about = {model.file_name, made.where};
  if (model.is_dry && !at.is_recorded) {
    return fail(errc::unsupported, about,
                {"was loaded on a recorder's stream, so it cannot run; load it on a real one"});
  }
  if (at.device == nullptr) return {};
  if (const cuda_result asked = at.context.identify(); asked.failed()) {
    return cuda_failure(about, asked);
  }
  if (at.context.id() == model.context_id) return check_not_capturing(at.stream, about);
  const int now = at.device->ordinal;
  return fail(errc::wrong_device, about,
              {"was loaded on device ", model.device->ordinal,
               now == model.device->ordinal ? " before a reset, or in another context"
                                            : text({", but the stream is on device ", now}),
               "; load it again for this stream"});
}

inline status create(const instance& model, container& box, const subject& about) {
  if (box.create(model.api, model.entry.places(), model.context_id)) return {};
  return model_failure(about, errc::cuda_failure, "could not be set up on this device");
}

inline bool is_unset(const constant& one) { return !one.is_bound && one.data == nullptr; }

/// Folds the constants if all are there. It waits, or else a run on another stream could read
/// them too early.
inline status fold(const instance& model, const container& box,
                   const std::vector<constant>& constants, CUstream stream, const subject& about,
                   bool& is_ready) {
  is_ready = false;
  for (const constant& one : constants) {
    if (is_unset(one)) return {};
  }
  is_ready = model.api.fold_constants(box.handle(), stream, true) == 0;
  return is_ready ? status()
                  : model_failure(about, errc::cuda_failure, "could not fold its constants");
}

/// Creates the container on the stream's device, and compares the descriptor with it.
inline status open(instance& model, stream on, std::source_location where) {
  const subject about = {model.file_name, where};
  const std::string missing =
      resolve(model.api, [&](const char* symbol) { return dlsym(model.library.handle, symbol); });
  if (!missing.empty()) {
    return fail(errc::name_not_found, about,
                {"exports no ", missing, ", so it is no AITemplate model, or a very old one"});
  }
  CUstream stream = on.native();
  destination at(stream);
  if (const cuda_result asked = enter(on, at); asked.failed()) return cuda_failure(about, asked);
  model.is_dry = at.is_recorded;
  if (model.is_dry) return {};

  model.device = at.device;
  model.context_id = at.context.id();
  status outcome = check_not_capturing(stream, about);
  if (outcome.ok()) outcome = create(model, model.box, about);
  if (!outcome.ok()) return outcome;
  if (!model.box.read(model.facts)) {
    return model_failure(about, errc::invalid_file, "could not describe itself");
  }
  find_fills(model.library, model.facts);
  outcome = model.matched.match(model.facts, about);
  if (!outcome.ok()) return outcome;
  return fold(model, model.box, model.facts.constants, stream, about, model.is_ready);
}

}  // namespace detail::ait
GANTRY_DETAIL_END
