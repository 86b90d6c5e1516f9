// Host functions in shared libraries: `shared_library` and `bind` replace dlsym with a cast.
#pragma once

#include <gantry/launcher/host_launcher.hpp>
#include <gantry/loader/binding.hpp>
#include <gantry/loader/file_path.hpp>

GANTRY_DETAIL_BEGIN

namespace detail {

/// The base of a `library_file`, which only the bodies see.
struct library_handle : counted {};
void discard(library_handle* library);

status read_library(const std::string& name, std::source_location where,
                    shared<library_handle>& opened);

/// `code` has the signature and its `invoke`. The binding has a copy with the name and the address.
status bind_function(library_handle& handle, bool with_hidden, std::string_view name,
                     const host_callee& code, evidence_level minimum, std::source_location where,
                     binding<host_callee>& made);

}  // namespace detail

/// A shared library to bind functions from. Copies share it, and its launchers keep it loaded.
class GANTRY_DETAIL_VISIBLE shared_library {
 public:
  /// Reads the file, and leaves loading it to the first `bind` that succeeds. A name with no slash
  /// is searched for as `dlopen` does, which loads it at once.
  GANTRY_DETAIL_THROWS static shared_library load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    return try_load(path, where).value();
  }

  GANTRY_DETAIL_HIDDEN static result<shared_library> try_load(
      const detail::file_path& path, std::source_location where = std::source_location::current()) {
    shared_library made;
    status outcome = detail::read_library(path.text, where, made.file_);
    if (!outcome.ok()) return outcome;
    return made;
  }

  GANTRY_DETAIL_COPYABLE(shared_library);

  /// A copy from which `bind` also takes the functions that the library does not export, as far as
  /// its symbol table still has them.
  GANTRY_DETAIL_HIDDEN shared_library with_hidden() const {
    shared_library made = *this;
    made.with_hidden_ = true;
    return made;
  }

  GANTRY_DETAIL_HIDDEN detail::library_handle& detail_file() const { return *file_; }
  GANTRY_DETAIL_HIDDEN bool detail_with_hidden() const { return with_hidden_; }

 private:
  GANTRY_DETAIL_HIDDEN shared_library() = default;

  detail::shared<detail::library_handle> file_;
  bool with_hidden_ = false;
};

namespace detail {

/// Taken by forwarding reference, so that an unqualified `bind` with a `std::string` is not
/// silently a better match for `std::bind`.
template <class Library, class Name>
concept library_and_name = std::is_same_v<std::remove_cvref_t<Library>, shared_library> &&
                           std::is_convertible_v<Name, std::string_view>;

}  // namespace detail

template <class Signature, class Library, class Name, class Form = detail::host_form<Signature>>
  requires detail::library_and_name<Library, Name>
GANTRY_DETAIL_THROWS result<host_launcher<Signature>> try_bind(
    Library&& library, Name&& name, evidence_level minimum = evidence_level::sizes,
    std::source_location where = std::source_location::current()) {
  detail::host_callee code = {};
  if constexpr (detail::is_host_signature<Form>()) {
    code = detail::describe_host<Form>(nullptr, detail::invoke<Form>);
  }
  detail::binding<detail::host_callee> bound;
  status outcome = detail::bind_function(library.detail_file(), library.detail_with_hidden(), name,
                                         code, minimum, where, bound);
  if (!outcome.ok()) return outcome;
  return host_launcher<Signature>(*bound.code, bound.evidence, bound.owner.get());
}

/// The launcher of the function that `name` and the signature mean, once the signature is verified
/// to at least the level `minimum`. For a bare C symbol, that must be `gantry::unverified`.
template <class Signature, class Library, class Name, class Form = detail::host_form<Signature>>
  requires detail::library_and_name<Library, Name>
GANTRY_DETAIL_THROWS host_launcher<Signature> bind(
    Library&& library, Name&& name, evidence_level minimum = evidence_level::sizes,
    std::source_location where = std::source_location::current()) {
  return gantry::try_bind<Signature>(library, name, minimum, where).value();
}

GANTRY_DETAIL_END
