"""Tables as people save them give the clean table's result, or a message with line and column."""

import itertools

import numpy as np
from run_support import RunTest, TextTest, random

TABLE = np.array([[1.5, -2], [1234.25, 4e-3]])


class Reading(TextTest):
    def test_forms_of_one_table(self):
        for contents in [
            "1.5,-2\n1234.25,4e-3",
            "1.5, -2\r1234.25, +.004\r",
            "  1.5   -2\n\n 1.23425D+03 \t 4E-03 \n\n",
            "a\tb\n1.5\t-2\n1234.25\t0.004\n",
            "Run 3 of 5\nExported,2024,May\n\na,b\n1.5,-2\n,\n1234.25,0.004\n",
            "Title;\na;b\n1,5;-2\n1.234,25;0,004\n",
            "1,5 -2\n1234,25 0,004\n",
            "sep=;\n1,5;\u22122\n1\u202f234,25;4,0E-3\n",
            '"a","b"\n"1.5","-2"\n"1,234.25","0.004"\n',
            '"1,5","-2"\n"1234,25","0,004"\n',
            "# made by a script\n# a b\n1.5 -2\n# half way\n1234.25 0.004\n",
            ",,,\n,a,b,\n,1.5,-2,\n,1234.25,0.004,\n",
            ",a,b\n0,1.5,-2\n1,1234.25,0.004\n",
            '"","V1","V2"\n"1",1.5,-2\n"2",1234.25,0.004\n',
            "Größe;µ\n1,5;-2\n1\u00a0234,25;0,004\n".encode("cp1252"),
        ]:
            with self.subTest(contents):
                self.assert_same(self.read(contents), TABLE)

    def test_random_tables_in_random_dialects(self):
        generator = np.random.default_rng(11)
        encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16be", "utf-16le", "utf-32"]
        for encoding, separator in itertools.product(encodings, ",;\t| "):
            shape = generator.integers(2, 6, 2)
            table = generator.normal(size=shape) * 10.0 ** generator.integers(-9, 9, shape)
            quote, ending = generator.choice(["", '"']), generator.choice(["\n", "\r\n", "\n\n"])
            mark = "." if separator == "," and not quote else generator.choice([".", ","])
            rows = [[repr(value).replace(".", mark) for value in row] for row in table.tolist()]
            above = [["Results"], list("abcde"[: shape[1]])][generator.integers(3) :]
            lines = [separator.join(quote + cell + quote for cell in row) for row in above + rows]
            with self.subTest(encoding=encoding, lines=lines):
                words = ["--encoding", encoding] if encoding.endswith("e") else []  # no BOM
                self.assert_same(self.read(ending.join(lines).encode(encoding), words=words), table)

    def test_one_row_or_column_fits_its_use(self):
        self.assert_same(self.read("v\n3\n1\n"), np.array([3.0, 1]))
        self.assert_same(self.read("3,1\n"), np.array([[3.0, 1]]))
        self.assert_same(self.read("3\n1\n", "transpose"), np.array([[3.0, 1]]))
        self.assert_same(self.read("sep=;\n1,5\n2,05\n"), np.array([1.5, 2.05]))
        self.assert_same(self.read("sep=,\n1,5\n2,05\n"), np.array([[1.0, 5], [2, 5]]))
        self.save(b=np.array([10.0, 20]))
        self.assert_same(self.read("3,1\n", "add", ["b.npy"]), np.array([13.0, 21]))

    def test_integers_are_rounded_only_on_request(self):
        for cell in [2**53 + 1, -(2**53) - 1, 2**64 + 1, 10**23, '"9,007,199,254,740,993"']:
            self.fails_at(f"1\n{cell}\n", 2, 1, "pass --dtype f64 to round it")
        self.assertEqual(self.read(f"{2**53 + 1}\n", words=["--dtype", "f64"]), 2**53)
        self.gives(
            f"{2**53}\n-00{2**53 + 2}\n{2**200}\n1e23\n", [2**53, -(2**53) - 2, 2**200, 1e23]
        )

    def test_tables_of_points(self):
        for contents in [
            "x,y\n3,4\n5,12\n",
            "3 4\n5 12\n",
            "# x y\n3 4\n5 12\n",
            "Survey, 2024\nid;Y;name;X\n1;4,0;Ann;3\n2;12;;5\n",
            'name,X (m),y [m]\n"Smith, ""J""",3,4\nLee,5,12\n',
            'name,x,y\n"two\nlines",\uff13,4\n6" pipe,5,12\n',
            "name x y\nAnn 3 4\nLee 5 12\n",
        ]:
            with self.subTest(contents):
                self.assert_same(self.read(contents, "distance"), np.array([5.0, 13]))

    def test_doubt_is_refused_with_its_place(self):
        for op, contents, saying in [
            ("copy", "1,2\n3\n", "line 2, column 2: a cell is missing"),
            ("copy", "1,2,3\n\n4,,6\n", "line 3, column 2: a cell is missing"),
            ("copy", "a,b\n,2\n,4\n", "line 2, column 1: a cell is missing"),
            ("copy", '1\n""\n2\n', "line 2, column 1: a cell is missing"),
            ("copy", "1,2\n3,4,5\n", "line 2, column 3: '5' is extra: line 1 has only 2"),
            ("copy", "a,b\n1,5,2,5\n", "line 2, column 3: '2' is extra: line 1 has only 2"),
            ("copy", "1,2x\n3,4\n", "line 1, column 2: '2x' is not a number"),
            ("copy", "l,2\n3,4\n", "line 1, column 1: 'l' is not a number"),
            ("copy", "#N/A\n3\n", "line 1, column 1: '#N/A' is not a number"),
            ("copy", "1\n#DIV/0!\n3\n", "line 2, column 1"),
            ("copy", "1,2\nTotal,2\n", "line 2, column 1: 'Total' is not a number"),
            ("copy", "1.234;5\n", "line 1, column 1: '1.234' could be decimals or thousands"),
            ("copy", "1\t1,234\n", "line 1, column 2: '1,234' could be decimals or thousands"),
            ("copy", "1.5;2\n3;4,5\n", "line 2, column 2: '4,5' has a decimal comma, but line 1"),
            ("copy", "v\n1,5\n2,5\n", "line 2, column 1: '1,5' could be one number or several"),
            ("copy", "1,5\n2,05\n", "line 2, column 1: '2,05' could be one number or several"),
            ("copy", "1\n1e999\n", "line 2, column 1: '1e999' does not fit f64"),
            ("copy", "", "holds no numbers"),
            ("copy", "a,b\n", "holds no numbers"),
            ("copy", b"\x7fELF\2\1\1" + bytes(9), "neither .npy, PNG nor whole text"),
            ("distance", "x,y\n3,4\n5,\n", "line 3, column 2: a cell is missing"),
            ("distance", "x,y,X\n1,2,3\n", "line 1, column 3: 'X' heads a second column"),
            (
                "distance",
                "id,x\n1,2\n",
                "line 1, column 1: 'id,x' shows that no columns are headed x and y",
            ),
            (
                "distance",
                "n,x,y\na,3,4\nb,1,2\nc,5,5\nTotal,9,11\n",
                "line 5, column 1: 'Total,9,11' could be a summary",
            ),
            ("distance", 'n,x,y\n"a\nb",3,4\nc,5,?\n', "line 4, column 3: '?' is not a number"),
            ("copy", "v\nabout 1.5\n2\n", "line 2, column 1"),
            ("distance", "1,2,3\n", "no columns are headed x and y"),
            ("distance", "x y z\n1 2 3\n4   6\n", "line 3, column 3: a cell is missing"),
        ]:
            with self.subTest(contents):
                self.refuses(op, self.write("a.csv", contents), saying=saying)


