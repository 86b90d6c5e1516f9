// Whether buffers share memory, for `no_alias`. Slices of one tensor may interleave and share none,
// so it is not enough to compare their ranges.
#pragma once

#include <gantry/impl/check/extent.hpp>
#include <gantry/launcher/fields.hpp>

GANTRY_DETAIL_BEGIN
namespace detail {

/// Asks whether whole multiples of some steps, each up to a limit, add up to a distance.
class step_sum {
 public:
  void add(wide_int step, wide_int most) {
    if (step <= 0 || most <= 0) return;
    int at = 0;
    while (at < count_ && terms_[at].step > step) ++at;
    if (at == count_ || terms_[at].step != step) {
      for (int i = count_++; i > at; --i) terms_[i] = terms_[i - 1];
      terms_[at] = {step, 0};
    }
    terms_[at].most += most;
  }

  /// The problem is hard in general. After a bounded search it says no, to raise no false alarm.
  bool reaches(wide_int distance, int first = 0) {
    if (first == count_) return distance == 0;
    wide_int rest = 0;
    for (int i = first + 1; i < count_; ++i) rest += terms_[i].step * terms_[i].most;
    const auto [step, most] = terms_[first];
    if (distance < 0 || distance > rest + step * most) return false;
    wide_int times = distance / step < most ? distance / step : most;
    for (; times >= 0 && distance - times * step <= rest && tries_-- > 0; --times) {
      if (reaches(distance - times * step, first + 1)) return true;
    }
    return false;
  }

 private:
  struct term {
    wide_int step, most;
  };
  term terms_[2 * max_rank + 1] = {};  ///< the largest step first
  int count_ = 0;
  int tries_ = 10000;
};

/// The bytes that a kernel may use of one buffer: `width` of them at each point of a lattice.
struct lattice {
  wide_int lowest = 0;
  wide_int span = 0;  ///< from `lowest` to the end; 0 if it uses none
  std::int64_t width = 0;
  int rank = 0;
  std::int64_t steps[max_rank] = {};  ///< in bytes, and not negative
  std::int64_t lasts[max_rank] = {};  ///< the last index on each axis

  void add_axis(std::int64_t extent, std::int64_t stride) {
    if (extent == 1) return;
    steps[rank] = saturated_product(stride < 0 ? -stride : stride, width);
    lasts[rank] = extent - 1;
    if (stride < 0) lowest -= wide_int{steps[rank]} * lasts[rank];
    span += wide_int{steps[rank]} * lasts[rank];
    ++rank;
  }
};

/// From a tensor view, or else the declared size, or else the view's length. Where those do not
/// say, it is the one element that is surely used.
inline lattice lattice_of(const call& made, int index, const dimension_values& values) {
  const parameter_description& parameter = made.signature.parameters[index];
  const buffer_argument& buffer = made.buffer(index);
  const std::int64_t shaped = declared_footprint(parameter, values).ahead;
  const std::int64_t least = parameter.bytes != nullptr ? values.size(*parameter.bytes) : unstated;
  if (buffer.address == 0 || &buffer == &no_view || buffer.span.ahead == 0 ||
      larger(shaped, least) == 0)
    return {};

  lattice used = {buffer.address, buffer.element_size, buffer.element_size};
  if (buffer.rank >= 0) {
    const auto& tensor = static_cast<const tensor_argument&>(buffer);
    for (int axis = 0; axis < tensor.rank; ++axis)
      used.add_axis(tensor.extents[axis], tensor.strides[axis]);
  } else if (parameter.strides != nullptr) {
    for (int axis = 0; axis < parameter.rank; ++axis) {
      const std::int64_t extent = values.size(parameter.shape[axis]);
      const std::int64_t stride = values.stride(parameter.strides[axis]);
      if (extent > 0 && stride != unstated) used.add_axis(extent, stride);
    }
  } else {
    // A field's view may be a workspace that holds other fields too.
    const bool goes_by_view = shaped == unstated && least == unstated && parameter.place.offset < 0;
    const std::int64_t length = goes_by_view ? buffer.span.ahead : shaped;
    used.span = used.width =
        larger(larger(least, 1), saturated_product(larger(length, 0), buffer.element_size));
  }
  return used;
}

/// Two points meet if a move along some first axis is undone by moves, either way, along later
/// ones.
inline bool overlaps_itself(const lattice& one) {
  for (int first = 0; first < one.rank; ++first) {
    if (one.steps[first] == 0) return true;
    step_sum moves;
    moves.add(one.steps[first], one.lasts[first] - 1);
    wide_int distance = -one.steps[first];
    for (int axis = first + 1; axis < one.rank; ++axis) {
      moves.add(one.steps[axis], 2 * wide_int{one.lasts[axis]});
      distance += wide_int{one.steps[axis]} * one.lasts[axis];
    }
    if (moves.reaches(distance)) return true;
  }
  return false;
}

/// They meet if steps up from the first byte of one and down from the last of the other add up.
inline bool overlap(const lattice& one, const lattice& other) {
  const wide_int distance = other.lowest + other.span - 1 - one.lowest;
  if (one.span == 0 || other.span == 0 || distance < 0 || distance > one.span + other.span - 2)
    return false;
  step_sum moves;
  for (const lattice* each : {&one, &other}) {
    moves.add(1, each->width - 1);
    for (int axis = 0; axis < each->rank; ++axis) moves.add(each->steps[axis], each->lasts[axis]);
  }
  return moves.reaches(distance);
}

GANTRY_DETAIL_COLD inline status refuse_overlap(const call& made, int index, int other) {
  const parameter_description& met = made.signature.parameters[other];
  const int owner = met.place.owner >= 0 ? met.place.owner : other;
  const std::string field = field_text(met);
  const std::string what =
      index == other
          ? "has strides that make its elements overlap"
          : text({"overlaps argument ", owner + 1, " '", made.signature.parameters[owner].name, "'",
                  field.empty() ? "" : ", ", field});
  return refuse_argument(made, index, errc::invalid_pointer, {what, ", but is declared no_alias"});
}

/// Requires buffers that have passed their other checks.
inline status check_no_alias(const call& made, int index, const dimension_values& values) {
  const lattice own = lattice_of(made, index, values);
  if (overlaps_itself(own)) return refuse_overlap(made, index, index);
  for (int other = 0; other < made.signature.parameter_count; ++other) {
    if (other == index || !is_buffer(made.signature.parameters[other].what)) continue;
    const field_place& place = made.signature.parameters[other].place;
    if (place.is_implied && place.owner == made.signature.parameters[index].place.owner) continue;
    if (overlap(own, lattice_of(made, other, values))) return refuse_overlap(made, index, other);
  }
  return {};
}

}  // namespace detail
GANTRY_DETAIL_END
