// The launcher of a kernel.
#pragma once

#include <gantry/launcher/call_operators.hpp>
#include <gantry/launcher/kernel.hpp>
#include <gantry/launcher/usual.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

template <class Signature>
GANTRY_DETAIL_INLINE status submit_kernel([[maybe_unused]] const kernel& code,
                                          [[maybe_unused]] const resource* owner,
                                          [[maybe_unused]] stream on,
                                          [[maybe_unused]] const config& shape,
                                          [[maybe_unused]] void** arguments,
                                          [[maybe_unused]] std::source_location where) {
  if constexpr (is_device_pass) {
    __builtin_unreachable();
  } else {
    // A copy, if the descriptor may complete it.
    std::conditional_t<description_of<Signature>.needs_config(), config_data, const config_data&>
        data = data_of(shape);
    return submit(kernel_call{make_call<Signature>(code, arguments, where, &data), data, arguments,
                              owner, attributes_of(shape)},
                  on);
  }
}

}  // namespace detail

/// Called as `(stream, config, arguments...)`, from any thread. It is cheap to copy.
/// `Signature` is a function type or a descriptor.
template <class Signature>
class GANTRY_DETAIL_VISIBLE launcher
    : public detail::call_operators<launcher<Signature>, status, detail::list<config>,
                                    detail::parameters_of<Signature>> {
 public:
  /// For Python.
  using detail_signature = Signature;

  /// Use `launch` or `launcher_for`. `owner` keeps `code` alive, unless it is static.
  GANTRY_DETAIL_HIDDEN constexpr explicit launcher(const detail::kernel& code,
                                                   evidence_level evidence = evidence_level::types,
                                                   const detail::resource* owner = nullptr)
      : code_(&code), owner_(owner), evidence_(evidence) {}
  GANTRY_DETAIL_COPYABLE(launcher, constexpr);

  /// How much of the signature was compared with the kernel's code.
  GANTRY_DETAIL_HIDDEN constexpr evidence_level evidence() const { return evidence_; }

  /// How many such blocks one multiprocessor of the stream's device holds at once; never 0. It
  /// opts in to the shared memory first, as a launch does. For a recorder it is 1.
  template <class Bytes = int>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE int occupancy(
      stream on, detail::block_shape threads, Bytes shared_bytes = 0,
      std::source_location where = std::source_location::current()) const {
    return try_occupancy(on, threads, shared_bytes, where).value();
  }
  template <class Bytes = int>
  GANTRY_DETAIL_INLINE result<int> try_occupancy(
      stream on, detail::block_shape threads, Bytes shared_bytes = 0,
      std::source_location where = std::source_location::current()) const {
    return detail::occupancy_of(*code_, on, threads, detail::to_count(shared_bytes), where);
  }

 private:
  friend class launcher::call_operators;

  GANTRY_DETAIL_INLINE status run(stream on, const config& shape, void** arguments,
                                  std::source_location where) const {
    return detail::submit_kernel<Signature>(*code_, owner_.get(), on, shape, arguments, where);
  }

  const detail::kernel* code_;
  detail::shared<const detail::resource> owner_;
  evidence_level evidence_;
};

GANTRY_DETAIL_END
