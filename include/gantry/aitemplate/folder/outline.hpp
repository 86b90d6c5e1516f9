// A descriptor as plain data, from which a header, a listing or a run-time description is made.
#pragma once

#include <gantry/aitemplate/folder/tensors.hpp>
#include <set>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

/// Its names, types and extents are ASCII that is safe in source code. The remark may be anything.
struct outlined_parameter {
  std::string role;  ///< "in", "out", "inout", "host", "scalar" or "stream_slot"
  std::string name = {};
  std::string type = {};       ///< of a buffer's elements, of what a host pointer reaches, or whole
  std::string passed_as = {};  ///< the prototype's type, if the role implies another
  std::optional<std::vector<std::string>> shape = {};
  std::string bytes = {};
  std::int64_t alignment = 0;
  bool is_nullable = false;
  std::optional<extent_range> range = {};
  std::string remark = {};  ///< what the model passes, or what the folder does not show
};

struct outline {
  std::string name;
  std::vector<outlined_parameter> parameters = {};
  std::vector<std::string> conditions = {};
  std::string result = {};    ///< empty for none
  std::string remark = {};    ///< on the whole
  std::string obstacle = {};  ///< why there is no descriptor; empty if there is one
};

/// Generated kernels load up to 16 bytes at a time, but only as many as divide a tensor's size.
inline std::int64_t alignment_for(const std::optional<folder_shape>& shape,
                                  const element_type* type) {
  const std::optional<product> bytes =
      shape && type != nullptr ? times(volume_of(*shape), product{type->size}) : std::nullopt;
  if (!bytes || !bytes->names.empty() || bytes->number % 16 == 0) return 16;
  return bytes->number & -bytes->number;
}

/// Gives the parameters and dimensions of one descriptor names that are valid and all different.
class outline_names {
 public:
  std::string claim(std::string_view wanted) {
    std::string base(is_ascii_name(wanted) && wanted.size() <= 32 ? wanted : "unnamed");
    if (is_function(base)) base += '_';
    std::string name = base;
    while (!taken_.insert(name).second) name = base + "_" + std::to_string(++repeats_[base] + 1);
    return name;
  }

  /// A tensor's name, which the model looks for as it is. Returns false if it is taken or invalid.
  bool keep(const std::string& name) { return is_ascii_name(name) && taken_.insert(name).second; }

  /// Lets a parameter stand for a dimension.
  void give(const std::string& dimension, const std::string& name) { names_[dimension] = name; }
  bool has(const std::string& dimension) const { return names_.contains(dimension); }

  std::string spelling(product size) {
    for (std::string& name : size.names) {
      if (!has(name)) give(name, claim(name));
      name = names_[name];
    }
    return size.spelling();
  }

  std::string condition(const std::string& dimension, extent_range range) {
    const std::string name = spelling({1, {dimension}});
    return name + " >= " + std::to_string(range.least) + " && " + name +
           " <= " + std::to_string(range.largest);
  }

 private:
  /// A formula would take such a name for a call.
  static bool is_function(std::string_view name) {
    return name == "min" || name == "max" || name == "cdiv" || name == "round_up";
  }

  std::set<std::string> taken_;
  by_name<std::string> names_;
  by_name<int> repeats_;
};

}  // namespace detail::ait
GANTRY_DETAIL_END
