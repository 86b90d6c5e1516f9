// All that gantry works out at compile time, which g++ finds harder under UBSan.
#include <launch.hpp>
#include <span>

using namespace gantry;

struct params {
  float* y;
  int n;
};
using described =
    signature<scalar<"p", params, field<out<"y", float, shape<"8*n", "cdiv(n, 2)">>, &params::y>,
                     field<scalar<"n", int>, &params::n>>,
              scalar<"x", std::span<float, 4>>, in<"w", void, bytes<"n">>, expects<"n > 0">>;

void function(params, std::span<float, 4>, const void*) {}
GANTRY_EXPORT(entry, described, function);

void call(cudaStream_t stream, const params& p, const device_span<float>& x) {
  launch<function, described>(stream, {1, 1}, with_buffers(p, x), x, x);
}
