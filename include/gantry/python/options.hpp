// The keywords that a function takes beside its parameters, and the config that they make.
#pragma once

#include <gantry/launcher/config.hpp>
#include <gantry/python/numbers.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

/// A host function takes the first of these, a Triton kernel two, and any other kernel all.
enum option : int {
  stream_option,
  grid_option,
  block_option,
  shared_bytes_option,
  cluster_option,
  cooperative_option,
  dependent_option,
  all_options
};

struct option_spelling {
  const char* name;
  const char* fallback;  ///< null if it is required
  const char* help;
};

inline constexpr option_spelling option_spellings[all_options] = {
    {"stream", "None", "by default the current stream of the tensors' framework"},
    {"grid", nullptr, "blocks: an int, or a tuple of up to three"},
    {"block", nullptr, "threads: an int, or a tuple of up to three"},
    {"shared_bytes", "0", "dynamic shared memory"},
    {"cluster", "None", "blocks in a cluster: an int, or a tuple of up to three"},
    {"cooperative", "False", "all blocks are resident at once"},
    {"dependent", "False", "the kernel may start before the previous one ends"},
};

/// Saturates, so that the launch refuses what is out of range.
inline std::int64_t take_count(nb::handle given, option which, const subject& about) {
  if (!is_int(given)) [[unlikely]] {
    refuse_type(about, {option_spellings[which].name, " ", is_a(given), ", but needs an int",
                        which == shared_bytes_option ? "" : ", or a tuple of one to three ints"});
  }
  const wide_int value = read_int(given);
  if (value > too_large) return too_large;
  return value < -too_large ? -too_large : static_cast<std::int64_t>(value);
}

inline axes take_axes(nb::handle given, option which, const subject& about) {
  if (PyLong_CheckExact(given.ptr()) ||
      !(PyTuple_Check(given.ptr()) || PyList_Check(given.ptr()))) {
    return {take_count(given, which, about)};
  }
  const nb::object all = owned(PySequence_Tuple(given.ptr()));
  const Py_ssize_t size = PyTuple_Size(all.ptr());
  if (size < 1 || size > 3) {
    refuse_value(about, {option_spellings[which].name, " has ", size, " axes, but needs 1 to 3"});
  }
  const auto at = [&](int axis) {
    return axis < size ? take_count(PyTuple_GetItem(all.ptr(), axis), which, about) : 1;
  };
  return {at(0), at(1), at(2)};
}

/// An option that is left out or None is as the descriptor declares it.
inline axes take_or_declare(nb::handle given, option which, const subject& about) {
  return given.is_valid() && !given.is_none() ? take_axes(given, which, about)
                                              : data_of(as_declared).grid;
}

/// `given` has an entry for each option, which is null if that was left out.
inline config take_config(PyObject* const* given, const subject& about) {
  config_data made = {take_or_declare(given[grid_option], grid_option, about),
                      take_or_declare(given[block_option], block_option, about),
                      {}};
  made.is_declared = made.grid.x == unstated || made.block.x == unstated;
  if (given[shared_bytes_option] != nullptr) {
    made.shared_bytes = take_count(given[shared_bytes_option], shared_bytes_option, about);
  }
  made.has_cluster = given[cluster_option] != nullptr && given[cluster_option] != Py_None;
  if (made.has_cluster) made.cluster = take_axes(given[cluster_option], cluster_option, about);
  const auto flag = [&](option which) {
    return given[which] != nullptr && take_bool(given[which], about, option_spellings[which].name);
  };
  made.cooperative = flag(cooperative_option);
  made.dependent = flag(dependent_option);
  return config(made);
}

/// `Config` is a `config`, or Triton's grid.
template <class Config>
GANTRY_DETAIL_INLINE Config take_shape(PyObject* const* given, const subject& about) {
  if constexpr (std::is_same_v<Config, config>) {
    return take_config(given, about);
  } else {
    const axes programs = take_or_declare(given[grid_option], grid_option, about);
    if (programs.x == unstated) return Config(as_declared);
    return Config(programs.x, programs.y, programs.z);
  }
}

template <class... Config>
constexpr int option_count(list<Config...>) {
  if (sizeof...(Config) == 0) return stream_option + 1;
  return (std::is_same_v<Config, config> && ...) ? all_options : grid_option + 1;
}

GANTRY_DETAIL_PYTHON_END
