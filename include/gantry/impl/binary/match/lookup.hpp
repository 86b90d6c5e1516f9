// Finds the entry that a name and a signature mean, and verifies the signature against it.
#pragma once

#include <gantry/impl/binary/match/near_names.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// From best to worst.
enum class name_match : std::uint8_t { symbol, whole, without_arguments, without_scopes, none };

/// `wanted` and `name` are normal spellings.
constexpr name_match match_name(std::string_view wanted, std::string_view name) {
  const bool is_anchored = consume(wanted, "::");
  for (bool is_whole = true; !name.empty() && (is_whole || !is_anchored); is_whole = false) {
    std::string_view rest = name;
    if (consume(rest, wanted)) {
      const bool only_arguments_remain =
          rest.starts_with('<') && consume_part(rest, "::").ends_with('>') && rest.empty();
      if (name == wanted) return is_whole ? name_match::whole : name_match::without_scopes;
      if (only_arguments_remain) {
        return is_whole ? name_match::without_arguments : name_match::without_scopes;
      }
    }
    consume_part(name, "::");
  }
  return name_match::none;
}

/// Whether two kernels with one symbol may come from different source code. Copies of a template
/// are alike, and a library may keep each architecture in a fatbin of its own.
constexpr bool may_differ(const compiled_entry& one, const compiled_entry& other) {
  return one.part != other.part && (one.is_static || other.is_static) &&
         one.target.number == other.target.number;
}

inline constexpr std::string_view static_in_several_files =
    "has a static kernel of this name from each of several source files; use the object file of "
    "the one that you mean";
inline constexpr std::string_view only_relocatable =
    "has this kernel only as relocatable code, from nvcc -rdc; use the library or program that it "
    "is linked into";

class entry_search {
 public:
  entry_search(const compiled_file& file, const entry_request& request)
      : file_(file), request_(request), wanted_(request.name), base_(base_name(request.name)) {}

  status run(entry_match& match) {
    skips_constrained_ = has_unconstrained_aliases();
    // The signature picks among overloads and instances, but never leads into another scope.
    for (const compiled_entry& read : file_.entries) {
      const name_match how = match_entry(read);
      if (how < name_match::without_scopes) worst_allowed_ = name_match::without_arguments;
    }
    for (const compiled_entry& read : file_.entries) {
      if (const name_match how = match_entry(read); how <= worst_allowed_) consider(read, how);
    }
    if (best_.entry == nullptr) return refusal();
    if (!rivals_.empty()) {
      return fail(errc::ambiguous_name, about(),
                  {"several entries of '", file_.label,
                   "' fit this name and signature; give one's full name or symbol:",
                   listed(*best_.entry), rivals_});
    }
    return merge_copies(match);
  }

 private:
  struct candidate {
    const compiled_entry* entry = nullptr;
    name_match how = name_match::none;
    comparison outcome;
  };

  subject about() const { return {.kernel = request_.name, .where = request_.where}; }

  bool runs(architecture target) const {
    return request_.capability == 0 || request_.kind != entry_kind::kernel ||
           runs_on(target, request_.capability);
  }

  bool is_offered(const compiled_entry& read) const { return !read.hidden || request_.with_hidden; }

  name_match match_entry(const compiled_entry& read) const {
    if (read.kind != request_.kind || request_.name.empty()) return name_match::none;
    if (read.symbol == request_.name) return name_match::symbol;
    // A symbol holds its base name as it is, which spares parsing nearly all of them.
    if (!contains(read.symbol, base_)) return name_match::none;
    mangled_symbol symbol(read.symbol);
    if (skips_constrained_ && symbol.has_constraints()) return name_match::none;
    const normal_spelling name(symbol.name());
    const name_match how = match_name(wanted_.words, name.words);
    const bool has_arguments = request_.name.ends_with('>');
    return has_arguments && name.const_count != wanted_.const_count ? name_match::none : how;
  }

  /// g++ 14 and later give a constrained function a second symbol without the constraints. That one
  /// is used, since in the first g++ numbers substitutions otherwise than clang and the parser do.
  bool has_unconstrained_aliases() const {
    if (request_.kind != entry_kind::host_function) return false;
    for (const compiled_entry& read : file_.entries) {
      if (match_entry(read) == name_match::none) continue;
      mangled_symbol symbol(read.symbol);
      if (!symbol.has_constraints()) continue;
      for (const compiled_entry& other : file_.entries) {
        if (other.address != read.address) continue;
        mangled_symbol alias(other.symbol);
        if (!alias.has_constraints() && alias.name() == symbol.name()) return true;
      }
      break;
    }
    return false;
  }

  static std::string listed(const compiled_entry& read) {
    const std::string name = mangled_symbol(read.symbol).name();
    return text({"\n  ", shortened(name, 160), "  ", shortened(read.symbol, 160)});
  }

  /// Negative if `one` is the better choice, and 0 if nothing tells them apart.
  static int rank(const candidate& one, const candidate& other) {
    const auto order = [](auto ours, auto theirs) { return ours < theirs ? -1 : 1; };
    const bool is_typed = one.outcome.evidence == evidence_level::types;
    const bool other_is_typed = other.outcome.evidence == evidence_level::types;
    const bool has_symbol = one.how == name_match::symbol || other.how == name_match::symbol;
    // Whole types are a reason to pick one overload over another, but weaker evidence is not.
    if (!has_symbol && is_typed != other_is_typed) return order(!is_typed, !other_is_typed);
    if (one.how != other.how) return order(one.how, other.how);
    if (!is_typed || one.outcome.inexact == other.outcome.inexact) return 0;
    return order(one.outcome.inexact, other.outcome.inexact);
  }

