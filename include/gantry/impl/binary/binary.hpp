// The bodies of all that interface.hpp declares.
#pragma once

#include <gantry/impl/binary/mapped_file.hpp>
#include <gantry/impl/binary/match/lookup.hpp>
#include <gantry/impl/binary/read.hpp>
