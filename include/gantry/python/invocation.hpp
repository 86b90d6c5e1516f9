// One call from Python: converts its arguments, settles its stream, and holds what it borrowed.
#pragma once

#include <gantry/impl/driver/range_cache.hpp>
#include <gantry/python/completion.hpp>
#include <gantry/python/host_memory.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

class invocation {
 public:
  /// `given` is as `function::match` leaves it. The others have an entry for each parameter.
  invocation(function& called, PyObject** given, argument_room* rooms, void** arguments)
      : called_(called),
        count_(called.parameters.size()),
        given_(given),
        rooms_(rooms),
        arguments_(arguments) {}
  invocation(const invocation&) = delete;
  invocation& operator=(const invocation&) = delete;
  ~invocation() {
    // Python ends a daemon thread when it asks for the GIL during shutdown.
    if (!has_gil_) return;
    for (std::size_t i = 0; i < count_; ++i) {
      if (rooms_[i].held != argument_room::loan::none || has_omitted_) rooms_[i].give_back();
    }
  }

  /// Fills the arguments.
  GANTRY_DETAIL_HOT void convert() {
    PyObject* named = given_[count_ + stream_option];
    has_stream_ = named != nullptr && named != Py_None;
    if (has_stream_) handle_ = named_stream(named, called_.about);
    for (std::size_t i = 0; i < count_; ++i) {
      if (called_.parameters[i].is_omitted(given_[i])) {
        given_[i] = nullptr;
        has_omitted_ = true;
      } else {
        arguments_[i] = take(given_[i], called_.parameters[i], rooms_[i]);
      }
    }
    if (!has_stream_ && leader_.has_current_stream()) {
      handle_ = current_stream(leader_, device_, called_.about);
    } else if (!has_stream_) {
      handle_ = first_producing_stream_;
    }
    if (has_deferred_) take_deferred();
    if (has_omitted_) {
      completion(called_, given_, rooms_, arguments_)
          .run({handle_, has_stream_ ? named : nullptr, leader_.home}, ranges_);
    }
    if (first_producing_stream_ != 0) [[unlikely]] {
      const device_scope scope(handle_, device_);
      for (std::size_t i = 0; i < count_; ++i) {
        wait_for(rooms_[i].producing_stream, handle_, called_.parameters[i].about);
      }
    }
  }

  /// What the call returns: the callee's `value`, unless it is null, and the allocated outputs.
  GANTRY_DETAIL_INLINE PyObject* results(nb::object value) const {
    if (has_omitted_) value = with_outputs(std::move(value), called_, rooms_);
    return (value.is_valid() ? std::move(value) : nb::none()).release().ptr();
  }

  /// Calls `launch(stream)` without the GIL. Even a kernel's launch blocks when the queue is full,
  /// perhaps behind a callback that needs the GIL.
  template <class Launch>
  GANTRY_DETAIL_INLINE auto run(const Launch& launch) {
    has_gil_ = false;
    PyThreadState* thread = PyEval_SaveThread();
    const auto resume = [&] {
      PyEval_RestoreThread(thread);
      has_gil_ = true;
    };
    try {
      auto outcome = on_device(launch);
      resume();
      if (outcome.ok() || may_have_run(outcome.code())) mark_outputs();
      return outcome;
    } catch (const std::exception&) {
      if (!has_gil_) resume();
      throw;
    }
  }

 private:
  /// A host function may write before it fails. A refusal writes nothing.
  static bool may_have_run(errc code) {
    return code == errc::cuda_failure || code == errc::callee_threw ||
           code == errc::earlier_error || code == errc::wrong_stream || code == errc::out_of_bounds;
  }

