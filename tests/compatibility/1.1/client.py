"""A program written against release 1.1, which uses every public name and keyword of the module.

Never edit it: every later release must pass it as it is. It writes into the current folder.
"""

from pathlib import Path

import numpy as np
import triptych
from IPython.core.interactiveshell import InteractiveShell

# One source for the three languages. C++ has no grid, so there a function loops by itself.
HEADER = """
#if defined(__CUDACC__)
#define KERNEL __global__ void
#define GLOBAL
#define EACH(i, n) for (int i = threadIdx.x; i < n; i += blockDim.x)
__device__ float table[2];
#elif defined(__OPENCL_VERSION__)
#define KERNEL kernel void
#define GLOBAL global
#define EACH(i, n) for (int i = get_local_id(0); i < n; i += get_local_size(0))
kernel void swap_pair(global float* pair, local float* tile) {
  int i = get_local_id(0);
  tile[i] = pair[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  pair[i] = tile[1 - i];
}
#else
#define KERNEL void
#define GLOBAL
#define EACH(i, n) for (int i = 0; i < n; ++i)
float table[2];
#endif
"""
SOURCE = """
#include "languages.h"
KERNEL scale(float factor, GLOBAL const float* in, GLOBAL float* out, int n) {
  EACH(i, n) out[i] = factor * (in ? in[i] : 1.0f) + SHIFT + EXTRA;
}
"""

X, Y = np.float32([3, 0, 2, 1]), np.float32([4, 2, 0, 0])
POINTS = np.float32([[0, 0], [3, 4]])
# Each operation's inputs, keywords and result.
CALLS = {
    "copy": ([X], {}, X),
    "add": ([X, Y], {}, X + Y),
    "subtract": ([X, Y], {}, X - Y),
    "hadamard": ([X, Y], {}, X * Y),
    "distance": ([X, Y], {}, np.hypot(X, Y)),
    "matmul": ([POINTS, POINTS], {}, POINTS @ POINTS),
    "transpose": ([POINTS], {}, POINTS.T),
    "sum": ([X], {}, X.sum()),
    "sort": ([X], {}, np.sort(X)),
    "blur": ([X], {"sigma": 0}, X),
    "axpy": ([X, Y], {"alpha": 2}, 2 * X + Y),
    "dot": ([X, Y], {}, X @ Y),
    "scan": ([X], {"exclusive": True}, np.float32([0, 3, 3, 5])),
    "histogram": ([X], {"bins": 2, "range": (0, 2)}, np.int64([1, 2])),
    "argsort": ([X], {}, np.int32([1, 3, 2, 0])),
    "pairwise": ([POINTS, POINTS], {}, np.float32([[0, 5], [5, 0]])),
}


def expect_same(result, expected):
    result, expected = np.asarray(result), np.asarray(expected)
    assert (result.dtype, result.shape) == (expected.dtype, expected.shape), (result, expected)
    np.testing.assert_allclose(result, expected, rtol=1e-6)


def use_errors():
    for error, builtin in [
        (triptych.InvalidArgumentError, ValueError),
        (triptych.UnsupportedError, ValueError),
        (triptych.NoSuchDeviceError, ValueError),
        (triptych.CompileError, ValueError),
        (triptych.OutOfMemoryError, MemoryError),
        (triptych.DeviceError, RuntimeError),
    ]:
        assert issubclass(error, triptych.Error) and issubclass(error, builtin)
    raises = np.testing.assert_raises
    raises(triptych.NoSuchDeviceError, triptych.open, "cuda:99")
    raises(triptych.InvalidArgumentError, triptych.open, "abacus")
    raises(triptych.CompileError, triptych.open("openmp").compile, "this is no program")
    raises(triptych.OutOfMemoryError, triptych.open("openmp", memory_limit=1024).allocate, 10**6)
    raises(TypeError, triptych.add, X)


def use_descriptions(compute):
    device = compute.device
    assert isinstance(compute, triptych.Compute) and isinstance(device, triptych.DeviceInfo)
    assert device.id.startswith(device.backend) and device.kind in ("gpu", "cpu")
    assert device.name and device.driver and device.architecture and compute.notes == []
    assert device.language in ("CUDA C++", "OpenCL C", "C++")
    assert device.memory_bytes > device.cache_bytes and device.max_buffer_bytes > 0
    assert device.compute_units > 0 and device.max_block_threads > 0
    assert (device.max_shared_bytes == 0) == (device.backend == "openmp")
    assert len(device.max_block) == len(device.max_grid) == 3
    assert {variant.op for variant in compute.variants()} >= set(CALLS)

    tuned = next(variant for variant in compute.variants(op="matmul") if variant.name == "tuned")
    assert isinstance(tuned, triptych.Variant) and tuned.idea and "f32" in tuned.dtypes
    assert (tuned.kind, tuned.unavailable, tuned.library) == ("own", "", "")
    for name in tuned.configurations.get("f32", [])[:1]:
        expect_same(compute.matmul(POINTS, POINTS, configuration=name), POINTS @ POINTS)


