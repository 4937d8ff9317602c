#!/usr/bin/env python3
"""Makes docs/figures.md, its charts and the README's figures from docs/results/*.json."""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

NOTICE = "<!-- Made by docs/update_figures.py from docs/results/; do not edit. -->\n"
INTRODUCTION = """# Figures

The runs in [results/](results), as the [report](report.md) gives them. For every case of a run:
`triptych report docs/results/FILE.json -o report.html`.

Compare times only within one run. The CPUs here are shared virtual ones, whose speed can drift by
half from one run to the next.
"""
README_LEGEND = (
    "*Cached*: the data fit in cache. *Cold*: the driver had to compile the kernel. "
    "*Reshaping*: rewriting a kernel for the other kind of hardware."
)
README_FIGURES = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.DOTALL)
CHARTS = "figures-charts"
CHART_LINK = re.compile(r"!\[(.*)\]\(run-charts/(.*)\.svg\)\n")
OUT_OPTION = re.compile(r" --out[ =]\S+")
OWN_SIZE = re.compile(r"--size \S*\w=\d")
TABLE_CAPTION = re.compile(r"(?m)^\*([^*\n]+)\*$")

# What the page takes from a run of every operation, and from a further run of a few.
KERNEL_SECTIONS = ["At a glance", "Does the speed travel with the code?", "From textbook to tuned"]
GPU_RUN_SECTIONS = [*KERNEL_SECTIONS, "Where the time goes", "Machine and command"]
CPU_RUN_SECTIONS = [*KERNEL_SECTIONS, "Machine and command"]
FURTHER_SECTIONS = ["Across shapes", "Beside a copy", "Against size"]
CODE_SECTION = "What each API costs in code"
GPU_RUN_CHARTS = r"overview|reshaping-.*|copies-.*|startup|ladder-(matmul|sort)-gpu|rate-.*"
CPU_RUN_CHARTS = r"overview|reshaping-.*|ladder-matmul-cpu|rate-.*"


@dataclass
class Run:
    """A results file, and its report in Markdown."""

    name: str
    command: str
    gpu: str | None
    cpu: str | None
    sections: dict[str, str]  # by heading; the first screen is under ""
    charts: dict[str, str]
    cases: list[dict[str, str]]  # the rows of its CSV

    def is_further(self) -> bool:
        return "--op" in self.command

    def hardware(self) -> str:
        return " with ".join(filter(None, [self.gpu, self.cpu])) + ("" if self.gpu else ", no GPU")


def rows_of(file: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(file.read_text("utf-8").splitlines()))


def microseconds(seconds: str) -> str:
    return f"{float(seconds) * 1e6:,.1f} µs"


def report_on(file: Path, program: Path) -> Run:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for output in ["run.md", "run.csv"]:
            command: list[str | Path] = [program, "report", file, "-o", folder / output]
            if status := subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
                sys.exit(status)
        cases = rows_of(folder / "run.csv")
        page = OUT_OPTION.sub("", (folder / "run.md").read_text("utf-8"))
        drawn = {svg.stem: svg.read_text("utf-8") for svg in folder.rglob("*.svg")}

    context = json.loads(file.read_text("utf-8"))["context"]
    # By kind. The host's own device comes last, and has the plain name of the CPU.
    hardware = {
        kind: context[key.removesuffix("kind") + "name"]
        for key, kind in sorted(context.items())
        if re.fullmatch(r"device\..*\.kind", key)
    }
    wanted = GPU_RUN_CHARTS if "gpu" in hardware else CPU_RUN_CHARTS
    charts = {}

    def keep_or_drop(link: re.Match[str]) -> str:
        if not re.fullmatch(wanted, link[2]):
            return ""
        name = f"{file.stem}-{link[2]}.svg"
        charts[name] = drawn[link[2]].split("\n", 1)[1]  # without the report's own signature
        return f"![{link[1]}]({CHARTS}/{name})\n"

    page = re.sub(r"\n{3,}", "\n\n", CHART_LINK.sub(keep_or_drop, page))
    page = re.sub(r"(?m)^Measured on .*?, with ", "Measured with ", page)
    first_screen, *rest = re.split(r"(?m)^## (.*)\n\n", page.split("\n\n", 1)[1])
    sections = {"": first_screen} | dict(zip(rest[::2], rest[1::2], strict=True))
    command_line = OUT_OPTION.sub("", context.get("triptych_command", ""))
    gpu, cpu = hardware.get("gpu"), hardware.get("cpu")
    return Run(file.stem, command_line, gpu, cpu, sections, charts, cases)


def main_run_parts(run: Run) -> list[str]:
    parts = [run.sections[""].split("*The picture's figures*")[0]]
    for heading in GPU_RUN_SECTIONS if run.gpu else CPU_RUN_SECTIONS:
        if heading in run.sections:
            parts += [f"### {heading}", TABLE_CAPTION.sub(r"#### \1", run.sections[heading])]
    return parts


def time_cell(cases: list[dict[str, str]]) -> str:
    """The fastest of them, with its name if it is a library, and its mark if it has one."""
    if not cases:
        return "-"
    case = min(cases, key=lambda each: float(each["median_seconds"]))
    notes = [case["variant"]] if case["variant_kind"] == "yardstick" else []
    notes += [] if case["timing"] == "ok" else [case["timing"]]
    return microseconds(case["median_seconds"]) + (f" ({', '.join(notes)})" if notes else "")


