"""What people pass gives NumPy's answer, or an error that names the cure."""

import itertools
import unittest

import numpy as np
import triptych
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cdist
from support import DEVICES

# NumPy's function for each operation, and the shapes of its inputs.
REFERENCES = {
    "copy": (np.copy, [(5, 7)]),
    "add": (np.add, [(5, 7), (5, 7)]),
    "subtract": (np.subtract, [(5, 7), (5, 7)]),
    "hadamard": (np.multiply, [(5, 7), (5, 7)]),
    "distance": (lambda x, y: np.hypot(x * 1.0, y * 1.0), [(35,), (35,)]),
    "matmul": (np.matmul, [(5, 7), (7, 3)]),
    "transpose": (np.transpose, [(5, 7)]),
    "sum": (np.sum, [(5, 7)]),
    "sort": (np.sort, [(35,)]),
    "blur": (lambda a: gaussian_filter(a * 1.0, 1.0), [(5, 7)]),
    "axpy": (lambda x, y: 0.5 * x + y, [(5, 7), (5, 7)]),
    "dot": (lambda x, y: np.sum(x * y.astype(np.sum(y).dtype)), [(35,), (35,)]),
    "scan": (np.cumsum, [(5, 7)]),
    "histogram": (lambda a: np.histogram(1 * a, 7, (-50, 90))[0], [(5, 7)]),
    "argsort": (lambda a: np.argsort(a, kind="stable").astype(np.int32), [(35,)]),
    "pairwise": (lambda a, b: cdist(a, b).astype((a * 1.0).dtype), [(5, 3), (7, 3)]),
}
PARAMETERS = {"axpy": {"alpha": 0.5}, "histogram": {"bins": 7, "range": (-50, 90)}}


def unaligned(array):
    moved = np.frombuffer(bytearray(array.nbytes + 1), array.dtype, offset=1).reshape(array.shape)
    moved[...] = array
    return moved


FORMS = {
    "list": lambda a: a.tolist(),
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
    "reversed": lambda a: a[::-1].copy()[::-1],
    "read-only": lambda a: np.frombuffer(a.tobytes(), a.dtype).reshape(a.shape),
    "big-endian": lambda a: a.astype(a.dtype.newbyteorder(">")),
    "unaligned": unaligned,
    "memoryview": memoryview,
}


def inputs_for(name, dtype):
    random = np.random.default_rng(len(name))
    low = 0 if np.dtype(dtype).kind in "ub" else -100
    high = 2 if dtype is bool else 100
    return [random.uniform(low, high, shape).astype(dtype) for shape in REFERENCES[name][1]]


class Answers(unittest.TestCase):
    def check(self, name, given, plain, **keywords):
        result = getattr(triptych, name)(*given, **PARAMETERS.get(name, {}), **keywords)
        expected = REFERENCES[name][0](*plain)
        self.assertEqual((result.shape, result.dtype), (expected.shape, expected.dtype))
        if expected.dtype.kind == "f":
            tolerance = 16 * np.finfo(expected.dtype).eps * np.abs(expected).max()
            assert_allclose(result, expected, rtol=0, atol=tolerance)
        else:
            assert_array_equal(result, expected)

    def test_every_operation_has_a_function_and_a_reference(self):
        self.assertCountEqual(triptych.operations(), ["hello", *REFERENCES])
        for name in triptych.operations():
            self.assertTrue(getattr(triptych, name).__doc__)
            self.assertTrue(getattr(triptych.Compute, name).__doc__)

    def test_every_operation_on_every_device(self):
        for device, name in itertools.product(DEVICES, REFERENCES):
            with self.subTest(device=device, name=name):
                inputs = inputs_for(name, np.float32)
                self.check(name, inputs, inputs, device=device)

    def test_hello(self):
        threads = triptych.hello(grid=2, block=(2, 1), device="openmp")
        self.assertEqual(
            [(block[0], thread[0]) for block, thread in threads], [(0, 0), (0, 1), (1, 0), (1, 1)]
        )

    def test_every_type(self):
        for name, dtype in itertools.product(
            REFERENCES, [np.float64, np.int64, np.int8, np.uint32, bool]
        ):
            if (name, dtype) in [("subtract", bool), ("sum", np.uint32), ("dot", np.uint32)]:
                continue  # NumPy refuses the first, and makes the others uint64
            with self.subTest(name=name, dtype=dtype):
                inputs = inputs_for(name, dtype)
                self.check(name, inputs, inputs, device="openmp")

    def test_every_form(self):
        for name, form in itertools.product(REFERENCES, FORMS):
            with self.subTest(name=name, form=form):
                inputs = inputs_for(name, np.float64)
                self.check(name, map(FORMS[form], inputs), inputs, device="openmp")

    def test_integers_beyond_32_bits_are_exact(self):
        large = np.array([2**52 + 1, -(2**40), 3])
        assert_array_equal(triptych.sort(large), np.sort(large))
        assert_array_equal(triptych.hadamard([2**20 + 1], [2**20 + 1]), [(2**20 + 1) ** 2])
        self.assertEqual(triptych.sum(np.full(5, 2**32 - 1, np.uint32)), 5 * (2**32 - 1))
        self.assertEqual(triptych.sum(np.full(5, 2**31 - 1, np.int32)), 5 * (2**31 - 1))

    def test_running_sums_are_wide_unless_they_are_int32(self):
        for a in [np.full(300, 255, np.uint8), np.full(5, 2**40 + 1), np.full(5, 2**30, np.uint32)]:
            self.check("scan", [a], [a])
        wrapped = triptych.scan(np.int32([2**31 - 1, 1, 0]), exclusive=np.True_)
        self.assertEqual((wrapped.dtype, wrapped.tolist()), (np.int32, [0, 2**31 - 1, -(2**31)]))

    def test_counts_and_positions_are_not_cast_like_the_values(self):
        for a in [np.arange(1000).astype(np.uint8), np.arange(1000) > 300, np.arange(1000) << 33]:
            self.check("argsort", [a], [a])
            self.check("histogram", [a], [a])

    def test_scan_and_histogram_flatten_any_array(self):
        for name, shape in itertools.product(["scan", "histogram"], [(), (2, 3, 1, 4), (0, 3)]):
            a = np.arange(np.prod(shape), dtype=int).reshape(shape).T
            self.check(name, [a], [a])

    def test_parameters_may_be_numpys_own(self):
        a = np.arange(-10, 11) / 10
        for limits in [np.array([-0.3, 0.7]), (a.min(), a.max()), [np.float32(-0.5), np.int8(1)]]:
            counts = triptych.histogram(a, bins=np.int64(10), range=limits)
            assert_array_equal(counts, np.histogram(a, 10, [float(end) for end in limits])[0])

    def test_dot_is_a_scalar(self):
        self.assertIsInstance(triptych.dot([1.5, 2], [2, 3]), np.float64)
        self.assertEqual(triptych.dot(np.full(5, 2**32 - 1, np.uint32), [2] * 5), 10 * (2**32 - 1))

    def test_types_and_shapes_combine_as_in_numpy(self):
        column, row = np.float32([[1], [2]]), np.arange(3)
        for a, b in [
            (column, row),
            (column, 0.1),
            (2, 3.5),
            (np.ones((2, 1, 3, 2)), 1),
            (np.float16([0.1]), np.float16([3])),
        ]:
            self.check("add", (a, b), (a, b))

    def test_empty_arrays(self):
        self.assertEqual(triptych.sum([]), 0)
        self.assertEqual(triptych.sort(np.zeros(0, int)).shape, (0,))
        assert_array_equal(triptych.matmul(np.ones((2, 0)), np.ones((0, 3))), np.zeros((2, 3)))

    def test_keywords(self):
        image = np.arange(35.0).reshape(5, 7) ** 2
        result = triptych.blur(image, sigma=2.5, variant="textbook", device="openmp")
        assert_allclose(result, gaussian_filter(image, 2.5), rtol=1e-12)
        self.assertEqual(triptych.add([0.1], [0.2], dtype="f32").dtype, np.float32)
        self.assertEqual(triptych.matmul([[1.003]], [[2.0]], dtype="bf16", device="openmp"), 2)
        out = np.zeros((7, 5))
        self.assertIs(triptych.transpose(image, out=out), out)
        assert_array_equal(out, image.T)


