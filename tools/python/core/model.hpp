// A model compiled by AITemplate: its run, and the setting of its constants.
#pragma once

#include "bound.hpp"
// Python's header comes first.
#include <gantry/aitemplate.hpp>

namespace gantry_python {

/// A loaded model. Its run and its setters share it, and so what it reads lives as long as any.
struct loaded_model final : resource {
  shared<declared_signature> declared;
  nb::dict constants;  ///< the tensors whose addresses it keeps, by name
  shared<ait::instance> instance;
};

inline void require_model_signature(const declared_signature& declared, bool has_outputs) {
  const char* const sentences[] = {
      "",
      "",
      "may have only In, Out and integers, and for constants no Out",
      "may have only tensors of f16, bf16, f32, i32, i64 or bool",
      "needs a shape for each tensor, which names the dimensions that it shares",
      "may have no strides and no optional tensor, since a model's are dense and never null",
      "has a scalar that no shape names, but a model takes no scalars"};
  const ait::model_flaw found =
      ait::flaw_of(declared.description, declared.declarations(), has_outputs);
  if (found == ait::model_flaw::none) return;
  refuse_declaration({declared.name}, {sentences[static_cast<int>(found)]});
}

/// Sets the model up on the current device.
inline shared<loaded_model> load_model(const shared<declared_signature>& declared,
                                       const std::string& path) {
  require_model_signature(*declared, true);
  shared<loaded_model> made(new loaded_model);
  made->declared = declared;
  require_bound(ait::load(gantry::legacy_stream, path, declared->description,
                          gantry::aitemplate::options().runtimes, {}, made->instance));
  return made;
}

class model_run final : public bound {
 public:
  explicit model_run(const shared<loaded_model>& model)
      : bound(model->declared, stream_option + 1, &model->instance->matched.description()),
        model_(model) {
    has_result = true;
  }

 private:
  PyObject* run(invocation& made, PyObject* const*, void** arguments) override {
    const std::size_t count = parameters.size();
    std::vector<ait::extents> given(count), resulting(count);
    std::vector<ait::tensor> tensors(count);
    std::vector<std::int64_t*> shapes(count);
    launch(made, [&](gantry::stream on) {
      return ait::run(*model_->instance, on, arguments, {},
                      {given.data(), resulting.data(), tensors.data(), shapes.data()});
    });
    return made.results(shapes_by_name(*this, [&](int output, int axis) {
      return resulting[static_cast<std::size_t>(output)].at[axis];
    }));
  }

  shared<loaded_model> model_;
};

class model_constants final : public bound {
 public:
  model_constants(const shared<declared_signature>& declared, const shared<loaded_model>& model)
      : bound(declared, stream_option + 1), model_(model) {
    require_model_signature(*declared, false);
  }

 private:
  PyObject* run(invocation& made, PyObject* const* given, void** arguments) override {
    launch(made, [&](gantry::stream on) {
      return ait::set_constants(*model_->instance, signature, on, arguments, {});
    });
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (given[i] != nullptr) model_->constants[keywords[i]] = nb::handle(given[i]);
    }
    return made.results({});
  }

  shared<loaded_model> model_;
};

}  // namespace gantry_python