  void consider(const compiled_entry& read, name_match how) {
    if (!is_offered(read)) hidden_ = &read;
    if (is_offered(read) && !runs(read.target)) elsewhere_ = &read;
    if (!is_offered(read) || !runs(read.target)) return;

    const candidate next{&read, how, compare(*request_.signature, described(read))};
    if (!next.outcome.agrees()) {
      has_overloads_ =
          has_overloads_ || (nearest_.entry != nullptr && nearest_.entry->symbol != read.symbol);
      if (nearest_.entry == nullptr || next.outcome.position > nearest_.outcome.position) {
        nearest_ = next;
      }
      return;
    }
    const int order = best_.entry == nullptr ? -1 : rank(next, best_);
    if (order < 0) {
      best_ = next;
      rivals_.clear();
    } else if (order == 0 && read.symbol != best_.entry->symbol && rivals_.size() < 1000) {
      if (const std::string line = listed(read); !contains(rivals_, line)) rivals_ += line;
    }
  }

  bool is_copy_of_best(const compiled_entry& read) const {
    return read.kind == request_.kind && is_offered(read) && runs(read.target) &&
           read.symbol == best_.entry->symbol;
  }

  /// Each image has its own copy of a kernel. All must agree, and each adds its evidence.
  status merge_copies(entry_match& match) const {
    const compiled_entry* preferred = best_.entry;
    evidence_level evidence = evidence_level::none;
    for (const compiled_entry& read : file_.entries) {
      if (!is_copy_of_best(read)) continue;
      evidence_level own = evidence_level::none;
      status verified = verify(*request_.signature, described(read), file_.label, about(), own);
      if (!verified.ok()) return verified;
      if (own > evidence) evidence = own;
      if (is_preferred(read.target, preferred->target)) preferred = &read;
    }
    for (const compiled_entry& read : file_.entries) {
      if (!is_copy_of_best(read) || !may_differ(read, *preferred)) continue;
      return fail(errc::ambiguous_name, about(), {"'", file_.label, "' ", static_in_several_files});
    }
    match.entry = described(*preferred);
    match.evidence = evidence;
    return {};
  }

  /// An image that cannot be read, unless it only repeats a readable one of its part, as PTX or the
  /// reverse.
  const compiled_image* unread_image() const {
    if (request_.kind != entry_kind::kernel) return nullptr;
    const std::vector<compiled_image>& images = file_.images;
    for (std::size_t first = 0, end = 0; first < images.size(); first = end) {
      bool is_read[256] = {};
      for (; end < images.size() && images[end].part == images[first].part; ++end) {
        const architecture target = images[end].target;
        if (images[end].readable && runs(target)) is_read[target.number % 256] = true;
      }
      if (file_.parts[images[first].part].is_relocatable) continue;
      for (std::size_t i = first; i < end; ++i) {
        if (runs(images[i].target) && !is_read[images[i].target.number % 256]) return &images[i];
      }
    }
    return nullptr;
  }

  status refusal() const {
    const std::string_view label = file_.label;
    if (nearest_.entry != nullptr) {
      return mismatch(*request_.signature, described(*nearest_.entry), nearest_.outcome, label,
                      about(), has_overloads_ ? ", the nearest of several with this name" : "");
    }
    if (hidden_ != nullptr && request_.kind == entry_kind::host_function) {
      return fail(errc::name_not_found, about(),
                  {"'", label,
                   "' has this function but hides it; export it with GANTRY_EXPORT or default "
                   "visibility, or bind it from the library's with_hidden()"});
    }
    const compiled_image* unread = unread_image();
    if (elsewhere_ != nullptr && unread == nullptr) {
      return fail(errc::wrong_architecture, about(),
                  {"'", label, "' has this kernel for ", name_of(elsewhere_->target),
                   ", but the device is sm_", request_.capability, "; rebuild it with -arch=sm_",
                   request_.capability});
    }
    if (hidden_ != nullptr && unread == nullptr) {
      return fail(errc::name_not_found, about(), {"'", label, "' ", only_relocatable});
    }
    near_names near(request_.name);
    for (const compiled_entry& read : file_.entries) {
      if (read.kind == request_.kind) near.offer(read);
    }
    if (unread != nullptr) {
      return fail(errc::unreadable_code, about(),
                  {"only the driver can tell whether '", label, "' has this kernel, because its ",
                   name_of(unread->target), " image ", unread->obstacle, near.clause()});
    }
    const char* noun = request_.kind == entry_kind::kernel ? "kernel" : "function";
    return fail(errc::name_not_found, about(),
                {"'", label, "' has no ", noun, " of this name", near.clause()});
  }

  const compiled_file& file_;
  const entry_request& request_;
  const normal_spelling wanted_;
  const std::string_view base_;
  name_match worst_allowed_ = name_match::without_scopes;
  candidate best_, nearest_;
  std::string rivals_;
  const compiled_entry* hidden_ = nullptr;
  const compiled_entry* elsewhere_ = nullptr;
  bool has_overloads_ = false;
  bool skips_constrained_ = false;
};

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status find_entry(const compiled_file& file,
                                                        const entry_request& request,
                                                        entry_match& match) {
  return entry_search(file, request).run(match);
}

}  // namespace detail
GANTRY_DETAIL_END
