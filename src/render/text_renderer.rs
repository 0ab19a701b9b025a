//! Labels, with glyphon, in the embedded monospaced font.

use std::sync::Arc;

use glyphon::{Attrs, Buffer, Family, FontSystem, Metrics, Shaping, SwashCache, TextArea, TextAtlas, fontdb};
use lru::LruCache;

use super::pipeline::Context;
use crate::geometry::Size;
use crate::scene::Label;

/// Labels are shaped once at this size, and scaled.
const SHAPING_SIZE: f32 = 16.0;
/// A shaped label holds about 10 kB, so only this many are kept beyond those in view.
const SPARE_LABEL_COUNT: usize = 4096;

pub struct TextRenderer {
    fonts: FontSystem,
    glyphs: SwashCache,
    shaped: LruCache<String, Buffer>,
    /// Made on first use, like the other pipelines.
    resources: Option<GpuResources>,
    is_empty: bool,
}

struct GpuResources {
    atlas: TextAtlas,
    viewport: glyphon::Viewport,
    renderer: glyphon::TextRenderer,
}

impl GpuResources {
    fn new(context: &Context) -> Self {
        let (device, queue) = (&context.gpu.device, &context.gpu.queue);
        let cache = glyphon::Cache::new(device);
        let mut atlas =
            TextAtlas::with_color_mode(device, queue, &cache, context.format, glyphon::ColorMode::Web);
        let renderer = glyphon::TextRenderer::new(&mut atlas, device, Default::default(), None);
        Self { atlas, viewport: glyphon::Viewport::new(device, &cache), renderer }
    }
}

impl Default for TextRenderer {
    fn default() -> Self {
        let mut database = fontdb::Database::new();
        database.load_font_source(fontdb::Source::Binary(Arc::new(epaint_default_fonts::HACK_REGULAR)));
        let fonts = FontSystem::new_with_locale_and_db("en-US".to_owned(), database);
        Self {
            fonts,
            glyphs: SwashCache::new(),
            shaped: LruCache::unbounded(),
            resources: None,
            is_empty: true,
        }
    }
}

impl TextRenderer {
    pub fn prepare(&mut self, context: &Context, labels: &[Label], size: Size) -> usize {
        self.is_empty = labels.is_empty();
        if self.is_empty {
            return 0;
        }
        self.shape_labels(labels);
        let areas = labels.iter().map(|label| TextArea {
            buffer: self.shaped.peek(&label.text).expect("it has just been shaped"),
            left: label.at[0],
            top: (label.at[1] - label.size / 2.0).round(),
            scale: label.size / SHAPING_SIZE,
            bounds: glyphon::TextBounds::default(),
            default_color: glyphon::Color::rgba(
                label.color.0[0],
                label.color.0[1],
                label.color.0[2],
                label.color.0[3],
            ),
            custom_glyphs: &[],
        });
        let (device, queue) = (&context.gpu.device, &context.gpu.queue);
        let GpuResources { atlas, viewport, renderer } =
            self.resources.get_or_insert_with(|| GpuResources::new(context));
        viewport.update(queue, glyphon::Resolution { width: size.width as u32, height: size.height as u32 });
        atlas.trim();
        // It fails only when one frame's glyphs overfill the largest texture. The frame then goes without.
        self.is_empty = renderer
            .prepare(device, queue, &mut self.fonts, atlas, viewport, areas, &mut self.glyphs)
            .is_err();
        labels.iter().map(|label| label.text.chars().count()).sum()
    }

    fn shape_labels(&mut self, labels: &[Label]) {
        for label in labels {
            self.shaped.get_or_insert_ref(label.text.as_str(), || {
                let mut buffer = Buffer::new_empty(Metrics::new(SHAPING_SIZE, SHAPING_SIZE));
                buffer.set_wrap(glyphon::Wrap::None);
                let text = label.printable_text();
                buffer.set_text(&text, &Attrs::new().family(Family::Name("Hack")), Shaping::Basic, None);
                buffer.shape_until_scroll(&mut self.fonts, false);
                buffer
            });
        }
        while self.shaped.len() > SPARE_LABEL_COUNT + labels.len() {
            self.shaped.pop_lru();
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        if let Some(GpuResources { atlas, viewport, renderer }) =
            self.resources.as_ref().filter(|_| !self.is_empty)
        {
            renderer.render(atlas, viewport, pass).expect("nothing has changed since the text was prepared");
        }
    }
}
