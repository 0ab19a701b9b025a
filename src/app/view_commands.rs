//! Carries out a `ViewCommand`.

use std::sync::Arc;

use anyhow::ensure;

use super::command::{ViewCommand, ViewOption};
use super::view_state::{RequestKind, ViewState};
use crate::analysis::Side;
use crate::analysis::hierarchy::Item;
use crate::graph::NodeId;
use crate::ir::Op;
use crate::layout::Direction;
use crate::matching;
use crate::workspace::attachments::Attachments;
use crate::workspace::view::{CameraTarget, FunctionTarget, Selection, View, ViewEdit};

/// The range of a label's length, in characters.
const MIN_LABEL_LENGTH: usize = 4;
const MAX_LABEL_LENGTH: usize = 400;

impl ViewState {
    pub(super) fn apply_command(
        &mut self,
        command: ViewCommand,
        attachments: &Attachments,
    ) -> anyhow::Result<()> {
        let built = self.displayed().built.clone();
        let primary = self.displayed().selection.get_primary();
        match command {
            ViewCommand::Fit => self.camera.target.fit(built.scene.bounds()),
            ViewCommand::FocusSelection => {
                if let Some(rect) = built.get_bounds(&self.displayed().selection.items) {
                    self.camera.target.focus(rect);
                }
            }
            ViewCommand::ActualSize => self.camera.target.camera.zoom = 1.0,
            ViewCommand::Zoom { factor, offset } => self.camera.zoom(factor, offset, built.scene.bounds()),
            ViewCommand::Pan(delta) => self.camera.target.camera = self.camera.target.camera.dragged(delta),
            ViewCommand::Drag(delta) => self.camera.drag(delta),
            ViewCommand::CenterOn(center) => self.camera.target.camera.center = center,
            ViewCommand::Back => self.navigate_history(matching::Direction::Backward),
            ViewCommand::Forward => self.navigate_history(matching::Direction::Forward),
            ViewCommand::Click { point, extends } => self.click(point, extends),
            ViewCommand::SelectArea(area) => self.select_area(area),
            ViewCommand::Select(items) => self.select(items),
            ViewCommand::SelectHits => self.select_hits(),
            ViewCommand::Walk(direction) => self.walk(direction),
            ViewCommand::GoTo(items) => self.go_to(items),
            ViewCommand::StepToHit(direction) => self.step_to_hit(direction),
            ViewCommand::GoToHit(index) => self.go_to_hit(index),
            ViewCommand::ShowFunction(function) => {
                if function != self.displayed().view.function() {
                    self.change_displayed(RequestKind::Jump).show_function(function);
                }
            }
            ViewCommand::Activate(node) => self.activate(node),
            ViewCommand::ActivateSelection => {
                if let Some(node) = primary.and_then(|item| built.graph.node_of(item)) {
                    self.activate(node);
                }
            }
            ViewCommand::CloseParent => self.close_parent(),
            ViewCommand::OpenLevel => {
                self.edit(RequestKind::Edit, ViewEdit::OpenLevel, CameraTarget::Hold(None))
            }
            ViewCommand::CloseLevel => {
                self.edit(RequestKind::Edit, ViewEdit::CloseLevel, CameraTarget::Hold(None))
            }
            ViewCommand::ShowNeighbours => {
                ensure!(primary.is_some(), "Select an op first.");
                let edit = ViewEdit::ShowNeighbours(self.displayed().selection.clone());
                self.edit(RequestKind::Jump, edit, CameraTarget::Initial);
            }
            ViewCommand::ShowPaths => {
                let selected_count = self.displayed().selection.items.len();
                ensure!(selected_count >= 2, "Select two ops first: click one, then Shift-click the other.");
                let edit = ViewEdit::ShowPaths(self.displayed().selection.clone());
                self.edit(RequestKind::Jump, edit, CameraTarget::Initial);
            }
            ViewCommand::GrowSubgraph(item, Side::Upstream) => self.grow_subgraph(item, &[Side::Upstream]),
            ViewCommand::GrowSubgraph(item, Side::Downstream) => {
                self.grow_subgraph(item, &[Side::Downstream])
            }
            ViewCommand::ShrinkSubgraph(item) => self.shrink_subgraph(vec![item]),
            ViewCommand::LeaveSubgraph => self.leave_subgraph(),
            ViewCommand::HideSelection => self.hide_selection(),
            ViewCommand::SetHidden { ops, is_hidden } => self.set_hidden(ops, is_hidden),
            ViewCommand::ShowHidden => self.change_option(false).filter.hidden = Arc::default(),
            ViewCommand::Toggle(option) => self.toggle_option(option),
            ViewCommand::ChangeLabelLength(change) => {
                let length = &mut self.change_option(false).style.labels.length;
                *length = length.saturating_add_signed(change).clamp(MIN_LABEL_LENGTH, MAX_LABEL_LENGTH);
            }
            ViewCommand::SetHeat(heat) => self.set_heat(heat),
            ViewCommand::ToggleHeat(metric) => {
                let is_current = self.displayed().heat.as_ref() == Some(&metric);
                self.set_heat((!is_current).then_some(metric));
            }
            ViewCommand::NextHeat => {
                let heat = self.displayed().heat.as_ref();
                let metrics = attachments.list_metrics(heat);
                let next_index =
                    metrics.iter().position(|metric| Some(metric) == heat).map_or(0, |index| index + 1);
                self.set_heat(metrics.get(next_index).cloned());
            }
            ViewCommand::LoadMetrics => self.request_metrics(),
        }
        Ok(())
    }

