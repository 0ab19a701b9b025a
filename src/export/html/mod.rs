//! One page that needs nothing else: a script, a style region, and the geometry of each snapshot as JSON.

mod drawing;
mod node_text;
mod redact;

use std::io::{self, Write};

use serde_json::json;

use super::ExportRegion;
use super::notation::{Hex, legal};
use super::svg::FONTS;
use crate::graph::NodeId;
use crate::matching::Counts;
use crate::scene::{Camera, Theme};

/// One snapshot of a page.
pub struct Frame {
    /// Its position in the series.
    pub snapshot: usize,
    /// The pass that led to it, or `""`.
    pub pass: String,
    /// That pass failed.
    pub failed: bool,
    /// What that pass did.
    pub counts: Counts,
    /// Its drawing.
    pub drawing: Drawing,
}

/// A region as the page's script reads it. It holds nothing of the scene, so a long series need not keep those.
pub struct Drawing(Vec<Vec<u8>>);

impl Drawing {
    /// The drawing of a region, which opens with some nodes selected, and at `camera` if the whole cannot be read.
    pub fn new(region: &ExportRegion, selected: &[NodeId], camera: Camera) -> Self {
        Self(drawing::json(region, selected, camera))
    }

    /// How many bytes it adds to a page.
    pub fn size(&self) -> usize {
        self.0.iter().map(Vec::len).sum()
    }
}

/// Writes a page that opens on the snapshot `shown`. `name` is that of the input.
pub fn write(
    name: &str,
    theme: &Theme,
    frames: &[Frame],
    shown: usize,
    mut out: impl Write,
) -> io::Result<()> {
    let colors = [
        ("ground", theme.background),
        ("card", theme.card),
        ("text", theme.text),
        ("faint", theme.faint),
        ("wire", theme.wire),
        ("selected", theme.selected),
        ("upstream", theme.upstream),
        ("downstream", theme.downstream),
        ("hit", theme.hit),
        ("added", theme.added),
        ("removed", theme.removed),
        ("changed", theme.changed),
    ];
    let colors: String = colors.map(|(name, color)| format!("--{name}: {}; ", Hex(color))).concat();
    write!(
        out,
        include_str!("page.html"),
        title = html_escape::encode_text(&legal(&redact::redact_file_name(name))),
        style = format_args!(":root {{ {colors}--mono: {FONTS}; }}\n{}", include_str!("page.css")),
    )?;
    for Frame { snapshot, pass, failed, counts, drawing } in frames {
        let Counts { added, removed, changed } = counts;
        let step = json!({
            "snapshot": snapshot, "pass": legal(&redact::redact_pass_name(pass)), "failed": failed, "shown": *snapshot == shown,
            "added": added, "removed": removed, "changed": changed,
        });
        let step = step.to_string();
        let step = html_escape::encode_quoted_attribute(&step);
        write!(out, "<script type=\"application/json\" data-step='{step}'>")?;
        drawing.0.iter().try_for_each(|part| out.write_all(part))?;
        writeln!(out, "</script>")?;
    }
    let scripts = [include_str!("paint.js"), include_str!("page.js")];
    writeln!(out, "<script>\n\"use strict\";\n{}</script>\n</html>", scripts.join("\n"))
}
