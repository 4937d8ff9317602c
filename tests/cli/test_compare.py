"""`triptych compare`, `triptych-bench` and the results file."""

import csv
import json
import os
import signal
import statistics
import subprocess

from support import (
    BIN,
    CommandTest,
    CompareTest,
    call,
    devices,
    refuse_constant,
    repetitions_by_case,
)


class Compare(CompareTest):
    def test_every_device_is_checked_timed_and_described(self):
        results = self.compare("--device", ",".join(devices()), "--op", "add", "--size", "1e4")
        context, cases = results["context"], repetitions_by_case(results)
        self.assertEqual(context["triptych_format"], "1")
        self.assertIn("--op add", context["triptych_command"])
        self.assertTrue(context["triptych_commit"] and context["triptych_compilers"])
        for device in devices():
            self.assertTrue(context[f"device.{device}.name"] and context[f"device.{device}.driver"])
            self.assertIn(f"add/f32/10000/{device}/textbook/kernel", cases)
            self.assertEqual(
                f"add/f32/10000/{device}/tuned/end-to-end" in cases, device != "openmp"
            )
        for name, runs in cases.items():
            self.assertGreaterEqual(len(runs), 5, name)
            for run in runs:
                self.assertGreater(run["real_time"], 0)
                self.assertLess(run["error"], 1e-7)
                self.assertEqual((run["bytes"], run["flops"], run["cached"]), (120000, 10000, 1))
        medians = [run for run in results["benchmarks"] if run.get("aggregate_name") == "median"]
        self.assertEqual(len(medians), len(cases))

    def test_options_pick_exactly_their_cases(self):
        results = self.compare(
            *("--device", "openmp", "--op", "matmul,sum", "--variant", "tuned", "--dtype", "i32"),
            *("--size", "8x9x10,2^8", "--scope", "kernel,pinned"),
        )
        sizes = ["matmul/i32/8x9x10", "matmul/i32/16x16x16", "sum/i32/8x9x10", "sum/i32/256"]
        expected = {
            f"{size}/openmp/tuned/{scope}" for size in sizes for scope in ("kernel", "pinned")
        }
        self.assertEqual(set(repetitions_by_case(results)), expected)

    def test_one_number_is_a_size_for_every_shape_of_work(self):
        words = "--device openmp --op histogram,pairwise --variant tuned --size 1024,2^12,2^14,90x7"
        results = self.compare(*words.split())
        shapes = {name.split("/")[2] for name in repetitions_by_case(results)}
        self.assertLess({"1024x256", "90x7", "32x32x3"}, shapes)

    def test_an_operation_with_sizes_of_its_own_takes_no_others(self):
        words = "--device openmp --op add,sum,matmul --variant tuned --size"
        results = self.compare(*words.split(), "64,matmul=8x9x10,matmul=16,sum=3x5")
        self.assertEqual(
            {name.split("/openmp")[0] for name in repetitions_by_case(results)},
            {"add/f32/64", "sum/f32/3x5", "matmul/f32/8x9x10", "matmul/f32/4x4x4"},
        )
        notes = self.triptych("compare", *words.split(), "64,sort=9").stderr
        self.assertIn("size sort=9 has no case", notes)

    def test_other_data_than_random_is_part_of_the_name(self):
        words = "--device openmp --op sort,histogram,sum --variant tuned --size 999"
        results = self.compare(*words.split(), "--data", "random,few")
        self.assertEqual(
            {"/".join(name.split("/")[:2]) for name in repetitions_by_case(results)},
            {"sum/f32", "sort/f32", "sort/f32-few", "histogram/f32", "histogram/f32-few"},
        )

    def test_a_size_that_does_not_fit_is_skipped_with_its_reason(self):
        results = self.compare("--device", "openmp", "--op", "sum", "--size", "100,1e13")
        reason = results["context"]["skipped.sum/f32/10000000000000/openmp/tuned/kernel"]
        self.assertIn("use a smaller size", reason)

    def test_a_failing_case_gets_no_time_and_loses_no_other(self):
        words = ("--device", "openmp", "--op", "add", "--variant", "tuned", "--size", "1e6,2e3")
        self.triptych(
            "compare", "--out", "out", *words, status=1, env={"TRIPTYCH_MEMORY_LIMIT": "100000"}
        )
        cases = repetitions_by_case(self.results())
        self.assertTrue(
            all(run["real_time"] > 0 for run in cases["add/f32/2000/openmp/tuned/kernel"])
        )
        for run in cases["add/f32/1000000/openmp/tuned/kernel"]:
            self.assertTrue(run["error_message"].startswith("failed: "))
            self.assertEqual(run["real_time"], 0)

    def test_default_sizes_keep_within_the_memory_limit(self):
        limit = 4 << 20
        words = ("--device", ",".join(devices()), "--op", "add,steps", "--variant", "textbook")
        results = self.compare(*words, env={"TRIPTYCH_MEMORY_LIMIT": str(limit)})
        self.assertEqual({name.split("/")[0] for name in self.timed()}, {"add", "steps"})
        self.assertLess(max(run["bytes"] for run in results["benchmarks"]), limit)

    def test_full_beside_size_says_that_it_does_not_sweep(self):
        words = "compare --device openmp --op sum --variant tuned --size 100 --full"
        self.assertIn("no sizes beside --size", self.triptych(*words.split()).stderr)

    def test_each_yardstick_that_ran_has_its_version(self):
        results = self.compare("--device", "openmp", "--op", "matmul,sort", "--size", "100")
        libraries = json.loads(results["context"]["triptych_yardsticks"])
        ran = {
            "/".join(name.split("/")[3:5])
            for name, runs in repetitions_by_case(results).items()
            if runs[0]["label"] == "yardstick"
        }
        self.assertEqual(set(libraries), ran)
        self.assertIn("openmp/gnu-parallel", libraries)
        for name, library in libraries.items():
            kernels = r", \w+ kernels" if name == "openmp/openblas" else ""
            self.assertRegex(library, rf"^\S+ \d\S*{kernels}$")

    def test_a_case_that_stays_disturbed_records_its_wait(self):
        def on_one_core():
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

        if not os.path.exists("/proc/self/schedstat"):
            self.skipTest("this kernel keeps no record of waiting")
        for _ in range(3):
            loop = subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=on_one_core)
            self.addCleanup(loop.wait)
            self.addCleanup(loop.kill)
        words = "compare --device openmp --op copy --variant tuned --size 1e5 --out out".split()
        subprocess.run(
            [BIN / "triptych", *words],
            cwd=self.folder,
            preexec_fn=on_one_core,
            capture_output=True,
            check=True,
        )
        (runs,) = repetitions_by_case(self.results()).values()
        self.assertEqual(len(runs), 5)
        self.assertGreater(statistics.median(run["core_wait"] for run in runs), 0.3)
        self.assertIn("disturbed", (self.folder / "out" / "results.csv").read_text().split("\n")[1])

    def signalled(self, number):
        """The exit status of a long comparison that gets the signal after its second case."""
        sizes = ",".join(str(size) for size in range(1000, 1400))
        command = [BIN / "triptych", "compare", "--out", "out", "--device", "openmp", "--op", "sum"]
        with subprocess.Popen(
            [*command, "--size", sizes],
            cwd=self.folder,
            text=True,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
        ) as process:
            next(line for line in process.stderr if line.startswith("[  2/"))
            process.send_signal(number)
            process.communicate(timeout=300)
        return process.returncode

    def assert_cut_short(self, results):
        self.assertEqual(results["context"]["triptych_interrupted"], "true")
        self.assertIn(len(repetitions_by_case(results)), range(1, 1200))
        self.assertFalse(any(run.get("error_occurred") for run in results["benchmarks"]))

    def test_a_signal_to_end_keeps_the_finished_cases(self):
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]:
            with self.subTest(number):
                self.assertEqual(self.signalled(number), 130)
                self.assert_cut_short(self.results())

    def test_a_kill_leaves_the_old_results_and_some_new_ones(self):
        old = self.compare("--device", "openmp", "--op", "add", "--size", "10")
        self.assertFalse((self.folder / "out" / "results.unfinished.json").exists())
        self.assertEqual(self.signalled(signal.SIGKILL), -signal.SIGKILL)
        self.assertEqual(self.results(), old)
        self.assert_cut_short(self.results("results.unfinished.json"))
        self.triptych("report", "out/results.unfinished.json", "-o", "report.html")

    def test_bytes_that_json_forbids_do_not_damage_the_results(self):
        name = "caf\udce9\x1b"
        words = ["compare", "--device", "openmp", "--op", "sum", "--size", "10", "--out", name]
        subprocess.run([BIN / "triptych", *words], cwd=self.folder, capture_output=True, check=True)
        (self.folder / name).rename(self.folder / "out")
        self.assertIn("caf\ufffd", self.results()["context"]["triptych_command"])

    def test_nothing_that_was_named_is_dropped_in_silence(self):
        words = (
            "--device openmp --op distance,matmul --dtype i32 --size 8x8x8,64x64 --variant tuned"
        )
        notes = self.triptych("compare", *words.split()).stderr
        self.assertIn("distance has no case", notes)
        self.assertIn("size 64x64 has no case", notes)

    def test_bad_arguments(self):
        for words, saying in [
            (("--device", "tpu"), "unknown device 'tpu'"),
            (("--op", "divide"), "unknown operation 'divide'"),
            (("--op", "hello"), "takes no arrays"),
            (("--variant", "fastest"), "unknown variant 'fastest'"),
            (("--dtype", "f8"), "unknown type 'f8'"),
            (("--op", "distance", "--dtype", "i32"), "no variant matches"),
            (("--scope", "all"), "unknown scope 'all'"),
            (("--data", "skewed"), "unknown data 'skewed'"),
            (("--op", "sum", "--data", "few"), "only for sort, histogram, argsort"),
            (("--op", "histogram", "--size", "9x99999999"), "bins is 99999999"),
            (("--size", "matmul=8x8"), "does not suit matmul"),
            (("--size", "divide=8"), "unknown operation 'divide'"),
            (("--size", "lots"), "is not a size"),
            (("--size", "1.000"), "is not a size"),
            (("--size", "1,024"), "leading zero"),
            (("--size", "0"), "no elements"),
            (("--op", "matmul", "--size", "4x4"), "does not suit matmul"),
            (("--op", "sum", "--size", "1e13"), "use a smaller size"),
            (("--op", "steps", "--size", "2^50"), "no case can run"),
            (("--op", "sum", "--out", "/dev/null/x"), "cannot write"),
        ]:
            with self.subTest(words):
                self.refused("compare", "--device", "openmp", *words, saying=saying)
        self.refused("compare", "--device", "cuda:99", saying="cuda:99", status=3)


