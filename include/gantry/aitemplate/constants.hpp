// Sets a model's constants, all or none.
#pragma once

#include <gantry/aitemplate/instance.hpp>
#include <gantry/aitemplate/tensors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// Writes a checked argument into the entry of its name.
inline status take_constant(const call& made, int index, const subject& about,
                            std::vector<constant>& constants) {
  const parameter_description& parameter = made.signature.parameters[index];
  const int found = find_name(constants, parameter.name);
  if (found < 0) {
    return fail(errc::signature_mismatch, about,
                {"is no constant of the model, whose constants are ", names_text(constants)});
  }
  constant& entry = constants[static_cast<std::size_t>(found)];
  entry.given_type = dtype_of(*parameter.type->pointee);
  if (entry.type != dtype::unset && entry.type != entry.given_type) {
    return refuse_type(about, parameter, entry.type);
  }
  // The model compares only the number of bytes, so a buffer with no declared shape is one row.
  const buffer_argument& buffer = made.buffer(index);
  extents given = {{buffer.span.ahead}};
  if (status shaped = find_extents(made, index, dimension_values(made), given); !shaped.ok()) {
    return shaped;
  }
  entry.extents.assign(given.at, given.at + (parameter.rank < 0 ? 1 : parameter.rank));
  entry.data = reinterpret_cast<const void*>(buffer.address);
  return entry.data != nullptr ? status() : fail(errc::null_pointer, about, {"is empty"});
}

/// Gives `box` every value in `constants`.
inline status fill(const instance& model, const container& box,
                   const std::vector<constant>& constants, const call& made) {
  for (const constant& one : constants) {
    if (one.data == nullptr || box.set(one)) continue;
    subject about = {model.file_name, made.where, 0, one.name};
    for (int i = 0; i < made.signature.parameter_count; ++i) {
      if (made.signature.parameters[i].name == one.name) about.argument = i + 1;
    }
    const std::int64_t count =
        element_count(one.extents.data(), static_cast<int>(one.extents.size()));
    return model_failure(about, errc::shape_mismatch,
                         text({"has ", count, " elements of ", name_of(one.given_type),
                               ", which is not what the model needs"}));
  }
  return {};
}

/// Replaces the container with a new one that has these constants, or changes nothing.
inline status rebuild(instance& model, const std::vector<constant>& constants, const call& made,
                      CUstream stream) {
  const subject about = {model.file_name, made.where};
  container fresh;
  bool is_ready = false;
  status outcome = create(model, fresh, about);
  if (outcome.ok()) outcome = fill(model, fresh, constants, made);
  if (outcome.ok()) outcome = fold(model, fresh, constants, stream, about, is_ready);
  if (!outcome.ok()) return outcome;
  model.box.swap(fresh);
  model.is_ready = is_ready;
  model.needs_rebuild.store(false);
  return {};
}

/// A container that has run is replaced. Setting a constant in it would list a runtime as both
/// free and busy, and two later runs could then share their intermediate tensors.
inline status install(instance& model, const std::vector<constant>& constants, const call& made,
                      CUstream stream) {
  if (model.needs_rebuild.load()) return rebuild(model, constants, made, stream);
  const subject about = {model.file_name, made.where};
  status outcome = fill(model, model.box, constants, made);
  if (outcome.ok()) outcome = fold(model, model.box, constants, stream, about, model.is_ready);
  if (outcome.ok()) return outcome;
  // Some of the new values may be in, and a bound one cannot be taken out again.
  model.is_ready = false;
  model.needs_rebuild.store(true);
  static_cast<void>(rebuild(model, model.facts.constants, made, stream));
  return outcome;
}

/// On a recorder's stream this checks the arguments, and sets nothing.
inline status set_constants(instance& model, const signature_description& declared, stream on,
                            void** arguments, std::source_location where) {
  const call made = {model, declared, arguments, where};
  CUstream stream = on.native();
  destination at(stream);
  const cuda_result entered = enter(on, at);
  status outcome = check_context(made, at);
  if (outcome.ok() && entered.failed()) outcome = cuda_failure(made, entered);
  if (outcome.ok()) outcome = check_arguments(made, at);
  if (!outcome.ok() || model.is_dry) return outcome;

  const gate::pass alone(model.entry, model.entry.places());
  std::vector<constant> constants = model.facts.constants;
  for (int i = 0; i < declared.parameter_count && outcome.ok(); ++i) {
    if (!is_buffer(declared.parameters[i].what)) continue;
    const subject about = {model.file_name, where, i + 1, declared.parameters[i].name};
    outcome = take_constant(made, i, about, constants);
  }
  if (!outcome.ok() || at.is_recorded) return outcome;
  outcome = install(model, constants, made, stream);
  if (outcome.ok()) model.facts.constants.swap(constants);
  return outcome;
}

/// `declared` has one parameter, which takes the name.
inline status set_named_constant(instance& model, signature_description declared, stream on,
                                 std::string_view name, const buffer_argument& value,
                                 std::source_location where) {
  parameter_description parameter = declared.parameters[0];
  parameter.name = name;
  declared.parameters = &parameter;
  void* arguments[] = {const_cast<buffer_argument*>(&value)};
  return set_constants(model, declared, on, arguments, where);
}

}  // namespace detail::ait
GANTRY_DETAIL_END
