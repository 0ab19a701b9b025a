//! Converts between a displayed view and the form in which a session saves it.

use super::displayed::DisplayedView;
use super::viewport::Viewport;
use crate::analysis::Metric;
use crate::analysis::hierarchy::{Group, Item};
use crate::graph::Subject;
use crate::workspace::session::{Dump, NamedView, OpRef};

impl DisplayedView {
    /// The view as a session saves it. `dump` is the session's reference to its snapshot.
    pub fn to_named_view(&self, name: String, dump: Dump, viewport: Viewport) -> NamedView {
        let Subject { document, hierarchy, is_flat, .. } = &*self.view.subject;
        let module = &document.module;
        let graph = &self.built.graph;
        let name_group = |group: Group| {
            let first_op = hierarchy.first_leaf(Item::Group(group))?.op()?;
            Some((hierarchy[group].title.to_string(), OpRef::to(module, first_op)))
        };
        let open_nodes = graph.nodes.iter().filter(|(_, data)| data.is_open);
        let selected = &self.selection.items;
        NamedView {
            name,
            at: dump,
            function: self.view.function().op().map(|op| OpRef::to(module, op)),
            flat: *is_flat,
            aux: self.view.filter.show_aux,
            open: open_nodes.filter_map(|(node, _)| name_group(graph.group(node)?)).collect(),
            selection: selected.iter().filter_map(|item| Some(OpRef::to(module, item.op()?))).collect(),
            center: viewport.camera.center,
            zoom: viewport.camera.zoom,
            size: Some([viewport.size.width, viewport.size.height]),
            selected_groups: selected.iter().filter_map(|item| name_group(item.group()?)).collect(),
            heat: self.heat.as_ref().map(Metric::name),
            caption: String::new(),
        }
    }
}

/// The groups of `subject` that a session names, each by its title and its first op.
pub fn find_named_groups(subject: &Subject, names: &[(String, OpRef)]) -> Vec<Group> {
    let Subject { document, hierarchy, .. } = subject;
    let find_group = |(title, op): &(String, OpRef)| {
        let op = op
            .find(&document.module)
            .filter(|&op| Item::Op(op).is_in(&document.module, hierarchy.function))?;
        let item = hierarchy.item(op);
        item.group()
            .into_iter()
            .chain(hierarchy.ancestors(item))
            .find(|&group| *hierarchy[group].title == **title)
    };
    names.iter().filter_map(find_group).collect()
}
