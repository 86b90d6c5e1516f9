// Compiles, and tests nothing.
void calls() {}
