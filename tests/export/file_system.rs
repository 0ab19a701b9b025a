//! How `NativeFileSystem::write_file`, which writes every export, treats what is at the output path.

use std::fs;
use std::path::Path;

use weir::input::{FileSystem, NativeFileSystem};

fn write_text(path: &Path, text: &str) -> anyhow::Result<()> {
    NativeFileSystem.write_file(path, Box::new(|out| Ok(out.write_all(text.as_bytes())?)))
}

#[test]
fn a_read_only_file_is_refused() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("graph.svg");
    fs::write(&path, "old").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();

    let message = format!("{:#}", write_text(&path, "new").unwrap_err());
    assert_eq!(message, format!("cannot write {}: the file is read-only", path.display()));
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_dangling_symbolic_link_is_written_through() {
    let directory = tempfile::tempdir().unwrap();
    fs::create_dir(directory.path().join("reports")).unwrap();
    let link = directory.path().join("latest.svg");
    std::os::unix::fs::symlink("reports/graph.svg", &link).unwrap();

    write_text(&link, "new").unwrap();
    assert_eq!(link.read_link().unwrap(), Path::new("reports/graph.svg"));
    assert_eq!(fs::read_to_string(directory.path().join("reports/graph.svg")).unwrap(), "new");
}
