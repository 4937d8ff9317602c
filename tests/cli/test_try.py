"""`triptych try` on real devices: right, wrong, non-compiling, crashing and endless kernels."""

import json
import os
import resource
import subprocess

from support import BIN, ROOT, SAME_DATA, CommandTest, call, devices

SUFFIXES = {"cuda": ".cu", "opencl": ".cl", "openmp": ".cpp"}

# The body of each is on line 3, and runs for some indices past n.
TEMPLATES = {
    ".cu": "__global__ void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n  BODY\n}\n",
    ".cl": "kernel void add_kernel(global const float* a, global const float* b, global float* out,"
    " int n) {\n  int i = get_global_id(0);\n  BODY\n}\n",
    ".cpp": "void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  for (int i = 0; i < n + 7; ++i) {\n  BODY\n}}\n",
}
RIGHT = "if (i < n) out[i] = a[i] + b[i];"


def suffix_of(device):
    return SUFFIXES[device.split(":")[0]]


def info_of(device):
    found = json.loads(call("triptych", "devices", "--json").stdout)["devices"]
    return next(each for each in found if each["id"] == device)


class Try(CommandTest):
    def write(self, suffix, body, before=""):
        (self.folder / f"my{suffix}").write_text(before + TEMPLATES[suffix].replace("BODY", body))
        return f"my{suffix}"

    def graded(self, file, device, *words, status=1, op="add", size="1023"):
        """One size, with no checker, unless `size` is None."""
        only = ["--only", size] if size else []
        words = ["--device", device, "--no-check", "--json", *SAME_DATA, *only, *words]
        report = json.loads(self.triptych("try", op, file, *words, status=status).stdout)
        self.assertEqual(report["passed"], status == 0)
        return report["kernels"][0]

    def fails(self, device, body, status, saying, *words, size="1023"):
        with self.subTest(device=device, body=body):
            kernel = self.graded(self.write(suffix_of(device), body), device, *words, size=size)
            self.assertEqual(kernel["status"], status, kernel["message"])
            self.assertRegex(kernel["message"], saying)
            self.assertEqual(kernel["ranking"], [])

    def test_a_solution_passes_and_is_ranked(self):
        for device in devices():
            with self.subTest(device=device):
                file = ROOT / "exercises" / "solutions" / ("matmul" + suffix_of(device))
                words = ["--size", "40x50x60"]
                kernel = self.graded(file, device, *words, op="matmul", size=None, status=0)
                self.assertEqual(kernel["device"], device)
                self.assertEqual(kernel["hardware"], info_of(device)["name"])
                self.assertGreater(kernel["sizes_passed"], 10)
                self.assertEqual(kernel["size"], "40x50x60")
                self.assertIn("Not checked for races", kernel["message"])
                names = [timing["name"] for timing in kernel["ranking"]]
                self.assertCountEqual(names, ["yours", "textbook", "tuned"])
                seconds = [timing["seconds"] for timing in kernel["ranking"]]
                self.assertEqual(seconds, sorted(seconds))

    def test_names_the_first_wrong_element_and_both_values(self):
        body = "if (i < n) out[i] = i >= 1000 ? 42.0f : a[i] + b[i];"
        for device in devices():
            self.fails(device, body, "wrong", r"1023, 23 of.*out\[1000\]: it is 42, expected -?\d")

    def test_compiler_errors_point_at_the_students_line(self):
        for device in devices():
            kernel = self.graded(self.write(suffix_of(device), "out[i] = oops;"), device)
            self.assertEqual((kernel["status"], kernel["line"]), ("compile-error", 3))
            self.assertRegex(kernel["message"], r"my\.\w+[:(]3\D.*oops")

    def test_finds_writes_out_of_bounds(self):
        for device in devices():
            self.fails(device, "out[i] = a[i] + b[i];", "out-of-bounds", r"wrote out\[1023\]")
            self.fails(device, RIGHT + "out[-2] = 0;", "out-of-bounds", r"wrote out\[-2\]")

    def test_survives_a_crash(self):
        for device in devices():
            self.fails(device, "out[(long)n << 40] = 1;", "crashed", "At size 1023, the kernel")

    def test_stops_a_kernel_that_does_not_end(self):
        for device in devices():
            space = "global" if suffix_of(device) == ".cl" else ""
            # A GPU may also drive the screen, so there the loop ends after a few seconds.
            goes_on = "k < 200000000" if info_of(device)["kind"] == "gpu" else "n > 0"
            body = (
                f"unsigned v = n; for (unsigned k = 0; {goes_on}; ++k) {{ v = (v ^ v >> 7) * 77; "
                f"if (k % 4096 == 0) *({space} volatile float*)out = v; }}"
            )
            self.fails(device, body, "timed-out", "did not end", "--time-limit", "0.5")

    def test_explains_wrong_parameters_or_a_huge_block(self):
        for device in devices():
            suffix = suffix_of(device)
            right = TEMPLATES[suffix].replace("BODY", RIGHT)
            more = right.replace("int n)", "int n, int more)")
            not_a_kernel = right.replace("kernel void", "void").replace("__global__", "__device__")
            cases = [
                (more, "compile-error", r"(?s)must be.*float\* out, int n\).*yours is.*int, int\)"),
                (right.replace("int n)", "float n)"), "compile-error", "argument 4 of add_kernel"),
            ]
            if suffix != ".cpp":
                cases += [
                    ("#define BLOCK_X 4096\n" + right, "crashed", "4096x1x1 is 4096 threads"),
                    (not_a_kernel, "compile-error", "add_kernel"),
                ]
            for text, status, saying in cases:
                with self.subTest(device=device, saying=saying):
                    (self.folder / f"my{suffix}").write_text(text)
                    kernel = self.graded(f"my{suffix}", device)
                    self.assertEqual(kernel["status"], status, kernel["message"])
                    self.assertRegex(kernel["message"], saying)

    def test_finds_a_header_beside_the_file(self):
        (self.folder / "week 1").mkdir()
        (self.folder / "week 1" / "plus.h").write_text("#define PLUS(p, q) ((p) + (q))\n")
        body = "if (i < n) out[i] = PLUS(a[i], b[i]);"
        for device in devices():
            with self.subTest(device=device):
                file = self.write(suffix_of(device), body, '#include "plus.h"\n')
                moved = (self.folder / file).rename(self.folder / "week 1" / file)
                self.graded(moved.relative_to(self.folder), device, status=0)

    def test_shows_the_warning_for_a_misspelt_pragma(self):
        if "openmp" not in devices():
            self.skipTest("needs the OpenMP backend")
        file = self.write(".cpp", "#pragma omp paralel\n" + RIGHT)
        text = self.triptych("try", "add", file, "--only", "1000").stdout
        self.assertRegex(text, r"passed\nmy\.cpp:3:.*warning.*paralel")

    def test_cuda_is_compiled_with_its_headers_and_warnings_even_without_a_gpu(self):
        body = "cooperative_groups::this_thread_block().sync();\n#pragma unrol\n" + RIGHT
        file = self.write(".cu", body, "#include <cooperative_groups.h>\n")
        kernel = self.graded(file, "cuda:99", status=3)
        if "It compiles" not in kernel["message"]:
            self.skipTest("needs NVRTC")
        self.assertRegex(kernel["warnings"], r"my\.cu\(5\): warning.*pragma")

    def test_a_kernel_cannot_spoil_the_report_by_printing_or_exiting(self):
        if "openmp" not in devices():
            self.skipTest("needs the OpenMP backend")
        headers = "#include <cstdio>\n#include <cstdlib>\n"
        self.write(".cpp", RIGHT + 'std::puts("{");', headers)
        self.graded("my.cpp", "openmp", status=0)
        self.write(".cpp", "std::exit(0);", headers)
        self.assertIn("exit status 0", self.graded("my.cpp", "openmp")["message"])

    def test_reports_every_file_and_a_missing_device(self):
        files = [self.write(".cu", RIGHT), self.write(".cl", RIGHT)]
        text = self.triptych("try", "add", *files, "--device", "cuda:99,opencl:99", status=3).stdout
        self.assertRegex(text, r"(?s)my\.cu: no-device.*my\.cl: no-device")

    def assert_not_judged(self, output, saying):
        """Both files are reported: the first was not the last to be tried."""
        report = json.loads(output)
        self.assertFalse(report["passed"])
        self.assertEqual([kernel["status"] for kernel in report["kernels"]], ["not-judged"] * 2)
        self.assertIn(saying, report["kernels"][0]["message"])

    def test_a_missing_compiler_or_temporary_folder_ends_only_that_file(self):
        if "openmp" not in devices():
            self.skipTest("needs the OpenMP backend")
        file = self.write(".cpp", RIGHT)
        for variable, saying in [("CXX", "install g++"), ("TMPDIR", "set TMPDIR")]:
            env = {variable: str(self.folder / "absent")}
            result = self.triptych("try", "add", file, file, "--json", env=env, status=1)
            self.assert_not_judged(result.stdout, saying)

    def test_too_little_memory_ends_only_that_file(self):
        if "openmp" not in devices():
            self.skipTest("needs the OpenMP backend")

        def limited(*words):
            return subprocess.run(
                [BIN / "triptych", *words],
                capture_output=True,
                text=True,
                env={**os.environ, "OMP_NUM_THREADS": "2", "MALLOC_ARENA_MAX": "1"},
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)),
                check=False,
            )

        if limited("--version").returncode != 0:
            self.skipTest("a sanitizer needs more address space")
        file = self.folder / self.write(".cpp", RIGHT)
        result = limited("try", "add", file, file, "--no-check", "--size", "1e9", "--json")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assert_not_judged(result.stdout, "use a smaller")

    def test_refuses_bad_arguments(self):
        file = self.write(".cl", RIGHT)
        self.refused("try", "absent", file, saying="choose from add, axpy,")
        self.refused("try", "add", "absent.cl", saying="cannot read absent.cl")
        self.refused("try", "add", "my.py", saying=".cu, .cl or .cpp")
        self.refused("try", "add", file, "--device", "openmp", saying="suits none of the files")
        self.refused("try", "add", file, "--device", "opencl:x", saying="unknown device")
        self.refused("try", "add", file, "--size", "0", saying="1 to 1073741823 elements")
        self.refused("try", "matmul", file, "--size", "3x3", saying="such as 384x384x384")
        self.refused("try", "add", file, "--time-limit", "nan", saying="give seconds")
        self.refused("try", "add", file, "--seed", "1e12", saying="give 0 to 4294967295")
        self.refused("try", "add", file, "--only", "8", "--size", "8", saying="times nothing")
