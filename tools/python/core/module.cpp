// gantry_cuda._core: opens compiled files and binds signatures to them. _core.pyi lists its names.
#include "entries.hpp"
#include "folder.hpp"
#include "host_function.hpp"
#include "model.hpp"

namespace gantry_python {
namespace {

/// A path is any bytes, so Python gives it encoded.
std::string path_of(nb::handle encoded) {
  const auto bytes = nb::cast<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

evidence_level minimum_for(bool unverified) {
  return unverified ? gantry::unverified : evidence_level::sizes;
}

/// Gives the function that `make` returns its defaults, its help and an owner.
template <class Make>
nb::object define(nb::handle source, const Make& make) {
  const nb::object owner = make_owner();
  function& made = *(function_in(owner.ptr()) = make(shared(new declared_signature(source))));
  if (const nb::object place = source.attr("stream_place"); !place.is_none()) {
    made.stream_place = nb::cast<int>(place);
  }
  if (const std::string word = text_at(source, "stream_name"); !word.empty()) {
    made.keywords[made.parameters.size() + stream_option] =
        owned(PyUnicode_InternFromString(word.c_str()));
  }
  for (const auto [name, value] : nb::cast<nb::dict>(source.attr("defaults"))) {
    try {
      set_default(made, to_text(name), value);
    } catch (const refusal& refused) {
      throw refusal(restated(refused, {}, {}, {" (as its default)"}), signature_error_class);
    }
  }
  made.help = help_text(made, text_at(source, "summary"));
  return owner;
}

nb::object callable_of(const nb::list& all, nb::handle module_name) {
  std::vector<nb::object> owners;
  for (const nb::handle next : all) {
    if (!PyModule_Check(next.ptr()) || PyModule_GetDef(next.ptr()) != &owner_definition) {
      throw nb::type_error("not the result of a bind");
    }
    for (const nb::object& earlier : owners) {
      if (!can_overload(*function_in(earlier.ptr()), *function_in(next.ptr()))) return nb::none();
    }
    owners.push_back(nb::borrow(next));
  }
  return owners.empty() ? nb::none() : make_callable(join_overloads(owners), module_name);
}

struct device_code {
  shared<resource> module;
};

void add_device_code(const nb::module_& m) {
  nb::class_<device_code>(m, "DeviceCode")
      .def_static("from_bytes",
                  [](const nb::bytes& code) {
                    device_code made;
                    require_bound(open_module({code.c_str(), code.size()}, "bytes in memory", {},
                                              made.module));
                    return made;
                  })
      .def_static("from_file",
                  [](nb::handle path) {
                    device_code made;
                    require_bound(open_module_file(path_of(path), {}, made.module));
                    return made;
                  })
      .def("entries",
           [](const device_code& self, nb::handle name) {
             return entries_named(code_of(self.module).file, to_text(name));
           })
      .def("bind", [](const device_code& self, nb::handle name, nb::handle source,
                      bool unverified) {
        return define(source, [&](const auto& declared) {
          return new module_kernel(declared, self.module, to_text(name), minimum_for(unverified));
        });
      });
}

struct host_code {
  shared<library_handle> handle;
  shared<loaded_model> model;  ///< the last one whose run was bound

  library_file& file() const { return static_cast<library_file&>(*handle); }
};

void add_host_code(const nb::module_& m) {
  nb::class_<host_code>(m, "HostCode")
      .def_static("from_file",
                  [](nb::handle path) {
                    host_code made;
                    require_bound(read_library(path_of(path), {}, made.handle));
                    return made;
                  })
      .def("path",
           [](const host_code& self) {
             return nb::bytes(self.file().path.data(), self.file().path.size());
           })
      .def("entries",
           [](const host_code& self, nb::handle name) {
             return entries_named(self.file().contents, to_text(name));
           })
      .def(
          "bind",
          [](const host_code& self, nb::handle name, nb::handle source, bool unverified,
             bool with_hidden) {
            return define(source, [&](const auto& declared) {
              return new library_function(declared, source, *self.handle, with_hidden,
                                          to_text(name), minimum_for(unverified));
            });
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg() = false)
      .def("bind_run",
           [](host_code& self, nb::handle source) {
             return define(source, [&](const auto& declared) {
               return new model_run(self.model = load_model(declared, self.file().path));
             });
           })
      .def("bind_constants", [](const host_code& self, nb::handle source) {
        return define(source, [&](const auto& declared) {
          if (!self.model) refuse_declaration({declared->name}, {"needs 'run' to be bound first"});
          return new model_constants(declared, self.model);
        });
      });
}

void add_triton_code(const nb::module_& m) {
  nb::class_<loaded_entries>(m, "TritonCode")
      .def("__init__",
           [](loaded_entries* self, const nb::list& encoded) {
             std::vector<std::string> paths;
             for (const nb::handle path : encoded) paths.push_back(path_of(path));
             loaded_entries loaded;
             require_bound(load_entries(paths, {}, loaded));
             // Moving its vectors leaves their elements where they are.
             new (self) loaded_entries(std::move(loaded));
           })
      .def("name", [](const loaded_entries& self) { return to_str(self.all.at(0).kernel.name); })
      .def("parameters",
           [](const loaded_entries& self) {
             nb::list all;
             for (const gantry::triton::parameter& each : self.all.at(0).kernel.parameters) {
               all.append(nb::make_tuple(to_str(each.name), to_str(each.type)));
             }
             return all;
           })
      .def("bind", [](const loaded_entries& self, nb::handle source) {
        return define(source,
                      [&](const auto& declared) { return new triton_kernel(declared, self); });
      });
}

void add_errors(const nb::module_& m) {
  add_error_class(m);
  signature_error_class =
      owned(PyErr_NewExceptionWithDoc(
                "gantry_cuda.SignatureError",
                "A declaration is wrong in itself, or disagrees with the compiled code.",
                PyExc_TypeError, nullptr))
          .release()
          .ptr();
  m.attr("SignatureError") = nb::handle(signature_error_class);
  m.attr("CudaError").attr("__module__") = "gantry_cuda";
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const refusal& refused) {
      set_error(refused);
    }
  });
}

}  // namespace
}  // namespace gantry_python

NB_MODULE(_core, m) {  // NOLINT(performance-unnecessary-value-param)
  using namespace gantry_python;
  // A program may well hold a loaded file until it exits.
  nb::set_leak_warnings(false);
  make_constants();
  add_errors(m);
  add_debugging(m);
  add_device_code(m);
  add_host_code(m);
  add_triton_code(m);
  m.def("outlines_in", [](nb::handle path) { return outlines_in(path_of(path)); });
  m.def("is_triton_entry", [](nb::handle path) { return is_triton_entry(path_of(path)); });
  m.def("callable_of", callable_of);
}
