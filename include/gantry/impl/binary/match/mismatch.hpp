// Words a mismatch: one sentence, then both parameter lists side by side.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/binary/match/compare.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A template's name can run to many kilobytes.
inline std::string shortened(std::string_view words, std::size_t most) {
  if (words.size() <= most) return std::string(words);
  const std::size_t half = (most - 3) / 2;
  return text({words.substr(0, half), "...", words.substr(words.size() - half)});
}

inline std::string in_bytes(std::uint32_t size) {
  return text({size, size == 1 ? " byte" : " bytes"});
}

/// The type if it is known, or else as much as is: "float", "32-bit floating", "4 bytes".
inline std::string type_text(const compiled_parameter& parameter) {
  if (!parameter.type.spelling.empty()) return parameter.type.spelling;
  const std::uint32_t bits = 8 * parameter.size;
  switch (parameter.kind) {
    case machine_kind::integer:
      return text({bits, "-bit integer", bits == 64 ? " or pointer" : ""});
    case machine_kind::floating:
      return text({bits, "-bit floating"});
    case machine_kind::pointer:
      return "pointer";
    default:
      return in_bytes(parameter.size);
  }
}

/// "float y (4 bytes)".
inline std::string cell(std::string_view type, std::string_view name, std::uint32_t size) {
  std::string words = text({shortened(type, 60), name.empty() ? "" : " ", name});
  if (size != 0 && type != in_bytes(size)) append(words, {" (", in_bytes(size), ")"});
  return words;
}
inline std::string cell(const type_description& type, std::string_view name = {}) {
  return cell(spelled(type.name), name, type.size);
}
inline std::string cell(const compiled_parameter& parameter, std::string_view name = {}) {
  return cell(type_text(parameter), name, parameter.size);
}

class mismatch_report {
 public:
  mismatch_report(const signature_description& signature, const compiled_entry& entry,
                  const comparison& outcome)
      : declared_(signature), entry_(entry), outcome_(outcome) {}

  /// Follows "argument 2 'x' " where the difference is at an argument.
  std::string sentence() const {
    const std::size_t at = outcome_.position;
    if (outcome_.found == difference::count) {
      return text({"the signature has ", declared_.size(),
                   declared_.size() == 1 ? " parameter" : " parameters", ", but the code takes ",
                   entry_.parameters.size()});
    }
    if (outcome_.found == difference::result) {
      return text({"the signature returns ", cell(declared_.result()), ", but the code returns ",
                   cell(entry_.result)});
    }
    const compiled_parameter& compiled = entry_.parameters[at];
    if (outcome_.found == difference::order) {
      return text({"has changed places with '", compiled.name, "', which the code takes here"});
    }
    if (outcome_.found == difference::field) {
      const auto [ours, theirs] = compare_fields(declared_, entry_, at);
      return text({"has ", cell(*ours->type, ours->name), " at byte ", ours->place.offset,
                   ", but the code has ", cell(*theirs, theirs->name), " at byte ",
                   theirs->offset});
    }
    if (outcome_.found == difference::memory) {
      return declared_.at(at)->what == role::host
                 ? "is declared as host memory, but the code takes a device buffer"
                 : "is declared as a device buffer, but the code takes host memory; declare it "
                   "with gantry::host";
    }
    std::string words = text({declared_.at(at) == nullptr ? "the stream " : "", "is declared as ",
                              cell(declared_type(at)), ", but the code takes ", cell(compiled)});
    const std::uint32_t ours = declared_type(at).size;
    const std::uint32_t element = element_of(declared_type(at)).type->size;
    const std::uint32_t theirs = compiled.type.element_size;
    if (outcome_.found == difference::type && element != 0 && theirs != 0 && element != theirs &&
        ours == compiled.size) {
      append(words, {", with elements of ", in_bytes(theirs), " for the declared ", element});
    }
    const bool is_hidden_type =
        compiled.type.kind == type_kind::none && declared_type(at).kind == type_kind::pointer;
    if (outcome_.found == difference::lost_const ||
        (is_hidden_type && declared_.at(at) != nullptr)) {
      append(words, {"; if that is intended, add gantry::passed_as<",
                     shortened(compiled.type.spelling, 60), ">"});
    }
    return words;
  }

