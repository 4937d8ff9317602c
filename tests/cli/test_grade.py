"""`triptych grade`, with a class that hands in all sorts of things."""

import csv
import html
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import unittest

from support import BIN, HAS_OCLGRIND, ROOT, SAME_DATA, CommandTest, devices

DESCRIPTION = {
    "triptych_exercise_format": "1",
    "kernel": "twice",
    "arguments": [
        {"name": "in", "type": "f32", "shape": ["n"], "role": "input"},
        {"name": "out", "type": "f32", "shape": ["n"], "role": "output"},
        {"name": "n", "type": "i32", "value": "n"},
    ],
    "threads": ["n"],
    "cases": [
        {"sizes": {"n": 256}, "points": 6, "check": False},
        {"sizes": {"n": 301}, "points": 4, "check": False},
    ],
}
SHARE = ("--share", ROOT / "tests/support")  # a sanitizer reads its suppressions there
LOOP = "for (int i = 0; i < n; ++i) out[i] = 2 * in[i];"


def kernel(body=LOOP, *headers, name="twice"):
    includes = "".join(f"#include <{header}>\n" for header in headers)
    return f"{includes}void {name}(const float* in, float* out, int n) {{ {body} }}\n"


RIGHT = kernel()
PARTLY_RIGHT = kernel("n -= n % 256;" + LOOP)
MEMORY_HOG = kernel(
    # It stops by itself at 2 GiB and would then pass, so a broken limit cannot harm the machine.
    "static char* volatile kept; for (int i = 0; i < 128; ++i) {"
    " kept = new char[1 << 24]; std::memset(kept, 1, 1 << 24); usleep(5000); }" + LOOP,
    "cstring",
    "unistd.h",
)


def has_sandbox():
    probe = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]
    return shutil.which("bwrap") and subprocess.run(probe, check=False).returncode == 0


@unittest.skipUnless("openmp" in devices(), "needs the OpenMP backend")
class GradeTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("twice/README.md", "# Double each element\n")
        self.write("twice/exercise.json", json.dumps(DESCRIPTION))
        self.write("twice/reference.cpp", kernel(name="reference"))
        self.write("twice/starter.cpp", kernel(""))

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def hand_in(self, files):
        for name, text in files.items():
            self.write(f"class/{name}", text)

    def grade(self, *words, env=None, out="marks", exercise="twice"):
        words += SHARE
        self.result = self.triptych("grade", exercise, "class", "--out", out, *words, env=env)
        with open(self.folder / out / "grades.csv", newline="", encoding="utf-8") as table:
            rows = list(csv.DictReader(table))
        self.rows = {row["student"]: row for row in rows}
        self.assertEqual(len(self.rows), len(rows))
        return {row["student"]: (row["status"], float(row["points"])) for row in rows}

    def marks(self, name):
        return (self.folder / "marks" / name).read_text(encoding="utf-8")

    def unchanged(self):
        return set(re.findall(r"\] (\w+): .* \(unchanged\)", self.result.stdout))


