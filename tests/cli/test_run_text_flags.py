"""A table with two readings gets a message that names a flag, and the flag gives each reading."""

import numpy as np
from run_support import TextTest


class TwoReadings(TextTest):
    def test_run_stops_where_its_reading_is_unlikely(self):
        for contents, readings in [
            ("2\n2.5\n1.25\n", {"--skip-rows 1": [2.5, 1.25], "--skip-rows 0": [2, 2.5, 1.25]}),
            ("2 2\n.5 .25\n1.5 2.5\n", {"--skip-rows 1": [[0.5, 0.25], [1.5, 2.5]]}),
            ("0,1\n1.5,2.0\n", {"--skip-rows 1": [[1.5, 2]], "--skip-rows 0": [[0, 1], [1.5, 2]]}),
            ("town,2020,2021\nUlm,1.5,2.5\n", {"--skip-rows 1": [[1.5, 2.5]]}),
            ("2 2\n1\n2\n3\n4\n", {"--skip-rows 1": [1, 2, 3, 4]}),
            ("Temp,°C\n1,5\n", {"--decimal comma": [1.5], "--separator comma": [[1, 5]]}),
            ("1,5\n2\n", {"--decimal comma": [1.5, 2]}),
            ("Sum\n1 500\n", {"--separator none": [1500], "--separator space": [[1, 500]]}),
            ("1 234,5\n12,5\n", {"--separator none --decimal comma": [1234.5, 12.5]}),
            ("1.234;5\n", {"--decimal point": [[1.234, 5]], "--decimal comma": [[1234, 5]]}),
            (
                "V1\n1 .5\n2 3\n",
                {"--skip-columns 1": [0.5, 3], "--skip-columns 0": [[1, 0.5], [2, 3]]},
            ),
            (
                "n,v\na,1\nb,2\nc,4\nAll,7\n",
                {"--skip-footer 1": [1, 2, 4], "--skip-footer 0": [1, 2, 4, 7]},
            ),
            ("1\n2\nend\n\n", {"--skip-footer 1": [1, 2]}),
            ("v\n1.5\n".encode("utf-16le"), {"--encoding UTF-16LE": [1.5]}),
        ]:
            for flags, expected in readings.items():
                with self.subTest(contents):
                    self.refuses("copy", self.write("a.csv", contents), saying=flags)
                self.gives(contents, expected, flags=flags)

    def test_run_says_so_where_it_takes_the_likelier_one(self):
        for contents, likelier, flags, other in [
            ("1,5\n2,5\n", [[1, 5], [2, 5]], "--decimal comma", [1.5, 2.5]),
            ("weight,pounds\n1,5\n", [[1, 5]], "--decimal comma", [1.5]),
            ("1 100\n2 200\n", [[1, 100], [2, 200]], "--separator none", [1100, 2200]),
            ("1.234\t5\n", [[1.234, 5]], "--decimal comma", [[1234, 5]]),
            ("2\n7\n5\n", [2, 7, 5], "--skip-rows 1", [7, 5]),
            ("0\n0.5\n", [0, 0.5], "--skip-rows 1", [0.5]),
            ("0,1,2\n5,6,7\n", [[0, 1, 2], [5, 6, 7]], "--skip-rows 1", [[5, 6, 7]]),
            ('"2020","2021"\n5,6\n', [[2020, 2021], [5, 6]], "--skip-rows 1", [[5, 6]]),
            ("n,v\na,3\nTotal,3\n", [3, 3], "--skip-footer 1", [3]),
            ("n,v\na,1\nb,2\nc,6\nMean,3\n", [1, 2, 6, 3], "--skip-footer 1", [1, 2, 6]),
        ]:
            self.gives(contents, likelier, noting=flags)
            self.gives(contents, other, flags=flags)

    def test_the_second_row_may_lie_beyond_the_lines_that_are_held(self):
        self.gives('"1","2"\n' + "# note\n" * 100_001 + "3,4\n", [[1, 2], [3, 4]], noting="heading")

    def test_a_flag_ends_the_remark(self):
        self.gives("1,5\n2,5\n", [[1, 5], [2, 5]], noting="", flags="--separator ,")
        self.gives("2\n7\n5\n", [2, 7, 5], noting="", flags="--skip-rows 0")

    def test_no_flag_is_advised_that_would_not_help(self):
        for contents in ["1 2 3;\n4 5 6;\n", "10%\n20%\n", "a,b\n10%,20%\n30%,40%\n"]:
            with self.subTest(contents):
                words = ("run", "copy", self.write("a.csv", contents), "-o", "o.npy")
                message = self.triptych(*words, "--device", "openmp", status=2).stderr
                self.assertIn("is not a number", message)
                self.assertNotIn("--", message)

    def test_written_tables_need_no_flag(self):
        for table in [[2, 0.5, 1.5], [[0, 1], [0.5, 1.5]], [[2, 2], [0.5, 1.5], [0.5, 1.5]]]:
            self.compute("copy", table, output="o.csv")
            self.assert_same(self.run_on_files("copy", "o.csv"), np.array(table))


class Flags(TextTest):
    def test_any_sign_may_separate(self):
        self.gives("1:2.5\n", [[1, 2.5]], flags="--separator :")
        self.gives("sep=;\n1\t2\n", [[1, 2]], flags="--separator tab")

    def test_skipped_lines_may_hold_anything(self):
        self.gives('"open\n7 8 9\n\na,b\n"1",2\n', [[1, 2]], noting="", flags="--skip-rows 3")

    def test_each_input_may_skip_its_own_number(self):
        a, b = self.write("a.txt", "2\n1.5\n2.5\n"), self.write("b.txt", "10\n20\n")
        got = self.run_on_files("add", a, b, "--skip-rows", "1,0")
        self.assert_same(got, np.array([11.5, 22.5]))

    def test_bad_values(self):
        self.write("a.csv", "1.5;2\n")
        self.save(a=[1.0])
        for words, saying in [
            ("a.csv --separator 5", "--separator is '5'"),
            ("a.csv --decimal ;", "give point or comma"),
            ("a.csv --decimal ,", "choose the other --decimal"),
            ("a.csv --skip-rows=-1", "give a whole number"),
            ("a.csv --skip-rows 1,2", "2 numbers for 1 input(s)"),
            ("a.csv --skip-rows 9", "holds no numbers"),
            ("a.csv --skip-columns 2", "leaves nothing"),
            ("a.csv --encoding klingon", "iconv --list"),
            ("a.csv --encoding UTF-32", "is not UTF-32 from byte 0 on"),
            ("a.npy --skip-rows 1", "not a table in text"),
        ]:
            with self.subTest(words):
                self.refuses("copy", *words.split(), saying=saying)