  /// Starts each row on a new line. A long list shows only the rows around the difference.
  std::string table() const {
    const std::size_t reach = 32;
    const std::size_t longer =
        declared_.size() > entry_.parameters.size() ? declared_.size() : entry_.parameters.size();
    const std::size_t rows = longer + (entry_.result.type.element.empty() ? 0 : 1);
    const std::size_t first = outcome_.position > reach ? outcome_.position - reach : 0;
    const std::size_t end = rows - first > 2 * reach ? first + 2 * reach : rows;

    std::size_t width = std::string_view("declared").size();
    for (std::size_t i = first; i < end; ++i) {
      if (const std::size_t own = declared_cell(i, longer).size(); own > width) width = own;
    }
    std::string out;
    const auto add_row = [&](bool marked, const std::string& label, std::string left,
                             const std::string& right) {
      left.resize(width, ' ');
      append(out, {marked ? "\n  > " : "\n    ", std::string(6 - label.size(), ' '), label, "  ",
                   left, "  ", right});
    };
    add_row(false, "", "declared", "compiled");
    if (first != 0) add_row(false, "", "...", "...");
    for (std::size_t i = first; i < end; ++i) {
      std::string right = i == longer ? cell(entry_.result) : "-";
      if (i < entry_.parameters.size()) {
        right = cell(entry_.parameters[i], entry_.parameters[i].name);
      }
      add_row(i == outcome_.position, i == longer ? "result" : label(i), declared_cell(i, longer),
              right);
    }
    if (end != rows) add_row(false, "", "...", "...");
    return out;
  }

 private:
  const type_description& declared_type(std::size_t position) const {
    const parameter_description* parameter = declared_.at(position);
    const bool is_unhidden =
        entry_.has_record && parameter != nullptr && parameter->type->kind == type_kind::pointer;
    return is_unhidden ? *parameter->type : declared_.type_at(position);
  }

  std::string declared_cell(std::size_t position, std::size_t result_row) const {
    if (position == result_row) return cell(declared_.result());
    return position < declared_.size() ? cell(declared_type(position), declared_.name_at(position))
                                       : "-";
  }

  /// Rows are numbered as arguments are, so the stream has no number.
  std::string label(std::size_t position) const {
    if (position < declared_.size()) {
      return declared_.at(position) == nullptr ? "stream" : text({declared_.argument_at(position)});
    }
    return {};
  }

  callee_parameters declared_;
  const compiled_entry& entry_;
  const comparison& outcome_;
};

/// The failure for a comparison that did not agree. `source` is the file, or whatever else gave
/// `entry`.
GANTRY_DETAIL_COLD inline status mismatch(const signature_description& signature,
                                          const compiled_entry& entry, const comparison& outcome,
                                          std::string_view source, subject about,
                                          std::string_view note = {}) {
  const callee_parameters declared(signature);
  const mismatch_report report(signature, entry, outcome);
  about.argument = outcome.found == difference::count ? 0 : declared.argument_at(outcome.position);
  if (about.argument != 0) about.parameter = declared.name_at(outcome.position);
  return fail(
      errc::signature_mismatch, about,
      {report.sentence(), report.table(), "\n  compared with ",
       shortened(entry.name.empty() ? entry.symbol : entry.name, 160), " in '", source, "'", note});
}

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY status verify(const signature_description& signature,
                                                    const compiled_entry& entry,
                                                    std::string_view source, const subject& about,
                                                    evidence_level& evidence) {
  const comparison outcome = compare(signature, entry);
  evidence = outcome.evidence;
  return outcome.agrees() ? status() : mismatch(signature, entry, outcome, source, about);
}

}  // namespace detail
GANTRY_DETAIL_END
