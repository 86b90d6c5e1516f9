// A host function to bind by its C++ name, and as an export.
#include "library.hpp"

void (*gantry_test::on_host_copy)(cudaStream_t) = nullptr;

void gantry_test::host_copy(const float*, float*, int, cudaStream_t on) { on_host_copy(on); }

GANTRY_EXPORT(exported_copy, gantry_test::host_copy_signature, gantry_test::host_copy);
