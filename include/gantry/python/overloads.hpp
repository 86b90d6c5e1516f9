// Several functions under one name, of which the dtypes of a call's tensors choose one.
#pragma once

#include <gantry/python/array_interface.hpp>
#include <gantry/python/function.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

inline bool is_same_format(const dl::element_format& one, const dl::element_format& other) {
  return dl::same(one.whole, other.whole) && dl::same(one.part, other.part);
}

/// Whether the two take the same arguments, and some tensor's dtype tells them apart.
GANTRY_DETAIL_COLD inline bool can_overload(const function& one, const function& other) {
  if (one.keywords.size() != other.keywords.size() || one.option_count != other.option_count ||
      one.stream_place != other.stream_place) {
    return false;
  }
  bool differs = false;
  for (std::size_t i = 0; i < one.parameters.size(); ++i) {
    const parameter &ours = one.parameters[i], &theirs = other.parameters[i];
    if (!one.keywords[i].is(other.keywords[i]) || ours.declared.what != theirs.declared.what) {
      return false;
    }
    differs =
        differs || (is_buffer(ours.declared.what) && !is_same_format(ours.format, theirs.format));
  }
  return differs;
}

class overloaded final : public function {
 public:
  static constexpr std::size_t capacity = 64;

  /// Requires that every two of the functions `can_overload`.
  overloaded(const function& first, const std::vector<nb::object>& owners)
      : function(first.name, first.signature, nullptr, first.option_count, entered) {
    if (owners.size() > capacity) refuse_value(about, {"has more than ", capacity, " overloads"});
    overloads = owners;
    stream_place = first.stream_place;
    keywords = first.keywords;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      parameters[i].fallback = first.parameters[i].fallback;
      parameters[i].format = {.is_any = true};
    }
    for (std::size_t i = 0; i < owners.size(); ++i) append(help, {i != 0 ? "\n" : "", at(i).help});
  }

 private:
  const function& at(std::size_t index) const { return *function_in(overloads[index].ptr()); }

  static PyObject* entered(PyObject* self, PyObject* const* values, Py_ssize_t positional,
                           PyObject* names) try {
    auto& called = static_cast<overloaded&>(*function_in(self));
    std::vector<PyObject*> given(called.keywords.size());
    called.place(values, positional, names, given.data());
    PyObject* chosen = called.overloads[called.choose(given)].ptr();
    return function_in(chosen)->enter(chosen, values, positional, names);
  } catch (std::exception& thrown) {
    return report(thrown);
  }

  /// It looks at tensors only until one function is left, which then judges the rest.
  std::size_t choose(const std::vector<PyObject*>& given) {
    std::uint64_t left = UINT64_MAX >> (capacity - overloads.size());
    const parameter* absent = nullptr;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!is_buffer(parameters[i].declared.what) || !is_telling(i, left)) continue;
      if (given[i] != nullptr && given[i] != Py_None) {
        left = narrowed(left, i, given[i]);
      } else if (absent == nullptr && !parameters[i].declared.nullable) {
        absent = &parameters[i];
      }
    }
    if (absent != nullptr && (left & (left - 1)) != 0) {
      refuse_type(absent->about, {"is missing, but its dtype must choose among the overloads"});
    }
    return lowest(left);
  }

  static std::size_t lowest(std::uint64_t set) {
    return static_cast<std::size_t>(__builtin_ctzll(set));
  }

  const dl::element_format& format_of_first(std::uint64_t set, std::size_t index) const {
    return at(lowest(set)).parameters[index].format;
  }

  bool is_telling(std::size_t index, std::uint64_t left) const {
    for (std::uint64_t rest = left; (rest &= rest - 1) != 0;) {
      if (!is_same_format(format_of_first(rest, index), format_of_first(left, index))) return true;
    }
    return false;
  }

  std::uint64_t narrowed(std::uint64_t left, std::size_t index, nb::handle tensor) {
    scoped_room room;
    take_unordered(tensor, producers.find(tensor), parameters[index], room);
    const dl::data_type held = dl::dtype(room.dtype);
    const int rank = room.tensor.rank;
    std::uint64_t fitting = 0;
    for (std::uint64_t rest = left; rest != 0; rest &= rest - 1) {
      const dl::element_format& format = format_of_first(rest, index);
      const bool fits = dl::holds_whole(format, held) ||
                        (rank > 0 && dl::holds_parts(format, held, room.tensor.extents[rank - 1]));
      if (fits) fitting |= std::uint64_t{1} << lowest(rest);
    }
    if (fitting != 0) return fitting;
    std::string known = " ";
    for (std::uint64_t rest = left; rest != 0; rest &= rest - 1) {
      const std::string word = text({" ", dl::format_text(format_of_first(rest, index)), " or"});
      if (known.find(word) == std::string::npos) known += word;
    }
    refuse_type(parameters[index].about, {"has dtype ", dl::dtype_text(held), ", but needs",
                                          std::string_view(known).substr(1, known.size() - 4)});
  }
};

GANTRY_DETAIL_PYTHON_END
