// How many blocks of a kernel fit on one multiprocessor.
#pragma once

#include <gantry/impl/body.hpp>
#include <gantry/impl/check/fit.hpp>
#include <gantry/impl/dispatch/placement.hpp>
#include <gantry/impl/dispatch/sinks.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// CUDA answers 0, with no error, for a block that cannot run, and a grid of 0 launches nothing.
/// So this makes a launch's checks and opt-in first, and refuses what that launch would.
GANTRY_DETAIL_COLD GANTRY_DETAIL_BODY result<int> occupancy_of(const kernel& code, stream on,
                                                               const axes& block,
                                                               std::int64_t shared_bytes,
                                                               std::source_location where) {
  const axes one_cluster = code.required_cluster.x != 0 ? code.required_cluster : axes{};
  const config_data config = {one_cluster, block, {}, shared_bytes};
  const signature_description no_parameters;
  const kernel_call made = {{code, no_parameters, nullptr, where}, config, nullptr};
  if (status outcome = check_config(made); !outcome.ok()) return outcome;

  destination at(stream_access::handle(on));
  cuda_result asked = enter(on, at);
  if (asked.failed()) return cuda_failure(made, asked);
  if (at.is_recorded) return 1;
  const placement* placed = code.placements.find(at.context.id());
  if (placed == nullptr) {
    status outcome = place_kernel(made, at.cuda, at.context.id(), placed);
    if (!outcome.ok()) return outcome;
  }
  if (block.volume() > placed->max_threads) return refuse_block(made, *placed);
  if (status outcome = fit_shared(made, at.cuda, *placed); !outcome.ok()) return outcome;

  int blocks = 0;
  asked = at.cuda.resident_blocks(&blocks, placed->function, resident_threads(made),
                                  static_cast<std::size_t>(shared_bytes));
  if (asked.failed()) return cuda_failure(made, asked);
  if (blocks > 0) return blocks;
  return refuse_threads(made, {"no such block fits a multiprocessor of device ", at.device->ordinal,
                               " with ", shared_bytes, " bytes of dynamic shared memory"});
}

}  // namespace detail
GANTRY_DETAIL_END
