//! Colours: a quiet background, muted accents by purpose, and strong colours only for highlights.

use std::sync::LazyLock;

use super::color::Color;
use super::highlight::Highlight;
use crate::graph::{Delta, EdgeKind, Look};

/// The colours of a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Theme {
    /// Behind everything.
    pub background: Color,
    /// What a node's accent is mixed into.
    pub card: Color,
    /// Titles.
    pub text: Color,
    /// Ports and details.
    pub faint: Color,
    /// Data edges.
    pub wire: Color,
    /// Control edges.
    pub control: Color,
    /// Edges of buffer order.
    pub memory: Color,
    /// The selection.
    pub selected: Color,
    /// What the selection depends on.
    pub upstream: Color,
    /// What depends on the selection.
    pub downstream: Color,
    /// What a search found.
    pub hit: Color,
    /// What a pass added.
    pub added: Color,
    /// What it removed.
    pub removed: Color,
    /// What it changed.
    pub changed: Color,
    /// Lines are thicker and fills more saturated, for a projector.
    pub is_bold: bool,
}

impl Theme {
    /// Light on dark.
    pub const DARK: Self = Self {
        background: Color::hex(0x14171c),
        card: Color::hex(0x1d2129),
        text: Color::hex(0xe9ecf1),
        faint: Color::hex(0xa0a9b8),
        wire: Color::hex(0x778294),
        control: Color::hex(0xc9a26b),
        memory: Color::hex(0x5fb3a6),
        selected: Color::hex(0xffffff),
        upstream: Color::hex(0x4db2ff),
        downstream: Color::hex(0xff9f43),
        hit: Color::hex(0xffe14d),
        added: Color::hex(0x4ade80),
        removed: Color::hex(0xff6b6b),
        changed: Color::hex(0xc792ff),
        is_bold: false,
    };

    /// Dark on light.
    pub const LIGHT: Self = Self {
        background: Color::hex(0xf7f8fa),
        card: Color::hex(0xffffff),
        text: Color::hex(0x1a1f27),
        faint: Color::hex(0x566070),
        wire: Color::hex(0x7d8796),
        control: Color::hex(0xa5742a),
        memory: Color::hex(0x21897a),
        selected: Color::hex(0x11151c),
        upstream: Color::hex(0x0a72d6),
        downstream: Color::hex(0xe06a00),
        hit: Color::hex(0xb58900),
        added: Color::hex(0x15883f),
        removed: Color::hex(0xd32f2f),
        changed: Color::hex(0x7c3aed),
        is_bold: false,
    };

    /// This theme with the greatest contrast, for a projector.
    pub fn with_high_contrast(self) -> Self {
        let text = self.background.contrasting();
        Self {
            background: text.contrasting(),
            text,
            faint: self.faint.mix(text, 0.55),
            wire: self.wire.mix(text, 0.5),
            is_bold: true,
            ..self
        }
    }

    /// The colour at `fraction`, from 0 to 1, of the heat scale. Its lightness moves away from the background's, so
    /// that it can be read in greyscale and with any colour vision deficiency.
    pub fn heat_color(&self, fraction: f32) -> Color {
        static LIGHT_RAMP: LazyLock<[Color; 256]> =
            LazyLock::new(|| sample_gradient(colorous::YELLOW_ORANGE_RED, 0.06, 0.95));
        static DARK_RAMP: LazyLock<[Color; 256]> =
            LazyLock::new(|| sample_gradient(colorous::INFERNO, 0.18, 0.94));
        let ramp = if self.background.contrasting() == Color::WHITE { &DARK_RAMP } else { &LIGHT_RAMP };
        ramp[usize::from((255.0 * fraction) as u8)]
    }

    /// The background of the variable under the pointer.
    pub fn hover_color(&self) -> Color {
        self.background.mix(self.hit, 0.3)
    }

    /// The colour of `highlight`, if it has one of its own.
    pub fn highlight_color(&self, highlight: Highlight) -> Option<Color> {
        match highlight {
            Highlight::Plain | Highlight::Dim => None,
            Highlight::Upstream => Some(self.upstream),
            Highlight::Downstream => Some(self.downstream),
            Highlight::Selected => Some(self.selected),
        }
    }

    /// The colour of an edge of `kind` with `highlight`.
    pub fn edge_color(&self, kind: EdgeKind, highlight: Highlight) -> Color {
        let color = match kind {
            EdgeKind::Data => self.wire,
            EdgeKind::Control => self.control,
            EdgeKind::Memory => self.memory,
            EdgeKind::Ghost => return self.ghost_edge_color(self.removed),
            EdgeKind::Order => self.background.mix(self.wire, 0.7),
        };
        self.highlight_color(highlight).unwrap_or(self.dim(color, highlight))
    }

    pub(super) fn ghost_edge_color(&self, ghost_color: Color) -> Color {
        self.background.mix(ghost_color, 0.7)
    }

    /// The colour of the most frequent kind of change in `delta`; `None` if nothing changed.
    pub fn change_color(&self, delta: Delta) -> Option<Color> {
        let kinds = [(delta.removed, self.removed), (delta.changed, self.changed), (delta.added, self.added)];
        let (count, color) = kinds.into_iter().max_by_key(|&(count, _)| count)?;
        (count > 0).then_some(color)
    }

    /// `color`, mixed with the background if `highlight` is [`Highlight::Dim`].
    pub(super) fn dim(&self, color: Color, highlight: Highlight) -> Color {
        if highlight == Highlight::Dim { self.background.mix(color, 0.44) } else { color }
    }

    /// The colour of the inside of a node.
    pub(super) fn fill_color(&self, look: Look, accent: Color) -> Color {
        let extra_weight = if self.is_bold { 0.12 } else { 0.0 };
        match look {
            Look::Record => self.card.mix(accent, 0.17 + extra_weight),
            Look::Closed => self.card.mix(accent, 0.27 + extra_weight),
            Look::Value => self.card.mix(accent, 0.07),
            Look::Ghost => self.background.mix(accent, 0.08),
            Look::Aux => self.background.mix(accent, 0.06),
            Look::Open => self.background.mix(accent, 0.075),
        }
    }
}

fn sample_gradient(gradient: colorous::Gradient, start: f64, end: f64) -> [Color; 256] {
    std::array::from_fn(|step| {
        Color::rgb(gradient.eval_continuous(start + (end - start) * step as f64 / 255.0).as_array())
    })
}
