// Finding the launch that faulted. Each executable and shared library has its own modes, and knows
// only the launches that it made itself.
#pragma once

#include <gantry/core/error.hpp>
#include <gantry/core/stream.hpp>

GANTRY_DETAIL_BEGIN

/// Replaces the modes, which `GANTRY_DEBUG` gives at first, with a list of "marks", "sync",
/// "pointers", "streams", "log" and "bounds". An empty list turns all off; a refused one changes
/// nothing.
status try_set_debug(std::string_view modes,
                     std::source_location where = std::source_location::current());

GANTRY_DETAIL_THROWS inline void set_debug(
    std::string_view modes, std::source_location where = std::source_location::current()) {
  detail::require(try_set_debug(modes, where));
}

/// Waits for a stream. If the GPU has faulted, this fails with `errc::kernel_fault` and the report
/// that `explain` gives. It also reports what the mode "bounds" has found in graphs.
status try_synchronize(stream on, std::source_location where = std::source_location::current());

GANTRY_DETAIL_THROWS inline void synchronize(
    stream on, std::source_location where = std::source_location::current()) {
  detail::require(try_synchronize(on, where));
}

/// What is known of an error that some CUDA call returned: for a fault, the launch that caused it,
/// if the mode "marks" or "sync" was on.
std::string explain(cudaError_t code);

GANTRY_DETAIL_END
