//! Finds file paths in text, and removes their directories.

use std::borrow::Cow;

use super::MASK;

/// The last component of a path is kept only with one of these extensions. Any other may be a directory.
const FILE_EXTENSIONS: &[&str] = &[
    "a",
    "bc",
    "bin",
    "c",
    "caffemodel",
    "cc",
    "cl",
    "clif",
    "comp",
    "cpp",
    "csv",
    "cu",
    "cubin",
    "cuh",
    "cxx",
    "dll",
    "dylib",
    "f",
    "f90",
    "frag",
    "glsl",
    "go",
    "h",
    "h5",
    "hlsl",
    "hpp",
    "inc",
    "ipynb",
    "irpa",
    "jl",
    "json",
    "ll",
    "llir",
    "log",
    "mlir",
    "mlirbc",
    "mojo",
    "npy",
    "npz",
    "o",
    "onnx",
    "pb",
    "pbtxt",
    "prototxt",
    "pt",
    "pth",
    "ptx",
    "py",
    "rs",
    "s",
    "safetensors",
    "so",
    "spv",
    "spvasm",
    "stmt",
    "swift",
    "td",
    "tflite",
    "ttgir",
    "ttir",
    "txt",
    "vert",
    "vmfb",
    "wasm",
    "wat",
    "wgsl",
    "zig",
];

/// Spellings of `/` and `\`, compared without case. A spelling precedes its prefixes.
const SEPARATORS: &[&str] = &[
    "\\u002f", "\\u005c", "\\x2f", "\\x5c", "\\057", "\\134", "\\2f", "\\5c", "%252f", "%255c", "%2f", "%5c",
    "&#47;", "&#92;", "&#x2f;", "&#x5c;", "\\/", "\\\\",
];

/// Escapes that are not separators, compared with case.
const OTHER_ESCAPES: &[&str] = &["\\\"", "\\22", "\\00", "\\01", "\\09", "\\0A", "\\0D", "\\1B"];

/// `text` without the directories of any path in it. A name such as `layer1/attention` is not a path.
pub fn remove_directories(text: &str) -> Cow<'_, str> {
    let normalized = normalize_separators(text);
    match find_path_start(&normalized) {
        Some(start) => mask_directories(&normalized, start).into(),
        None => text.into(),
    }
}

/// Like [`remove_directories`], for text in which every separator belongs to a path.
pub fn remove_all_directories(text: &str) -> Cow<'_, str> {
    let normalized = normalize_separators(text);
    if normalized.contains(is_separator) { mask_directories(&normalized, 0).into() } else { text.into() }
}

/// The part of a location's `name` that consists of directories and gives scopes, if there is one.
pub fn find_directories(name: &str) -> Option<&str> {
    let normalized = normalize_separators(name);
    let start = find_path_start(&normalized)?;
    let (parent, _) = name.rsplit_once('/')?;
    // Offsets in the normalized text apply to `name` only if the two are equal.
    let scope_end = if normalized == name { name[..start].rfind('/') } else { None };
    parent.get(scope_end.unwrap_or(0)..)
}

fn is_separator(character: char) -> bool {
    matches!(character, '/' | '\\')
}

fn is_component_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '.' | '_' | '-' | '~' | '$' | '%' | '+')
}

/// A fast test that most text fails.
fn may_have_escape(bytes: &[u8]) -> bool {
    let starts_escape = |index: usize| {
        matches!(
            bytes[index..],
            [b'%', b'2', b'f' | b'F', ..]
                | [b'%', b'5', b'c' | b'C', ..]
                | [b'%', b'2', b'5', b'2' | b'5', ..]
                | [b':', ..b' ', ..]
        )
    };
    memchr::memchr2(b'\\', b'&', bytes).is_some()
        || memchr::memchr2_iter(b'%', b':', bytes).any(starts_escape)
}

