// Built header-only, and with GANTRY_COMPILED.
#include "mode.hpp"

#include "callees.hpp"

[[maybe_unused]] static const mode_file& added = mode_files.emplace_back(mode_file{
#if defined(GANTRY_COMPILED)
    "compiled",
#else
    "header-only",
#endif
    [](const char* modes) { gantry::set_debug(modes); },
    [] { return std::make_unique<gantry::recorder>(); },
    [](gantry::stream on, gantry::device_span<float> y) {
      return gantry::launch<fill_kernel>.try_call(on, {1, 1}, y, 7);
    },
    [](gantry::stream on, gantry::device_span<float> y) {
      return gantry::host_function<fill>.try_call(on, y, 7);
    }});
