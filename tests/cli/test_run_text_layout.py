"""No line or column that may be data is dropped in silence, and no label is read as data."""

import numpy as np
from run_support import TextTest

NOT_A_NUMBER = "is not a number"
ONE_OR_SEVERAL = "could be one number or several"


class Comments(TextTest):
    def test_labels_may_start_with_a_hash(self):
        for contents in [
            "name,x,y\n#1,3,4\n#2,5,12\nA,6,8\n",
            "name;x;y\n#ff0000;3;4\n#00ff00;5;12\n#0000ff;6;8\n",
            "name x y\n#1 3 4\n#2 5 12\n#3 6 8\n",
            'name,x,y\nA,3,4\n"#B",5,12\n# C,1,1\nD,6,8\n',
        ]:
            self.gives(contents, [5, 13, 10], "distance")

    def test_a_row_that_starts_with_a_hash_is_no_comment(self):
        self.fails_at("a;b\n1;2\n#NV;5\n3;4\n", 3, 1, NOT_A_NUMBER)
        self.fails_at("a;b\n#NV;#NV\n3;4\n", 2, 1, NOT_A_NUMBER)
        self.fails_at("1\n#NV\n3\n", 2, 1, NOT_A_NUMBER)
        self.fails_at("1 2\n#3 4\n", 2, 1, NOT_A_NUMBER)
        self.fails_at("a\tb\n1\t2\n#\t4\n", 3, 1, NOT_A_NUMBER)
        self.fails_at("name,x,y\nA,3,4\n#B,5,12\n", 3, 1, "a point or a comment", "distance")
        self.fails_at("id,x,y\n1,3,4\n#2,5,12\n", 3, 1, "a point or a comment", "distance")

    def test_a_label_with_a_hash_may_follow_an_empty_column(self):
        self.gives("\tname\tx\ty\n\tA\t3\t4\n\t#2\t5\t12\n", [5, 13], "distance")

    def test_comments_are_passed_over(self):
        for contents in [
            "#version 2\n#TIME VALUE\n1 2\n#second half, run 2\n3 4\n#end\n",
            "#a,b\n1,2\n#\n3,4\n",
            ",a,b\n# in metres\n0,1,2\n1,3,4\n",
        ]:
            self.gives(contents, [[1, 2], [3, 4]])
        self.gives("1,2\n# 5,6\n3,4\n", [[1, 2], [3, 4]], noting="line 2 ('# 5,6') as text")
        self.gives("1\n# a note\n#lost\n3\n", [1, 3], noting="line 3 ('#lost') as text")


class Titles(TextTest):
    def test_damaged_first_rows_are_refused(self):
        for contents in [
            "v\nO.5\n2\n3\n",
            "v\n1 kg\n3\n",
            "v\n$1\n# checked\n3\n",
            "a,b\nERR,1\n1,2\n",
            "a,b\n-,-\n1,2\n",
        ]:
            self.fails_at(contents, 2, 1, NOT_A_NUMBER)
        for overflow in ["********\n1.5\n", " ******* 2.0\n 1.0 2.0\n", "**********\n 1.0 2.0\n"]:
            self.fails_at(overflow, 1, 1, NOT_A_NUMBER)

    def test_a_first_row_of_words_may_be_a_heading_and_is_reported(self):
        self.gives("v\nmissing\n2\n3\n", [2, 3], noting="start at line 3, below 'missing'")
        self.gives("a,b\nERR,ERR\n1.5,2\n", [[1.5, 2]], noting="below 'ERR,ERR'")
        self.gives("ERR,ERR\n1.5,2\n", [[1.5, 2]], noting="line 1 ('ERR,ERR') as text")
        self.gives("a b\nTimeout\n1 2\n", [[1, 2]], noting="line 1 ('a b') and 1 more")
        self.gives("1 kg\nlost\n3\n", [3], noting="line 1 ('1 kg') as text")

    def test_titles_are_passed_over_and_reported(self):
        for above, noting in [
            ("Air quality\nO3", "line 1 ('Air quality') as text; the data start at line 3"),
            ("2024 results\nv", "line 1 ('2024 results') as text"),
            ("Report\n2024-05-01\n3 samples\n\nv", "line 1 ('Report') and 2 more as text"),
            ("v\nlost", "line 1 ('v') as text"),
            ("missing", "line 1 ('missing') as text"),
        ]:
            self.gives(f"{above}\n1\n2\n", [1, 2], noting=noting)
        self.gives("Samples,2\nvalue,error\nmm,mm\n1,2\n", [[1, 2]], noting="and 1 more as text")
        self.gives("Survey\nx,y\n3,4\n", [5], "distance", noting="line 1 ('Survey') as text")

    def test_one_plain_heading_needs_no_report(self):
        for above in ["sep=,\n", "a,b\n", "# a,b\n", "sep=,\nwidth,height\n\n"]:
            self.gives(f"{above}1,2\n\n3,4\n,\n", [[1, 2], [3, 4]], noting="")


