//! Names the kinds of file that users bring and no reader takes.

/// How much of the start of a file is looked at.
const HEAD_BYTES: usize = 4096;

const SOLVER: &str =
    "a Caffe solver file, which holds training settings and no graph; open the network it names";
const BITCODE: &str = "LLVM bitcode; `llvm-dis` converts it to text";

/// Starts of lines that no reader takes, and what they are a sign of.
const SIGNS: &[(&[&str], &str)] = &[
    (&["HloModule "], "XLA HLO text; weir reads StableHLO, which `hlo-translate --hlo-to-mlir` makes of it"),
    (&["base_lr:", "max_iter:", "lr_policy:", "train_net:", "net:"], SOLVER),
];

/// What a text is, as the end of a sentence, if it is certainly not MLIR.
pub(super) fn describe(text: &[u8]) -> Option<&'static str> {
    let head = &text[..text.len().min(HEAD_BYTES)];
    // A tenth of the bytes of a binary file are control characters; text has a stray one at most.
    let controls = head.iter().filter(|byte| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte));
    if controls.count() > head.len() / 50
        || head.starts_with("ML\u{FFFD}R".as_bytes())
        || head.starts_with(br"ML\EFR")
    {
        return Some(describe_binary(head));
    }
    let sign = |line: &[u8]| {
        SIGNS.iter().find(|(starts, _)| starts.iter().any(|start| line.starts_with(start.as_bytes())))
    };
    head.split(|byte| b"\r\n".contains(byte)).find_map(sign).map(|&(_, kind)| kind)
}

/// What a binary file that no reader takes is, as the end of a sentence.
pub(super) fn describe_binary(bytes: &[u8]) -> &'static str {
    match bytes {
        [b'B', b'C', 0xC0, 0xDE, ..] | [0xDE, 0xC0, 0x17, 0x0B, ..] => BITCODE,
        // In a file that was taken for text, the bytes that are not UTF-8 are escaped, or replaced by U+FFFD.
        [b'B', b'C', b'\\' | 0xEF, ..] => BITCODE,
        [b'M', b'L', b'\\' | 0xEF, ..] => "MLIR bytecode that is cut short or was saved as text",
        [0x03, 0x02, 0x23, 0x07, ..] => "a SPIR-V binary that is cut short in its header",
        [0x08, ..] => "binary protobuf, probably an ONNX model; `iree-import-onnx` converts it to MLIR",
        [0x0A, ..] => {
            "binary protobuf, such as a .caffemodel, which holds weights; open the network's .prototxt"
        }
        _ => "a binary file of no kind that weir reads",
    }
}
