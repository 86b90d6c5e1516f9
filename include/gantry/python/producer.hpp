// How a Python type gives its tensors and its current stream. It is looked up once for each type.
#pragma once

#include <gantry/dlpack/dtype.hpp>
#include <gantry/python/torch.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// What calls of the protocols need. A static local's lock could deadlock with the GIL.
inline constinit struct protocol_constants {
  PyObject *method, *keywords, *version, *stream_method, *array_interface, *new_empty;
} constants = {};

GANTRY_DETAIL_COLD inline void make_constants() {
  if (constants.method != nullptr) return;
  const auto word = [](const char* letters) { return owned(PyUnicode_InternFromString(letters)); };
  constants = {word("__dlpack__").release().ptr(),
               nb::make_tuple(word("stream"), word("max_version"), word("copy")).release().ptr(),
               nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION).release().ptr(),
               word("__cuda_stream__").release().ptr(),
               word("__cuda_array_interface__").release().ptr(),
               word("new_empty").release().ptr()};
}

/// The frameworks of which more is known than DLPack says.
enum class framework : std::uint8_t { other, torch, cupy, jax, numba };

struct producer {
  const DLPackExchangeAPI* table = nullptr;
  framework home = framework::other;
  bool has_method = false;  ///< `__dlpack__`
  torch_class torch = torch_class::none;

  bool has_current_stream() const {
    return table != nullptr || home == framework::torch || home == framework::cupy;
  }
};

/// By the module of the type or of a base, so that no framework is imported to ask.
GANTRY_DETAIL_COLD inline framework framework_of(nb::handle type) {
  for (const nb::handle base : type.attr("__mro__")) {
    const std::string module = to_text(nb::getattr(base, "__module__", nb::none()));
    const std::string_view package = std::string_view(module).substr(0, module.find('.'));
    if (package == "torch") return framework::torch;
    if (package == "cupy") return framework::cupy;
    if (package == "numba") return framework::numba;
    if (package == "jax" || package == "jaxlib") return framework::jax;
  }
  return framework::other;
}

/// Null if the type has no table of the major version that this was compiled for.
GANTRY_DETAIL_COLD inline const DLPackExchangeAPI* table_of(nb::handle type) {
  const char* const label = "dlpack_exchange_api";
  const nb::object capsule = nb::getattr(type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), label) == 0) return nullptr;
  const auto* header =
      static_cast<const DLPackExchangeAPIHeader*>(PyCapsule_GetPointer(capsule.ptr(), label));
  while (header != nullptr && header->version.major != DLPACK_MAJOR_VERSION) {
    header = header->prev_api;
  }
  return reinterpret_cast<const DLPackExchangeAPI*>(header);
}

/// The types that one function was last given. It keeps them alive, or another type could take
/// the address of one. The GIL guards it.
class producer_cache {
 public:
  GANTRY_DETAIL_INLINE producer find(nb::handle given) {
    const nb::handle type = given.type();
    for (const entry& known : entries_) {
      if (known.type.is(type)) return known.found;
    }
    return learn(type);
  }

  /// For the garbage collector, since a type may lead back to the function.
  int traverse(visitproc visit, void* arg) const {
    for (const entry& known : entries_) Py_VISIT(known.type.ptr());
    return 0;
  }
  void clear() {
    for (entry& known : entries_) const nb::object dropped = std::move(known.type);
  }

 private:
  static constexpr unsigned capacity = 8;
  struct entry {
    nb::object type;
    producer found;
  };

  GANTRY_DETAIL_COLD producer learn(nb::handle type) {
    const producer found = {table_of(type), framework_of(type), nb::hasattr(type, "__dlpack__"),
                            torch_class_of(type)};
    // Dropping a type can run Python code, so that waits until the entry is whole.
    const entry dropped =
        std::exchange(entries_[next_++ % capacity], entry{nb::borrow(type), found});
    return found;
  }

  entry entries_[capacity];
  unsigned next_ = 0;
};

GANTRY_DETAIL_PYTHON_END