class RowLabels(TextTest):
    def test_labels_are_not_data(self):
        for contents in [
            '"x" "y"\n"1" 3 4\n"2" 5 12\n',
            '"x"\t"y"\n"7"\t3\t4\n"2"\t5\t12\n',
            '"x","y"\n"1",3,4\n"2",5,12\n',
            "     x   y\n0  3.0   4\n1  5.0  12\n",
            "    x   y\n9   3   4\n10  5  12\n",
            ",x,y\n2,3,4\n0,5,12\n",
            ",Unnamed: 0,x,y\n0,4,3,4\n1,9,5,12\n",
        ]:
            self.gives(contents, [[3, 4], [5, 12]])
            self.gives(contents, [5, 13], "distance")
        self.gives("   Net weight  b\n0         1.5  2\n", [[1.5, 2]])
        self.gives("      a  b\nid\n4   1.5  2\n", [[1.5, 2]])
        self.gives("     a\n0  1.5\n1  2.0\n", [1.5, 2])
        self.gives('"x"\n"1" 500\n"2" 600\n', [500, 600])
        self.gives(",a\n0,1\n2,3\n", [1, 3], noting="column 1 as row labels")

    def test_a_first_column_of_data_is_kept(self):
        for above in ["My matrix", "  A  B  C", "id a b"]:
            self.gives(f"{above}\n  1  2  3\n  4  5  6\n", [[1, 2, 3], [4, 5, 6]])
        self.gives('"a","b"\n"1",2\n"2",3\n', [[1, 2], [2, 3]])

    def test_doubt_is_refused(self):
        for contents, line in [
            ("V1 V2\n1 1.5 2\n2 3 4\n", 2),
            ("a\tb\n1\t1.5\t2\n2\t3\t4\n", 2),
            (" a b\n0 1.5 2\n5 3 4\n", 2),
            ('"1" 1.5 2\n"2" 3 4\n', 1),
            (",a,b\n0,1,2\n0.5,3,4\n", 3),
        ]:
            self.fails_at(contents, line, 1, "could be a row's label or data")


class Summaries(TextTest):
    ROWS = "k,v,w\na,10,1\nb,20,NA\nc,45,5\n"

    def test_an_exact_total_is_refused_with_or_without_its_label(self):
        for label in ["Total", ""]:
            self.fails_at(f"{self.ROWS}{label},75,6\n", 5, 1, "--skip-footer 1")

    def test_a_row_that_equals_the_mean_does_not_hide_the_total_below_it(self):
        self.fails_at("k,v\na,5\nb,5\nc,5\nd,5\nTotal,20\n", 6, 1, "--skip-footer 1")

    def test_other_summaries_are_reported_with_the_flag_that_leaves_them_out(self):
        for footer, lines in [("Both,75,3\n", 1), ("Total,75,6\nMean,25,3\n", 2)]:
            self.read(self.ROWS + footer)
            self.assertIn(f"--skip-footer {lines} for a summary", self.last.stderr)
            clean = [[10, 1], [20, float("nan")], [45, 5]]
            self.gives(self.ROWS + footer, clean, flags=f"--skip-footer {lines}")

    def test_a_title_with_too_few_cells_is_the_line_to_skip(self):
        self.fails_at("Air, May\n7,5.5,2\n3,6.5,3\n", 2, 3, "pass --skip-rows 1")


