// A launcher as a Python function, apart from the launcher itself: its names, and the matching of
// a call's arguments to them.
#pragma once

#include <gantry/launcher/host_callee.hpp>
#include <gantry/python/options.hpp>
#include <gantry/python/producer.hpp>
#include <vector>

GANTRY_DETAIL_PYTHON_BEGIN

/// It points into itself, so it stays where it is made.
class function {
 public:
  function(const char* given_name, const signature_description& described, const type_facts* facts,
           int options)
      : name(given_name), about{name}, signature(described), option_count(options) {
    for (int i = 0; i < signature.parameter_count; ++i) {
      const parameter_description& declared = signature.parameters[i];
      const type_description* element = declared.type->pointee;
      parameters.push_back({facts[i],
                            declared,
                            {name, {}, i + 1, declared.name},
                            element != nullptr ? dl::format_for(*element) : dl::element_format{}});
      add_keyword(std::string(declared.name));
    }
    for (int i = 0; i < option_count; ++i) add_keyword(option_spellings[i].name);
  }
  function(const function&) = delete;
  function& operator=(const function&) = delete;
  virtual ~function() = default;

  /// Fills `given`, which starts as nulls, with the parameters' arguments and then the options.
  GANTRY_DETAIL_INLINE void match(PyObject* const* arguments, Py_ssize_t positional,
                                  PyObject* names, PyObject** given) const {
    const int count = signature.parameter_count;
    if (positional > count) [[unlikely]] {
      refuse_type(about, {"takes ", count, " positional arguments, but got ", positional});
    }
    for (Py_ssize_t i = 0; i < positional; ++i) given[i] = arguments[i];
    const Py_ssize_t named = names != nullptr ? PyTuple_Size(names) : 0;
    for (Py_ssize_t i = 0; i < named; ++i) {
      PyObject* keyword = PyTuple_GetItem(names, i);
      PyObject*& place = given[position_of(keyword)];
      if (place != nullptr) [[unlikely]]
        refuse_type(about, {"got '", to_text(keyword), "' twice"});
      place = arguments[positional + i];
    }
    for (auto i = static_cast<int>(positional); i < count + option_count; ++i) {
      if (given[i] == nullptr && (i < count || fallback_of(i - count) == nullptr)) [[unlikely]]
        refuse_missing(static_cast<std::size_t>(i));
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
  std::vector<parameter> parameters;
  std::vector<nb::object> keywords;  ///< interned; of the parameters, then of the options
  std::vector<nb::object> kept;      ///< the last arguments, if the callee goes on using them
  producer_cache producers;
  std::string help;
  PyMethodDef method = {};

 private:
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

  [[noreturn]] GANTRY_DETAIL_COLD void refuse_missing(std::size_t index) const {
    if (index < parameters.size()) refuse_type(parameters[index].about, {"is missing"});
    refuse_type(about, {"needs ", to_text(keywords[index]), "="});
  }
};

/// A built-in function's `self` owns its `function`. That `self` is a module, because only then do
/// `help`, `repr` and `pickle` see an ordinary function and not a method.
inline function*& function_in(PyObject* self) {
  return *static_cast<function**>(PyModule_GetState(self));
}

inline nb::object make_owner() {
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT,
      "gantry_function",
      nullptr,
      sizeof(function*),
      nullptr,
      nullptr,
      [](PyObject* self, visitproc visit, void* arg) {
        const function* held = function_in(self);
        if (held == nullptr) return 0;
        for (const nb::object& argument : held->kept) Py_VISIT(argument.ptr());
        return held->producers.traverse(visit, arg);
      },
      [](PyObject* self) {
        if (function* held = function_in(self)) held->kept.clear(), held->producers.clear();
        return 0;
      },
      [](void* self) { delete function_in(static_cast<PyObject*>(self)); }};
  return owned(PyModule_Create(&definition));
}

GANTRY_DETAIL_PYTHON_END
