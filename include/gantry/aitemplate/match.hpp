// Compares a descriptor with what a model says of itself, and tightens it by that.
#pragma once

#include <gantry/aitemplate/container.hpp>
#include <gantry/impl/check/extent.hpp>
#include <gantry/signature/describe.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// The index of the entry of that name, or -1.
template <class Named>
int find_name(const std::vector<Named>& all, std::string_view name) {
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].name == name) return static_cast<int>(i);
  }
  return -1;
}

/// "'x', 'skip'", cut short after a dozen.
template <class Named>
std::string names_text(const std::vector<Named>& all) {
  std::string out = all.empty() ? "none" : "";
  for (std::size_t i = 0; i < all.size() && i < 12; ++i) {
    append(out, {i == 0 ? "'" : ", '", all[i].name, "'"});
  }
  if (all.size() > 12) append(out, {" and ", all.size() - 12, " more"});
  return out;
}

inline std::string largest_text(const port& of) {
  return tuple_text(of.largest.data(), static_cast<int>(of.largest.size()));
}

inline status refuse_type(const subject& about, const parameter_description& parameter,
                          dtype actual) {
  std::string_view given = spelled(parameter.type->pointee->name);
  if (given.starts_with("const ")) given.remove_prefix(6);
  return fail(errc::signature_mismatch, about,
              {"has elements of ", given, ", but the model's are ", name_of(actual)});
}

/// A descriptor in which every extent of an output that the inputs do not decide has become the
/// model's largest, as has each of an output that it fills. Calls are checked against this one.
class matched_signature {
 public:
  explicit matched_signature(const signature_description& declared)
      : description_(declared),
        parameters_(declared.parameters, declared.parameters + declared.parameter_count),
        slots_(parameters_.size()) {
    description_.parameters = parameters_.data();
  }
  matched_signature(const matched_signature&) = delete;
  matched_signature& operator=(const matched_signature&) = delete;

  const signature_description& description() const { return description_; }

  /// A buffer's place in the model's own order: all its inputs, then all its outputs.
  std::size_t position(int index) const { return slot_at(index).position; }
  /// Null for a scalar, and before `match`.
  const port* port_of(int index) const { return slot_at(index).actual; }

  /// `facts` must outlive this.
  status match(const model_facts& facts, const subject& model) {
    status outcome = match_names(role::in, facts.inputs, 0, model);
    if (outcome.ok()) outcome = match_names(role::out, facts.outputs, facts.inputs.size(), model);
    if (!outcome.ok()) return outcome;
    while (learn_limits()) continue;
    for (std::size_t i = 0; i < slots_.size() && outcome.ok(); ++i) {
      if (slots_[i].actual != nullptr) outcome = match_extents(i, model);
    }
    return outcome;
  }

 private:
  struct slot {
    const port* actual = nullptr;
    std::size_t position = 0;
    extent shape[max_rank];
  };

  /// The largest value of a named dimension, and the input that shows it. 0 if none does.
  struct limit {
    std::int64_t value = 0;
    std::string_view source;
  };

  const slot& slot_at(int index) const { return slots_[static_cast<std::size_t>(index)]; }

  subject about(std::size_t index, const subject& model) const {
    return {model.kernel, model.where, static_cast<int>(index) + 1, parameters_[index].name};
  }