class Refusals(unittest.TestCase):
    def test_each_names_the_cure(self):
        ones = np.ones(3)
        cases = [
            (ValueError, "dtype='f64'", lambda: triptych.sort([2**53 + 1, 0])),
            (ValueError, "dtype='f64'", lambda: triptych.copy(np.uint64([2**64 - 1]))),
            (TypeError, "dtype='f64'", lambda: triptych.sum(np.longdouble([1]))),
            (TypeError, r"\.real", lambda: triptych.sum([1j])),
            (TypeError, "pass numbers", lambda: triptych.sum(["1"])),
            (TypeError, "pass numbers", lambda: triptych.sum(None)),
            (TypeError, "filled", lambda: triptych.sum(np.ma.masked_less([1, 2], 2))),
            (ValueError, "wider dtype", lambda: triptych.sum([1.5], dtype="i32")),
            (ValueError, "wider dtype", lambda: triptych.add(np.uint8([1]), 300)),
            (ValueError, "broadcast", lambda: triptych.add(ones, np.ones(4))),
            (ValueError, "reshape", lambda: triptych.matmul(ones, ones)),
            (ValueError, "reshape", lambda: triptych.sort(np.ones((2, 2, 2, 2)))),
            (ValueError, "loop over an axis", lambda: triptych.blur(np.ones((2, 2, 2, 2)))),
            (ValueError, "reshape", lambda: triptych.dot(*np.ones((2, 2, 2, 2, 2)))),
            (ValueError, "differ", lambda: triptych.dot(ones, np.ones(4))),
            (ValueError, "dtype='f64'", lambda: triptych.scan([2**52, 2**52, 1])),
            (ValueError, "dtype='f64'", lambda: triptych.argsort([2**53 + 1, 2**53])),
            (ValueError, "needs a range", lambda: triptych.histogram(ones)),
            (ValueError, "one number", lambda: triptych.histogram(ones, bins=[0, 1], range=(0, 1))),
            (ValueError, "coordinates", lambda: triptych.pairwise([[1, 2]], [[1, 2, 3]])),
            (ValueError, "sigma", lambda: triptych.blur(ones, sigma=-1)),
            (ValueError, "textbook", lambda: triptych.sum(ones, variant="fastest")),
            (ValueError, "openmp", lambda: triptych.sum(ones, device="tpu")),
            (TypeError, "use sigma, device", lambda: triptych.blur(ones, radius=1)),
            (TypeError, "takes 2", lambda: triptych.add(ones)),
            (TypeError, "safe", lambda: triptych.copy(ones, out=np.float32(ones))),
            (ValueError, "make it", lambda: triptych.copy(ones, out=np.ones((2, 3)))),
        ]
        for index, (kind, words, call) in enumerate(cases):
            with self.subTest(index), self.assertRaisesRegex(kind, words):
                call()
