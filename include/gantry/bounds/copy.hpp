// A kernel's PTX, and the checked copies that are compiled from it.
#pragma once

#include <gantry/bounds/linked_code.hpp>
#include <gantry/bounds/rewrite.hpp>
#include <gantry/bounds/source.hpp>
#include <gantry/bounds/table.hpp>
#include <gantry/impl/driver/failure.hpp>
#include <gantry/impl/load/module_code.hpp>
#include <gantry/launcher/linked.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// What is read of a kernel in one context. It points into itself, so it stays where it is made.
struct kernel_source final : counted {
  explicit kernel_source(std::string its_ptx, const char* symbol)
      : ptx(std::move(its_ptx)), flow(parsed(symbol)), may_wait(may_wait_for_blocks(program)) {}

  std::string ptx;
  ptx_program program;
  value_flow flow;
  bool may_wait;
  std::vector<std::uint64_t> addresses, sizes;  ///< of the original's variables, for each name

 private:
  const ptx_program& parsed(const char* symbol) {
    static_cast<void>(parse_kernel(ptx, symbol, program));  // Extracting it has found any obstacle.
    return program;
  }
};

struct checked_copy final : counted {
  checked_copy() = default;
  ~checked_copy() {
    if (library == nullptr) return;
    const relaxed_capture relaxed(driver());
    static_cast<void>(driver().unload_library(library));
  }

  shared<const kernel_source> source;
  rewrite_facts facts;
  test_plan plan;
  CUlibrary library = nullptr;
  /// The driver may compile after the load, so these live as long as the library.
  char jit_log[256] = {};
  CUjit_option jit_options[2] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* jit_values[2] = {jit_log, reinterpret_cast<void*>(sizeof jit_log - 1)};
  CUfunction function = nullptr;
};

inline defect driver_obstacle(cuda_result failed) {
  return failed.failed() ? text({failed.call, " failed with ", error_text(failed.code)}) : defect();
}

inline defect find_ptx(const kernel& code, const source_request& request, std::string& ptx) {
  if (code.origin == nullptr) {
    const auto& linked = static_cast<const linked_kernel&>(code);
    const linked_code& found = linked_code_at(linked.entry(linked));
    return found.obstacle.empty() ? find_in_parts(found.file, request, ptx) : found.obstacle;
  }
  const module_code& module = *static_cast<const bound_kernel&>(code).module;
  if (!module.ptx.empty()) return extract_kernel(module.ptx, request.symbol, ptx);
  return find_in_parts(module.file, request, ptx);
}

/// The compiler's own variables, such as strings and tables, never change, so the copy keeps them.
constexpr bool is_compilers_own(std::string_view name) {
  return name.starts_with('$') || name.starts_with("__cudart_") || name.starts_with("__const_") ||
         name.starts_with("__unnamed_");
}

inline defect find_variables(CUfunction original, kernel_source& source) {
  const std::vector<ptx_name>& names = source.program.names;
  source.addresses.resize(names.size());
  source.sizes.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].what != ptx_name::global || is_compilers_own(names[i].identifier)) continue;
    const std::string name(names[i].identifier);
    CUmodule home = nullptr;
    CUdeviceptr address = 0;
    std::size_t size = 0;
    cuda_result outcome = symbol_driver().function_module(&home, original);
    if (!outcome.failed()) outcome = symbol_driver().variable(&address, &size, home, name.c_str());
    if (outcome.failed())
      return text({"for its variable '", name, "', ", driver_obstacle(outcome)});
    source.addresses[i] = address;
    source.sizes[i] = size;
  }
  return {};
}

inline defect read_source(const kernel& code, const placement& placed,
                          shared<const kernel_source>& read) {
  if (code.tile_threads != 0) return "a CUDA Tile kernel has no PTX";
  const char* symbol = nullptr;
  defect found = driver_obstacle(symbol_driver().function_name(&symbol, placed.function));
  if (!found.empty()) return found;
  std::string ptx;
  found = find_ptx(code,
                   {symbol, static_cast<std::uint32_t>(placed.device->architecture()),
                    static_cast<std::uint32_t>(placed.source_architecture)},
                   ptx);
  if (!found.empty()) return found;
  auto* source = new kernel_source(std::move(ptx), symbol);
  read = shared<const kernel_source>(source);
  return find_variables(placed.function, *source);
}

/// Requires the copy's `source` and `facts`.
inline defect compile(checked_copy& copy) {
  const ptx_program& program = copy.source->program;
  const std::string ptx =
      kernel_rewriter(program, copy.source->flow, copy.facts, copy.plan).write();
  if (copy.plan.sites.size() >= violation_record::payload_mask) return "it has too many accesses";
  const driver_table& cuda = driver();
  CUkernel handle = nullptr;
  cuda_result outcome = cuda.load_library(&copy.library, ptx.c_str(), copy.jit_options,
                                          copy.jit_values, 2, nullptr, nullptr, 0);
  if (!outcome.failed()) {
    outcome = cuda.library_kernel(&handle, copy.library, text({program.functions[0].name}).c_str());
  }
  if (!outcome.failed()) outcome = cuda.kernel_function(&copy.function, handle);
  if (!outcome.failed()) return {};
  if (outcome.code == cudaErrorUnsupportedPtxVersion) return "the driver is too old for its PTX";
  const std::string_view log = copy.jit_log;
  return text({driver_obstacle(outcome), log.empty() ? "" : ": ", log.substr(0, log.find('\n'))});
}

/// Gives the copy the opt-ins that the original has now, whoever set them.
inline cuda_result copy_attributes(const placement& placed, CUfunction copy) {
  const driver_table& cuda = driver();
  std::vector<CUfunction_attribute> attributes = {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES};
  if (placed.device->has_clusters != 0) {
    attributes.insert(attributes.end(), {CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                                         CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
                                         CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                                         CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH});
  }
  for (const CUfunction_attribute attribute : attributes) {
    int wanted = 0;
    int held = 0;
    cuda_result outcome = cuda.function_attribute(&wanted, attribute, placed.function);
    if (!outcome.failed()) outcome = cuda.function_attribute(&held, attribute, copy);
    if (!outcome.failed() && held < wanted) {
      outcome = cuda.set_function_attribute(copy, attribute, wanted);
    }
    if (outcome.failed()) return outcome;
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
