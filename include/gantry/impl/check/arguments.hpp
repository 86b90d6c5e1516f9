// The one path that every launcher's arguments take.
#pragma once

#include <gantry/impl/check/buffer.hpp>
#include <gantry/impl/check/host_pointer.hpp>
#include <gantry/impl/check/number.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Numbers and host pointers come first, because extents read them, and a wrong one would otherwise
/// be reported as a wrong buffer.
inline status check_values(const call& made) {
  const parameter_description* parameters = made.signature.parameters;
  for (int i = made.signature.first_value; i < made.signature.parameter_count; ++i) {
    if (is_number(parameters[i].type->kind)) {
      if (status outcome = check_number(made, i); !outcome.ok()) return outcome;
    } else if (parameters[i].what == role::host &&
               !is_good_host_pointer(parameters[i], made.host(i))) {
      return refuse_host_pointer(made, i);
    }
  }
  return {};
}

inline status check_buffers(const call& made, const destination& at,
                            const dimension_values& values) {
  const parameter_description* parameters = made.signature.parameters;
  const int device = at.device != nullptr ? at.device->ordinal : 0;
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    if (!is_buffer(parameters[i].what)) continue;
    if (is_usual_buffer(parameters[i], made.buffer(i), device, values) &&
        has_declared_shape(parameters[i], made.buffer(i), values)) [[likely]]
      continue;
    if (status outcome = check_buffer(made, i, at, values); !outcome.ok()) return outcome;
  }
  return {};
}

struct debugged_work;
class enqueue_step;

/// What the dispatch does for a signature that has an `extension`; see dispatch/extended.hpp.
struct extended_checks {
  status (*check)(const call& made, const destination& at);
  status (*check_empty)(const call& made);
  status (*declare)(const call& made, config_data& config);
  status (*run_debugged)(const debugged_work& work, const enqueue_step& enqueue);
};

__attribute__((noinline)) inline status check_each_argument(const call& made,
                                                            const destination& at) {
  if (made.signature.extension != nullptr) return made.signature.extension().check(made, at);
  if (status outcome = check_values(made); !outcome.ok()) return outcome;
  return check_buffers(made, at, dimension_values(made));
}

GANTRY_DETAIL_INLINE status check_arguments(const call& made, const destination& at) {
  const bool is_usual =
      (at.device != nullptr && made.usual_on == at.device->ordinal) || made.usual_on == any_device;
  return is_usual ? status() : check_each_argument(made, at);
}

}  // namespace detail
GANTRY_DETAIL_END
