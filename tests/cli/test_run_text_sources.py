"""Tables as pandas, R, NumPy, Octave and courses write them; and other formats, refused by name."""

import numpy as np
from run_support import TextTest

TABLE = [[1.5, 2], [3, 4]]


class Sources(TextTest):
    def test_headings_and_labels(self):
        for contents in [
            ",0,1\n0,1.5,2.0\n1,3.0,4.0\n",
            "\t0\t1\n7\t1.5\t2.0\n2\t3.0\t4.0\n",
            "     0    1\n0  1.5  2.0\n1  3.0  4.0\n",
            ",2020,2021\nUlm,1.5,2\nRom,3,4\n",
            "%,$\n~~~~~\n1.5,2\n3,4\n",
            "2theta,1st\n1.5,2\n3,4\n",
            "date,a,b\n2024-01-31 12:00,1.5,2\n01.02.2024,3,4\n",
            '"a" "b"\n"New York" 1.5 2\n"Ulm" 3 4\n',
            "a,b,remark\n1.5,2,checked\n3,4,\n",
            "a,b,kind\n1.5,2,NA\n3,4,rose\n",
            "id,b\n,kg\n1.5,2\n3,4\n",
            "| a | b |\n|---|---|\n| 1.5 | 2 |\n| 3 | 4 |\n",
            "# Created by Octave 8\n# name: a\n# type: matrix\n# rows: 2\n 1.5 2\n 3 4\n\n\n",
        ]:
            self.gives(contents, TABLE)
        self.gives("Samples,2\n,a\n0,1.5\n1,2.0\n", [1.5, 2])
        self.gives(",0\n0,1.5\n1,2.0\n", [1.5, 2])
        self.gives("1 2 3\n#run 2\n4 5 6\n", [[1, 2, 3], [4, 5, 6]])
        self.gives("2theta\n1.5\n", [1.5])
        self.gives("a 1.5\nb 2\n", [1.5, 2], noting="column 1 as row labels")
        self.gives('"","x"\n"1",NA\n"2",2\n', [np.nan, 2])
        self.gives("v\nn/a\n2\n", [np.nan, 2])

    def test_damaged_numbers_are_no_labels(self):
        for cell in ["1 kg", "$3", "(5)", "#N/A", "***"]:
            self.fails_at(f"a,b\n{cell},2\n{cell},4\n", 2, 1, "is not a number")
        self.fails_at(",2\n3,4\n", 1, 1, "a cell is missing")

    def test_a_size_that_fits_the_rows_below_it(self):
        rows = [[1.5, 2, 3], [4, 5, 6]]
        for size, separator in [("2 3", " "), ("2 3", ","), ("2", "\t"), ("6", " ")]:
            contents = f"{size}\n1.5 2 3\n4 5 6\n".replace(" ", separator)
            self.gives(size + contents[len(size) :], rows, noting=f"line 1 ('{size}') as the size")

    def test_other_formats(self):
        octave = "# Created by Octave 8\n# name: a\n# type: "
        for contents, name in [
            ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 1 1.5\n", "Matrix Market"),
            (octave + "double_range\n# base, limit, increment\n1 5 1\n", "Octave"),
            (octave + "sparse matrix\n# nnz: 1\n1 1 5\n", "Octave"),
            (octave + "matrix\n# ndims: 3\n 1 1 2\n5\n6\n", "Octave"),
            (octave + "scalar\n1\n\n# name: b\n# type: scalar\n2\n", "Octave"),
            ("P2\n2 2\n9\n1 2\n3 4\n", "an image"),
            ("P1\n2 2\n1 0\n0 1\n", "Netpbm"),
            ("[[1, 2], [3, 4]]", "JSON"),
            (b"\x89HDF\r\n\x1a\n\0", "HDF5"),
        ]:
            with self.subTest(contents):
                self.refuses("sum", self.write("a.dat", contents), saying=name)
        self.gives("P1 P2\n1 2\n", [[1, 2]])

    def test_another_format_is_named_however_an_editor_saved_it(self):
        for text, name in [
            ("%%MatrixMarket matrix coordinate real general\n3 3 1\n1 1 1.5\n", "Matrix Market"),
            ("%matrixmarket matrix coordinate real general\n3 3 1\n1 1 1.5\n", "Matrix Market"),
            ("# Created by Octave 8\n# type: sparse matrix\n1 1 5\n", "Octave"),
            ("ply\nformat ascii 1.0\n1 2 3\n", "PLY"),
        ]:
            for encoding in ("utf-8", "utf-8-sig", "utf-16"):
                with self.subTest(text, encoding=encoding):
                    contents = text.replace("\n", "\r\n").encode(encoding)
                    self.refuses("sum", self.write("a.dat", contents), saying=name)


class RandomTables(TextTest):
    def test_any_mix_of_habits_gives_the_clean_table(self):
        generator = np.random.default_rng(18)

        def pick(*choices):
            return choices[generator.integers(len(choices))]

        for _ in range(60):
            # A long one crosses the reader's blocks, and outruns the rows that give the layout.
            shape = pick(2, 3, 5, 5, 5, 3000), pick(2, 3, 4)
            table = (generator.integers(-9999, 9999, shape) * 2 + 1) / 16
            separator = pick(",", ", ", ";", "\t", "|", " ", "   ")
            mark = "." if "," in separator else pick(".", ",")
            form = pick("{}", "{:.6f}", "{:.9E}", "{:+}", '"{}"')
            rows = [[form.format(v).replace(".", mark) for v in row] for row in table.tolist()]
            heading = pick(None, ["Größe", "2theta", "T/K", "m"][: shape[1]])
            if label := pick(None, "P{}", "2024-05-{:02}", '"St. {}, East"'):
                rows = [[label.format(i % 28 + 1), *row] for i, row in enumerate(rows)]
                heading = heading and ["name", *heading]
            lines = [separator.join(row) for row in ([heading] if heading else []) + rows]
            lines.insert(generator.integers(len(lines) + 1), pick("", "  ", "# a remark"))
            if heading:
                lines[:0] = pick([], ["Results of 3 May", ""], ["# exported 2024-05-03"])
            ending = pick("\n", "\r\n", "\r")
            text = ending.join(lines) + pick("", ending, 3 * ending)
            encoding = pick("utf-8", "utf-8-sig", "utf-16", "cp1252")
            with self.subTest(encoding=encoding, start=text[:200]):
                self.assert_same(self.read(text.encode(encoding)), table)
