//! Follows the session's probes through the timeline in the background.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::ir::Progress;
use crate::matching::Event;
use crate::task::{Cancellation, Executor, Job, TaskKind};
use crate::workspace::probes::{ProbeOrigin, ProbeOverlay, ProbeStops};
use crate::workspace::session::{OpRef, Probe, SessionStore};
use crate::workspace::timeline::{Stop, Timeline};

enum TraceResult {
    Origin(ProbeOrigin),
    Stop(Stop),
}

/// Where a probe goes, as far as that has been computed.
#[derive(Default)]
pub struct ProbeTrail {
    /// Its ops in each snapshot that has any.
    pub stops: Arc<ProbeStops>,
    /// What happened to them, by step.
    pub events: BTreeMap<usize, Vec<Event>>,
    origin: Option<ProbeOrigin>,
    job: Job<TraceResult>,
}

impl ProbeTrail {
    /// Whether it is still being computed.
    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }
}

/// What [`ProbeSet::poll`] has taken in.
#[derive(Default)]
pub struct ProbeChanges {
    /// The snapshots that have gained a stop.
    pub snapshots: Vec<usize>,
    pub errors: Vec<anyhow::Error>,
}

/// A trail for each of the session's probes, in the same order.
#[derive(Default)]
pub struct ProbeSet {
    /// The trails.
    pub trails: Vec<ProbeTrail>,
    /// The index of the probe that the view follows.
    pub followed: Option<usize>,
}

impl ProbeSet {
    /// Whether any trail is still being computed.
    pub fn is_running(&self) -> bool {
        self.trails.iter().any(ProbeTrail::is_running)
    }

    pub(super) fn list_overlays(&self, probes: &[Probe]) -> Vec<ProbeOverlay> {
        probes
            .iter()
            .zip(&self.trails)
            .map(|(probe, trail)| ProbeOverlay::new(probe, trail.stops.clone()))
            .collect()
    }

    pub(super) fn get_followed_stops(&self) -> Option<Arc<ProbeStops>> {
        Some(self.trails[self.followed?].stops.clone())
    }

    pub(super) fn remove(&mut self, index: usize) {
        self.trails.remove(index);
        self.followed = match self.followed {
            Some(followed) if followed == index => None,
            Some(followed) if followed > index => Some(followed - 1),
            followed => followed,
        };
    }

    /// Starts the trails of the probes from `first_index` on, replacing those that they have.
    pub(super) fn trace(
        &mut self,
        first_index: usize,
        store: &SessionStore,
        timeline: &Arc<Timeline>,
        executor: &Arc<dyn Executor>,
    ) {
        self.trails.resize_with(store.session.probes.len(), ProbeTrail::default);
        for (trail, probe) in self.trails.iter_mut().zip(&store.session.probes).skip(first_index) {
            let timeline = timeline.clone();
            let probe = probe.clone();
            let snapshot = store.find_step(probe.at);
            let previous = trail.origin.clone();
            let job =
                Job::spawn_stream(executor, TaskKind::Blocking, Cancellation::default(), move |context| {
                    let progress = Progress::new(context.cancellation());
                    let origin =
                        ProbeOrigin::locate(&timeline, &probe, snapshot, previous.as_ref(), &progress)?;
                    context.send(TraceResult::Origin(origin.clone()));
                    origin.trace(&timeline, &progress, |stop| context.send(TraceResult::Stop(stop)));
                    Ok(())
                });
            *trail = ProbeTrail { job, origin: trail.origin.take(), ..ProbeTrail::default() };
        }
    }

    /// Takes the jobs' results. A probe whose text has been rewritten gets the new lines of its ops.
    pub(super) fn poll(&mut self, probes: &mut [Probe]) -> ProbeChanges {
        let mut changes = ProbeChanges::default();
        for (trail, probe) in self.trails.iter_mut().zip(probes) {
            while let Some(result) = trail.job.poll() {
                match result {
                    Ok(TraceResult::Origin(origin)) => {
                        if origin.has_moved {
                            probe.ops =
                                origin.ops.iter().map(|&op| OpRef::to(&origin.document.module, op)).collect();
                        }
                        trail.origin = Some(origin);
                    }
                    Ok(TraceResult::Stop(Stop { snapshot, ops, step, events, .. })) => {
                        changes.snapshots.push(snapshot);
                        Arc::make_mut(&mut trail.stops).insert(snapshot, ops);
                        if !events.is_empty() {
                            trail.events.insert(step, events);
                        }
                    }
                    Err(error) => changes.errors.push(error),
                }
            }
        }
        changes
    }
}
