// A function of a shared library, called through libffi.
#pragma once

#include "bound.hpp"
// Python's header comes first.
#include <ffi.h>

namespace gantry_python {

/// How a signature's callee takes its arguments. It points into itself.
class foreign_prototype {
 public:
  /// `source` is the `Signature`, whose parameters give the layouts of structs.
  foreign_prototype(declared_signature& declared, nb::handle source) : declared_(declared) {
    const signature_description& signature = declared.description;
    for (int i = 0; i < signature.parameter_count; ++i) {
      const parameter_description& each = signature.parameters[i];
      const subject about = {declared.name, {}, i + 1, each.name};
      const nb::object layout = source.attr("parameters")[i].attr("layout");
      ffi_type* type = layout.is_none() ? type_for(*each.type, about) : type_for(layout, about);
      if (type->type == FFI_TYPE_STRUCT) ffi_get_struct_offsets(FFI_DEFAULT_ABI, type, nullptr);
      if (type->size != each.type->size) {
        refuse_declaration(about, {"is a struct that is packed or has bit-fields, which libffi ",
                                   "cannot pass by value"});
      }
      types_.push_back(type);
    }
    if (signature.stream_position >= 0) {
      types_.insert(types_.begin() + signature.stream_position, &ffi_type_pointer);
    }
    if (ffi_prep_cif(&interface_, FFI_DEFAULT_ABI, static_cast<unsigned>(types_.size()),
                     type_for(*signature.result, {declared.name}), types_.data()) != FFI_OK) {
      refuse_declaration({declared.name}, {"has a prototype that libffi cannot call"});
    }
  }

  /// Returns the result's bytes, in the low ones.
  GANTRY_DETAIL_INLINE std::uint64_t call(const host_call& made, cudaStream_t handle) {
    // libffi may overwrite the array, so it gets its own.
    auto** values = static_cast<void**>(__builtin_alloca((types_.size() + 1) * sizeof(void*)));
    void* const* next = made.arguments;
    for (std::size_t i = 0; i < types_.size(); ++i) {
      const bool is_stream = static_cast<int>(i) == made.signature.stream_position;
      values[i] = is_stream ? static_cast<void*>(&handle) : *next++;
    }
    std::uint64_t returned = 0;
    ffi_call(&interface_, made.code().address, &returned, values);
    return returned;
  }

 private:
  /// A 16-bit floating type is a struct of one integer.
  static ffi_type* type_for(const type_description& type, const subject& about) {
    ffi_type* const integers[2][4] = {
        {&ffi_type_uint8, &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64},
        {&ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64}};
    if (type.kind == type_kind::none) return &ffi_type_void;
    if (type.kind == type_kind::pointer) return &ffi_type_pointer;
    if (type.kind == type_kind::opaque) {
      refuse_declaration(about, {"is passed by value, so its layout is needed; declare it as a ",
                                 "ctypes.Structure"});
    }
    if (is_real(type.kind) && type.size > 2)
      return type.size == 4 ? &ffi_type_float : &ffi_type_double;
    return integers[type.kind == type_kind::signed_integer ? 1 : 0][__builtin_ctz(type.size)];
  }

  /// A layout is a type's spelling, or a tuple of the layouts of a struct's members.
  ffi_type* type_for(nb::handle layout, const subject& about) {
    if (!PyTuple_Check(layout.ptr())) {
      return type_for(declared_.types.describe(to_text(layout), about), about);
    }
    std::vector<ffi_type*>& members = members_.emplace_back();
    for (const nb::handle member : layout) members.push_back(type_for(member, about));
    members.push_back(nullptr);
    return &structs_.emplace_back(ffi_type{0, 0, FFI_TYPE_STRUCT, members.data()});
  }

  declared_signature& declared_;
  std::list<ffi_type> structs_;
  std::list<std::vector<ffi_type*>> members_;
  std::vector<ffi_type*> types_;
  ffi_cif interface_ = {};
};

class library_function final : public bound {
 public:
  library_function(const shared<declared_signature>& declared, nb::handle source,
                   library_handle& library, bool with_hidden, std::string_view symbol,
                   evidence_level minimum)
      : bound(declared, stream_option + 1), prototype_(*declared, source) {
    if (signature.needs_config()) {
      refuse_declaration(about, {"is a host function, which has no grid, block or shared memory"});
    }
    has_result = signature.result->kind != type_kind::none && !returns_code(signature);
    const host_callee code = {{nullptr}, &signature, invoke, needs_gpu(signature)};
    require_bound(bind_function(library, with_hidden, symbol, code, minimum, {}, found_));
  }

 private:
  struct foreign_call : host_call {
    foreign_prototype& prototype;
  };

  static bool returns_code(const signature_description& declared) {
    return declared.result == &type_of<cudaError_t>;
  }

  GANTRY_DETAIL_HOT static cudaError_t invoke(const host_call& made, cudaStream_t handle,
                                              status& failure) try {
    const std::uint64_t bits = static_cast<const foreign_call&>(made).prototype.call(made, handle);
    *static_cast<std::uint64_t*>(made.result) = bits;
    return returns_code(made.signature) ? value_at<cudaError_t>(&bits) : cudaSuccess;
  } catch (...) {
    failure = caught_failure(made);
    return cudaSuccess;
  }

  GANTRY_DETAIL_HOT PyObject* run(invocation& made, PyObject* const*, void** arguments) override {
    std::uint64_t returned = 0;
    launch(made, [&](gantry::stream on) {
      return submit(foreign_call{{{*found_.code, signature, arguments, {}}, &returned}, prototype_},
                    on);
    });
    return made.results(has_result ? from_bits(returned, *signature.result) : nb::object());
  }

  static nb::object from_bits(std::uint64_t returned, const type_description& type) {
    std::uint64_t bits = load_bits(&returned, type);
    if (type.kind == type_kind::boolean) return nb::bool_(bits != 0);
    if (type.kind == type_kind::signed_integer) return nb::int_(static_cast<std::int64_t>(bits));
    if (&type == &type_of<const char*>) return from_pointer(reinterpret_cast<const char*>(bits));
    if (type.kind == type_kind::pointer) return from_pointer(reinterpret_cast<void*>(bits));
    if (!is_real(type.kind)) return nb::int_(bits);
    bits = convert(bits, {type.kind, type.size}, format_of<double>()).bits;
    return nb::float_(__builtin_bit_cast(double, bits));
  }

  foreign_prototype prototype_;
  binding<host_callee> found_;
};

}  // namespace gantry_python
