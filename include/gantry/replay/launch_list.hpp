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
  std::size_t size() const { return count_; }

  void add(const kernel_call& made, const placement& placed, const CUlaunchConfig& config) {
    held_launch& added = with_room(launches_, count_ + 1)[count_];
    take_form(placed.function, config, added.form);
    added.size = {{config.gridDimX, config.gridDimY, config.gridDimZ},
                  {config.blockDimX, config.blockDimY, config.blockDimZ},
                  config.sharedMemBytes};
    added.target = &made.target;
    added.where = made.where;
    const signature_description* received = made.code().received;
    add_parameters(received != nullptr ? *received : made.signature, made.parameters, added);
    ++count_;
    if (made.owner != nullptr && (owners_.empty() || owners_.back().get() != made.owner)) {
      owners_.emplace_back(made.owner);
    }
    if (const auto shared = static_cast<int>(config.sharedMemBytes);
        shared > placed.granted_shared.load()) {
      need({placed.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared,
            placed.max_dynamic_shared});
    }
    if (const auto& [x, y, z] = added.form.cluster; x * y * z > 8) {
      need({placed.function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1, 1});
    }
  }

  /// The body's own `cudaFuncSetAttribute` may have taken back what an earlier launch was checked
  /// with. If this fails, so does that launch, which reports it.
  void renew_opt_ins(const driver_table& cuda) const {
    for (auto [function, attribute, least, most] : opt_ins_) {
      int allowed = 0;
      if (cuda.function_attribute(&allowed, attribute, function).failed() || allowed < least) {
        static_cast<void>(cuda.set_function_attribute(function, attribute, most));
      }
    }
  }

  void clear() {
    count_ = used_starts_ = used_words_ = 0;
    opt_ins_.clear();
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
    for (std::size_t i = 0, count = kept.form.word_count; i < count; ++i) {
      difference |= std::exchange(to[i], from[i]) ^ from[i];
    }
    const launch_size& size = newer.launches_[index].size;
    return std::exchange(kept.size, size) != size || difference != 0;
  }

  /// Valid until the next call.
  CUDA_KERNEL_NODE_PARAMS node(std::size_t index) {
    const held_launch& held = launches_[index];
    const std::size_t count = held.form.parameter_count;
    const std::size_t* starts = starts_.data() + held.first_parameter;
    word* words = words_.data();
    void** pointers = with_room(pointers_, count);
    for (std::size_t i = 0; i < count; ++i) pointers[i] = words + starts[i];
    const auto& [grid, block, shared_bytes] = held.size;
    return {held.form.function, grid[0],      grid[1],  grid[2], block[0], block[1],
            block[2],           shared_bytes, pointers, nullptr, nullptr,  nullptr};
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

  struct opt_in {
    CUfunction function;
    CUfunction_attribute attribute;
    int least, most;

    bool operator==(const opt_in&) const = default;
  };

  void need(const opt_in& needed) {
    if (opt_ins_.empty() || opt_ins_.back() != needed) opt_ins_.push_back(needed);
  }

  static void take_form(CUfunction function, const CUlaunchConfig& config, launch_form& form) {
    form = {function};
    for (unsigned i = 0; i < config.numAttrs; ++i) {
      const CUlaunchAttribute& given = config.attrs[i];
      if (given.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION) {
        std::memcpy(form.cluster, &given.value.clusterDim, sizeof form.cluster);
      }
      form.cooperative |= given.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
      form.dependent |= given.id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    }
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
  GANTRY_DETAIL_INLINE void add_parameters(const signature_description& signature,
                                           void* const* values, held_launch& added) {
    const auto count = static_cast<std::size_t>(signature.parameter_count);
    std::size_t* starts = with_room(starts_, used_starts_ + count) + used_starts_;
    std::size_t end = used_words_;
    word* words = with_room(words_, end + count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t bytes = signature.parameters[i].type->size;
      starts[i] = end;
      // The usual sizes are spelled out, which saves a call of `memcpy`.
      if (bytes == sizeof(word)) {
        std::memcpy(&words[end++], values[i], sizeof(word));
      } else if (bytes == sizeof(int)) {
        word whole = 0;
        std::memcpy(&whole, values[i], sizeof(int));
        words[end++] = whole;
      } else {
        end += (bytes + sizeof(word) - 1) / sizeof(word);
        words = with_room(words_, end + count - i);
        words[end - 1] = 0;
        std::memcpy(&words[starts[i]], values[i], bytes);
      }
    }
    added.form.parameter_count = count;
    added.form.word_count = end - used_words_;
    added.first_parameter = std::exchange(used_starts_, used_starts_ + count);
    added.first_word = std::exchange(used_words_, end);
  }

  template <class T>
  GANTRY_DETAIL_INLINE static T* with_room(std::vector<T>& storage, std::size_t size) {
    if (storage.size() < size) [[unlikely]]
      storage.resize(size);
    return storage.data();
  }

  std::vector<held_launch> launches_;
  std::vector<std::size_t> starts_;  ///< of each parameter, in `words_`
  std::vector<word> words_;
  /// How much of those three vectors is in use. They never shrink, which saves refilling them.
  std::size_t count_ = 0, used_starts_ = 0, used_words_ = 0;
  std::vector<void*> pointers_;
  std::vector<opt_in> opt_ins_;
  std::vector<shared<const resource>> owners_;
};

}  // namespace detail
GANTRY_DETAIL_END
