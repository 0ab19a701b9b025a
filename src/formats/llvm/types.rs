//! The type of an instruction's result, from the types that its text gives.

use std::borrow::Cow;

use super::parts::Parts;
use super::syntax::scan;
use crate::ir::list_items;

/// The result's type; empty where the instruction alone does not tell.
pub(super) fn result<'t>(opcode: &str, parts: &Parts<'t>) -> Cow<'t, str> {
    let nth = |index: usize| parts.types.get(index).copied().unwrap_or_default();
    let vector_of = |shape, element| Some(format!("<{} x {element}>", vector(shape)?.0));
    match opcode {
        "icmp" | "fcmp" => vector_of(nth(0), "i1").map_or("i1".into(), Cow::from),
        "shufflevector" => {
            vector(nth(0)).and_then(|(_, element)| vector_of(nth(2), element)).unwrap_or_default().into()
        }
        "cmpxchg" => format!("{{ {}, i1 }}", nth(1)).into(),
        "alloca" => "ptr".into(),
        "getelementptr" => match parts.types.iter().skip(2).find_map(|index| vector_of(index, "ptr")) {
            Some(pointers) => pointers.into(),
            // A typed pointer's result depends on definitions elsewhere.
            None => if nth(1).ends_with('*') { "" } else { nth(1) }.into(),
        },
        "select" | "atomicrmw" | "va_arg" => nth(1).into(),
        "extractelement" => vector(nth(0)).map_or("", |(_, element)| element).into(),
        "extractvalue" => parts
            .indices
            .iter()
            .take(16)
            .try_fold(nth(0), |ty, index| member(ty, index))
            .unwrap_or_default()
            .into(),
        "catchswitch" | "catchpad" | "cleanuppad" => "token".into(),
        "call" | "invoke" | "callbr" => returned(nth(0)).into(),
        _ if is_cast(opcode) => nth(1).into(),
        _ => nth(0).into(),
    }
}

fn is_cast(opcode: &str) -> bool {
    matches!(
        opcode,
        "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
    ) || matches!(opcode, "ptrtoint" | "ptrtoaddr" | "inttoptr" | "bitcast" | "addrspacecast")
}

/// The length and the element type of `<4 x float>` or `<vscale x 4 x float>`.
fn vector(ty: &str) -> Option<(&str, &str)> {
    ty.strip_prefix('<').filter(|rest| !rest.starts_with('{'))?.strip_suffix('>')?.rsplit_once(" x ")
}

/// The type of one member of an array, or of a structure that is written out.
fn member<'t>(aggregate: &'t str, index: &str) -> Option<&'t str> {
    if let Some(array) = aggregate.strip_prefix('[') {
        return Some(array.strip_suffix(']')?.split_once(" x ")?.1);
    }
    let members =
        aggregate.trim_start_matches('<').strip_prefix('{')?.trim_end_matches('>').strip_suffix('}')?;
    list_items(members).nth(index.parse().ok()?)
}

/// What a call returns, given the type before its callee, which for a variadic one is the function's.
fn returned(ty: &str) -> &str {
    let start = scan(ty);
    let mut at = start;
    while ty.ends_with(')') && !at.is_done() {
        if at.peek() == b'(' && !at.gap().is_empty() {
            return at.since(start);
        }
        at.item();
    }
    ty
}
