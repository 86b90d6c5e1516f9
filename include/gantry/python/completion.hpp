// Supplies the arguments that a call left out. It checks none: the launch does, as for any other.
#pragma once

#include <gantry/launcher/demands.hpp>
#include <gantry/python/allocator.hpp>
#include <gantry/python/array_interface.hpp>
#include <gantry/python/function.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

class completion {
 public:
  /// `given` is null for each omitted parameter. The others have been converted.
  completion(function& called, PyObject** given, argument_room* rooms, void** arguments)
      : called_(called),
        count_(called.parameters.size()),
        given_(given),
        rooms_(rooms),
        arguments_(arguments),
        loose_(called.signature) {}

  __attribute__((noinline)) void run(const call_stream& on, range_cache& ranges) {
    std::size_t first_buffer = count_;
    for (std::size_t i = count_; i-- > 0;) {
      if (given_[i] != nullptr || !is_buffer(called_.parameters[i].declared.what)) continue;
      arguments_[i] = new (&rooms_[i].buffer) buffer_argument;
      first_buffer = i;
    }
    loosen();
    if (loose_.names_config) declare_config();
    const dimension_values values(so_far());
    const bool has_all = infer(values);
    if (first_buffer != count_) allocate(first_buffer, values, on, ranges);
    // The strides of a new tensor may give what was still unknown.
    if (has_all || infer(dimension_values(so_far()))) return;
    blame_tensors(values);
    for (std::size_t i = 0; i < count_; ++i) {
      if (arguments_[i] != nullptr) continue;
      refuse_type(called_.parameters[i].about, {"is missing, and no tensor of this call gives it"});
    }
  }

 private:
  /// Makes each omitted integer a free dimension, which tensors then bind as they do any other.
  void loosen() {
    for (int i = 0; i < loose_.dimension_count; ++i) {
      int& source = (new (&dimensions_[i]) dimension(called_.signature.dimensions[i]))->parameter;
      if (source >= loose_.parameter_count || (source >= 0 && given_[source] == nullptr)) {
        source = -1;
      }
    }
    loose_.dimensions = dimensions_;
    loose_.has_free_dimensions = true;
  }

  /// For extents that name the grid or the block. A declared grid may itself name the block.
  void declare_config() {
    config_ = data_of(take_config(given_ + count_, called_.about));
    for (int round = 0; round < 2 && config_.is_declared; ++round) {
      const dimension_values values(so_far());
      for (int i = 0; i < loose_.demand_count; ++i) declare_one(loose_.demands[i], values, config_);
    }
  }

  call so_far() const {
    static constexpr callee unnamed = {[](const callee&) { return std::string(); }};
    return {unnamed, loose_, arguments_, {}, unusual, &config_};
  }

  /// Returns whether every omitted integer now has its argument.
  bool infer(const dimension_values& values) {
    bool has_all = true;
    for (int i = 0; i < loose_.dimension_count; ++i) {
      const int index = called_.signature.dimensions[i].parameter;
      if (index < 0 || index >= loose_.parameter_count || arguments_[index] != nullptr) continue;
      const std::int64_t value = values.value(i) != unstated ? values.value(i) : idle_stride(i);
      if (value == unstated) {
        has_all = false;
      } else {
        arguments_[index] = supply(value, static_cast<std::size_t>(index));
      }
    }
    return has_all;
  }

  /// The stride of an axis with no second element binds no name, but the callee still needs one.
  std::int64_t idle_stride(int name) const {
    for (int i = 0; i < loose_.parameter_count; ++i) {
      const parameter_description& declared = loose_.parameters[i];
      if (declared.strides == nullptr) continue;
      const tensor_argument* tensor = shaped_tensor(loose_, {arguments_}, i);
      for (int axis = 0; tensor != nullptr && axis < declared.rank; ++axis) {
        const extent& stride = declared.strides[axis];
        if (stride.factor_count != 1 || stride.factors[0] != name) continue;
        if (stride.coefficient != 0) return tensor->strides[axis] / stride.coefficient;
      }
    }
    return unstated;
  }

  void* supply(std::int64_t value, std::size_t index) {
    const parameter& wanted = called_.parameters[index];
    const type_description& type = value_type(wanted.declared);
    argument_room& room = rooms_[index];
    const number_argument number = from_integer(value, {type.kind, type.size});
    if (wanted.declared.what == role::scalar) return new (&room.number) number_argument(number);
    require_fit(nb::int_(value), number, {type.kind, type.size}, wanted.about);
    room.pointed_to = number;
    return new (&room.host) host_argument{reinterpret_cast<std::uintptr_t>(&room.pointed_to)};
  }

