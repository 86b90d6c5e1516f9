// The one comparison of a signature with compiled code, whichever file or driver described it.
#pragma once

#include <driver_types.h>

#include <gantry/impl/binary/match/compare_parameter.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct comparison {
  difference found = difference::none;
  std::size_t position = 0;  ///< of the first difference, in the callee's list
  evidence_level evidence = evidence_level::none;  ///< what every parameter was compared by
  std::size_t inexact = 0;  ///< parameters that agree without being the very same type

  bool agrees() const { return found == difference::none; }
};

/// A signature's parameters as its callee takes them: with the stream, if any, in its place.
class callee_parameters {
 public:
  explicit callee_parameters(const signature_description& signature) : signature_(signature) {}

  std::size_t size() const {
    return static_cast<std::size_t>(signature_.parameter_count) + (has_stream() ? 1 : 0);
  }

  /// The caller's argument, counted from 1; 0 for the stream and past the end.
  int argument_at(std::size_t position) const {
    const auto index = static_cast<int>(position);
    if (position >= size() || index == signature_.stream_position) return 0;
    return has_stream() && index > signature_.stream_position ? index : index + 1;
  }

  /// Null for the stream.
  const parameter_description* at(std::size_t position) const {
    const int argument = argument_at(position);
    return argument == 0 ? nullptr : &signature_.parameters[argument - 1];
  }

  std::string_view name_at(std::size_t position) const {
    return at(position) != nullptr ? at(position)->name : std::string_view();
  }

  /// The type in the callee's prototype.
  const type_description& type_at(std::size_t position) const {
    const parameter_description* parameter = at(position);
    if (parameter == nullptr) return type_of<cudaStream_t>;
    return parameter->passed_as != nullptr ? *parameter->passed_as : *parameter->type;
  }

  const signature_description& signature() const { return signature_; }

  const type_description& result() const {
    return signature_.result != nullptr ? *signature_.result : type_of<void>;
  }

 private:
  bool has_stream() const { return signature_.stream_position >= 0; }

  const signature_description& signature_;
};

/// Whether two names have changed places. A parameter that is merely renamed is no fault.
inline bool is_exchanged(const callee_parameters& declared, const compiled_entry& entry,
                         std::size_t position) {
  const std::string_view ours = declared.name_at(position);
  const std::string_view theirs = entry.parameters[position].name;
  if (ours.empty() || theirs.empty() || ours == theirs) return false;
  bool ours_moved = false;
  bool theirs_moved = false;
  for (std::size_t i = 0; i < declared.size() && i < entry.parameters.size(); ++i) {
    ours_moved = ours_moved || entry.parameters[i].name == ours;
    theirs_moved = theirs_moved || declared.name_at(i) == theirs;
  }
  return ours_moved && theirs_moved;
}

struct differing_field {
  const parameter_description* declared = nullptr;  ///< null if they all agree
  const compiled_parameter* compiled = nullptr;
};

/// A field must agree with that of its name, or else with those whose bytes it shares. One that
/// only one side describes, or that is merely renamed, is no fault.
inline differing_field compare_fields(const callee_parameters& declared,
                                      const compiled_entry& entry, std::size_t position) {
  const signature_description& signature = declared.signature();
  for (int i = 0; i < signature.field_count; ++i) {
    const parameter_description& ours = signature.parameters[signature.parameter_count + i];
    if (ours.place.owner + 1 != declared.argument_at(position) || ours.place.is_implied) continue;
    const auto is_namesake = [&](const compiled_parameter& one) {
      return one.name == ours.name && one.index == ours.place.index;
    };
    bool has_namesake = false;
    for (const compiled_parameter& one : entry.parameters[position].fields)
      has_namesake = has_namesake || is_namesake(one);
    for (const compiled_parameter& theirs : entry.parameters[position].fields) {
      const std::int64_t distance = std::int64_t{ours.place.offset} - theirs.offset;
      const bool shares_bytes = distance < theirs.size && -distance < ours.type->size;
      if (has_namesake ? !is_namesake(theirs) : !shares_bytes) continue;
      if (distance != 0 || compare_parameter(*ours.type, theirs).found != difference::none)
        return {&ours, &theirs};
    }
  }
  return {};
}

inline parameter_comparison compare_position(const callee_parameters& declared,
                                             const compiled_entry& entry, std::size_t position) {
  const compiled_parameter& compiled = entry.parameters[position];
  const parameter_description* parameter = declared.at(position);
  if (parameter == nullptr) {
    // C interfaces often take their stream as `void*`.
    if (compiled.type.pointers == 1 && compiled.type.kind == type_kind::none &&
        !compiled.has_role) {
      return {difference::none, evidence_level::kinds};
    }
    return compare_parameter(declared.type_at(position), compiled);
  }

  parameter_comparison result = compare_parameter(declared.type_at(position), compiled);
  if (entry.has_record && parameter->type->kind == type_kind::pointer) {
    // A record holds the true element type, which `passed_as` only hides.
    const parameter_comparison unhidden = compare_parameter(*parameter->type, compiled);
    if (unhidden.found == difference::none || result.found != difference::none) result = unhidden;
  }
  if (result.found != difference::none) return result;
  if (compare_fields(declared, entry, position).declared != nullptr) return {difference::field};

  const bool takes_host_memory =
      compiled.has_role ? compiled.what == role::host : compiled.type.is_reference;
  const bool takes_device_memory = compiled.has_role && compiled.what < role::pointer;
  if (takes_host_memory ? is_buffer(parameter->what)
                        : takes_device_memory && parameter->what == role::host) {
    return {difference::memory};
  }
  return is_exchanged(declared, entry, position) ? parameter_comparison{difference::order} : result;
}

/// `entry` should come from `described`, or the types in its symbol go unused.
GANTRY_DETAIL_COLD inline comparison compare(const signature_description& signature,
                                             const compiled_entry& entry) {
  if (!entry.has_parameters) return {};
  const callee_parameters declared(signature);
  comparison whole;
  whole.evidence = entry.evidence;
  std::size_t position = 0;
  for (; position < declared.size() && position < entry.parameters.size(); ++position) {
    const parameter_comparison part = compare_position(declared, entry, position);
    if (part.found != difference::none) return {part.found, position};
    whole.evidence = least(whole.evidence, part.evidence);
    if (!part.is_exact) ++whole.inexact;
  }
  if (declared.size() != entry.parameters.size()) return {difference::count, position};

  // Most symbols give no result type, so `types` makes no promise about it.
  if (!entry.result.type.element.empty() &&
      compare_parameter(declared.result(), entry.result).found != difference::none) {
    return {difference::result, position};
  }
  return whole;
}

}  // namespace detail
GANTRY_DETAIL_END
