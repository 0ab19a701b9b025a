//! What a panel is given.

use std::sync::Arc;

use super::memo::MemoJobs;
use crate::app::{AppState, Command, Project, ViewCommand};
use crate::scene::Theme;
use crate::workspace::metrics::FunctionMetrics;
use crate::workspace::view::DisplayedView;

/// The state that a panel reads, and the list that it adds its commands to.
pub struct PanelContext<'a> {
    pub state: &'a AppState,
    pub project: &'a Project,
    pub displayed: &'a DisplayedView,
    pub theme: &'a Theme,
    pub jobs: &'a MemoJobs,
    /// They are applied once all panels are drawn.
    pub commands: &'a mut Vec<Command>,
}

impl<'a> PanelContext<'a> {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    /// The costs of the displayed function. If they have not been computed, it asks for them.
    pub fn get_metrics(&mut self) -> Option<&'a Arc<FunctionMetrics>> {
        if self.project.view.lacks_metrics() {
            self.send(ViewCommand::LoadMetrics);
        }
        self.displayed.metrics.as_ref()
    }
}
