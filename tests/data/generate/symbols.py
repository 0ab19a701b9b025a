"""Prints small random modules with symbols and references, one to a line, as JSON: [generic text, bytecode in hex].

In a small module, a number in an op's properties often leads to a string or a symbol by chance.
"""

import io
import json
import random

from iree.compiler import ir, passmanager

random.seed(1)
pick = random.choice


def maybe(text):
    return pick(["", text])


def module():
    names = random.sample(["a", "b", "main", "value", "step", "load", "g0", "g1"], 6)
    functions, variables, (executable, device) = names[: pick([1, 2])], names[2 : pick([3, 4])], names[4:]
    uses = lambda *choices: "\n".join(pick(choices)(index) for index in range(pick([0, 1, 2, 3])))
    kind = pick(["func", "util", "llvm", "vm"])
    if kind == "func":
        ops = [f'memref.global {maybe(chr(34) + "private" + chr(34))} @{name} : memref<f32>' for name in variables]
        body = lambda: uses(lambda i: f"%{i} = memref.get_global @{pick(variables)} : memref<f32>", lambda i: f"func.call @{pick(functions)}(%x) : (i32) -> ()")
        ops += [f"func.func {maybe('private')} @{name}(%x: i32 {maybe('{t.arg}')}) {{\n{body()}\nreturn\n}}" for name in functions]
        ops += [maybe("spirv.module Logical GLSL450 {}")]
    elif kind == "util":
        ops = [f"util.global {maybe('private')} mutable @{name} {maybe('= 1')} : i32" for name in variables]
        ops += [f"util.global private @{device} : !hal.device", maybe("util.initializer { util.return }")]
        ops += [f"flow.executable private @{executable} {{ flow.executable.export public @entry }}"]
        body = lambda: uses(
            lambda i: f"%{i} = util.global.load @{pick(variables)} : i32",
            lambda i: f"util.global.store %x, @{pick(variables)} : i32",
            lambda i: f"util.call @{pick(functions)}(%x) : (i32) -> ()",
            lambda i: f"flow.dispatch @{executable}::@entry(%x) {maybe('{t.on = @' + device + '}')} : (i32) -> ()",
        )
        ops += [f"util.func {maybe('private')} @{name}(%x: i32) {{\n{body()}\nutil.return\n}}" for name in functions]
    elif kind == "llvm":
        ops = [f"llvm.mlir.global internal @{name}(1 : i32) : i32" for name in variables]
        body = lambda: uses(
            lambda i: f"%{i} = llvm.mlir.addressof @{pick(names[:1] + variables)} : !llvm.ptr",
            lambda i: f"llvm.call @{pick(functions)}(%x) : (!llvm.ptr) -> ()",
            lambda i: "llvm.call %x() : !llvm.ptr, () -> ()",
        )
        ops += [f"llvm.func {maybe('internal')} @{name}(%x: !llvm.ptr) {{\n{body()}\nllvm.return\n}}" for name in functions]
    else:
        ops = [f"vm.global.i32 {maybe('private')} mutable @{name} {maybe('= 4')} : i32" for name in variables]
        body = lambda: uses(lambda i: f"%{i} = vm.global.load.i32 @{pick(variables)} : i32", lambda i: f"vm.call @{pick(functions)}() : () -> ()")
        ops += [f"vm.func {maybe('private')} @{name}() {{\n{body()}\nvm.return\n}}" for name in functions]
        ops = ["vm.module @machine {", *ops, maybe("vm.initializer { vm.return }"), "}"]
    return "\n".join([f"module {maybe('@whole')} {{", *ops, "}"])


with ir.Context():
    for _ in range(300):
        parsed, code = ir.Module.parse(module()).operation, io.BytesIO()
        if pick([False, True]):
            passmanager.PassManager.parse("builtin.module(strip-debuginfo)").run(parsed)
        parsed.write_bytecode(code)
        print(json.dumps([parsed.get_asm(print_generic_op_form=True), code.getvalue().hex()]))
