// DLPack tensors as checked buffers. Needs DLPack's header, and no Python. See
// docs/reference/python.md.
#pragma once

#include <launch.hpp>
// launch.hpp comes first, since it checks the toolchain.
#include <gantry/dlpack/tensor.hpp>

GANTRY_DETAIL_BEGIN
namespace detail::dl {

/// Any of DLPack's three tensor structs.
struct any_tensor {
  any_tensor(const DLTensor& given) : inner(&given) {}
  any_tensor(const DLManagedTensor& given) : inner(&given.dl_tensor) {}
  any_tensor(const DLManagedTensorVersioned& given) : inner(&given.dl_tensor), versioned(&given) {}

  const DLTensor* inner;
  const DLManagedTensorVersioned* versioned = nullptr;
};

}  // namespace detail::dl

namespace dlpack {

/// A tensor view whose rank is known at run time. It owns nothing.
template <class T>
class GANTRY_DETAIL_VISIBLE tensor : public detail::view<T, detail::tensor_argument> {
 public:
  /// Use `view`.
  GANTRY_DETAIL_HIDDEN explicit tensor(const detail::tensor_argument& imported)
      : tensor::view(imported) {}

  GANTRY_DETAIL_HIDDEN int rank() const { return this->argument_.rank; }
  GANTRY_DETAIL_HIDDEN std::int64_t extent(int axis) const { return this->argument_.extents[axis]; }
  GANTRY_DETAIL_HIDDEN std::int64_t stride(int axis) const { return this->argument_.strides[axis]; }
};

/// The non-throwing form of `view`.
template <class T>
result<tensor<T>> try_view(detail::dl::any_tensor given,
                           std::source_location where = std::source_location::current()) {
  static const detail::dl::element_format format = detail::dl::format_for(detail::type_of<T>);
  const detail::subject about = {"DLPack tensor", where};
  detail::tensor_argument imported = {};
  status outcome;
  if (given.versioned != nullptr) {
    outcome = detail::dl::check_header(*given.versioned, !std::is_const_v<T>, about);
  }
  if (outcome.ok()) outcome = detail::dl::import_tensor(*given.inner, format, about, imported);
  if (!outcome.ok()) return outcome;
  detail::look_up(imported);
  return tensor<T>(imported);
}

/// A `DLTensor`, `DLManagedTensor` or `DLManagedTensorVersioned` as a buffer of `T`. It checks the
/// dtype, the kind of device, and unless `T` is const the read-only flag; a launch checks the rest.
template <class T>
GANTRY_DETAIL_THROWS tensor<T> view(detail::dl::any_tensor given,
                                    std::source_location where = std::source_location::current()) {
  return try_view<T>(given, where).value();
}

}  // namespace dlpack
GANTRY_DETAIL_END
