void ledger_kernel(const double* x, const int* keys, const unsigned char* weights, double* y,
                   float* half, unsigned* total, long* spare, float factor, int n) {
  // Your loop goes here.
}
