//! The part of `weir bench` that times steps through a series, as the window takes them.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};

use crate::app::{AppConfig, AppState, Command, OpenRequest, PrefetchOptions, Project, TimelineCommand};
use crate::matching::Direction;
use crate::render::Offscreen;
use crate::scene::{FrameParams, Theme};
use crate::task::ThreadExecutor;
use crate::workspace::open::StartPosition;
use crate::workspace::timeline::Timeline;
use crate::workspace::view::Options;

const MAX_STEPS: usize = 100;
/// How long to wait for a job's wake-up before the state is checked anyway.
const WAKE_TIMEOUT: Duration = Duration::from_millis(100);

/// Opens the inputs of `timeline` again, and measures each step from the command to the complete frame. With
/// `is_prefetched`, it waits between steps for as long as the next is being prepared.
pub fn measure_steps(
    timeline: &Timeline,
    view_options: Options,
    is_prefetched: bool,
    target: &mut Offscreen,
) -> anyhow::Result<Vec<Duration>> {
    let (sender, wake_ups) = channel();
    let executor = Arc::new(ThreadExecutor::new(move || _ = sender.send(())));
    let mut state = AppState::new(AppConfig {
        profiles: timeline.profiles().clone(),
        view_options,
        prefetch: PrefetchOptions { summaries: false, next_snapshot: is_prefetched },
        ..AppConfig::new(executor, timeline.file_system().clone())
    });
    state.apply_command(Command::SetViewportSize(target.size()));
    state.open(OpenRequest {
        paths: timeline.paths().to_vec(),
        start: StartPosition::Snapshot("0".to_owned()),
        program: timeline.options().program.clone(),
        ..OpenRequest::default()
    });
    let mut durations = Vec::new();
    while durations.len() < MAX_STEPS {
        let is_working = |state: &AppState| {
            state.is_busy() || state.project.as_ref().is_some_and(|project| project.prefetcher.is_running())
        };
        wait_while(&mut state, &wake_ups, is_working);
        let Some(start_index) = state.project.as_ref().map(Project::get_current_snapshot) else {
            bail!(state.notices.list_texts().collect::<Vec<_>>().join("\n"));
        };
        let start_time = Instant::now();
        state.apply_command(TimelineCommand::SkipToChange(Direction::Forward).into());
        wait_while(&mut state, &wake_ups, AppState::is_busy);
        let view = &state.project.as_ref().context("nothing is open")?.view;
        let displayed = view.displayed();
        if displayed.view.snapshot.index == start_index {
            break;
        }
        let frame = FrameParams::new(
            &displayed.built.scene,
            &displayed.highlights,
            &Theme::DARK,
            view.camera.target.to_transform(),
        );
        target.draw(&frame, &frame.build_display_list(&displayed.built.graph))?;
        durations.push(start_time.elapsed());
    }
    Ok(durations)
}

fn wait_while(state: &mut AppState, wake_ups: &Receiver<()>, condition: impl Fn(&AppState) -> bool) {
    state.update(1.0);
    while condition(state) {
        _ = wake_ups.recv_timeout(WAKE_TIMEOUT);
        state.update(1.0);
    }
}