def use_operations(compute):
    for name, (inputs, keywords, expected) in CALLS.items():
        expect_same(getattr(triptych, name)(*inputs, device=compute, **keywords), expected)
        result = getattr(compute, name)(*map(compute.upload, inputs), **keywords)
        assert isinstance(result, triptych.Array)
        expect_same(result, expected)
    out = np.empty(2, np.float32)
    keywords = {"device": compute.device.id, "variant": "textbook", "dtype": "f32", "out": out}
    assert triptych.add([1, 2], 3, **keywords) is out and out.tolist() == [4, 5]
    threads = compute.hello(grid=2, block=(1, 2))
    assert [list(index) for index in threads[3]] == [[1, 0, 0], [0, 1, 0]]
    assert triptych.hello(grid=2, block=(1, 2), device=compute.device.id) == threads


def use_arrays(compute):
    array = compute.upload(values=[[1, 2], [3, 4]], dtype=np.float32)
    assert (array.shape, array.dtype, array.size) == ((2, 2), np.float32, 4)
    assert (array.ndim, array.nbytes, len(array)) == (2, 16, 2)
    assert array.compute.device.id == compute.device.id
    assert array.reshape(-1).numpy().tolist() == [1, 2, 3, 4]
    total = compute.sum(array)
    assert total.item() == float(total) == int(total) == 10 and total

    other = compute.new_queue()
    fresh = compute.allocate(shape=4, dtype="f32")
    compute.write(values=X, array=fresh)
    expect_same(fresh, X)
    assert compute.time(enqueue=lambda: compute.zero(array=fresh)) >= 0
    other.wait_for(other=compute)
    assert other.download(array=fresh).tolist() == [0, 0, 0, 0]
    compute.synchronize()
    compute.release_unused_memory()

    if compute.device.backend == "openmp":
        assert np.shares_memory(np.from_dlpack(compute.from_dlpack(array=X)), X)


def use_own_kernels(compute):
    options = {"defines": {"SHIFT": 1}, "include_folders": [Path("headers").resolve()]}
    options |= {"flags": ["-DEXTRA=2"], "instances": [], "use_cache": False}
    module = compute.compile(source=SOURCE, **options)
    assert isinstance(module, triptych.Module) and "scale" in module.kernel_names
    assert "error" not in module.log and not module.came_from_cache
    assert "scale" in compute.compile_file(file="kernels", **options).kernel_names

    scale = module.kernel(name="scale")
    info = scale.info
    assert isinstance(scale, triptych.Kernel) and isinstance(info, triptych.KernelInfo)
    assert (info.name, info.parameters[0]) == ("scale", "float") and info.max_block_threads > 0
    assert info.registers != 0 and info.private_bytes < 4096
    assert info.shared_bytes <= compute.device.max_shared_bytes
    resident = scale.resident_blocks(block_threads=32, shared_bytes=0)
    assert (resident is not None) == (compute.device.backend == "cuda")

    out = compute.allocate(2)
    compute.launch(scale, 2, compute.upload(X), out, 2, grid=1, block=(2, 1), shared_bytes=0)
    assert out.numpy().tolist() == [9, 3]
    compute.launch(scale, 0.5, None, out, 1)
    assert out.numpy().tolist() == [3.5, 3]
    if compute.device.backend == "opencl":
        compute.launch(module.kernel("swap_pair"), out, triptych.LocalMemory(bytes=8), block=2)
        assert out.numpy().tolist() == [3, 3.5]
    else:
        assert module.variable(name="table", dtype="f32").numpy().tolist() == [0, 0]


def use_magics():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "triptych")
    shell.run_line_magic("triptych_compare", "--device openmp --op add --size 100 --out compared")
    assert Path("compared/report.html").exists()
    kernel = (Path(__file__).parents[1] / "1.0" / "add.cpp").read_text()
    shell.run_cell_magic("triptych_try", "add add.cpp --size 100 --no-check --out tried", kernel)
    assert Path("tried/report.html").exists()


def main():
    assert triptych.__version__ and set(triptych.operations()) >= {"hello", *CALLS}
    found = triptych.discover()
    assert isinstance(found, triptych.Discovery) and len(found.devices) == len(triptych.devices())
    for missing in found.unavailable:
        assert isinstance(missing, triptych.UnavailableBackend)
        assert missing.backend and missing.reason and missing.fix
    assert triptych.open().device.id in [device.id for device in found.devices]
    use_errors()

    Path("headers").mkdir()
    Path("headers/languages.h").write_text(HEADER)
    Path("kernels").write_text(SOURCE)
    for device in found.devices:
        compute = triptych.open(device=device, memory_limit=1 << 28, use_tuning_store=False)
        use_descriptions(compute)
        use_operations(compute)
        use_arrays(compute)
        use_own_kernels(compute)
    use_magics()


main()
