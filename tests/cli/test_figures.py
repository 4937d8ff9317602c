"""Docs that follow the program: the figures, on a small checkout, and the page of commands."""

import json
import re
import subprocess
import sys

from results_support import CPU, GPU, Results, gpu_machine
from support import ROOT, CommandTest, call


class UpdateFigures(CommandTest):
    def update(self, *words, status=0):
        command = [sys.executable, ROOT / "docs/update_figures.py", "--root", self.folder, *words]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stderr

    def test_the_readme_and_the_page_follow_the_results(self):
        results, readme = self.folder / "docs/results", self.folder / "README.md"
        results.mkdir(parents=True)
        laptop = Results("laptop", {"openmp": {**CPU, "name": "Small CPU"}})
        laptop.add("add/f32/1000/openmp/tuned/kernel", 1).save(results / "cpu.json")
        gpu_machine().save(results / "gpu.json")
        shapes = Results("other", triptych_command="triptych compare --op matmul --size 8,9,10")
        for side in [8, 9, 10]:
            shapes.add(f"matmul/f32/{side}x5x5/cuda:0/tuned/kernel", 2)
            shapes.add(f"matmul/f32/{side}x5x5/cuda:0/cublas/kernel", 1, kind="yardstick")
        shapes.save(results / "a-few-shapes.json")
        readme.write_text("no markers\n")
        self.assertIn("<!-- figures -->", self.update(status=1))

        readme.write_text("before\n<!-- figures -->\nold\n<!-- /figures -->\nafter\n")
        self.assertIn("README.md is out of date", self.update("--check", status=1))
        self.assertFalse((self.folder / "docs/figures.md").exists())
        self.update()
        self.update("--check")
        text = readme.read_text()
        self.assertRegex(text, r"(?s)^before\n.*Example GPU 80GB with Example CPU.*-->\nafter\n$")
        self.assertRegex(
            text,
            r"\| lines of code for vector add \| \d+ \| \d+ \(C API.*\) \| \d+ \|\n\| start-up",
        )
        self.assertIn("| add, size 2^28, with copies | 40.0 GB/s | 40.0 GB/s | 100 GB/s |", text)
        (chart,) = re.findall(r"!\[.*\]\((.*)\)", text)
        self.assertTrue((self.folder / chart).is_file())

        page = (self.folder / "docs/figures.md").read_text()
        machines = re.findall(r"(?m)^## (.*)", page)[:2]
        self.assertEqual(machines, ["Example GPU 80GB with Example CPU", "Small CPU, no GPU"])
        self.assertNotRegex(page, "laptop|node")
        self.assertIn("| geometric mean | 0.50× |", page)
        self.assertRegex(page, r"#### Launches\n\n(\|.*\n)+.*own-kernel .* 500 ns \| 1.25× \|")
        self.assertNotIn("Beside a copy", page)
        charts = self.folder / "docs/figures-charts"
        linked = re.findall(r"\(figures-charts/(.*)\)", page)
        self.assertCountEqual(linked, [file.name for file in charts.iterdir()])
        self.assertIn("cpu-overview.svg", linked)

        (results / "cpu.json").unlink()
        self.update("--check", status=1)
        self.update()
        self.assertEqual(list(charts.glob("cpu-*")), [])

    def test_a_further_run_stands_under_the_hardware_that_it_ran_on(self):
        results = self.folder / "docs/results"
        results.mkdir(parents=True)
        (self.folder / "README.md").write_text("<!-- figures -->\n<!-- /figures -->\n")
        gpu_machine().save(results / "gpu.json")
        command = "triptych compare --op copy,transpose --variant tuned --size 2x500"
        thin = Results(devices={"cuda:0": {**GPU, "name": "Other GPU"}}, triptych_command=command)
        thin.context["triptych_command"] += " --out elsewhere"
        thin.add("transpose/f32/2x500/cuda:0/tuned/kernel", 3).save(results / "gpu-shapes.json")
        self.assertIn("gpu-shapes.json gives none of", self.update(status=1))

        thin.add("copy/f32/2x500/cuda:0/tuned/kernel", 2).save(results / "gpu-shapes.json")
        self.update()
        section = (self.folder / "docs/figures.md").read_text().split("\n## Other GPU\n")[1]
        self.assertNotIn("elsewhere", section)
        self.assertRegex(section, rf"(?s)^\n### Beside a copy\n.*{command}.*\| 2x500 \| 1.50× \|")

    def test_a_run_with_sizes_for_each_operation_gives_its_times(self):
        results = self.folder / "docs/results"
        results.mkdir(parents=True)
        (self.folder / "README.md").write_text("<!-- figures -->\n<!-- /figures -->\n")
        gpu_machine().save(results / "gpu.json")
        run = Results(triptych_command="triptych compare --op copy,sort --size 500,copy=9")
        run.add("copy/f32/9/cuda:0/tuned/kernel", 1e-3)
        run.add("sort/f32/500/cuda:0/tuned/kernel", 2e-3)
        run.add("sort/f32/500/cuda:0/cub/kernel", 4e-3, kind="yardstick")
        run.add("sort/f32/500/cuda:0/cub-radix/kernel", 3e-3, kind="yardstick")
        run.save(results / "gpu-patterns.json")
        self.update()
        page = (self.folder / "docs/figures.md").read_text()
        self.assertIn("| copy | f32 | 9 | 1,000.0 µs | - |", page)
        self.assertIn("| sort | f32 | 500 | 2,000.0 µs | 3,000.0 µs (cub-radix) |", page)


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


class Commands(CommandTest):
    def assert_documented(self, names, page, heading):
        section = (ROOT / "docs" / page).read_text().split(f"# {heading}\n")[1].split("\n#")[0]
        self.assertTrue(names)
        self.assertEqual(set(names) - set(re.findall(r"`(\w+)`", section)), set(), page)

    def test_every_command_is_listed(self):
        listing = self.triptych("--help").stdout.lower().split("subcommands:")[1]
        self.assert_documented(re.findall(r"(?m)^  (\w+)", listing), "commands.md", "Commands")

    def test_every_json_key_is_explained(self):
        solution = ROOT / "exercises/solutions/add.cpp"
        for words, page, heading in [
            (["devices"], "commands.md", "`devices --json`"),
            (["list"], "commands.md", "`list --json`"),
            (["launch", "--n", "8", "--block", "8"], "lessons/launch.md", "The launch calculator"),
            (["try", "add", solution, "--size", "8"], "exercises.md", "For a grader"),
        ]:
            with self.subTest(words[0]):
                output = call("triptych", *words, "--json").stdout
                self.assert_documented(keys_in(json.loads(output)), page, heading)
        self.triptych("lesson", "memory", "--recorded", "--out", ".")
        saved = json.loads((self.folder / "memory-recorded.json").read_text())
        self.assert_documented(keys_in(saved), "commands.md", "A lesson's file")
