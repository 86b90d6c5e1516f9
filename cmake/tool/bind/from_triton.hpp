// The header of one Triton kernel, from the entries of its specialisations.
#pragma once

#include <gantry/triton/types.hpp>

#include "../inspect.hpp"
#include "header.hpp"

namespace gantry_tool {

namespace triton = gantry::triton;

/// A parameter may be renamed, but not to the name that the IR gives another.
inline defect check_order(const word_list& names, const triton::description& kernel) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const triton::parameter& other : kernel.parameters) {
      if (other.name == names[i] && kernel.parameters[i].name != names[i]) {
        return text({"has '", names[i], "' in another place than --parameters gives it"});
      }
    }
  }
  return {};
}

/// Gives every parameter a name of its own, and what the options add to Triton's files.
inline defect annotate(const bind_options& chosen, triton::description& kernel) {
  if (!chosen.parameters.empty() && chosen.parameters.size() != kernel.parameters.size()) {
    return text({"has ", kernel.parameters.size(), " parameters, but --parameters names ",
                 chosen.parameters.size()});
  }
  if (defect found = check_order(chosen.parameters, kernel); !found.empty()) return found;
  std::set<std::string> taken;
  std::set<std::string> unmatched(chosen.writes.begin(), chosen.writes.end());
  for (triton::parameter& parameter : kernel.parameters) {
    std::string& name = parameter.name;
    if (!chosen.parameters.empty()) name = chosen.parameters[taken.size()];
    name = claim(is_identifier(name) ? name : text({"arg", taken.size() + 1}), taken);
    if (is_pointer(parameter)) unmatched.erase(name);
    if (!has(chosen.unsigned_parameters, name)) continue;
    char& letter = parameter.type[is_pointer(parameter) ? 1 : 0];
    if (letter != 'i' && letter != 'u') return text({"has no integers in '", name, "'"});
    letter = 'u';
  }
  if (!unmatched.empty()) return text({"has no buffer '", *unmatched.begin(), "' to write"});
  for (const std::string& name : chosen.unsigned_parameters) {
    if (!taken.contains(name)) return text({"has no parameter '", name, "'"});
  }
  return {};
}

/// Leaves in `common` what a call must satisfy for any specialisation.
inline defect merge_specialisation(const triton::description& next, triton::description& common) {
  bool agrees = next.parameters.size() == common.parameters.size();
  for (std::size_t i = 0; agrees && i < next.parameters.size(); ++i) {
    const triton::parameter& other = next.parameters[i];
    triton::parameter& kept = common.parameters[i];
    agrees =
        other.type == kept.type && other.name == kept.name && other.tensor.rank == kept.tensor.rank;
    if (other.divisibility < kept.divisibility) kept.divisibility = other.divisibility;
  }
  return agrees ? "" : "has other parameters than the entry before it; bind each on its own";
}

inline std::string triton_parameter(const triton::parameter& parameter, const word_list& writes,
                                    header_parts& header) {
  std::string type(element_type(parameter)->cpp);
  if (!header_of(type).empty()) type = use_cuda_type(type, header);
  if (type.ends_with("_t")) type = "std::" + type;
  const char* role = has(writes, parameter.name) ? "inout" : "in";
  if (writes.empty()) role = "embedded::buffer";
  const bool is_buffer = is_pointer(parameter);
  std::string out =
      text({"gantry::", is_buffer ? role : "scalar", "<", literal(parameter.name), ", ", type});
  for (std::uint32_t axis = 0; axis < parameter.tensor.rank; ++axis) {
    append(out, {axis == 0 ? ", gantry::strides<" : ", ", "\"_\"",
                 axis + 1 == parameter.tensor.rank ? ">" : ""});
  }
  if (parameter.divisibility != 1 && (is_buffer || contains(type, "int"))) {
    append(out, {is_buffer ? ", gantry::aligned<" : ", gantry::multiple_of<",
                 parameter.divisibility, ">"});
  }
  return out + ">";
}

inline std::string parameter_initialiser(const triton::parameter& parameter) {
  std::string out =
      text({"{.type = ", literal(parameter.type), ", .name = ", literal(parameter.name),
            ", .divisibility = ", parameter.divisibility});
  if (const triton::tensor_format& tensor = parameter.tensor; tensor.rank != 0) {
    append(out, {",\n             .tensor = {.rank = ", tensor.rank, ", .box = {"});
    for (const std::uint32_t side : tensor.box) append(out, {out.back() == '{' ? "" : ", ", side});
    append(out, {"}, .data_type = ", tensor.data_type, ", .swizzle = ", tensor.swizzle,
                 ", .fp4_padded = ", tensor.fp4_padded ? "true" : "false",
                 ", .flag_count = ", tensor.flag_count, "}"});
  }
  return out + "}";
}

