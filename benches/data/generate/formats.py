"""Writes the large inputs of `benches/formats.rs` into the current folder. Compress them with `zstd -19`."""

import subprocess

import halide as hl


def run(command, source):
    subprocess.run(command.split(), input=source.encode(), check=True)


def llvm():
    source = """#include <regex>
    bool search(const std::string& text) { return std::regex_search(text, std::regex(text)); }"""
    run("clang++-22 -O0 -gline-tables-only -S -emit-llvm -x c++ - -o regex.ll", source)


def spirv():
    head = "#version 450\nlayout(binding = 0) buffer Data { vec4 data[]; };\n"
    step = """vec4 step{0}(vec4 v) {{
      for (int i = 0; i < {0} % 7 + 2; i++) {{ if (dot(v, data[i]) > {0}.5) v = normalize(v + data[i].wzyx); else v *= 0.5; }}
      return v; }}\n"""
    calls = "".join(f"v = step{n}(v);" for n in range(1000))
    main = f"void main() {{ vec4 v = data[gl_GlobalInvocationID.x]; {calls} data[0] = v; }}"
    run("glslangValidator --quiet -V --stdin -S comp -o steps.spv", head + "".join(map(step.format, range(1000))) + main)


def halide():
    x, y, image = hl.Var("x"), hl.Var("y"), hl.ImageParam(hl.Float(32), 2, "image")
    stage = image
    for n in range(48):
        previous, stage = stage, hl.Func(f"stage{n}")
        stage[x, y] = hl.max(sum(previous[x + i, y + j] * hl.f32(0.1 * (i + 3 * j + n)) for i in range(3) for j in range(3)), 0)
        stage.compute_root().vectorize(x, 8).unroll(y, 8).parallel(y)
    stage.compile_to({hl.OutputFileType.stmt: "stencils.stmt"}, [image], "stencils", hl.Target("x86-64-linux-avx2-no_runtime"))


llvm()
spirv()
halide()
