// A solution whose host section makes every call that there is.
#define BLOCK 32

__constant__ float factor[1];

__global__ void add_scaled(const float* in, float* out, int n) {
  extern __shared__ float tile[];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  tile[threadIdx.x] = in[i];
  out[i] += factor[0] * tile[threadIdx.x];
}

#ifdef TRIPTYCH_HOST
void host(Array<float> in, Array<float> out, int n) {
  Array<float> number = scratch<float>(1);
  write(number, 0, 1.0f);
  write(number, 0, read(number, 0) + 1);
  copy(number, variable<float>("factor"));
  zero(out);
  const int blocks = (out.size() + BLOCK - 1) / BLOCK;
  launch("add_scaled", {{blocks, 1}, {BLOCK, 1, 1}, BLOCK * sizeof(float)}, in, out, n);
}
#endif
