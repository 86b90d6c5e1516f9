// The specialisations behind one launcher, and the launch of the one that a call satisfies.
#pragma once

#include <gantry/impl/dispatch/dispatch.hpp>
#include <gantry/triton/supply.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// The grid of a Triton launch, in programs. Of a config it takes only `as_declared`, or what
/// `cover` makes, whose second number is then the items of one program; a launch refuses any other.
struct program_grid : grid_shape {
  template <class X>
  constexpr program_grid(X programs) : grid_shape(programs) {}
  template <class X, class Y, class Z = int>
  constexpr program_grid(X width, Y height, Z depth = 1) : grid_shape(width, height, depth) {}
  constexpr program_grid(const config& whole)
      : grid_shape(data_of(whole).grid.x, data_of(whole).grid.y, data_of(whole).grid.z),
        says_more(!is_only_grid(data_of(whole))),
        is_declared(data_of(whole).is_declared) {}

  bool says_more = false;
  bool is_declared = false;

 private:
  static constexpr bool is_only_grid(const config_data& data) {
    const bool covers = data.covers && data.block.x > 0 && data.block.y > 0 && data.block.z > 0;
    return (covers || data.is_declared) && data.shared_bytes == 0 && data.attribute_count == 0 &&
           !data.has_cluster && !data.cooperative && !data.dependent;
  }
};

struct triton_set final : resource {
  /// Keeps the most specialised first, and otherwise the order of arrival.
  void add(const shared<triton_variant>& added) {
    const auto precedes = [&](const triton_variant& other) {
      const int lead = added->specialised_bits() - other.specialised_bits();
      return lead != 0 ? lead > 0 : is_preferred(added->target, other.target);
    };
    evidence = least(evidence, added->evidence);
    if (!variants.empty() && variants[0]->target != added->target) has_several_targets = true;
    if (added->has_tensors || added->has_scratch) added->steps = &supplying;
    auto place = variants.begin();
    while (place != variants.end() && !precedes(**place)) ++place;
    variants.insert(place, added);
  }

  std::vector<shared<triton_variant>> variants;
  bool has_several_targets = false;
  evidence_level evidence = evidence_level::types;
};

/// Of the stream's device. It stays 0 for a recorder, which may take any architecture, and after a
/// failure, which the launch itself then reports.
__attribute__((noinline)) inline std::uint32_t capability_of(stream on) {
  destination at(stream_access::handle(on));
  if (enter(on, at).failed() || at.is_recorded) return 0;
  return static_cast<std::uint32_t>(at.device->architecture());
}

GANTRY_DETAIL_INLINE const triton_variant* first_satisfied(const triton_set& set,
                                                           std::uint32_t capability,
                                                           void* const* arguments) {
  for (const shared<triton_variant>& variant : set.variants) {
    std::uint64_t wrong = 0;
    for (const triton_guard& guard : variant->guards) wrong |= guard.wrong_bits(arguments);
    if (wrong == 0 && (capability == 0 || runs_on(variant->target, capability))) return &*variant;
  }
  return nullptr;
}

/// For a call that satisfies none: the specialisation whose refusal asks for the least change.
GANTRY_DETAIL_COLD inline const triton_variant& nearest(const triton_set& set,
                                                        std::uint32_t capability,
                                                        void* const* arguments) {
  const triton_variant* best = &*set.variants[0];
  std::uint64_t least_distance = UINT64_MAX;
  for (const shared<triton_variant>& variant : set.variants) {
    std::uint64_t distance =
        capability == 0 || runs_on(variant->target, capability) ? 0 : 1ULL << 40;
    for (const triton_guard& guard : variant->guards) {
      if (guard.wrong_bits(arguments) != 0) distance += guard.is_fold() ? 1U << 20 : 1U;
    }
    if (distance > least_distance) continue;
    least_distance = distance;
    best = &*variant;
  }
  return *best;
}

GANTRY_DETAIL_COLD inline status refuse_fold(const call& made, const triton_guard& guard) {
  const parameter_description& parameter = made.signature.parameters[guard.argument];
  if (is_buffer(parameter.what)) {
    return refuse_argument(made, guard.argument, errc::invalid_value,
                           {"is a buffer, but the kernel was compiled for None; pass nullptr"});
  }
  const auto value = [&](std::uint64_t bits) {
    return integer_text(integer_value(bits, parameter.type->kind));
  };
  if (made.number(guard.argument).overflowed) return refuse_overflow(made, guard.argument);
  return refuse_argument(made, guard.argument, errc::invalid_value,
                         {"is ", value(made.number(guard.argument).bits), ", but was folded to ",
                          value(guard.expected), " when the kernel was compiled"});
}

