"""The exercises that come with Triptych: their solutions pass, and nothing less does.

With TRIPTYCH_TEST_WHOLE_TERM=1 the solutions are also timed, and every barrier is deleted in OpenCL
as well as in CUDA.
"""

import json
import os
import re
import shutil

from support import HAS_OCLGRIND, ROOT, SAME_DATA, CommandTest, call, devices

EXERCISES = ROOT / "exercises"
SOLUTIONS = EXERCISES / "solutions"
WHOLE = bool(os.environ.get("TRIPTYCH_TEST_WHOLE_TERM"))
BARRIER = re.compile(r"__syncthreads\(\);|barrier\(CLK_LOCAL_MEM_FENCE\);")

# Each exercise's typical mistake: the status that it must get, and what the message must say.
MISTAKES = {
    "add.cu": ("out-of-bounds", r"\[1\]"),
    "axpy.cl": ("race", r"y\[256\]"),
    "distance.cl": ("out-of-bounds", r"reads [xy]\[256\]"),
    "grayscale.cpp": ("out-of-bounds", r"reads rgb\["),
    "transpose.cu": ("race", r"tile"),
    "matmul.cl": ("barrier", r"barrier"),
    "convolution.cl": ("wrong", r"out\["),
    "stencil.cl": ("wrong", r"out\["),
    "mandelbrot.cpp": ("wrong", r"counts\["),
    "sum.cpp": ("race", r"sum"),
    "histogram.cu": ("race", r"block_counts"),
    "scan.cl": ("wrong", r"out\[65792\]"),
    "sort.cu": ("race", r"writes to\["),
    "nbody.cu": ("uninitialised", r"tile_"),
    "spmv.cpp": ("wrong", r"y\["),
}
TERM = [file.split(".")[0] for file in MISTAKES]


def targets():
    """Each kind of file, with the words that choose each device for it."""
    suffixes = {"cuda": ".cu", "opencl": ".cl", "openmp": ".cpp"}
    found = [(suffixes[device.split(":")[0]], ["--device", device]) for device in devices()]
    has_card = any(suffix == ".cu" for suffix, _ in found)
    return found if has_card else [(".cu", []), *found]  # the simulator stands in for a card


def has_checker(suffix):
    return suffix != ".cl" or HAS_OCLGRIND


def description_of(name):
    return json.loads((EXERCISES / name / "exercise.json").read_text())


class Term(CommandTest):
    def untimed(self, name, cases=slice(None), **overrides):
        """A copy of an exercise that is quicker to try."""
        description = description_of(name)
        del description["timed"]
        description["cases"] = [{**case, **overrides} for case in description["cases"][cases]]
        folder = shutil.copytree(EXERCISES / name, self.folder / name, dirs_exist_ok=True)
        (folder / "exercise.json").write_text(json.dumps(description))
        return folder

    def tried(self, exercise, file, words):
        words = ["--json", "--time-limit", "60", *SAME_DATA, *words]
        result = call("triptych", "try", exercise, file, *words)
        self.assertIn(result.returncode, (0, 1), result.stderr)
        return json.loads(result.stdout)["kernels"][0]

    def test_every_solution_earns_every_point(self):
        for name in TERM:
            exercise = EXERCISES / name if WHOLE else self.untimed(name)
            for suffix, words in targets():
                with self.subTest(file=name + suffix, words=words):
                    kernel = self.tried(exercise, SOLUTIONS / (name + suffix), words)
                    self.assertEqual(kernel["status"], "passed", kernel["message"])
                    self.assertEqual((kernel["points"], kernel["warnings"]), (20, ""))

    def test_every_starter_compiles_and_fails_the_first_case(self):
        for name in TERM:
            exercise = self.untimed(name, slice(1), check=False)
            for suffix, words in targets():
                with self.subTest(file=name + suffix, words=words):
                    kernel = self.tried(exercise, exercise / f"starter{suffix}", words)
                    self.assertEqual(kernel["status"], "wrong", kernel["message"])

    def test_each_typical_mistake_is_rejected_for_its_own_reason(self):
        for file, (status, saying) in MISTAKES.items():
            for suffix, words in targets():
                if not file.endswith(suffix) or not (has_checker(suffix) or status == "wrong"):
                    continue
                with self.subTest(file=file, words=words):
                    name = file.removesuffix(suffix)
                    kernel = self.tried(EXERCISES / name, SOLUTIONS / "wrong" / file, words)
                    self.assertEqual(kernel["status"], status, kernel["message"])
                    self.assertRegex(kernel["message"], saying)

    def test_every_barrier_is_needed(self):
        tried = 0
        for name in TERM:
            for suffix, words in targets():
                if not has_checker(suffix) or not (WHOLE or suffix == ".cu" or name == "matmul"):
                    continue
                text = (SOLUTIONS / (name + suffix)).read_text()
                for barrier in BARRIER.finditer(text):
                    with self.subTest(file=name + suffix, at=barrier.start()):
                        file = self.folder / (name + suffix)
                        file.write_text(text[: barrier.start()] + text[barrier.end() :])
                        kernel = self.tried(EXERCISES / name, file, words)
                        self.assertEqual(kernel["status"], "race", kernel["message"])
                        tried += 1
        self.assertGreaterEqual(tried, 13)

    def test_twins_have_the_same_barriers(self):
        for name in TERM:
            twins = [(SOLUTIONS / (name + suffix)).read_text() for suffix in (".cu", ".cl")]
            self.assertEqual(*[len(BARRIER.findall(text)) for text in twins], name)

    def test_the_list_and_the_plan_have_every_exercise(self):
        listed = json.loads(self.triptych("exercise", "list", "--json").stdout)
        self.assertCountEqual([exercise["name"] for exercise in listed], TERM)
        plan = (ROOT / "docs/lessons/README.md").read_text()
        self.assertCountEqual(re.findall(r"exercises/(\w+)/README.md", plan), TERM)

    def test_each_task_shows_the_signature_of_its_starter(self):
        for name in TERM:
            starter = (EXERCISES / name / "starter.cpp").read_text()
            signature = re.search(r"void \w+\([^)]*\)", starter)[0]
            task = (EXERCISES / name / "README.md").read_text()
            self.assertIn(" ".join(signature.split()), " ".join(task.split()))
