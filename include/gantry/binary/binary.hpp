// The one include for what a compiled file says.
#pragma once

#include <gantry/binary/interface.hpp>
#include <gantry/binary/record_writer.hpp>

// The readers are host code, and leaving them out of nvcc's device passes saves compile time.
#ifndef __CUDA_ARCH__
#include <gantry/binary/lookup.hpp>
#include <gantry/binary/mapped_file.hpp>
#include <gantry/binary/read.hpp>
#endif
