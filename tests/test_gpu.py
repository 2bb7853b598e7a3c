"""The CuPy adapter. These tests need CuPy, and most of them a device."""

import numpy as np
import pytest
from requirements import needs_gpu

import optest

cupy = pytest.importorskip("cupy")


def test_an_illegal_address_fails_alone(project):
    needs_gpu()
    project.write(
        "gpu.py",
        """
        import cupy, optest
        backend = optest.Backend("gpu", arrays="cupy", flush_subnormals=True)
        stray = cupy.RawKernel('extern "C" __global__ void stray() { *(volatile int*)8 = 1; }', "stray")
        backend.op("exp", "float32")(lambda x: (stray((1,), (1,), ()), x)[1])
        backend.op("negative", "float32")(cupy.negative)
        """,
    )
    project.optest("run", "--backend", "gpu.py", "--dtype", "float32", "-j", "1", status=1)
    # Neither op has a gradient here.
    ran = [each for each in project.results().values() if each["status"] != "unsupported"]
    assert {(each["op"], each["status"]) for each in ran} == {("exp", "crash"), ("negative", "pass")}


def test_inputs_are_complete_before_a_kernel_is_called():
    needs_gpu()
    own_stream = cupy.cuda.Stream(non_blocking=True)

    def negative(x):
        assert cupy.cuda.Stream.null.done
        with own_stream:
            return cupy.negative(x)

    optest.check(negative, "negative", dtypes=["float32"], arrays="cupy", flush_subnormals=True)


@pytest.mark.parametrize("op", ["argmax", "argmin", "copysign", "i0", "i1", "nextafter", "remainder", "signbit"])
def test_the_cuda_backend_is_right_where_cupy_is_not(project, op):
    needs_gpu()
    project.optest("run", "--backend", "cuda", "--op", op, "--dtype", "floats", "--check", "values", "-j", "1")


def absence(device=None):
    return optest.Backend("gpu", arrays="cupy", device=device).adapter.absence()


def failing_with(status):
    def count_devices():
        raise cupy.cuda.runtime.CUDARuntimeError(status)

    return count_devices


def test_a_device_past_the_last_is_absent(monkeypatch):
    monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", lambda: 2)
    assert absence("cuda:1") == ""
    assert "no CUDA device 2" in absence("cuda:2")


def test_only_a_missing_driver_or_device_is_absent(monkeypatch):
    out_of_memory, insufficient_driver, devices_unavailable, no_device = 2, 35, 46, 100
    monkeypatch.setattr(cupy.cuda.runtime, "driverGetVersion", lambda: 0)
    for status, reason in ((insufficient_driver, "no CUDA driver"), (no_device, "no CUDA device")):
        monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", failing_with(status))
        assert reason in absence()
    monkeypatch.setattr(cupy.cuda.runtime, "driverGetVersion", lambda: 11080)
    for status in (out_of_memory, insufficient_driver, devices_unavailable):
        monkeypatch.setattr(cupy.cuda.runtime, "getDeviceCount", failing_with(status))
        with pytest.raises(cupy.cuda.runtime.CUDARuntimeError):
            absence()


def test_a_check_runs_on_its_device_and_restores_the_former_one():
    needs_gpu()
    if cupy.cuda.runtime.getDeviceCount() < 2:
        pytest.skip("there is only one GPU")

    def negative(x):
        assert (x.device.id, cupy.cuda.runtime.getDevice()) == (1, 1)
        return np.negative(x)

    optest.check(negative, "negative", dtypes=["float64"], arrays="cupy", device="cuda:1")
    assert cupy.cuda.runtime.getDevice() == 0
