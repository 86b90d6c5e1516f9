// What the driver receives for a Triton kernel, and whether compiled code agrees with that.
#pragma once

#include <gantry/impl/binary/interface.hpp>
#include <gantry/tensor_map/format.hpp>
#include <gantry/triton/types.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

inline constexpr std::size_t max_triton_parameters = 1024;
inline constexpr std::size_t max_triton_tensors = 32;
/// Triton adds up to two parameters after the declared ones, for scratch. Most kernels use neither.
inline constexpr int hidden_pointers = 2;

/// What the driver asks of a tensor descriptor's address and strides, in bytes.
inline std::uint32_t tensor_alignment(const triton::tensor_format& format) {
  return tensor_map_alignment(format.fp4_padded);
}

/// Where one of the driver's parameters comes from.
struct triton_source {
  enum kind : std::uint8_t { argument, zero, scratch, tensor_map, extent, stride };

  kind from = argument;
  std::uint8_t axis = 0;
  std::uint16_t index = 0;  ///< of the description's parameter, or of its hidden pointer
};

/// The real parameter list. It points into itself, so it stays where it is made.
class triton_abi {
 public:
  triton_abi() = default;
  triton_abi(const triton_abi&) = delete;
  triton_abi& operator=(const triton_abi&) = delete;
  ~triton_abi() = default;

  /// Call it once. Requires a description that passed `check_description`.
  void lay_out(const triton::description& kernel) {
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
      const triton::parameter& parameter = kernel.parameters[i];
      if (parameter.tensor.rank != 0) {
        add_tensor(parameter.tensor, i);
      } else {
        add(is_pointer(parameter) ? type_of<void*> : *element_type(parameter)->passed,
            triton_source::argument, i);
      }
    }
    for (std::size_t i = 0; i < kernel.hidden.size(); ++i) {
      add(type_of<void*>, kernel.hidden[i].size != 0 ? triton_source::scratch : triton_source::zero,
          i);
    }
    signature.parameters = parameters_.data();
    signature.parameter_count = static_cast<int>(parameters_.size());
  }

  signature_description signature;
  std::vector<triton_source> sources;

 private:
  void add(const type_description& type, triton_source::kind from, std::size_t index,
           std::uint32_t axis = 0) {
    parameters_.push_back({.type = &type});
    sources.push_back({from, static_cast<std::uint8_t>(axis), static_cast<std::uint16_t>(index)});
  }

  void add_tensor(const triton::tensor_format& tensor, std::size_t index) {
    const auto add_layout = [&](const type_description& extent_type) {
      for (std::uint32_t axis = 0; axis < tensor.rank; ++axis) {
        add(extent_type, triton_source::extent, index, axis);
      }
      for (std::uint32_t axis = 0; axis < tensor.rank; ++axis) {
        add(type_of<std::int64_t>, triton_source::stride, index, axis);
      }
    };
    if (tensor.box.empty()) {
      add(type_of<void*>, triton_source::argument, index);
      add_layout(type_of<std::int64_t>);
      for (std::uint32_t i = 0; i < tensor.flag_count; ++i) {
        add(type_of<bool>, triton_source::zero, 0);
      }
    } else {
      add(type_of<CUtensorMap>, triton_source::tensor_map, index);
    }
    add_layout(type_of<std::int32_t>);
  }

  std::vector<parameter_description> parameters_;
};

inline defect check_description(const triton::parameter& parameter) {
  const triton::tensor_format& tensor = parameter.tensor;
  if (element_type(parameter) == nullptr) {
    return text({"has a parameter of type '", parameter.type, "', which gantry does not know"});
  }
  if (!is_power_of_two(parameter.divisibility)) return "has a hint that is no power of two";
  const bool is_whole = is_pointer(parameter) && tensor.rank <= max_tensor_map_rank &&
                        (tensor.box.empty() || tensor.box.size() == tensor.rank) &&
                        tensor.flag_count <= 2;
  return tensor.rank == 0 || is_whole ? "" : "has a tensor descriptor that gantry cannot build";
}

/// What is wrong with a description in itself.
inline defect check_description(const triton::description& kernel) {
  if (kernel.warps < 1 || kernel.warps > 32) {
    return text({"asks for ", kernel.warps, " warps, but a block has 1 to 32"});
  }
  if (kernel.shared_bytes > INT32_MAX) return "asks for more shared memory than any GPU has";
  for (const std::uint32_t blocks : kernel.cluster) {
    if (blocks < 1 || blocks > 1024) return text({"asks for clusters of ", blocks, " blocks"});
  }
  if (kernel.hidden.size() > hidden_pointers) return "has more hidden pointers than gantry knows";
  for (const triton::scratch& memory : kernel.hidden) {
    if (memory.size != 0 && !is_power_of_two(memory.alignment)) {
      return "has a scratch alignment that is no power of two";
    }
  }
  std::size_t tensors = 0;
  std::size_t count = kernel.hidden.size();
  for (const triton::parameter& parameter : kernel.parameters) {
    if (defect found = check_description(parameter); !found.empty()) return found;
    tensors += parameter.tensor.rank != 0 ? 1 : 0;
    count += 1 + 4 * parameter.tensor.rank + parameter.tensor.flag_count;
  }
  if (count <= max_triton_parameters && tensors <= max_triton_tensors) return {};
  return text({"exceeds the limit of ", max_triton_parameters, " parameters or ",
               max_triton_tensors, " tensor descriptors"});
}

/// How a cubin or PTX file contradicts the description; empty if it does not.
inline std::string contradiction(const triton::description& kernel, const triton_abi& abi,
                                 const compiled_file& file) {
  const compiled_entry* code = nullptr;
  for (const compiled_entry& entry : file.entries) {
    if (entry.symbol == kernel.name) code = &entry;
  }
  if (code == nullptr) return text({"the code has no kernel '", kernel.name, "'"});

  const std::uint32_t threads = code->block.x != 0 ? threads_in(code->block) : code->max_threads;
  if (threads != 0 && threads != 32 * kernel.warps) {
    return text({"the code runs ", threads, " threads, but the metadata says ", 32 * kernel.warps});
  }
  const required_extents stated = {kernel.cluster[0], kernel.cluster[1], kernel.cluster[2]};
  if (code->cluster.x != 0 && code->cluster != stated) {
    return text({"the code runs in clusters of ", threads_in(code->cluster),
                 " blocks, but the metadata says ", stated.x, " x ", stated.y, " x ", stated.z});
  }
  evidence_level evidence = evidence_level::none;
  const status compared = verify(abi.signature, *code, file.label, {}, evidence);
  if (compared.ok()) return {};
  const failure& why = status_access::of(compared);
  return text({"by the IR and the metadata, with ", kernel.hidden.size(), " hidden at the end, ",
               why.argument != 0 ? text({"parameter ", why.argument, " "}) : "", why.reason});
}

}  // namespace detail
GANTRY_DETAIL_END
