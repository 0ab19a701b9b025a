//! SVG as resvg reads it, beside the PNG and the GIF of the window's renderer.

use resvg::usvg::roxmltree::Document;

use crate::{Folder, HOSTILE_WORDS};

fn words(svg: &str) -> Vec<String> {
    let document = Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .map(|node| node.text().unwrap().to_owned())
        .collect()
}

#[test]
fn an_svg_has_real_text_and_the_marks_of_its_pass() {
    let folder = Folder::new();
    let whole = words(&folder.text("scrub.log", "x.svg", &["--snapshot", "8"]));
    assert!(
        ["matmul", "4×4 f32", "2→1", "return"].iter().all(|text| whole.contains(&text.to_string())),
        "{whole:?}"
    );
    for part in [&["--select", "op:matmul"][..], &["--part", "visible", "--size", "300x150"]] {
        let part = words(&folder.text("scrub.log", "x.svg", &[&["--snapshot", "8"], part].concat()));
        assert!(part.contains(&"elementwise".into()) && !part.contains(&"return".into()), "{part:?}");
    }
}

#[test]
fn heat_is_in_every_picture_and_in_every_pass_of_a_page() {
    let (folder, options) = (Folder::new(), ["--snapshot", "8", "--heat", "arithmetic"]);
    // A product of two 4×4 matrices takes 128 operations.
    let drawn = words(&folder.text("scrub.log", "x.svg", &options));
    assert!(drawn.contains(&"128".into()) && drawn.iter().any(|text| text.contains("FLOP")), "{drawn:?}");
    assert!(folder.text("scrub.log", "x.dot", &options).contains("matmul\\n128"));
    let page = folder.text("scrub.log", "x.html", &options);
    assert!(page.split("data-step='").skip(1).all(|frame| frame.contains("FLOP")));
}

#[test]
fn hostile_names_stay_text() {
    let folder = Folder::new();
    let svg = folder.text(folder.hostile(), "x.svg", &["--depth", "1", "--label-length", "80"]);
    let drawn = words(&svg).join("\n");
    HOSTILE_WORDS.into_iter().for_each(|words| assert!(drawn.contains(words), "{words} in {drawn}"));
    let is_expected = |name: &str| ["", "svg", "title", "g", "rect", "path", "text"].contains(&name);
    assert!(Document::parse(&svg).unwrap().descendants().all(|node| is_expected(node.tag_name().name())));
}

#[cfg(feature = "gpu")]
mod rendered {
    use std::path::Path;

    use resvg::{tiny_skia, usvg};

    use crate::Folder;
    use crate::common::data;

    fn has_gpu() -> bool {
        crate::needed("graphics adapter", weir::render::Gpu::headless().ok()).is_some()
    }

    fn png(path: &Path) -> Vec<[u8; 3]> {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut bytes).unwrap();
        bytes.as_chunks().0.to_vec()
    }

    struct WindowFont;

    impl usvg::FontResolver for WindowFont {
        fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
            Some(usvg::FontKey(0))
        }

        fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
            None
        }

        fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
            Some(usvg::FontData::new(epaint_default_fonts::HACK_REGULAR, 0))
        }
    }

    fn rasterised(svg: &str) -> tiny_skia::Pixmap {
        let resolvers = usvg::Resolvers { font: &WindowFont, ..Default::default() };
        let tree = usvg::Tree::from_str(svg, &Default::default(), &resolvers).unwrap();
        let mut pixels =
            tiny_skia::Pixmap::new(tree.size().width() as u32, tree.size().height() as u32).unwrap();
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixels.as_mut());
        pixels
    }

    /// The greatest difference in brightness between squares of 12 pixels. Two rasterisers smooth an edge
    /// differently, but put as much ink there.
    fn difference(svg: &tiny_skia::Pixmap, png: &[[u8; 3]]) -> i32 {
        let (width, mut squares) = (svg.width() as usize, std::collections::HashMap::<_, i32>::new());
        for (at, (a, b)) in svg.data().as_chunks::<4>().0.iter().zip(png).enumerate() {
            let brighter: i32 = a.iter().zip(b).map(|(&a, &b)| i32::from(a) - i32::from(b)).sum();
            *squares.entry((at % width / 12, at / width / 12)).or_default() += brighter;
        }
        squares.values().map(|sum| sum.abs() / (3 * 12 * 12)).max().unwrap()
    }

    #[test]
    fn the_svg_looks_like_the_png() {
        let cases: [(&str, &[&str]); 4] = [
            ("scrub.log", &["--snapshot", "1"]),
            (
                "scrub.log",
                &["--snapshot", "6", "--select", "op:matmul", "--part", "whole", "--left-to-right"],
            ),
            ("formats/sum.clif", &["--theme", "light"]),
            // This one is taller than a piece of a PNG.
            ("models/tiny.stablehlo.mlir.zst", &["--depth", "2", "--aux", "show"]),
        ];
        let folder = Folder::new();
        for (input, options) in cases.into_iter().filter(|_| has_gpu()) {
            let svg = folder.text(input, "x.svg", options);
            let drawn = rasterised(&svg);
            let size = format!("--size={}x{}", drawn.width(), drawn.height());
            let png = png(&folder.export(input, "x.png", &[options, &[&size]].concat()));
            let without =
                |tag: &str| difference(&rasterised(&svg.replace(tag, &format!("{tag} opacity='0'"))), &png);
            let found = [difference(&drawn, &png), without("<text"), without("<path")];
            // Missing words or edges must not pass.
            assert!(found[0] < 10 && found[1] >= 10 && found[2] >= 10, "{input} {size}: {found:?}");
        }
    }

    #[test]
    fn a_picture_too_small_for_words_says_so() {
        let (folder, model) = (Folder::new(), data("models/detector_1k.stablehlo.mlir.zst"));
        assert!(
            !has_gpu()
                || folder.attempt(&model, "x.png", &["--flat"]).stderr.contains("its ops have no labels")
        );
    }

    #[test]
    fn an_animation_morphs_to_each_pass_that_changed_something() {
        if !has_gpu() {
            return;
        }
        let folder = Folder::new();
        let file = std::fs::File::open(folder.export("scrub.log", "x.gif", &["--size", "400x400"])).unwrap();
        let frames: Vec<_> = gif::Decoder::new(file).unwrap().into_iter().map(Result::unwrap).collect();
        // The first snapshot, and the five that changed something.
        assert_eq!(frames.iter().filter(|frame| frame.delay > 100).count(), 6);
        assert!(frames.len() > 20);
        let drawn = |frame: &gif::Frame| {
            frame.buffer.iter().filter(|&&index| Some(index) != frame.transparent).count()
        };
        assert_eq!(drawn(&frames[0]), 400 * 400);
        assert!(frames[1..].iter().all(|frame| (1..400 * 400 / 2).contains(&drawn(frame))));
        folder.attempt(&data("hostile.mlir"), "y.gif", &[]).assert_trouble("needs passes");
        assert!(!folder.path("y.gif").exists());
    }
}
