//! Names and types.

use super::constant::parse_constant;
use crate::formats::recorded::Recorded;
use crate::formats::scanner::{Scanner, is_word_byte, run_length, string_or_comment};
use crate::formats::token::TokenKind;
use crate::ir::Piece;

/// The starts of the attachments that are locations. Others, such as `!tbaa`, are part of an instruction.
const LOCATION_ATTACHMENTS: &[&str] =
    &[", !dbg !", "!dbg !", ", !DIAssignID !", ", !srcloc !", ", debug-location !", "debug-location !"];

pub(super) const FORMAT_NAME: &str = "LLVM IR";

pub(super) static SYNTAX: Recorded = Recorded { format_name: FORMAT_NAME, parse_constant, piece };

fn piece(text: &str) -> Option<(Piece, usize)> {
    let digits = |lead| run_length(text, lead, |byte| byte.is_ascii_digit());
    match text.as_bytes() {
        [b'%', ..] => Some((Piece::Local, name(&mut scan(text)).len())),
        [b'@', ..] => Some((Piece::Symbol, 1)),
        [b'!' | b'#', b'0'..=b'9', ..] => Some((Piece::Reference, digits(1))),
        // Machine IR numbers its constants and frame objects like this.
        [b'c', b'p', b'#', ..] | [b'f', b'i', b'#', ..] => Some((Piece::Literal, digits(3))),
        [b',', b' ', b'!' | b'd', ..] | [b'!', b'd', ..] | [b'd', b'e', ..] => {
            let start = LOCATION_ATTACHMENTS.iter().find(|start| text.starts_with(**start))?;
            Some((Piece::Remark, digits(start.len())))
        }
        _ => string_or_comment(text, Some(b';')),
    }
}

pub(super) fn match_token(text: &str) -> Option<(TokenKind, usize)> {
    let word = &text[..run_length(text, 0, is_word_byte)];
    match text.as_bytes() {
        [b';', ..] | [b'#', b' ', ..] => Some((TokenKind::Comment, text.len())),
        [b'%', ..] => Some((TokenKind::Value, name(&mut scan(text)).len())),
        [b'@', ..] => Some((TokenKind::Symbol, name(&mut scan(text)).len())),
        [b'!', ..] => Some((TokenKind::Attribute, name(&mut scan(text)).len())),
        [b'#', ..] => Some((TokenKind::Attribute, run_length(text, 1, is_word_byte))),
        _ if is_type_word(word) => Some((TokenKind::Type, word.len())),
        _ => None,
    }
}

/// Calls `each` with every `%name` of `text` that is outside strings and comments.
pub(super) fn visit_local_names<'t>(text: &'t str, mut each: impl FnMut(&'t str)) {
    if memchr::memchr(b'%', text.as_bytes()).is_none() {
        return;
    }
    let mut offset = 0;
    while let Some(length) = memchr::memchr3(b'%', b'"', b';', &text.as_bytes()[offset..]) {
        let rest = &text[offset + length..];
        let (class, piece_length) = piece(rest).unwrap_or((Piece::Plain, 1));
        if class == Piece::Local {
            each(&rest[..piece_length]);
        }
        offset += length + piece_length;
    }
}

pub(super) fn scan(text: &str) -> Scanner<'_> {
    Scanner::new(text, Some(b';'))
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'-'
}

/// Takes `%name`, `@name` or `!name`, which may be quoted. It is empty if none is next.
#[inline]
pub(super) fn name<'t>(at: &mut Scanner<'t>) -> &'t str {
    match at.rest().as_bytes() {
        [b'%' | b'@' | b'!', b'"', ..] => at.string(1).unwrap_or_else(|| at.advance(at.rest().len())),
        [b'%' | b'@' | b'!', ..] => at.take(1, is_name_byte),
        _ => "",
    }
}

fn is_type_word(word: &str) -> bool {
    match word.as_bytes() {
        [b'i' | b'b', digits @ ..] if digits.first().is_some_and(u8::is_ascii_digit) => true,
        _ => matches!(
            word,
            "ptr"
                | "void"
                | "float"
                | "double"
                | "half"
                | "bfloat"
                | "label"
                | "metadata"
                | "token"
                | "target"
                | "fp128"
                | "x86_fp80"
                | "ppc_fp128"
                | "x86_amx"
                | "x86_mmx"
        ),
    }
}

/// Takes a type. It is empty if none is next.
#[inline]
pub(super) fn ty<'t>(at: &mut Scanner<'t>) -> &'t str {
    let start = *at;
    match at.peek() {
        b'%' => _ = name(at),
        b'[' | b'{' | b'<' => _ = at.item(),
        _ => match at.word() {
            "target" => _ = at.item(),
            word if is_type_word(word) => {}
            _ => {
                *at = start;
                return "";
            }
        },
    }
    loop {
        match at.peek() {
            b'*' => _ = at.advance(1),
            b'a' if at.eat_word("addrspace") => _ = at.item(),
            b'(' => _ = at.item(),
            _ => return at.since(start),
        }
    }
}
