//! Carries a view and its selection over to another snapshot, through the match between the two.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comparison::{compare_snapshot, find_changed_function, find_changed_steps, find_dumped_function};
use super::context::SceneContext;
use super::expansion::Expansion;
use super::mapping::ItemMapping;
use super::named::find_named_groups;
use super::request::{CameraTarget, NavigationTarget, SnapshotChoice, SnapshotTarget, ViewRequest};
use super::selection::Selection;
use super::{SnapshotId, Subgraph, View};
use crate::analysis::hierarchy::Item;
use crate::analysis::{Document, Function, Metric};
use crate::geometry::Size;
use crate::graph::{Comparison, Content, Subject};
use crate::ir::{Op, Progress};
use crate::profile::Role;
use crate::scene::Camera;
use crate::workspace::session::NamedView;

/// A move from the view of a request to a target snapshot.
pub struct ViewTransfer<'a> {
    source: &'a ViewRequest,
    target: &'a SnapshotTarget,
    context: &'a SceneContext,
    snapshot: SnapshotId,
    document: Arc<Document>,
    functions: Vec<Function>,
    comparison: Option<Arc<Comparison>>,
    mapping: ItemMapping,
}

/// The result of a [`ViewTransfer`].
pub struct Transferred {
    /// The view in the target snapshot.
    pub request: ViewRequest,
    /// The mapping from the source, if both show the same function.
    pub mapping: Option<ItemMapping>,
}

impl<'a> ViewTransfer<'a> {
    /// Reads the target snapshot and matches it.
    pub fn new(
        source: &'a ViewRequest,
        target: &'a SnapshotTarget,
        context: &'a SceneContext,
        progress: &Progress,
    ) -> anyhow::Result<Self> {
        let timeline = &context.timeline;
        let index = match &target.choice {
            SnapshotChoice::Index(index) => Some(*index),
            SnapshotChoice::Changed { candidates, count } => {
                find_changed_steps(timeline, candidates, progress)
                    .take(*count)
                    .last()
                    .or(candidates.last().copied())
            }
        };
        progress.cancellation().check()?;
        let index = index.unwrap_or(source.view.snapshot.index).min(timeline.steps().len() - 1);
        let snapshot = SnapshotId::new(timeline, index);
        let document = timeline.document_with(index, progress)?;
        let comparison = compare_snapshot(timeline, index, target.baseline.as_ref(), progress)?;
        let mapping =
            ItemMapping::new(timeline, &source.view, snapshot, &document, comparison.as_deref(), progress)?;
        let functions = Function::all(&document.module);
        Ok(Self { source, target, context, snapshot, document, functions, comparison, mapping })
    }

    /// Builds the request for the target snapshot.
    pub fn finish(self, progress: &Progress) -> anyhow::Result<Transferred> {
        let continued = self.mapping.map_function(self.source.view.function(), &self.document);
        let mut request = match &self.target.navigation {
            NavigationTarget::Named(named) => self.restore_named_view(named, progress)?,
            NavigationTarget::Ops(ops) => {
                let items = self.keep_working_ops(ops.iter().copied().map(Item::Op).collect(), 1);
                self.carry_over(items, continued, progress)?
            }
            NavigationTarget::Same | NavigationTarget::FirstChange => {
                let Selection { items, items_elsewhere, .. } = &self.source.selection;
                let items = self.mapping.map_items(&[&items_elsewhere[..], items].concat());
                self.carry_over(self.keep_working_ops(items, usize::MAX), continued, progress)?
            }
        };
        request.view.snapshot = self.snapshot;
        request.view.comparison = self.comparison;
        let mapping = (continued == Some(request.view.function())).then_some(self.mapping);
        Ok(Transferred { request, mapping })
    }

    /// The function of the target whose graph shows `item`.
    fn find_function(&self, item: Item) -> Option<Function> {
        let module = &self.document.module;
        let function = Function::holding(module, &self.functions, item.owner(module)?);
        self.functions.contains(&function).then_some(function)
    }

    /// Splits `items` into those in `function` and the others.
    fn split_selection(&self, items: Vec<Item>, function: Function) -> Selection {
        let (items, items_elsewhere) =
            items.into_iter().partition(|&item| self.find_function(item) == Some(function));
        Selection { items, items_elsewhere, edge: None }
    }

    /// If a lowering has multiplied the selected ops, keeps at most `limit` of those that compute, the primary one last.
    fn keep_working_ops(&self, mut items: Vec<Item>, limit: usize) -> Vec<Item> {
        let Selection { items: source_items, items_elsewhere, .. } = &self.source.selection;
        let mut ops: Vec<Op> = items.iter().rev().filter_map(|item| item.op()).collect();
        if ops.len() > (source_items.len() + items_elsewhere.len()).max(1) {
            let computes = |&&op: &&Op| {
                self.document.whole(op) == op
                    && self.document.meanings.role(op) == Role::Compute
                    && self.document.module.results(op).len() > 0
            };
            ops = self.document.chief_first(&ops);
            ops.truncate(ops.iter().take_while(computes).count().clamp(1, limit));
        }
        items.retain(|item| item.op().is_none());
        items.extend(ops.into_iter().rev().map(Item::Op));
        items
    }

    /// The primary op of the followed probe in the target.
    fn find_probed_item(&self) -> Option<Item> {
        let ops = self.target.followed_probe.as_ref()?.get(&self.snapshot.index)?;
        self.document
            .chief_first(ops)
            .into_iter()
            .map(Item::Op)
            .find(|&item| self.find_function(item).is_some())
    }

