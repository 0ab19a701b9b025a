//! The query in the search box, and its hits.

use std::sync::Arc;

use crate::analysis::hierarchy::Item;
use crate::analysis::{Document, Query};
use crate::matching::Direction;
use crate::task::{Executor, Job, TaskKind};

/// A query and its hits in every function of the displayed document.
#[derive(Default)]
pub struct SearchState {
    /// The query as it was typed.
    pub text: String,
    /// Why the text is not a query.
    pub error: Option<String>,
    /// Ops in text order, then arguments.
    pub hits: Arc<[Item]>,
    /// The index of the hit that was last gone to.
    pub current: Option<usize>,
    /// A step that was asked for before the hits had arrived.
    pub(super) pending_step: Option<Direction>,
    job: Job<Vec<Item>>,
}

impl SearchState {
    pub(super) fn is_running(&self) -> bool {
        self.job.is_running()
    }

    /// Starts to search `document` for `text`. The earlier hits stay until the new ones arrive.
    pub(super) fn start(&mut self, text: String, document: &Arc<Document>, executor: &Arc<dyn Executor>) {
        match text.parse::<Query>() {
            Ok(query) => {
                let document = document.clone();
                self.error = None;
                self.job = Job::spawn(executor, TaskKind::Compute, move |cancellation| {
                    Ok(query.find_items(&document, cancellation)?)
                });
            }
            Err(error) => self.error = Some(error.to_string()),
        }
        self.text = text;
    }

    /// Discards the hits, which belong to another document, and searches `document`.
    pub(super) fn restart(&mut self, document: &Arc<Document>, executor: &Arc<dyn Executor>) {
        let text = std::mem::take(self).text;
        if !text.is_empty() {
            self.start(text, document, executor);
        }
    }

    /// Takes the job's result. Returns whether the hits have changed.
    pub(super) fn poll(&mut self) -> anyhow::Result<bool> {
        let Some(hits) = self.job.poll_once() else { return Ok(false) };
        self.hits = hits?.into();
        self.current = None;
        Ok(true)
    }
}
