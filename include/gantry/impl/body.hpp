// Marks the body of a function that is declared elsewhere, so that a file may call it unseen.
#pragma once

// A body is always inline, so files that have it and files that only declare it can be linked
// together. <gantry/implementation.hpp> makes the compiler emit it even where nothing calls it.
#if defined(GANTRY_DETAIL_IMPLEMENTATION)
#define GANTRY_DETAIL_BODY __attribute__((used)) inline
#else
#define GANTRY_DETAIL_BODY inline
#endif

// For a constructor or a destructor. Each has two symbols, and `used` makes clang emit only one.
#if defined(GANTRY_DETAIL_IMPLEMENTATION) && defined(__clang__)
#define GANTRY_DETAIL_SPECIAL_BODY __attribute__((weak))
#else
#define GANTRY_DETAIL_SPECIAL_BODY GANTRY_DETAIL_BODY
#endif
