from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import paracc
import pytest
from numpy.testing import assert_allclose, assert_array_equal

KERNELS = Path(__file__).with_name("kernels.parac")
rng = np.random.default_rng(0)


def floats(*shape):
    return rng.integers(-9, 10, shape).astype(np.float32)


def softmax(x):
    powers = np.exp(x.astype(np.float64) - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


@pytest.fixture(params=["cpu", "sim", "ref"])
def anywhere(request):
    return paracc.load(KERNELS, device=request.param)


@pytest.mark.parametrize("dtype, tolerance", [(np.float32, 1e-5), (np.float16, 2e-3)])
def test_the_type_comes_from_the_array(ops, dtype, tolerance):
    x = floats(7, 45).astype(dtype)
    y = ops.softmax(x)
    assert y.dtype == dtype
    assert_allclose(y, softmax(x), rtol=tolerance, atol=1e-7)


def test_outputs_are_returned_or_written_in_place(anywhere):
    x, bias, y = floats(3, 5), floats(5), floats(3, 5)
    result, total = anywhere.affine(x, 2, bias)
    assert_array_equal(result, 2 * x + bias)
    assert total.shape == () and total == result.sum()
    result, total = anywhere.affine(gain=0.5, x=x, y=y, total=None)
    assert result is y and total is None
    assert_array_equal(y, x / 2)


def test_unwritten_elements_are_zeros_or_keep_their_values(anywhere):
    start = 2**64 - 9
    assert anywhere.odd_places(start, False, N=3, T=np.uint64).tolist() == [0, start + 1, 0]
    assert anywhere.odd_places(5, True, y=np.full(3, 7, np.uint64)).tolist() == [7, 2**64 - 5, 7]


VIEWS = {"transposed": lambda a: a.T, "sliced": lambda a: a[1:, 2:7], "stepped": lambda a: a[::2],
         "reversed": lambda a: a[::-1, ::-3], "one row": lambda a: a[3:4, ::2],
         "empty": lambda a: a[:0, ::2]}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_views_are_read_and_written_rightly(anywhere, view):
    x, whole = view(floats(6, 9)), floats(6, 9)
    wanted = whole.copy()
    view(wanted)[...] = 3 * x
    anywhere.affine(x, 3, y=view(whole))
    assert_array_equal(whole, wanted)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_dense_parameter_takes_views_too(ops, view):
    x, whole = view(floats(6, 9)), floats(6, 9)
    wanted = whole.copy()
    view(wanted)[...] = softmax(x)
    ops.softmax(x, y=view(whole))
    assert_allclose(whole, wanted, rtol=1e-5)


def test_views_that_interleave_do_not_overlap(anywhere):
    both = floats(4, 10)
    anywhere.affine(both[:, ::2], 2, y=both[:, 1::2])
    assert_array_equal(both[:, 1::2], 2 * both[:, ::2])


def test_overlap_is_judged_as_numpy_judges_it(ops):
    memory = floats(200)

    def random_view():
        strides = 4 * rng.integers(-12, 13, 2)
        return np.lib.stride_tricks.as_strided(memory[rng.integers(85, 115):], (3, 4), strides)

    outcomes = set()
    for _ in range(2000):
        x, y = random_view(), random_view()
        try:
            ops.affine(x, 0, y=y, total=None)
            outcome = "runs"
        except paracc.ArgumentError as error:
            outcome = "repeats" if "its elements" in str(error) else "overlaps"
        offsets = np.add.outer(*map(np.multiply, map(range, y.shape), y.strides))
        repeats = np.unique(offsets).size < 12
        assert outcome == "repeats" or (not repeats and
                                        (outcome == "overlaps") == np.shares_memory(x, y))
        outcomes.add(outcome)
    assert len(outcomes) == 3


def test_arrays_beyond_dlpack_are_not_misread(ops):
    x = floats(5)
    records = np.zeros(5, [("flag", "u1"), ("value", "f4")])
    ops.add_to(records["value"], x.astype(">f4"))
    ops.add_to(records["value"], np.broadcast_to(np.float32(1), 5))
    assert_array_equal(records["value"], x + 1)
    with pytest.raises(paracc.ArgumentError, match="sum and x overlap"):
        ops.add_to(records["value"], records["value"])


def test_another_producer_of_dlpack_is_written_without_a_copy(ops):
    class Foreign:
        array = floats(4)
        __dlpack__, __dlpack_device__ = array.__dlpack__, array.__dlpack_device__

    wanted = Foreign.array + 1
    ops.add_to(Foreign(), np.ones(4, np.float32))
    assert_array_equal(Foreign.array, wanted)


X = floats(6)
FROZEN = np.frombuffer(bytes(24), np.float32)


@pytest.mark.parametrize("call, message", [
    (lambda ops: ops.softmax(np.zeros((2, 2))), "x must have type float32 or .*, not float64"),
    (lambda ops: ops.softmax(X), r"x\[R\]\[C\] must have rank 2, not 1"),
    (lambda ops: ops.softmax([[1.0]]), "matrix x is a list"),
    (lambda ops: ops.add_to(X, floats(5)), r"size N is 6 in sum but 5 in x"),
    (lambda ops: ops.add_to(X[1:], X[:-1]), "sum is written, so it may not overlap x"),
    (lambda ops: ops.add_to(X[::2], X[::-1][1::2]), "sum is written, so it may not overlap x"),
    (lambda ops: ops.add_to(FROZEN, X), "sum is written, but the array is read-only"),
    (lambda ops: ops.add_to(X), "x is missing"),
    (lambda ops: ops.add_to(X, X, X), "is given 3 arguments"),
    (lambda ops: ops.add_to(X, sum=X), "sum is given twice"),
    (lambda ops: ops.add_to(X, z=X), "z is no parameter"),
    (lambda ops: ops.pool(X, 2, y=floats(4)), r"y.* must have shape \[3\]"),
    (lambda ops: ops.pool(X, 7), r"require\(.*\) fails: width = 7"),
    (lambda ops: ops.pool(X, 2.5), "width must be an integer, not float"),
    (lambda ops: ops.pool(X, 2**40), "width = 1099511627776 is out of range"),
    (lambda ops: ops.odd_places(-1, True, N=1, T="ulong"), "start = -1 is out of range"),
    (lambda ops: ops.odd_places(1, True, T="ulong"), "no matrix fixes size N"),
    (lambda ops: ops.odd_places(1, True, N=1), "which type T is"),
])
def test_a_wrong_call_names_the_argument_and_changes_nothing(ops, call, message):
    before = X.copy()
    with pytest.raises(paracc.ArgumentError, match=message):
        call(ops)
    assert_array_equal(X, before)


@pytest.mark.parametrize("device, message", [("ref", r"lambda\[9\] is out of bounds"),
                                             ("sim", r"kernels.parac:\d+")])
def test_the_checking_devices_find_a_fault(device, message):
    with pytest.raises(paracc.RunError, match=message):
        paracc.load(KERNELS, device=device).gather(np.array([1, 9]), X)


def test_threads_call_one_kernel_at_once(ops):
    arrays = [np.arange(100_000 + start, dtype=np.int32) for start in range(8)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ops.reverse, arrays)) == [None] * 8
    assert all((each == np.arange(each.size)[::-1]).all() for each in arrays)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("device", ["cpu", "ref"])
