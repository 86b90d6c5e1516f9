// The outcome of a call: success, or what was refused, where and why.
#pragma once

#include <driver_types.h>

#include <gantry/core/shared.hpp>
#include <gantry/core/text.hpp>
#include <source_location>
#include <string>
#include <string_view>

GANTRY_DETAIL_BEGIN

/// What went wrong. Values never change; later releases may add more.
enum class GANTRY_DETAIL_VISIBLE errc {
  ok = 0,
  invalid_grid = 1,           ///< negative, or past an axis's limit
  invalid_block = 2,          ///< empty, or more threads than the kernel can have
  invalid_shared_memory = 3,  ///< more than the device has for this kernel
  invalid_cluster = 4,        ///< does not divide the grid, or the kernel or device forbids it
  invalid_value = 5,          ///< a scalar that does not fit its type or breaks its contract
  null_pointer = 6,           ///< null where the descriptor needs a buffer
  invalid_pointer = 7,        ///< host, freed or truncated
  wrong_device = 8,           ///< memory that the stream's device cannot reach
  misaligned = 9,             ///< an address or stride that is no multiple of what is needed
  buffer_too_small = 10,      ///< fewer elements or bytes than the kernel will use
  shape_mismatch = 11,        ///< other extents or strides than the descriptor's
  invalid_kernel = 12,        ///< not a kernel, or no code for this device
  unsupported = 13,           ///< the device, the driver or a wrapped library cannot do this
  no_driver = 14,             ///< no CUDA driver, or no GPU
  earlier_fault = 15,         ///< earlier work destroyed the context; this call is not the cause
  cuda_failure = 16,          ///< any other CUDA error; see `cuda_code()`
  callee_threw = 17,          ///< a host function threw an exception
  earlier_error = 18,         ///< a host function took an error that was pending before its call
  kernel_fault = 19,          ///< the GPU faulted; `kernel()` is set if the launch is known

  unreadable_file = 20,     ///< missing, not permitted, not a regular file, or over the size limit
  invalid_file = 21,        ///< empty, truncated, corrupt or of the wrong kind
  name_not_found = 22,      ///< the file has no such kernel or function, or hides it
  ambiguous_name = 23,      ///< the name and the signature fit several entries equally
  signature_mismatch = 24,  ///< the signature disagrees with the compiled code
  wrong_architecture = 25,  ///< the file has no code that this GPU can run
  unreadable_code = 26,     ///< only the driver can read the code
  insufficient_evidence = 27,  ///< less could be compared than the caller demands

  wrong_stream = 28,   ///< a host function worked on a default stream instead of its own
  out_of_bounds = 29,  ///< the mode "bounds" saw a kernel make a bad access, and skipped it
  foreign_work = 30,   ///< a replay's body used CUDA in a way that cannot keep its order

  wrong_dtype = 40,  ///< a tensor holds other elements than the parameter
  read_only = 41,    ///< a DLPack tensor that may not be written, for an output
};

namespace detail {

/// What a message is about. `argument` counts from 1, and 0 means the call as a whole.
struct subject {
  std::string_view kernel = {};
  std::source_location where = {};
  int argument = 0;
  std::string_view parameter = {};
};

/// Owns all its text, so a failure outlives the library that reported it.
struct failure final : counted {
  errc code = errc::ok;
  cudaError_t cuda_code = cudaSuccess;
  int argument = 0;
  unsigned line = 0;
  std::string kernel, parameter, file, message;
  std::string reason;  ///< the message without its subject and line
};

struct status_access;

}  // namespace detail

/// What every `try_` call returns. Success allocates nothing, and copies never throw.
class [[nodiscard]] GANTRY_DETAIL_VISIBLE status {
 public:
  /// Success.
  GANTRY_DETAIL_HIDDEN status() = default;
  GANTRY_DETAIL_HIDDEN explicit status(const detail::failure* failure) : failure_(failure) {}
  GANTRY_DETAIL_HIDDEN status(const status&) = default;
  GANTRY_DETAIL_HIDDEN status(status&& other) noexcept { failure_.swap(other.failure_); }
  GANTRY_DETAIL_INLINE ~status() = default;
  /// Returns nothing, because nvcc would take an unused `status&` for an ignored outcome.
  // NOLINTNEXTLINE(misc-unconventional-assign-operator)
  GANTRY_DETAIL_HIDDEN void operator=(status other) noexcept { failure_.swap(other.failure_); }

  GANTRY_DETAIL_HIDDEN bool ok() const { return !failure_; }
  GANTRY_DETAIL_HIDDEN errc code() const { return ok() ? errc::ok : failure_->code; }
  /// CUDA's own code, or `cudaSuccess` when gantry itself refused the call.
  GANTRY_DETAIL_HIDDEN cudaError_t cuda_code() const {
    return ok() ? cudaSuccess : failure_->cuda_code;
  }
  /// One sentence for a person; empty on success.
  GANTRY_DETAIL_HIDDEN std::string message() const {
    return ok() ? std::string() : failure_->message;
  }
  /// The kernel's name.
  GANTRY_DETAIL_HIDDEN std::string kernel() const {
    return ok() ? std::string() : failure_->kernel;
  }
  /// The refused argument's position, from 1 after the config; 0 if no argument is at fault.
  GANTRY_DETAIL_HIDDEN int argument() const { return ok() ? 0 : failure_->argument; }
  /// That parameter's name in the descriptor, if there is one.
  GANTRY_DETAIL_HIDDEN std::string parameter() const {
    return ok() ? std::string() : failure_->parameter;
  }
  /// The caller's file and line.
  GANTRY_DETAIL_HIDDEN std::string file() const { return ok() ? std::string() : failure_->file; }
  GANTRY_DETAIL_HIDDEN unsigned line() const { return ok() ? 0 : failure_->line; }

 private:
  friend struct detail::status_access;
  detail::shared<const detail::failure> failure_;
};

namespace detail {

struct status_access {
  /// Requires a status that is not ok.
  static const failure& of(const status& failed) { return *failed.failure_; }
  /// Requires, too, that no copy of it has been handed out.
  static failure& to_finish(status& failed) { return const_cast<failure&>(*failed.failure_); }
};

/// Ends the first line of a message with " (<file>:<line>)", unless the line is 0.
void set_line(failure& made, std::string_view path, unsigned line);

/// Makes "gantry: <kernel>: argument <n> '<name>' <reason> (<file>:<line>)".
status fail(errc code, const subject& about, pieces reason, cudaError_t cuda_code = cudaSuccess);

/// The same failure at another line, and under another kernel's name if one is given.
status restated(const status& failed, std::source_location where, std::string_view kernel = {},
                pieces more = {});

}  // namespace detail
GANTRY_DETAIL_END
