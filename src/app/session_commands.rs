//! Carries out a `SessionCommand`.

use anyhow::ensure;
use rustc_hash::FxHashSet;

use super::command::SessionCommand;
use super::match_editor::{LinkEnd, list_unlinks};
use super::project::Project;
use crate::ir::Op;
use crate::workspace::session::{Link, OpRef, Probe};
use crate::workspace::view::NavigationTarget;

impl Project {
    pub(super) fn apply_session_command(&mut self, command: SessionCommand) -> anyhow::Result<()> {
        let session = &mut self.store.session;
        match command {
            SessionCommand::AddProbe => self.add_probe()?,
            SessionCommand::RemoveProbe(index) => {
                if index < session.probes.len() {
                    session.probes.remove(index);
                    self.probes.remove(index);
                    self.view.invalidate_highlights();
                }
            }
            SessionCommand::RenameProbe(index, name) => {
                if let Some(probe) = session.probes.get_mut(index) {
                    probe.name = name;
                    self.view.invalidate_highlights();
                }
            }
            SessionCommand::AddView => self.add_view()?,
            SessionCommand::RemoveView(index) => {
                if index < session.views.len() {
                    session.views.remove(index);
                }
            }
            SessionCommand::RenameView(index, name) => {
                if let Some(view) = session.views.get_mut(index) {
                    view.name = name;
                }
            }
            SessionCommand::SetCaption(index, caption) => {
                if let Some(view) = session.views.get_mut(index) {
                    view.caption = caption;
                }
            }
            SessionCommand::SwapViews(first, second) => {
                if first.max(second) < session.views.len() {
                    session.views.swap(first, second);
                    self.presentation.slide = None;
                }
            }
            SessionCommand::SetNotes(notes) => session.notes = notes,
            SessionCommand::Link => self.add_link_end()?,
            SessionCommand::Unlink => {
                let links = list_unlinks(self.view.displayed(), &self.timeline, &self.store)?;
                self.add_links(links, "Unlinked.");
            }
            SessionCommand::UndoLink => {
                if let Some(links) = self.match_editor.undo_stack.pop() {
                    session.links = links;
                    self.apply_links();
                    self.cursor.message = Some("Undone.".to_owned());
                }
            }
        }
        Ok(())
    }

    /// References to the selected ops. The body of an opaque op is left out if that op is selected too.
    fn list_selected_ops(&self) -> anyhow::Result<Vec<OpRef>> {
        let displayed = self.view.displayed();
        let document = displayed.document();
        let ops = displayed.selection.list_ops(&displayed.view.subject.hierarchy);
        ensure!(!ops.is_empty(), "Select an op first.");
        let selected: FxHashSet<Op> = ops.iter().copied().collect();
        let is_outermost = |&op: &Op| document.whole(op) == op || !selected.contains(&document.whole(op));
        Ok(ops.into_iter().filter(is_outermost).map(|op| OpRef::to(&document.module, op)).collect())
    }

    /// Sets a probe on the selection, and makes the view follow it.
    fn add_probe(&mut self) -> anyhow::Result<()> {
        let ops = self.list_selected_ops()?;
        let displayed = self.view.displayed();
        let graph = &displayed.built.graph;
        let node = displayed.selection.get_primary().and_then(|item| graph.node_of(item));
        let name = node.map_or("probe".into(), |node| graph.title(node)).into_owned();
        let at = self.store.get_dump(displayed.view.snapshot.find_index(&self.timeline)?);
        let index = self.store.session.probes.len();
        let color = self.store.session.next_color();
        self.store.session.probes.push(Probe { name, color, at, ops });
        self.probes.trace(index, &self.store, &self.timeline, &self.executor);
        self.probes.followed = Some(index);
        Ok(())
    }

    fn add_view(&mut self) -> anyhow::Result<()> {
        let displayed = self.view.displayed();
        let index = displayed.view.snapshot.find_index(&self.timeline)?;
        let function = displayed.view.function().title(&displayed.document().module);
        let name = format!("{function} {}", self.timeline.get_cause_step(index).pass()).trim_end().to_owned();
        let view = displayed.to_named_view(name, self.store.get_dump(index), self.view.camera.target);
        self.store.session.views.push(view);
        Ok(())
    }

    fn add_link_end(&mut self) -> anyhow::Result<()> {
        let snapshot = self.view.displayed().view.snapshot.find_index(&self.timeline)?;
        let end = LinkEnd { snapshot, ops: self.list_selected_ops()? };
        if !self.match_editor.add_end(end, &self.timeline, self.cursor.baseline.is_some(), &self.executor)? {
            self.cursor.message = Some(
                "Now go to the snapshot before or after, select the op to link it to, and link again."
                    .to_owned(),
            );
        }
        Ok(())
    }

    pub(super) fn add_links(&mut self, links: Vec<Link>, message: &str) {
        self.match_editor.undo_stack.push(self.store.session.links.clone());
        self.store.session.links.extend(links);
        self.apply_links();
        self.cursor.message = Some(message.to_owned());
    }

    /// Matches again with the session's links.
    pub(super) fn apply_links(&mut self) {
        self.timeline.set_corrections(self.store.list_corrections());
        self.prefetcher.reset_summaries();
        self.presentation.take_prepared();
        self.probes.trace(0, &self.store, &self.timeline, &self.executor);
        self.go_to(self.get_current_snapshot(), NavigationTarget::Same);
    }
}