/// Replaces each escaped separator with `/` or `\`, and other escapes with a space.
fn normalize_separators(text: &str) -> Cow<'_, str> {
    if !may_have_escape(text.as_bytes()) {
        return text.into();
    }
    // In `C:\temp\runs`, a reader has decoded each separator and the letter after it as a control character.
    let is_decoded_drive = |(index, _): (usize, &str)| {
        text[index + 1..].starts_with(|next: char| next.is_ascii_control())
            && text[..index]
                .rsplit(|character: char| !character.is_alphanumeric())
                .next()
                .is_some_and(|drive| drive.len() == 1)
    };
    if text.match_indices(':').any(is_decoded_drive) {
        return text.replace(|character: char| character.is_ascii_control(), "\\").into();
    }
    let (mut normalized, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(index) = rest.find(['\\', '%', '&']) {
        normalized.push_str(&rest[..index]);
        rest = &rest[index..];
        let starts_with =
            |prefix: &&&str| rest.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
        // `%2f` is also a value's name, which follows a delimiter and precedes one.
        let is_value_name = rest.starts_with('%')
            && !normalized.ends_with(is_component_character)
            && !rest.get(3..).is_some_and(|after| after.starts_with(is_component_character));
        let (replacement, length) =
            if let Some(separator) = SEPARATORS.iter().find(starts_with).filter(|_| !is_value_name) {
                let is_slash = separator.contains(['f', '/', '7']);
                (if is_slash { "/" } else { "\\" }, separator.len())
            } else if let Some(escape) = OTHER_ESCAPES.iter().find(|escape| rest.starts_with(*escape))
                && !normalized.ends_with(':')
            {
                (" ", escape.len())
            } else {
                (&rest[..1], 1)
            };
        normalized.push_str(replacement);
        rest = &rest[length..];
    }
    (normalized + rest).into()
}

/// The byte offset at which the first path in normalized `text` starts. A relative path may contain spaces, so it
/// starts at offset 0.
fn find_path_start(text: &str) -> Option<usize> {
    if !may_have_path(text.as_bytes()) {
        return None;
    }
    for index in memchr::memchr2_iter(b'/', b'\\', text.as_bytes()) {
        let (before, after) = (&text[..index], &text[index + 1..]);
        let component = get_first_component(after);
        if is_root(before, after) {
            let is_prefix = |character| is_component_character(character) || character == ':';
            return Some(before.trim_end_matches(is_prefix).len());
        }
        let follows_component = before.ends_with(is_component_character);
        if has_file_extension(component)
            || matches!(component, "home" | "Users")
            || follows_component && after.is_empty()
            || follows_component && text.as_bytes()[index] == b'\\' && !component.is_empty()
        {
            return Some(0);
        }
    }
    None
}

/// A fast test that text without separators fails, and so do most scopes.
fn may_have_path(bytes: &[u8]) -> bool {
    let is_suspect = |index: usize| {
        let follows_word =
            index > 0 && (bytes[index - 1].is_ascii_alphanumeric() || bytes[index - 1] == b')');
        let after = &bytes[index + 1..];
        !follows_word || after.is_empty() || after.starts_with(b"home") || after.starts_with(b"Users")
    };
    memchr::memchr2(b'/', b'\\', bytes).is_some()
        && (memchr::memchr3(b'\\', b'.', b'-', bytes).is_some()
            || memchr::memchr2(b'~', b'$', bytes).is_some()
            || memchr::memchr_iter(b'/', bytes).any(is_suspect))
}

/// Whether the separator between `before` and `after` starts an absolute path, a URL's host, or a path relative to a
/// special directory.
fn is_root(before: &str, after: &str) -> bool {
    let is_closing_tag = before.ends_with('<')
        && after.trim_start_matches(|character: char| character.is_ascii_alphabetic()).starts_with('>');
    if after.is_empty() || after.starts_with([' ', '*', '>']) || is_closing_tag {
        return false;
    }
    match &before[before.trim_end_matches(is_component_character).len()..] {
        "" => !before.ends_with([')', ']', '>', '}']) || before.contains("${"),
        "." | ".." => true,
        // Compiler options such as `-I`, and environment variables.
        component => {
            component.starts_with(['~', '-'])
                || component.ends_with('%')
                || component.strip_prefix('$').is_some_and(|name| name.starts_with(char::is_uppercase))
        }
    }
}

fn get_first_component(text: &str) -> &str {
    &text[..text.find(|character| !is_component_character(character)).unwrap_or(text.len())]
}

fn has_file_extension(component: &str) -> bool {
    let Some((_, extension)) = component.trim_end_matches('.').rsplit_once('.') else { return false };
    FILE_EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Replaces everything from `start` to the last separator, and what follows it too unless that is a file name.
fn mask_directories(text: &str, start: usize) -> String {
    let prefix = text[..start].trim_end_matches(MASK);
    let tail = text.rsplit(is_separator).next().unwrap_or("");
    if has_file_extension(get_first_component(tail)) {
        format!("{prefix}{MASK}/{tail}")
    } else {
        format!("{prefix}{MASK}")
    }
}
