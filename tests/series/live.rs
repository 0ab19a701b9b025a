//! Logs that are still being written.

use std::io::Write;

use weir::input::{ByteSource, NativeFileSystem};
use weir::ir::Progress;
use weir::profile::Profiles;
use weir::workspace::timeline::{OpenOptions, Timeline};

use crate::{fingerprints, log_text, open, open_bytes};

fn make_live_options() -> OpenOptions {
    OpenOptions { is_live: true, ..OpenOptions::new(Profiles::builtin()) }
}

#[test]
fn a_growing_file_extends_the_timeline() {
    let (text, progress) = (log_text("small.after-all"), Progress::default());
    let (mut file, mut rng) = (tempfile::NamedTempFile::new().unwrap(), fastrand::Rng::with_seed(2));
    let (start, mut rest) = text.as_bytes().split_at(300);
    file.write_all(start).unwrap();
    let mut timeline = open(&[file.path().into()]);
    while !rest.is_empty() {
        assert!(timeline.refreshed(&progress).unwrap().is_none());
        _ = timeline.summary(timeline.steps().len() - 1);
        file.write_all(rest.split_off(..rng.usize(1..700).min(rest.len())).unwrap()).unwrap();
        timeline = timeline.refreshed(&progress).unwrap().unwrap();
    }
    let whole = open_bytes(text);
    assert_eq!(
        (fingerprints(&timeline), timeline.inputs()[0].hash),
        (fingerprints(&whole), whole.inputs()[0].hash)
    );
    assert_eq!(timeline.text(0).unwrap(), whole.text(0).unwrap());
    assert_eq!(timeline.document(0).unwrap().module.text(), whole.text(0).unwrap());

    file.as_file().set_len(100).unwrap();
    assert!(timeline.refreshed(&progress).is_err_and(|error| error.to_string().contains("rewritten")));
}

#[test]
fn a_pipe_opens_before_it_closes() {
    let (text, progress) = (log_text("small.after-all"), Progress::default());
    let (reader, mut writer) = std::io::pipe().unwrap();
    let (start, rest) = text.as_bytes().split_at(text.find("linalg.matmul").unwrap());
    writer.write_all(start).unwrap();
    let mut timeline = Timeline::from_source(
        ByteSource::from_stream(&NativeFileSystem, "pipe", reader),
        &make_live_options(),
        &progress,
    )
    .unwrap();
    assert!(
        timeline.is_streaming()
            && timeline.steps().len() <= 4
            && timeline.steps().iter().all(|step| !step.cut)
    );

    writer.write_all(rest).unwrap();
    drop(writer);
    while timeline.is_streaming() {
        timeline = timeline.refreshed(&progress).unwrap().unwrap_or(timeline);
    }
    assert_eq!(fingerprints(&timeline), fingerprints(&open_bytes(text)));
}

#[test]
fn waiting_for_a_pipe_can_be_cancelled() {
    let ((reader, _writer), progress) = (std::io::pipe().unwrap(), Progress::default());
    progress.cancel();
    let outcome = Timeline::from_source(
        ByteSource::from_stream(&NativeFileSystem, "pipe", reader),
        &make_live_options(),
        &progress,
    );
    assert!(outcome.is_err_and(|error| error.to_string().contains("cancelled")));
}
