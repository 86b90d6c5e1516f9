// Checks that a buffer lies in one allocation that the stream's device can reach.
#pragma once

#include <gantry/impl/check/destination.hpp>
#include <gantry/impl/check/extent.hpp>
#include <gantry/impl/driver/held.hpp>
#include <gantry/impl/driver/host_memory.hpp>
#include <gantry/impl/driver/memory.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The likely cause of an address that the driver does not know.
GANTRY_DETAIL_COLD inline const char* why_unknown(std::uintptr_t address) {
  if (is_host_readable(address)) return "it is a host pointer, or was freed";
  if (address <= UINT32_MAX || address >= ~std::uintptr_t{INT32_MAX}) {
    return "it may have been cut to 32 bits, or be an offset from null";
  }
  return "it was freed, unless a kernel made it with new or malloc, which looks the same; pass "
         "such memory as gantry::unchecked(p)";
}

/// For a readable host address, on a device that reads pageable memory.
GANTRY_DETAIL_COLD inline status check_pageable(const call& made, int index, reach needed) {
  const std::uintptr_t address = made.buffer(index).address;
  if (needed.ahead > 1 && !is_host_readable(address + needed.ahead - 1)) {
    return refuse_argument(made, index, errc::buffer_too_small,
                           {"is host memory that ends before the ", needed.ahead, " bytes needed"});
  }
  if (needed.behind == 0 || is_host_readable(address - needed.behind)) return {};
  return refuse_argument(made, index, errc::buffer_too_small,
                         {"reaches ", needed.behind, " bytes back, out of its host memory"});
}

/// The driver does not know some valid pointers, so each such case is ruled out before refusing.
GANTRY_DETAIL_COLD inline status check_unknown(const call& made, int index, const destination& at,
                                               reach needed) {
  const std::uintptr_t address = made.buffer(index).address;
  const bool reads_pageable = at.device->reads_pageable != 0;
  if (reads_pageable && is_host_readable(address)) return check_pageable(made, index, needed);
  if (needed.ahead == 0) {
    allocation before;
    const cuda_result outcome = find_range(at.cuda, address - 1, before);
    if (outcome.failed()) return cuda_failure(made, outcome);
    if (before.kind != memory_kind::unknown) return {};
    if (reads_pageable && is_host_readable(address - 1)) return {};
  }
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  const cuda_result outcome = at.cuda.stream_capture(at.stream, &capture);
  if (outcome.failed()) return cuda_failure(made, outcome);
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE && capture_may_own(at.stream, address)) return {};

  return refuse_argument(
      made, index, errc::invalid_pointer,
      {"is ", address_text(address), ", which is not GPU memory; ", why_unknown(address)});
}

/// Some systems, such as WSL2, give registered and write-combined memory a second address, which is
/// the only one that a kernel can use.
GANTRY_DETAIL_COLD inline status check_pinned(const call& made, int index, const destination& at) {
  if (at.device->uses_host_addresses != 0 || at.device->reads_pageable != 0) return {};
  const std::uintptr_t address = made.buffer(index).address;
  const std::uintptr_t mapped = device_address(at.cuda, address);
  if (mapped == 0 || mapped == address) return {};
  return refuse_argument(
      made, index, errc::invalid_pointer,
      {"is ", address_text(address), ", which is pinned host memory that device ",
       at.device->ordinal, " sees at ", address_text(mapped),
       "; pass what cudaHostGetDevicePointer gives"});
}

GANTRY_DETAIL_COLD inline status refuse_overrun(const call& made, int index, reach needed,
                                                const allocation& memory,
                                                const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  if (needed.behind > buffer.address - memory.begin) {
    return refuse_argument(made, index, errc::buffer_too_small,
                           {"reaches ", needed.behind, " bytes back, but its allocation begins ",
                            buffer.address - memory.begin, " bytes before it"});
  }
  const auto room = static_cast<std::int64_t>(memory.end - buffer.address);
  const std::int64_t held = room / buffer.element_size;
  if (buffer.span.ahead != unstated) {
    return refuse_argument(made, index, errc::buffer_too_small,
                           {"spans ", size_text(buffer.span.ahead),
                            " elements, but its allocation ends after ", held});
  }
  const std::int64_t elements = declared_footprint(parameter, values).ahead;
  if (elements > held) return refuse_size(made, index, false, held, elements, values);
  return refuse_size(made, index, true, room, static_cast<std::int64_t>(needed.ahead), values);
}

GANTRY_DETAIL_SELDOM inline status check_memory(const call& made, int index, const destination& at,
                                                reach needed, const dimension_values& values) {
  const std::uintptr_t address = made.buffer(index).address;
  allocation memory = made.buffer(index).memory;
  if (memory.kind == memory_kind::unchecked) return {};
  if (memory.kind == memory_kind::unknown) {
    const cuda_result outcome = find_range(at.cuda, address, memory);
    if (outcome.failed()) return cuda_failure(made, outcome);
    if (memory.kind == memory_kind::unknown) return check_unknown(made, index, at, needed);
  }
  if (memory.kind == memory_kind::pinned) {
    if (status outcome = check_pinned(made, index, at); !outcome.ok()) return outcome;
  }
  if (memory.device == at.device->ordinal && needed.within(address, memory)) return {};
  if (const cuda_result outcome = find_kind(at.cuda, address, memory); outcome.failed()) {
    return cuda_failure(made, outcome);
  }
  if (memory.kind == memory_kind::device && memory.device != at.device->ordinal &&
      !is_reachable(at.cuda, address)) {
    return refuse_argument(made, index, errc::wrong_device,
                           {"is on device ", memory.device, ", but the stream is on device ",
                            at.device->ordinal, "; copy it there, or enable peer access"});
  }
  if (needed.within(address, memory)) return {};
  // Both sizes are below 2^63, as are addresses, so only the lower bound could wrap.
  const std::uintptr_t low = needed.behind < address ? address - needed.behind : 0;
  join_neighbours(at.cuda, address, low, address + needed.ahead, memory);
  if (needed.within(address, memory)) return {};
  return refuse_overrun(made, index, needed, memory, values);
}

}  // namespace detail
GANTRY_DETAIL_END
