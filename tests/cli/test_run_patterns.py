"""`triptych run` gives NumPy's and SciPy's axpy, dot, scan, histogram, argsort and pairwise."""

import numpy as np
from numpy.testing import assert_allclose
from run_support import RunTest, random
from scipy.spatial.distance import cdist


def binned(bins, low, high):
    return ["--bins", bins, "--range", f"{low},{high}"]


class OnEveryDevice(RunTest):
    def test_axpy(self):
        x, y = random((31, 33), "f4", seed=1), random((31, 33), "f4", seed=2)
        for result in self.on_every_device("axpy", x, y, words=["--alpha", "-2.7"]):
            self.assertEqual(result.dtype, "f4")
            assert_allclose(result, np.float32(-2.7) * x + y, 0, 5e-7)

    def test_dot_is_printed_and_has_no_dimensions(self):
        x, y = random(20_011, "f4", seed=1) + 1, random(20_011, "f4", seed=2) + 1
        for result in self.on_every_device("dot", x, y):
            self.assertEqual((result.dtype, result.shape), ("f4", ()))
            assert_allclose(result, x.astype(float) @ y, 1e-6)
            self.assertEqual(float(self.last.stdout), result)

    def test_scan_flattens(self):
        a = random((101, 203), "f4") + 1
        for result in self.on_every_device("scan", np.asfortranarray(a)):
            self.assertEqual(result.dtype, "f4")
            assert_allclose(result, np.cumsum(a, dtype=float), 1e-6)

    def test_histogram_of_decimals_and_of_values_that_are_left_out(self):
        decimals = np.append(np.arange(-1100, 1101) / 1000, [np.nan, np.inf, -np.inf])
        for a in [decimals.astype("f4").reshape(4, -1), decimals]:
            expected = np.histogram(a, 100, (-1, 1))[0]
            for result in self.on_every_device("histogram", a, words=binned(100, -1, 1)):
                self.assert_same(result, expected)

    def test_argsort_is_stable(self):
        special = np.array([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, -1, 1e-40], "f4")
        keys = np.random.default_rng(3).choice(special, 20_011)
        for result in self.on_every_device("argsort", keys):
            self.assert_same(result, np.argsort(keys, kind="stable").astype("i4"))

    def test_pairwise_of_near_points_far_from_the_origin(self):
        a, b = random((67, 5), "f4", seed=1) + 9000, random((131, 5), "f4", seed=2) + 9000
        for result in self.on_every_device("pairwise", a, b):
            self.assertEqual(result.dtype, "f4")
            assert_allclose(result, cdist(a, b), 6e-7)


class Integers(RunTest):
    SAMPLES = [
        np.array([3, -1, 200, 3, 0]),
        np.array([2**40 + 1, -(2**33), 2**40, 7, 7]),
        np.array([255, 255, 0, 17, 1], "u1"),
        np.array([True, False, True, True, False]),
    ]

    def test_scan_is_int64_and_exact(self):
        for a in [*self.SAMPLES, np.full(70_000, 2**31 - 1)]:
            self.assert_same(self.compute("scan", a), np.cumsum(a, dtype="i8"))

    def test_scan_of_int32_wraps(self):
        a = random(1000, "i4")
        inclusive = np.cumsum(a, dtype="i4")
        self.assert_same(self.compute("scan", a), inclusive)
        self.assert_same(self.compute("scan", a, words=["--exclusive"]), inclusive - a)

    def test_counts_and_positions_keep_their_types(self):
        for a in self.SAMPLES:
            high = int(a.max())
            counts = self.compute("histogram", a, words=binned(7, -1, high))
            self.assert_same(counts, np.histogram(a.astype("i8"), 7, (-1, high))[0])
            self.assert_same(self.compute("argsort", a), np.argsort(a, kind="stable").astype("i4"))

    def test_products_and_distances_do_not_wrap(self):
        for a in self.SAMPLES:
            wide, small = a.astype("i8"), np.array([9, 200, 1, 0, 5], a.dtype)
            self.assertEqual(self.compute("dot", a, small), wide @ small)
            result = self.compute("axpy", a, small, words=["--alpha", "3"])
            np.testing.assert_array_equal(result, 3 * wide + small)
            points = a.reshape(-1, 1)
            assert_allclose(self.compute("pairwise", points, points), cdist(points, points), 1e-7)

    def test_what_no_type_holds_is_refused(self):
        self.save(a=np.array([2**53 + 1, 2**53]), b=np.full(3, 2**52), c=np.array([[2**53 + 1]]))
        for words in [
            "argsort a.npy",
            "histogram a.npy --range 0,1e16",
            "scan b.npy",
            "dot b.npy b.npy",
            "axpy a.npy a.npy",
            "pairwise c.npy c.npy",
        ]:
            with self.subTest(words):
                self.refuses(*words.split(), saying="--dtype")


