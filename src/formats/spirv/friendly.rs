//! Readable names for the ids of a binary, and the values of its numbers.

use std::fmt::Write;

use rspirv::spirv::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::formats::literal;
use crate::input::decode_utf8;

const MAX_NAME_BYTES: usize = 64;

/// An integer or floating-point type.
#[derive(Clone, Copy)]
struct Scalar {
    /// `int`, `uint` or `float`.
    kind: &'static str,
    width: u32,
}

#[derive(Default)]
pub(super) struct Friendly {
    names: FxHashMap<u32, String>,
    taken: FxHashSet<String>,
    scalars: FxHashMap<u32, Scalar>,
}

/// The string that some words hold.
pub(super) fn string(words: &[u32]) -> String {
    let bytes: Vec<u8> =
        words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    decode_utf8(&bytes).into_owned()
}

impl Friendly {
    /// Learns from an instruction. An id keeps the first name that it gets.
    pub fn learn(&mut self, opcode: Op, words: &[u32]) {
        match (opcode, words) {
            (Op::Name, &[id, ref name @ ..]) => self.suggest(id, &string(name)),
            (Op::TypeVoid, &[id]) => self.suggest(id, "void"),
            (Op::TypeBool, &[id]) => self.suggest(id, "bool"),
            (Op::TypeInt, &[id, width, 0]) => self.scalar(id, "uint", width),
            (Op::TypeInt, &[id, width, _]) => self.scalar(id, "int", width),
            (Op::TypeFloat, &[id, width]) => self.scalar(id, "float", width),
            (Op::TypeVector, &[id, element, count]) => {
                self.suggest(id, &format!("v{count}{}", self.name(element)))
            }
            (Op::ConstantTrue, &[_, id]) => self.suggest(id, "true"),
            (Op::ConstantFalse, &[_, id]) => self.suggest(id, "false"),
            (Op::Constant, &[ty, id, ref value @ ..]) => {
                self.suggest(id, &format!("{}_{}", self.name(ty), self.number(ty, value).replace('-', "n")));
            }
            _ => {}
        }
    }

    fn scalar(&mut self, id: u32, kind: &'static str, width: u32) {
        self.scalars.insert(id, Scalar { kind, width });
        self.suggest(id, &if width == 32 { kind.to_owned() } else { format!("{kind}{width}") });
    }

    fn suggest(&mut self, id: u32, wanted: &str) {
        if self.names.contains_key(&id) {
            return;
        }
        let plain =
            wanted.chars().take(MAX_NAME_BYTES).map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
        let mut name: String = plain.collect();
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, '_');
        }
        if self.taken.contains(&name) {
            _ = write!(name, "_{id}");
        }
        if self.taken.insert(name.clone()) {
            self.names.insert(id, name);
        }
    }

    fn name(&self, id: u32) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    /// Appends an id with its sigil.
    pub fn write_id(&self, id: u32, text: &mut String) {
        text.push('%');
        match self.names.get(&id) {
            Some(name) => text.push_str(name),
            None => _ = write!(text, "{id}"),
        }
    }

    /// How many words a literal of this type takes.
    pub fn literal_words(&self, ty: u32) -> usize {
        if self.scalars.get(&ty).is_some_and(|scalar| scalar.width > 32) { 2 } else { 1 }
    }

    /// A literal of a type, in decimal if the type is understood.
    pub fn number(&self, ty: u32, words: &[u32]) -> String {
        let bits = words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word));
        match self.scalars.get(&ty).map(|scalar| (scalar.kind, scalar.width)) {
            Some(("uint", _)) => bits.to_string(),
            Some(("int", 64)) => (bits as i64).to_string(),
            Some(("int", _)) if words.len() == 1 => (bits as i32).to_string(),
            // A NaN is printed as its bits, which keeps its payload.
            Some(("float", 32)) if words.len() == 1 && !f32::from_bits(bits as u32).is_nan() => {
                format!("{:?}", f32::from_bits(bits as u32)).trim_end_matches(".0").into()
            }
            Some(("float", 64)) if !f64::from_bits(bits).is_nan() => {
                format!("{:?}", f64::from_bits(bits)).trim_end_matches(".0").into()
            }
            Some(("float", 16)) if bits & !0x8000 <= 0x7C00 => {
                literal::parse(&format!("{bits:#x}"), "f16").map_or_else(String::new, |half| half.to_string())
            }
            _ => format!("{bits:#x}"),
        }
    }
}
