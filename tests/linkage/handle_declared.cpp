// Sees only `struct handle;`, as the user of a C library does.
#include "handle_calls.hpp"

const handle_calls where_declared = calls_of_this_file();
