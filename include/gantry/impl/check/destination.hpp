// Where a call will run, as far as that has been found out.
#pragma once

#include <gantry/impl/driver/context.hpp>
#include <gantry/impl/driver/device.hpp>
#include <gantry/launcher/kernel.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// A config in the driver's terms. It points into itself, so it stays where it is made.
struct driver_config : CUlaunchConfig {
  CUlaunchAttribute storage[4 + max_attributes];

  driver_config() {}  // NOLINT(modernize-use-equals-default): the attributes are not zeroed
  driver_config(const driver_config&) = delete;
  driver_config& operator=(const driver_config&) = delete;

  CUlaunchAttributeValue& add(CUlaunchAttributeID id) {
    CUlaunchAttribute& added = storage[numAttrs++];
    added = {};
    added.id = id;
    attrs = storage;
    return added.value;
  }
};

/// Once the stream's context is entered, it stays current while this lives.
struct destination {
  GANTRY_DETAIL_INLINE explicit destination(CUstream on)
      : cuda(driver()), stream(on), context(cuda) {}

  const driver_table& cuda;
  CUstream stream;
  stream_context context;
  /// While this is null, only the checks that need no driver are made.
  const device_facts* device = nullptr;
  bool is_recorded = false;  ///< nothing will run, so no device is needed

  // Of a kernel.
  const placement* placed = nullptr;
  driver_config config;
};

}  // namespace detail
GANTRY_DETAIL_END
