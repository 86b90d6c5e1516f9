// Compiled several times, each with another name for OWN, as the source files of one library.
__global__ void OWN(float* out, float value) { *out = value; }

template <class T>
__global__ void everywhere(T* out) {
  *out = 1;
}

static __global__ void local(int* out) { *out = 2; }

void* OWN(bool is_local) {
  return is_local ? reinterpret_cast<void*>(local) : reinterpret_cast<void*>(everywhere<int>);
}
