// Adds what a C++ symbol says, its source name and its parameters' types, to a compiled entry.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/impl/binary/mangled/expression.hpp>
#include <gantry/impl/binary/mangled/printer.hpp>
#include <gantry/impl/body.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// With -rdc, nvcc renames a static kernel to "__nv_static_<length>_<file id>_<symbol>".
constexpr std::string_view without_static_prefix(std::string_view symbol) {
  std::string_view rest = symbol;
  if (!consume(rest, "__nv_static_")) return symbol;
  const std::uint64_t length = std::uint64_t{consume_decimal(rest)} + 2;
  return length < rest.size() ? rest.substr(length) : symbol;
}

/// The 16-bit floating types are classes, so a symbol gives only their names.
constexpr type_kind kind_of_class(std::string_view name) {
  if (name == "__half" || name == "cutlass::half_t" || name == "c10::Half") {
    return type_kind::floating;
  }
  if (name == "__nv_bfloat16" || name == "cutlass::bfloat16_t" || name == "c10::BFloat16") {
    return type_kind::bfloat;
  }
  return type_kind::opaque;
}

class mangled_symbol {
 public:
  /// Borrows `symbol`.
  explicit mangled_symbol(std::string_view symbol)
      : symbol_(without_static_prefix(symbol)), printer_(tree_, symbol.size()) {
    mangled_parser(symbol_, tree_).parse();
  }
  mangled_symbol(const mangled_symbol&) = delete;
  mangled_symbol& operator=(const mangled_symbol&) = delete;

  /// "ns::scale<float>"; the symbol itself if it is not mangled or not understood.
  std::string name() {
    if (tree_.root == 0) return std::string(symbol_);
    const node_index named = tree_[tree_.root].first;
    std::string printed = printer_.print(named, {tree_.arguments_of(named)});
    if (printer_.failed()) printed = symbol_;
    return printed;
  }

  bool has_constraints() const { return tree_.has_constraints; }

  /// "ns::scale". Nothing else may be asked afterwards.
  std::string template_name() {
    printer_.omit_template_arguments();
    return name();
  }

  /// Returns false if the symbol does not give the whole list. Only templates give their result.
  bool read_prototype(std::vector<compiled_parameter>& parameters, compiled_parameter& result) {
    if (tree_.root == 0 || tree_.takes_this) return false;
    const node_index arguments = tree_.arguments_of(tree_[tree_.root].first);
    const mangled_node& function = tree_[tree_[tree_.root].second];
    for (node_index cell = function.second; cell != 0; cell = tree_[cell].second) {
      const node_index item = tree_[cell].first;
      const node_index pattern =
          tree_[item].form == node_form::expansion ? tree_[item].first : item;
      const std::uint32_t count = printer_.count_of(item, {arguments});
      if (tree_[item].text == "..." || parameters.size() + count > max_parameter_bytes) {
        return false;
      }
      for (std::uint32_t i = 0; i < count && !printer_.failed(); ++i) {
        read_type(pattern, {arguments, i}, parameters.emplace_back());
      }
    }
    if (function.first != 0) read_type(function.first, {arguments}, result);
    return !printer_.failed();
  }

 private:
  using context = mangled_printer::context;

  /// Follows template parameters and qualifiers, and returns whether one of those was const.
  bool strip_qualifiers(node_index& node, context& where) {
    bool is_const = false;
    for (node = printer_.resolve(node, where); tree_[node].form == node_form::qualified;
         node = printer_.resolve(tree_[node].first, where)) {
      is_const = is_const || tree_[node].text.starts_with("const");
    }
    return is_const;
  }

  /// An array is const if its elements are.
  bool has_const_elements(node_index node, context where) {
    bool is_const = strip_qualifiers(node, where);
    while (tree_[node].form == node_form::array) {
      node = tree_[node].first;
      is_const = strip_qualifiers(node, where) || is_const;
    }
    return is_const;
  }

  void read_type(node_index node, context where, compiled_parameter& parameter) {
    compiled_type& type = parameter.type;
    strip_qualifiers(node, where);
    type.spelling = printer_.print(node, where);
    if (printer_.failed()) return;  // which also bounds the loops below
    const bool decays =
        tree_[node].form == node_form::array || tree_[node].form == node_form::function;
    type.is_reference = tree_[node].form == node_form::pointer && tree_[node].text != "*";

    while (tree_[node].form == node_form::pointer) {
      node_index pointee = tree_[node].first;
      context of_pointee = where;
      const bool is_const = has_const_elements(pointee, of_pointee);
      strip_qualifiers(pointee, of_pointee);
      parameter.size = sizeof(void*);
      if (tree_[pointee].form == node_form::function) break;
      if (is_const && type.pointers < 32) type.const_levels |= 1U << type.pointers;
      // References collapse: `T&&` with `T = int&` is one reference.
      if (tree_[pointee].form != node_form::pointer || tree_[pointee].text == "*") ++type.pointers;
      node = pointee;
      where = of_pointee;
    }
    type.element = printer_.print(node, where);
    if (!printer_.is_resolved() || decays) type.element.clear();

    if (tree_[node].form == node_form::builtin) {
      type.kind = builtin_types[tree_[node].second].kind;
      type.element_size = builtin_types[tree_[node].second].size;
    } else {
      type.kind = kind_of_class(type.element);
      type.element_size = is_real(type.kind) ? 2 : 0;
    }
    if (parameter.size == 0) parameter.size = type.element_size;
  }

  std::string_view symbol_;
  mangled_tree tree_;
  mangled_printer printer_;
};

GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY compiled_entry described(const compiled_entry& read) {
  compiled_entry entry = read;
  mangled_symbol symbol(read.symbol);
  entry.name = symbol.name();
  std::vector<compiled_parameter> typed;
  compiled_parameter result;
  if (entry.has_record || !symbol.read_prototype(typed, result)) return entry;

  // The code's own list is the authority: a symbol that disagrees with it tells nothing.
  if (entry.has_parameters && typed.size() != entry.parameters.size()) return entry;
  for (std::size_t i = 0; entry.has_parameters && i < typed.size(); ++i) {
    if (typed[i].size != 0 && typed[i].size != entry.parameters[i].size) return entry;
    typed[i].size = entry.parameters[i].size;
    typed[i].kind = entry.parameters[i].kind;
  }
  entry.evidence = evidence_level::types;
  for (const compiled_parameter& parameter : typed) {
    if (!parameter.type.element.empty()) continue;
    const bool is_pointer = parameter.type.pointers != 0;
    entry.evidence = least(entry.evidence, is_pointer ? evidence_level::kinds : read.evidence);
  }
  entry.parameters = std::move(typed);
  entry.has_parameters = true;
  if (entry.kind == entry_kind::host_function) entry.result = result;
  return entry;
}

}  // namespace detail
GANTRY_DETAIL_END
