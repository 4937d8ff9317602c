"""The comparisons that a report must refuse, and the ones that it must name precisely."""

import csv
import json
import random
import re
from itertools import product

from results_support import CPU, DEVICES, DRIFTING, STEADY, ReportTest, Results
from support import ROOT

ON_CPU = {"opencl:0": CPU, "openmp": CPU}


def factors_in(text):
    return [float(factor) for factor in re.findall(r"(\d[\d.]*(?:e-\d+)?)×", text)]


class FairnessTest(ReportTest):
    def everywhere(self, *results):
        """The terminal's text, the Markdown, and the page with its charts."""
        formats = (self.report(*results, name=f"r.{each}") for each in ["txt", "md", "html"])
        return "\n".join(formats)


def scattered_files(seed):
    """Like cases are within 2× of each other, and unlike ones are far apart, in time and rate."""
    generator = random.Random(seed)
    kinds = dict.fromkeys(["serial", "tuned", "merge", "gpu-shaped", "cpu-shaped"], "own")
    kinds |= {"split-f16": "opt-in", "cub": "yardstick", "vqsort": "yardstick"}
    files = [Results(triptych_command="triptych compare --op --size --scope") for _ in range(2)]
    op = generator.choice(["add", "matmul", "blur", "sort"])
    problems = [(file, t, side) for file in files for t in ["f32", "f64"] for side in [8, 9, 10]]
    generator.shuffle(problems)
    for level, (results, dtype, side) in enumerate(problems):
        for device, variant, scope in product(DEVICES, kinds, ["kernel", "end-to-end", "pinned"]):
            if generator.random() < 0.5:
                continue
            disturbed = generator.random() < 0.05
            other_algorithm = variant == "serial" and op in ["blur", "sort"]
            seconds = 1e-13 * 20**level * generator.uniform(1, 2)
            seconds *= (5 if disturbed or scope == "pinned" else 1) * (25 if other_algorithm else 1)
            name = f"{op}/{dtype}/{side}x{side}x{side}/{device}/{variant}/{scope}"
            results.add(name, seconds, kind=kinds[variant], core_wait=5 * disturbed)
    return files


