// The C interface that every compiled AITemplate model exports, as far as gantry calls it.
#pragma once

#include <driver_types.h>

#include <cstddef>
#include <gantry/signature/type.hpp>
#include <string>

GANTRY_DETAIL_BEGIN
namespace detail::ait {

enum class dtype : int { unset, float16, float32, int32, int64, boolean, bfloat16 };

/// `unset` for a type that AITemplate lacks.
constexpr dtype dtype_of(const type_description& element) {
  switch (element.kind) {
    case type_kind::floating:
      return element.size == 2 ? dtype::float16 : element.size == 4 ? dtype::float32 : dtype::unset;
    case type_kind::signed_integer:
      return element.size == 4 ? dtype::int32 : element.size == 8 ? dtype::int64 : dtype::unset;
    case type_kind::boolean:
      return dtype::boolean;
    case type_kind::bfloat:
      return dtype::bfloat16;
    default:
      return dtype::unset;
  }
}

/// As a descriptor spells it.
constexpr const char* name_of(dtype type) {
  const char* const names[] = {"__half", "float", "int32_t", "int64_t", "bool", "__nv_bfloat16"};
  const bool is_known = type > dtype::unset && type <= dtype::bfloat16;
  return is_known ? names[static_cast<int>(type) - 1] : "a type that gantry does not know";
}

struct tensor_shape {
  const std::int64_t* extents;
  std::size_t rank;
};

struct tensor {
  void* data;
  tensor_shape shape;
  dtype type;
};

/// The queries about a model's inputs, or those about its outputs.
struct port_queries {
  int (*count)(void* handle, std::size_t* out);
  int (*name)(void* handle, std::size_t index, const char** out);
  int (*type)(void* handle, std::size_t index, dtype* out);
  int (*largest_shape)(void* handle, std::size_t index, tensor_shape* out);
};

/// Each returns 0, or else prints its reason on standard error and returns 1.
struct interface {
  int (*create)(void** handle, std::size_t runtimes, void* allocator);
  int (*destroy)(void* handle);
  int (*run)(void* handle, const tensor* inputs, std::size_t input_count, tensor* outputs,
             std::size_t output_count, cudaStream_t stream, bool wait, bool as_graph,
             std::int64_t** output_shapes);
  port_queries inputs, outputs;
  int (*constant_count)(void* handle, bool unbound_only, bool folded_only, std::size_t* out);
  int (*constant_names)(void* handle, bool unbound_only, bool folded_only, const char** out);
  int (*constant_type)(void* handle, const char* name, dtype* out);  ///< null in older models
  int (*set_constant)(void* handle, const char* name, const tensor* value);
  int (*fold_constants)(void* handle, cudaStream_t stream, bool wait);
};

/// Fills `api` through `void* find(const char* symbol)`. Returns the first symbol that is missing,
/// or nothing.
template <class Find>
std::string resolve(interface& api, Find find) {
  std::string missing;
  const auto need = [&]<class Function>(Function*& entry, const std::string& suffix) {
    const std::string symbol = "AITemplateModelContainer" + suffix;
    entry = reinterpret_cast<Function*>(find(symbol.c_str()));
    if (entry == nullptr && missing.empty()) missing = symbol;
  };
  const auto need_queries = [&](port_queries& queries, const std::string& side) {
    need(queries.count, "GetNum" + side + "s");
    need(queries.name, "Get" + side + "Name");
    need(queries.type, "Get" + side + "Dtype");
    need(queries.largest_shape, "GetMaximum" + side + "Shape");
  };
  need(api.constant_type, "GetConstantDtype");
  missing.clear();
  need(api.create, "Create");
  need(api.destroy, "Delete");
  need(api.run, "Run");
  need_queries(api.inputs, "Input");
  need_queries(api.outputs, "Output");
  need(api.constant_count, "GetNumConstants");
  need(api.constant_names, "GetConstantNames");
  need(api.set_constant, "SetConstant");
  need(api.fold_constants, "FoldConstants");
  return missing;
}

}  // namespace detail::ait
GANTRY_DETAIL_END
