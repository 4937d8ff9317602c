// Threads write one word with the same value, which draws a warning, and then another word with
// different values, which is a race. It needs answer.cu, the folder of headers and THREADS.
#include "answer.h"

__global__ void write_answer(int* words, int value) {
  __shared__ int passed[THREADS];
  passed[threadIdx.x] = words[0] + value;
  words[1] = passed[threadIdx.x];
  words[2] = threadIdx.x;
}

int main(int count, char** arguments) {
  int* words;
  cudaMalloc(&words, 3 * sizeof(int));
  cudaMemset(words, 0, 3 * sizeof(int));
  write_answer<<<1, THREADS>>>(words, answer(count));
  cudaDeviceSynchronize();
  cudaFree(words);
}
