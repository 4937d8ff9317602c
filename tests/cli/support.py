"""Runs the built programs as a user would."""

import functools
import json
import os
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("TRIPTYCH_BIN", ROOT / "build" / "bin")).resolve()
# OpenCL's checker is optional. CI makes sure that it has one.
HAS_OCLGRIND = (BIN.parent / "lib" / "libtriptych-oclgrind.so").exists()
# `try` and `grade` draw new data for each run, and a fault may show in another way on other data.
SAME_DATA = ("--seed", "1")


def call(program, *words, env=None, cwd=None):
    return subprocess.run(
        [str(BIN / program), *map(str, words)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=900,
        check=False,
    )


@functools.cache
def devices():
    """The ids of all devices, or of those that TRIPTYCH_TEST_DEVICES lists."""
    if chosen := os.environ.get("TRIPTYCH_TEST_DEVICES"):
        return chosen.split(",")
    found = json.loads(call("triptych", "devices", "--json").stdout)
    return [device["id"] for device in found["devices"]]


def preloading(library):
    """The environment that puts one of the libraries of tests/faults into a program."""
    path = BIN.parent / "lib" / f"libtriptych-{library}.so"
    assert path.exists(), f"{path} is not built"
    return {"LD_PRELOAD": str(path)}


def repetitions_by_case(results):
    cases = defaultdict(list)
    for run in results["benchmarks"]:
        if run["run_type"] == "iteration":
            cases["/".join(run["name"].split("/")[:6])].append(run)
    return cases


def refuse_constant(token):
    raise AssertionError(f"{token} is not JSON")


class CommandTest(unittest.TestCase):
    """Runs `triptych` in a fresh folder, `self.folder`."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def triptych(self, *words, status=0, env=None):
        result = call("triptych", *words, env=env, cwd=self.folder)
        self.assertEqual(result.returncode, status, f"{words}\n{result.stdout}{result.stderr}")
        return result

    def refused(self, *words, saying, status=2, env=None):
        """The command fails with this message, and leaves no new file behind."""
        before = set(self.folder.rglob("*"))
        self.assertIn(saying, self.triptych(*words, status=status, env=env).stderr)
        self.assertEqual(set(self.folder.rglob("*")), before)


class CompareTest(CommandTest):
    def results(self, name="results.json"):
        text = (self.folder / "out" / name).read_text()
        return json.loads(text, parse_constant=refuse_constant)

    def compare(self, *words, **options):
        self.triptych("compare", "--out", "out", *words, **options)
        return self.results()

    def timed(self):
        """The names of the last comparison's cases that have a time."""
        cases = repetitions_by_case(self.results())
        return {name for name, runs in cases.items() if any(run["real_time"] for run in runs)}
