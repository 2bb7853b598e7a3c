#include <math.h>

// Stores whole vectors of 8, so it writes up to 7 floats past the end.
void exp_buggy(const float* x, float* out, long n) {
  for (long i = 0; i < n; i += 8)
    for (long lane = i; lane < i + 8; ++lane) out[lane] = expf(x[lane]);
}

void exp_fixed(const float* x, float* out, long n) {
  for (long i = 0; i < n; i += 8)
    for (long lane = i; lane < i + 8 && lane < n; ++lane) out[lane] = expf(x[lane]);
}
