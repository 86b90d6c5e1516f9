// Ten kernels shaped like those of an inference server, with every size and relation stated.
#include <cuda_fp16.h>

#include "support.hpp"

namespace {

using namespace gantry;
using namespace gantry_test;
using i64 = std::int64_t;

template <class T, class... Extents>
auto tensor(Extents... extents) {
  return tensor_view<T, sizeof...(Extents)>(address<T>(), {extents...});
}

TEST_CASE_FIXTURE(with_recorder, "RMS norm has a block for each token") {
  using rms = signature<out<"y", __half, shape<"tokens", "h">, aligned<16>>,
                        in<"x", __half, shape<"tokens", "h">, strides<"row", 1>>,
                        scalar<"row", i64>, in<"w", __half, shape<"h">, nullable>,
                        scalar<"tokens", int>, scalar<"h", int, multiple_of<8>>, grid_is<"tokens">>;
  const auto rows = tensor<__half>(4, 64);
  check_ok(described<rms>.try_call(on, {4, 64}, rows, rows, 64, nullptr, 4, 64));
  check_refused(described<rms>.try_call(on, {5, 64}, rows, rows, 64, nullptr, 4, 64),
                errc::invalid_grid, "tokens = 4");
}

TEST_CASE_FIXTURE(with_recorder,
                  "rotary embedding takes its tokens from the grid, and stays within a head") {
  using rope =
      signature<in<"positions", i64, shape<"grid.x">>,
                inout<"q", __half, shape<"grid.x", "hq", "d">, strides<"qs", "hs", 1>>,
                inout<"k", __half, shape<"grid.x", "hk", "d">, strides<"ks", "hs", 1>, nullable>,
                in<"table", __half, shape<"_", "rot">>, scalar<"rot", int>, scalar<"qs", i64>,
                scalar<"ks", i64>, scalar<"hs", i64>, scalar<"hq", int>, scalar<"hk", int>,
                scalar<"d", int>, scalar<"offset", i64>, expects<"offset + rot <= d">>;
  const auto call = [&](int tokens, int offset) {
    return described<rope>.try_call(on, {tokens, 64}, span<i64>(9), span<__half>(384), nullptr,
                                    tensor<__half>(99, 32), 32, 128, 128, 64, 2, 2, 64, offset);
  };
  check_ok(call(3, 32));
  check_refused(call(4, 32), errc::buffer_too_small, "'q'");
  check_refused(call(3, 33), errc::invalid_value, "offset + rot <= d");
}

TEST_CASE_FIXTURE(
    with_recorder,
    "expert alignment needs one more sum than experts, shared memory, and perhaps a map") {
  using align = signature<in<"ids", int, shape<"count">>, out<"sorted", int, shape<"padded">>,
                          out<"expert_ids", int, shape<"cdiv(padded, block)">>,
                          out<"total", int, shape<1>>, in<"map", int, shape<"experts">, nullable>,
                          scalar<"experts", int>, scalar<"block", int>,
                          scalar<"count", std::size_t>, out<"sums", int, shape<"experts + 1">>,
                          scalar<"padded", int>, scalar<"has_map", bool>,
                          expects<"!has_map || map">, shared_at_least<"4 * round_up(experts, 32)">>;
  const auto call = [&](int shared, int blocks, const auto& sums, bool has_map) {
    return described<align>.try_call(on, {1, 1024, shared}, span<int>(8), span<int>(64),
                                     span<int>(blocks), span<int>(1), nullptr, 8, 16, 8, sums, 64,
                                     has_map);
  };
  check_ok(call(128, 4, tensor<int>(9), false));
  check_refused(call(128, 4, span<int>(8), false), errc::buffer_too_small, "experts + 1 = 9");
  check_refused(call(128, 1, span<int>(9), false), errc::buffer_too_small, "'expert_ids'");
  check_refused(call(0, 4, span<int>(9), false), errc::invalid_shared_memory, "= 128");
  check_refused(call(128, 4, span<int>(9), true), errc::invalid_value, "map = 0");
}

TEST_CASE_FIXTURE(with_recorder, "top-k gating covers its rows with blocks of several") {
  using picks = shape<"rows", "k">;
  using topk =
      signature<in<"logits", __half, shape<"rows", 64>>,
                in<"finished", bool, shape<"rows">, nullable>, out<"w", float, picks>,
                scalar<"rows", int>, out<"indices", int, picks>, out<"sources", int, picks>,
                scalar<"k", int, in_range<1, 64>>, in<"bias", float, shape<64>, nullable>,
                in<"padding", bool, shape<"rows">, nullable>, grid_is<"cdiv(rows, 4 * block.y)">,
                block_is<32, 4>>;
  const auto call = [&](const config& shape) {
    return described<topk>.try_call(on, shape, tensor<__half>(33, 64), nullptr, span<float>(66), 33,
                                    span<int>(66), span<int>(66), 2, nullptr, nullptr);
  };
  check_ok(call(as_declared));
  CHECK(last_config().grid().x == 3);
  check_refused(call({2, {32, 4}}), errc::invalid_grid, "= 3");
}

TEST_CASE_FIXTURE(with_recorder,
                  "a 4-bit GEMM ties its packed weights to n and to the group size") {
  using awq =
      signature<scalar<"g", int, multiple_of<32>>, scalar<"split", int>,
                in<"a", __half, shape<"m", "k">>, in<"b", int, shape<"k", "n/8">>,
                in<"scales", __half, shape<"k/g", "n">>, in<"zeros", int, shape<"k/g", "n/8">>,
                scalar<"m", int>, scalar<"k", int>, scalar<"n", int, multiple_of<64>>,
                out<"c", __half, shape<"split", "m", "n">>, expects<"n % g == 0">,
                grid_is<"cdiv(m, 16) * (n / 64) * split">, block_is<32, 2>>;
  const auto call = [&](int g, int packed, int groups) {
    return described<awq>.try_call(on, as_declared, g, 1, tensor<__half>(4, 256),
                                   tensor<int>(256, packed), tensor<__half>(groups, 512),
                                   tensor<int>(groups, packed), 4, 256, 512, span<__half>(2048));
  };
  check_ok(call(32, 64, 8));
  check_refused(call(32, 8, 8), errc::shape_mismatch, "n/8 = 64");
  check_refused(call(32, 64, 1), errc::shape_mismatch, "k/g = 8");
  check_refused(call(96, 64, 2), errc::invalid_value, "n % g == 0");
}

TEST_CASE_FIXTURE(with_recorder, "group quantisation stages its groups in shared memory") {
  using quantise =
      signature<in<"x", __half, shape<"groups", "size">>, out<"q", void, bytes<"groups*size">>,
                out<"s", float, shape<"groups">>, scalar<"size", int>, scalar<"groups", int>,
                scalar<"per_block", int>, shared_at_least<"per_block * size * 2">,
                grid_is<"groups / per_block">>;
  const auto call = [&](const config& shape) {
    return described<quantise>.try_call(on, shape, span<__half>(512), span<char>(512),
                                        span<float>(4), 128, 4, 4);
  };
  check_ok(call({1, 64, 1024}));
  check_refused(call({1, 64}), errc::invalid_shared_memory, "= 1024");
  check_refused(call({4, 64, 1024}), errc::invalid_grid, "groups / per_block = 1");
}

TEST_CASE_FIXTURE(
    with_recorder,
    "a cache write takes at least its tokens, and a scale for all heads or for each") {
  using pages = shape<"blocks", "page", "h", "d">;
  using steps = strides<"bs", "ps", "hs", 1>;
  using write = signature<
      in<"k", __half, shape<"k_rows", "h", "d">, strides<"ks", "d", 1>>,
      in<"v", __half, shape<"v_rows", "h", "d">, strides<"vs", "d", 1>>,
      out<"kc", __half, pages, steps>, out<"vc", __half, pages, steps>,
      in<"slots", i64, shape<"grid.x">>, scalar<"bs", i64>, scalar<"ps", i64>, scalar<"hs", i64>,
      scalar<"ks", i64>, scalar<"vs", i64>, scalar<"h", int>, scalar<"d", int>, scalar<"page", int>,
      in<"k_scale", float, shape<"scales">>, in<"v_scale", float, shape<"scales">>,
      expects<"k_rows >= grid.x && v_rows >= grid.x">, expects<"scales == 1 || scales == h">>;
  const auto call = [&](int tokens, int scales) {
    const auto rows = tensor<__half>(8, 4, 16);
    const auto cache = tensor<__half>(10, 2, 4, 16);
    return described<write>.try_call(on, {tokens, 64}, rows, rows, cache, cache, span<i64>(tokens),
                                     128, 64, 16, 64, 64, 4, 16, 2, tensor<float>(scales),
                                     tensor<float>(scales));
  };
  check_ok(call(5, 1));
  check_ok(call(8, 4));
  check_refused(call(9, 1), errc::invalid_value, "k_rows = 8 (from 'k')");
  check_refused(call(8, 2), errc::invalid_value, "scales == 1 || scales == h");
}

TEST_CASE_FIXTURE(with_recorder, "a gated activation has as many rows as blocks") {
  using act = signature<out<"y", __half, shape<"grid.x", "d">>,
                        in<"x", __half, shape<"grid.x", "2*d">>, scalar<"d", int>>;
  const auto y = tensor<__half>(16, 64);
  check_ok(described<act>.try_call(on, {16, 128}, y, tensor<__half>(16, 128), 64));
  check_refused(described<act>.try_call(on, {4096, 128}, y, tensor<__half>(16, 128), 64),
                errc::shape_mismatch, "grid.x = 4096");
  check_refused(described<act>.try_call(on, {16, 128}, span<__half>(1), span<__half>(1), 64),
                errc::buffer_too_small, "need 1024");
  check_refused(described<act>.try_call(on, {16, 128}, y, y, 64), errc::shape_mismatch, "'x'");
}

TEST_CASE_FIXTURE(with_recorder, "4-bit quantisation pads its scales") {
  using fp4 =
      signature<scalar<"rows", int>, scalar<"cols", int, multiple_of<16>>,
                in<"x", __half, shape<"rows", "cols">>, in<"global", float, shape<1>, nullable>,
                out<"q", unsigned, shape<"rows", "cols/8">>,
                out<"scales", unsigned, shape<"round_up(rows, 128) * cdiv(cols, 64)">>>;
  const auto call = [&](int words, int scales) {
    return described<fp4>.try_call(on, {1, 64}, 4, 256, tensor<__half>(4, 256), nullptr,
                                   tensor<unsigned>(4, words), span<unsigned>(scales));
  };
  check_ok(call(32, 512));
  check_refused(call(1, 512), errc::shape_mismatch, "cols/8 = 32");
  check_refused(call(32, 511), errc::buffer_too_small, "= 512");
}

TEST_CASE_FIXTURE(with_recorder, "paged attention has its sequences and partitions on the grid") {
  using partial = shape<"grid.x", "hq", "grid.y">;
  using paged =
      signature<in<"q", __half, shape<"_", "hq", 128>, strides<"qs", 128, 1>>,
                in<"kc", __half, shape<"blocks", "hk", 16, 16, 8>>,
                in<"vc", __half, shape<"blocks", "hk", 128, 16>>, scalar<"hk", int>,
                in<"table", int, shape<"grid.x", "most">>, in<"lengths", int, shape<"grid.x">>,
                in<"starts", int, shape<"grid.x + 1">, nullable>, scalar<"most", int>,
                in<"alibi", float, shape<"hq">, nullable>, scalar<"qs", int>,
                out<"sums", float, partial>, out<"maxima", float, partial>,
                out<"o", __half, shape<"grid.x", "hq", "grid.y", 128>>, expects<"hq % hk == 0">>;
  const auto call = [&](int parts, int hk, int starts) {
    const auto sums = tensor<float>(3, 8, 2);
    return described<paged>.try_call(
        on, {{3, parts}, 128}, tensor<__half>(3, 8, 128), tensor<__half>(5, hk, 16, 16, 8),
        tensor<__half>(5, hk, 128, 16), hk, tensor<int>(3, 4), span<int>(3), span<int>(starts), 4,
        nullptr, 1024, sums, sums, tensor<__half>(3, 8, 2, 128));
  };
  check_ok(call(2, 2, 4));
  check_refused(call(3, 2, 4), errc::shape_mismatch, "grid.y = 3");
  check_refused(call(2, 3, 4), errc::invalid_value, "hq % hk == 0");
  check_refused(call(2, 2, 3), errc::buffer_too_small, "grid.x + 1 = 4");
}

}  // namespace
