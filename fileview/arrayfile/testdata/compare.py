"""NumPy's side of TestBothWaysWithNumPy. Usage: compare.py write|check DIRECTORY"""

import sys
import warnings

import numpy as np

CODES = "b1 i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16 M8[ms] m8[D] S5 U3 V6".split()
DTYPES = [np.dtype(code) for code in CODES] + [
    np.dtype([("a", "u1"), ("b", "f8"), ("c", "i2")]),
    np.dtype([("a", "u1"), ("b", "f8"), ("c", "i2")], align=True),
    np.dtype([(("title", "it's"), "f4", (2, 3)), ("é\n", [("x", "U2"), ("y", "c8")], (2,))]),
    np.dtype([("温度", "f4"), ("when", "M8[s]")]),
]


def fill(a, rng):
    if a.dtype.names:
        for name in a.dtype.names:
            fill(a[name], rng)
    else:
        numbers = rng.integers(0, 2 if a.dtype.kind == "b" else 30000, a.shape)
        if a.dtype.kind == "c":
            numbers = numbers * (1 + 2j)
        a[...] = numbers.astype("S6").view(a.dtype) if a.dtype.kind == "V" else numbers.astype(a.dtype)


def arrays():
    rng = np.random.default_rng(1)
    for i, dtype in enumerate(DTYPES):
        for byte_order in "LB":
            for order in "CF":
                a = np.zeros((3, 4, 5), dtype.newbyteorder(byte_order), order)
                fill(a, rng)
                yield f"{i}{byte_order}{order}", a


def check(path, want, dtype):
    got = np.load(path)
    assert got.dtype == dtype and np.array_equal(got, want), (path, got, want)


step, directory = sys.argv[1:]
warnings.simplefilter("ignore")  # about version 3.0
if step == "write":
    for name, a in arrays():
        np.save(f"{directory}/{name}.npy", a)
    np.savez(f"{directory}/all.npz", **dict(arrays()))
else:
    count = 0
    for name, a in arrays():
        check(f"{directory}/{name}.npy", a[::-1], a.dtype)
        for source in (f"{name}.npy", f"all.npz{name}"):
            check(f"{directory}/{source}.slice", a[1:, ::-2, 1:4].transpose(2, 0, 1), a.dtype.newbyteorder("="))
            count += 1
    print(count, "arrays agree")
