// Host functions in shared libraries: `shared_library` and `bind` replace dlsym with a cast.
#pragma once

#include <gantry/launcher/host_launcher.hpp>
#include <gantry/loader/bound_function.hpp>
#include <gantry/loader/evidence.hpp>
#include <gantry/loader/file_path.hpp>

GANTRY_DETAIL_BEGIN

/// A shared library to bind functions from. Copies share it, and its launchers keep it loaded.
class shared_library {
 public:
  /// Reads the file, and leaves loading it to the first `bind` that succeeds. A name with no slash
  /// is searched for as `dlopen` does, which loads it at once.
  GANTRY_DETAIL_LOCAL static shared_library load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    return try_load(path, where).value();
  }

  GANTRY_DETAIL_LOCAL static result<shared_library> try_load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    shared_library made;
    status outcome = detail::read_library(*made.file_, path.text, where);
    if (!outcome.ok()) return outcome;
    return made;
  }

  const detail::shared<detail::library_file>& detail_file() const { return file_; }

 private:
  shared_library() : file_(new detail::library_file) {}

  detail::shared<detail::library_file> file_;
};

namespace detail {

/// Taken by forwarding reference, so that an unqualified `bind` with a `std::string` is not
/// silently a better match for `std::bind`.
template <class Library, class Name>
concept library_and_name = std::is_same_v<std::remove_cvref_t<Library>, shared_library> &&
                           std::is_convertible_v<Name, std::string_view>;

}  // namespace detail

template <class Signature, class Library, class Name>
  requires detail::library_and_name<Library, Name>
GANTRY_DETAIL_LOCAL result<host_launcher<Signature>> try_bind(
    Library&& library, Name&& name, evidence_level minimum = evidence_level::sizes,
    std::source_location where = std::source_location::current()) {
  using form = detail::host_form<Signature>;
  detail::host_callee code = {};
  if constexpr (detail::is_host_signature<form>()) {
    code = detail::describe_host<form>(detail::bound_name, detail::invoke_address<form>);
  }
  const detail::shared bound(new detail::bound_function(code, library.detail_file(), name));
  status outcome = detail::bind_function(*bound, minimum, where);
  if (!outcome.ok()) return outcome;
  return host_launcher<Signature>(*bound, bound->evidence, bound.get());
}

/// The launcher of the function that `name` and the signature mean, once the signature is verified
/// to at least the level `minimum`. For a bare C symbol, that must be `gantry::unverified`.
template <class Signature, class Library, class Name>
  requires detail::library_and_name<Library, Name>
GANTRY_DETAIL_LOCAL host_launcher<Signature> bind(
    Library&& library, Name&& name, evidence_level minimum = evidence_level::sizes,
    std::source_location where = std::source_location::current()) {
  return gantry::try_bind<Signature>(library, name, minimum, where).value();
}

GANTRY_DETAIL_END
