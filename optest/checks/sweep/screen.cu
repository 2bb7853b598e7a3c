// The screen of a float32 sweep, on the device. REFERENCE(x, i) is the true result for element i, of input x.
// CuPy flushes float32 subnormals, so floats are only ever read and widened as integer bits.

// Also compiled for the host, where the tests hold it against the NumPy screen.
#define PORTABLE __host__ __device__ inline

PORTABLE double from_bits(unsigned long long bits) {
  union { unsigned long long bits; double value; } both = {bits};
  return both.value;
}

PORTABLE unsigned long long to_bits(double value) {
  union { double value; unsigned long long bits; } both = {value};
  return both.bits;
}

PORTABLE double widen(unsigned bits) {
  const unsigned long long sign = (unsigned long long)(bits >> 31) << 63;
  const unsigned long long exponent = bits >> 23 & 0xff, fraction = bits & 0x7fffff;
  if (exponent == 0) return from_bits(sign | to_bits(double(int(fraction)) * 0x1p-149));
  return from_bits(sign | (exponent == 0xff ? 0x7ffull : exponent + 896) << 52 | fraction << 29);
}

// The error in ULPs of an element that is surely right, or -1 for one that the host must judge.
PORTABLE double sure_error(double got, double r, double sure_ulps, bool signed_zero, bool flushes) {
  const double size = fabs(r), overflow = 0x1.ffffffp127;
  if (r != r) return got != got ? 0 : -1;
  if (size >= overflow) return fabs(got) > overflow && (got > 0) == (r > 0) ? 0 : -1;
  if (r == 0 && signed_zero && to_bits(got) != to_bits(r)) return -1;
  if (flushes && got == 0 && size < 0x1p-126) return 0;  // a declared flush is no error
  const unsigned long long binade = to_bits(size < 0x1p-126 ? 0x1p-126 : size) >> 52;
  const double error = fabs(got - r) * from_bits((2046 + 23 - binade) << 52);
  // Just under a power of two, a rounding reaches only half as far.
  if (error <= sure_ulps - (size >= 0x1p-126 && to_bits(fabs(got)) >> 52 < binade ? 0.25 : 0)) return error;
  return -1;
}

#ifdef REFERENCE
extern "C" __global__ void number(unsigned start, unsigned count, unsigned* x) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) x[i] = start + i;
}

extern "C" __global__ void widen_numbers(unsigned start, unsigned count, double* x) {
  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    x[i] = widen(start + i);
}

// Each thread leaves its own worst element, so only the rare suspects need an atomic.
extern "C" __global__ void screen(unsigned start, unsigned count, const unsigned* got, const double* answers,
                                  double sure_ulps, int signed_zero, int flushes, double* worst, unsigned* worst_at,
                                  unsigned* suspects, unsigned* suspect_count) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  double most = 0;
  unsigned most_at = 0;
  for (unsigned i = thread; i < count; i += gridDim.x * blockDim.x) {
    const double error = sure_error(widen(got[i]), REFERENCE(widen(start + i), i), sure_ulps, signed_zero, flushes);
    if (error < 0) suspects[atomicAdd(suspect_count, 1u)] = i;
    if (error > most) most = error, most_at = i;
  }
  worst[thread] = most;
  worst_at[thread] = most_at;
}
#endif