class Shapes(RunTest):
    def test_a_table_of_one_row_or_one_column_is_a_line(self):
        row, column = self.write("row.csv", "3,1,2.5\n"), self.write("column.csv", "3\n1\n2.5\n")
        for name in [row, column]:
            for words, text in [
                (["scan"], "3\n4\n6.5\n"),
                (["argsort"], "1\n2\n0\n"),
                (["histogram", *binned(2, -0.5, 3)], "1\n2\n"),
                (["dot", column], "16.25\n"),
                (["axpy", column, "--alpha", "2"], "9\n3\n7.5\n"),
            ]:
                with self.subTest(name=name, words=words):
                    result = self.run_on_files(*words, name, output="out.csv")
                    self.assertEqual(result.decode(), text)

    def test_a_row_of_text_is_one_point_and_a_column_is_many(self):
        row, column = self.write("row.csv", "3,4\n"), self.write("column.csv", "3\n4\n")
        self.assert_same(self.run_on_files("pairwise", row, row), np.zeros((1, 1)))
        self.assert_same(self.run_on_files("pairwise", column, column), 1 - np.eye(2))

    def test_an_array_of_no_dimensions_gives_a_line(self):
        self.assert_same(self.compute("scan", np.array(2.0)), np.array([2.0]))
        counts = self.compute("histogram", np.array(2.0), words=["--range", "0,5"])
        self.assert_same(counts, np.histogram(2.0, range=(0, 5))[0])

    def test_empty_arrays(self):
        nothing, points = np.zeros(0, "f4"), np.ones((3, 0), "f4")
        self.assert_same(self.compute("axpy", nothing, nothing), nothing)
        self.assert_same(self.compute("dot", nothing, nothing), np.array(0, "f4"))
        self.assert_same(self.compute("scan", points), nothing)
        self.assert_same(self.compute("scan", np.zeros(0, "i8")), np.zeros(0, "i8"))
        self.assert_same(self.compute("argsort", nothing), np.zeros(0, "i4"))
        counts = self.compute("histogram", nothing, words=binned(3, 0, 1))
        self.assert_same(counts, np.zeros(3, "i8"))
        self.assert_same(self.compute("pairwise", points, points), np.zeros((3, 3), "f4"))
        self.assert_same(self.compute("pairwise", points.T, points.T), np.zeros((0, 0), "f4"))

    def test_an_empty_range_is_widened(self):
        a = np.array([1.4, 1.5, 2, 2, 2.5])
        counts = self.compute("histogram", a, words=binned(4, 2, 2))
        self.assert_same(counts, np.histogram(a, 4, (2, 2))[0])

    def test_dot_and_axpy_stream_in_pieces(self):
        x = random(9_000_001, "i4")
        self.assert_same(self.compute("dot", x, x), np.array(x.astype("i8") @ x))
        y = x[:4_300_000] / 2**31
        result = self.compute("axpy", y, y[::-1], words=["--alpha", "2", "--check"])
        self.assert_same(result, 2 * y + y[::-1])


class Refusals(RunTest):
    def test_each_names_its_cause(self):
        self.save(a=np.ones((2, 3), "f4"), b=np.ones(6, "f4"), c=np.ones((2, 2), "f4"))
        self.save(d=np.ones(5, "f4"), large=np.full(9_000_000, 6.3e15, "f4"))
        for words, saying in [
            ("histogram b.npy", "needs a range"),
            ("histogram b.npy --range 0,1 --bins 0", "bins is 0"),
            ("histogram b.npy --range 0,1 --bins -3", "bins is -3"),
            ("histogram b.npy --range 0,1 --bins 2.5", "a whole number"),
            ("histogram b.npy --range 1,0", "the lower first"),
            ("histogram b.npy --range 1", "its two ends"),
            ("histogram b.npy --range (0,1)", "as in 0,255"),
            ("histogram b.npy --range -inf,nan", "two finite numbers"),
            ("histogram b.npy --range 1e9,1e9", "cannot tell 10 bins apart"),
            ("pairwise a.npy c.npy", "the points have 3 and 2 coordinates"),
            ("pairwise b.npy b.npy", "needs a matrix"),
            ("dot a.npy a.npy", "needs one dimension"),
            ("dot b.npy d.npy", "the shapes 6 and 5 differ"),
            ("dot large.npy large.npy", "the sum of the products is"),
            ("argsort a.npy", "needs one dimension"),
            ("axpy b.npy b.npy --alpha two", "give one number"),
            ("axpy b.npy b.npy --alpha 1e50", "which f32 cannot hold"),
            ("pairwise a.npy", "one file may be named twice"),
            ("sum b.npy --exclusive", "leave out --exclusive"),
        ]:
            with self.subTest(words):
                self.refuses(*words.split(), saying=saying)
