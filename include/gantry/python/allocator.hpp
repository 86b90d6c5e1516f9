// Has the framework of a call's tensors allocate the buffers that the call left out.
#pragma once

#include <gantry/python/streams.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// The stream that a call has settled on.
struct call_stream {
  std::uintptr_t handle;
  nb::handle named;  ///< what was passed as `stream=`, if anything
  framework leader;  ///< otherwise, whose current stream it is
};

/// Python's `with`, from `enter` to the end of the scope.
class with_scope {
 public:
  with_scope() = default;
  with_scope(const with_scope&) = delete;
  with_scope& operator=(const with_scope&) = delete;
  ~with_scope() {
    if (!manager_.is_valid()) return;
    const nb::object done = nb::steal(
        PyObject_CallMethod(manager_.ptr(), "__exit__", "OOO", Py_None, Py_None, Py_None));
    if (!done.is_valid()) PyErr_WriteUnraisable(manager_.ptr());
  }

  void enter(nb::object manager) {
    manager.attr("__enter__")();
    manager_ = std::move(manager);
  }

 private:
  nb::object manager_;
};

/// The dtype of a new tensor. With `part`, it needs one more axis.
constexpr dl::data_type dtype_to_allocate(const dl::element_format& format) {
  if (format.is_any) return dl::dtype(dl::uint_code, 8);
  if (format.also.code == dl::complex_code) return format.also;
  return format.parts != 0 ? format.part : format.whole;
}

/// Makes dense tensors of the framework and on the device of one that a call was given.
class allocator {
 public:
  static bool serves(const producer& source, DLDevice device) {
    const bool is_known = source.home == framework::torch || source.home == framework::cupy ||
                          source.home == framework::numba;
    return is_known && (device.device_type == kDLCUDA || device.device_type == kDLCUDAManaged);
  }

  /// PyTorch and CuPy reuse memory in the order of the stream that it was allocated on, so that
  /// must be the call's. `about` is the first omitted buffer.
  allocator(nb::handle like, const producer& source, const argument_room& room,
            const call_stream& on, const subject& about)
      : like_(like), home_(source.home), class_(source.torch), like_dtype_(dl::dtype(room.dtype)) {
    if (home_ == framework::cupy) device_.enter(like.attr("device"));
    if (home_ == framework::numba || (!on.named.is_valid() && on.leader == home_)) return;
    if (on.named.is_valid() && framework_of(on.named.type()) == home_) {
      stream_.enter(home_ == framework::torch
                        ? nb::module_::import_("torch.cuda").attr("stream")(on.named)
                        : nb::borrow(on.named));
    } else if (current_stream(source, room.device.device_id, about) != on.handle) {
      refuse_value(about, {"cannot be allocated on another framework's stream; pass it, or pass a ",
                           "stream of the tensors' own framework"});
    }
  }

  /// Whether `make_alike` can serve for this dtype. PyTorch then has no shape to parse.
  bool has_alike(dl::data_type dtype) const {
    return class_ == torch_class::own && dl::same(dtype, like_dtype_);
  }
  nb::object make_alike() const { return call_with(pytorch.empty_like, like_); }

  nb::object make(nb::handle shape, dl::data_type dtype) const {
    if (home_ == framework::torch && dl::same(dtype, like_dtype_)) {
      return owned(
          PyObject_CallMethodObjArgs(like_.ptr(), constants.new_empty, shape.ptr(), nullptr));
    }
    const nb::object name = to_str(dl::dtype_text(dtype));
    if (home_ == framework::torch) {
      return like_.attr("new_empty")(shape,
                                     nb::arg("dtype") = nb::module_::import_("torch").attr(name));
    }
    if (home_ == framework::cupy) return nb::module_::import_("cupy").attr("empty")(shape, name);
    return nb::module_::import_("numba.cuda")
        .attr("device_array")(shape, name, nb::arg("stream") = like_.attr("stream"));
  }

 private:
  nb::handle like_;
  framework home_;
  torch_class class_;
  dl::data_type like_dtype_;
  with_scope device_, stream_;
};

GANTRY_DETAIL_PYTHON_END
