// What the library and its callers share: a signature, and no prototype.
#pragma once

#include <launch.hpp>

using repeat_rows_signature =
    gantry::signature<gantry::out<"matrix", float, gantry::shape<"rows", "columns">>,
                      gantry::in<"row", float, gantry::shape<"columns">>,
                      gantry::scalar<"rows", std::size_t>, gantry::scalar<"columns", std::size_t>,
                      gantry::stream_slot, gantry::returns<cudaError_t>>;
