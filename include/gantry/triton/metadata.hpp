// Reads the JSON of a cache entry, by the keys that it has and never by Triton's version.
#pragma once

#if !__has_include(<nlohmann/json.hpp>)
#error "<gantry/triton.hpp> needs nlohmann-json: link nlohmann_json::nlohmann_json"
#endif

#include <gantry/impl/binary/bytes.hpp>
#include <gantry/triton/description.hpp>
#include <nlohmann/json.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct triton_metadata {
  triton::description kernel;               ///< without its parameters
  std::vector<triton::tensor_format> maps;  ///< one for each descriptor, if the GPU has TMA
  std::uint32_t capability = 0;             ///< 0 if unstated
  std::string version, hash;                ///< empty if unstated
};

/// Python writes NaN and Infinity, which JSON lacks. Here they become a number that is no count.
inline std::string with_finite_numbers(std::string_view rest) {
  std::string out;
  for (bool quoted = false; !rest.empty();) {
    if (!quoted && (consume(rest, "NaN") || consume(rest, "Infinity"))) {
      out += "0.5";
      continue;
    }
    quoted = quoted != (rest[0] == '"');
    const std::string_view taken = rest.substr(0, rest[0] == '\\' ? 2 : 1);
    out += taken;
    rest.remove_prefix(taken.size());
  }
  return out;
}

/// Reads members without throwing, and keeps the first defect. A null member counts as absent.
class metadata_reader {
  using json = nlohmann::json;

 public:
  defect read(std::string_view bytes, triton_metadata& out) {
    if (bytes.empty()) return "is empty";
    if (bytes.substr(0, 4).find('\0') != std::string_view::npos) return "is not UTF-8 text";
    const json root = json::parse(with_finite_numbers(bytes), nullptr, false);
    if (root.is_discarded()) return "is truncated or corrupt: it is not valid JSON";
    for (const char* key : {"name", "num_warps", "shared"}) {
      if (member(root, key).is_null()) {
        return text({"is not Triton's metadata: it lacks '", key, "'"});
      }
    }
    read_target(root, out);
    read_launch(root, out.kernel);
    for (const json& map : list(root, "tensordesc_meta")) out.maps.push_back(tensor_map(map));
    out.version = words(root, "triton_version");
    out.hash = words(root, "hash");
    return defect_;
  }

 private:
  void expect(bool holds, pieces otherwise) {
    if (!holds && defect_.empty()) defect_ = text(otherwise);
  }

  const json& member(const json& object, const char* key) const {
    const auto found = object.find(key);
    return found != object.end() ? *found : null_;
  }

  std::uint32_t count(const json& value, const char* key) {
    const bool fits = value.is_number_unsigned() && value.get<std::uint64_t>() <= INT32_MAX;
    expect(fits, {"is corrupt: its '", key, "' is no whole number from 0 to ", INT32_MAX});
    return fits ? value.get<std::uint32_t>() : 0;
  }

  std::uint32_t number(const json& object, const char* key, std::uint32_t otherwise) {
    const json& value = member(object, key);
    return value.is_null() ? otherwise : count(value, key);
  }

  bool flag(const json& object, const char* key) {
    const json& value = member(object, key);
    if (value.is_number_unsigned()) return value.get<std::uint64_t>() != 0;
    expect(value.is_null() || value.is_boolean(), {"is corrupt: its '", key, "' is no boolean"});
    return value.is_boolean() && value.get<bool>();
  }

  std::string words(const json& object, const char* key) {
    const json& value = member(object, key);
    expect(value.is_null() || value.is_string(), {"is corrupt: its '", key, "' is no string"});
    return value.is_string() ? value.get<std::string>() : std::string();
  }

  const json& list(const json& object, const char* key) {
    const json& value = member(object, key);
    expect(value.is_null() || value.is_array(), {"is corrupt: its '", key, "' is no list"});
    return value.is_array() ? value : null_;
  }

  void read_target(const json& root, triton_metadata& out) {
    const json& target = member(root, "target");
    const std::string backend = words(target, "backend");
    expect(backend.empty() || backend == "cuda", {"is for the backend '", backend, "', not CUDA"});
    out.capability = number(target, "arch", 0);
    const std::uint32_t columns = number(root, "tmem_size", 0);
    const std::uint32_t most_columns = out.capability == 107 ? 576 : 512;
    expect(columns <= most_columns,
           {"needs ", columns, " columns of tensor memory, but its GPU has ", most_columns});
    expect(!contains(words(root, "instrumentation_mode"), "gsan"),
           {"is instrumented by gsan, which only Triton's own launcher can serve"});
    expect(member(root, "ctas_per_cga").is_null(),
           {"uses 'ctas_per_cga', which gantry does not know"});
  }

  void read_launch(const json& root, triton::description& kernel) {
    kernel.name = words(root, "name");
    kernel.warps = number(root, "num_warps", 0);
    kernel.shared_bytes = number(root, "shared", 0);
    kernel.cooperative = flag(root, "launch_cooperative_grid");
    kernel.dependent = flag(root, "launch_pdl");

    // The key is there exactly if the kernel takes the pointer, even for a size of 0.
    if (root.contains("global_scratch_size")) {
      kernel.hidden.push_back(
          {number(root, "global_scratch_size", 0), number(root, "global_scratch_align", 1)});
    }
    if (root.contains("profile_scratch_size")) {
      kernel.hidden.push_back(
          {number(root, "profile_scratch_size", 0), number(root, "profile_scratch_align", 1)});
    }

    const std::uint32_t blocks = kernel.cluster[0] = number(root, "num_ctas", 1);
    const char* key = root.contains("clusterDims") ? "clusterDims" : "cluster_dims";
    const json& shape = list(root, key);
    if (shape.is_null() || blocks == 1) return;
    std::uint64_t volume = 1;
    for (std::size_t axis = 0; axis < 3 && shape.size() == 3; ++axis) {
      volume *= kernel.cluster[axis] = count(shape[axis], key);
    }
    expect(volume == blocks,
           {"is corrupt: its '", key, "' do not make its 'num_ctas' of ", blocks});
  }

  triton::tensor_format tensor_map(const json& map) {
    triton::tensor_format format;
    expect(!flag(map, "is_im2col"), {"has an im2col tensor descriptor, which gantry cannot build"});
    for (const json& side : list(map, "block_size")) {
      format.box.push_back(count(side, "block_size"));
    }
    expect(!format.box.empty(), {"is corrupt: a tensor descriptor has no 'block_size'"});
    format.rank = static_cast<std::uint32_t>(format.box.size());
    format.swizzle = count(member(map, "swizzle"), "swizzle");
    format.fp4_padded = flag(map, "fp4_padded");
    // Triton numbers the types as the hardware does, and the driver puts three in another order.
    const std::uint32_t type = count(member(map, "elem_type"), "elem_type");
    format.data_type = type == 8 ? 10 : type == 9 || type == 10 ? type - 1 : type;
    expect(type < 16 && format.swizzle < 7, {"has a tensor descriptor that gantry cannot build"});
    return format;
  }

  json null_;
  defect defect_;
};

}  // namespace detail
GANTRY_DETAIL_END
