// Reduces a `Signature` of _signature.py to a `signature_description`, by the steps that a C++
// descriptor takes at compile time.
#pragma once

#include "types.hpp"

namespace gantry_python {

inline std::string text_at(nb::handle object, const char* attribute) {
  return to_text(object.attr(attribute));
}

/// What soundness.hpp says at compile time, of the flaws that a declaration can have.
inline const char* sentence_for(flaw found) {
  switch (found) {
    case flaw::bad_name:
      return "needs a name of ASCII letters, digits and underscores";
    case flaw::repeated_name:
      return "has the name of another parameter";
    case flaw::repeated_contract:
      return "has a contract twice";
    case flaw::needs_buffer:
      return "has a contract that applies only to tensors";
    case flaw::needs_integer:
      return "has a contract that applies only to integers";
    case flaw::bad_alignment:
      return "is aligned() to what is no power of two";
    case flaw::bad_bounds:
      return "has a multiple_of() or in_range() that no value can meet";
    case flaw::bad_passed_as:
      return "is passed_as() a type of another size or kind";
    case flaw::bad_rank:
      return "needs a shape and strides of the same rank, of at most 8";
    case flaw::name_is_no_integer:
      return "names a parameter that is no integer";
    case flaw::lone_dimension:
      return "uses a name that appears nowhere else; correct the typo, or write _ for any";
    case flaw::too_many_names:
      return "has too many names; 6 fit in a product, and 255 names and steps in a signature";
    case flaw::too_long:
      return "has a formula of over 256 characters, or nested over 16 deep";
    case flaw::bad_condition:
      return "needs comparisons, bools and tensors, joined by &&, || and !";
    case flaw::bad_axes:
      return "needs one to three extents";
    default:
      return "has a bad extent; write _ for any, or a formula of numbers, names, + - * / %, "
             "parentheses, cdiv, round_up, min and max";
  }
}

/// It points into itself, so it stays where it is made.
class declared_signature final : public resource {
 public:
  explicit declared_signature(nb::handle source) : name(text_at(source, "name")) {
    for (const nb::handle each : source.attr("parameters")) add_parameter(each);
    for (const nb::handle each : source.attr("entries")) {
      entries_.push_back(read_contract(each, written_.emplace_back(text_at(each, "kind") + "=")));
    }
    if (declarations_.size() > max_parameters) {
      refuse_declaration({name}, {"has more than ", max_parameters, " parameters"});
    }
    parse();
    description.stream_position = nb::cast<int>(source.attr("stream_position"));
    description.result = &types.describe(text_at(source, "result"), {name});
    description = completed(description);
  }

  /// A call has room for each parameter on its stack.
  static constexpr std::size_t max_parameters = 512;

  const std::string name;
  signature_description description;
  std::vector<type_facts> facts;
  type_store types;

  const declaration* declarations() const { return declarations_.data(); }

 private:
  const std::string& keep(std::string words) { return texts_.emplace_back(std::move(words)); }

  /// Appends its extents to `written`, for a message to show.
  contract read_contract(nb::handle source, std::string& written) {
    using enum contract_kind;
    const std::pair<std::string_view, contract_kind> kinds[] = {{"shape", shape},
                                                                {"strides", strides},
                                                                {"bytes", bytes},
                                                                {"aligned", aligned},
                                                                {"nullable", nullable},
                                                                {"index32", index32},
                                                                {"no_alias", no_alias},
                                                                {"multiple_of", multiple_of},
                                                                {"in_range", in_range},
                                                                {"passed_as", passed_as},
                                                                {"folded", folded_integer},
                                                                {"folded_null", folded_null},
                                                                {"slack", slack},
                                                                {"expects", expects},
                                                                {"grid", grid_is},
                                                                {"block", block_is},
                                                                {"shared_bytes", shared_at_least}};
    contract made;
    for (const auto& [word, kind] : kinds) {
      if (word == text_at(source, "kind")) made.kind = kind;
    }
    wide_int* number = &made.first;
    for (const nb::handle value : source.attr("numbers")) {
      *std::exchange(number, &made.second) = read_int(value);
    }
    for (const nb::handle value : source.attr("extents")) {
      std::string words = to_text(value);
      replace(words, std::string_view("\0", 1), "\\0");
      append(written, {made.rank == 0 ? "\"" : ", ", words});
      if (made.rank < max_rank) made.extents[made.rank] = keep(words).c_str();
      ++made.rank;
    }
    if (made.rank != 0) written += "\" ";
    return made;
  }

  void add_parameter(nb::handle source) {
    declaration& made = declarations_.emplace_back();
    parameter_description& parameter = made.description;
    parameter.name = keep(text_at(source, "name"));
    const subject about = {name, {}, static_cast<int>(declarations_.size()), parameter.name};
    for (const char* const& word : role_names) {
      if (word == text_at(source, "role")) parameter.what = static_cast<role>(&word - role_names);
    }
    parameter.type = parameter.passed_as = &types.describe(text_at(source, "type"), about);
    if (const std::string other = text_at(source, "passed_as"); !other.empty()) {
      parameter.passed_as = &types.describe(other, about);
      if (!parameter.passed_as->is_untyped) declare(made, {contract_kind::passed_as});
    }
    if (is_buffer(parameter.what)) {
      parameter.alignment = parameter.type->pointee->alignment;
      parameter.nullable = parameter.what == role::pointer;
    }
    std::string& written = written_.emplace_back();
    for (const nb::handle each : source.attr("contracts"))
      declare(made, read_contract(each, written));
    settle_rank(made);
    facts.push_back({.may_be_value = nb::cast<bool>(source.attr("may_be_value"))});
  }

  void parse() {
    const auto count = static_cast<int>(declarations_.size());
    const signature_text source = {declarations_.data(), count, entries_.data(),
                                   static_cast<int>(entries_.size()), true};
    extents_.resize(static_cast<std::size_t>(source.extent_room()) + 1);
    demands_.resize(static_cast<std::size_t>(source.demand_room()));
    int uses[max_dimensions] = {}, first_users[max_dimensions] = {};
    dimension_table table(source.all, count, dimensions_, uses, max_dimensions);
    const extent_parser parser(source, table, first_users, extents_.data(), demands_.data());
    if (table.first_flaw != flaw::none) {
      const std::string& written = written_[static_cast<std::size_t>(parser.flawed)];
      subject about = {name};
      if (parser.flawed < count) {
        about = {name, {}, parser.flawed + 1, source.all[parser.flawed].description.name};
      }
      refuse_declaration(about, {about.argument != 0 && !written.empty() ? "with " : "", written,
                                 sentence_for(table.first_flaw)});
    }

    const extent* next = extents_.data();
    for (const declaration& each : declarations_)
      parameters_.push_back(with_linked_extents(each, next));
    description = {.parameters = parameters_.data(),
                   .dimensions = dimensions_,
                   .parameter_count = count,
                   .dimension_count = table.size,
                   .demand_count = parser.demand_count,
                   .demands = demands_.data()};
  }

  std::list<std::string> texts_;
  std::vector<std::string> written_;  ///< the extents of each parameter, and then of each entry
  std::vector<declaration> declarations_;
  std::vector<contract> entries_;
  std::vector<extent> extents_;
  std::vector<gantry::detail::demand> demands_;
  std::vector<parameter_description> parameters_;
  dimension dimensions_[max_dimensions];
};

}  // namespace gantry_python