    /// The request that selects `items`. `continued` is the function that the source's became.
    fn carry_over(
        &self,
        items: Vec<Item>,
        continued: Option<Function>,
        progress: &Progress,
    ) -> anyhow::Result<ViewRequest> {
        let keeps_position = !matches!(self.target.navigation, NavigationTarget::Ops(_));
        let selected = items.iter().rev().copied().find(|&item| self.find_function(item).is_some());
        let followed = selected.or_else(|| self.find_probed_item().filter(|_| keeps_position));
        let is_pinned = keeps_position && self.target.is_pinned;
        let function = if is_pinned {
            continued
        } else if let Some(item) = followed {
            self.find_function(item)
        } else {
            find_dumped_function(
                &self.context.timeline,
                self.snapshot.index,
                self.comparison.as_deref(),
                progress,
            )?
            .or(continued)
        };
        let mut function = function.unwrap_or_else(|| Function::chief(&self.document.module));
        if matches!(self.target.navigation, NavigationTarget::FirstChange) && !is_pinned && selected.is_none()
        {
            function = find_changed_function(&self.document, self.comparison.as_deref(), function);
        }

        let source_view = &self.source.view;
        let subject = Arc::new(Subject::build(
            self.document.clone(),
            function,
            source_view.subject.is_flat,
            progress.cancellation(),
        )?);
        let is_continued = Some(function) == continued;
        let view = if is_continued {
            self.map_view(subject)
        } else {
            source_view.with_subject(subject, FxHashSet::default())
        };
        let mut request =
            ViewRequest::new(view, self.split_selection(items, function), self.source.heat.clone());
        if !is_continued {
            request.expansion = Some(Expansion::Readable);
        } else if keeps_position {
            request.selection.items.extend(self.map_selected_groups(&request.view.subject));
        }
        let followed = followed.filter(|&item| self.find_function(item) == Some(function));
        request.revealed_items.extend(followed);
        let can_hold = keeps_position && is_continued;
        request.camera = match followed {
            None if can_hold => CameraTarget::Hold(None),
            None => CameraTarget::Initial,
            Some(item) if can_hold && selected.is_some() => CameraTarget::Hold(Some(item)),
            Some(item) => CameraTarget::Item(item),
        };
        Ok(request)
    }

    /// The source's view on `subject`, with the same groups open, the same ops hidden and the same subgraph.
    fn map_view(&self, subject: Arc<Subject>) -> View {
        let source = &self.source.view;
        let mut view = source.with_subject(subject.clone(), self.mapping.map_open_groups(source, &subject));
        let hidden =
            source.filter.hidden.iter().filter_map(|&op| self.mapping.map_to_target(Item::Op(op))?.op());
        view.filter.hidden = Arc::new(hidden.collect());
        let Some(source_subgraph) = &source.subgraph else { return view };
        let mut subgraph = Subgraph::new(self.mapping.map_items(&source_subgraph.items));
        // What has moved to another function leaves the subgraph.
        subgraph.items.retain(|item| item.is_in(&self.document.module, view.function()));
        for (&content, &position) in &source_subgraph.positions {
            if let Content::Item(item) = content
                && let Some(item) = self.mapping.map_to_target(item)
            {
                subgraph.positions.insert(Content::Item(item), position);
            }
        }
        view.subgraph = (!subgraph.items.is_empty()).then_some(subgraph);
        view
    }

    /// For each selected group, the group of `subject` with the same title around what its first leaf became.
    fn map_selected_groups(&self, subject: &Subject) -> Vec<Item> {
        let source = &self.source.view.subject.hierarchy;
        let target = &subject.hierarchy;
        let map_group = |item: &Item| {
            let title = &source[item.group()?].title;
            let leaf = self.mapping.map_to_target(source.first_leaf(*item)?)?;
            target.ancestors(leaf).find(|&group| target[group].title == *title).map(Item::Group)
        };
        self.source.selection.items.iter().filter_map(map_group).collect()
    }

    fn restore_named_view(&self, named: &NamedView, progress: &Progress) -> anyhow::Result<ViewRequest> {
        let module = &self.document.module;
        let function = named.function.as_ref().and_then(|op| self.find_function(Item::Op(op.find(module)?)));
        let function = function.unwrap_or_else(|| Function::chief(module));
        let subject =
            Arc::new(Subject::build(self.document.clone(), function, named.flat, progress.cancellation())?);

        let ops = named.selection.iter().filter_map(|op| op.find(module)).map(Item::Op).collect();
        let mut selection = self.split_selection(ops, function);
        selection
            .items
            .extend(find_named_groups(&subject, &named.selected_groups).into_iter().map(Item::Group));
        let open_groups = find_named_groups(&subject, &named.open).into_iter().collect();
        let mut view = self.source.view.with_subject(subject, open_groups);
        view.filter.show_aux = named.aux;
        view.only_changes = false;

        let viewport_size = self.context.viewport.size;
        let saved_size = named.size.map_or(viewport_size, |[width, height]| Size::new(width, height));
        let camera = Camera { center: named.center, zoom: named.zoom }.refitted(saved_size, viewport_size);
        let heat = named.heat.as_deref().map(Metric::named);
        Ok(ViewRequest { camera: CameraTarget::Flight(camera), ..ViewRequest::new(view, selection, heat) })
    }
}
