//! Helpers for all test binaries.

#![allow(dead_code, reason = "each test binary uses some of them")]

pub mod views;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use weir::input::Source;
use weir::ir::{Module, Op};
use weir::profile::Profiles;

/// What a test needs, or `None` if it is to be skipped for want of it.
pub fn needed<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var_os("WEIR_TEST_EVERYTHING").is_none(), "there is no {what}");
        eprintln!("skipped: there is no {what}");
    }
    found
}

/// The path of a file in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The path of a file in `tests/data`.
pub fn data(path: &str) -> PathBuf {
    repository("tests/data").join(path)
}

/// The text of a file in `tests/data`, decompressed.
pub fn data_text(path: &str) -> String {
    weir::input::read(&data(path)).unwrap().text
}

/// The text of a model in `tests/data/models`, such as `tiny.flow`.
pub fn model_text(name: &str) -> String {
    data_text(&format!("models/{name}.mlir.zst"))
}

/// Reads text that may have faults.
pub fn read_faulty(text: &str) -> Module {
    weir::formats::read(Source::new("test.mlir", text)).unwrap()
}

/// Reads text that must have none.
#[track_caller]
pub fn read(text: &str) -> Module {
    let module = read_faulty(text);
    assert_eq!(module.diagnostics(), []);
    module
}

/// The first op with this name.
#[track_caller]
pub fn op_named(module: &Module, name: &str) -> Op {
    module.ops().find(|&op| module.name(op) == name).expect(name)
}

/// Asks a module everything, and checks that its parts agree with each other.
pub fn verify(module: &Module) {
    let meanings = Profiles::builtin().apply(module);
    for diagnostic in module.diagnostics().iter().take(3) {
        assert!(diagnostic.render(module).contains(&format!(":{}:", diagnostic.line)));
    }
    module.whole_fingerprint();
    for op in module.ops() {
        assert!(module.parent(op).is_none_or(|parent| module.contains(parent, op)));
        assert!(module.op_at_line(module.line(op)).is_some_and(|first| first <= op));
        _ = (module.callee(op), meanings.detail(module, op), meanings.effects(module, op));
        _ = module.loc(op).map(|loc| module.loc_text(loc));
        for (index, &value) in module.operands(op).iter().enumerate() {
            assert!(module.users(value).iter().any(|user| (user.op, user.index as usize) == (op, index)));
            _ = (module.value_name(value), meanings.type_of(module, value));
        }
        let blocks = module.regions(op).iter().flat_map(|&region| module.blocks(region));
        assert!(blocks.flat_map(|&block| module.block_ops(block)).eq(module.children(op)));
    }
}

/// The `weir` binary, kept away from the config folder of whoever runs the tests.
pub fn weir() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_weir"));
    let nowhere = Path::new(env!("CARGO_TARGET_TMPDIR")).join("no-config");
    command.env("XDG_CONFIG_HOME", &nowhere).env("XDG_STATE_HOME", &nowhere).env("APPDATA", &nowhere);
    command
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Runs a command to its end, with these bytes as standard input.
    pub fn of(command: &mut Command, stdin: impl AsRef<[u8]>) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that fails early closes its input unread.
        _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// The JSON that a successful run printed.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// Asserts that the run ended in trouble, with a message that holds `cause`.
    #[track_caller]
    pub fn assert_trouble(&self, cause: &str) {
        assert!(self.status == 2 && self.stderr.contains(cause), "expected {cause:?} in {self:?}");
    }
}
