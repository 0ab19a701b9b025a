//! Closed pipes, full disks, inputs past the limits, and panics.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::mpsc::channel;
use std::time::Duration;

use rayon::prelude::*;
use weir::input::{Error, FileSystem, MAX_BYTES, NativeFileSystem, Source};
use weir::task::{Cancellation, Executor, Job, TaskKind, ThreadExecutor};

use crate::common::{Outcome, data, weir};

/// The exit status and the standard error of a command on two models.
fn run_into(stdout: impl Into<Stdio>, command: &str) -> (Option<i32>, String) {
    let models = ["tiny.llvm", "tiny.vm"].map(|name| data(&format!("models/{name}.mlir.zst")));
    let output = weir().arg(command).args(models).stdout(stdout).output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn entries(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}

#[test]
fn a_closed_pipe_ends_quietly_with_the_same_status() {
    for (command, status) in [("ops", 0), ("passes", 0), ("diff", 1)] {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(run_into(writer, command), (Some(status), String::new()), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_named() {
    let (status, message) = run_into(File::options().write(true).open("/dev/full").unwrap(), "ops");
    assert!(status == Some(2) && message.contains("standard output: No space left"), "{message}");
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("notes.json");
    NativeFileSystem.write_file(&path, Box::new(|out| Ok(out.write_all(b"old")?))).unwrap();
    let outcome = NativeFileSystem.write_file(
        &path,
        Box::new(|out| {
            out.write_all(&[0; 1 << 20])?;
            Err(std::io::Error::from(std::io::ErrorKind::StorageFull).into())
        }),
    );
    assert!(outcome.unwrap_err().to_string().contains("notes.json"));
    assert_eq!((fs::read(&path).unwrap(), entries(folder.path())), (b"old".into(), 1));
}

#[test]
#[cfg(unix)]
fn a_file_that_is_written_again_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    File::create(&file).unwrap().set_permissions(PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&file, &link).unwrap();
    NativeFileSystem.write_file(&link, Box::new(|out| Ok(out.write_all(b"new")?))).unwrap();
    assert_eq!(
        (fs::read(&file).unwrap(), file.metadata().unwrap().permissions().mode() & 0o777),
        (b"new".into(), 0o600)
    );
    assert!(link.is_symlink() && entries(folder.path()) == 2);
}

#[test]
#[cfg(unix)]
fn a_temporary_folder_that_cannot_hold_a_pipe_is_named() {
    let mut command = weir();
    command.env("TMPDIR", data("missing")).args(["stats", "-"]);
    Outcome::of(&mut command, vec![b' '; 21 << 20]).assert_trouble("cannot hold it");
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_past_the_limit_is_refused_in_less_memory_than_it_would_take() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(2 * MAX_BYTES).unwrap();
    let mut capped = std::process::Command::new("sh");
    capped
        .args(["-c", "ulimit -v 500000 && exec \"$0\" stats \"$1\""])
        .arg(weir().get_program())
        .arg(file.path());
    Outcome::of(&mut capped, "").assert_trouble("more than 1024 MiB");
}

#[test]
fn an_archive_past_the_limit_and_a_flood_of_lines_are_refused() {
    let megabyte = zstd::encode_all(&vec![b' '; 1 << 20][..], 1).unwrap();
    assert!(matches!(Source::from_bytes("f", megabyte.repeat(1025)), Err(Error::TooLarge { .. })));
    let refusal =
        weir::formats::read(Source::new("f", "t.a".to_owned() + &"\n".repeat(30_000_001))).unwrap_err();
    assert_eq!(refusal.to_string(), "f:30000001: there are more than 30000000 lines");
}

#[test]
fn a_panic_in_a_worker_comes_after_the_results_as_an_error() {
    let (sender, wakeups) = channel();
    let executor: Arc<dyn Executor> = Arc::new(ThreadExecutor::new(move || _ = sender.send(())));
    let mut job = Job::spawn_stream(&executor, TaskKind::Compute, Cancellation::default(), |context| {
        context.send(7);
        (0..100).into_par_iter().for_each(|index| assert!(index != 60, "sixty"));
        Ok(())
    });
    let mut results = Vec::new();
    while results.len() < 2 {
        wakeups.recv_timeout(Duration::from_secs(60)).unwrap();
        while let Some(result) = job.poll() {
            results.push(result.map_err(|error| error.to_string()));
        }
    }
    assert_eq!(results, [Ok(7), Err("weir has a bug, and could not finish: sixty".into())]);
}
