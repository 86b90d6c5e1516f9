// GANTRY_EXPORT: a checked C entry to a host function, with its signature record beside it.
#pragma once

#include <gantry/launcher/host_launcher.hpp>
#include <gantry/loader/export_table.hpp>
#include <gantry/signature/record.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// `values` holds the address of each of the entry's parameters, and becomes the argument array.
/// Without `rooms`, the caller has made the checks, entered the context and noted any pending
/// error.
status run_entry(const host_callee& code, void** values, argument_storage* rooms, void* result);

/// These two keep an outcome for the thread, and return the code for a C caller.
cudaError_t keep_outcome(const status& outcome, export_outcome& kept);
cudaError_t keep_failure(export_outcome& kept, errc code, cudaError_t cuda_code, int argument,
                         const char* reason, const char* message);

GANTRY_DETAIL_THROWS inline cudaError_t serve(const host_callee& code, void** values,
                                              argument_storage* rooms, void* result,
                                              export_outcome& kept) {
#if defined(__cpp_exceptions)
  try {
    return keep_outcome(run_entry(code, values, rooms, result), kept);
  } catch (const std::bad_alloc&) {  // from wording a failure; `invoke` catches the function's own
    return keep_failure(kept, errc::callee_threw, cudaSuccess, 0, "ran out of host memory",
                        "gantry: ran out of host memory");
  }
#else
  return keep_outcome(run_entry(code, values, rooms, result), kept);
#endif
}

/// `Tag` is a type of one export's own, with its `name()`.
template <class Tag>
export_outcome& kept_outcome() {
  static constinit thread_local export_outcome kept;
  return kept;
}

template <class Tag>
const export_outcome* outcome_of() {
  return &kept_outcome<Tag>();
}

template <class Tag>
const char* error_of() {
  const export_outcome& kept = kept_outcome<Tag>();
  return kept.code != 0 ? kept.message : nullptr;
}

template <class Tag>
std::string name_of_export(const callee&) {
  return Tag::name();
}

template <class Tag, class Form, auto Function>
GANTRY_DETAIL_THROWS inline constexpr host_callee export_callee_of =
    describe_linked<Function, Form>(name_of_export<Tag>);

template <class Tag, bool Checked, class R, class... T>
R enter_export(T... given) {
  void* values[] = {static_cast<void*>(__builtin_addressof(given))..., nullptr};
  argument_storage rooms[Checked ? sizeof...(T) + 1 : 1];
  std::conditional_t<std::is_void_v<R>, cudaError_t, R> value{};
  const cudaError_t code = serve(Tag::code(), values, Checked ? rooms : nullptr,
                                 static_cast<void*>(&value), kept_outcome<Tag>());
  if constexpr (gives_value<R>) {
    return value;
  } else {
    return static_cast<R>(code);
  }
}

constexpr bool has_extended_contracts(const signature_description& signature) {
  for (int i = 0; i < signature.parameter_count + signature.field_count; ++i) {
    const parameter_description& parameter = signature.parameters[i];
    const bool is_stated_field = parameter.place.owner >= 0 && !parameter.place.is_implied;
    if (is_stated_field || parameter.has(contract_kind::no_alias)) return true;
  }
  return signature.demand_count != 0;
}

/// A caller of release 0.1 does not see extended contracts in the record, and would skip their
/// checks. So an export that has any always checks.
template <class Tag, class Form, class R, class... T>
constexpr export_table<R (*)(T...)> table_of_export(R (*)(T...)) {
  return {sizeof(export_table<>), outcome_of<Tag>,
          enter_export<Tag, has_extended_contracts(description_of<Form>), R, T...>};
}

}  // namespace detail
GANTRY_DETAIL_END

#define GANTRY_DETAIL_EXPORTED extern "C" __attribute__((visibility("default")))

// A macro cannot spell out a parameter list. So the entry is declared through a function type, and
// defined as the friend of a template that takes that type apart.
/// `GANTRY_EXPORT(name, signature, function);` at namespace scope defines the C function `name`,
/// which checks the signature's contracts, calls `function` and lets no exception out. After a
/// failure, `const char* gantry_error_<name>(void)` gives the calling thread the message.
#define GANTRY_EXPORT(entry, signature, ...)                                                   \
  using gantry_form_##entry = ::gantry::detail::host_form<signature>;                          \
  using gantry_prototype_##entry = ::gantry::detail::callee_prototype<gantry_form_##entry>;    \
  namespace {                                                                                  \
  struct gantry_tag_##entry {                                                                  \
    static const char* name() { return #entry; }                                               \
    static const ::gantry::detail::host_callee& code() {                                       \
      return ::gantry::detail::export_callee_of<gantry_tag_##entry, gantry_form_##entry,       \
                                                (__VA_ARGS__)>;                                \
    }                                                                                          \
  };                                                                                           \
  }                                                                                            \
  GANTRY_DETAIL_EXPORTED gantry_prototype_##entry entry;                                       \
  template <class>                                                                             \
  struct gantry_definer_##entry;                                                               \
  template <class R, class... T>                                                               \
  struct gantry_definer_##entry<R(T...)> {                                                     \
    friend R entry(T... given) {                                                               \
      return ::gantry::detail::enter_export<gantry_tag_##entry, true, R, T...>(given...);      \
    }                                                                                          \
  };                                                                                           \
  template struct gantry_definer_##entry<gantry_prototype_##entry>;                            \
  __attribute__((used)) static gantry_prototype_##entry* const gantry_address_##entry = entry; \
  GANTRY_DETAIL_EXPORTED const char* gantry_error_##entry();                                   \
  GANTRY_DETAIL_EXPORTED const char* gantry_error_##entry() {                                  \
    return ::gantry::detail::error_of<gantry_tag_##entry>();                                   \
  }                                                                                            \
  GANTRY_DETAIL_EXPORTED const auto gantry_export_##entry =                                    \
      ::gantry::detail::table_of_export<gantry_tag_##entry, gantry_form_##entry>(entry);       \
  GANTRY_DETAIL_EXPORTED const auto gantry_signature_##entry =                                 \
      ::gantry::detail::make_signature_record<                                                 \
          ::gantry::detail::description_of<gantry_form_##entry>>()
