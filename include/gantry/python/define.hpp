// Makes a `function` an object of Python's, and gives it a place in a module.
#pragma once

#include <gantry/python/debugging.hpp>
#include <gantry/python/help.hpp>
#include <gantry/python/overloads.hpp>
#include <gantry/python/reflection.hpp>

GANTRY_DETAIL_PYTHON_BEGIN

inline constinit PyModuleDef owner_definition = {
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
      for (const nb::object& owner : held->overloads) Py_VISIT(owner.ptr());
      for (const parameter& each : held->parameters) Py_VISIT(each.fallback.ptr());
      return held->producers.traverse(visit, arg);
    },
    [](PyObject* self) {
      if (function* held = function_in(self)) held->kept.clear(), held->producers.clear();
      return 0;
    },
    [](void* self) { delete function_in(static_cast<PyObject*>(self)); }};

/// The object that is to own a `function`; see `function_in`.
inline nb::object make_owner() { return owned(PyModule_Create(&owner_definition)); }

/// Refuses a value that a call would. None is no default for what may be left out anyway.
GANTRY_DETAIL_COLD inline void set_default(function& to, std::string_view name, nb::handle value) {
  for (parameter& each : to.parameters) {
    const parameter_description& declared = each.declared;
    if (declared.name != name) continue;
    if (each.is_omitted(value)) return;
    scoped_room room;
    if (is_buffer(declared.what)) {
      if (!value.is_none()) refuse_type(each.about, {"is a tensor, whose only default is None"});
      if (!declared.nullable) refuse_non_tensor(value, each);
    } else if (declared.what == role::host) {
      take_host_target(value, each, room);
    } else if (const type_description& type = *declared.type; is_simple(type.kind)) {
      require_fit(value, take_simple(value, type, each), {type.kind, type.size}, each.about);
    } else {
      take_bytes(value, each, room);
    }
    each.fallback = nb::borrow(value);
    return;
  }
  refuse_type(to.about, {"has no parameter '", name, "' to give a default"});
}

/// The owner of a function that chooses among those of `owners`, or the only one of them.
GANTRY_DETAIL_COLD inline nb::object join_overloads(const std::vector<nb::object>& owners) {
  if (owners.size() == 1) return owners[0];
  nb::object joined = make_owner();
  function_in(joined.ptr()) = new overloaded(*function_in(owners[0].ptr()), owners);
  return joined;
}

/// The owners of the functions behind an object; none unless this library made it.
GANTRY_DETAIL_COLD inline std::vector<nb::object> owners_behind(nb::handle callable) {
  PyObject* self =
      PyCFunction_Check(callable.ptr()) ? PyCFunction_GetSelf(callable.ptr()) : nullptr;
  if (self == nullptr || !PyModule_Check(self) || PyModule_GetDef(self) != &owner_definition) {
    return {};
  }
  const function& found = *function_in(self);
  return found.overloads.empty() ? std::vector{nb::borrow(self)} : found.overloads;
}

/// `f.__self__._gantry_reflect(f)` gives a list, with a dict for each overload. It is no method,
/// since that would keep the owner alive until the next garbage collection.
GANTRY_DETAIL_COLD inline PyObject* reflect_overloads(PyObject*, PyObject* callable) try {
  nb::list all;
  for (const nb::object& owner : owners_behind(callable)) {
    all.append(reflect(*function_in(owner.ptr())));
  }
  return all.release().ptr();
} catch (std::exception& thrown) {
  return report(thrown);
}

/// Call it once for each owner.
GANTRY_DETAIL_COLD inline nb::object make_callable(nb::handle owner, nb::handle module_name) {
  static PyMethodDef reflection = {"_gantry_reflect", reflect_overloads, METH_O, nullptr};
  owner.attr(reflection.ml_name) = owned(PyCFunction_NewEx(&reflection, nullptr, nullptr));
  function& made = *function_in(owner.ptr());
  made.documentation = signature_line(made) + made.help;
  made.method = {made.name.c_str(),
                 reinterpret_cast<PyCFunction>(reinterpret_cast<any_function>(made.enter)),
                 METH_FASTCALL | METH_KEYWORDS, made.documentation.c_str()};
  return owned(PyCFunction_NewEx(&made.method, owner.ptr(), module_name.ptr()));
}

GANTRY_DETAIL_COLD inline void add_function(nb::handle scope, nb::handle owner) {
  const function& added = *function_in(owner.ptr());
  std::vector<nb::object> owners =
      owners_behind(nb::getattr(scope, added.name.c_str(), nb::none()));
  std::erase_if(owners, [&](const nb::object& earlier) {
    return !can_overload(*function_in(earlier.ptr()), added);
  });
  owners.push_back(nb::borrow(owner));
  scope.attr(added.name.c_str()) = make_callable(join_overloads(owners), scope.attr("__name__"));
  add_error_class(scope);
  add_debugging(scope);
}

GANTRY_DETAIL_PYTHON_END
