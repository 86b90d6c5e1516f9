// The names of <gantry/cutlass.hpp>.
#include "compatibility/gemm.cu"  // NOLINT(bugprone-suspicious-include)
#include "public_type.hpp"

USE_PUBLIC_TYPE(prepared_gemm, gantry::prepared_gemm<Gemm>)