class Bench(CommandTest):
    SMALL = {"TRIPTYCH_MEMORY_LIMIT": "4000000"}

    def test_takes_google_benchmarks_flags_and_writes_the_same_format(self):
        out = self.folder / "bench.json"
        flags = ["--benchmark_filter=^sum/i32/.*/openmp/tuned/kernel", "--benchmark_repetitions=2"]
        result = call("triptych-bench", *flags, f"--benchmark_out={out}")
        self.assertEqual(result.returncode, 0, result.stderr)
        results = json.loads(out.read_text(), parse_constant=refuse_constant)
        self.assertEqual(results["context"]["triptych_format"], "1")
        (runs,) = repetitions_by_case(results).values()
        self.assertEqual([run["error"] for run in runs], [0, 0])
        self.assertEqual(runs[0]["time_unit"], "ms")
        self.triptych("report", out, "-o", "report.html")

    def test_the_standard_output_is_strict_json_too_in_the_unit_asked_for(self):
        flags = ["--benchmark_filter=^steps/.*/openmp/", "--benchmark_format=json"]
        result = call("triptych-bench", *flags, "--benchmark_time_unit=us", env=self.SMALL)
        results = json.loads(result.stdout, parse_constant=refuse_constant)
        self.assertEqual({run["time_unit"] for run in results["benchmarks"]}, {"us"})

    def test_a_csv_has_the_counters_of_every_case(self):
        out = self.folder / "bench.csv"
        result = call(
            "triptych-bench",
            "--benchmark_filter=^(sum/f32/.*/openmp/tuned/kernel|steps/.*/openmp/)",
            *("--benchmark_repetitions=1", f"--benchmark_out={out}", "--benchmark_out_format=csv"),
            env=self.SMALL,
        )
        self.assertEqual(result.returncode, 0, result.stderr)
        operation, cost = csv.DictReader(out.read_text().splitlines())
        self.assertTrue(operation["flops"] and cost["launch"])

    def test_refuses_an_unknown_flag(self):
        self.assertEqual(call("triptych-bench", "--fast").returncode, 2)
