"""Writes Halide statements that use every kind of statement. Usage: python statements.py FOLDER"""

import sys

import halide as hl

x, y, xo, yo, xi, yi = (hl.Var(name) for name in ["x", "y", "xo", "yo", "xi", "yi"])
CPU = hl.Target("x86-64-linux-avx2-no_runtime")


def write(func, inputs, name, target=CPU):
    kinds = {hl.OutputFileType.stmt: "stmt", hl.OutputFileType.conceptual_stmt: "conceptual.stmt"}
    func.compile_to({kind: f"{sys.argv[1]}/{name}.{end}" for kind, end in kinds.items()}, inputs, name, target)


def tasks():
    """Asynchronous and memoized producers, a prefetch, atomics, a specialisation and an embedded table."""
    image, gain = hl.ImageParam(hl.UInt(8), 2, "image"), hl.Param(hl.Int(32), "gain")
    table = hl.Buffer(hl.UInt(8), [256], "table")
    table.fill(7)
    mapped, smooth, counts, curve, out = (hl.Func(n) for n in ["mapped", "smooth", "counts", "curve", "out"])
    mapped[x, y] = table[hl.i32(image[x, y])]
    smooth[x, y] = mapped[x, y] / 2 + mapped[x, y + 1] / 2
    r = hl.RDom([(0, 64), (0, 64)], "r")
    counts[x] = 0
    counts[hl.i32(image[r.x, r.y])] += 1
    curve[x] = hl.sqrt(hl.f32(x))
    out[x, y] = hl.select(gain > 1, gain, 1) * counts[hl.i32(smooth[x, y])] + hl.i32(curve[x])
    counts.compute_root().update().atomic().parallel(r.y)
    counts.update().prefetch(image, r.y, r.y, 2)
    curve.compute_root().memoize()
    mapped.store_root().compute_at(out, y).fold_storage(y, 4).async_()
    out.vectorize(x, 8, hl.TailStrategy.Predicate)
    curve.specialize(gain > 1).vectorize(x, 4)
    curve.specialize(gain < 0).unroll(x, 2)
    write(out, [image, gain], "tasks")


def kernel():
    """A CUDA kernel, whose PTX is embedded."""
    image, out = hl.ImageParam(hl.Float(32), 2, "image"), hl.Func("out")
    twice = hl.Func("twice")
    twice[x, y] = image[x, y] * 2
    out[x, y] = twice[x, y] + twice[x + 1, y]
    out.gpu_tile(x, y, xo, yo, xi, yi, 8, 8)
    twice.compute_at(out, xo).gpu_threads(x, y)
    write(out, [image], "kernel", hl.Target("x86-64-linux-cuda-no_runtime"))


tasks()
kernel()
