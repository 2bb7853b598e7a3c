// Elementwise kernels that read strided or broadcast inputs and fill a contiguous `out`.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

// Also compiled for the host, where the tests run the same indexing and arithmetic without a GPU.
#define PORTABLE __host__ __device__ inline

constexpr int kMaxRank = 16;

struct Layout {
  long long size, rank, shape[kMaxRank], strides[2][kMaxRank];
};

struct Exp {
  template <typename T> PORTABLE static T of(T x, T) { return exp(x); }
};

struct Log {
  template <typename T> PORTABLE static T of(T x, T) { return log(x); }
};

struct Divide {
  template <typename T> PORTABLE static T of(T x1, T x2) { return x1 / x2; }
};

struct Digamma {
  template <typename T> PORTABLE static T of(T input, T) {
    const double pi = 3.14159265358979323846;
    double x = input, sum = 0;
    if (x == 0) return T(-1 / x);
    if (x < 0) {
      if (x == floor(x)) return T(sqrt(x));  // NaN at the poles and at -inf
      // Reducing x before the product with pi keeps the cotangent accurate far from zero.
      sum = -pi / tan(pi * (x - rint(x)));
      x = 1 - x;
    }
    // Smallest terms first. From 10 on, the series below is good to float64.
    const int steps = x < 10 ? int(ceil(10 - x)) : 0;
    double recurrence = 0;
    for (int i = steps - 1; i >= 0; --i) recurrence += 1 / (x + i);
    x += steps;
    const double z = 1 / (x * x);
    const double series =
        z * (1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z * (1. / 132 - z * (691. / 32760 - z / 12))))));
    return T(log(x) - (0.5 / x + series) - recurrence + sum);
  }
};

template <typename Op, typename Stored, typename Compute>
PORTABLE void element(const Layout& layout, const Stored* x1, const Stored* x2, Stored* out, long long index) {
  long long rest = index, at1 = 0, at2 = 0;
  for (int axis = int(layout.rank) - 1; axis >= 0; --axis) {
    const long long position = rest % layout.shape[axis];
    rest /= layout.shape[axis];
    at1 += position * layout.strides[0][axis];
    at2 += position * layout.strides[1][axis];
  }
  out[index] = Stored(Op::of(Compute(x1[at1]), Compute(x2[at2])));
}

#ifndef KERNEL
#define KERNEL(name, Op, Stored, Compute)                                                       \
  extern "C" __global__ void name(Layout layout, const Stored* x1, const Stored* x2, Stored* out) { \
    const long long step = (long long)gridDim.x * blockDim.x;                                   \
    for (long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x; i < layout.size; i += step) \
      element<Op, Stored, Compute>(layout, x1, x2, out, i);                                     \
  }
#endif

#define KERNELS(name, Op)                    \
  KERNEL(name##_float64, Op, double, double) \
  KERNEL(name##_float32, Op, float, float)   \
  KERNEL(name##_float16, Op, __half, float)  \
  KERNEL(name##_bfloat16, Op, __nv_bfloat16, float)

KERNELS(digamma, Digamma)
KERNELS(divide, Divide)
KERNELS(exp, Exp)
KERNELS(log, Log)
