// Signatures against kernels: what is refused, and how much evidence the rest may claim.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "support.hpp"

struct wrapped_half {
  unsigned short bits;
};
struct ball {
  float values[6];
};
template <>
struct gantry::equivalent_element<wrapped_half> {
  using type = __half;
};
template <>
struct gantry::equivalent_element<ball> {
  using type = shapes::sphere;
};

namespace binary_test {

using axpy = void(float*, const float*, float, int);

TEST_CASE("the evidence is what the file gives") {
  CHECK(kernel<axpy>(load("kernels.cubin"), "axpy").verdict() == "sizes");
  CHECK(kernel<axpy>(load("kernels.ptx"), "axpy").verdict() == "kinds");
  CHECK(kernel<axpy>(load("kernels.fatbin"), "axpy").verdict() == "kinds");
  CHECK(kernel<axpy>(load("default.fatbin"), "axpy").verdict() == "kinds");
  CHECK(kernel<void(float*, float)>(load("kernels.cubin"), "fill").verdict() == "types");
  CHECK(kernel<void()>(load("kernels.cubin"), "no_parameters").verdict() == "sizes");
}

TEST_CASE("a wrong size names the parameter and both sizes") {
  using wrong = gantry::signature<gantry::inout<"y", float>, gantry::in<"x", float>,
                                  gantry::scalar<"a", double>, gantry::scalar<"n", int>>;
  const binding made = kernel<wrong>(load("kernels.cubin"), "axpy");
  CHECK(made.outcome.argument() == 3);
  CHECK(made.outcome.parameter() == "a");
  CHECK(made.outcome.kernel() == "axpy");
  check_mismatch(
      made,
      "gantry: axpy: argument 3 'a' is declared as double (8 bytes), but the code takes 4 bytes\n");
  check_mismatch(made, "\n  >      3  double a (8 bytes)  ");
  check_mismatch(made, "\n  compared with axpy in 'kernels.cubin'");
}

TEST_CASE("a changed count shows both lists") {
  const compiled_file file = load("kernels.cubin");
  CHECK(kernel<void(int, int)>(file, "no_parameters").verdict() ==
        "gantry: no_parameters: the signature has 2 parameters, but the code takes 0\n"
        "            declared       compiled\n"
        "  >      1  int (4 bytes)  -\n"
        "         2  int (4 bytes)  -\n"
        "  compared with no_parameters in 'kernels.cubin'");
  const binding shorter = kernel<void(float*, const float*, float)>(file, "axpy");
  check_mismatch(shorter, "the signature has 3 parameters, but the code takes 4");
  check_mismatch(shorter, "\n  >         -  ");
}

TEST_CASE("a wrong type of the right size is refused wherever the evidence can tell") {
  const compiled_file cubin = load("kernels.cubin");
  using swapped = void(float*, const float*, int, float);
  CHECK(kernel<swapped>(cubin, "axpy").verdict() == "sizes");
  check_mismatch(kernel<swapped>(load("kernels.ptx"), "axpy"), "32-bit floating");
  check_mismatch(kernel<swapped>(load("kernels.fatbin"), "axpy"), "32-bit floating");

  CHECK(kernel<void(__half*, const __half*, int)>(cubin, "negate").verdict() == "types");
  check_mismatch(kernel<void(float*, const __half*, int)>(cubin, "negate"), "takes __half*");
  check_mismatch(kernel<void(__nv_bfloat16*, const __half*, int)>(cubin, "negate"), "argument 1");
  check_mismatch(kernel<void(short*, const __half*, int)>(cubin, "negate"), "argument 1");
  check_mismatch(kernel<void(__half**, const __half*, int)>(cubin, "negate"), "argument 1");
  check_mismatch(kernel<void(std::uint64_t, const __half*, int)>(cubin, "negate"), "argument 1");
  check_mismatch(kernel<void(__half*, const __half*, unsigned)>(cubin, "negate"), "argument 3");
  check_mismatch(kernel<void(float (*)(float, int), shapes::mode)>(cubin, "apply"), "argument 1");
  check_mismatch(kernel<void(float (*)(float, long), std::uint8_t*)>(cubin, "apply"), "argument 2");
  check_mismatch(kernel<void(shapes::sphere, const shapes::sphere*, float4*)>(cubin, "collide"),
                 "argument 1");
  check_mismatch(kernel<void(shapes::box, const shapes::sphere*, float*)>(cubin, "collide"),
                 "argument 3");
}

TEST_CASE("a struct that changed size is refused although its name is the same") {
  check_mismatch(kernel<void(options, int*)>(load("kernels.cubin"), "configure"),
                 "is declared as options (8 bytes), but the code takes options (12 bytes)");
}

TEST_CASE("const may be added by the code, and lost only through passed_as") {
  const compiled_file file = load("kernels.cubin");
  CHECK(kernel<void(__half*, __half*, int)>(file, "negate").verdict() == "types");
  check_mismatch(kernel<void(const __half*, const __half*, int)>(file, "negate"),
                 "add gantry::passed_as<__half*>");
  using stated = gantry::signature<gantry::in<"y", __half, gantry::passed_as<__half*>>,
                                   gantry::in<"x", __half>, gantry::scalar<"n", int>>;
  CHECK(kernel<stated>(file, "negate").verdict() == "types");
}

TEST_CASE("correct signatures pass however their types are spelled") {
  using box_bundle = void(shapes::bundle<unsigned long>, shapes::policy<shapes::mode::exact, 8>*);
  for (const char* name : {"kernels.cubin", "newest.cubin", "debug.cubin", "kernels.ptx"}) {
    INFO(std::string(name));
    const compiled_file file = load(name);
    CHECK(kernel<void(long*, unsigned long, const float* const*, float (*)[4])>(file, "offsets")
              .verdict() == "types");
    CHECK(kernel<void(float (*)(float, long), shapes::mode)>(file, "apply").verdict() == "types");
    CHECK(kernel<void(wrapped_half*, const wrapped_half*, int)>(file, "negate").verdict() ==
          "types");
    CHECK(kernel<void(shapes::box, const ball*, float4*)>(file, "collide").outcome.message() == "");
    CHECK(kernel<box_bundle>(file, "bundled").outcome.message() == "");
    CHECK(kernel<void(int*, lookup_table, tensor_map, int)>(file, "long_list").outcome.message() ==
          "");
    CHECK(kernel<void(bool, char, short, __half, shapes::mode, long long, double, void (*)(int))>(
              file, "scalars")
              .outcome.message() == "");
  }
}

TEST_CASE("a type that cannot be compared lowers the evidence") {
  const compiled_file cubin = load("kernels.cubin");
  CHECK(kernel<void(double*, double)>(cubin, "ops::dependent").verdict() == "sizes");
  CHECK(kernel<void(double*, double)>(load("kernels.ptx"), "ops::dependent").verdict() == "kinds");
  check_mismatch(kernel<void(double*, float)>(cubin, "ops::dependent"), "argument 2");
  check_mismatch(kernel<void(long, double)>(cubin, "ops::dependent"), "argument 1");

  // The code's class may be a wrapper that is declared equivalent to __half.
  compiled_entry entry;
  entry.symbol = "_Z1kP12wrapped_half";
  CHECK(compare(description_of<void(__half*)>, described(entry)).evidence == evidence_level::kinds);
  CHECK(compare(description_of<void(wrapped_half*)>, described(entry)).evidence ==
        evidence_level::types);
}

TEST_CASE("CUDA's narrow floating types are no wrappers of other numbers") {
  compiled_entry entry;
  for (const char* symbol :
       {"_Z1kP13__nv_fp6_e2m3", "_Z1kP15__nv_fp4x2_e2m1", "_Z1kP13__nv_fp8_e4m3"}) {
    entry.symbol = symbol;
    CHECK(!compare(description_of<void(float*)>, described(entry)).agrees());
    CHECK(!compare(description_of<void(std::uint8_t*)>, described(entry)).agrees());
  }
  CHECK(compare(description_of<void(__nv_fp8_e4m3*)>, described(entry)).evidence ==
        evidence_level::types);
}

TEST_CASE("the PTX of older Triton releases hides the 16-bit floating types") {
  const compiled_file narrow = parsed(bytes_of(FIXTURES "triton/3.1.0/narrow/narrow.ptx"));
  using right = void(long*, float*, signed char, short, __nv_bfloat16, unsigned long);
  CHECK(kernel<right>(narrow, "narrow").verdict() == "sizes");
  const compiled_file scalars = parsed(bytes_of(FIXTURES "triton/2.0.0/scalars/scalars.ptx"));
  using with_half = void(long*, double*, bool, long, unsigned, float, __half, double);
  CHECK(kernel<with_half>(scalars, scalars.entries[0].symbol).verdict() == "sizes");
}

TEST_CASE("an integer is refused for a parameter that is marked as a pointer") {
  using right = void(long*, double*, bool, long, unsigned, float, __half, double, void*);
  using wrong = void(long, double*, bool, long, unsigned, float, __half, double, void*);
  for (const char* extension : {"cubin", "ptx"}) {
    const compiled_file file =
        parsed(bytes_of(std::string(FIXTURES "triton/3.3.1/scalars/scalars.") + extension));
    CHECK(kernel<right>(file, "scalars").outcome.message() == "");
    check_mismatch(kernel<wrong>(file, "scalars"), "the code takes pointer");
  }
}

TEST_CASE("a C++ kernel is found by its source name, and the signature picks the overload") {
  const compiled_file file = load("kernels.fatbin");
  CHECK(kernel<void(float*, float)>(file, "fill").match.entry.symbol == "_Z4fillPff");
  CHECK(kernel<void(int*, int)>(file, "fill").match.entry.symbol == "_Z4fillPii");
  CHECK(kernel<void(long*, long)>(file, "fill").match.entry.symbol == "_Z4fillPll");
  CHECK(kernel<void(long long*, long long)>(file, "fill").match.entry.symbol == "_Z4fillPxx");
  CHECK(kernel<void(int*, int)>(file, "_Z4fillPii").verdict() == "types");
  check_mismatch(kernel<void(int*, float)>(file, "fill"), "argument 2");
  check_mismatch(kernel<void(int*, float)>(file, "fill"), "the nearest of several with this name");

  for (const char* name : {"ops::scale<float, 4>", "ops::scale<float,4u>", "::ops::scale", "scale",
                           "scale<float, 4>"}) {
    CHECK(kernel<void(float*, const float*, float)>(file, name).match.entry.name ==
          "ops::scale<float, 4>");
  }
  CHECK(kernel<void(int*)>(file, "ops::gather").match.entry.name == "ops::gather<>");
  CHECK(kernel<void(int*, const float*, const short*)>(file, "ops::gather").verdict() == "types");
  CHECK(kernel<void(int*)>(file, "unnamed").verdict() == "types");
  CHECK(kernel<void(int*)>(load("debug.cubin"), "internal").verdict() == "types");
}

TEST_CASE("instances that the signature cannot tell apart are listed") {
  const compiled_file file = load("kernels.fatbin");
  const binding made = kernel<void(double*, const double*, double)>(file, "ops::scale");
  check_refused(made, errc::ambiguous_name, "ops::scale<double, 4>");
  check_refused(made, errc::ambiguous_name, "ops::scale<double, 8>");
  CHECK(kernel<void(double*, const double*, double)>(file, "ops::scale<double, 8>").verdict() ==
        "types");
}

TEST_CASE("a name that is not found is reported with the similar ones") {
  const compiled_file file = load("kernels.fatbin");
  CHECK(kernel<void(float*)>(file, "gemm_rcr").verdict() ==
        "gantry: gemm_rcr: 'kernels.fatbin' has no kernel of this name; near names: gemm_rcr_17");
  check_refused(kernel<void(float*)>(file, "gemm_rcr_0"), errc::name_not_found, "gemm_rcr_17");
  check_refused(kernel<axpy>(file, "AXPY"), errc::name_not_found, "near names: axpy");
  check_refused(kernel<axpy>(file, "other::scale"), errc::name_not_found, "ops::scale");
  check_refused(kernel<axpy>(file, "::scale"), errc::name_not_found, "ops::scale");
  for (const char* instance : {"ops::scale<float, 4>", "ops::scale<double, 8>"}) {
    check_refused(kernel<axpy>(file, "ops::scale<int, 4>"), errc::name_not_found, instance);
  }
  check_refused(kernel<axpy>(file, "triple"), errc::name_not_found, "its names include");
  check_refused(kernel<axpy>(file, ""), errc::name_not_found, "has no kernel");
}

}  // namespace binary_test
