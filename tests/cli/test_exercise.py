"""Exercises as an instructor sets them, and kernels as students write them."""

import copy
import json
import random
import re

from support import SAME_DATA, CommandTest, devices

SUFFIXES = {"cuda": ".cu", "opencl": ".cl", "openmp": ".cpp"}

CLIP = {
    "triptych_exercise_format": "1",
    "kernel": "clip_kernel",
    "arguments": [
        {"name": "in", "type": "f32", "shape": ["n"], "role": "input"},
        {"name": "out", "type": "f32", "shape": ["n"], "role": "output"},
        {"name": "limit", "type": "f32", "value": 0.5},
        {"name": "n", "type": "i32", "value": "n"},
    ],
    "threads": ["n"],
    "tolerance": 1e-6,
    "cases": [{"sizes": {"n": 1024}, "points": 6}, {"sizes": {"n": 1001}, "points": 4}],
    "timed": {"n": 100000},
}
PARAMETERS = "const float* in, float* out, float limit, int n"
LOOP = "for (int i = 0; i < n; ++i) out[i] = in[i] < limit ? in[i] : limit;"
CL_PARAMETERS = "global const float* in, global float* out, float limit, int n"
CL_BODY = "int i = get_global_id(0); if (i < n) out[i] = fmin(in[i], limit);"


def changed(path, value):
    """CLIP with another value at `path`, or with none."""
    exercise = parent = copy.deepcopy(CLIP)
    for key in path[:-1]:
        parent = parent[key]
    if value is None:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return exercise


class ExerciseTest(CommandTest):
    def set(self, exercise=CLIP, reference=f"void reference({PARAMETERS}) {{ {LOOP} }}"):
        folder = self.folder / "my exercise"
        folder.mkdir(exist_ok=True)
        (folder / "exercise.json").write_text(json.dumps(exercise))
        (folder / "reference.cpp").write_text(reference)

    def tried(self, name, text, *words, status=0, data=SAME_DATA):
        (self.folder / name).write_bytes(text.encode())
        words = ["try", "my exercise/", name, "--json", "--no-check", *data, *words]
        return json.loads(self.triptych(*words, status=status).stdout)["kernels"][0]

    def opencl(self):
        found = [device for device in devices() if device.startswith("opencl")]
        return found[0] if found else self.skipTest("needs an OpenCL device")


class Commands(ExerciseTest):
    def test_a_new_exercise_works_and_is_handed_out_without_its_answers(self):
        self.triptych("exercise", "new", "clip")
        self.triptych("exercise", "start", "clip", "handout")
        handed = sorted(path.name for path in (self.folder / "handout").iterdir())
        self.assertEqual(handed, ["README.md", "clip.cl", "clip.cpp", "clip.cu"])
        for device in devices():
            suffix = SUFFIXES[device.split(":")[0]]
            files = [f"clip/solution{suffix}", f"handout/clip{suffix}"]
            words = ["--device", device, "--size", "2000", "--no-check", "--json"]
            report = json.loads(self.triptych("try", "clip", *files, *words, status=1).stdout)
            got = [(each["status"], each["points"]) for each in report["kernels"]]
            self.assertEqual(got, [("passed", 10), ("wrong", 0)])

    def test_no_file_is_overwritten(self):
        (self.folder / "add.cl").write_text("a week's work")
        self.refused("exercise", "start", "add", ".", saying="add.cl exists")
        self.assertEqual((self.folder / "add.cl").read_text(), "a week's work")
        self.refused("exercise", "start", "add", saying="exercise start NAME FOLDER")

    def test_an_api_with_no_starter_gets_the_signature(self):
        self.set()
        self.triptych("exercise", "start", "my exercise", "handout")
        self.assertIn(CL_PARAMETERS, (self.folder / "handout" / "my exercise.cl").read_text())

    def test_further_folders_are_listed(self):
        self.set()
        env = {"TRIPTYCH_EXERCISES": f"/absent:{self.folder}"}
        listed = json.loads(self.triptych("exercise", "list", "--json", env=env).stdout)
        points = {each["name"]: each["max_points"] for each in listed}
        self.assertEqual(points["my exercise"], 10)
        self.assertIn("matmul", points)


