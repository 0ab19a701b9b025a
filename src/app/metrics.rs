//! Computes the costs of the displayed function, once something needs them.

use std::sync::Arc;

use crate::task::{Executor, Job, TaskKind};
use crate::workspace::attachments::Attachments;
use crate::workspace::metrics::{FunctionMetrics, MetricsInput};
use crate::workspace::view::DisplayedView;

/// The work on the metrics of the displayed function.
#[derive(Default)]
pub struct MetricsState {
    /// Whether a panel has asked for them.
    is_requested: bool,
    /// Whether a job was started. After a failure it stays set, so that they are not tried on every frame.
    is_started: bool,
    job: Job<FunctionMetrics>,
    /// Earlier metrics, whose costs hold for the whole of their document.
    cached: Option<Arc<FunctionMetrics>>,
}

impl MetricsState {
    pub fn is_requested(&self) -> bool {
        self.is_requested
    }

    pub fn is_running(&self) -> bool {
        self.job.is_running()
    }

    pub fn request(&mut self) {
        self.is_requested = true;
    }

    /// Forgets the request, because the function or the attachments have changed.
    pub fn reset(&mut self, outdated: Option<Arc<FunctionMetrics>>) {
        *self = Self { cached: outdated.or(self.cached.take()), ..Self::default() };
    }

    /// Starts the job if the metrics are missing from `displayed`, and a panel or the heat needs them.
    pub fn start_if_needed(
        &mut self,
        displayed: &DisplayedView,
        attachments: &Attachments,
        executor: &Arc<dyn Executor>,
    ) {
        if displayed.metrics.is_some() || self.is_started || !self.is_requested && displayed.heat.is_none() {
            return;
        }
        self.is_started = true;
        let view = &displayed.view;
        let subject = view.subject.clone();
        let snapshot_key = view.snapshot.content_key;
        let attachments = attachments.clone();
        let cached = self.cached.take();
        self.job = Job::spawn(executor, TaskKind::Compute, move |_| {
            let input = MetricsInput { subject: &subject, snapshot_key, attachments: &attachments };
            Ok(FunctionMetrics::compute(&input, cached.as_deref()))
        });
    }

    pub fn poll(&mut self) -> Option<anyhow::Result<FunctionMetrics>> {
        self.job.poll_once()
    }
}