/// Refuses what the usual checks would let pass: a folded argument's value, and the alignment of an
/// unchecked pointer that only a prototype describes.
GANTRY_DETAIL_COLD inline status check_guards(const call& made, const triton_variant& variant) {
  for (const triton_guard& guard : variant.guards) {
    if (guard.wrong_bits(made.arguments) == 0) continue;
    if (guard.is_fold()) return refuse_fold(made, guard);
    if (made.signature.parameters[guard.argument].what == role::pointer &&
        made.buffer(guard.argument).memory.kind == memory_kind::unchecked) {
      return refuse_alignment(made, guard.argument);
    }
  }
  return {};
}

GANTRY_DETAIL_COLD inline status refuse_config(const call& made) {
  return refuse(made, errc::invalid_block,
                {"takes a grid alone, because Triton fixed its block, shared memory and ",
                 "attributes; pass gantry::grid(...), or gantry::cover(n, BLOCK) with BLOCK > 0"});
}

/// `arguments` and `usual_on` are as in `call`, for the caller's signature. The arguments are
/// followed by `hidden_pointers` pointers to zero.
GANTRY_DETAIL_HOT __attribute__((noinline)) inline status run_triton(const triton_set& set,
                                                                     stream on,
                                                                     const program_grid& programs,
                                                                     void** arguments, int usual_on,
                                                                     std::source_location where) {
  std::uint32_t capability = 0;
  if (set.has_several_targets && !is_empty(programs)) [[unlikely]]
    capability = capability_of(on);
  const triton_variant* satisfied = first_satisfied(set, capability, arguments);
  const triton_variant& variant =
      satisfied != nullptr ? *satisfied : nearest(set, capability, arguments);

  config_data shape = variant.shape;
  shape.grid = programs;
  if (programs.is_declared) [[unlikely]] {
    shape.grid = data_of(as_declared).grid;
    status outcome = declare({variant, variant.tightened, arguments, where}, shape.block, shape);
    if (!outcome.ok()) return outcome;
    usual_on = unusual;
  }
  // A descriptor's formulas count programs, and the driver counts blocks.
  alignas(config_data) unsigned char room[sizeof(config_data)];
  const config_data* in_programs = &shape;
  if (shape.has_cluster) [[unlikely]] {
    in_programs = new (room) config_data(shape);
    shape.grid = {saturated_product(shape.grid.x, shape.cluster.x),
                  saturated_product(shape.grid.y, shape.cluster.y),
                  saturated_product(shape.grid.z, shape.cluster.z)};
  }
  void* gathered[max_triton_parameters];
  void** parameters = variant.takes_in_order ? arguments : variant.gather(arguments, gathered);
  if (satisfied == nullptr || !variant.keeps_usual(arguments)) usual_on = unusual;
  const kernel_call made = {{variant, variant.tightened, arguments, where, usual_on, in_programs},
                            shape,
                            parameters,
                            &variant};

  if (programs.says_more) return refuse_config(made);
  if (satisfied == nullptr && !is_empty(shape.grid)) {
    if (status outcome = check_guards(made, variant); !outcome.ok()) return outcome;
  }
  return dispatch(made, on);
}

template <class Signature>
GANTRY_DETAIL_INLINE status run_triton(const triton_set& set, stream on,
                                       const program_grid& programs, void* const* arguments,
                                       std::source_location where) {
  constexpr int count = parameters_of<Signature>::size;
  void* padded[count + hidden_pointers];
  __builtin_memcpy(static_cast<void*>(padded), static_cast<const void*>(arguments),
                   count * sizeof(void*));
  for (int i = 0; i < hidden_pointers; ++i)
    padded[count + i] = const_cast<std::uint64_t*>(&zero_parameter);
  if constexpr (description_of<Signature>.field_count != 0) {
    padded[count] = arguments[count];
    return run_triton(set, on, programs, padded, unusual, where);
  } else {
    return run_triton(set, on, programs, padded, usual_device<Signature>(padded), where);
  }
}

}  // namespace detail
GANTRY_DETAIL_END
