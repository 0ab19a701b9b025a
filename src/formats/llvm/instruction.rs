//! One instruction. Nearly all are flags and then a list of typed values, so few need a rule of their own.

use smallvec::SmallVec;

use super::parts::Parts;
use super::syntax::{is_name_byte, name, scan, ty};
use super::{Reader, types};
use crate::formats::scanner::Scanner;
use crate::ir::Op;

/// The instructions whose second operand is written without a type.
fn is_binary(opcode: &str) -> bool {
    matches!(
        opcode,
        "add"
            | "sub"
            | "mul"
            | "udiv"
            | "sdiv"
            | "urem"
            | "srem"
            | "shl"
            | "lshr"
            | "ashr"
            | "and"
            | "or"
            | "xor"
            | "fadd"
            | "fsub"
            | "fmul"
            | "fdiv"
            | "frem"
            | "icmp"
            | "fcmp"
    )
}

fn is_ordering(word: &str) -> bool {
    matches!(word, "syncscope" | "seq_cst" | "acquire" | "release" | "acq_rel" | "monotonic" | "unordered")
}

impl<'t> Reader<'t> {
    /// Reads an instruction, and returns its opcode.
    pub(super) fn instruction(&mut self, start: Scanner<'t>) -> &'t str {
        let mut at = start;
        self.decoded_names.clear();
        let result = if at.peek() == b'%' { self.take_local_name(&mut at) } else { "" };
        let is_assigned = result.is_empty() || at.eat(b'=');
        let mut opcode = at.word();
        let tail = matches!(opcode, "tail" | "musttail" | "notail")
            .then(|| std::mem::replace(&mut opcode, at.word()));
        if !is_assigned || !opcode.starts_with(|c: char| c.is_ascii_lowercase()) {
            self.ssa.out.report({ start }.finish(), "expected an instruction, found {}");
            return "";
        }
        let is_call = matches!(opcode, "call" | "invoke" | "callbr");
        let op = match (opcode == "call").then(|| intrinsic(at)).flatten() {
            Some(intrinsic) => self.ssa.out.begin_named(&["llvm.intr.", intrinsic].concat(), start.rest()),
            None => self.ssa.out.begin(opcode, start.rest()),
        };
        tail.into_iter().for_each(|flag| self.ssa.out.attribute(op, flag, ""));
        let mut parts =
            Parts { op, types: SmallVec::new(), indices: SmallVec::new(), loc: None, global: "symbol" };
        match opcode {
            _ if is_call => self.call(&mut parts, &mut at),
            "phi" => self.phi(&mut parts, &mut at),
            "catchswitch" | "catchpad" | "cleanuppad" | "catchret" | "cleanupret" => {
                self.clauses(&mut parts, &mut at)
            }
            _ => self.first_operand(&mut parts, opcode, &mut at),
        }
        if is_binary(opcode) {
            if !at.eat(b',') || at.is_done() {
                self.ssa.out.report(opcode, "{} needs two operands");
            }
            self.value(&mut parts, &mut at);
        }
        self.rest_of_list(&mut parts, &mut at);
        if !result.is_empty() {
            let ty = self.ssa.out.span(&types::result(opcode, &parts));
            self.ssa.result(op, result, ty);
        }
        self.mention_undecoded_names(op, at.since(start));
        self.ssa.end_op(op, at.since(start), parts.loc);
        opcode
    }

    /// Takes the name of a value or a block, whose meaning the caller records.
    #[inline]
    fn take_local_name(&mut self, at: &mut Scanner<'t>) -> &'t str {
        let local = name(at);
        if local.starts_with('%') {
            self.decoded_names.push(local.as_ptr());
        }
        local
    }

    #[inline]
    fn read_operand(&mut self, at: &mut Scanner<'t>) {
        let operand = self.take_local_name(at);
        self.ssa.operand(operand);
    }

    /// Reads the words before a type, and the type.
    fn flags(&mut self, op: Op, is_comparison: bool, at: &mut Scanner<'t>) -> &'t str {
        loop {
            let ty = ty(at);
            if !ty.is_empty() || at.is_done() || at.peek() == b',' {
                return ty;
            }
            let flag = at.item();
            let has_argument = at.peek() == b'(' || at.peek().is_ascii_digit();
            let argument = if has_argument { at.item() } else { "" };
            if is_comparison && !super::syntax::ty(&mut { *at }).is_empty() {
                self.ssa.out.attribute(op, "predicate", flag);
            } else {
                self.ssa.out.attribute(op, flag, argument);
            }
        }
    }

    fn first_operand(&mut self, parts: &mut Parts<'t>, opcode: &str, at: &mut Scanner<'t>) {
        let ty = self.flags(parts.op, matches!(opcode, "icmp" | "fcmp"), at);
        if matches!(opcode, "alloca" | "getelementptr" | "store") {
            self.ssa.out.attribute(parts.op, "type", ty);
        }
        if opcode == "landingpad" { parts.types.push(ty) } else { self.typed_value(parts, ty, at) }
    }

    fn typed_value(&mut self, parts: &mut Parts<'t>, ty: &'t str, at: &mut Scanner<'t>) {
        if ty == "label" {
            let label = self.take_local_name(at);
            if !label.is_empty() {
                self.ssa.successor(label, 0);
            }
            return;
        }
        parts.types.push(ty);
        // Old debug intrinsics wrap a typed value in metadata.
        if ty == "metadata" {
            super::syntax::ty(at);
        }
        self.value(parts, at);
        if at.eat_word("to") {
            parts.types.push(super::syntax::ty(at));
        }
    }

    /// Reads a value with the attributes before it.
    fn value(&mut self, parts: &mut Parts<'t>, at: &mut Scanner<'t>) {
        let mut constant: Option<&str> = None;
        loop {
            let piece = match at.peek() {
                b'%' => return self.read_operand(at),
                b'@' => return self.ssa.out.attribute(parts.op, parts.global, name(at)),
                b'!' => name(at),
                b',' | b')' | b']' => break,
                b'-' | b'0'..=b'9' => at.take(1, |byte| is_name_byte(byte) || byte == b'+'),
                _ if at.is_done() || { *at }.eat_word("to") => break,
                // What follows the value of an atomic instruction is its ordering.
                _ if constant.is_some() && is_ordering({ *at }.word()) => break,
                _ => at.item(),
            };
            // Brackets belong to the word before them, as in `splat (i32 1)`.
            let word = constant.filter(|_| piece.starts_with('('));
            constant = Some(word.map_or(piece, |word| self.ssa.out.join(word, piece)));
            if let Some(at) = word.and_then(|_| piece.find('@')) {
                self.ssa.out.attribute(parts.op, parts.global, name(&mut super::syntax::scan(&piece[at..])));
            }
        }
        if let Some(constant) = constant.filter(|constant| !constant.starts_with('!')) {
            self.ssa.out.attribute(parts.op, "value", constant);
        }
    }

    /// Reads the remaining operands, options such as `align 4`, and attached metadata.
    fn rest_of_list(&mut self, parts: &mut Parts<'t>, at: &mut Scanner<'t>) {
        while !at.is_done() {
            if !at.eat(b',') {
                self.clauses(parts, at);
            } else if at.peek() == b'!' {
                match (name(at), name(at)) {
                    ("!dbg", node) => parts.loc = self.debug.location(node, &mut self.ssa.out.builder),
                    ("!DIAssignID", _) => {}
                    // The node's number changes from dump to dump, so it is no value to show.
                    (kind, _) => self.ssa.out.attribute(parts.op, kind, ""),
                }
            } else if at.peek().is_ascii_digit() {
                let index = at.word();
                parts.indices.push(index);
                self.ssa.out.attribute(parts.op, "index", index);
            } else if at.rest().starts_with("[label") || at.rest().starts_with("[ label") {
                self.clauses(parts, at);
            } else {
                match ty(at) {
                    "" => {
                        let key = at.token();
                        let value = if at.peek() == b',' { "" } else { at.item() };
                        self.ssa.out.attribute(parts.op, key, value);
                    }
                    ty => self.typed_value(parts, ty, at),
                }
            }
        }
    }

    /// Reads up to the next comma outside brackets. Here only a few words come before a block or a value.
    fn clauses(&mut self, parts: &mut Parts<'t>, at: &mut Scanner<'t>) {
        let mut depth = 0u32;
        while !at.is_done() && (depth > 0 || at.peek() != b',') {
            match at.peek() {
                b'[' | b'(' => depth += 1,
                b']' | b')' => depth = depth.saturating_sub(1),
                b'@' => {
                    self.ssa.out.attribute(parts.op, parts.global, name(at));
                    continue;
                }
                b'%' => {
                    let local = name(at);
                    // A type has a value or a star after it, and a value no more than a keyword.
                    let is_last = at.is_done() || matches!(at.peek(), b',' | b')' | b']' | b'[');
                    if is_last || { *at }.eat_word("to") || { *at }.eat_word("unwind") {
                        self.decoded_names.push(local.as_ptr());
                        self.ssa.operand(local);
                    }
                    continue;
                }
                _ => {}
            }
            match at.token() {
                "label" => self.typed_value(parts, "label", at),
                word if word == "cleanup" || is_ordering(word) => self.ssa.out.attribute(parts.op, word, ""),
                _ => {}
            }
        }
    }

    fn phi(&mut self, parts: &mut Parts<'t>, at: &mut Scanner<'t>) {
        parts.types.push(self.flags(parts.op, false, at));
        loop {
            let pair_start = *at;
            if !at.eat(b'[') {
                return;
            }
            let (value_start, operand_index) = (*at, self.ssa.operand_count());
            self.value(parts, at);
            let value = at.since(value_start);
            let has_comma = at.eat(b',');
            let label = self.take_local_name(at);
            self.ssa.out.attribute(parts.op, "from", label);
            let is_operand = self.ssa.operand_count() > operand_index;
            self.ssa.add_phi_pair(parts.op, value, is_operand.then_some(operand_index), label);
            if !at.eat(b']') {
                return;
            }
            if has_comma {
                self.ssa.out.ignore(at.since(pair_start));
            }
            let mut next = *at;
            if next.eat(b',') && next.peek() == b'[' {
                *at = next;
            }
        }
    }

    fn call(&mut self, parts: &mut Parts<'t>, at: &mut Scanner<'t>) {
        let is_intrinsic = intrinsic(*at).is_some();
        parts.types.push(self.flags(parts.op, false, at));
        match at.peek() {
            b'@' => self.ssa.out.attribute(parts.op, "callee", name(at)),
            b'%' => {
                parts.global = "argument";
                self.read_operand(at);
            }
            // Inline assembly, or a constant expression, whose own brackets come after a blank.
            _ => {
                let start = *at;
                while !(at.is_done() || at.peek() == b'(' && at.gap().is_empty()) {
                    at.item();
                }
                self.ssa.out.attribute(parts.op, "target", at.since(start));
            }
        }
        if !at.eat(b'(') {
            return self.ssa.out.report(at.rest(), "the call has no arguments in brackets");
        }
        while !(at.is_done() || at.eat(b')')) {
            match ty(at) {
                "" => _ = at.item(),
                ty => {
                    let start = *at;
                    self.typed_value(parts, ty, at);
                    if is_intrinsic {
                        self.record_argument(parts, ty, at.since(start));
                    }
                }
            }
            at.eat(b',');
        }
    }

    /// Records the type of an intrinsic's first argument, and its first integer literals by position. A literal is
    /// no operand, so the operands do not give positions.
    fn record_argument(&mut self, parts: &Parts<'t>, type_text: &'t str, argument: &'t str) {
        // The first of the types is that of the result.
        let position = parts.types.len().saturating_sub(2);
        if position == 0 {
            self.ssa.out.attribute(parts.op, "type", type_text);
        }
        let literal = argument.rsplit(' ').next().filter(|literal| literal.parse::<i64>().is_ok());
        if let (Some(key), Some(literal)) = (["arg0", "arg1", "arg2", "arg3"].get(position), literal) {
            self.ssa.out.attribute(parts.op, key, literal);
        }
    }
}

/// The name after `@llvm.`, if that is what a call calls.
fn intrinsic(at: Scanner<'_>) -> Option<&str> {
    let (before, callee) = at.rest().split_at(at.rest().find('@')?);
    let mut after = scan(callee.strip_prefix("@llvm.")?);
    let name = after.take(0, is_name_byte);
    (after.peek() == b'(' && !before.contains('"')).then_some(name)
}
