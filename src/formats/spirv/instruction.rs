//! One instruction, split into tokens.

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a, 't> {
    pub text: &'t str,
    pub result: &'t str,
    pub opcode: &'t str,
    pub arguments: &'a [&'t str],
}
