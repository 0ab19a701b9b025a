//! Picks out of a text what two prints of one op can spell differently.
//!
//! This runs over every byte of both sides of a comparison, so it skips to the few bytes that
//! matter rather than going token by token.

use super::lexer::Lexer;
use crate::formats::token::TokenKind;
use crate::ir::Piece;

static STARTS_PIECE: [bool; 256] = {
    let (mut table, mut rest): (_, &[u8]) = ([false; 256], b"%^#!@\"/(");
    while let [byte, others @ ..] = rest {
        table[*byte as usize] = true;
        rest = others;
    }
    table
};

pub(super) fn pieces<'t>(text: &'t str, each: &mut dyn FnMut(Piece, &'t str)) {
    let bytes = text.as_bytes();
    let (mut kept, mut from) = (0, 0);
    while let Some(length) = bytes[from..].iter().position(|&byte| STARTS_PIECE[byte as usize]) {
        let at = from + length;
        let Some((piece, start, end)) = piece_at(text, at).filter(|&(_, start, _)| start >= kept) else {
            from = at + 1;
            continue;
        };
        if start > kept {
            each(Piece::Plain, &text[kept..start]);
        }
        each(piece, &text[start..end]);
        (kept, from) = (end, end);
    }
    if kept < text.len() {
        each(Piece::Plain, &text[kept..]);
    }
}

fn piece_at(text: &str, at: usize) -> Option<(Piece, usize, usize)> {
    let bytes = text.as_bytes();
    match bytes[at] {
        b'@' => return Some((Piece::Symbol, at, at + 1)),
        // `loc([…])` is a clause around operands.
        b'(' if !bytes[..at].ends_with(b" loc") || bytes.get(at + 1) == Some(&b'[') => return None,
        b'(' => {
            let closer = Lexer::at(text, at as u32 + 1).skip_group();
            // The rest of the text is one piece if the bracket is not closed, so that it is scanned only once.
            let piece = if closer.kind == TokenKind::End { Piece::Literal } else { Piece::Remark };
            return Some((piece, at - " loc".len(), closer.span.end as usize));
        }
        // After a word it is an operator.
        b'^' if at > 0 && bytes[at - 1].is_ascii_alphanumeric() => return None,
        // Inside a dialect's brackets two slashes are no comment, but there they follow a word.
        b'/' if at > 0 && !bytes[at - 1].is_ascii_whitespace() => return None,
        _ => {}
    }
    let token = Lexer::at(text, at as u32).next_or_comment();
    let end = token.span.end as usize;
    let has_parameters = bytes.get(end) == Some(&b'<');
    let piece = match token.kind {
        TokenKind::Value | TokenKind::Block => Piece::Local,
        TokenKind::String => Piece::Literal,
        TokenKind::Comment => Piece::Remark,
        TokenKind::Attribute if has_parameters => Piece::Qualifier,
        TokenKind::Attribute | TokenKind::Type if !has_parameters && !bytes[at..end].contains(&b'.') => {
            Piece::Alias
        }
        _ => return None,
    };
    Some((piece, at, end))
}
