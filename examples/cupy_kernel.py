"""A CuPy RawKernel. The textbook softplus overflows for inputs that a normal distribution never gives."""

import cupy

import optest
from optest import Array

SOURCE = """
extern "C" __global__ void softplus(const float* input, float* out, long long n) {
  const long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = input[i];
  out[i] = FORMULA;
}
"""


def backend_of(name: str, formula: str) -> optest.Backend:
    # CuPy compiles every kernel with flush-to-zero.
    backend = optest.Backend(name, arrays="cupy", contiguous=True, flush_subnormals=True)
    kernel = cupy.RawKernel(SOURCE.replace("FORMULA", formula), "softplus")

    @backend.op("softplus", dtypes=["float32"], out=True)
    def softplus(x: Array, *, out: Array) -> None:
        if x.size:
            kernel((-(-x.size // 256),), (256,), (x, out, cupy.int64(x.size)))

    return backend


buggy = backend_of("buggy", "log1pf(expf(x))")
fixed = backend_of("fixed", "fmaxf(x, 0) + log1pf(expf(-fabsf(x)))")
