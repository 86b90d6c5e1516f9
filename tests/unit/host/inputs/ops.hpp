// The interface of ops.cpp, as its users know it.
#pragma once

#include <launch.hpp>

namespace ops {

struct options {
  int scale;
  int offset;
};

using fill_signature = gantry::signature<
    gantry::out<"dst", char, gantry::shape<"n">, gantry::aligned<4>, gantry::passed_as<void*>>,
    gantry::stream_slot, gantry::scalar<"n", int, gantry::multiple_of<4>>,
    gantry::scalar<"value", short, gantry::in_range<-1, 127>>, gantry::returns<cudaError_t>>;

using affine_signature =
    gantry::signature<gantry::scalar<"x", int, gantry::in_range<0, 100>>,
                      gantry::scalar<"with", options>, gantry::returns<std::int64_t>>;

enum class trouble { none, error_code, exception, long_exception, other_exception };

using misbehave_signature =
    gantry::signature<gantry::scalar<"how", trouble>, gantry::host<"calls", int>,
                      gantry::returns<cudaError_t>>;

struct job {
  int rows;
  int columns;
  float* values;
};
using job_signature = gantry::signature<
    gantry::scalar<"j", job, gantry::field<gantry::scalar<"rows", int>, &job::rows>,
                   gantry::field<gantry::out<"values", float, gantry::shape<"cdiv(rows, 2)">,
                                             gantry::nullable, gantry::no_alias>,
                                 &job::values>>,
    gantry::expects<"rows % 4 == 0">, gantry::returns<int>>;

}  // namespace ops