  /// A tensor of the wrong shape is reported in preference to what could not be derived from it.
  GANTRY_DETAIL_COLD void blame_tensors(const dimension_values& values) const {
    for (int i = 0; i < loose_.parameter_count; ++i) {
      if (!is_buffer(loose_.parameters[i].what) || so_far().buffer(i).rank < 0) continue;
      const status outcome = check_tensor(so_far(), i, values);
      if (!outcome.ok()) refuse_launch(outcome, called_.name);
    }
  }

  /// The tensor that new ones take after; if possible, one of the framework whose stream is used.
  std::size_t find_model(framework leader, const subject& about) const {
    std::size_t found = count_;
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_buffer(called_.parameters[i].declared.what) || rooms_[i].buffer.rank < 0) continue;
      const producer source = called_.producers.find(given_[i]);
      if (!allocator::serves(source, rooms_[i].device)) continue;
      if (source.home == leader) return i;
      if (found == count_) found = i;
    }
    if (found != count_) return found;
    refuse_type(about, {"is missing, and can be allocated only if another argument is a tensor of ",
                        "PyTorch, CuPy or Numba on the GPU"});
  }

  nb::object shape_for(const parameter& wanted, const dimension_values& values) const {
    const bool is_scratch = wanted.if_omitted == omission::scratch;
    const extent* extents = is_scratch ? wanted.declared.bytes : wanted.declared.shape;
    const int rank = is_scratch ? 1 : wanted.declared.rank;
    const bool has_parts = dl::same(dtype_to_allocate(wanted.format), wanted.format.part);
    nb::object shape = owned(PyTuple_New(rank + (has_parts ? 1 : 0)));
    for (int axis = 0; axis < rank + (has_parts ? 1 : 0); ++axis) {
      const std::int64_t size = axis < rank ? values.size(extents[axis]) : wanted.format.parts;
      if (size < 0 || size == too_large) {
        blame_tensors(values);
        refuse_value(wanted.about, {"cannot be allocated, because this call gives no size to ",
                                    tuple_text(extents, rank, values)});
      }
      PyTuple_SetItem(shape.ptr(), axis, nb::int_(size).release().ptr());
    }
    return shape;
  }

  /// Whether the model is a dense tensor of the shape that the output needs.
  bool has_shape_of(std::size_t model, const parameter& wanted,
                    const dimension_values& values) const {
    const tensor_argument& given = rooms_[model].tensor;
    bool is_same = wanted.if_omitted == omission::output && given.dense &&
                   given.rank == wanted.declared.rank && wanted.format.parts == 0 &&
                   called_.parameters[model].format.parts == 0;
    for (int axis = 0; is_same && axis < given.rank; ++axis) {
      is_same = values.size(wanted.declared.shape[axis]) == given.extents[axis];
    }
    return is_same;
  }

  void allocate(std::size_t first, const dimension_values& values, const call_stream& on,
                range_cache& ranges) try {
    const subject& about = called_.parameters[first].about;
    const std::size_t model = find_model(on.leader, about);
    const allocator source(given_[model], called_.producers.find(given_[model]), rooms_[model], on,
                           about);
    for (std::size_t i = first; i < count_; ++i) {
      const parameter& wanted = called_.parameters[i];
      if (given_[i] != nullptr || !is_buffer(wanted.declared.what)) continue;
      argument_room& room = rooms_[i];
      const dl::data_type dtype = dtype_to_allocate(wanted.format);
      nb::object made = source.has_alike(dtype) && has_shape_of(model, wanted, values)
                            ? source.make_alike()
                            : source.make(shape_for(wanted, values), dtype);
      given_[i] = room.allocated = made.release().ptr();
      take_unordered(given_[i], called_.producers.find(given_[i]), wanted, room);
      look_up(room.buffer, ranges);
    }
  } catch (const nb::python_error&) {
    blame_tensors(values);
    throw;
  }

  function& called_;
  std::size_t count_;
  PyObject** given_;
  argument_room* rooms_;
  void** arguments_;
  signature_description loose_;
  config_data config_;
  union {  // So that only those in use are written.
    dimension dimensions_[max_dimensions];
  };
};

/// `value`, unless it is null, and the allocated outputs: null for none, and a tuple for several.
inline nb::object with_outputs(nb::object value, const function& called,
                               const argument_room* rooms) {
  nb::object all;
  for (const parameter& each : called.parameters) {
    const nb::handle made = (rooms++)->allocated;
    if (!made.is_valid() || each.if_omitted != omission::output) continue;
    if (!value.is_valid()) {
      value = nb::borrow(made);
      continue;
    }
    if (!all.is_valid()) (all = nb::list()).attr("append")(value);
    all.attr("append")(made);
  }
  return all.is_valid() ? owned(PyList_AsTuple(all.ptr())) : value;
}

GANTRY_DETAIL_PYTHON_END