  status match_names(role side, const std::vector<port>& ports, std::size_t first,
                     const subject& model) {
    const char* noun = side == role::in ? "input" : "output";
    std::vector<port> absent = ports;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const parameter_description& parameter = parameters_[i];
      if (parameter.what != side) continue;
      const int found = find_name(ports, parameter.name);
      if (found < 0) {
        return fail(errc::signature_mismatch, about(i, model),
                    {"is no ", noun, " of the model, whose ", noun, "s are ", names_text(ports)});
      }
      const port& actual = ports[static_cast<std::size_t>(found)];
      if (dtype_of(*parameter.type->pointee) != actual.type) {
        return refuse_type(about(i, model), parameter, actual.type);
      }
      if (static_cast<std::size_t>(parameter.rank) != actual.largest.size()) {
        return fail(errc::signature_mismatch, about(i, model),
                    {"has rank ", parameter.rank, ", but the model's largest shape for it is ",
                     largest_text(actual)});
      }
      slots_[i].actual = &actual;
      slots_[i].position = first + static_cast<std::size_t>(found);
      absent.erase(absent.begin() + find_name(absent, parameter.name));
    }
    if (absent.empty()) return {};
    return fail(errc::signature_mismatch, model,
                {"the descriptor lacks the model's ", noun, absent.size() == 1 ? " " : "s ",
                 names_text(absent)});
  }

  /// The product of the factors whose limits are known. The others are counted, and the last kept.
  std::int64_t known_product(const extent& declared, int& unknown_count, int& unknown) const {
    std::int64_t product = declared.coefficient;
    unknown_count = declared.any ? max_factors : 0;
    for (int i = 0; i < declared.factor_count; ++i) {
      const std::int64_t value = limits_[declared.factors[i]].value;
      product = saturated_product(product, larger(value, 1));
      if (value != 0) continue;
      ++unknown_count;
      unknown = declared.factors[i];
    }
    return product;
  }

  /// Returns whether it learnt anything. A remainder is left for `match_extents` to find.
  bool learn_limits() {
    bool progress = false;
    for (std::size_t i = 0; i < parameters_.size(); ++i) {
      const parameter_description& parameter = parameters_[i];
      for (int axis = 0; parameter.what == role::in && axis < parameter.rank; ++axis) {
        int count = 0, unknown = 0;
        const std::int64_t rest = known_product(parameter.shape[axis], count, unknown);
        if (count != 1 || rest == 0) continue;
        const std::int64_t largest = slots_[i].actual->largest[static_cast<std::size_t>(axis)];
        limits_[unknown] = {larger(largest / rest, 1), parameter.name};
        progress = true;
      }
    }
    return progress;
  }

  /// The model does not say which axes are dynamic, nor which are shared. But a true descriptor
  /// gives every largest shape when each name has its largest value.
  status match_extents(std::size_t index, const subject& model) {
    parameter_description& parameter = parameters_[index];
    slot& mine = slots_[index];
    for (int axis = 0; axis < parameter.rank; ++axis) {
      const extent& declared = parameter.shape[axis];
      const std::int64_t largest = mine.actual->largest[static_cast<std::size_t>(axis)];
      int count = 0, unknown = 0;
      const std::int64_t implied = known_product(declared, count, unknown);
      if (count == 0 && implied != largest) return refuse_extent(index, axis, implied, model);
      const bool is_undecided = count != 0 && parameter.what == role::out;
      mine.shape[axis] = is_undecided || mine.actual->is_filled ? extent{largest} : declared;
    }
    parameter.shape = mine.shape;
    set_volume(parameter);
    return {};
  }

  status refuse_extent(std::size_t index, int axis, std::int64_t implied,
                       const subject& model) const {
    const extent& declared = parameters_[index].shape[axis];
    std::string why;
    for (int i = 0; i < declared.factor_count; ++i) {
      const limit& known = limits_[declared.factors[i]];
      append(why, {"; ", description_.dimensions[declared.factors[i]].name, " is at most ",
                   known.value, " in '", known.source, "'"});
    }
    const port& actual = *slots_[index].actual;
    if (why.empty() && implied < actual.largest[static_cast<std::size_t>(axis)]) {
      why = "; if that axis is dynamic, give it a name";
    }
    return fail(errc::signature_mismatch, about(index, model),
                {declared.factor_count == 0 ? "has " : "reaches ", size_text(implied), " on axis ",
                 axis, ", but the model's largest shape for it is ", largest_text(actual), why});
  }

  signature_description description_;
  std::vector<parameter_description> parameters_;
  std::vector<slot> slots_;
  limit limits_[max_dimensions];
};

}  // namespace detail::ait
GANTRY_DETAIL_END