class LikeWithLike(FairnessTest):
    def test_no_ratio_joins_unlike_cases(self):
        for seed in range(8):
            with self.subTest(seed=seed):
                factors = factors_in(self.everywhere(*scattered_files(seed)))
                self.assertGreater(len(factors), 100)
                self.assertEqual([each for each in factors if not 0.5 <= each <= 2], [])

    def test_a_large_blur_is_not_held_against_a_small_one(self):
        results = Results().add("blur/f32/512x512x512/cuda:0/tuned/kernel", 4.5e-4)
        results.add("blur/f32/48x48x48/openmp/serial/kernel", 0.0877)
        results.add("blur/f32/48x48x48/openmp/tuned/kernel", 2e-4)
        self.assertEqual(factors_in(self.everywhere(results)), [])

    def test_two_apis_meet_at_the_size_that_both_ran(self):
        results = Results(devices=ON_CPU)
        results.add("blur/f32/48x48x48/opencl:0/tuned/kernel", 15.6e-3, cached=1)
        results.add("blur/f32/48x48x48/openmp/tuned/kernel", 1e-3, cached=1)
        results.add("blur/f32/256x256x256/openmp/tuned/kernel", 0.05)
        self.assertIn("OpenMP is faster at blur, by 15.6× (48³, cached)", self.report(results))

    def test_cache_is_not_set_beside_memory(self):
        results = Results(devices=ON_CPU).add(f"copy/f32/{2**27}/openmp/tuned/kernel", 9.7e-3)
        results.add(f"copy/f32/{2**24}/opencl:0/tuned/kernel", 8e-4, cached=1)
        text = self.report(results)
        self.assertNotIn("168 GB/s", text.split("## Every figure")[0])
        self.assertIn("| 800 µs (cached) | ±0.2% | 168 GB/s |", text)
        self.assertNotIn("168 GB/s", (self.folder / "r-charts/ladder-copy-cpu.svg").read_text())

    def test_a_kernel_alone_is_not_held_against_one_with_copies(self):
        results = Results().add("add/f32/8/cuda:0/tuned/kernel", 1)
        results.add("add/f32/8/opencl:0/tuned/end-to-end", 2)
        results.add("add/f32/8/cuda:0/thrust/pinned", 3, kind="yardstick")
        self.assertEqual(factors_in(self.everywhere(results)), [])

    def test_the_serial_loop_meets_only_its_own_algorithm(self):
        alike = {"blur": 0, "sort": 0, "scan": 0, "transpose": 1, "matmul": 1}
        for op, same_algorithm in alike.items():
            results = Results()
            for variant, seconds in [("serial", 77), ("textbook", 11), ("tuned", 1)]:
                results.add(f"{op}/f32/8x8x8/openmp/{variant}/kernel", seconds)
            factors = factors_in(self.everywhere(results))
            self.assertIn(7, factors, op)
            self.assertEqual(77 in factors, same_algorithm, op)

    def test_the_speed_up_is_over_the_best_cpu_code_of_any_kind(self):
        results = Results().add("matmul/f32/8x8x8/cuda:0/tuned/kernel", 1)
        results.add("matmul/f32/8x8x8/openmp/tuned/kernel", 30)
        results.add("matmul/f32/8x8x8/opencl:1/tuned/kernel", 20)
        results.add("matmul/f32/8x8x8/openmp/rounded/kernel", 2, kind="opt-in")
        self.assert_says(
            self.report(results), "faster at matmul, by 20.0× (8³)", "| OpenCL | 20.0× |"
        )
        results.add("matmul/f32/8x8x8/openmp/openblas/kernel", 10, kind="yardstick")
        self.assert_says(self.report(results), "by 10.0× (8³)", "| openblas | 10.0× |")

    def test_machines_are_compared_only_at_a_shared_size(self):
        small = Results("a").add("add/f32/1000/openmp/tuned/kernel", 1)
        large = Results("b").add("add/f32/9000/openmp/tuned/kernel", 1)
        text = self.everywhere(small, large)
        self.assertEqual(factors_in(text), [])
        self.assertNotIn("Side by side", text)

    def test_a_file_of_the_first_release_follows_the_same_rules(self):
        self.triptych("report", ROOT / "tests/compatibility/1.0/results.json", "-o", "r.md")
        text = (self.folder / "r.md").read_text()
        self.assert_says(
            text, "on the device, they tie at add (2^25)", "| add, size 2^25, with copies |"
        )


