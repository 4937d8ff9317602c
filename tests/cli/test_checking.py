"""`triptych try` finds faults that do not show in the result, and none in right kernels."""

import json

from support import HAS_OCLGRIND, ROOT, SAME_DATA, CommandTest, call, devices

SOLUTIONS = ROOT / "exercises" / "solutions"

# Each reads one element past its inputs at line 3, and gives the right result all the same.
READS_TOO_FAR = {
    ".cu": "__global__ void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  float sum = a[i] + b[i];\n  if (i < n) out[i] = sum;\n}\n",
    ".cl": "kernel void add_kernel(global float* a, global float* b, global float* out, int n) {\n"
    "  int i = get_global_id(0);\n"
    "  float sum = a[i] + b[i];\n  if (i < n) out[i] = sum;\n}\n",
    ".cpp": "void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  for (int i = 0; i <= n; ++i) {\n"
    "  float sum = a[i] + b[i];\n  if (i < n) out[i] = sum;\n}}\n",
}

# Each stores `zeros[0]` twice, and then reads `zeros[1]`, which it has left out.
STORES_TWICE = {
    ".cu": "__global__ void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  __shared__ float zeros[2];\n"
    "  if (threadIdx.x < 2) zeros[threadIdx.x / 2] = 0;\n"
    "  __syncthreads();\n"
    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i < n) out[i] = a[i] + b[i] + zeros[i % 2];\n}\n",
    ".cl": "kernel void add_kernel(global float* a, global float* b, global float* out, int n) {\n"
    "  local float zeros[2];\n"
    "  if (get_local_id(0) < 2) zeros[get_local_id(0) / 2] = 0;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) out[i] = a[i] + b[i] + zeros[i % 2];\n}\n",
    ".cpp": "void add_kernel(const float* a, const float* b, float* out, int n) {\n"
    "  float* zeros = out;\n#pragma omp parallel for\n"
    "  for (int i = 0; i < 2; ++i) zeros[i / 2] = 0;\n"
    "  for (int i = n - 1; i >= 0; --i) out[i] = a[i] + b[i] + zeros[i % 2];\n}\n",
}

# Each stores 0, 0 and then other values in one element, at one line.
THIRD_STORE_DIFFERS = {
    ".cu": "__global__ void add_kernel(const float*, const float*, float* out, int) {\n"
    "  out[0] = threadIdx.x / 2;\n}\n",
    ".cl": "kernel void add_kernel(global float* a, global float* b, global float* out, int n) {\n"
    "  out[0] = get_global_id(0) / 2;\n}\n",
    ".cpp": "void add_kernel(const float*, const float*, float* out, int n) {\n"
    "#pragma omp parallel for schedule(static, 1)\n"
    "  for (int i = 0; i < n; ++i) out[0] = i / 2;\n}\n",
}


def checked_suffixes():
    """CUDA needs no device. The others are run on one after they are checked."""
    backends = {device.split(":")[0] for device in devices()}
    checks_opencl = "opencl" in backends and HAS_OCLGRIND
    return [".cu"] + [".cl"] * checks_opencl + [".cpp"] * ("openmp" in backends)


def checked_gpu_suffixes():
    return [suffix for suffix in checked_suffixes() if suffix != ".cpp"]


