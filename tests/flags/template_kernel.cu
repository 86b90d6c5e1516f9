// A template kernel that only template_caller.cpp launches.
template <class T>
__global__ void fill(T* y, T value) {
  y[threadIdx.x] = value;
}

template __global__ void fill<float>(float*, float);