@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, np.float16,
                                   ml_dtypes.bfloat16])
def test_storage_types_convert_as_their_reference_does(device, dtype):
    ops = paracc.load(KERNELS, device=device)
    size = np.dtype(dtype).itemsize
    every = np.arange(256**size, dtype=f"u{size}").view(dtype)
    assert_array_equal(ops.widen(every), every.astype(np.float32))
    finite = np.unique(every[np.isfinite(every)].astype(np.float64))
    ties = ((finite[1:] + finite[:-1]) / 2).astype(np.float32)
    x = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), finite,
                        [np.inf, -np.inf, np.nan, 65520, 3.4e38, -1e-45]]).astype(np.float32)
    saturated = np.clip(x, finite[0], finite[-1]).astype(np.float32) if size == 1 else x
    assert_array_equal(ops.narrow(x, T=dtype).astype(np.float32),
                       saturated.astype(dtype).astype(np.float32))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_exponential_of_the_cpu_is_within_two_ulp(ops):
    x = np.arange(0, 2**32, 1021, dtype=np.uint32).view(np.float32)
    x = np.append(x, np.float32([np.inf, -np.inf, 88.72283, 88.72284, -103.97, -103.98]))
    exact, y = np.exp(x.astype(np.float64)), ops.exponential(x)
    rounded = exact.astype(np.float32)
    special = ~np.isfinite(rounded)
    assert_array_equal(y[special], rounded[special])
    assert (np.abs(y - exact) / np.spacing(rounded))[~special].max() < 2


def test_an_output_may_have_a_size_of_an_absent_input(ops):
    x = np.float32([1, 2])
    assert ops.append(x).tolist() == [1, 2]
    assert ops.append(x, np.float32([7])).tolist() == [7, 1, 2]


def test_a_big_endian_view_that_repeats_an_element_is_not_written(ops):
    repeated = np.lib.stride_tricks.as_strided(np.zeros(1, ">f4"), [3], [0])
    with pytest.raises(paracc.ArgumentError, match="sum is written, so its elements"):
        ops.add_to(repeated, np.ones(3, np.float32))
