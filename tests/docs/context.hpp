// The names that the manual's snippets use without declaring them. The global ones serve every
// page, unless the page's own namespace says otherwise.
#pragma once

#include <cuda_fp16.h>

#include <cstdio>
#include <gantry/aitemplate.hpp>
#include <map>

#include "../../examples/aitemplate/group_norm.hpp"

extern cudaStream_t stream;
extern gantry::config config;
extern float *x, *y, *host_x;
extern __half *src, *dst;
extern int n, rows, columns;

void axpy(float* y, const float* x, float a, int n);

namespace page_aitemplate {
extern gantry::device_span<__half> x, skip, y;
extern __half *bias, *root, *gamma, *beta;
extern std::map<std::string, gantry::device_buffer<__half>> checkpoint;
extern gantry::aitemplate::model<gantry::signature<gantry::in<"x", __half, gantry::shape<64>>,
                                                   gantry::out<"y", __half, gantry::shape<64>>>>
    model;
extern std::int64_t h, w, out_h, out_w;
extern int shared_limit;
extern void* workspace;
}  // namespace page_aitemplate

namespace page_aitemplate_folders {
extern __half *x, *skip, *y, *root, *bias, *gamma, *beta;
namespace net {
template <gantry::parameter_name Name>
using row = gantry::in<Name, __half, gantry::shape<64>>;
using model_signature =
    gantry::signature<row<"x">, row<"skip">, gantry::out<"y", __half, gantry::shape<64>>>;
using constants_signature = gantry::signature<row<"root">, row<"bias">>;
using layernorm_4_signature = void(void*, void*, void*, void*, int, int, float, cudaStream_t);
}  // namespace net
}  // namespace page_aitemplate_folders

namespace page_errors {
void negate_kernel(float* x, int n);
}

namespace page_host_functions {
extern __half *x, *y;
extern std::int64_t h, out_h;
cudaError_t my_norm(void* y, void* x, int n, std::int64_t* h, std::int64_t* out_h, cudaStream_t on);
}  // namespace page_host_functions

struct my_half {
  std::uint16_t bits;
};
struct my_iterator;
template <class T>
struct my_vector {
  T* first;
  std::size_t length;
};
struct my_blob {
  template <class T>
  T* checked_data() const;
  std::size_t length;
};
namespace page_launching {
extern std::size_t tiles_m, tiles_n;
}

namespace page_signatures {
extern __half *x, *y, *gamma;
extern void* workspace;
void group_norm(__half* y, const __half* x, const __half* gamma, void* workspace, int n, float eps);
void negate(__half* y, int n);
}  // namespace page_signatures

namespace page_structs {
struct accessor {
  float* data;
};
struct params {
  void* q;
  accessor output;
  int batch, length;
};
extern params p;
extern gantry::device_span<__half> x;
extern gantry::device_span<float> out;
void attend(params p);
}  // namespace page_structs

namespace page_tensor_maps {
void sum_tiles(CUtensorMap x, float* y);
}

namespace page_triton {
extern const char* path;
extern int cols, pitch;
}  // namespace page_triton
