// DLPack's header, and its data types as gantry's.
#pragma once

#include <dlpack/dlpack.h>

#include <gantry/frameworks/dtype.hpp>

#if DLPACK_MAJOR_VERSION != 1 || DLPACK_MINOR_VERSION < 2
#error "gantry needs the header of DLPack 1.2 or a later 1.x; with CMake, set DLPACK_ROOT"
#endif

GANTRY_DETAIL_BEGIN
namespace detail::dl {

constexpr data_type dtype(DLDataType given) { return {given.code, given.bits, given.lanes}; }

}  // namespace detail::dl
GANTRY_DETAIL_END
