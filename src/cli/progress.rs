//! A progress bar on standard error, for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::ir::Progress;

/// Work that is done sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(80);

/// Runs `work`, and shows its progress if standard error is a terminal.
pub fn with_bar<T>(title: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    if !std::io::stderr().is_terminal() {
        return work(progress);
    }
    std::thread::scope(|scope| {
        let (_running, done) = channel::<()>();
        scope.spawn(move || {
            let mut bar = None;
            while done.recv_timeout(if bar.is_some() { TICK } else { PATIENCE })
                == Err(RecvTimeoutError::Timeout)
            {
                let bar = bar.get_or_insert_with(|| {
                    let style = ProgressStyle::with_template("{msg} {bar:30} {pos:>3}% {elapsed}")
                        .expect("it is valid");
                    ProgressBar::new(100).with_style(style).with_message(title)
                });
                bar.set_position((progress.fraction() * 100.0) as u64);
            }
            bar.inspect(ProgressBar::finish_and_clear);
        });
        work(progress)
    })
}

/// Runs `work` for each of some snapshots on all cores. They are taken in order, so that the
/// threads work on neighbours and share what is cached.
pub fn for_snapshots<T: Send>(
    title: &'static str,
    snapshots: &[usize],
    work: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let done = AtomicUsize::new(0);
    let mut results: Vec<_> = with_bar(title, |progress| {
        let counted = |&index: &usize| {
            let result = work(index);
            progress.set(done.fetch_add(1, Ordering::Relaxed) as f32 / snapshots.len() as f32);
            (index, result)
        };
        snapshots.iter().par_bridge().map(counted).collect()
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
