// Host functions and signature records, in libraries from each compiler.
#include "support.hpp"

namespace binary_test {

using gantry::host, gantry::in, gantry::inout, gantry::out, gantry::passed_as, gantry::scalar;
using gantry::returns, gantry::signature, gantry::stream_slot;

/// `norm_signature` without its contracts, and with one part open to change.
template <class Y = out<"y", __half>, class Height = host<"height", const long>,
          class N = scalar<"n", int>, class Groups = scalar<"groups", int>,
          class Result = cudaError_t>
using norm_with = signature<Y, in<"x", __half>, inout<"workspace", void>, Height, stream_slot, N,
                            Groups, returns<Result>>;

TEST_CASE("a record from any compiler verifies whole types") {
  for (const std::string& name : words_in(LIBRARIES)) {
    INFO(name);
    const compiled_file file = load(name);
    CHECK(function<norm_signature>(file, "recorded_norm").verdict() == "types");
    CHECK(function<norm_with<>>(file, "recorded_norm").verdict() == "types");
    CHECK(function<collide_signature>(file, "recorded_collide").outcome.message() == "");

    check_mismatch(function<norm_with<out<"y", float, passed_as<void*>>>>(file, "recorded_norm"),
                   "argument 1 'y' is declared as float");
    check_mismatch(function<norm_with<in<"y", __half>>>(file, "recorded_norm"), "argument 1");
    check_mismatch(function<tune_signature>(file, "recorded_tune"),
                   "elements of 12 bytes for the declared 8");
  }
}

TEST_CASE("a record tells memory, order and result") {
  const compiled_file file = load("host.so");
  using y = out<"y", __half>;
  using height = host<"height", const long>;
  check_mismatch(function<norm_with<y, in<"height", long>>>(file, "recorded_norm"),
                 "takes host memory");
  check_mismatch(function<norm_with<host<"y", __half>>>(file, "recorded_norm"),
                 "takes a device buffer");
  check_mismatch(function<norm_with<y, height, scalar<"groups", int>, scalar<"n", int>>>(
                     file, "recorded_norm"),
                 "argument 5 'groups' has changed places with 'n'");
  CHECK(function<norm_with<y, height, scalar<"batch", int>>>(file, "recorded_norm").verdict() ==
        "types");
  const binding result =
      function<norm_with<y, height, scalar<"n", int>, scalar<"groups", int>, void>>(
          file, "recorded_norm");
  check_mismatch(result, "the signature returns void, but the code returns cudaError");
  check_mismatch(result, "\n  > result  void");
  check_mismatch(result, "\n    stream  CUstream_st");
}

TEST_CASE("a record keeps names, roles and contracts") {
  const compiled_entry entry = entry_named(load("nvcc.so"), "recorded_norm");
  REQUIRE(sizes_of(entry) == "8 8 8 8 8 4 4");
  CHECK(entry.parameters[0].contracts == R"(shape<"n", 14, "_">, aligned<16>)");
  CHECK(entry.parameters[1].contracts == R"(shape<"n", "2*n">, strides<"4*n", 1>, index32)");
  CHECK(entry.parameters[2].contracts == R"(bytes<"256*n">, nullable)");
  CHECK(entry.parameters[3].what == role::host);
  CHECK(entry.parameters[5].name == "n");
  CHECK(entry.parameters[5].contracts == "multiple_of<2>, in_range<-1, 10000>");
}

std::string u32(std::uint64_t value) {
  std::string bytes(4, '\0');
  put_number(bytes, 0, 4, value);
  return bytes;
}

std::string block(const std::string& contents) { return u32(contents.size()) + contents; }

/// The record of `void(scalar<"n", int>)` as docs/internals/abi.md lays it out, with `extra` in
/// each block.
std::string documented_record(const std::string& extra, std::uint32_t version = 1,
                              std::uint32_t kind = 2) {
  const auto type = [&](std::uint32_t size, std::uint32_t of_kind, const std::string& name) {
    return block(u32(size) + u32(0) + u32(0) + u32(of_kind) + u32(size) + block(name) +
                 block(name) + block("") + extra);
  };
  const std::string contracts =
      u32(0) + u32(1) + u32(1) + u32(0) + std::string(32, '\0') + block("") + block("") + block("");
  const std::string body = block(u32(1) + u32(~0U) + type(0, 0, "void") + extra) +
                           block(block("n") + u32(4) + type(4, kind, "int") + contracts + extra) +
                           extra;
  return "GANTRYSG" + u32(16 + body.size()) + u32(version) + body;
}

using counted_signature = signature<scalar<"n", int>>;

TEST_CASE("the writer follows the documented layout") {
  constexpr auto record = make_signature_record<description_of<counted_signature>>();
  CHECK(record.view() == documented_record(""));

  const auto numbers = [](auto... values) { return text({static_cast<int>(values)...}); };
  using enum type_kind;
  CHECK(numbers(none, boolean, signed_integer, unsigned_integer, floating, bfloat, enumeration,
                pointer, opaque) == "012345678");
  CHECK(numbers(role::in, role::out, role::inout, role::pointer, role::scalar, role::host) ==
        "012345");
}

TEST_CASE("records from later releases stay readable unless their version says otherwise") {
  compiled_entry entry;
  REQUIRE(read_record(documented_record("later fields"), entry) == "");
  CHECK(compare(description_of<counted_signature>, entry).evidence == evidence_level::types);
  REQUIRE(read_record(documented_record("", 1, 99), entry) == "");
  CHECK(compare(description_of<counted_signature>, entry).evidence == evidence_level::sizes);
  check_says(read_record(documented_record("", 2), entry), "has format version 2");
}

TEST_CASE("a record that is cut short is refused, whatever size it claims") {
  const std::string whole = documented_record("");
  compiled_entry entry;
  for (std::size_t size = 0; size < whole.size(); ++size) {
    std::string cut = whole.substr(0, size);
    CHECK(read_record(cut, entry) != "");
    if (size >= 12) put_number(cut, 8, 4, size);
    CHECK(read_record(cut, entry) != "");
  }
  std::string library = input("host.so");
  for (std::size_t at = 0; (at = library.find("GANTRYSG", at)) != std::string::npos;)
    library[at] = 'X';
  check_says(refusal_of(library), "that is not a signature record");
}

TEST_CASE("a mangled host function is compared with its stream and passed_as") {
  using y = out<"y", __half, passed_as<void*>>;
  using x = in<"x", __half, passed_as<void*>>;
  using n = scalar<"n", int>;
  using height = host<"height", std::int64_t>;
  using eps = scalar<"eps", float>;
  for (const std::string& name : words_in(LIBRARIES)) {
    const compiled_file file = load(name);
    CHECK(function<signature<y, x, n, height, eps, stream_slot, returns<cudaError_t>>>(
              file, "groupnorm_3")
              .verdict() == "types");
    check_mismatch(function<signature<y, x, n, height, eps>>(file, "groupnorm_3"),
                   "the code takes 6");
    check_mismatch(function<signature<y, x, n, stream_slot, eps, height>>(file, "groupnorm_3"),
                   "the stream is declared as");
    check_mismatch(
        function<signature<out<"y", __half>, x, n, height, eps, stream_slot>>(file, "groupnorm_3"),
        "passed_as<void*>");
  }
}

TEST_CASE("what else a host function's symbol shows") {
  const compiled_file file = load("host.so");
  CHECK(function<signature<out<"y", float>, stream_slot>>(file, "opaque_stream").verdict() ==
        "kinds");
  CHECK(function<signature<host<"n", const int>>>(file, "by_reference").verdict() == "kinds");
  check_mismatch(function<signature<in<"n", int>>>(file, "by_reference"), "takes host memory");
  CHECK(function<void(shapes::sphere)>(file, "by_value").verdict() == "types");
  CHECK(function<void(const char*, int)>(file, "variadic").verdict() == "none");
  CHECK(function<float(const float*)>(file, "total").verdict() == "types");
  check_mismatch(function<double(const float*)>(file, "total"), "the code returns float");
}

TEST_CASE("a constrained template from any compiler is found by its name") {
  for (const std::string& name : words_in(LIBRARIES)) {
    INFO(name);
    const compiled_file file = load(name);
    using right = void(float*, const float*, float);
    CHECK(function<right>(file, "constrained<float, 4>").verdict() == "types");
    check_mismatch(function<void(float*, const int*, float)>(file, "constrained"), "argument 2");
  }
}

TEST_CASE("a bare C symbol gives no evidence") {
  CHECK(function<int(float*, int)>(load("host.so"), "bare").verdict() == "none");
}

TEST_CASE("hidden and suffixed functions are named") {
  const compiled_file file = load("host.so");
  check_refused(function<void(float*)>(file, "concealed_7"), errc::name_not_found, "hides it");
  check_refused(function<void(float*)>(file, "concealed"), errc::name_not_found,
                "concealed_7 (hidden)");
  check_refused(function<void()>(file, "groupnorm"), errc::name_not_found,
                "near names: groupnorm_3");
}

TEST_CASE("a library's kernels are read only when asked for") {
  const std::string bytes = input("nvcc.so");
  CHECK(kernel<void(float*, int)>(parsed(bytes), "embedded", 90).verdict() == "types");
  compiled_file file;
  REQUIRE(read_compiled(bytes, "nvcc.so", reading::host_functions, file).ok());
  CHECK(file.images.empty());
  CHECK(function<norm_signature>(file, "recorded_norm").verdict() == "types");
}

}  // namespace binary_test
