// One run of a model: from a call whose arguments are converted, through the checks, to the model.
#pragma once

#include <gantry/aitemplate/instance.hpp>
#include <gantry/aitemplate/tensors.hpp>
#include <gantry/launcher/submit_host.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

GANTRY_DETAIL_COLD inline status refuse_unready(const instance& model, const call& made) {
  std::vector<constant> unset;
  for (const constant& one : model.facts.constants) {
    if (is_unset(one)) unset.push_back(one);
  }
  if (unset.empty()) {
    return refuse(made, errc::cuda_failure, {"lost its constants in a failure; set them again"});
  }
  return refuse(made, errc::null_pointer,
                {"has no value for the constant", unset.size() == 1 ? " " : "s ", names_text(unset),
                 "; set every unbound constant before the first run"});
}

GANTRY_DETAIL_LOCAL inline status record(const instance& model, const call& made, stream on,
                                         const run_storage& room) {
  bool has_work = false;
  status outcome = check_arguments(made, nullptr);
  if (outcome.ok()) outcome = gather(made, model.matched, room, has_work);
  if (!outcome.ok() || !has_work) return outcome;
  // A recorded launch keeps its description, and may outlive the model's tightened one.
  const call lasting = {model, model.declared, made.arguments, made.where};
  return record_host({lasting, nullptr}, *stream_access::sink(on));
}

GANTRY_DETAIL_LOCAL inline status run(instance& model, stream on, void** arguments,
                                      std::source_location where, const run_storage& room) {
  const call made = {model, model.matched.description(), arguments, where};
  if (stream_access::sink(on) != nullptr) return record(model, made, on, room);

  CUstream stream = stream_access::direct(on).native();
  stream_context context(driver());
  bool has_work = false;
  status outcome = admit(model, made, stream, context);
  if (outcome.ok()) outcome = gather(made, model.matched, room, has_work);
  if (!outcome.ok() || !has_work) return outcome;

  const gate::pass one_runtime(model.entry, 1);
  if (!model.is_ready) return refuse_unready(model, made);
  model.needs_rebuild.store(true);
  const std::size_t inputs = model.facts.inputs.size();
  const auto plainly = [&]() -> status {
    if (model.api.run(model.box.handle(), room.tensors, inputs, room.tensors + inputs,
                      model.facts.outputs.size(), stream, false, false, room.shapes + inputs) == 0)
      return {};
    return model_failure({model.file_name, where}, errc::cuda_failure,
                         "failed to run, as it does for an extent below its least");
  };
  outcome = debugging() ? watch({made, stream, context.id()}, enqueuer(&plainly)) : plainly();
  return outcome.ok() ? check_results(made, room) : outcome;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