class Writing(RunTest):
    def test_the_extension_chooses_the_separator(self):
        for output, separator in [("o.csv", b","), ("o.TSV", b"\t"), ("o.txt", b" ")]:
            written = self.compute("copy", TABLE, output=output)
            self.assertEqual(written, b"1.5,-2\n1234.25,0.004\n".replace(b",", separator))

    def test_any_bits_round_trip(self):
        for name, dtype, bits in [("f32", "f4", np.int32), ("f64", "f8", np.int64)]:
            a = random((500, 7), bits).view(dtype)
            a[np.isnan(a)] = np.nan
            limits = np.finfo(dtype)
            a[0] = [0, -0.0, np.inf, -np.inf, limits.max, limits.smallest_subnormal, np.nan]
            self.compute("copy", a, output="a.csv")
            self.assert_same(self.run_on_files("copy", "a.csv", "--dtype", name), a)
            self.assert_same(self.run_on_files("copy", "a.csv"), a.astype(float))
            self.assert_same(np.loadtxt(self.folder / "a.csv", dtype, delimiter=","), a)

    def test_large_whole_numbers_round_trip(self):
        a = 2.0 ** np.linspace(52, 70, 2000)
        self.compute("copy", a, output="a.csv")
        self.assert_same(self.run_on_files("copy", "a.csv"), a)

    def test_integers_and_empty_arrays_round_trip(self):
        for a in [random((9, 2), np.int32), np.zeros(0, np.int32)]:
            self.compute("copy", a, output="a.txt")
            self.assert_same(self.run_on_files("copy", "a.txt", "--dtype", "i32"), a)
