// The soak's kernel. It is linked into the program and the plug-in, and also loaded from a file.
__global__ void count(unsigned long long* total, unsigned step) { atomicAdd(total, step); }
