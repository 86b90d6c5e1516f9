// The dispatch's steps for a signature with fields, formulas, demands or `no_alias`.
#pragma once

#include <gantry/impl/check/arguments.hpp>
#include <gantry/impl/check/demands.hpp>
#include <gantry/impl/check/fields.hpp>
#include <gantry/impl/check/overlap.hpp>
#include <gantry/impl/debug/interface.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// An argument that is no buffer gives no dimension a value, so it is blamed before any demand.
GANTRY_DETAIL_COLD inline status first_cause(const call& made, const status& failed) {
  for (int i = 0; i < made.signature.parameter_count; ++i) {
    if (is_buffer(made.signature.parameters[i].what) && is_refused(made.buffer(i))) {
      return refuse_unconverted(made, i);
    }
  }
  return failed;
}

template <class Check>
status check_with_fields(const call& made, const Check& check) {
  return with_flat_fields(made, [&](const call& flat) {
    const status outcome = check(flat);
    return outcome.ok() ? status() : first_cause(flat, outcome);
  });
}

inline status check_flat(const call& made, const destination& at) {
  if (status outcome = check_values(made); !outcome.ok()) return outcome;
  const signature_description& signature = made.signature;
  const dimension_values values(made);
  if (status outcome = check_demands(made, values, false); !outcome.ok()) return outcome;
  for (int i = 0; signature.has_formulas && i < signature.parameter_count; ++i) {
    if (!is_buffer(signature.parameters[i].what)) continue;
    if (status outcome = check_formulas(made, i, values); !outcome.ok()) return outcome;
  }
  if (status outcome = check_buffers(made, at, values); !outcome.ok()) return outcome;
  for (int i = 0; i < signature.parameter_count; ++i) {
    if (!signature.parameters[i].has(contract_kind::no_alias)) continue;
    if (status outcome = check_no_alias(made, i, values); !outcome.ok()) return outcome;
  }
  return {};
}

/// A grid that is worked out from a small negative size is empty, and must not pass for no work.
inline status check_flat_empty(const call& made) {
  const dimension_values values(made);
  for (int i = 0; made.signature.has_demand(demand::grid_x) && i < made.signature.parameter_count;
       ++i) {
    const std::int64_t size = declared_footprint(made.signature.parameters[i], values).ahead;
    if (size < 0 && size != unstated) return refuse_size(made, i, false, 0, size, values);
  }
  return check_demands(made, values, true);
}

GANTRY_DETAIL_BODY const extended_checks& extended() {
  static constexpr extended_checks all = {
      [](const call& made, const destination& at) {
        return check_with_fields(made, [&](const call& flat) { return check_flat(flat, at); });
      },
      [](const call& made) { return check_with_fields(made, check_flat_empty); },
      [](const call& made, config_data& config) {
        return check_with_fields(made,
                                 [&](const call& flat) { return declare_config(flat, config); });
      },
      [](const debugged_work& work, const enqueue_step& enqueue) {
        return with_flat_fields(work.made, [&](const call& flat) {
          return run_debugged({flat, work.stream, work.context, work.config}, enqueue);
        });
      }};
  return all;
}

}  // namespace detail
GANTRY_DETAIL_END