  GANTRY_DETAIL_INLINE void mark_outputs() const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (rooms_[i].is_torch_output) mark_written(given_[i]);
    }
  }

  template <class Launch>
  GANTRY_DETAIL_INLINE auto on_device(const Launch& launch) const {
    const device_scope scope(handle_, device_);
    return launch(stream::adopt(handle_));
  }

  GANTRY_DETAIL_INLINE void* take(nb::handle given, const parameter& wanted, argument_room& room) {
    const parameter_description& declared = wanted.declared;
    if (is_buffer(declared.what)) {
      take_buffer(given, wanted, room);
      return &room.buffer;
    }
    if (declared.what == role::host) {
      const void* target = take_host_target(given, wanted, room);
      return new (&room.host) host_argument{reinterpret_cast<std::uintptr_t>(target)};
    }
    if (!is_simple(declared.type->kind)) return take_bytes(given, wanted, room);
    return new (&room.number) number_argument(take_simple(given, *declared.type, wanted));
  }

  GANTRY_DETAIL_INLINE void take_buffer(nb::handle given, const parameter& wanted,
                                        argument_room& room) {
    const producer source = called_.producers.find(given);
    if (source.table != nullptr) [[likely]] {
      note(source, take_by_table(given, source, wanted, room), room.buffer);
    } else if (!source.has_method) {
      take_non_tensor(given, source, wanted, room);
    } else if (leads(source)) {
      note(source, take_by_method(given, source, no_ordering, wanted, room), room.buffer);
    } else {
      room.is_deferred = has_deferred_ = true;
    }
  }

  void take_non_tensor(nb::handle given, const producer& source, const parameter& wanted,
                       argument_room& room) {
    if (given.is_none() && wanted.declared.nullable) {
      new (&room.buffer) buffer_argument;
    } else if (take_by_interface(given, wanted, room)) {
      note(source, room.device, room.buffer);
      if (first_producing_stream_ == 0) first_producing_stream_ = room.producing_stream;
    } else if (wanted.may_be_value && !given.is_none()) {
      const auto* word = value_at<const void*>(take_bytes(given, wanted, room));
      new (&room.buffer) buffer_argument(argument_of(gantry::unchecked(word)));
    } else {
      refuse_non_tensor(given, wanted);
    }
  }

  /// Whether the call will run on the current stream of this framework, which has no table. One
  /// with a table goes first wherever it stands, as it cannot be asked to order its work.
  bool leads(const producer& source) const {
    if (has_stream_ || !source.has_current_stream()) return false;
    if (leader_.has_current_stream()) return leader_.home == source.home;
    for (std::size_t i = 0; i < count_; ++i) {
      const bool is_tensor = is_buffer(called_.parameters[i].declared.what) && given_[i] != nullptr;
      if (is_tensor && called_.producers.find(given_[i]).table != nullptr) return false;
    }
    return true;
  }

  /// A framework cuts small tensors from one allocation, about which the driver is asked once.
  GANTRY_DETAIL_INLINE void note(const producer& source, DLDevice device, buffer_argument& buffer) {
    if (!leader_.has_current_stream()) leader_ = source;
    if (device_ < 0 && device.device_type == kDLCUDA) device_ = device.device_id;
    look_up(buffer, ranges_);
  }

  __attribute__((noinline)) void take_deferred() {
    const std::intptr_t consumer = as_consumer(handle_);
    for (std::size_t i = 0; i < count_; ++i) {
      if (!rooms_[i].is_deferred) continue;
      const producer source = called_.producers.find(given_[i]);
      const parameter& wanted = called_.parameters[i];
      note(source, take_by_method(given_[i], source, consumer, wanted, rooms_[i]),
           rooms_[i].buffer);
    }
  }

  function& called_;
  std::size_t count_;
  PyObject** given_;
  argument_room* rooms_;
  void** arguments_;
  producer leader_;  ///< of the first tensor whose framework has a current stream
  int device_ = -1;  ///< of the first tensor in a device's own memory
  range_cache ranges_;
  std::uintptr_t handle_ = 0;
  std::uintptr_t first_producing_stream_ = 0;
  bool has_stream_ = false;
  bool has_omitted_ = false;
  bool has_deferred_ = false;
  bool has_gil_ = true;
};

GANTRY_DETAIL_PYTHON_END
