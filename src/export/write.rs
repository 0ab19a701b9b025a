//! Writes a view in the format of a target.

use super::target::{Format, Target};
use super::view_export::Export;
use super::{dot, json, mlir, svg};
use crate::ir::Progress;

impl Export {
    /// Writes the file, whole or not at all, and returns warnings about it. It returns when the file is written.
    pub fn write(&self, target: &Target, progress: &Progress) -> anyhow::Result<Vec<String>> {
        let timeline = &self.context.timeline;
        let graph = &self.displayed.built.graph;
        let document = self.displayed.document();
        let region = self.get_region(&self.displayed)?;
        let snapshot = self.displayed.view.snapshot.find_index(timeline);
        if target.needs_no_view(self.options.part) {
            target.write_snapshot(timeline, snapshot?)?;
            return Ok(Vec::new());
        }
        if matches!(target.format, Format::Html | Format::Gif) {
            snapshot?;
        }
        let mut warnings = Vec::from_iter(graph.why_empty());
        target.write(timeline, |out| match target.format {
            Format::Svg => Ok(svg::write(&region, out)?),
            Format::Dot => Ok(dot::write(&region, &self.options.omitted_edges, out)?),
            Format::Json => Ok(json::write(&region, out)?),
            Format::Html => self.write_page(out, &mut warnings, progress),
            #[cfg(feature = "gpu")]
            Format::Png => self.write_picture(&region, out, &mut warnings),
            #[cfg(feature = "gpu")]
            Format::Gif => self.write_animation(out, &mut warnings, progress),
            #[cfg(not(feature = "gpu"))]
            Format::Png | Format::Gif => {
                anyhow::bail!("this weir was built without its `gpu` feature; SVG needs none")
            }
            Format::Text => {
                Ok(out.write_all(mlir::text(&document.module, self.list_ops(&region)).as_bytes())?)
            }
            Format::Mlir | Format::Reproducer => {
                let function = self.displayed.view.function();
                let text = mlir::extract(document, function, &self.list_ops(&region), |op| graph.hides(op))?;
                Ok(out.write_all(text.as_bytes())?)
            }
        })?;
        Ok(warnings)
    }
}
