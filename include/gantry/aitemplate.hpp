// Runs models compiled by AITemplate, with the checks that they lack. See
// docs/reference/aitemplate.md.
#pragma once

// clang-format off
#include <launch.hpp>  // first, since it names a toolkit that is too old
// clang-format on

#include <array>
#include <gantry/aitemplate/constants.hpp>
#include <gantry/aitemplate/descriptor.hpp>
#include <gantry/aitemplate/run.hpp>
#include <span>

GANTRY_DETAIL_BEGIN
namespace aitemplate {

struct GANTRY_DETAIL_VISIBLE options {
  /// How many runs may be in flight, from 1 to 256. Each has its own intermediate tensors, and a
  /// call waits for the oldest run when all are busy.
  int runtimes = 2;
};

template <class Signature>
class GANTRY_DETAIL_VISIBLE model;

/// The shapes that a run gives its outputs. They are known when the call returns.
template <class Signature>
class GANTRY_DETAIL_VISIBLE output_shapes {
 public:
  GANTRY_DETAIL_HIDDEN output_shapes() = default;

  /// The extents of the output of that name, as a `std::array` of `int64_t`.
  template <parameter_name Name>
  GANTRY_DETAIL_INLINE auto of() const {
    constexpr int index =
        detail::ait::find_output(detail::description_of<Signature>, Name.detail_view());
    static_assert(index >= 0, "gantry: the descriptor has no output of this name");
    constexpr int rank = index < 0 ? 0 : detail::description_of<Signature>.parameters[index].rank;
    const std::span<const std::int64_t> found =
        (*this)[detail::ait::outputs_before(detail::description_of<Signature>, index)];
    std::array<std::int64_t, std::size_t{rank}> made = {};
    for (std::size_t axis = 0; axis < found.size(); ++axis) made[axis] = found[axis];
    return made;
  }

  /// The number of outputs.
  GANTRY_DETAIL_HIDDEN static constexpr int size() { return count; }

  /// The extents of an output, counted from 0 among the descriptor's outputs. Valid while this is.
  GANTRY_DETAIL_HIDDEN std::span<const std::int64_t> operator[](int output) const {
    return {extents_[output].at,
            detail::ait::output_rank(detail::description_of<Signature>, output)};
  }

 private:
  friend class model<Signature>;
  static constexpr int count = detail::ait::outputs_before(detail::description_of<Signature>,
                                                           detail::parameters_of<Signature>::size);
  detail::ait::extents extents_[count > 0 ? std::size_t{count} : 1] = {};
};

/// Called as `(stream, constants...)`, it sets all of them or none, and waits for the device.
/// The model keeps their addresses, so the buffers must outlive its last run.
template <class Constants>
class GANTRY_DETAIL_VISIBLE constant_setter
    : public detail::call_operators<constant_setter<Constants>, status, detail::list<>,
                                    detail::parameters_of<Constants>> {
 public:
  /// For Python, which then holds on to the tensors.
  using detail_keeps_buffers = void;

  GANTRY_DETAIL_COPYABLE(constant_setter);

 private:
  friend class constant_setter::call_operators;
  template <class Signature>
  friend class model;

  GANTRY_DETAIL_HIDDEN explicit constant_setter(detail::ait::instance& loaded) : loaded_(&loaded) {}

  GANTRY_DETAIL_HIDDEN status run(stream on, void** arguments, std::source_location where) const {
    return detail::ait::set_constants(*loaded_, detail::description_of<Constants>, on, arguments,
                                      where);
  }

  detail::shared<detail::ait::instance> loaded_;
};

/// Called as `(stream, arguments...)`, from any thread; returns the `output_shapes`. Copies share
/// one loaded model, which the last of them frees.
template <class Signature>
class GANTRY_DETAIL_VISIBLE model
    : public detail::call_operators<model<Signature>, result<output_shapes<Signature>>,
                                    detail::list<>, detail::parameters_of<Signature>> {
 public:
  /// Use `load`.
  GANTRY_DETAIL_HIDDEN explicit model(detail::ait::instance& loaded) : loaded_(&loaded) {}
  GANTRY_DETAIL_COPYABLE(model);

  /// `types`, or `none` for a model that was loaded on a recorder's stream.
  GANTRY_DETAIL_HIDDEN evidence_level evidence() const {
    return loaded_->is_dry ? evidence_level::none : evidence_level::types;
  }

  /// The launcher that sets the constants which this descriptor names.
  template <class Constants>
  GANTRY_DETAIL_INLINE constant_setter<Constants> constants() const {
    static_cast<void>(detail::ait::is_model_signature<Constants, false>());
    return constant_setter<Constants>(*loaded_);
  }

  /// Sets one constant by a run-time name, to a `tensor_view`, `device_span` or `device_buffer`.
  template <class Buffer>
  GANTRY_DETAIL_THROWS GANTRY_DETAIL_INLINE void set_constant(
      stream on, std::string_view name, const Buffer& buffer,
      std::source_location where = std::source_location::current()) const {
    detail::require(try_set_constant(on, name, buffer, where));
  }

  template <class Buffer>
  GANTRY_DETAIL_INLINE status
  try_set_constant(stream on, std::string_view name, const Buffer& buffer,
                   std::source_location where = std::source_location::current()) const {
    static_assert(detail::ait::sized_buffer<Buffer>,
                  "gantry: a constant set by name is a tensor_view, device_span or device_buffer");
    if constexpr (detail::ait::sized_buffer<Buffer>) {
      using detail::argument_of;
      using element = std::remove_cvref_t<decltype(*buffer.data())>;
      return detail::ait::set_named_constant(
          *loaded_, detail::description_of<signature<in<"value", element>>>, on, name,
          argument_of(buffer), where);
    }
    return {};
  }

 private:
  friend class model::call_operators;

  GANTRY_DETAIL_HIDDEN result<output_shapes<Signature>> run(stream on, void** arguments,
                                                            std::source_location where) const {
    constexpr auto count = std::size_t{detail::parameters_of<Signature>::size} + 1;
    output_shapes<Signature> made;
    detail::ait::extents given[count];
    detail::ait::tensor tensors[count];
    std::int64_t* shapes[count];
    const detail::ait::run_storage room = {given, made.extents_, tensors, shapes};
    status outcome = detail::ait::run(*loaded_, on, arguments, where, room);
    if (!outcome.ok()) return outcome;
    return made;
  }

  detail::shared<detail::ait::instance> loaded_;
};

/// `load`'s non-throwing form.
template <class Signature>
result<model<Signature>> try_load(stream on, const detail::file_path& path, options chosen = {},
                                  std::source_location where = std::source_location::current()) {
  static_cast<void>(detail::ait::is_model_signature<Signature, true>());
  detail::shared<detail::ait::instance> loaded;
  status outcome = detail::ait::load(on, path.text, detail::description_of<Signature>,
                                     chosen.runtimes, where, loaded);
  if (!outcome.ok()) return outcome;
  return model<Signature>(*loaded);
}

/// Sets up the model in a shared library on the stream's device, where all its runs will be, and
/// verifies the descriptor against it. Waits for the device.
template <class Signature>
GANTRY_DETAIL_THROWS model<Signature> load(
    stream on, const detail::file_path& path, options chosen = {},
    std::source_location where = std::source_location::current()) {
  return try_load<Signature>(on, path, chosen, where).value();
}

}  // namespace aitemplate
GANTRY_DETAIL_END
