import io

import numpy as np
import pytest

SCALE = ("run", "scale.parac", "--device", "ref", "--out-dir", "out/deep")
RUN = ("run", "f.parac", "--device", "ref", "--out-dir", "out")
TYPES = {"bool": "?", "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4",
         "uint": "u4", "long": "i8", "ulong": "u8", "half": "f2", "float": "f4", "double": "f8"}


def copy_kernel(types):
    return (f"kernel copy<T : {types}>(in T x[A][B][C], out T y[A][B][C]) {{\n"
            "  for (a in A, b in B, c in C) y[a][b][c] = x[a][b][c];\n}\n")


def npy_bytes(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


GOOD = npy_bytes(np.arange(5, dtype=np.float32))


@pytest.mark.parametrize("code", TYPES.values())
@pytest.mark.parametrize("endian, order, version", [("<", "C", 1), (">", "F", 2), ("<", "F", 3)])
def test_every_layout_of_every_type_is_read(paracc, code, endian, order, version):
    x = np.arange(-3, 21).reshape(2, 3, 4).astype(endian + code, order=order)
    paracc.write("f.parac", copy_kernel(", ".join(TYPES)))
    paracc.write("x.npy", npy_bytes(x, (version, 0)))
    paracc(*RUN, "x=x.npy")
    y = paracc.load("out/y.npy")
    assert y.dtype == np.dtype(code) and np.array_equal(y, x)


def test_an_empty_matrix_keeps_its_shape(paracc):
    paracc.write("f.parac", copy_kernel("int"))
    paracc.save("x.npy", np.zeros((2, 0, 4), np.int32))
    paracc(*RUN, "x=x.npy")
    assert paracc.load("out/y.npy").shape == (2, 0, 4)


@pytest.mark.parametrize("contents, cause", [
    (b"", "is empty"),
    (b"1,2,3\n", "not a .npy file"),
    (b"PK\x03\x04", ".npz"),
    (GOOD[:40], "cut short, inside its header"),
    (GOOD[:-1], "promises 20 bytes of data, but 19 follow"),
    (GOOD + b"x", "promises 20 bytes of data, but 21 follow"),
    (GOOD.replace(b"\x01\x00", b"\x09\x00", 1), "version 9"),
    (GOOD.replace(b"shape", b"shope"), "shope"),
    (GOOD.replace(b"(5,), ", b"(-5,),"), "expected an extent"),
    (GOOD.replace(b"(5,), }" + b" " * 20, b"(4611686018427387904,9), } "), "too large"),
    (npy_bytes(np.zeros(5)), "holds double (float64), but x of scale must hold float (float32)"),
    (npy_bytes(np.zeros(5, np.complex64)), "complex64"),
    (npy_bytes(np.array([{}])), "Python objects"),
    (npy_bytes(np.zeros(5, "f4,i4")), "structured"),
    (npy_bytes(np.zeros((5, 1), np.float32)), "rank 1, not 2"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_file_is_named_with_the_cause(paracc, contents, cause):
    paracc.write("bad.npy", contents)
    paracc.refuses(*SCALE, "a=2", "x=bad.npy", saying=["bad.npy", cause])


@pytest.mark.parametrize("words, status, cause", [
    (["x=x.npy"], 1, "needs a=VALUE"),
    (["a=1", "x=absent.npy"], 1, "absent.npy: No such file"),
    (["a=1", "x=x.npy", "z=1"], 1, "no parameter z; it takes a, x and N"),
    (["a=1", "x=x.npy", "y=x.npy"], 1, "y is an out matrix"),
    (["a=1", "x=x.npy", "N=4"], 1, "N is 4 in the call but 5"),
    (["a=1", "x=x.npy", "--kernel", "g"], 1, "no kernel g; it has scale"),
    (["a=1", "a=2", "x=x.npy"], 2, "a is given twice"),
    (["a=1", "x.npy"], 2, "not 'x.npy'"),
])
def test_bad_arguments(paracc, words, status, cause):
    paracc.refuses(*SCALE, *words, status=status, saying=[cause])


def keep_scalar(paracc, type):
    paracc.write("f.parac", f"kernel f({type} v, out {type} y[1]) {{ y[0] = v; }}")


@pytest.mark.parametrize("type, text, value", [
    ("bool", "true", True), ("char", "-128", -128), ("uint", "0xffffffff", 2**32 - 1),
    ("long", str(-2**63), -2**63), ("ulong", str(2**64 - 1), 2**64 - 1), ("half", "2049", 2048),
    ("float", "-inf", -np.inf), ("float", "1e-50", 0), ("double", "0.1", 0.1),
])
def test_scalars_arrive_exactly(paracc, type, text, value):
    keep_scalar(paracc, type)
    paracc(*RUN, f"v={text}")
    assert paracc.load("out/y.npy").item() == value


@pytest.mark.parametrize("type, text, cause", [
    ("bool", "2", "neither true nor false"), ("char", "128", "-128 to 127"),
    ("uint", "-1", "0 to 4294967295"), ("ulong", str(2**64), "outside the range"),
    ("int", "1.5", "not an integer"), ("int", "", "not an integer"), ("half", "7e4", "of range"),
    ("float", "1e39", "out of range"), ("float", "1,5", "not a number"),
])
def test_bad_scalars(paracc, type, text, cause):
    keep_scalar(paracc, type)
    paracc.refuses(*RUN, f"v={text}", saying=[f"v={text}", cause, type])


def test_bfloat16_travels_as_float32_but_is_never_guessed(paracc):
    paracc.save("x.npy", np.full((1, 1, 1), 257, np.float32))
    paracc.write("f.parac", copy_kernel("bfloat16, float"))
    for naming, value in (([], 257), (["T=bfloat16"], 256)):
        paracc(*RUN, "x=x.npy", *naming)
        assert paracc.load("out/y.npy").item() == value
    paracc.write("f.parac", copy_kernel("half, bfloat16"))
    paracc.refuses(*RUN, "x=x.npy", saying=["T=bfloat16"])
    paracc.refuses(*RUN, "x=x.npy", "T=int", saying=["half or bfloat16, not int"])


def test_what_no_file_fixes_must_be_named(paracc):
    paracc.write("f.parac", "kernel one<T : int, float>(out T y[N]) { for (i in N) y[i] = 1; }\n"
                            "kernel two(out int y[2]) { y[0] = 2; }\n")
    paracc.refuses(*RUN, saying=["one or two with --kernel"])
    paracc.refuses(*RUN, "--kernel=one", saying=["T=int or T=float"])
    paracc.refuses(*RUN, "--kernel=one", "T=int", saying=["size N"])
    paracc.refuses(*RUN, "--kernel=one", "T=int", "N=-1", saying=["N is negative"])
    paracc(*RUN, "--kernel=two")
    assert paracc.load("out/y.npy").tolist() == [2, 0]


def test_results_are_written_all_or_none(paracc):
    paracc.refuses(*SCALE, "a=2", "x=x.npy", "--report", "absent/r.json", saying=["absent/r.json"])
    paracc.write("out", "a file")
    paracc.refuses(*SCALE, "a=2", "x=x.npy", saying=["cannot create the folder out/deep"])


def test_an_input_is_replaced_only_when_an_inout_matrix_is_sent_home(paracc):
    paracc.write("f.parac", "kernel f(inout float x[N]) { for (i in N) x[i] += 1; }")
    paracc.refuses("run", "f.parac", "x=x.npy", "--device=ref", saying=["overwrite the input"])
    paracc("run", "f.parac", "x=x.npy", "--device=ref", "--out-dir=.")
    assert paracc.load("x.npy").tolist() == [1, 2, 3, 4, 5]
    paracc.save("y.npy", paracc.load("x.npy"))
    paracc.refuses(*SCALE[:4], "--out-dir=.", "a=2", "x=y.npy", saying=["the input y.npy"])


def test_a_matrix_of_rank_zero_is_an_array_with_no_axes(paracc):
    paracc.write("f.parac", "kernel f(in float a, out float twice) { twice = 2 * a; }\n")
    np.save(paracc / "a.npy", np.float32(1.5))
    paracc(*RUN, "a=a.npy")
    twice = np.load(paracc / "out/twice.npy")
    assert (twice.shape, twice) == ((), 3)
    paracc("check", "f.parac", "--device", "sim")
    np.save(paracc / "a.npy", np.float32([1.5]))
    paracc.refuses(*RUN, "a=a.npy", saying=["rank 0, not 1"])
