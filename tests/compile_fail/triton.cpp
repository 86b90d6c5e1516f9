// Wrong calls of a Triton launcher. Its header needs no JSON library.
#include <gantry/triton/launcher.hpp>

using gantry::triton::folded;

#if defined(FAIL_folded_float)  // expect: apply only to integer scalars
using step = gantry::scalar<"step", float, folded<1>>;
#else
using step = gantry::scalar<"step", int, folded<1>>;
#endif

void misuse(gantry::stream stream, float* y,
            const std::vector<gantry::triton::specialisation>& code) {
  const auto fill = gantry::triton::bind<gantry::signature<gantry::out<"y", float>, step>>(code);
#if defined(FAIL_block)  // expect: wrong number of arguments
  fill(stream, gantry::grid(4), gantry::block(128), y, 1);
#else
  fill(stream, gantry::grid(4), y, 1);
#endif
}
