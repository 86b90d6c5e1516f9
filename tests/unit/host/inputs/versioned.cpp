// A small library, built in two versions, that tells when its initialisers run.
#include <cstdlib>

namespace {
const int initialised = setenv("GANTRY_TEST_INITIALISED", "1", 1);
}

int version() { return VERSION + initialised; }
#if VERSION == 2
int added() { return 0; }
#elif VERSION == 3
int defined_nowhere();
int calls_it() { return defined_nowhere(); }
#endif