def table_of_times(run: Run) -> str:
    problems: dict[tuple[str, ...], list[dict[str, str]]] = {}
    for case in run.cases:
        if case["median_seconds"] and case["scope"] == "kernel":
            problems.setdefault((case["op"], case["dtype"], case["shape"]), []).append(case)
    devices = sorted({case["device"] for case in run.cases})
    rows = [["operation", "data", "size", *devices, "fastest library"]]
    rows.append(["---", "---", *["---:"] * (len(devices) + 2)])
    for problem, cases in problems.items():
        tuned = [case for case in cases if case["variant"] == "tuned"]
        ours = [time_cell([case for case in tuned if case["device"] == each]) for each in devices]
        theirs = time_cell([case for case in cases if case["variant_kind"] == "yardstick"])
        rows.append([*problem, *ours, theirs])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def further_run_parts(run: Run) -> list[str]:
    command = f"```sh\n{run.command}\n```"
    if OWN_SIZE.search(run.command):
        method = "The median time of `tuned`, with the data on the device."
        return ["### Operation by operation", command, method, table_of_times(run)]
    heading = next((each for each in FURTHER_SECTIONS if each in run.sections), None)
    if heading is None:
        sys.exit(f"{run.name}.json gives none of {FURTHER_SECTIONS}; see docs/report.md")
    return [f"### {heading}", command, run.sections[heading]]


def python_parts(file: Path) -> list[str]:
    rows = rows_of(file)
    lines = ["| work | size | Triptych | beside | its time |", "| --- | ---: | ---: | --- | ---: |"]
    for row in rows:
        ours, theirs = microseconds(row["seconds"]), microseconds(row["beside_seconds"])
        lines.append(f"| {row['work']} | {row['size']} | {ours} | {row['beside']} | {theirs} |")
    method = (
        f"On {rows[0]['setting']}, by [bench/python_calls.py](../bench/python_calls.py). "
        "Each is the median of 21 wall times in f32, with the arrays on the card and a new one "
        "for the result."
    )
    return ["## From Python", method, "\n".join(lines)]


def figures_page(runs: list[Run], python_results: Path) -> str:
    machines: dict[str | None, list[Run]] = {}
    for run in runs:
        machines.setdefault(run.gpu or run.cpu, []).append(run)
    parts = [NOTICE + INTRODUCTION]
    for its_runs in machines.values():
        parts.append(f"## {its_runs[0].hardware()}")
        for run in its_runs:
            parts += further_run_parts(run) if run.is_further() else main_run_parts(run)
    if python_results.exists():
        parts += python_parts(python_results)
    parts += [f"## {CODE_SECTION}", runs[0].sections[CODE_SECTION]]
    return "\n".join(part.rstrip("\n") + "\n" for part in parts)


def readme_figures(run: Run) -> str:
    """The first screen of the run's report, with the table of the three APIs first."""
    blocks = run.sections[""].strip().split("\n\n")
    warnings, table, findings, picture = (
        [block for block in blocks if block.startswith(mark)] for mark in ["**", "|", "- ", "!["]
    )
    if not (table and findings and picture):
        sys.exit(f"{run.name}.json gives no findings; record a default `triptych compare`")
    parts = [
        f"Its answer, in f32 on {run.hardware()}:",
        *warnings,
        *table,
        README_LEGEND,
        *findings,
        picture[0].replace(f"]({CHARTS}/", f"](docs/{CHARTS}/"),
        "See also the [figures](docs/figures.md), and [which API when](docs/which-api.md).",
    ]
    return "\n\n".join(parts) + "\n"


def wanted_files(root: Path, program: Path) -> dict[Path, str]:
    if not program.is_file():
        sys.exit(f"{program} is missing; build it with ./run build")
    runs = [report_on(file, program) for file in (root / "docs/results").glob("*.json")]
    if not runs:
        sys.exit(f"{root}/docs/results holds no results; copy a results.json there")
    # The first run gives the README its answer: a GPU's, of every operation.
    runs.sort(key=lambda run: (run.gpu is None, run.is_further(), run.name))

    page, readme = figures_page(runs, root / "docs/results/python.csv"), root / "README.md"
    files = {root / "docs/figures.md": page}
    for run in runs:
        files |= {root / "docs" / CHARTS / n: svg for n, svg in run.charts.items() if n in page}
    figures = readme_figures(runs[0])
    files[readme], places = README_FIGURES.subn(lambda _: figures, readme.read_text("utf-8"))
    if places != 1:
        sys.exit("README.md needs the lines <!-- figures --> and <!-- /figures -->, once each")
    return files


def main() -> int:
    checkout = Path(__file__).resolve().parents[1]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; exit 1 if stale")
    parser.add_argument("--root", type=Path, default=checkout, help="the checkout to update")
    arguments = parser.parse_args()
    program = Path(os.environ.get("TRIPTYCH_BIN", checkout / "build/bin")) / "triptych"

    wanted = wanted_files(arguments.root, program)
    present = {*wanted, *(arguments.root / "docs" / CHARTS).glob("*.svg")}
    stale = sorted(
        file
        for file in present
        if not file.exists() or file.read_text(encoding="utf-8") != wanted.get(file)
    )
    for file in stale:
        if arguments.check:
            print(f"{file} is out of date; run docs/update_figures.py", file=sys.stderr)
        elif file in wanted:
            file.parent.mkdir(exist_ok=True)
            file.write_text(wanted[file], encoding="utf-8")
        else:
            file.unlink()
    return 1 if stale and arguments.check else 0


if __name__ == "__main__":
    sys.exit(main())