inline std::string specialisation_initialiser(const triton_facts& entry, std::size_t number) {
  const triton::description& kernel = entry.kernel;
  std::string out = text({"      {.kernel = {\n          .name = ", literal(kernel.name),
                          ",\n          .parameters = {"});
  for (const triton::parameter& parameter : kernel.parameters) {
    append(out, {"\n            ", parameter_initialiser(parameter), ","});
  }
  out += "\n          },\n          .hidden = {";
  for (const triton::scratch& each : kernel.hidden) {
    append(out, {out.back() == '{' ? "" : ", ", "{.size = ", each.size,
                 ", .alignment = ", each.alignment, "}"});
  }
  append(out, {"},\n          .warps = ",
               kernel.warps,
               ", .shared_bytes = ",
               kernel.shared_bytes,
               ", .cluster = {",
               kernel.cluster[0],
               ", ",
               kernel.cluster[1],
               ", ",
               kernel.cluster[2],
               "},\n          .cooperative = ",
               kernel.cooperative ? "true" : "false",
               ", .dependent = ",
               kernel.dependent ? "true" : "false",
               "},\n       .cubin = {cubin_",
               number,
               ", sizeof cubin_",
               number,
               " - 1},\n       .seal = 0x",
               hexadecimal(triton_seal(kernel, entry.cubin)),
               "},\n"});
  return out;
}

/// Takes the entries of one kernel, one at a time.
class triton_header {
 public:
  explicit triton_header(const bind_options& chosen) : chosen_(chosen) {}

  defect add(triton_facts entry, architecture target) {
    triton::description& kernel = entry.kernel;
    size_ += entry.cubin.size();
    if (size_ > max_embedded_size) {
      return text(
          {"takes the code past the ", max_embedded_size >> 20, " MiB that can be embedded"});
    }
    if (!chosen_.kernels.empty() && !has(chosen_.kernels, kernel.name)) {
      return text({"has no kernel '", chosen_.kernels[0], "', but '", kernel.name, "'"});
    }
    if (defect found = annotate(chosen_, kernel); !found.empty()) return found;
    if (++count_ == 1) common_ = kernel;
    if (kernel.name != common_.name && chosen_.name.empty()) {
      return text({"has the kernel '", kernel.name, "', not '", common_.name,
                   "'; give --name if both are specialisations of one"});
    }
    append(comment_, {"///   ", name_of(target), ": ", kernel.warps, " warps, ",
                      kernel.shared_bytes, " bytes of shared memory\n"});
    append(cubins_, {"  GANTRY_EMBEDDED static constexpr char cubin_", count_,
                     "[] =", literal_lines(entry.cubin), ";\n"});
    initialisers_ += specialisation_initialiser(entry, count_);
    return merge_specialisation(kernel, common_);
  }

  void describe(header_parts& header) const {
    written_kernel& kernel = header.kernels.emplace_back();
    kernel.identifier = chosen_.name.empty() ? identifier_for(common_.name) : chosen_.name;
    kernel.comment = "/// Called as (stream, grid, arguments...). It has code for\n" + comment_;
    for (const triton::parameter& parameter : common_.parameters) {
      kernel.parameters.push_back(triton_parameter(parameter, chosen_.writes, header));
      kernel.remarks.emplace_back(parameter.tensor.rank != 0 ? "takes a tensor_view" : "");
    }
    kernel.launcher = "gantry::embedded::triton_kernel<";
    kernel.launcher_end = ", gantry_code>";
    header.origin = "the Triton kernel " + literal(common_.name);
    header.entry_point = "gantry/embedded/triton.hpp";
    header.code =
        text({"  GANTRY_EMBEDDED static std::vector<gantry::triton::specialisation> ",
              "specialisations() {\n    return {\n", initialisers_, "    };\n  }\n", cubins_});
  }

 private:
  const bind_options& chosen_;
  triton::description common_;
  std::string comment_, initialisers_, cubins_;
  std::size_t count_ = 0, size_ = 0;
};

}  // namespace gantry_tool
