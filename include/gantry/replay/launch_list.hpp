// Launches that passed their checks, kept as all that the driver needs to run them later.
#pragma once

#include <cstring>
#include <gantry/impl/check/destination.hpp>
#include <gantry/impl/check/refusal.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What a graph's node cannot change.
struct launch_form {
  CUfunction function = nullptr;
  unsigned cluster[3] = {};  ///< 0 if there is none
  bool cooperative = false;
  bool dependent = false;
  std::size_t parameter_count = 0;
  std::size_t word_count = 0;

  bool operator==(const launch_form&) const = default;
};

/// What it can change, besides the parameters.
struct launch_size {
  unsigned grid[3] = {};
  unsigned block[3] = {};
  unsigned shared_bytes = 0;

  bool operator==(const launch_size&) const = default;
};

struct held_launch {
  launch_form form;
  launch_size size;
  std::size_t first_parameter = 0;
  std::size_t first_word = 0;
  const callee* target = nullptr;
  std::source_location where;
};

/// Keeps the launches' code loaded, which a graph does not. Clearing it keeps its memory.
class launch_list {
 public:
  std::size_t size() const { return launches_.size(); }

  void add(const kernel_call& made, CUfunction function, const CUlaunchConfig& config) {
    held_launch& added =
        launches_.emplace_back(held_launch{form_of(function, config),
                                           {{config.gridDimX, config.gridDimY, config.gridDimZ},
                                            {config.blockDimX, config.blockDimY, config.blockDimZ},
                                            config.sharedMemBytes},
                                           starts_.size(),
                                           words_.size(),
                                           &made.target,
                                           made.where});
    const signature_description* received = made.code().received;
    if (received == nullptr) received = &made.signature;
    for (int i = 0; i < received->parameter_count; ++i) {
      add_parameter(made.parameters[i], received->parameters[i].type->size);
    }
    added.form.parameter_count = starts_.size() - added.first_parameter;
    added.form.word_count = words_.size() - added.first_word;
    if (made.owner != nullptr && (owners_.empty() || owners_.back().get() != made.owner)) {
      owners_.emplace_back(made.owner);
    }
  }

  void clear() {
    launches_.clear();
    starts_.clear();
    words_.clear();
    owners_.clear();
  }

  /// Whether one graph can serve both lists.
  bool has_forms_of(const launch_list& other) const {
    if (size() != other.size()) return false;
    for (std::size_t i = 0; i < size(); ++i) {
      if (launches_[i].form != other.launches_[i].form) return false;
    }
    return true;
  }

  /// Takes one launch's size and parameters from a list of the same forms. False if they were
  /// equal.
  bool update(std::size_t index, const launch_list& newer) {
    held_launch& kept = launches_[index];
    word* to = words_.data() + kept.first_word;
    const word* from = newer.words_.data() + kept.first_word;
    word difference = 0;
    for (std::size_t i = 0; i < kept.form.word_count; ++i) {
      difference |= std::exchange(to[i], from[i]) ^ from[i];
    }
    const launch_size& size = newer.launches_[index].size;
    return std::exchange(kept.size, size) != size || difference != 0;
  }

  /// Valid until the next call.
  CUDA_KERNEL_NODE_PARAMS node(std::size_t index) {
    const held_launch& held = launches_[index];
    pointers_.resize(held.form.parameter_count);
    for (std::size_t i = 0; i < pointers_.size(); ++i) {
      pointers_[i] = &words_[starts_[held.first_parameter + i]];
    }
    const auto& [grid, block, shared_bytes] = held.size;
    return {held.form.function, grid[0],      grid[1],          grid[2], block[0], block[1],
            block[2],           shared_bytes, pointers_.data(), nullptr, nullptr,  nullptr};
  }

  /// A plain launch. The stream's context is current.
  status launch(std::size_t index, const driver_table& cuda, CUstream stream) {
    const CUDA_KERNEL_NODE_PARAMS made = node(index);
    const held_launch& held = launches_[index];
    driver_config config;
    static_cast<CUlaunchConfig&>(config) = {
        made.gridDimX,  made.gridDimY,       made.gridDimZ, made.blockDimX, made.blockDimY,
        made.blockDimZ, made.sharedMemBytes, stream,        nullptr,        0};
    add_attributes(held.form, config);
    const cuda_result outcome = cuda.launch(&config, made.func, made.kernelParams, nullptr);
    if (!outcome.failed()) return {};
    return cuda_failure({held.target->name(*held.target), held.where}, outcome);
  }

 private:
  using word = std::uint64_t;

  static launch_form form_of(CUfunction function, const CUlaunchConfig& config) {
    launch_form form = {function};
    for (unsigned i = 0; i < config.numAttrs; ++i) {
      const CUlaunchAttribute& given = config.attrs[i];
      if (given.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
        std::memcpy(form.cluster, &given.value.clusterDim, sizeof form.cluster);
      }
      form.cooperative |= given.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      form.dependent |= given.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    }
    return form;
  }

  static void add_attributes(const launch_form& form, driver_config& config) {
    if (const auto& [x, y, z] = form.cluster; x != 0) {
      config.add(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim = {x, y, z};
    }
    if (form.cooperative) config.add(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative = 1;
    if (form.dependent) {
      config.add(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION)
          .programmaticStreamSerializationAllowed = 1;
    }
  }

  /// The driver copies parameters as bytes, so these need none of their types' alignment.
  GANTRY_DETAIL_INLINE void add_parameter(const void* value, std::size_t bytes) {
    const std::size_t start = words_.size();
    starts_.push_back(start);
    // The usual sizes are spelled out, which saves a call of `memcpy`.
    if (bytes == sizeof(word) || bytes == sizeof(int)) {
      word whole = 0;
      if (bytes == sizeof(word)) std::memcpy(&whole, value, sizeof(word));
      if (bytes == sizeof(int)) std::memcpy(&whole, value, sizeof(int));
      words_.push_back(whole);
    } else {
      words_.resize(start + (bytes + sizeof(word) - 1) / sizeof(word));
      std::memcpy(&words_[start], value, bytes);
    }
  }

  std::vector<held_launch> launches_;
  std::vector<std::size_t> starts_;  ///< of each parameter, in `words_`
  std::vector<word> words_;
  std::vector<void*> pointers_;
  std::vector<shared<const resource>> owners_;
};

}  // namespace detail
GANTRY_DETAIL_END
