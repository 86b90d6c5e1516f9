// Finds and names the kernels that are linked into the program.
#pragma once

#include <cxxabi.h>

#include <cstdlib>
#include <gantry/impl/body.hpp>
#include <gantry/impl/dispatch/placement.hpp>
#include <gantry/launcher/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

GANTRY_DETAIL_BODY status find_linked(const kernel& self, const call& made,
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

/// A C++ symbol as source code; any other name comes back unchanged.
GANTRY_DETAIL_COLD inline std::string demangled(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  char* readable = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
  std::string name = readable != nullptr ? readable : symbol;
  std::free(readable);
  return name;
}

/// "ns::scale<4>" of "void ns::scale<4>(float*, int)".
GANTRY_DETAIL_COLD inline std::string_view without_prototype(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size(); i-- > 0;) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

/// A kernel known only by its address.
struct chosen_kernel : linked_kernel {
  const void* address;
  const chosen_kernel* next;
};

inline const void* chosen_entry(const linked_kernel& self) {
  return static_cast<const chosen_kernel&>(self).address;
}

/// Asks the driver, but only of a kernel that has run: a recorder must not start CUDA.
inline std::string chosen_name(const callee& self) {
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
GANTRY_DETAIL_COLD inline const kernel& add_chosen(chosen_bucket& bucket, const void* address) {
  constexpr std::size_t size = sizeof(chosen_kernel);
  alignas(chosen_kernel) static constinit unsigned char rooms[64][size];
  static constinit std::size_t taken = 0;
  static constinit mutex adding;
  const lock guard(adding);
  if (const chosen_kernel* found = find_chosen(bucket, address)) return *found;
  void* room = taken < std::size(rooms) ? rooms[taken++] : ::operator new(size);
  const auto* made = new (room)
      chosen_kernel{{{{chosen_name}, find_linked}, chosen_entry}, address, bucket.load()};
  bucket.store(made);
  return *made;
}

/// It only grows, and so is read with no lock.
inline constinit chosen_bucket chosen_buckets[256];

GANTRY_DETAIL_BODY const kernel& kernel_at(const void* address) {
  const std::uintptr_t hash = reinterpret_cast<std::uintptr_t>(address) * 0x9E3779B97F4A7C15U;
  chosen_bucket& bucket = chosen_buckets[hash >> 56];
  const chosen_kernel* found = find_chosen(bucket, address);
  return found != nullptr ? *found : add_chosen(bucket, address);
}

}  // namespace detail
GANTRY_DETAIL_END
