"""The Python client of each release, as tests/compatibility keeps it, still works."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CLIENTS = sorted((Path(__file__).resolve().parents[1] / "compatibility").glob("*/client.py"))


class Releases(unittest.TestCase):
    def test_each_client_passes(self):
        self.assertTrue(CLIENTS)
        for client in CLIENTS:
            with self.subTest(client.parent.name), tempfile.TemporaryDirectory() as folder:
                words = [sys.executable, client]
                result = subprocess.run(words, cwd=folder, capture_output=True, check=False)
                self.assertEqual(result.returncode, 0, result.stderr.decode())
