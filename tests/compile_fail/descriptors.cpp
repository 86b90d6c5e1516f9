// Descriptors that are wrong in themselves, or wrong for their kernel.
#include <launch.hpp>

using namespace gantry;

void kernel(const float* x, int n);

using x = in<"x", float, shape<"n">>;
using n = scalar<"n", int>;

#if defined(FAIL_other_type)  // expect: disagree on this parameter's type
// expect: (Position=|parameter<)2
using descriptor = signature<x, scalar<"n", long>>;
#elif defined(FAIL_other_count)        // expect: differ in their number of parameters
using descriptor = signature<x, n, scalar<"m", int>>;
#elif defined(FAIL_typo)               // expect: appears nowhere else
// expect: (Position=|parameter<)1
using descriptor = signature<in<"x", float, shape<"m">>, n>;
#elif defined(FAIL_bad_extent)         // expect: an extent is _ for any, or a formula
using descriptor = signature<in<"x", float, shape<"n+">>, n>;
#elif defined(FAIL_buffer_as_extent)   // expect: names a parameter that is no integer
using descriptor = signature<in<"x", float, shape<"x">>, n>;
#elif defined(FAIL_repeated_name)      // expect: two parameters have this name
using descriptor = signature<in<"n", float>, n>;
#elif defined(FAIL_ranks_differ)       // expect: must have the same rank
using descriptor = signature<in<"x", float, shape<"n">, strides<1, 1>>, n>;
#elif defined(FAIL_odd_alignment)      // expect: needs a power of two
using descriptor = signature<in<"x", float, aligned<12>>, n>;
#elif defined(FAIL_shape_on_scalar)    // expect: applies only to buffers
using descriptor = signature<x, scalar<"n", int, shape<4>>>;
#elif defined(FAIL_host_for_a_kernel)  // expect: takes no host<> or stream_slot
using descriptor = signature<host<"x", const float>, n>;
#elif defined(FAIL_no_parameter)       // expect: a signature is a function type
using descriptor = signature<x, int>;
#elif defined(FAIL_bad_formula)        // expect: an extent is _ for any, or a formula
// expect: grid_is
using descriptor = signature<x, n, grid_is<"cdiv(n 256)">>;
#elif defined(FAIL_typo_in_entry)      // expect: appears nowhere else
using descriptor = signature<x, n, expects<"m > 0">>;
#elif defined(FAIL_no_condition)       // expect: takes comparisons
using descriptor = signature<x, n, expects<"n % 8">>;
#elif defined(FAIL_too_deep)           // expect: nested at most 16 deep
using descriptor = signature<x, n, grid_is<"-----------------n">>;
#elif defined(FAIL_repeated_entry)     // expect: has this entry twice
using descriptor = signature<x, n, block_is<32>, block_is<64>>;
#elif defined(FAIL_four_axes)          // expect: one to three extents
using descriptor = signature<x, n, grid_is<1, 1, 1, 1>>;
#else
using descriptor = signature<x, n, expects<"n % 8 == 0">, grid_is<"cdiv(n, 256)">, block_is<256>>;
#endif

evidence_level use() { return launch<kernel, descriptor>.evidence(); }
