// The header of one Triton kernel, from the entries of its specialisations.
#pragma once

#include <gantry/triton/types.hpp>

#include "../inspect.hpp"
#include "header.hpp"
#include "triton_names.hpp"

namespace gantry_tool {

/// Leaves in `common` what a call must satisfy for any specialisation.
inline defect merge_specialisation(const triton::description& next, triton::description& common) {
  for (std::size_t i = 0; i < next.parameters.size(); ++i) {
    const triton::parameter& other = next.parameters[i];
    triton::parameter& kept = common.parameters[i];
    if (other.type != kept.type || other.tensor.rank != kept.tensor.rank) return other_parameters;
    if (other.divisibility < kept.divisibility) kept.divisibility = other.divisibility;
  }
  return {};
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
               ",\n       .version = ",
               literal(entry.version),
               "},\n"});
  return out;
}

/// Takes the entries of one kernel, one at a time.
class triton_header {
 public:
  explicit triton_header(const bind_options& chosen) : chosen_(chosen), names_(chosen) {}

  /// Show it every entry before adding any, since only the last may have the parameters' names.
  defect preview(const triton::description& kernel) {
    if (!chosen_.kernels.empty() && !has(chosen_.kernels, kernel.name)) {
      return text({"has no kernel '", chosen_.kernels[0], "', but '", kernel.name, "'"});
    }
    if (common_.name.empty()) common_.name = kernel.name;
    if (kernel.name != common_.name && chosen_.name.empty()) {
      return text({"has the kernel '", kernel.name, "', not '", common_.name,
                   "'; give --name if both are specialisations of one"});
    }
    return names_.learn(kernel);
  }

  defect add(triton_facts entry, architecture target) {
    triton::description& kernel = entry.kernel;
    size_ += entry.cubin.size();
    if (size_ > max_embedded_size) {
      return text(
          {"takes the code past the ", max_embedded_size >> 20, " MiB that can be embedded"});
    }
    if (defect found = names_.annotate(kernel, writes_); !found.empty()) return found;
    if (++count_ == 1) common_ = kernel;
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
      kernel.parameters.push_back(triton_parameter(parameter, writes_, header));
      kernel.remarks.emplace_back(parameter.tensor.rank != 0 ? "takes a tensor_view" : "");
    }
    kernel.launcher = "gantry::embedded::triton_kernel<";
    kernel.launcher_end = ", gantry_code>";
    header.origin = "the Triton kernel " + literal(common_.name);
    header.entry_point = "gantry/embedded/triton.hpp";
    header.codes.emplace_back() =
        text({"  GANTRY_EMBEDDED static std::vector<gantry::triton::specialisation> ",
              "specialisations() {\n    return {\n", initialisers_, "    };\n  }\n", cubins_});
  }

 private:
  const bind_options& chosen_;
  parameter_names names_;
  word_list writes_;
  triton::description common_;
  std::string comment_, initialisers_, cubins_;
  std::size_t count_ = 0, size_ = 0;
};

}  // namespace gantry_tool
