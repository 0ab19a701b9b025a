//! egui in the graph's colours.

use egui::{Color32, FontFamily, Stroke, TextStyle};

use crate::scene::{Color, Theme};

pub fn color(Color([red, green, blue, alpha]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn install(ctx: &egui::Context) {
    // The interface's font lacks arrows and triangles.
    let mut fonts = egui::FontDefinitions::default();
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, "Hack".to_owned());
    ctx.set_fonts(fonts);
    for (kind, theme) in [(egui::Theme::Dark, Theme::DARK), (egui::Theme::Light, Theme::LIGHT)] {
        ctx.style_mut_of(kind, |style| {
            let sizes = [
                (TextStyle::Body, 14.0),
                (TextStyle::Button, 14.0),
                (TextStyle::Monospace, 12.0),
                (TextStyle::Small, 12.0),
                (TextStyle::Heading, 17.0),
            ];
            sizes.into_iter().for_each(|(text, size)| {
                _ = style.text_styles.entry(text).and_modify(|font| font.size = size)
            });
            style.spacing.scroll = egui::style::ScrollStyle::thin();
            style.interaction.selectable_labels = false;
            let (visuals, toward_text) =
                (&mut style.visuals, |t: f32| color(theme.background.mix(theme.text, t)));
            (visuals.window_fill, visuals.panel_fill, visuals.extreme_bg_color) =
                (color(theme.card), color(theme.background), color(theme.card));
            (visuals.window_shadow, visuals.popup_shadow) = Default::default();
            visuals.window_stroke = Stroke::new(1.0, toward_text(0.22));
            visuals.hyperlink_color = color(theme.upstream);
            visuals.weak_text_color = Some(color(theme.faint));
            visuals.selection.bg_fill = color(theme.background.mix(theme.upstream, 0.3));
            visuals.selection.stroke = Stroke::new(1.0, color(theme.text));
            visuals.text_cursor.blink = false;
            let widgets = &mut visuals.widgets;
            widgets.noninteractive.bg_stroke = Stroke::new(1.0, toward_text(0.14));
            (widgets.noninteractive.fg_stroke.color, widgets.inactive.fg_stroke.color) =
                (toward_text(0.92), toward_text(0.92));
            (widgets.inactive.weak_bg_fill, widgets.hovered.weak_bg_fill) =
                (toward_text(0.1), toward_text(0.16));
        });
    }
}
