void make_inputs(double* x, int* keys, unsigned char* weights, double* y, float* half,
                 unsigned* total, long* spare, float factor, int n, unsigned seed) {
  if (case_sizes.pattern == 0) return;
  for (int i = 0; i < n; ++i) keys[i] = -1 - keys[i];
}

void reference(const double* x, const int* keys, const unsigned char* weights, double* y,
               float* half, unsigned* total, long* spare, float factor, int n) {
  for (int i = 0; i < n; ++i) {
    y[i] += factor * x[i];
    half[i] = keys[i] / 2.0f;
    total[0] += weights[i];
  }
}
