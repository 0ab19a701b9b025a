//! Follows a session's probe through a timeline.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, ensure};

use super::session::{Probe, SessionStore};
use super::timeline::{Stop, Timeline};
use crate::analysis::Document;
use crate::ir::{Op, Progress};
use crate::matching::{self, Direction, Lineage, Overrides};
use crate::scene::Color;

/// A probe's ops, by the index of each snapshot that has any.
pub type ProbeStops = BTreeMap<usize, Vec<Op>>;

/// A probe as the graph shows it.
#[derive(Clone)]
pub struct ProbeOverlay {
    /// The label on its ops.
    pub name: String,
    /// The colour of that label.
    pub color: Color,
    /// Its ops.
    pub stops: Arc<ProbeStops>,
}

impl ProbeOverlay {
    /// The overlay of `probe` at `stops`.
    pub fn new(probe: &Probe, stops: Arc<ProbeStops>) -> Self {
        Self { name: probe.name.clone(), color: Color::rgb(probe.color), stops }
    }
}

/// Follows every probe of a session through the whole timeline. A probe that cannot be found adds to `warnings`.
pub fn trace_probes(
    timeline: &Timeline,
    store: &SessionStore,
    warnings: &mut Vec<String>,
    progress: &Progress,
) -> Vec<ProbeOverlay> {
    let mut overlays = Vec::new();
    for probe in &store.session.probes {
        let mut stops = ProbeStops::new();
        match ProbeOrigin::locate(timeline, probe, store.find_step(probe.at), None, progress) {
            Ok(origin) => origin.trace(timeline, progress, |stop| _ = stops.insert(stop.snapshot, stop.ops)),
            Err(error) => warnings.push(format!("{error:#}")),
        }
        overlays.push(ProbeOverlay::new(probe, stops.into()));
    }
    overlays
}

/// The ops on which a probe is set.
#[derive(Clone)]
pub struct ProbeOrigin {
    /// The index of the snapshot.
    pub snapshot: usize,
    /// The snapshot.
    pub document: Arc<Document>,
    /// The ops.
    pub ops: Vec<Op>,
    /// The text has changed, so the lines that the session has for the ops are out of date.
    pub has_moved: bool,
}

impl ProbeOrigin {
    /// Finds a probe's ops in `snapshot`. If the text has changed since `previous`, they are found by matching and not
    /// by line.
    pub fn locate(
        timeline: &Timeline,
        probe: &Probe,
        snapshot: Option<usize>,
        previous: Option<&Self>,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        let describe_failure =
            || format!("Cannot find the ops of the probe “{}”. The session keeps the probe.", probe.name);
        let snapshot = snapshot.with_context(describe_failure)?;
        // Matching against half a dump would move the probe off its ops for good.
        let was_complete = previous.is_some_and(|previous| previous.document.module.diagnostics().is_empty());
        ensure!(!(was_complete && timeline.steps()[snapshot].cut), describe_failure());
        let document = timeline.document_with(snapshot, progress).with_context(describe_failure)?;
        let outdated = previous.filter(|previous| previous.document.module.text() != document.module.text());
        let ops: Vec<Op> = match outdated {
            Some(previous) => {
                let overrides = Overrides::default();
                let matched = matching::compare_with(
                    &previous.document,
                    &document,
                    &overrides,
                    progress.cancellation(),
                )?;
                matching::follow(&matched, &previous.ops, Direction::Forward).0
            }
            None => probe.ops.iter().filter_map(|op| op.find(&document.module)).collect(),
        };
        ensure!(!ops.is_empty(), describe_failure());
        Ok(Self { snapshot, document, ops, has_moved: outdated.is_some() })
    }

    /// Calls `on_stop` for the origin, then for each later snapshot, then for each earlier one. A direction ends at a
    /// snapshot that cannot be read.
    pub fn trace(&self, timeline: &Timeline, progress: &Progress, mut on_stop: impl FnMut(Stop)) {
        on_stop(Stop {
            snapshot: self.snapshot,
            ops: self.ops.clone(),
            lineage: Lineage::new(&self.ops),
            step: self.snapshot,
            ..Stop::default()
        });
        for direction in [Direction::Forward, Direction::Backward] {
            for stop in
                timeline.trail_with(self.snapshot, &self.ops, direction, progress).map_while(Result::ok)
            {
                on_stop(stop);
            }
        }
    }
}
