// A user's Python extension, written against release 0.1. It only has to compile.
#include <gantry/python.hpp>
// Python's header comes first.
#include <gantry/dlpack.hpp>

static void fill(float*, std::int64_t) {}

constexpr auto launch_fill =
    gantry::launch<fill, gantry::signature<gantry::out<"y", float, gantry::shape<"n">>,
                                           gantry::scalar<"n", std::int64_t>>>;

bool fill_tensor(gantry::stream on, const DLTensor& given) {
  const gantry::dlpack::tensor<float> y = gantry::dlpack::view<float>(given);
  const gantry::dlpack::tensor<float>::element_type* first = y.data();
  launch_fill(on, {1, 32}, y, y.extent(y.rank() - 1) * y.stride(0));
  return gantry::dlpack::try_view<const float>(given).value().data() == first;
}

void define(const nanobind::module_& scope) {
  gantry::python::def(scope, "fill", launch_fill, "Fills y.");
}
