"""Running one ONNX operator in ONNX Runtime, as a model of one node."""

import contextlib
import ctypes
from functools import cache, lru_cache
from typing import Any

import numpy as np
import onnxruntime
from onnx import defs, helper

from optest import Array

from ..library import lacks

_OLDEST_OPSET = 21  # that of ONNX Runtime 1.20
# In later opsets these have no kernel, and are refused or expanded into other operators.
_LAST_OPSETS = {"Attention": 24, "Bernoulli": 21, "Multinomial": 21, "ReduceLogSumExp": 27, "Swish": 24}

# Element type and rank, or None for an optional input that is left out.
_Operand = tuple[int, int] | None


def element_type(dtype: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(dtype))


def _load(graph: Any, opset: int) -> onnxruntime.InferenceSession:
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", opset)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or each cached session keeps the memory of its largest call
    options.log_severity_level = 4  # errors arrive as exceptions
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


@cache
def _newest_opset() -> int:
    """The onnx package runs ahead of the runtime, which tells its own limit only by refusing a model."""
    x, y = (helper.make_tensor_value_info(name, element_type(np.float32), []) for name in "xy")
    graph = helper.make_graph([helper.make_node("Identity", ["x"], ["y"])], "probe", [x], [y])
    for opset in range(defs.onnx_opset_version(), _OLDEST_OPSET, -1):
        with contextlib.suppress(Exception):  # the runtime's errors share no narrower class
            _load(graph, opset)
            return opset
    return _OLDEST_OPSET


@lru_cache(maxsize=256)
def _session(
    operator: str, operands: tuple[_Operand, ...], outputs: int, attributes: tuple[tuple[str, Any], ...]
) -> onnxruntime.InferenceSession:
    opset = min(_newest_opset(), _LAST_OPSETS.get(operator, _newest_opset()))
    if not defs.has(operator, opset):
        lacks(f"{operator} in opset {opset}")
    names = [f"x{i}" if operand else "" for i, operand in enumerate(operands)]
    inputs = [
        helper.make_tensor_value_info(name, operand[0], [f"{name}_{axis}" for axis in range(operand[1])])
        for name, operand in zip(names, operands, strict=True)
        if operand
    ]
    results = [f"y{i}" for i in range(outputs)]
    node = helper.make_node(operator, names, results, **dict(attributes))
    graph = helper.make_graph([node], operator, inputs, [helper.make_empty_tensor_value_info(y) for y in results])
    return _load(graph, opset)


def _upload(array: Array) -> onnxruntime.OrtValue:
    # The runtime does not know ml_dtypes, so arrays cross as bytes in both directions.
    dense = np.asarray(array, order="C")
    return onnxruntime.OrtValue.ortvalue_from_numpy_with_onnx_type(dense, element_type(array.dtype))


def _download(value: onnxruntime.OrtValue) -> Array:
    array = np.empty(value.shape(), helper.tensor_dtype_to_np_dtype(value.element_type()))
    if array.size:
        ctypes.memmove(array.ctypes.data, value.data_ptr(), array.nbytes)
    return array


def run(operator: str, *inputs: Array | None, outputs: int = 1, **attributes: Any) -> Any:
    """An input or attribute that is None is left out."""
    operands = tuple(None if x is None else (element_type(x.dtype), x.ndim) for x in inputs)
    # A session's generator runs on from call to call, so a seed needs a new session.
    create = _session.__wrapped__ if "seed" in attributes else _session
    session = create(operator, operands, outputs, tuple(attributes.items()))
    feeds = {f"x{i}": _upload(x) for i, x in enumerate(inputs) if x is not None}
    results = tuple(_download(each) for each in session.run_with_ort_values(None, feeds))
    return results[0] if outputs == 1 else results
