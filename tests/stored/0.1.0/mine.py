import numpy as np

import optest

backend = optest.Backend("mine")
backend.op("exp", ["float32"])(lambda x: np.exp(np.minimum(x, 88).astype(float)).astype(x.dtype))
backend.op("log", ["float32"])(lambda x: (np.log(x.astype(float)) * (1 + 1e-6)).astype(x.dtype))
backend.op("sigmoid", ["float32"])(lambda x: np.exp(x) / (1 + np.exp(x)))
backend.op("negative", ["float32"])(lambda x: np.atleast_1d(-x))


@backend.op("l2_normalise", ["float32"])
def l2_normalise(x):
    wide = x.astype(float)
    return (wide / np.sqrt(np.sum(wide * wide, axis=-1, keepdims=True) + 1e-6)).astype(x.dtype)
