// Launchers for kernels that are linked into the program. All of this is hidden, so a kernel is
// found through the CUDA runtime of the library that names it, which is the one that holds it.
#pragma once

#include <gantry/launcher/launcher.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct linked_kernel : kernel {
  /// A function, because converting a kernel's address is not a constant expression.
  const void* (*entry)(const linked_kernel& self);
};

GANTRY_DETAIL_LOCAL inline status locate_linked(const kernel& self, const call& made,
                                                const device_facts& device, CUkernel& handle) {
  const auto& linked = static_cast<const linked_kernel&>(self);
  const cuda_result outcome = quietly(driver().find_kernel, &handle, linked.entry(linked));
  if (outcome.code == cudaErrorInvalidDeviceFunction) {
    return fail(errc::invalid_kernel, {self.name(self), made.where},
                {"is not a __global__ function that this library's CUDA runtime knows"},
                outcome.code);
  }
  return outcome.failed() ? load_failure(made, device, outcome) : status();
}

template <auto Kernel>
GANTRY_DETAIL_LOCAL const void* entry_of(const linked_kernel&) {
  return reinterpret_cast<const void*>(Kernel);
}

template <auto Kernel>
GANTRY_DETAIL_LOCAL std::string name_of(const callee&) {
  return std::string(spelled(spell_value<Kernel>));
}

template <auto Kernel>
GANTRY_DETAIL_LOCAL inline constinit linked_kernel kernel_of = {{{name_of<Kernel>}, locate_linked},
                                                                entry_of<Kernel>};

/// A kernel known only by its address.
struct chosen_kernel : linked_kernel {
  const void* address;
  const chosen_kernel* next;
};

GANTRY_DETAIL_LOCAL inline const void* chosen_entry(const linked_kernel& self) {
  return static_cast<const chosen_kernel&>(self).address;
}

/// Asks the driver, but only of a kernel that has run: a recorder must not start CUDA.
GANTRY_DETAIL_LOCAL inline std::string chosen_name(const callee& self) {
  const auto& chosen = static_cast<const chosen_kernel&>(self);
  const placement* placed = chosen.placements.newest();
  const char* symbol = nullptr;
  if (placed == nullptr || driver().kernel_name(&symbol, placed->handle).failed()) {
    Dl_info found = {};
    const bool exact = dladdr(chosen.address, &found) != 0 && found.dli_saddr == chosen.address;
    symbol = exact ? found.dli_sname : nullptr;
  }
  if (symbol == nullptr) return text({"the kernel at ", chosen.address});
  return std::string(without_prototype(demangled(symbol)));
}

using chosen_bucket = atomic<const chosen_kernel*>;

inline const chosen_kernel* find_chosen(const chosen_bucket& bucket, const void* address) {
  const chosen_kernel* at = bucket.load();
  while (at != nullptr && at->address != address) at = at->next;
  return at;
}

/// The first records are static, so that a library that is unloaded leaves none on the heap.
GANTRY_DETAIL_LOCAL GANTRY_DETAIL_COLD inline const kernel& add_chosen(chosen_bucket& bucket,
                                                                       const void* address) {
  constexpr std::size_t size = sizeof(chosen_kernel);
  alignas(chosen_kernel) static constinit unsigned char rooms[64][size];
  static constinit std::size_t taken = 0;
  static constinit mutex adding;
  const lock guard(adding);
  if (const chosen_kernel* found = find_chosen(bucket, address)) return *found;
  void* room = taken < std::size(rooms) ? rooms[taken++] : ::operator new(size);
  const auto* made = new (room)
      chosen_kernel{{{{chosen_name}, locate_linked}, chosen_entry}, address, bucket.load()};
  bucket.store(made);
  return *made;
}

/// The one record of an address, from a table that only grows and so is read with no lock.
GANTRY_DETAIL_LOCAL inline const kernel& kernel_at(const void* address) {
  static constinit chosen_bucket buckets[256];
  const std::uintptr_t hash = reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15U;
  chosen_bucket& bucket = buckets[hash >> 56];
  const chosen_kernel* found = find_chosen(bucket, address);
  return found != nullptr ? *found : add_chosen(bucket, address);
}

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
  if constexpr (could_be_kernel) {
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
GANTRY_DETAIL_LOCAL inline constexpr detail::launcher_type<Signature> launch =
    detail::checked_launcher<detail::prototype_of<Kernel>, Signature>(detail::kernel_of<Kernel>);

/// The launcher of a kernel that is chosen at run time, typed by the pointer or by a descriptor.
/// The kernel's library must stay loaded for as long as the caller's does.
template <class Signature = void, class Prototype>
GANTRY_DETAIL_LOCAL auto launcher_for(Prototype* kernel) {
  using chosen = std::conditional_t<std::is_void_v<Signature>, Prototype, Signature>;
  return detail::checked_launcher<Prototype, chosen>(
      detail::kernel_at(reinterpret_cast<const void*>(kernel)));
}

GANTRY_DETAIL_END
