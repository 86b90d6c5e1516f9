// Kernels that were compiled elsewhere: a cubin, a fatbin or PTX, and launchers bound to it.
#pragma once

#include <gantry/core/error.hpp>
#include <gantry/launcher/launcher.hpp>
#include <gantry/loader/binding.hpp>
#include <gantry/loader/file_path.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An array or a container of bytes that is no string.
template <class Bytes>
concept byte_container =
    !std::is_convertible_v<const Bytes&, std::string_view> && requires(const Bytes& bytes) {
      std::size(bytes);
      requires sizeof(*std::data(bytes)) == 1;
    };

/// Checks and copies a cubin, a fatbin or PTX, with no CUDA call. Messages call it `label`.
status open_module(std::string_view bytes, std::string_view label, std::source_location where,
                   shared<resource>& opened);
status open_module_file(const std::string& path, std::source_location where,
                        shared<resource>& opened);

/// `signature` must outlive the binding.
status bind_kernel(const shared<resource>& module, std::string_view name,
                   const signature_description& signature, evidence_level minimum,
                   std::source_location where, binding<kernel>& made);

}  // namespace detail

/// A cubin, a fatbin or PTX. Loading checks and copies it, and needs no GPU. Copies share it, from
/// any thread; it is unloaded when they and their launchers are gone.
class GANTRY_DETAIL_VISIBLE kernel_module {
 public:
  /// From a file, named by a string or a `std::filesystem::path`.
  GANTRY_DETAIL_THROWS static kernel_module load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    return try_load(path, where).value();
  }
  GANTRY_DETAIL_HIDDEN static result<kernel_module> try_load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    kernel_module made;
    status outcome = detail::open_module_file(path.text, where, made.code_);
    if (!outcome.ok()) return outcome;
    return made;
  }

  /// From `size` bytes in memory, such as NVRTC's output. Messages call them `label`.
  GANTRY_DETAIL_THROWS static kernel_module load(
      const void* bytes, std::size_t size, std::string_view label = "bytes in memory",
      std::source_location where = std::source_location::current()) {
    return try_load(bytes, size, label, where).value();
  }
  GANTRY_DETAIL_HIDDEN static result<kernel_module> try_load(
      const void* bytes, std::size_t size, std::string_view label = "bytes in memory",
      std::source_location where = std::source_location::current()) {
    kernel_module made;
    const std::string_view all(static_cast<const char*>(bytes), bytes != nullptr ? size : 0);
    status outcome = detail::open_module(all, label, where, made.code_);
    if (!outcome.ok()) return outcome;
    return made;
  }

  /// From a vector, span or array of bytes. A string is always a path.
  template <detail::byte_container Bytes>
  GANTRY_DETAIL_THROWS static kernel_module load(
      const Bytes& bytes, std::string_view label = "bytes in memory",
      std::source_location where = std::source_location::current()) {
    return load(std::data(bytes), std::size(bytes), label, where);
  }
  template <detail::byte_container Bytes>
  GANTRY_DETAIL_HIDDEN static result<kernel_module> try_load(
      const Bytes& bytes, std::string_view label = "bytes in memory",
      std::source_location where = std::source_location::current()) {
    return try_load(std::data(bytes), std::size(bytes), label, where);
  }

  GANTRY_DETAIL_COPYABLE(kernel_module);

  GANTRY_DETAIL_HIDDEN const detail::shared<detail::resource>& detail_code() const { return code_; }

 private:
  GANTRY_DETAIL_HIDDEN kernel_module() = default;

  detail::shared<detail::resource> code_;
};

namespace detail {

/// `bind` takes these two by forwarding reference. Otherwise an unqualified call with a
/// `std::string` would find `std::bind` the better match.
template <class Module, class Name>
concept module_and_name = std::is_convertible_v<Module, const kernel_module&> &&
                          std::is_convertible_v<Name, std::string_view>;

}  // namespace detail

/// `bind`, without throwing.
template <class Signature, class Module, class Name>
  requires detail::module_and_name<Module, Name>
result<launcher<Signature>> try_bind(Module&& module, Name&& name,
                                     evidence_level minimum = evidence_level::sizes,
                                     std::source_location where = std::source_location::current()) {
  if constexpr (detail::is_kernel_signature<Signature>()) {
    const kernel_module& from = module;
    detail::binding<detail::kernel> bound;
    status outcome = detail::bind_kernel(from.detail_code(), name,
                                         detail::description_of<Signature>, minimum, where, bound);
    if (!outcome.ok()) return outcome;
    return launcher<Signature>(*bound.code, bound.evidence, bound.owner.get());
  } else {
    __builtin_trap();
  }
}

/// The launcher of a module's kernel, found by its symbol or its name in source code. Refuses a
/// signature that disagrees with the code, or that was compared by less than `minimum`.
template <class Signature, class Module, class Name>
  requires detail::module_and_name<Module, Name>
GANTRY_DETAIL_THROWS launcher<Signature> bind(
    Module&& module, Name&& name, evidence_level minimum = evidence_level::sizes,
    std::source_location where = std::source_location::current()) {
  return gantry::try_bind<Signature>(module, name, minimum, where).value();
}

GANTRY_DETAIL_END
