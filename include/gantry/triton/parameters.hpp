// From the parameters in Triton's IR to those of a description.
#pragma once

#include <gantry/triton/ir.hpp>
#include <gantry/triton/types.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline bool is_tensor_descriptor(const ir_parameter& parameter) {
  return parameter.type.starts_with("!tt.tensordesc<");
}

inline bool has_descriptors(const ir_function& kernel) {
  for (const ir_parameter& parameter : kernel.parameters) {
    if (is_tensor_descriptor(parameter)) return true;
  }
  return false;
}

/// Sets the type and the rank. Returns false if the type is not known.
inline bool read_type(const ir_parameter& from, triton::parameter& to) {
  if (from.is_tensor_map) {
    to.type = "nvTmaDesc";
    return true;
  }
  std::string_view words = from.type;
  if (consume(words, "!tt.ptr<") || consume(words, "!tt.tensordesc<")) to.type = "*";
  if (is_tensor_descriptor(from)) {
    consume(words, "tensor<");
    while (!consume_while(words, is_digit).empty() && consume(words, "x")) ++to.tensor.rank;
    if (to.tensor.rank == 0) return false;
  }
  std::string_view element = consume_while(words, is_word_character);
  if (element.starts_with("si")) element.remove_prefix(1);
  for (const triton_type& type : triton_types) {
    if (type.ir != element || element.empty()) continue;
    to.type += type.python;
    return true;
  }
  return false;
}

/// A descriptor is followed in the IR by its extents and strides, which belong to it.
inline defect read_parameters(const ir_function& function, std::vector<triton::parameter>& out) {
  const std::vector<ir_parameter>& all = function.parameters;
  for (std::size_t i = 0; i < all.size(); ++i) {
    triton::parameter& parameter = out.emplace_back();
    parameter.name = unescaped(all[i].name);
    parameter.divisibility = all[i].divisibility;
    if (!read_type(all[i], parameter)) {
      return text({"has a parameter of type '", all[i].type.substr(0, 80),
                   "', which this release of gantry does not know"});
    }
    const std::uint32_t rank = parameter.tensor.rank;
    for (std::uint32_t part = 0; part < 2 * rank; ++part) {
      ++i;
      if (i == all.size() || all[i].type != (part < rank ? "i32" : "i64") ||
          all[i].divisibility != 1) {
        return "passes a tensor descriptor in a way that this release of gantry does not know";
      }
    }
  }
  return {};
}

/// Gives each descriptor its map. Returns false if the metadata has other maps than the IR needs.
inline bool attach_maps(const std::vector<triton::tensor_format>& maps,
                        std::vector<triton::parameter>& parameters) {
  std::size_t next = 0;
  for (triton::parameter& parameter : parameters) {
    if (parameter.tensor.rank == 0) continue;
    if (next == maps.size() || maps[next].rank != parameter.tensor.rank) return false;
    parameter.tensor = maps[next++];
  }
  return next == maps.size();
}

/// Without TMA, a descriptor is a pointer, its layout twice, and as many flags as that release of
/// Triton has options. The `count` of parameters in the code shows how many.
inline void count_flags(std::size_t count, triton::description& kernel) {
  std::size_t known = kernel.hidden.size();
  std::size_t descriptors = 0;
  for (const triton::parameter& parameter : kernel.parameters) {
    known += 1 + 4 * parameter.tensor.rank;
    descriptors += parameter.tensor.rank != 0 ? 1 : 0;
  }
  if (descriptors == 0 || count < known) return;
  for (triton::parameter& parameter : kernel.parameters) {
    if (parameter.tensor.rank == 0) continue;
    parameter.tensor.flag_count = static_cast<std::uint32_t>((count - known) / descriptors);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
