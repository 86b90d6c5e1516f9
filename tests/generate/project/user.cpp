#if __has_include("first.hpp")
#include "first.hpp"
#endif
