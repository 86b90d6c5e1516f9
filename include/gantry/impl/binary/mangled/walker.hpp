// Follows the template parameters and packs of a parsed symbol, within a limit on the work.
#pragma once

#include <gantry/impl/binary/mangled/tree.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

class mangled_walker {
 public:
  /// A substitution can double the text with a few characters, hence the limit.
  mangled_walker(const mangled_tree& tree, std::size_t symbol_size)
      : tree_(tree), work_(256 * symbol_size < (16U << 20) ? 256 * symbol_size : 16U << 20) {}

  /// What template parameters stand for, and which element of a pack does.
  struct context {
    node_index arguments = 0;
    std::uint32_t element = 0;
  };

  /// Once true, nothing that it gave may be used.
  bool failed() const { return work_.exceeded(); }

  /// Follows a template parameter to its argument; other nodes stay as they are.
  node_index resolve(node_index node, context& where) {
    if (tree_[node].form != node_form::parameter) return node;
    node = item(where.arguments, tree_[node].second);
    if (tree_[node].form == node_form::pack) node = item(tree_[node].second, where.element);
    where = {};
    ++substituted_;
    return node;
  }

  /// How many types an item of a list stands for.
  std::uint32_t count_of(node_index node, context where) {
    if (tree_[node].form != node_form::expansion) return 1;
    std::uint32_t count = 0;
    const node_index pack = find_pack(tree_[node].first, where, 0);
    if (pack == 0) return 1;
    for (node_index cell = tree_[pack].second; cell != 0 && work_.spend(1);
         cell = tree_[cell].second)
      ++count;
    return count;
  }

 protected:
  /// Looks through qualifiers.
  node_form form_of(node_index node, context where) {
    node = resolve(node, where);
    while (tree_[node].form == node_form::qualified && work_.spend(1)) {
      node = resolve(tree_[node].first, where);
    }
    return tree_[node].form;
  }

  const mangled_tree& tree_;
  allowance work_;
  std::uint64_t substituted_ = 0;  ///< how many template parameters were followed

 private:
  node_index item(node_index list, std::uint32_t position) {
    for (; list != 0 && position != 0 && work_.spend(1); --position) list = tree_[list].second;
    return tree_[list].first;
  }

  node_index find_pack(node_index index, context where, int depth) {
    const mangled_node& node = tree_[index];
    if (index == 0 || depth == max_symbol_depth || !work_.spend(1)) return 0;
    if (node.form == node_form::parameter) {
      const node_index argument = item(where.arguments, node.second);
      return tree_[argument].form == node_form::pack ? argument : 0;
    }
    if (node.form == node_form::builtin || node.form == node_form::closure ||
        node.form == node_form::expansion || node.form == node_form::function_name) {
      return 0;
    }
    const node_index found = find_pack(node.first, where, depth + 1);
    return found != 0 ? found : find_pack(node.second, where, depth + 1);
  }
};

}  // namespace detail
GANTRY_DETAIL_END
