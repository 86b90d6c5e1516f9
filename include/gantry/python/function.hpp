// A launcher as a Python function, apart from the launcher itself: its names, and the matching of
// a call's arguments to them.
#pragma once

#include <climits>
#include <gantry/launcher/host_callee.hpp>
#include <gantry/python/options.hpp>
#include <gantry/python/producer.hpp>
#include <vector>

GANTRY_DETAIL_PYTHON_BEGIN

using fast_call = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);

/// It points into itself, so it stays where it is made.
class function {
 public:
  /// `facts` has an entry for each parameter, or is null if no C++ type is known.
  function(std::string_view given_name, const signature_description& described,
           const type_facts* facts, int options, fast_call entry)
      : name(given_name), about{name}, signature(described), option_count(options), enter(entry) {
    make_constants();
    for (int i = 0; i < signature.parameter_count; ++i) {
      const parameter_description& declared = signature.parameters[i];
      const type_description* element = declared.type->pointee;
      const dl::element_format format =
          element != nullptr ? dl::format_for(*element) : dl::element_format{};
      parameters.push_back({facts != nullptr ? facts[i] : type_facts{},
                            declared,
                            {name, {}, i + 1, declared.name},
                            format,
                            omission_of(signature, i, format)});
      add_keyword(std::string(declared.name));
    }
    for (int i = 0; i < option_count; ++i) add_keyword(option_spellings[i].name);
  }
  function(const function&) = delete;
  function& operator=(const function&) = delete;
  virtual ~function() = default;

  /// Fills `given`, which starts as nulls, with the parameters' arguments and then the options.
  GANTRY_DETAIL_INLINE void place(PyObject* const* arguments, Py_ssize_t positional,
                                  PyObject* names, PyObject** given) const {
    const int count = signature.parameter_count;
    if (const int most = count + (stream_place <= count ? 1 : 0); positional > most) [[unlikely]] {
      refuse_type(about, {"takes ", most, " positional arguments, but got ", positional});
    }
    for (Py_ssize_t i = 0; i < positional; ++i) {
      given[i < stream_place    ? i
            : i == stream_place ? count + stream_option
                                : i - 1] = arguments[i];
    }
    const Py_ssize_t named = names != nullptr ? PyTuple_Size(names) : 0;
    for (Py_ssize_t i = 0; i < named; ++i) {
      PyObject* keyword = PyTuple_GetItem(names, i);
      PyObject*& slot = given[position_of(keyword)];
      if (slot != nullptr) [[unlikely]]
        refuse_type(about, {"got '", to_text(keyword), "' twice"});
      slot = arguments[positional + i];
    }
  }

  /// `place`, and then the defaults. What stays null may be left out.
  GANTRY_DETAIL_INLINE void match(PyObject* const* arguments, Py_ssize_t positional,
                                  PyObject* names, PyObject** given) const {
    place(arguments, positional, names, given);
    const std::size_t count = parameters.size();
    for (std::size_t i = 0; i < count; ++i) {
      if (given[i] != nullptr) continue;
      given[i] = parameters[i].fallback.ptr();
      if (given[i] == nullptr && parameters[i].if_omitted == omission::refused) [[unlikely]]
        refuse_missing(i, positional);
    }
    for (int which = grid_option; which <= block_option && which < option_count; ++which) {
      const std::size_t index = count + static_cast<std::size_t>(which);
      if (given[index] == nullptr && fallback_of(which) == nullptr) [[unlikely]]
        refuse_type(about, {"needs ", to_text(keywords[index]), "="});
    }
  }

  /// Null if the option is required. The descriptor may give the grid and the block.
  const char* fallback_of(int which) const {
    if (option_spellings[which].fallback != nullptr) return option_spellings[which].fallback;
    return signature.has_demand(which == grid_option ? demand::grid_x : demand::block_x) ? "None"
                                                                                         : nullptr;
  }

  const std::string name;
  const subject about;
  const signature_description& signature;
  const int option_count;
  const fast_call enter;
  int stream_place = INT_MAX;  ///< among the positional arguments, if the stream is one of them
  bool has_result = false;     ///< the callee gives a value
  std::vector<parameter> parameters;
  std::vector<nb::object> keywords;   ///< interned; of the parameters, then of the options
  std::vector<nb::object> kept;       ///< the last arguments, if the callee goes on using them
  std::vector<nb::object> overloads;  ///< the owners of the functions that this one chooses from
  producer_cache producers;
  std::string help;           ///< without the signature
  std::string documentation;  ///< with it
  PyMethodDef method = {};

 private:
  /// If a positional call skips an inferred integer, the later arguments all land one place early.
  [[noreturn]] GANTRY_DETAIL_COLD void refuse_missing(std::size_t index,
                                                      Py_ssize_t positional) const {
    for (std::size_t i = 0; i < index && static_cast<Py_ssize_t>(i) < positional; ++i) {
      if (parameters[i].if_omitted != omission::inferred) continue;
      refuse_type(parameters[index].about, {"is missing; to leave out '", to_text(keywords[i]),
                                            "', pass the arguments after it by keyword"});
    }
    refuse_type(parameters[index].about, {"is missing"});
  }

  /// A name that Python reserves, or that is taken, gains an underscore.
  void add_keyword(std::string word) {
    const nb::object is_reserved = nb::module_::import_("keyword").attr("iskeyword");
    for (;; word += '_') {
      nb::object keyword = owned(PyUnicode_InternFromString(word.c_str()));
      bool is_free = !is_reserved(keyword).is(nb::handle(Py_True));
      for (const nb::object& earlier : keywords) is_free = is_free && !earlier.equal(keyword);
      if (is_free) return keywords.push_back(std::move(keyword));
    }
  }

  /// The options are the usual keywords, so the search starts from the end.
  GANTRY_DETAIL_INLINE std::size_t position_of(nb::handle keyword) const {
    for (std::size_t i = keywords.size(); i-- > 0;) {
      if (keywords[i].is(keyword)) return i;
    }
    return position_by_text(keyword);
  }

  /// A keyword that was built at run time is not interned.
  __attribute__((noinline)) std::size_t position_by_text(nb::handle keyword) const {
    for (std::size_t i = 0; i < keywords.size(); ++i) {
      if (keywords[i].equal(keyword)) return i;
    }
    std::string known;
    for (const nb::object& each : keywords) {
      append(known, {known.empty() ? "" : ", ", to_text(each)});
    }
    refuse_type(about, {"has no keyword '", to_text(keyword), "'; it takes ", known});
  }
};

/// A built-in function's `self` owns its `function`. That `self` is a module, because only then do
/// `help`, `repr` and `pickle` see an ordinary function and not a method.
inline function*& function_in(PyObject* self) {
  return *static_cast<function**>(PyModule_GetState(self));
}

GANTRY_DETAIL_PYTHON_END
