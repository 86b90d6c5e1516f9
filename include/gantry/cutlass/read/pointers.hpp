// Finds every pointer in an operator's `Arguments`. It names those whose extents have been read,
// and adds the others, of which only the address can be checked.
#pragma once

#include <gantry/cutlass/read/names.hpp>
#include <gantry/cutlass/read/tensors.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The way from the `Arguments` to a member. One with no known name has its position, from 0.
struct member_path {
  const member_path* outer = nullptr;
  std::string_view name = {};
  int position = 0;

  std::string words() const {
    if (outer == nullptr) return {};
    const std::string before = outer->words();
    if (name.empty()) return text({before, "[", position, "]"});
    return text({before, before.empty() ? "" : ".", name});
  }
};

class pointer_search {
 public:
  explicit pointer_search(operator_problem& problem) : problem_(problem) {}

  template <class T>
  void visit(const T& value, const member_path& path) {
    if constexpr (std::is_pointer_v<T>) {
      // A pointer to a type that is only declared is a handle, as a stream is.
      using pointee = std::remove_pointer_t<T>;
      if constexpr (std::is_void_v<pointee> || complete<pointee>) {
        if (value != nullptr) take(operand_at(value, operand_use::optional, role::pointer), path);
      }
    } else if constexpr (sizeof(T) < sizeof(void*) || std::is_arithmetic_v<T>) {
      return;
    } else if constexpr (std::is_array_v<T>) {
      int position = 0;
      for (const auto& each : value) visit(each, {&path, {}, position++});
    } else if constexpr (requires { value.non_const_ref().data(); }) {  // A `TensorRef`.
      visit(value.data(), path);
    } else if constexpr (has_parts<T>) {
      with_parts(value, [&](const auto&... parts) {
        [[maybe_unused]] int position = 0;
        (visit(parts, {&path, name_of(value, &parts), position++}), ...);
      });
    } else if constexpr (std::is_class_v<T>) {
      for_each_named(value,
                     [&](const char* name, const auto& each) { visit(each, {&path, name}); });
    }
  }

  /// An operand is left without a name if an epilogue's tree made two of one pointer.
  void name_the_rest() {
    for (further_operand& each : problem_.further) {
      if (each.name.empty()) each.name = "epilogue";
    }
  }

 private:
  template <class T>
  static std::string_view name_of(const T& whole, const void* member) {
    std::string_view found;
    if constexpr (!tuple_like<T>) {
      for_each_named(whole, [&](const char* name, const auto& each) {
        if (static_cast<const void*>(&each) == member) found = name;
      });
    }
    return found;
  }

  /// Matches the pointer with an operand that a reader made at its address, or else adds it.
  void take(operand found, const member_path& path) {
    for (int i = 0; i < gemm_buffer_count; ++i) {
      if (problem_.usual[i].address == found.address && !std::exchange(is_found_[i], true)) return;
    }
    for (further_operand& each : problem_.further) {
      if (each.address != found.address || !each.name.empty()) continue;
      each.name = path.words();
      return;
    }
    if (path.name.starts_with("host_") || path.name.ends_with("_host"))
      found.use = operand_use::unused;
    problem_.further.push_back({found, path.words()});
  }

  operator_problem& problem_;
  bool is_found_[gemm_buffer_count] = {};
};

}  // namespace detail
GANTRY_DETAIL_END