class Disturbance(FairnessTest):
    def test_a_busy_machine_gets_a_warning_and_no_winner(self):
        results = Results(devices=ON_CPU).add("copy/f32/100000/opencl:0/tuned/kernel", 2e-5)
        results.add("copy/f32/100000/openmp/tuned/kernel", 467 * 2e-5, core_wait=1)
        self.assertTrue(self.terminal(results).startswith("Warning: the machine was busy"))
        self.assertRegex(self.terminal(results), "openmp CPU tuned 1e5 9.34 ms 85.7 MB/s disturbed")
        self.assertRegex(self.report(results), r"^# .*\n\n\*\*Warning: the machine was busy")
        self.assert_says(self.report(results), "inconclusive at copy", "85.7 MB/s (disturbed)")
        text = self.everywhere(results)
        self.assertEqual(factors_in(text), [])
        self.assertNotIn("is faster at", text)
        rows = csv.DictReader(self.report(results, name="r.csv").splitlines())
        self.assertEqual([row["timing"] for row in rows], ["ok", "disturbed"])

    def test_a_slow_start_that_took_the_median_is_marked(self):
        name = "matmul/f32/256x256x256/openmp/tuned/kernel"
        for times, waits, timing in [
            ([16, 12, 11, 0.2, 0.1], [5, 3, 1, 0, 0], "disturbed"),
            ([16, 0.1, 0.1, 0.1, 0.1], [5, 0, 0, 0, 0], "ok"),
            ([1, 1, 1.2, 1.45, 1.45], [0] * 5, "noisy"),
        ]:
            text = self.report(Results().add_times(name, times, waits), name="r.csv")
            self.assertEqual(next(csv.DictReader(text.splitlines()))["timing"], timing)

    def test_a_stray_disturbed_case_is_marked_without_a_warning(self):
        results = Results()
        for size in range(1, 21):
            results.add(f"add/f32/{size}/openmp/tuned/kernel", 1, core_wait=int(size == 3))
        text = self.report(results)
        self.assert_says(text, "decide nothing: 1 disturbed", "1.00 s (disturbed)")
        self.assertNotIn("Warning", text)

    def test_a_weaker_rival_does_not_stand_in_for_a_disturbed_one(self):
        results = Results().add("sort/f32/8/cuda:0/tuned/kernel", 1)
        results.add("sort/f32/8/openmp/tuned/kernel", 7)
        results.add("sort/f32/8/openmp/gnu-parallel/kernel", 91, kind="yardstick")
        results.add("sort/f32/8/openmp/vqsort/kernel", 500, kind="yardstick", core_wait=3)
        self.assertEqual(factors_in(self.everywhere(results)), [])

    def test_ties_gaps_and_inconclusive_pairs(self):
        def scaled(factor, spread):
            return [factor * (1 + spread * step) for step in (-2, -1, 0, 1, 2)]

        for cuda, opencl, verdict in [
            (STEADY, DRIFTING, "CUDA is faster at matmul bf16, by 1.16× (4096³)."),
            (scaled(1, 0.001), scaled(1.01, 0.001), "they tie at matmul bf16 (4096³)."),
            (scaled(1, 0.001), scaled(1.01, 0.08), "inconclusive at matmul bf16 (4096³)."),
            (scaled(1, 0.04), scaled(1.05, 0.04), "inconclusive at matmul bf16 (4096³)."),
        ]:
            results = Results()
            for device, times in [("cuda:0", cuda), ("opencl:0", opencl)]:
                results.add_times(f"matmul/bf16/4096x4096x4096/{device}/tuned/kernel", times)
            self.assert_says(self.report(results), verdict)


class Yardsticks(FairnessTest):
    def test_cubs_merge_sort_is_named_and_its_radix_sort_takes_over(self):
        results = Results().add("sort/f32/8/cuda:0/tuned/kernel", 1)
        results.add("sort/f32/8/cuda:0/cub/kernel", 1.63, kind="yardstick")
        self.assertNotRegex(self.everywhere(results), r"× cub(?!\s+\(merge\s+sort\))")
        self.assert_says(self.terminal(results), "1.63× cub (merge sort)", "did not run: cub-radix")
        results.add("sort/f32/8/cuda:0/cub-radix/kernel", 0.65, kind="yardstick")
        self.assertIn("0.65× cub-radix", self.terminal(results))
        self.assertNotRegex(self.everywhere(results), "1.63×|did not run")

    def test_the_fastest_on_the_hardware_counts_whatever_its_api(self):
        results = Results().add("matmul/f32/8x8x8/opencl:0/tuned/kernel", 1)
        for yardstick, seconds in [("opencl:0/clblast", 1.57), ("cuda:0/cublas", 0.99)]:
            results.add(f"matmul/f32/8x8x8/{yardstick}/kernel", seconds, kind="yardstick")
        self.assertEqual(set(factors_in(self.everywhere(results))), {0.99})

    def test_versions_are_shown_and_bad_ones_ignored(self):
        version = "OpenBLAS 0.3.21, Haswell kernels"
        results = Results(triptych_yardsticks=json.dumps({"openmp/openblas": version}))
        results.add("matmul/f32/8x8x8/openmp/openblas/kernel", 1, kind="yardstick")
        self.assertIn(f"| openmp/openblas | {version} |", self.report(results))
        for bad in ["{", "[1]", 7]:
            results.context["triptych_yardsticks"] = bad
            self.assertNotIn("| yardstick | version |", self.report(results))
