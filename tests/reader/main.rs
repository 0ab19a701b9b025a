//! Reading MLIR, through the library and the command line; and what holds for the whole program.

mod attributes;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod compiler_output;
mod locations;
mod recovery;
mod syntax;
mod tree;
mod trouble;

/// The models that come with the compiler's own answers.
const MODELS: &[&str] = &[
    "control_flow.stablehlo",
    "decoder_500.cf",
    "decoder_500.generic",
    "tiny.affine",
    "tiny.flow",
    "tiny.hal",
    "tiny.llvm",
    "tiny.stablehlo",
    "tiny.stream",
    "tiny.vm",
];
