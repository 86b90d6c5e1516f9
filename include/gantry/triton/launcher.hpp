// The launcher of a Triton kernel, from descriptions and cubins in memory. Generated headers
// include only this: it needs no JSON library and no files.
#pragma once

// clang-format off
#include <launch.hpp>
#include <gantry/triton/set.hpp>
// clang-format on

GANTRY_DETAIL_BEGIN
namespace triton {

/// Called as `(stream, grid, arguments...)`, from any thread. It is cheap to copy, and keeps its
/// code loaded. Each call runs the most specialised code that its arguments and device allow.
template <class Signature>
class GANTRY_DETAIL_VISIBLE launcher
    : public detail::call_operators<launcher<Signature>, status, detail::list<detail::program_grid>,
                                    detail::parameters_of<Signature>> {
 public:
  /// For Python.
  using detail_signature = Signature;

  /// Use `load` or `bind`.
  GANTRY_DETAIL_HIDDEN explicit launcher(const detail::shared<detail::triton_set>& set)
      : set_(set) {}
  GANTRY_DETAIL_COPYABLE(launcher);

  /// How much of the signature was compared with the kernel's code.
  GANTRY_DETAIL_HIDDEN evidence_level evidence() const { return set_->evidence; }

  /// For the launcher in a generated header.
  GANTRY_DETAIL_HIDDEN const detail::triton_set& detail_set() const { return *set_; }

 private:
  friend class launcher::call_operators;

  GANTRY_DETAIL_INLINE status run(stream on, const detail::program_grid& programs, void** arguments,
                                  std::source_location where) const {
    return detail::run_triton<Signature>(*set_, on, programs, arguments, where);
  }

  detail::shared<detail::triton_set> set_;
};

}  // namespace triton

namespace detail {

/// Entries of one Python function that folded different arguments can have the same types.
GANTRY_DETAIL_COLD inline status check_same_meaning(const triton_variant& earlier,
                                                    const triton_variant& later,
                                                    std::string_view label,
                                                    std::source_location where) {
  if (earlier.described.name != later.described.name) return {};
  for (std::size_t i = 0; i < earlier.argument_of.size(); ++i) {
    for (std::size_t j = 0; j < later.argument_of.size(); ++j) {
      const std::string& before = earlier.described.parameters[i].name;
      const std::string& now = later.described.parameters[j].name;
      if (earlier.argument_of[i] != later.argument_of[j]) continue;
      if (before.empty() || now.empty() || before == now) continue;
      return fail(errc::signature_mismatch, {later.described.name, where, later.argument_of[j] + 1},
                  {"is '", now, "' in '", label, "', but '", before,
                   "' in an earlier specialisation; declare both, as gantry::triton::folded<>"});
    }
  }
  return {};
}

/// Without `labels`, messages number the specialisations. `ptx` is for the mode "bounds": unlike
/// the text inside a cubin, it has source lines.
GANTRY_DETAIL_COLD inline status bind_triton(const std::vector<triton::specialisation>& all,
                                             const std::vector<std::string>& labels,
                                             const signature_description& signature,
                                             std::source_location where, shared<triton_set>& set,
                                             const std::vector<std::string>& ptx = {}) {
  if (all.empty()) {
    return fail(errc::invalid_value, {.where = where}, {"a Triton kernel needs a specialisation"});
  }
  set = shared(new triton_set);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const shared variant(new triton_variant);
    const std::string label = labels.empty() ? text({"specialisation ", i + 1}) : labels[i];
    status outcome = bind_variant(all[i], label, signature, where, *variant);
    if (!outcome.ok()) return outcome;
    if (!ptx.empty()) variant->module->ptx = ptx[i];
    for (const auto& earlier : set->variants) {
      status meaning = check_same_meaning(*earlier, *variant, label, where);
      if (!meaning.ok()) return meaning;
    }
    set->add(variant);
  }
  return {};
}

template <class Signature>
result<triton::launcher<Signature>> triton_launcher(const std::vector<triton::specialisation>& all,
                                                    const std::vector<std::string>& labels,
                                                    std::source_location where,
                                                    const std::vector<std::string>& ptx = {}) {
  if constexpr (is_kernel_signature<Signature>()) {
    shared<triton_set> set;
    status outcome = bind_triton(all, labels, description_of<Signature>, where, set, ptx);
    if (!outcome.ok()) return outcome;
    return triton::launcher<Signature>(set);
  } else {
    __builtin_trap();
  }
}

}  // namespace detail

namespace triton {

/// The non-throwing form of `bind`.
template <class Signature>
result<launcher<Signature>> try_bind(const std::vector<specialisation>& all,
                                     std::source_location where = std::source_location::current()) {
  return detail::triton_launcher<Signature>(all, {}, where);
}

/// The launcher of specialisations in memory. It checks their seals, copies them, and needs no GPU.
template <class Signature>
GANTRY_DETAIL_THROWS launcher<Signature> bind(
    const std::vector<specialisation>& all,
    std::source_location where = std::source_location::current()) {
  return triton::try_bind<Signature>(all, where).value();
}

}  // namespace triton
GANTRY_DETAIL_END
