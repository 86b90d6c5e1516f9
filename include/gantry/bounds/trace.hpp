// Works out which roots each address may come from.
#pragma once

#include <gantry/bounds/flow.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// All that a register may ever hold.
struct traced_value {
  /// How many rooted pointers a value is the sum of. An address is traced only if that is always
  /// one: `loaded + (x - y)` has the root `x`, but does not point into it.
  enum form : std::uint8_t {
    number = 1,    ///< none, and it is no other pointer, unless null
    rootless = 2,  ///< none, but it may be some other pointer
    /// The same, of eight bytes from memory. Added, they count as an offset. Subtracted, they count
    /// as a pointer, since `loaded + (x - loaded_base)` does not point into `x`.
    stored = 4,
    pointer = 8,
    negated = 16,
    several = 32,
  };
  static constexpr std::size_t max_roots = 8;

  std::uint8_t forms = 0;
  bool is_loaded = false;  ///< it depends on what memory holds
  std::uint8_t root_count = 0;
  std::uint32_t roots[max_roots] = {};  ///< indices into those of the `value_flow`

  bool is_traced() const { return (forms & ~number) == pointer; }
  std::span<const std::uint32_t> all_roots() const { return {roots, root_count}; }

  /// Whether that told anything new.
  bool include(const traced_value& other) {
    const traced_value before = *this;
    forms |= other.forms;
    is_loaded = is_loaded || other.is_loaded;
    for (const std::uint32_t root : other.all_roots()) {
      std::size_t at = 0;
      while (at < root_count && roots[at] != root) ++at;
      if (at == max_roots) forms |= several;
      if (at == root_count && at < max_roots) roots[root_count++] = root;
    }
    return forms != before.forms || is_loaded != before.is_loaded ||
           root_count != before.root_count;
  }
};

constexpr unsigned form_of_sum(unsigned lesser, unsigned greater) {
  if (lesser < traced_value::pointer) return greater;
  const bool cancels = lesser == traced_value::pointer && greater == traced_value::negated;
  return cancels ? traced_value::rootless : traced_value::several;
}

inline traced_value sum_of(const traced_value& one, const traced_value& other) {
  unsigned forms = 0;
  for (unsigned a = 1; a <= one.forms; a *= 2) {
    for (unsigned b = 1; b <= other.forms && (one.forms & a) != 0; b *= 2) {
      if ((other.forms & b) != 0) forms |= a < b ? form_of_sum(a, b) : form_of_sum(b, a);
    }
  }
  traced_value sum = one;
  traced_value more = other;
  sum.forms = more.forms = static_cast<std::uint8_t>(forms);
  sum.include(more);
  return sum;
}

class address_trace {
 public:
  /// `is_pointer` tells, for each root, whether to follow it. A stride is added as a pointer is, so
  /// the code alone cannot tell.
  address_trace(const ptx_program& program, const value_flow& flow,
                const std::vector<bool>& is_pointer)
      : program_(program), flow_(flow), values_(static_cast<std::size_t>(flow.node_count)) {
    at(flow.number) = {traced_value::number};
    at(flow.unknown) = {traced_value::rootless};
    at(flow.loaded) = {traced_value::rootless, true};
    at(flow.loaded_word) = {traced_value::stored, true};
    for (std::uint32_t i = 0; i < flow.roots.size(); ++i) {
      at(flow.roots[i].node) =
          is_pointer[i] ? traced_value{traced_value::pointer, false, 1, {i}} : at(flow.unknown);
    }
    settle();
  }

  const traced_value& of(const ptx_word& word) const {
    return values_[static_cast<std::size_t>(word.name >= 0 ? word.name : flow_.number)];
  }

  const ptx_name& name_of_root(std::uint32_t root) const {
    return program_[flow_.roots[root].name];
  }

 private:
  traced_value& at(int node) { return values_[static_cast<std::size_t>(node)]; }

  /// A value can grow only a few times, so this takes time in proportion to the edges.
  void settle() {
    std::vector<std::vector<const flow_edge*>> uses(values_.size());
    std::vector<const flow_edge*> waiting;
    for (const flow_edge& edge : flow_.edges) {
      uses[static_cast<std::size_t>(edge.from)].push_back(&edge);
      if (edge.how == flow_edge::sum) uses[static_cast<std::size_t>(edge.with)].push_back(&edge);
      waiting.push_back(&edge);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (std::size_t i = 0; i < waiting.size(); ++i) {
      const flow_edge& edge = *waiting[i];
      if (!at(edge.to).include(result_of(edge))) continue;
      for (const flow_edge* use : uses[static_cast<std::size_t>(edge.to)]) waiting.push_back(use);
    }
  }

  traced_value result_of(const flow_edge& edge) {
    const traced_value& from = at(edge.from);
    if (edge.how == flow_edge::sum) return sum_of(from, at(edge.with));
    if (edge.how == flow_edge::choose) return {0, from.is_loaded};
    if (edge.how == flow_edge::copy || (edge.how == flow_edge::resize && is_shared(from))) {
      return from;
    }
    const auto has = [&](unsigned forms) { return (from.forms & forms) != 0; };
    unsigned forms = from.forms & traced_value::number;
    if (edge.how != flow_edge::negate) {
      if (has(~forms)) forms |= traced_value::rootless;
    } else {
      forms |= from.forms & (traced_value::rootless | traced_value::several);
      if (has(traced_value::pointer | traced_value::stored)) forms |= traced_value::negated;
      if (has(traced_value::negated)) forms |= traced_value::several;
    }
    return {static_cast<std::uint8_t>(forms), from.is_loaded};
  }

  bool is_shared(const traced_value& value) const {
    for (const std::uint32_t root : value.all_roots()) {
      if (name_of_root(root).what != ptx_name::shared) return false;
    }
    return value.root_count != 0;
  }

  const ptx_program& program_;
  const value_flow& flow_;
  std::vector<traced_value> values_;
};

}  // namespace detail
GANTRY_DETAIL_END
