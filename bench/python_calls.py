"""Times Triptych from Python beside PyTorch and CuPy, on a CUDA card, and prints a CSV.

Both sides get the same arrays on the card, make a new result, and wait for it. So Triptych's times
include DLPack. Saved as docs/results/python.csv, the output joins docs/figures.md.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cupy
import torch
import triptych
from cupyx.scipy.ndimage import gaussian_filter

Call = Callable[[], object]
Row = tuple[str, str, float, str, float]


def median_seconds(call: Call, calls_in_a_batch: int = 1) -> float:
    seconds = []
    for _ in range(21):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(calls_in_a_batch):
            call()
        if calls_in_a_batch == 1:
            torch.cuda.synchronize()
        seconds.append((time.perf_counter() - start) / calls_in_a_batch)
    return statistics.median(seconds)


def compared(work: str, size: str, ours: Call, name: str, theirs: Call, tolerance: float) -> Row:
    result, expected = torch.from_dlpack(ours()), torch.from_dlpack(theirs())
    torch.testing.assert_close(result, expected.to(result.dtype), rtol=tolerance, atol=0)
    return work, size, median_seconds(ours), name, median_seconds(theirs)


def operation_rows() -> Iterator[Row]:
    a = torch.rand(4096, 4096, device="cuda")
    yield compared(
        "matmul", "4096³", lambda: triptych.matmul(a, a), "torch.mm", lambda: a @ a, 1e-4
    )
    yield compared(
        "matmul, split-f16",
        "4096³",
        lambda: triptych.matmul(a, a, variant="split-f16"),
        "torch.mm",
        lambda: a @ a,
        1e-4,
    )
    keys = cupy.random.rand(2**28, dtype=cupy.float32)
    yield compared(
        "sort", "2^28", lambda: triptych.sort(keys), "cupy.sort", lambda: cupy.sort(keys), 0
    )
    volume = cupy.random.rand(512, 512, 512, dtype=cupy.float32)
    yield compared(
        "blur",
        "512³",
        lambda: triptych.blur(volume),
        "CuPy's gaussian_filter",
        lambda: gaussian_filter(volume, 1.0),
        1e-4,
    )


def scan_row() -> Row:
    values = torch.rand(2**28, device="cuda")
    same_values = cupy.from_dlpack(values)
    # The libraries carry their running sums in float32, so theirs are no standard.
    result = torch.from_dlpack(triptych.scan(values))
    exact = torch.cumsum(values, 0, dtype=torch.float64)
    torch.testing.assert_close(result.double(), exact, rtol=1e-6, atol=0)
    rivals = {
        "torch.cumsum": median_seconds(lambda: torch.cumsum(values, 0)),
        "cupy.cumsum": median_seconds(lambda: cupy.cumsum(same_values)),
    }
    faster = min(rivals, key=lambda name: rivals[name])
    return "scan", "2^28", median_seconds(lambda: triptych.scan(values)), faster, rivals[faster]


def pairwise_row(points: int, coordinates: int) -> Row:
    a, b = (torch.rand(points, coordinates, device="cuda") for _ in range(2))
    # torch.cdist goes by way of a matrix product, which is inexact for near points.
    rows = slice(None, None, points // 16 - 1)
    result = torch.from_dlpack(triptych.pairwise(a, b))[rows].double()
    exact = (a[rows, None].double() - b.double()).square().sum(dim=2).sqrt()
    torch.testing.assert_close(result, exact, rtol=2e-6, atol=0)
    ours = median_seconds(lambda: triptych.pairwise(a, b))
    theirs = median_seconds(lambda: torch.cdist(a, b))
    return "pairwise", f"{points}×{points}×{coordinates}", ours, "torch.cdist", theirs


def seconds_to_enqueue_in_cpp() -> float:
    with tempfile.TemporaryDirectory() as folder:
        words = ["compare", "--op", "launch", "--device", "cuda:0", "--out", folder]
        subprocess.run([sys.executable, "-m", "triptych", *words], capture_output=True, check=True)
        runs = json.loads(Path(folder, "results.json").read_text())["benchmarks"]
    milliseconds = [
        run["real_time"]
        for run in runs
        if run["run_type"] == "iteration" and "/compute/enqueue" in run["name"]
    ]
    return float(statistics.median(milliseconds)) / 1000


def call_row() -> Row:
    gpu = triptych.open("cuda")
    a, out = gpu.upload([1.5], "f32"), gpu.allocate(1)
    ours = median_seconds(lambda: gpu.add(a, a, out=out, variant="textbook"), calls_in_a_batch=16)
    assert out.item() == 3
    return "queueing an add", "1", ours, "the same call in C++", seconds_to_enqueue_in_cpp()


def main() -> None:
    setting = (
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, CuPy {cupy.__version__}"
    )
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["work", "size", "seconds", "beside", "beside_seconds", "setting"])
    patterns = [scan_row(), pairwise_row(32768, 3), pairwise_row(16384, 128)]
    for row in [*operation_rows(), *patterns, call_row()]:
        table.writerow([*row, setting])


if __name__ == "__main__":
    main()
