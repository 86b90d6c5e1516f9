// The driver's calls that only the `bounds` mode makes.
#pragma once

#include <gantry/impl/driver/table.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

struct symbol_table {
  template <class... Args>
  using entry = driver_table::entry<Args...>;

  explicit symbol_table(void* driver_library) : library(driver_library) {}

  void* library;

  entry<const char**, CUfunction> function_name{library, "cuFuncGetName"};
  entry<CUmodule*, CUfunction> function_module{library, "cuFuncGetModule"};
  entry<CUdeviceptr*, std::size_t*, CUmodule, const char*> variable{library,
                                                                    "cuModuleGetGlobal_v2"};
};

/// A test stores its stand-in here.
inline constinit atomic<const symbol_table*> stand_in_symbols;

inline const symbol_table& symbol_driver() {
  if (const symbol_table* stand_in = stand_in_symbols.load()) return *stand_in;
  static const symbol_table installed(driver().library);
  return installed;
}

}  // namespace detail
GANTRY_DETAIL_END