class Format(ExerciseTest):
    def test_a_mistake_is_reported_with_its_key(self):
        for path, value, saying in [
            (["triptych_exercise_format"], "2", "needs a later Triptych"),
            (["kernel"], None, "kernel is missing"),
            (["tolerence"], 1, "tolerence is no key here"),
            (["tolerance"], -1, "tolerance is below 0"),
            (["arguments", 1, "role"], "result", 'arguments[1].role is "result"; choose from'),
            (["arguments", 1, "role"], "input", "arguments has no result"),
            (["arguments", 0, "type"], "float", "arguments[0].type"),
            (["arguments", 0, "shape"], ["m"], "arguments[0].shape[0] is \"m\", which uses 'm'"),
            (["arguments", 0, "shape"], ["n / 2.0"], "arguments[0].shape[0] is 500.5 at size 1001"),
            (["arguments", 0, "range"], [1, 0], "arguments[0].range[0] is above"),
            (["arguments", 2, "value"], None, "arguments[2].value is missing"),
            (["arguments", 3, "value"], "n * n * n", "arguments[3].value is 1000000000000000 at"),
            (["arguments", 3, "name"], "in", "arguments[3].name"),
            (["threads"], ["(n"], "threads[0] is \"(n\", which lacks a ')'"),
            (["cases"], [], "cases is a list of 0"),
            (["cases", 1, "sizes"], {"m": 3}, "cases[1].sizes.n is missing"),
            (["cases", 1, "points"], "4", 'cases[1].points is "4"'),
            (["timed"], {"cpu": {"n": 8}}, "timed.gpu is missing"),
            (["library"], {"operation": "clip", "size": ["n"]}, "library.operation"),
            (["speed"], [{"points": 1, "within": 2, "of": "tuned"}], "speed[0].of"),
        ]:
            with self.subTest(saying):
                self.set(changed(path, value))
                self.refused("exercise", "start", "my exercise", "handout", saying=saying)

    def test_a_repeated_key_is_refused(self):
        self.set()
        text = json.dumps(CLIP).replace('"points": 4', '"points": 4, "points": 40')
        (self.folder / "my exercise" / "exercise.json").write_text(text)
        self.refused("exercise", "start", "my exercise", "handout", saying='key "points" twice')

    def test_a_reference_that_writes_nothing_gives_no_points(self):
        self.set(reference=f"void reference({PARAMETERS}) {{}}")
        outcome = self.tried("my.cpp", f"void clip_kernel({PARAMETERS}) {{}}", status=1)
        self.assertEqual((outcome["status"], outcome["points"]), ("not-judged", 0))
        self.assertIn("reference.cpp writes no element", outcome["message"])

    def test_any_damage_is_taken_or_refused_but_never_crashes(self):
        self.set()
        generator, text = random.Random(1), json.dumps(CLIP)
        tokens = re.findall(r'"[^"]*"|[-\w.]+|\S', text)
        odd = ["[]", "{}", "null", "-1", "1e308", "0", '""', '"n/0"', '"((("', '"min(n"', "true"]
        for _ in range(100):
            damaged = list(tokens)
            damaged[generator.randrange(len(damaged))] = generator.choice(odd + tokens)
            (self.folder / "my exercise" / "exercise.json").write_text("".join(damaged))
            result = self.triptych("try", "my exercise", "absent.cl", status=2)
            self.assertRegex(result.stderr, r"exercise\.json|cannot read absent\.cl")

    def test_a_fault_in_the_reference_is_not_the_students(self):
        kernel = f"void clip_kernel({PARAMETERS}) {{ {LOOP} }}"
        (self.folder / "my.cpp").write_text(kernel)
        self.set(reference="void reference(const float* in, float* out, int n) {}")
        self.refused("try", "my exercise", "my.cpp", saying=f"void reference({PARAMETERS})")
        self.set(reference=f"void reference({PARAMETERS}) {{ __builtin_trap(); }}")
        outcome = self.tried("my.cpp", kernel, status=1)
        self.assertEqual(outcome["status"], "not-judged")
        self.assertIn("reference.cpp crashed", outcome["message"])

    def test_every_role_and_made_inputs(self):
        def array(name, kind, role, extent="n", **more):
            return {"name": name, "type": kind, "shape": [extent], "role": role, **more}

        exercise = changed(["timed"], None)
        exercise["arguments"] = [
            array("keys", "u8", "input", range=[3, 5], order="descending"),
            array("marks", "i64", "input"),
            array("counts", "u32", "zeroed", "(n + 999) / 1000 + 5"),
            array("doubled", "f64", "inout"),
            array("fives", "i32", "output"),
            array("room", "f32", "scratch"),
            CLIP["arguments"][3],
        ]
        parameters = (
            "unsigned char* keys, long* marks, unsigned* counts, double* doubled, int* fives, "
            "float* room, int n"
        )
        work = """for (int i = 0; i < n; ++i) {
          ++counts[keys[i]];
          doubled[i] *= 2;
          if (keys[i] == 5) fives[i] = i;
        }"""
        self.set(
            exercise,
            f"void make_inputs({parameters}, unsigned) {{ marks[0] = -case_sizes.n; }}\n"
            f"void reference({parameters}) {{ {work} }}",
        )
        sees_data = "if (marks[0] != -n || keys[0] != 5 || keys[n - 1] != 3) return;"
        self.tried("my.cpp", f"void mine({parameters}) {{ {sees_data} room[0] = 1; {work} }}")
        # A zero that the reference wrote is an answer, and integers are exact.
        off = self.tried("my.cpp", f"void mine({parameters}) {{ {work} fives[0] = 1; }}", status=1)
        self.assertEqual((off["first_wrong_index"], off["wrong_elements"]), (0, 1))


