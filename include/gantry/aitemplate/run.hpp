// A model as a host function: the steps that it adds to a call, and the call itself.
#pragma once

#include <gantry/aitemplate/instance.hpp>
#include <gantry/aitemplate/tensors.hpp>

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

struct model_call : host_call {
  instance& model;
  const run_storage& room;
};

class model_steps final : public added_steps {
  status check_first(const call& made, destination& at) const override {
    return check_context(made, at);
  }

  status check_last(const call& made, bool& has_work) const override {
    const auto& run = static_cast<const model_call&>(made);
    has_work = false;
    return gather(made, run.model.matched, run.room, has_work);
  }
};

inline constexpr model_steps running = {};

inline cudaError_t invoke_model(const host_call& made, cudaStream_t stream, status& failure) {
  instance& model = static_cast<const model_call&>(made).model;
  const run_storage& room = static_cast<const model_call&>(made).room;
  const gate::pass one_runtime(model.entry, 1);
  if (!model.is_ready) {
    failure = refuse_unready(model, made);
    return cudaSuccess;
  }
  model.needs_rebuild.store(true);
  const std::size_t inputs = model.facts.inputs.size();
  if (model.api.run(model.box.handle(), room.tensors, inputs, room.tensors + inputs,
                    model.facts.outputs.size(), stream, false, false, room.shapes + inputs) != 0) {
    failure = model_failure({model.file_name, made.where}, errc::cuda_failure,
                            "failed to run, as it does for an extent below its least");
  }
  return cudaSuccess;
}

/// Adds the reason to a refusal of an output that seems large enough for the inputs.
GANTRY_DETAIL_COLD inline status explained(const status& failed, const instance& model,
                                           std::source_location where) {
  const bool is_size =
      failed.code() == errc::buffer_too_small || failed.code() == errc::shape_mismatch;
  const port* actual =
      is_size && failed.argument() > 0 ? model.matched.port_of(failed.argument() - 1) : nullptr;
  if (actual == nullptr || !actual->is_filled) return failed;
  return restated(failed, where, {},
                  {"; the model fills this output's largest shape, whatever its inputs"});
}

inline status run(instance& model, stream on, void** arguments, std::source_location where,
                  const run_storage& room) {
  const model_call made = {
      {{model, model.matched.description(), arguments, where}, nullptr}, model, room};
  const status outcome = submit(made, on);
  return outcome.ok() ? check_results(made, room) : explained(outcome, model, where);
}

inline status load(stream on, const std::string& path, const signature_description& declared,
                   int runtimes, std::source_location where, shared<instance>& out) {
  const std::string_view file = std::string_view(path).substr(path.rfind('/') + 1);
  if (runtimes < 1 || runtimes > most_runtimes) {
    return fail(errc::invalid_value, {file, where},
                {"needs 1 to ", most_runtimes, " runtimes, not ", runtimes});
  }
  out = shared(new instance(file, declared, runtimes));
  out->invoke = invoke_model;
  out->steps = &running;
  status outcome = read_library(out->library, path, where);
  if (outcome.ok()) outcome = open_library(out->library, where);
  return outcome.ok() ? open(*out, on, where) : outcome;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
