// A stream that keeps launches instead of running them, to test launch code with no GPU.
#pragma once

#include <gantry/core/error.hpp>
#include <gantry/launcher/kernel.hpp>
#include <vector>

GANTRY_DETAIL_BEGIN

namespace detail {

struct recording_sink : launch_sink {
  /// Takes a call that passed its checks. `owner` keeps its signature alive, unless that is static.
  void (*keep)(recording_sink& self, const call& made, const config_data& config,
               const resource* owner);
};

}  // namespace detail

/// One launch that passed a recorder's checks, with a copy of its arguments.
class GANTRY_DETAIL_VISIBLE recorded_launch {
 public:
  GANTRY_DETAIL_HIDDEN recorded_launch(const detail::call& made, const detail::config_data& shape,
                                       const detail::resource* owner);
  GANTRY_DETAIL_COPYABLE(recorded_launch);

  /// The kernel's name, as the compiler spells it.
  GANTRY_DETAIL_HIDDEN const std::string& kernel() const { return kernel_; }
  GANTRY_DETAIL_HIDDEN const gantry::config& config() const { return config_; }
  GANTRY_DETAIL_HIDDEN int argument_count() const { return signature_->parameter_count; }

  /// What the kernel would have received at a position counted from 1. `T` is the parameter's
  /// type; any pointer type reads a buffer's address.
  template <class T, unsigned = detail::seen_here<T>()>
  GANTRY_DETAIL_THROWS T
  argument(int position, std::source_location where = std::source_location::current()) const {
    return try_argument<T>(position, where).value();
  }

  template <class T, unsigned = detail::seen_here<T>()>
  GANTRY_DETAIL_HIDDEN result<T> try_argument(
      int position, std::source_location where = std::source_location::current()) const {
    alignas(T) unsigned char copy[detail::size_of<T>()];
    status outcome = read(position, detail::type_of<T>, copy, where);
    if (!outcome.ok()) return outcome;
    return *std::launder(reinterpret_cast<T*>(copy));
  }

 private:
  GANTRY_DETAIL_HIDDEN const detail::type_description& type_at(int index) const {
    return *signature_->parameters[index].type;
  }

  GANTRY_DETAIL_HIDDEN status read(int position, const detail::type_description& wanted, void* out,
                                   std::source_location where) const;

  std::string kernel_;
  gantry::config config_;
  const detail::signature_description* signature_;
  detail::shared<const detail::resource> owner_;  ///< of a signature that is not static
  std::string bytes_;
};

/// Runs every check that needs no driver, with the limits common to all GPUs, and takes any
/// address as device memory. It executes nothing.
class GANTRY_DETAIL_VISIBLE recorder : private detail::recording_sink {
 public:
  GANTRY_DETAIL_HIDDEN recorder() : recording_sink{{}, record} {}
  recorder(const recorder&) = delete;
  recorder& operator=(const recorder&) = delete;
  GANTRY_DETAIL_HIDDEN ~recorder() = default;

  /// Valid while the recorder lives, from any thread. Its `native()` handle is null.
  GANTRY_DETAIL_HIDDEN gantry::stream stream() { return detail::stream_access::make(0, this); }

  /// In order, without refused launches and empty grids. Read it once all threads have launched.
  GANTRY_DETAIL_HIDDEN const std::vector<recorded_launch>& launches() const { return launches_; }

  GANTRY_DETAIL_HIDDEN void clear() {
    const detail::lock guard(mutex_);
    launches_.clear();
  }

 private:
  GANTRY_DETAIL_HIDDEN static void record(recording_sink& sink, const detail::call& made,
                                          const detail::config_data& shape,
                                          const detail::resource* owner);

  detail::mutex mutex_;
  std::vector<recorded_launch> launches_;
};

GANTRY_DETAIL_END
