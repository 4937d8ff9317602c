"""`triptych devices`, `list` and `hello`, on this machine and on ones with less."""

import itertools
import json
import os
import re

from support import CommandTest, devices

OPERATIONS = (
    "hello copy add subtract hadamard distance matmul transpose sum sort blur "
    "axpy dot scan histogram argsort pairwise"
).split()


class Listings(CommandTest):
    def test_devices(self):
        found = json.loads(self.triptych("devices", "--json").stdout)
        table = self.triptych("devices").stdout
        for device in found["devices"]:
            self.assertRegex(device["id"], r"^(cuda:\d+|opencl:\d+|openmp)$")
            self.assertIn(device["kind"], ["gpu", "cpu"])
            self.assertRegex(table, f"{device['id']} .*{re.escape(device['name'])}")
        for missing in found["unavailable"]:
            self.assertRegex(missing["reason"], "^(not built|no driver|no device)")
            self.assertIn(missing["fix"], table)
        present = {device["id"].split(":")[0] for device in found["devices"]}
        absent = [missing["backend"] for missing in found["unavailable"]]
        self.assertEqual(sorted([*present, *absent]), ["cuda", "opencl", "openmp"])
        self.assertLessEqual(set(os.environ.get("TRIPTYCH_REQUIRE", "").split(",")), {"", *present})

    def test_list(self):
        rows = json.loads(self.triptych("list", "--json").stdout)
        for row in rows:
            self.assertLessEqual(set(row["dtypes"]), {"f32", "f64", "i32", "f16", "bf16"})
            self.assertTrue(row["idea"] and (row["dtypes"] or row["unavailable"]), row)
        listed = [(row["op"], row["device"], row["variant"]) for row in rows]
        self.assertEqual(len(listed), len(set(listed)))
        promised = set(itertools.product(OPERATIONS, devices(), ["textbook", "tuned"]))
        self.assertEqual(promised - set(listed), set())


class Hello(CommandTest):
    def test_every_thread_speaks_once(self):
        threads = itertools.product(range(3), range(2), range(2), range(2), range(1), range(3))
        expected = [
            "Hello from thread ({}, {}, {}) of block ({}, {}, {})".format(*t) for t in threads
        ]
        for device in devices():
            result = self.triptych("hello", "--device", device, "--grid=2,1,3", "--block=3,2,2")
            lines = [line.split(f" on {device} (")[0] for line in result.stdout.splitlines()]
            self.assertCountEqual(lines, expected)

    def test_a_block_of_4096_threads(self):
        for device in devices():
            self.refused("hello", "--device", device, "--block", "4096", saying="1024")

    def test_bad_arguments(self):
        for words, saying in [
            ("hello --device openmp --grid 0", "grid"),
            ("hello --block 1,2,3,4", "give X, X,Y or X,Y,Z"),
            ("hello --grid many", "is not a count"),
            ("hello --device tpu", "unknown device 'tpu'"),
            ("devices --yaml", "see `triptych devices --help`"),
            ("greet", "see `triptych --help`"),
        ]:
            with self.subTest(words):
                self.refused(*words.split(), saying=saying)
        self.refused("hello", "--device", "cuda:99", saying="cuda:99", status=3)


class BrokenOpenCl(CommandTest):
    def setUp(self):
        super().setUp()
        self.env = {"OCL_ICD_VENDORS": f"{self.folder}/", "OCL_ICD_FILENAMES": ""}

    def assert_only_opencl_is_lost(self):
        found = json.loads(self.triptych("devices", "--json", env=self.env).stdout)
        self.assertIn("openmp", [device["id"] for device in found["devices"]])
        (opencl,) = [missing for missing in found["unavailable"] if missing["backend"] == "opencl"]
        self.refused("hello", "--device", "opencl", env=self.env, status=3, saying=opencl["fix"])
        self.assertIn("Hello", self.triptych("hello", env=self.env).stdout)

    def test_no_platform(self):
        self.assert_only_opencl_is_lost()

    def test_broken_icd_files(self):
        (self.folder / "empty.icd").write_bytes(b"")
        (self.folder / "gone.icd").write_text("libremoved-driver.so.1\n")
        (self.folder / "no-driver.icd").write_text("libm.so.6\n")
        (self.folder / "noise.icd").write_bytes(bytes(range(1, 256)))
        self.assert_only_opencl_is_lost()