class Kernels(ExerciseTest):
    def setUp(self):
        super().setUp()
        self.set(changed(["timed"], None))

    def test_c_with_a_main_a_helper_and_other_types(self):
        self.tried(
            "my.c",
            f"""\ufeff#include <stdlib.h>\r
            static void part({PARAMETERS}) {{ {LOOP} }}\r
            void clip(float* restrict in, float* restrict out, float limit, size_t n) {{\r
              float* unused = malloc(1); free(unused); part(in, out, limit, n);\r
            }}\r
            int main(void) {{ return 0; }}""",
        )

    def test_one_of_several_kernels_is_chosen(self):
        text = f"void idle({PARAMETERS}) {{}}\nvoid right({PARAMETERS}) {{ {LOOP} }}"
        self.assertIn("(idle, right)", self.tried("my.cpp", text, status=1)["message"])
        self.tried("my.cpp", text, "--kernel", "right")

    def test_the_preprocessor_reads_the_launch(self):
        (self.folder / "sizes.h").write_text("#define WARP 32\n#define BLOCK_X (WARP * 2)\n")
        text = """#include <math.h>
            #include "sizes.h"
            #if 0
            #define ITEMS_X 100
            #endif
            #define GRID_X (n > 1010 ? 3 : 2)
            kernel void mine(global float* __restrict__ in, local float* tile, global float* out,
                             float limit, size_t n) {
              if (get_local_size(0) != 64 || get_num_groups(0) != (n == 1024 ? 3 : 2)) return;
              tile[get_local_id(0)] = limit;
              for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
                out[i] = fmin(in[i], tile[get_local_id(0)]);
            }"""
        self.tried("my.cl", text, "--device", self.opencl())

    def test_cuda_has_the_same_settings_on_a_card_or_on_the_simulator(self):
        text = """constexpr int warp = 32;
            #define BLOCK_X (warp * 3)
            #define ITEMS_X 2
            __global__ void mine(float* __restrict__ in, float* out, float limit, size_t n) {
              extern __shared__ float tile[];
              if (blockDim.x != 96 || gridDim.x != 6) return;
              for (size_t i = blockIdx.x * 96 + threadIdx.x; i < n; i += 6 * 96) {
                tile[threadIdx.x] = in[i];
                out[i] = fminf(tile[threadIdx.x], limit);
              }
            }"""
        self.assertEqual(self.tried("my.cuh", text)["points"], 10)

    def test_a_required_work_group_size_is_the_block(self):
        text = f"""#define LANES 8
            kernel __attribute__((reqd_work_group_size(LANES * 4, 1, 1)))
            void mine({CL_PARAMETERS}) {{ {CL_BODY} }}"""
        self.tried("my.cl", text, "--device", self.opencl())

    def test_host_code_launches_several_kernels(self):
        device = self.opencl()
        self.set(changed(["threads"], None))
        kernel = f"#define BLOCK 64\nkernel void mine({CL_PARAMETERS}) {{ {CL_BODY} }}\n"
        host = """#ifdef TRIPTYCH_HOST
            void host(Array<const float> in, Array<float> out, float limit, size_t n) {
              Array<float> middle = scratch<float>(in.size());
              zero(out);
              launch("mine", {(n + BLOCK - 1) / BLOCK, BLOCK}, in, middle, 0.75, n);
              launch("mine", {{n, 1}, dim3(1)}, middle, middle, limit, n);
              copy(middle, out);
              write(out, 1, read(middle, 1));
            }
            #endif"""
        self.tried("my.cl", kernel + host, "--device", device, "--size", "1000")
        for text, status, saying in [
            (kernel, "compile-error", r"void host\(Array<float> in,"),
            (kernel + host.replace("float limit, ", "float limit, int more, "), "compile-error",
             "the host code must be"),
            (kernel + host.replace("zero(out)", "oops"), "compile-error", r"my\.cl:6:.*oops"),
            (kernel + host.replace("middle, 1)", "middle, n)"), "crashed", "element 1001 of"),
        ]:  # fmt: skip
            with self.subTest(saying):
                outcome = self.tried("my.cl", text, "--device", device, "--only", "1001", status=1)
                self.assertEqual(outcome["status"], status)
                self.assertRegex(outcome["message"], saying)

    def test_the_kernel_of_a_whole_cuda_program_is_judged(self):
        text = """#include <iostream>
            #include <course.h>
            using namespace std;
            typedef struct { float x; } Point;
            const int block = 256;
            vector<int> sizes = {1, 2};
            int verbose;
            __device__ float lower(float a, float b) { return a < b ? a : b; }
            void print(const vector<float>& values);
            __global__ void clip(float* in, float* out, float limit, unsigned n) {
              unsigned i = blockIdx.x * block + threadIdx.x;
              if (i < n) out[i] = lower(Point{in[i]}.x, limit);
            }
            int main() { cout << "}"; clip<<<1, 1>>>(0, 0, 0, 0); }"""
        self.assertIn("such as main, are left out", self.tried("my.cu", text)["warnings"])


