// Every body that <launch.hpp> and the opt-in headers declare.
#pragma once

#include <gantry/impl/binary/binary.hpp>
#include <gantry/impl/debug/run.hpp>
#include <gantry/impl/dispatch/dispatch.hpp>
#include <gantry/impl/dispatch/export.hpp>
#include <gantry/impl/dispatch/extended.hpp>
#include <gantry/impl/dispatch/linked.hpp>
#include <gantry/impl/dispatch/memory.hpp>
#include <gantry/impl/dispatch/occupancy.hpp>
#include <gantry/impl/dispatch/recording.hpp>
#include <gantry/impl/dispatch/synchronize.hpp>
#include <gantry/impl/load/bound_function.hpp>
#include <gantry/impl/load/bound_kernel.hpp>
#include <gantry/impl/load/origin_text.hpp>
