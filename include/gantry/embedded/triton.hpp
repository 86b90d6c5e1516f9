// What a header that `gantry bind` made from Triton entries relies on; see kernel.hpp.
#pragma once

#include <gantry/embedded/kernel.hpp>
#include <gantry/triton/launcher.hpp>

GANTRY_DETAIL_BEGIN
namespace embedded {

/// The launcher of a Triton kernel in a generated header, called as `(stream, grid, arguments...)`
/// from any thread. It is an empty constant; the first call checks the seals and binds it.
/// In format 1, `Code` has a function that returns the `specialisations`.
template <class Signature, class Code>
class GANTRY_DETAIL_VISIBLE triton_kernel
    : public detail::call_operators<triton_kernel<Signature, Code>, status,
                                    detail::list<detail::program_grid>,
                                    detail::parameters_of<Signature>> {
 public:
  /// For Python.
  using detail_signature = Signature;

  /// How much of the kernel's parameters the descriptor holds a call to.
  GANTRY_DETAIL_HIDDEN constexpr evidence_level evidence() const { return evidence_level::types; }

  /// An ordinary launcher of the same code, bound to a signature that says more.
  template <class Other = Signature>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE triton::launcher<Other> as(
      std::source_location where = std::source_location::current()) const {
    return try_as<Other>(where).value();
  }
  template <class Other = Signature>
  GANTRY_DETAIL_INLINE result<triton::launcher<Other>> try_as(
      std::source_location where = std::source_location::current()) const {
    return triton::try_bind<Other>(Code::specialisations(), where);
  }

 private:
  friend class triton_kernel::call_operators;

  GANTRY_DETAIL_HIDDEN status run(stream on, const detail::program_grid& programs, void** arguments,
                                  std::source_location where) const {
    // Never destroyed, so that static destructors may launch.
    static const auto* const kept = new auto(try_as(std::source_location()));
    if (!kept->ok()) return detail::restated(*kept, where);
    return detail::run_triton<Signature>(kept->detail_value().detail_set(), on, programs, arguments,
                                         where);
  }
};

}  // namespace embedded
GANTRY_DETAIL_END