class Grading(GradeTest):
    def test_thirty_submissions_give_thirty_rows(self):
        passed, nothing = ("passed", 10), ("compile-error", 0)
        submissions = {
            "right.cpp": (RIGHT, passed),
            "windows.cpp": ("\ufeff" + RIGHT.replace("\n", "\r\n"), passed),
            "partly.cpp": (PARTLY_RIGHT, ("wrong", 6)),
            "starter.cpp": (kernel(""), ("wrong", 0)),
            "crash.cpp": (kernel("out[1L << 40] = 0;"), ("crashed", 0)),
            "exits.cpp": (kernel("_exit(0);", "unistd.h"), ("crashed", 0)),
            "endless.cpp": (kernel("for (;;) *(volatile float*)out = 0;"), ("timed-out", 0)),
            "hog.cpp": (MEMORY_HOG, ("crashed", 0)),
            "noisy.cpp": (
                kernel('for (int i = 0; i < 99999; ++i) puts("<b>\\xff");' + LOOP, "stdio.h"),
                passed,
            ),
            "typo.cpp": (kernel("oops;"), nothing),
            "empty.cpp": ("", nothing),
            "binary.cpp": (bytes(range(256)), nothing),
            "huge.cpp": (RIGHT + " " * (1 << 20), nothing),
            "essay.pdf": (RIGHT, nothing),
            "archive.zip": (b"PK\3\4", nothing),
            "no extension": (RIGHT, nothing),
            "ada.lovelace/week 1/work.cpp": ('#include "body.h"\n', passed),
            "ada.byron/notes.txt": ("I was ill", nothing),
            "tries/b.cpp": (RIGHT, passed),
            "pair.cpp": ('#include "pair.h"\n', passed),
            "Zoë O'Neil, Jr..cpp": (RIGHT, passed),
            'say "$(touch x)" \\.cpp': (RIGHT, passed),
            "two\nlines.cpp": (RIGHT, passed),
            "<img src=x>.txt": ("", nothing),
            "grades.csv.txt": ("", nothing),
            "...cpp": (RIGHT, passed),
        }
        self.hand_in({name: text for name, (text, _) in submissions.items()})
        self.hand_in({"ada.lovelace/week 1/body.h": RIGHT, "pair.h": RIGHT})
        self.hand_in({"tries/a.cpp": PARTLY_RIGHT, "tries/twice.cpp": kernel("")})
        self.hand_in({"=1+1.txt": "", os.fsdecode(b"J\xf6rg.cpp"): RIGHT})
        self.hand_in({".DS_Store": "", "._right.cpp": "", "__MACOSX/right.cpp": ""})
        (self.folder / "class/link.cpp").symlink_to("right.cpp")
        os.mkfifo(self.folder / "class/pipe.cpp")

        expected = {"'=1+1": nothing, "J\ufffdrg": passed, "link": nothing, "pipe": nothing}
        for name, (_, result) in submissions.items():
            expected[name.split("/")[0] if "/" in name else name.rsplit(".", 1)[0]] = result
        self.assertEqual(len(expected), 30)
        self.assertEqual(self.grade("--time-limit", "4", "--memory-limit", "600"), expected)
        self.assertEqual(len(re.findall(r"(?m)^\[ ?\d+/30\] ", self.result.stdout)), 30)

        self.assertEqual(self.rows["tries"]["file"], "b.cpp")
        self.assertIn("memory", self.rows["hog"]["message"])
        self.assertIn("essay.pdf is not a kernel file", self.marks("essay/feedback.txt"))
        self.assertRegex(self.marks("typo/feedback.txt"), r"(?m)^\s*typo\.cpp:1:.*oops")
        self.assertLess(len(self.marks("noisy/feedback.txt")), 100_000)
        self.check_folders(expected)
        page = self.marks("grades.html")
        self.assertNotIn("<img", page)
        self.assertIn("<img src=x>", html.unescape(page))
        self.assertCountEqual(os.listdir(self.folder), ["twice", "class", "marks"])

    def check_folders(self, expected):
        renamed = {"..": ".._", "grades.csv": "grades.csv_", "'=1+1": "=1+1"}
        renamed["J\ufffdrg"] = os.fsdecode(b"J\xf6rg")
        for student, (_, points) in expected.items():
            results = json.loads(self.marks(f"{renamed.get(student, student)}/results.json"))
            self.assertEqual(results["score"], points)
            self.assertEqual(sum(test["score"] for test in results["tests"]), points)
            self.assertEqual(sum(test["max_score"] for test in results["tests"]), 10)
        tests = json.loads(self.marks("partly/results.json"))["tests"]
        self.assertEqual([test["status"] for test in tests], ["passed", "failed"])

    def test_resumes_and_regrades_what_has_changed(self):
        slow = kernel("usleep(500000);" + LOOP, "unistd.h")
        self.hand_in({"a.cpp": PARTLY_RIGHT, "b.cpp": slow})
        command = [BIN / "triptych", "grade", "twice", "class", "--out", "marks", "--jobs", "1"]
        (self.folder / "tmp").mkdir()
        with subprocess.Popen(
            [*command, *SHARE],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp")},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as interrupted:
            self.assertIn(b"a: wrong", interrupted.stdout.readline())
            interrupted.send_signal(signal.SIGINT)
        self.assertEqual((interrupted.returncode, os.listdir(self.folder / "tmp")), (130, []))
        self.assertEqual(self.grade(), {"a": ("wrong", 6), "b": ("passed", 10)})
        self.assertEqual(self.unchanged(), {"a"})

        self.hand_in({"a.cpp": RIGHT})
        feedback = self.marks("b/feedback.txt")
        shutil.rmtree(self.folder / "marks/a")
        self.assertEqual(self.grade(), {"a": ("passed", 10), "b": ("passed", 10)})
        self.assertEqual((self.unchanged(), self.marks("b/feedback.txt")), ({"b"}, feedback))

        (self.folder / "class/b.cpp").unlink()
        self.hand_in({"a.cpp": PARTLY_RIGHT})
        self.assertEqual(self.grade(), {"a": ("wrong", 6)})
        self.write("twice/exercise.json", json.dumps(DESCRIPTION).replace(": 6", ": 7.5"))
        self.assertEqual(self.grade(), {"a": ("wrong", 7.5)})
        stored = self.folder / "marks/a/.stored-grade"
        stored.write_text(stored.read_text()[:-20])
        self.assertEqual((self.grade(), self.unchanged()), ({"a": ("wrong", 7.5)}, set()))

    def test_each_api_runs_on_its_device_and_is_checked(self):
        solutions = ROOT / "exercises/solutions"
        apis = {"opencl:0": "cl", "openmp": "cpp", "cuda:0": "cu"}
        apis = {device: suffix for device, suffix in apis.items() if device in devices()}
        for suffix in apis.values():
            self.hand_in({f"{suffix}.{suffix}": (solutions / f"sum.{suffix}").read_text()})
        self.hand_in({"racy.cpp": (solutions / "wrong/sum.cpp").read_text()})
        grades = self.grade(*SAME_DATA, exercise="sum")
        self.assertEqual(grades.pop("racy")[0], "race")
        self.assertEqual(grades, dict.fromkeys(apis.values(), ("passed", 20)))
        for device, suffix in apis.items():
            self.assertEqual(self.rows[suffix]["device"], device)
            is_checked = "Not checked" not in self.marks(f"{suffix}/feedback.txt")
            self.assertEqual(is_checked, suffix != "cl" or HAS_OCLGRIND)

    def test_names_that_clash_or_fill_the_limit_stop_nobody(self):
        longest = "n" * 251
        self.hand_in({f"{longest}.cpp": RIGHT, "a.cpp": RIGHT, "a/a.cpp/inner.cpp": RIGHT})
        self.hand_in({"b.cpp": RIGHT, "b/b.cpp": PARTLY_RIGHT})
        expected = {longest: ("passed", 10), "a": ("not-judged", 0), "b": ("passed", 10)}
        self.assertEqual(self.grade(), expected)
        self.assertIn("a file of a could not be judged", self.result.stderr)
        self.assertIn("b.cpp was handed in twice", self.marks("b/feedback.txt"))

    def test_results_may_lie_among_the_submissions(self):
        self.hand_in({"a.txt": ""})
        for _ in range(2):
            self.assertEqual(list(self.grade(out="class/marks")), ["a"])

    def test_refuses_bad_arguments(self):
        self.hand_in({"a.cpp": RIGHT})
        (self.folder / "nobody").mkdir()
        self.refused("grade", "twice", "absent", "--out", "m", saying="cannot read absent")
        self.refused("grade", "twice", "nobody", "--out", "m", saying="holds no submissions")
        self.refused("grade", "twice", "class", "--out", "class", saying="a folder of their own")
        usual = ["grade", "twice", "class", "--out", "m"]
        self.refused(*usual, "--jobs", "0", saying="from 1 to 256")
        self.refused(*usual, "--memory-limit", "2G", saying="--memory-limit is '2G'")
        self.refused(*usual, "--sandbox", "yes", saying="auto, require or off")
        self.refused(*usual, "--device", "opencl:99", saying="no device", status=3)
        self.write("twice/reference.cpp", "oops")
        self.refused(*usual, saying="reference.cpp")

    def test_the_gradescope_recipe_works(self):
        page = (ROOT / "docs/grading.md").read_text()
        script = re.search(r"`run_autograder`:\s*```sh\n(.*?)```", page, re.DOTALL)[1]
        shutil.copytree(self.folder / "twice", self.folder / "source/exercise")
        self.write("submission/mine.cpp", PARTLY_RIGHT)
        (self.folder / "results").mkdir()
        subprocess.run(
            ["sh", "-c", script.replace("/autograder", str(self.folder))],
            env={**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}"},
            capture_output=True,
            check=True,
        )
        self.assertEqual(json.loads((self.folder / "results/results.json").read_text())["score"], 6)


class Sandbox(GradeTest):
    def test_says_so_when_bubblewrap_does_not_work(self):
        self.hand_in({"a.cpp": RIGHT})
        self.write("bin/bwrap", "#!/bin/sh\necho no namespaces >&2\nexit 1\n").chmod(0o755)
        env = {"PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}"}
        words = ["grade", "twice", "class", "--out", "marks", "--sandbox", "require"]
        self.refused(*words, saying="no namespaces", env=env)
        self.assertEqual(self.grade(env=env), {"a": ("passed", 10)})
        for text in (self.result.stderr, self.marks("grades.html")):
            self.assertRegex(text, "No sandbox: .*no namespaces.*all of your rights")

    @unittest.skipUnless(has_sandbox(), "needs a working bubblewrap")
    def test_a_submission_reaches_nothing_but_its_own_files(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        connect = (
            f"sockaddr_in to{{AF_INET, htons({listener.getsockname()[1]}),"
            " {htonl(INADDR_LOOPBACK)}};"
            "if (connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr*)&to, sizeof to)) return;"
        )
        self.write("solutions/twice.cpp", RIGHT)

        def opens(file, mode="r"):
            return kernel(f'if (!fopen("{self.folder / file}", "{mode}")) return;{LOOP}', "stdio.h")

        # Each gives the right answer only if it reaches what it should not.
        reaching = {
            "network.cpp": kernel(connect + LOOP, "netinet/in.h"),
            "includes.cpp": f'#include "{self.folder}/class/honest.cpp"\n',
            "reference.cpp": opens("twice/reference.cpp"),
            "solution.cpp": opens("solutions/twice.cpp"),
            "writes.cpp": opens("graffiti", "w"),
            "variable.cpp": kernel('if (!getenv("COURSE_NOTE")) return;' + LOOP, "stdlib.h"),
        }
        self.hand_in({**reaching, "honest.cpp": RIGHT})
        env = {"COURSE_NOTE": "private"}

        # Even inside a shared folder, the class, the exercise and the solutions stay hidden.
        for words in ([], ["--share", self.folder]):
            grades = self.grade("--sandbox", "require", *words, env=env)
            self.assertEqual({name for name, (_, points) in grades.items() if points}, {"honest"})
        self.assertFalse((self.folder / "graffiti").exists())

        grades = self.grade("--sandbox", "off", env=env)
        self.assertEqual(set(grades.values()), {("passed", 10)})
