//! The formats beside MLIR text.

mod bytecode;
mod caffe;
#[path = "../common/mod.rs"]
mod common;
mod cranelift;
mod damage;
mod differences;
mod halide;
mod llvm;
mod llvm_logs;
mod mutation;
mod spirv;
mod tokens;

use weir::input::Source;
use weir::ir::{Definition, Module, Op};

/// A file in `tests/data/formats`, decompressed.
fn source(name: &str) -> Source {
    weir::input::read(&common::data("formats").join(name)).unwrap()
}

/// Reads such a file, which must have no faults.
#[track_caller]
fn open(name: &str) -> Module {
    let module = weir::formats::read(source(name)).unwrap();
    assert_eq!(module.diagnostics(), [], "{name}");
    module
}

/// The first op on the first line that holds some text.
#[track_caller]
fn op_at(module: &Module, text: &str) -> Op {
    let offset = module.text().find(text).expect(text);
    module.op_at_line(module.line_at(offset as u32)).expect(text)
}

/// An op's operands, each as its name and the line of its op, or `arg`, or `?` if nothing defines it.
fn operands(module: &Module, op: Op) -> String {
    let describe = |&value| match module.definition(value) {
        Definition::Result { op, .. } => format!("{}:{}", module.value_name(value), module.line(op)),
        Definition::Argument { .. } => format!("{}:arg", module.value_name(value)),
        Definition::Undefined => format!("{}:?", module.value_name(value)),
    };
    module.operands(op).iter().map(describe).collect::<Vec<_>>().join(" ")
}

fn successors(module: &Module, op: Op) -> Vec<&str> {
    module.successors(op).iter().map(|&block| module.block_label(block)).collect()
}

fn types(module: &Module, op: Op) -> Vec<&str> {
    module.results(op).map(|result| module.type_text(result)).collect()
}

/// An op's name and parent, with the op that makes each of its operands.
type Wired<'m> = (&'m str, Option<Op>, Vec<Option<Op>>);

fn graph(module: &Module) -> Vec<Wired<'_>> {
    let producers = |op| module.operands(op).iter().map(|&value| module.producer(value)).collect();
    module.ops().map(|op| (module.name(op), module.parent(op), producers(op))).collect()
}

/// Each diagnostic as its line and its message.
fn faults(module: &Module) -> Vec<String> {
    module.diagnostics().iter().map(|fault| format!("{}: {}", fault.line, fault.message)).collect()
}
