//! The graph's part of the window: the pointer, and what egui draws over the graph.

use egui::accesskit::Role;
use egui::{
    Event, MouseWheelUnit, PointerButton, Pos2, Response, RichText, Sense, StrokeKind, Ui, WidgetInfo, vec2,
};

use super::command_table::list_menu_items;
use super::context::PanelContext;
use super::memo::{ArcKey, AsyncMemo};
use super::style::color;
use crate::analysis::Side;
use crate::app::{AppState, ViewCommand};
use crate::geometry::{Point, Rect};
use crate::graph::{EdgeId, LabelOptions, NodeId, grouped_digits};
use crate::input::FileSystem;
use crate::ir::{EntityRef, clip, printable};
use crate::layout::Direction;
use crate::scene::Pick;
use crate::workspace::view::{BuiltScene, DisplayedView, Viewport};

/// One notch of a wheel zooms by this factor, or scrolls by this many points.
const NOTCH_ZOOM: f64 = 1.2;
const NOTCH_DISTANCE: f32 = 60.0;
/// Below this zoom a subgraph's buttons would cover its nodes.
const MIN_BUTTON_ZOOM: f64 = 0.45;

/// The graph's area as a widget, with a message if there is nothing to draw.
pub fn background_ui(ui: &mut Ui, area: egui::Rect, state: &AppState) -> Response {
    let response = ui.interact(area, egui::Id::unique("graph"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Graph"));
    let name = state.get_name().unwrap_or_default();
    let message = match (&state.project, state.get_opening_progress()) {
        (Some(project), _) => project.view.displayed().built.graph.why_empty(),
        (None, Some(fraction)) if fraction < 1.0 => Some(format!("Reading {name}… {:.0}%", 100.0 * fraction)),
        (None, Some(_)) => Some(format!("Laying out {name}…")),
        (None, None) => Some("Drop a file of IR or a pass log here, or press Ctrl+O.".to_owned()),
    };
    if let Some(message) = message {
        ui.place(area.shrink(24.0), egui::Label::new(RichText::new(printable(&message)).heading().weak()));
    }
    response
}

#[derive(Default)]
pub struct Canvas {
    /// For each node of a subgraph, how many producers and how many users are not shown.
    missing_counts: AsyncMemo<ArcKey<BuiltScene>, Vec<[usize; 2]>>,
}

/// Converts between the screen and the drawing.
#[derive(Clone, Copy)]
struct Projection {
    area: egui::Rect,
    viewport: Viewport,
}

impl Projection {
    fn get_center_offset(self, pointer: Pos2) -> [f64; 2] {
        let offset = pointer - self.area.center();
        [offset.x.into(), offset.y.into()]
    }

    fn to_drawing(self, pointer: Pos2) -> Point {
        let [x, y] = self
            .viewport
            .camera
            .world_at(self.get_center_offset(pointer))
            .map(|value| value.clamp(-1e6, 1e9) as i32);
        Point::new(x, y)
    }

    /// The position of `point` on the screen, or one just outside the area if it is far outside.
    fn to_screen(self, point: Point) -> Pos2 {
        let [x, y] =
            self.viewport.to_transform().map_point(point).map(|value| value.clamp(-100.0, 1e5) as f32);
        self.area.min + vec2(x, y)
    }

    fn to_screen_rect(self, rect: Rect) -> egui::Rect {
        egui::Rect::from_min_max(
            self.to_screen(rect.origin()),
            self.to_screen(Point::new(rect.right(), rect.bottom())),
        )
    }
}

impl Canvas {
    pub fn ui(&mut self, ui: &mut Ui, area: egui::Rect, response: &Response, context: &mut PanelContext) {
        let view = &context.project.view;
        let projection = Projection { area, viewport: view.camera.get_current() };
        send_camera_commands(ui, response, projection, context);
        selection_ui(ui, response, projection, context);
        if context.displayed.view.subgraph.is_some() {
            self.subgraph_buttons_ui(ui, projection, context);
        }
        response.context_menu(|ui| {
            for item in list_menu_items().filter(|item| item.is_in_context_menu) {
                if ui
                    .add(egui::Button::new(item.name).shortcut_text(item.format_shortcut(ui.ctx())))
                    .clicked()
                {
                    context.send(item.command.clone());
                }
            }
        });
    }

    /// Beside each node of a subgraph, buttons that add the neighbours that it lacks, or remove it.
    fn subgraph_buttons_ui(&mut self, ui: &mut Ui, projection: Projection, context: &mut PanelContext) {
        let displayed = context.displayed;
        let built = &displayed.built;
        let counts = self.missing_counts.get(context.jobs, ArcKey::new(built), || {
            let displayed = displayed.clone();
            move |_: &dyn FileSystem| count_missing_neighbours(&displayed)
        });
        let is_readable =
            context.project.view.transition.is_none() && projection.viewport.camera.zoom >= MIN_BUTTON_ZOOM;
        let Some(counts) = counts.filter(|_| is_readable) else { return };
        let pointer = ui.ctx().pointer_hover_pos();
        let mut button_ui = |center: Pos2, sign: &str, name: String| {
            let rect =
                egui::Rect::from_center_size(center, vec2(12.0 + 7.0 * sign.chars().count() as f32, 18.0));
            if !projection.area.contains_rect(rect) {
                return false;
            }
            let button = egui::Button::new(RichText::new(sign).monospace()).small().corner_radius(9.0);
            let response = ui.place(rect, button.wrap_mode(egui::TextWrapMode::Extend)).on_hover_text(&name);
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            response.clicked()
        };
        for node in built.scene.nodes_in(projection.viewport.get_visible_area(0)) {
            let Some(item) = built.get_item(node) else { continue };
            let rect = projection.to_screen_rect(built.scene.rect(node));
            let name = displayed.view.subject.describe_item(item);
            let [producer_count, user_count] = counts[node.index()];
            if producer_count > 0
                && button_ui(
                    rect.left_top(),
                    &format!("+{producer_count}"),
                    format!("Add the producers of {name}"),
                )
            {
                context.send(ViewCommand::GrowSubgraph(item, Side::Upstream));
            }
            let exit_corner = if built.scene.style.direction == Direction::Down {
                rect.left_bottom()
            } else {
                rect.right_bottom()
            };
            if user_count > 0
                && button_ui(exit_corner, &format!("+{user_count}"), format!("Add the users of {name}"))
            {
                context.send(ViewCommand::GrowSubgraph(item, Side::Downstream));
            }
            let is_hovered = pointer.is_some_and(|pointer| rect.expand(12.0).contains(pointer));
            if (is_hovered || displayed.selection.items.contains(&item))
                && button_ui(rect.right_top(), "×", format!("Remove {name}"))
            {
                context.send(ViewCommand::ShrinkSubgraph(item));
            }
        }
    }
}

fn count_missing_neighbours(displayed: &DisplayedView) -> Vec<[usize; 2]> {
    let DisplayedView { view, built, .. } = displayed;
    let count_for_node = |node| match built.get_item(node) {
        Some(item) => [Side::Upstream, Side::Downstream]
            .map(|side| view.find_missing_neighbours(&built.graph, item, side).len()),
        None => [0; 2],
    };
    built.graph.nodes.keys().map(count_for_node).collect()
}

fn send_camera_commands(ui: &Ui, response: &Response, projection: Projection, context: &mut PanelContext) {
    if response.dragged() && !ui.input(|input| input.modifiers.shift) {
        context.send(ViewCommand::Drag([response.drag_delta().x.into(), response.drag_delta().y.into()]));
        ui.ctx().set_cursor_icon(egui::CursorIcon::Grabbing);
    }
    let Some(pointer) = response.hover_pos() else { return };
    let offset = projection.get_center_offset(pointer);
    if let Some(touch) = ui.input(|input| input.multi_touch()) {
        context.send(ViewCommand::Zoom {
            factor: touch.zoom_delta.into(),
            offset: projection.get_center_offset(touch.center_pos),
        });
    }
    for event in ui.input(|input| input.events.clone()) {
        if let Event::Zoom(factor) = event {
            context.send(ViewCommand::Zoom { factor: factor.into(), offset });
        } else if let Event::MouseWheel { unit, delta, modifiers, .. } = event {
            let delta = if unit == MouseWheelUnit::Point { delta } else { delta * NOTCH_DISTANCE };
            if modifiers.shift {
                context.send(ViewCommand::Pan([(delta.x + delta.y).into(), 0.0]));
            } else if context.state.config.settings.wheel_zooms != modifiers.command {
                context.send(ViewCommand::Zoom {
                    factor: NOTCH_ZOOM.powf((delta.y / NOTCH_DISTANCE).into()),
                    offset,
                });
            } else {
                context.send(ViewCommand::Pan([delta.x.into(), delta.y.into()]));
            }
        }
    }
}

fn selection_ui(ui: &Ui, response: &Response, projection: Projection, context: &mut PanelContext) {
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let point = projection.to_drawing(pointer);
    let extends = ui.input(|input| input.modifiers.shift);
    if extends && (response.dragged_by(PointerButton::Primary) || response.drag_stopped()) {
        // egui has forgotten where a drag began by the time that it stops.
        let origin = ui.input(|input| input.pointer.press_origin());
        let start = origin.or_else(|| ui.data(|data| data.get_temp(response.id))).unwrap_or(pointer);
        ui.data_mut(|data| data.insert_temp(response.id, start));
        let stroke = (1.0, color(context.theme.selected));
        ui.painter_at(projection.area).rect_stroke(
            egui::Rect::from_two_pos(start, pointer),
            0.0,
            stroke,
            StrokeKind::Inside,
        );
        if response.drag_stopped() {
            context.send(ViewCommand::SelectArea(Rect::spanning(projection.to_drawing(start), point)));
        }
        return;
    }
    let displayed = context.displayed;
    let view = &context.project.view;
    let is_selected =
        |node| displayed.built.get_item(node).is_some_and(|item| displayed.selection.items.contains(&item));
    // In a presentation, a tooltip would cover what is pointed at.
    let shows_tooltip =
        context.state.presentation_mode.is_none() && !response.dragged() && !view.is_animating();
    match view.pick(point) {
        Some(Pick::Node(node)) if response.double_clicked() => context.send(ViewCommand::Activate(node)),
        Some(Pick::Node(node)) if response.secondary_clicked() && is_selected(node) => {}
        _ if response.clicked() || response.secondary_clicked() => {
            context.send(ViewCommand::Click { point, extends })
        }
        Some(pick) if shows_tooltip => tooltip_ui(ui, response, projection, pick, context),
        _ => {}
    }
}

/// Outlines the node or the edge under the pointer, and describes it.
fn tooltip_ui(ui: &Ui, response: &Response, projection: Projection, pick: Pick, context: &PanelContext) {
    let scene = &context.displayed.built.scene;
    let painter = ui.painter_at(projection.area);
    let stroke = egui::Stroke::new(1.5, color(context.theme.text.faded(0.7)));
    let lines = match pick {
        Pick::Node(node) if scene.is_open(node) => return,
        Pick::Node(node) => {
            let radius = (8.0 * projection.viewport.camera.zoom) as f32;
            painter.rect_stroke(
                projection.to_screen_rect(scene.rect(node)).expand(2.0),
                radius,
                stroke,
                StrokeKind::Outside,
            );
            describe_node(context.displayed, node)
        }
        Pick::Edge(edge) => {
            painter
                .line(scene.route(edge).iter().map(|&point| projection.to_screen(point)).collect(), stroke);
            describe_edge(context.displayed, edge)
        }
    };
    response.clone().on_hover_ui_at_pointer(|ui| {
        ui.set_max_width(520.0);
        for (index, line) in lines.iter().enumerate() {
            let text = RichText::new(printable(line)).monospace();
            ui.label(if index == 0 { text.strong() } else { text.weak() });
        }
    });
}

fn format_node_name(displayed: &DisplayedView, node: NodeId) -> String {
    match displayed.built.get_item(node) {
        Some(item) => displayed.view.subject.describe_item(item),
        None => displayed.built.graph.title(node).into_owned(),
    }
}

fn describe_node(displayed: &DisplayedView, node: NodeId) -> Vec<String> {
    let graph = &displayed.built.graph;
    let document = displayed.document();
    let module = &document.module;
    let mut lines = vec![format_node_name(displayed, node)];
    if let Some((comparison, event)) = graph.event(node) {
        lines.push(comparison.describe(event, document));
    }
    if let Some(op) = graph.op(node) {
        lines.push(format!("{}: {}", module.line(op), document.first_line(op, 200)));
        lines.extend(
            module.loc(op).and_then(|loc| module.loc_name(loc)).map(|name| clip(name, 200).into_owned()),
        );
    } else if let Some((other_document, op)) = graph.ghost(node) {
        lines.push(other_document.first_line(op, 200).into_owned());
    }
    if graph.group(node).is_some() {
        lines.push(format!("{} ops. A double click opens it.", grouped_digits(graph.op_count(node).into())));
    }
    lines
}

fn describe_edge(displayed: &DisplayedView, edge: EdgeId) -> Vec<String> {
    let graph = &displayed.built.graph;
    let options = LabelOptions { length: 80, ..LabelOptions::default() };
    vec![
        format!("{} {}", graph.input_label(edge, options), graph.output_label(edge, options)),
        format!("from {}", format_node_name(displayed, graph.edges[edge].from)),
        format!("to {}", format_node_name(displayed, graph.edges[edge].to)),
    ]
}
