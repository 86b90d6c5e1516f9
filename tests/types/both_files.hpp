// Calls that one file makes with the opt-in headers, and another without them.
#pragma once

#include <thrust/device_ptr.h>

#include <cuda/std/span>
#include <gantry/embedded/parameters.hpp>

#include "support/stand_ins.hpp"

/// Only one of the files declares it equivalent to `__half`, as <gantry/torch.hpp> does `at::Half`.
struct alignas(2) library_half {
  std::uint16_t bits;
};

struct pointer_and_length {
  float* first;
  std::size_t length;
};

struct holds_half {
  library_half* first;
};

void takes_half(library_half value, library_half* buffer);
void takes_half_on(library_half value, cudaStream_t on);

/// Makes the calls, and checks that each argument arrives as it was given.
static void check_calls_of_this_file() {
  using namespace gantry_test;
  gantry::recorder dry;
  float* const address = somewhere();

  gantry::launch<takes<thrust::device_ptr<float>>>(dry.stream(), one_warp,
                                                   thrust::device_ptr<float>(address));
  CHECK(dry.launches().back().argument<thrust::device_ptr<float>>(1).get() == address);

  described<gantry::embedded::untyped<"all", 16>, gantry::embedded::untyped<"first", 8>>(
      dry.stream(), one_warp, cuda::std::span<float>(address, 5),
      thrust::device_ptr<float>(address));
  CHECK(dry.launches().back().argument<pointer_and_length>(1).length == 5);

  // Whatever follows the value would read as an overflow, were the value taken for a number.
  library_half values[8];
  for (library_half& each : values) each = {0x3c01};
  gantry::launch<takes_half>(dry.stream(), one_warp, values[0], somewhere<library_half>());
  CHECK(dry.launches().back().argument<library_half>(1).bits == 0x3c01);
  described<gantry::scalar<"p", holds_half,
                           gantry::field<gantry::out<"y", library_half>, &holds_half::first>>>(
      dry.stream(), one_warp,
      gantry::with_buffers(holds_half{somewhere<library_half>()},
                           gantry::device_span(somewhere<library_half>(), 4)));
  gantry::launch<takes<cuda::std::span<float>>>(dry.stream(), one_warp,
                                                cuda::std::span<float>(address, 5));
  CHECK(dry.launches().back().argument<pointer_and_length>(1).length == 5);
  gantry::host_function<takes_half_on>(dry.stream(), values[0]);
  CHECK(dry.launches().back().argument<library_half>(1).bits == 0x3c01);
}

void check_calls_without_headers();
