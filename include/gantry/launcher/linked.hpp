// Launchers for kernels that are linked into the program. A kernel is found through the CUDA
// runtime of the library that names it, which is the one that holds it.
#pragma once

#include <gantry/launcher/launcher.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct linked_kernel : kernel {
  /// A function, because converting a kernel's address is not a constant expression.
  const void* (*entry)(const linked_kernel& self);
};

status find_linked(const kernel& self, const call& made, const device_facts& device,
                   cudaKernel_t& handle);

template <auto Kernel>
const void* entry_of(const linked_kernel&) {
  return reinterpret_cast<const void*>(Kernel);
}

/// Out of line, so that each kernel adds only a jump to the file that launches it.
GANTRY_DETAIL_COLD inline std::string spelled_name(spelling source) {
  return std::string(spelled(source));
}

template <auto Kernel>
std::string name_of(const callee&) {
  return spelled_name(spell_value<Kernel>);
}

template <auto Kernel>
inline constinit linked_kernel kernel_of = {{{name_of<Kernel>}, find_linked}, entry_of<Kernel>};

/// The one record of a kernel that is known only by its address.
const kernel& kernel_at(const void* address);

/// Takes any call, so that what is no signature at all gives no second error.
struct broken_launcher {
  constexpr explicit broken_launcher(const kernel&) {}
  template <class... Given>
  void operator()(stream, const config&, Given&&...) const {}
  static evidence_level evidence() { return evidence_level::none; }
};

/// Spelled out because nvcc 13.0 crashes on copying a variable template of deduced type.
template <class Signature>
using launcher_type =
    std::conditional_t<parts_of<Signature>::well_formed, launcher<Signature>, broken_launcher>;

/// Gives one compile error unless `Signature` describes a kernel of type `Prototype`.
template <class Prototype, class Signature>
constexpr launcher_type<Signature> checked_launcher(const kernel& code) {
  using actual = parts_of<Prototype>;
  constexpr bool could_be_kernel = actual::well_formed && std::is_void_v<typename actual::result>;
  static_assert(could_be_kernel, "gantry: this is not a __global__ function");
  if constexpr (could_be_kernel && !is_device_pass) {
    if constexpr (is_kernel_signature<Signature>()) {
      static_cast<void>(matches_prototype(typename parts_of<Signature>::callee_types{},
                                          typename actual::callee_types{}));
    }
  }
  return launcher_type<Signature>(code);
}

template <auto Kernel>
using prototype_of = std::remove_pointer_t<decltype(Kernel)>;

}  // namespace detail

/// The launcher of a `__global__` function, typed by its prototype or by a descriptor that must
/// match it. Template arguments and default arguments must be spelled out.
template <auto Kernel, class Signature = detail::prototype_of<Kernel>>
GANTRY_DETAIL_HIDDEN inline constexpr detail::launcher_type<Signature> launch =
    detail::checked_launcher<detail::prototype_of<Kernel>, Signature>(detail::kernel_of<Kernel>);

/// The launcher of a kernel that is chosen at run time, typed by the pointer or by a descriptor.
/// The kernel's library must stay loaded for as long as the caller's does.
template <class Signature = void, class Prototype>
auto launcher_for(Prototype* kernel) {
  using chosen = std::conditional_t<std::is_void_v<Signature>, Prototype, Signature>;
  return detail::checked_launcher<Prototype, chosen>(
      detail::kernel_at(reinterpret_cast<const void*>(kernel)));
}

GANTRY_DETAIL_END