    /// Whether the user has switched `option` on.
    pub fn is_enabled(&self, option: ViewOption) -> bool {
        let view = &self.requested().view;
        match option {
            ViewOption::Flat => self.requested().get_function_target().is_flat,
            ViewOption::Aux => view.filter.show_aux,
            ViewOption::Wrap => self.displayed().built.scene.drawing.is_wrapped,
            ViewOption::LeftToRight => view.style.direction == Direction::Right,
            ViewOption::Attributes => view.style.labels.attributes,
            ViewOption::Types => view.style.labels.types,
            ViewOption::OrderEdges => view.filter.order_edges,
            ViewOption::OnlyChanges => view.only_changes,
        }
    }

    fn toggle_option(&mut self, option: ViewOption) {
        let is_enabled = !self.is_enabled(option);
        match option {
            ViewOption::Flat => {
                let request = self.change_request();
                request.function =
                    Some(FunctionTarget { is_flat: is_enabled, ..request.get_function_target() });
            }
            ViewOption::Aux => {
                let filter = &mut self.change_option(false).filter;
                filter.show_aux = is_enabled;
                filter.revealed.clear();
            }
            ViewOption::Wrap => self.change_option(false).wrap = Some(is_enabled),
            ViewOption::LeftToRight => {
                self.change_option(true).style.direction =
                    if is_enabled { Direction::Right } else { Direction::Down };
            }
            ViewOption::Attributes => self.change_option(false).style.labels.attributes = is_enabled,
            ViewOption::Types => self.change_option(false).style.labels.types = is_enabled,
            ViewOption::OrderEdges => self.change_option(false).filter.order_edges = is_enabled,
            ViewOption::OnlyChanges => self.change_option(true).only_changes = is_enabled,
        }
    }

    /// The requested view, for a change that keeps the selection's position on screen. If the change `moves_everything`
    /// and nothing is selected, the camera goes to the first picture.
    fn change_option(&mut self, moves_everything: bool) -> &mut View {
        let request = self.change_request();
        if let CameraTarget::Hold(_) = request.camera {
            request.camera = match request.selection.get_primary() {
                None if moves_everything => CameraTarget::Initial,
                primary => CameraTarget::Hold(primary),
            };
        }
        &mut request.view
    }

    fn edit(&mut self, kind: RequestKind, edit: ViewEdit, camera: CameraTarget) {
        let request = self.change_displayed(kind);
        // The user's own choice of groups replaces the automatic one.
        request.expansion = None;
        request.edits.push(edit);
        request.camera = camera;
    }

    fn activate(&mut self, node: NodeId) {
        let displayed = self.displayed();
        let Some(item) = displayed.built.get_item(node) else { return };
        if displayed.view.subgraph.is_some() {
            self.grow_subgraph(item, &[Side::Upstream, Side::Downstream]);
        } else if let Some(group) = displayed.built.graph.group(node) {
            self.edit(
                RequestKind::Edit,
                ViewEdit::ToggleGroup(group),
                CameraTarget::Hold(Some(Item::Group(group))),
            );
        } else if let Some(callee) = item.op().and_then(|op| displayed.document().module.callee(op)) {
            self.go_to(vec![Item::Op(callee)]);
        }
    }

    fn close_parent(&mut self) {
        let view = &self.displayed().view;
        let hierarchy = &view.subject.hierarchy;
        let Some(primary) = self.displayed().selection.get_primary().filter(|_| view.subgraph.is_none())
        else {
            return;
        };
        let Some(parent) = hierarchy.ancestors(primary.op().map_or(primary, |op| hierarchy.item(op))).next()
        else {
            return;
        };
        let item = hierarchy.op(Item::Group(parent)).map_or(Item::Group(parent), Item::Op);
        self.edit(RequestKind::Edit, ViewEdit::CloseGroup(parent), CameraTarget::Selection);
        self.change_request().selection = Selection::new(vec![item]);
    }

    fn grow_subgraph(&mut self, item: Item, sides: &'static [Side]) {
        self.edit(RequestKind::Edit, ViewEdit::GrowSubgraph { item, sides }, CameraTarget::Hold(Some(item)));
    }

    fn shrink_subgraph(&mut self, items: Vec<Item>) {
        let mut selected = self.displayed().selection.items.clone();
        selected.retain(|item| !items.contains(item));
        self.select(selected);
        self.edit(RequestKind::Edit, ViewEdit::ShrinkSubgraph(items), CameraTarget::Hold(None));
    }

    pub(super) fn leave_subgraph(&mut self) {
        if self.displayed().view.subgraph.is_some() {
            self.edit(RequestKind::Jump, ViewEdit::LeaveSubgraph, CameraTarget::Selection);
            let request = self.change_request();
            request.revealed_items.clone_from(&request.selection.items);
        }
    }

    fn hide_selection(&mut self) {
        let displayed = self.displayed();
        if displayed.view.subgraph.is_some() {
            self.shrink_subgraph(displayed.selection.items.clone());
        } else {
            self.set_hidden(displayed.selection.list_ops(&displayed.view.subject.hierarchy).into(), true);
        }
    }

    fn set_hidden(&mut self, ops: Arc<[Op]>, is_hidden: bool) {
        self.select(Vec::new());
        self.edit(RequestKind::Edit, ViewEdit::SetHidden { ops, is_hidden }, CameraTarget::Hold(None));
    }
}
