// Descriptors and calls that no model can take.
#include <gantry/aitemplate.hpp>

using namespace gantry;

using x = in<"x", float, shape<"n">>;

#if defined(FAIL_no_shape)  // expect: each tensor of a model needs a shape
using descriptor = signature<in<"x", float>, out<"y", float, shape<4>>>;
#elif defined(FAIL_strides)  // expect: dense and never null
using descriptor = signature<x, out<"y", float, shape<"n">, strides<2>>>;
#elif defined(FAIL_inout)    // expect: holds only in<>, out<> and scalar<>
using descriptor = signature<x, inout<"y", float, shape<"n">>>;
#else
using descriptor = signature<x, out<"y", float, shape<"n">>>;
#endif

void call(cudaStream_t on, float* values) {
  const auto shapes = aitemplate::load<descriptor>(on, "./model.so")(on, values, values);
#if defined(FAIL_shape_of_input)  // expect: no output of this name
  shapes.of<"x">();
#else
  shapes.of<"y">();
#endif
}