class OneColumnOrSeveral(TextTest):
    def test_doubt_is_refused(self):
        for heading, rows in [
            ("Gewicht, kg\n", "1,5\n2,5\n"),
            ("Gewicht,kg\n", "1,5\n2,5\n"),
            ("Net weight\n", "1 500\n2 500\n"),
            ("  Sum\n", "1 500\n2 500\n"),
            ("Net weight in g\n", " 1 500\n12 500\n"),
            ("", "1 234,5\n2 234,5\n"),
            ("", "1,234.5\n2,234.5\n"),
            ("", "1.234,5\n2.234,5\n"),
            ("", "1,234\n2,345\n"),
            ("", "1 050\n2 500\n"),
            ("Temp,°C\n", "1,5\n2,5\n"),
            ("Weight,lb\n", "1,5\n2,5\n"),
        ]:
            self.fails_at(heading + rows, 2 if heading else 1, 1, ONE_OR_SEVERAL)

    def test_the_file_may_decide_for_one(self):
        for contents in [
            "sep=;\n1 234,5\n12,5\n",
            '"1,234.5"\n12.5\n',
            "1\u00a0234,5\n12,5\n",
            "Net weight\n1\u202f234.5\n12.5\n",
        ]:
            self.gives(contents, [1234.5, 12.5])

    def test_the_file_may_decide_for_several(self):
        for contents in [
            "x,y\n1,234.5\n2,234.5\n",
            "time,value\n1,234.5\n2,234.5\n",
            "x, y\n1,234.5\n2,234.5\n",
            "# x y\n1 234.5\n2 234.5\n",
            "time  value\n1 234.5\n2 234.5\n",
            "sep=,\n1,234.5\n2,234.5\n",
            "1  234.5\n2 234.5\n",
        ]:
            self.gives(contents, [[1, 234.5], [2, 234.5]])
        self.gives("1,234.5\n2,34.5\n", [[1, 234.5], [2, 34.5]])
        self.gives("100,200\n300,400\n", [[100, 200], [300, 400]])
        self.gives("75,100\n", [125], "distance")

    def test_written_tables_are_never_in_doubt(self):
        late = np.array([[1.0, 2]] * 40_000 + [[1.234, 5]])
        for table in [np.array([[1, 234.5], [2, 234.5]]), np.array([[1.0, 200, 300]]), late]:
            for output, separator in [("o.csv", ","), ("o.txt", None)]:
                self.compute("copy", table, output=output)
                self.assert_same(self.run_on_files("copy", output), table)
                self.assert_same(
                    np.loadtxt(self.folder / output, delimiter=separator, ndmin=2), table
                )


class BlankRows(TextTest):
    def test_inputs_with_blank_rows_in_different_places_are_refused(self):
        for x, y, saying in [
            ("x\n3\n\n5\n", "y\n\n4\n12\n", "y.csv, line 2, column 1: this row is blank"),
            ("3\n\n5\n", "4\n12\n\n", "x.csv, line 2, column 1: this row is blank"),
            ("1,2\n,\n3,4\n", ",\n1,2\n3,4\n", "y.csv, line 1, column 1: this row is blank"),
        ]:
            for op in ["distance", "add"]:
                self.refuses(op, self.write("x.csv", x), self.write("y.csv", y), saying=saying)

    def test_others_are_paired(self):
        for x, y in [
            ("x\n3\n\n5\n", "Title\n\ny\n4\n\n12\n\n\n"),
            ("x\n\n3\n\n5\n", "4\n12\n"),
            ("3\n5\n\n", "4\n12\n\n\n"),
        ]:
            got = self.run_on_files("distance", self.write("x.csv", x), self.write("y.csv", y))
            self.assert_same(got, np.array([5.0, 13]))

    def test_a_row_that_may_be_empty_cells_is_reported(self):
        self.gives("a,b\n1,2\n,\n3,4\n", [[1, 2], [3, 4]], noting="line 3 as blank")
        self.gives("1\n\n2\n\n3\n\n", [1, 2, 3], noting="line 2 and 1 more as blank")
