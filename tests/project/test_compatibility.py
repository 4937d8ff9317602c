"""What users wrote and stored with each release, as tests/compatibility keeps it, still works."""

import csv
import json
import re
import shutil

from support import ROOT, CommandTest

RELEASES = sorted((ROOT / "tests" / "compatibility").iterdir())


def key_paths(value, above=""):
    """Such as /devices/id, with the JSON type of each."""
    if isinstance(value, dict):
        return {path for key in value for path in key_paths(value[key], f"{above}/{key}")}
    if isinstance(value, list):
        return {path for each in value for path in key_paths(each, above)}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {f"{above}: {kind}"}


def rows_of(file):
    with open(file, newline="") as text:
        return list(csv.DictReader(text))


def keys_in(file):
    """A CSV file's columns, or a JSON file's key paths."""
    if file.suffix == ".csv":
        return set(rows_of(file)[0])
    return key_paths(json.loads(file.read_text()))


class Releases(CommandTest):
    def setUp(self):
        super().setUp()
        self.store = self.folder / "tuning.json"
        self.env = {"TRIPTYCH_TUNING_STORE": str(self.store)}
        self.assertTrue(RELEASES)

    def run_line(self, line):
        """A line of commands.txt: STATUS [NAME=VALUE...] WORD... [> FILE] [{OUTPUT}...]"""
        command, _, saved_as = line.partition(" {")[0].partition(" > ")
        status, *words = command.split()
        env = dict(self.env)
        while "=" in words[0]:
            name, value = words.pop(0).split("=")
            env[name] = value
        printed = self.triptych(*words, status=int(status), env=env).stdout
        if saved_as:
            (self.folder / saved_as).write_text(printed)
        return words[0], printed

    def assert_has_rows(self, written, stored):
        """The same rows, in those columns that the stored CSV file has."""
        old, new = rows_of(stored), rows_of(written)
        self.assertEqual([{key: row[key] for key in old[0]} for row in new], old)

    def test_commands_and_their_outputs(self):
        top = self.folder
        for release in RELEASES:
            self.folder = shutil.copytree(release, top / release.name)
            (self.folder / "x.csv").write_text("3\n4\n")  # 1.0 reads it, and does not hold it
            outputs = json.loads((release / "outputs.json").read_text())
            for line in re.findall(r"(?m)^\d.*", (release / "commands.txt").read_text()):
                with self.subTest(line):
                    command, printed = self.run_line(line)
                    for name in re.findall(r"{(.*?)}", line):
                        if name == "json":
                            promised, now = outputs[command], key_paths(json.loads(printed))
                        else:
                            promised, now = outputs[name], keys_in(self.folder / name)
                        self.assertEqual(set(promised) - now, set(), name)
            for stored in release.glob("expected/**/*.csv"):
                self.assert_has_rows(self.folder / stored.relative_to(release / "expected"), stored)

    def test_variant_names_and_their_types(self):
        rows = json.loads(self.triptych("list", "--json").stdout)
        devices = json.loads(self.triptych("devices", "--json").stdout)["devices"]
        for release in RELEASES:
            lines = [line.split() for line in (release / "variants.txt").read_text().splitlines()]
            for device in devices:
                listed = [row for row in rows if row["device"] == device["id"]]
                now = {(row["op"], row["variant"]): row for row in listed}
                names = (device["backend"], f"{device['backend']}/{device['kind']}")
                promised = [rest for where, *rest in lines if where in names]
                self.assertTrue(promised)
                has_f64 = "f64" in now["add", "tuned"]["dtypes"]
                for op, variant, *dtypes in promised:
                    row = now[op, variant]
                    if "unavailable" not in row:
                        self.assertLessEqual(
                            set(dtypes) - set(row["dtypes"]), set() if has_f64 else {"f64"}, row
                        )

    def test_a_results_file_opens_whole(self):
        for release in RELEASES:
            self.triptych("report", release / "results.json", "-o", "report.html")
            self.triptych("report", release / "results.json", "-o", "report.csv")
            self.assert_has_rows(self.folder / "report.csv", release / "results.csv")

    def test_a_tuning_store_opens_whole(self):
        tune = ("tune", "--device", "openmp", "--op", "matmul", "--size", "8x8x8")
        for release in RELEASES:
            shutil.copy(release / "tuning.json", self.store)
            old = json.loads(self.store.read_text())["winners"]
            self.assertNotIn("damaged", self.triptych(*tune, env=self.env).stderr)
            new = json.loads(self.store.read_text())["winners"]
            self.assertEqual([winner for winner in new if winner in old], old)