class Checking(CommandTest):
    def tried(self, exercise, name, text, *words):
        (self.folder / name).write_text(text)
        words = ["try", exercise, name, "--json", *SAME_DATA, *words]
        result = call("triptych", *words, cwd=self.folder)
        kernel = json.loads(result.stdout)["kernels"][0]
        self.assertEqual(result.returncode, kernel["status"] != "passed", result.stderr)
        return kernel

    def test_a_fault_that_does_not_bite_has_its_line(self):
        for suffix in checked_suffixes():
            with self.subTest(suffix):
                kernel = self.tried("add", f"a b{suffix}", READS_TOO_FAR[suffix], "--only", "100")
                self.assertEqual((kernel["status"], kernel["line"]), ("out-of-bounds", 3))
                self.assertRegex(kernel["message"], r"reads [ab]\[100\]")

    def test_a_fault_comes_with_the_warning_that_explains_it(self):
        for suffix in checked_suffixes():
            with self.subTest(suffix):
                kernel = self.tried("add", f"my{suffix}", STORES_TWICE[suffix], "--only", "100")
                self.assertEqual(kernel["status"], "uninitialised", kernel["message"])
                self.assertRegex(kernel["message"], r"(?s)writes \w+\[0\].*store the same value")
                self.assertNotIn("reaches no result", kernel["message"])

    def test_a_warning_of_one_launch_outlives_a_fault_in_the_next(self):
        for suffix in checked_gpu_suffixes():
            with self.subTest(suffix):
                right = (SOLUTIONS / f"sort{suffix}").read_text()
                kernel = self.tried("sort", f"my{suffix}", right.replace(", true)", ", false)"))
                case = next(one for one in kernel["cases"] if one["name"] == "all the largest key")
                self.assertEqual(case["status"], "uninitialised")
                self.assertRegex(case["message"], r"(?s)reads from\[.*writes to\[.*same value")

    def test_a_warning_says_at_which_size_it_was_drawn(self):
        for suffix in checked_gpu_suffixes():
            with self.subTest(suffix):
                kernel = self.tried("add", f"my{suffix}", STORES_TWICE[suffix], "--only", "1")
                self.assertEqual(kernel["status"], "passed", kernel["message"])
                self.assertRegex(kernel["warnings"], r"(?s)Checked at size 1:.*same value")

    def test_leftovers_stored_out_of_bounds_are_the_fault_of_the_store(self):
        if ".cl" not in checked_suffixes():
            self.skipTest("needs OpenCL's checker")
        text = (
            "kernel void add_kernel(global float* a, global float* b, global float* out, int n) {\n"
            "  local float tile[1024];\n"
            "  int i = get_global_id(0), own = get_local_id(0);\n"
            "  if (i < n) tile[own] = a[i] + b[i];\n"
            "  out[i] = tile[own];\n}\n"
        )
        kernel = self.tried("add", "my.cl", text, "--only", "100")
        self.assertEqual((kernel["status"], kernel["line"]), ("out-of-bounds", 5))

    def test_a_race_is_not_also_called_harmless(self):
        for suffix in checked_suffixes():
            with self.subTest(suffix):
                kernel = self.tried(
                    "add", f"my{suffix}", THIRD_STORE_DIFFERS[suffix], "--only", "9"
                )
                self.assertEqual(kernel["status"], "race")
                self.assertNotIn("harmless", kernel["message"] + kernel["warnings"])

    def test_a_tile_with_a_halo_is_told_to_add_a_barrier_in_every_case(self):
        text = """
            __global__ void add_kernel(const float* a, const float* b, float* out, int n) {
              __shared__ float tile[1024 + 2];
              const int first = blockIdx.x * blockDim.x, i = first + threadIdx.x;
              for (int k = threadIdx.x; k < blockDim.x + 2; k += blockDim.x) {
                const int at = first + k - 2;
                tile[k] = at >= 0 && at < n ? a[at] : 0;
              }
              if (i >= n) return;
              float sum = b[i];
              for (int k = 0; k <= 2; ++k) sum += (k == 2) * tile[threadIdx.x + k];
              out[i] = sum;
            }"""
        kernel = self.tried("add", "my.cu", text, "--check-size", "255,256")
        races = [case["message"] for case in kernel["cases"] if case["status"] == "race"]
        self.assertGreaterEqual(len(races), 2)
        for message in races:
            self.assertIn("Put __syncthreads() between the two", message)

    def test_the_worst_line_gets_advice_and_both_apis_the_same_counts(self):
        profiles = []
        for suffix in checked_gpu_suffixes():
            text = (SOLUTIONS / f"transpose{suffix}").read_text().replace("[TILE + 1]", "[TILE]")
            kernel = self.tried("transpose", f"my{suffix}", text, "--only", "64x64")
            self.assertEqual((kernel["status"], kernel["line"]), ("passed", None))
            self.assertRegex(kernel["advice"], rf"(?s)my\{suffix}:\d+: shared loads take 32.*Pad")
            profiles.append({k: v for k, v in kernel["profile"].items() if "_per_" in k})
        expected = {
            "global_load_sectors_per_request": 4,
            "global_store_sectors_per_request": 4,
            "shared_load_wavefronts_per_request": 32,
            "shared_store_wavefronts_per_request": 1,
            "active_threads_per_warp": 32,
        }
        self.assertEqual(profiles, [expected] * len(profiles))

    def test_the_verdict_says_what_was_not_checked(self):
        if "openmp" not in devices():
            self.skipTest("needs the OpenMP backend")
        text = (
            "thread_local float sum;\n"
            "void add_kernel(const float* a, const float* b, float* out, int n) {\n"
            "#pragma omp parallel for\n"
            "  for (int i = 0; i < n; ++i) sum = a[i] + b[i], out[i] = sum;\n}\n"
        )
        kernel = self.tried("add", "my.cpp", text, "--only", "100")
        self.assertEqual(kernel["status"], "passed", kernel["message"])
        self.assertRegex(kernel["message"], "Not checked for races.*thread_local")
