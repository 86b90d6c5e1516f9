// All that a header from `gantry bind` relies on, besides descriptors. Users commit such headers,
// so every release must keep accepting these names, and a `Code` with the members of each format.
#pragma once

// clang-format off
#include <launch.hpp>
#include <gantry/embedded/parameters.hpp>
// clang-format on

/// Marks a generated header's data, which each shared library must keep to itself.
#define GANTRY_EMBEDDED GANTRY_DETAIL_HIDDEN

GANTRY_DETAIL_BEGIN
namespace detail {

/// Made at first use and never destroyed, so that static constructors and destructors may launch.
template <class Code>
const result<kernel_module>& embedded_module() {
  static const auto* const kept = new result<kernel_module>(kernel_module::try_load(
      Code::bytes, sizeof Code::bytes - 1, Code::label, std::source_location()));
  return *kept;
}

GANTRY_DETAIL_COLD inline result<binding<kernel>> bind_embedded(
    const result<kernel_module>& module, std::string_view symbol,
    const signature_description& signature) {
  if (!module.ok()) return status(module);
  binding<kernel> bound;
  status outcome = bind_kernel(module.detail_value().detail_code(), symbol, signature,
                               evidence_level::sizes, {}, bound);
  if (!outcome.ok()) return outcome;
  return bound;
}

}  // namespace detail

namespace embedded {

/// Whether this release accepts generated headers of that format.
constexpr bool supports_format(int format) { return format == 1; }

/// The launcher of a kernel in a generated header, called as `(stream, config, arguments...)` from
/// any thread. It is an empty constant; the first call binds it.
/// In format 1, `Code` has a `label`, the `symbols` of its kernels, and `bytes` that end in a NUL.
template <class Signature, evidence_level Evidence, class Code, int Index>
class GANTRY_DETAIL_VISIBLE kernel
    : public detail::call_operators<kernel<Signature, Evidence, Code, Index>, status,
                                    detail::list<config>, detail::parameters_of<Signature>> {
 public:
  /// For Python.
  using detail_signature = Signature;

  /// How much of the kernel's parameters the descriptor holds a call to.
  GANTRY_DETAIL_HIDDEN constexpr evidence_level evidence() const { return Evidence; }

  /// An ordinary launcher of the same code, bound to a signature that says more.
  template <class Other = Signature>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE launcher<Other> as(
      std::source_location where = std::source_location::current()) const {
    return try_as<Other>(where).value();
  }
  template <class Other = Signature>
  GANTRY_DETAIL_INLINE result<launcher<Other>> try_as(
      std::source_location where = std::source_location::current()) const {
    const result<kernel_module>& module = detail::embedded_module<Code>();
    if (!module.ok()) return detail::restated(module, where);
    return gantry::try_bind<Other>(module.detail_value(), Code::symbols[Index],
                                   evidence_level::sizes, where);
  }

  /// As `launcher::occupancy`.
  template <class Bytes = int>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE int occupancy(
      stream on, detail::block_shape threads, Bytes shared_bytes = 0,
      std::source_location where = std::source_location::current()) const {
    return try_occupancy(on, threads, shared_bytes, where).value();
  }
  template <class Bytes = int>
  GANTRY_DETAIL_INLINE result<int> try_occupancy(
      stream on, detail::block_shape threads, Bytes shared_bytes = 0,
      std::source_location where = std::source_location::current()) const {
    if (!bound().ok()) return detail::restated(bound(), where);
    return detail::occupancy_of(*bound().detail_value().code, on, threads,
                                detail::to_count(shared_bytes), where);
  }

 private:
  friend class kernel::call_operators;

  GANTRY_DETAIL_HIDDEN static const result<detail::binding<detail::kernel>>& bound() {
    static_assert(detail::is_kernel_signature<Signature>());
    const detail::signature_description& signature = detail::description_of<Signature>;
    static const auto* const kept = new auto(
        detail::bind_embedded(detail::embedded_module<Code>(), Code::symbols[Index], signature));
    return *kept;
  }

  GANTRY_DETAIL_HIDDEN status run(stream on, const config& shape, void** arguments,
                                  std::source_location where) const {
    const auto& kept = bound();
    if (!kept.ok()) return detail::restated(kept, where);
    const detail::binding<detail::kernel>& found = kept.detail_value();
    return detail::submit_kernel<Signature>(*found.code, found.owner.get(), on, shape, arguments,
                                            where);
  }
};

}  // namespace embedded
GANTRY_DETAIL_END
