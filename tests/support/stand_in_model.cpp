// The C interface of a compiled AITemplate model, with the same blind spots: it checks neither the
// size of an output nor that inputs agree. It shares no declaration with gantry's.
#include "stand_in_model.hpp"

#include <memory>

namespace {

using stand_in::port;

struct shape {
  const std::int64_t* extents;
  std::size_t rank;
};

struct tensor {
  void* data;
  shape size;
  int type;
};

struct container {
  std::map<std::string, void*> constants;
  std::map<const port*, std::vector<std::int64_t>> largest;
  std::atomic<bool> has_run = false;
  bool is_folded = false;
};

std::unique_ptr<stand_in::model> state = std::make_unique<stand_in::model>();

bool fails(const char* call) { return state->on_call && !state->on_call(call); }

template <class T>
int give(T* out, T value) {
  *out = value;
  return 0;
}

int give_largest(container* self, const port& of, shape* out) {
  std::vector<std::int64_t>& kept = self->largest[&of];
  kept.clear();
  for (const stand_in::axis& axis : of.axes) kept.push_back(axis.largest);
  return give(out, {kept.data(), kept.size()});
}

bool has_constant(const char* name) {
  for (const stand_in::constant& one : state->constants) {
    if (one.name == name) return true;
  }
  return false;
}

bool take_input(const port& input, const tensor& given, stand_in::run& made) {
  if (given.type != input.type || given.size.rank != input.axes.size()) return false;
  for (std::size_t i = 0; i < given.size.rank; ++i) {
    const stand_in::axis& axis = input.axes[i];
    const std::int64_t extent = given.size.extents[i];
    if (extent > axis.largest || extent < (axis.name.empty() ? axis.largest : 1)) return false;
    made.dimensions[axis.name] = extent;
  }
  made.buffers[input.name] = given.data;
  return given.data != nullptr;
}

}  // namespace

#define MODEL_API(name) extern "C" int AITemplateModelContainer##name

extern "C" stand_in::model* fresh_stand_in() {
  state = std::make_unique<stand_in::model>();
  return state.get();
}

MODEL_API(Create)(container** out, std::size_t runtimes, void*) {
  if (runtimes == 0 || fails("create")) return 1;
  state->runtimes = runtimes;
  ++state->containers;
  return give(out, new container);
}

MODEL_API(Delete)(container* self) {
  --state->containers;
  delete self;
  return fails("delete") ? 1 : 0;
}

MODEL_API(GetNumInputs)(container*, std::size_t* out) { return give(out, state->inputs.size()); }
MODEL_API(GetNumOutputs)(container*, std::size_t* out) { return give(out, state->outputs.size()); }
MODEL_API(GetInputName)(container*, std::size_t i, const char** out) {
  return give(out, state->inputs.at(i).name.c_str());
}
MODEL_API(GetOutputName)(container*, std::size_t i, const char** out) {
  return give(out, state->outputs.at(i).name.c_str());
}
MODEL_API(GetInputDtype)(container*, std::size_t i, int* out) {
  return give<int>(out, state->inputs.at(i).type);
}
MODEL_API(GetOutputDtype)(container*, std::size_t i, int* out) {
  return give<int>(out, state->outputs.at(i).type);
}
MODEL_API(GetMaximumInputShape)(container* self, std::size_t i, shape* out) {
  return give_largest(self, state->inputs.at(i), out);
}
MODEL_API(GetMaximumOutputShape)(container* self, std::size_t i, shape* out) {
  return give_largest(self, state->outputs.at(i), out);
}

MODEL_API(GetNumConstants)(container*, bool unbound_only, bool, std::size_t* out) {
  *out = 0;
  for (const stand_in::constant& one : state->constants)
    *out += unbound_only && one.is_bound ? 0U : 1U;
  return 0;
}

MODEL_API(GetConstantNames)(container*, bool unbound_only, bool, const char** out) {
  for (const stand_in::constant& one : state->constants) {
    if (!unbound_only || !one.is_bound) *out++ = one.name.c_str();
  }
  return 0;
}

MODEL_API(GetConstantDtype)(container*, const char* name, int* out) {
  return has_constant(name) ? give<int>(out, stand_in::float16) : 1;
}

/// After a run, the real one would go on with a damaged pool of runtimes; this one fails.
MODEL_API(SetConstant)(container* self, const char* name, const tensor* value) {
  std::int64_t elements = 1;
  for (std::size_t i = 0; i < value->size.rank; ++i) elements *= value->size.extents[i];
  if (!has_constant(name) || value->type != stand_in::float16 || elements != 64) return 1;
  if (self->has_run) return 1;
  self->constants[name] = value->data;
  self->is_folded = false;
  return 0;
}

MODEL_API(FoldConstants)(container* self, void*, bool wait) {
  for (const stand_in::constant& one : state->constants) {
    if (!one.is_bound && !self->constants.contains(one.name)) return 1;
  }
  self->is_folded = wait && !fails("fold");
  return self->is_folded ? 0 : 1;
}

MODEL_API(Run)
(container* self, const tensor* inputs, std::size_t input_count, const tensor* outputs,
 std::size_t output_count, void* stream, bool wait, bool, std::int64_t** shapes) {
  if (input_count != state->inputs.size() || output_count != state->outputs.size()) return 1;
  if (!self->is_folded || fails("run")) return 1;
  stand_in::run made = {self->constants, {}, stream, wait};
  for (std::size_t i = 0; i < input_count; ++i) {
    if (!take_input(state->inputs[i], inputs[i], made)) return 1;
  }
  for (std::size_t i = 0; i < output_count; ++i) {
    const port& output = state->outputs[i];
    if (outputs[i].type != output.type) return 1;
    made.buffers[output.name] = outputs[i].data;
    std::int64_t* extent = shapes[i];
    for (const stand_in::axis& axis : output.axes) {
      *extent++ = axis.name.empty() ? axis.largest : axis.factor * made.dimensions[axis.name];
    }
  }
  self->has_run = true;
  ++state->runs;
  if (state->on_run) state->on_run(made);
  return 0;
}