class Verdicts(ExerciseTest):
    def kernel(self, body):
        return f"#include <stdio.h>\nvoid clip_kernel({PARAMETERS}) {{ {body} }}"

    def test_a_case_earns_its_points_even_after_a_crash(self):
        self.set()
        outcome = self.tried(
            "my.cpp", self.kernel("if (n == 1024) __builtin_trap();" + LOOP), status=1
        )
        self.assertEqual([case["status"] for case in outcome["cases"]], ["crashed", "passed"])
        self.assertEqual((outcome["points"], outcome["max_points"]), (4, 10))

    def test_a_wrong_matrix_is_drawn(self):
        (self.folder / "my.cpp").write_text(
            """void mine(const float* in, float* out, int rows, int columns) {
              for (int r = 0; r < rows - 2; ++r)
                for (int c = 0; c < columns - 1; ++c) out[c * rows + r] = in[r * columns + c];
            }"""
        )
        words = ["try", "transpose", "my.cpp", "--only", "6x3", "--no-check"]
        text = self.triptych(*words, status=1).stdout
        self.assertIn("10 of the 18", text)
        self.assertIn("\n    ....##\n    ....##\n    ######\n", text)

    def test_output_is_capped(self):
        self.set()
        flood = 'for (int i = 0; i < 100000; ++i) printf("line %d\\n", i);'
        outcome = self.tried("my.cpp", self.kernel(flood + LOOP), "--only", "8")
        self.assertTrue(outcome["output"].startswith("line 0\nline 1\n"))
        self.assertLess(len(outcome["output"]), 4200)

    def test_seeds_differ_and_can_be_repeated(self):
        self.set()
        text = self.kernel('printf("%a", in[0]);' + LOOP)
        first, second = (self.tried("my.cpp", text, "--only", "1001", data=()) for _ in range(2))
        again = self.tried("my.cpp", text, "--only", "1001", data=("--seed", first["seed"]))
        self.assertNotEqual(first["output"], second["output"])
        self.assertEqual(first["output"], again["output"])

    def test_a_remembered_result_fails_when_it_is_timed(self):
        self.set()
        text = self.kernel(
            "static float kept[100000]; static int known;"
            "for (int i = 0; i < n; ++i) {"
            "  if (known != n) kept[i] = in[i] < limit ? in[i] : limit;"
            "  out[i] = kept[i];"
            "} known = n;"
        )
        outcome = self.tried("my.cpp", text, status=1)
        self.assertEqual((outcome["status"], outcome["size"]), ("wrong", "100000"))
        self.assertEqual(outcome["ranking"], [])

    def test_a_rate_above_the_ceiling_is_refused(self):
        self.set({**CLIP, "work": {"operations": "1e15 * n"}})
        self.assertIn("ceiling", self.tried("my.cpp", self.kernel(LOOP), status=1)["message"])

    def test_points_for_speed(self):
        goals = [{"points": 3, "within": within, "of": "reference"} for within in (1e9, 1e-6)]
        self.set({**CLIP, "speed": goals})
        outcome = self.tried("my.cpp", self.kernel(LOOP))
        self.assertEqual([goal["points"] for goal in outcome["speed"]], [3, 0])
        self.assertEqual((outcome["points"], outcome["max_points"]), (13, 16))

    def test_the_report_has_a_sweep_beside_the_library(self):
        self.set({**CLIP, "library": {"operation": "copy", "size": ["n"]}})
        self.tried("my.cpp", self.kernel(LOOP), "--size", "4096", "--out", "report")
        results = json.loads((self.folder / "report" / "results.json").read_text())
        names = {run["name"] for run in results["benchmarks"]}
        for size in (256, 1024, 4096):
            for variant in ("yours", "textbook", "tuned"):
                self.assertIn(f"my exercise/f32/{size}/openmp/{variant}/kernel", names)
        self.assertIn("yours", (self.folder / "report" / "report.html").read_text())
        self.triptych("report", "report/results.json", "-o", "again.md")
