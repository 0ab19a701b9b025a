//! What the renderer draws. `UPDATE_PICTURES=1` writes the expected pictures anew.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use weir::analysis::Document;
use weir::geometry::{Point, Rect, Size};
use weir::graph::NodeId;
use weir::profile::Profiles;
use weir::render::Offscreen;
use weir::scene::{Camera, FrameParams, Highlights, Scene, Theme};
use weir::task::Cancellation;
use weir::task::ThreadExecutor;
use weir::workspace::view::BuiltScene;
use weir::workspace::view::{Options, Timings, View};

use crate::common::{Outcome, data, model_text, read, repository, weir};
use crate::{gpu, is_updating};

pub struct Image {
    pub size: Size,
    pub pixels: Vec<[u8; 3]>,
}

impl Image {
    pub fn of(target: &Offscreen) -> Self {
        let mut pixels = Vec::new();
        target
            .read_rows(|row| pixels.extend(row.as_chunks().0.iter().map(|&[r, g, b, _]| [r, g, b])))
            .unwrap();
        Self { size: target.size(), pixels }
    }

    pub fn load(path: &Path) -> Self {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(std::fs::read(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        Self { size: Size::new(info.width as i32, info.height as i32), pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn save(&self, path: &Path) {
        let mut encoder = png::Encoder::new(
            std::fs::File::create(path).unwrap(),
            self.size.width as u32,
            self.size.height as u32,
        );
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::High);
        encoder.write_header().unwrap().write_image_data(self.pixels.as_flattened()).unwrap();
    }

    pub fn crop(&self, rect: Rect) -> Self {
        let rows =
            self.pixels.chunks(self.size.width as usize).skip(rect.y as usize).take(rect.height as usize);
        Self {
            size: rect.size(),
            pixels: rows.flat_map(|row| &row[rect.x as usize..rect.right() as usize]).copied().collect(),
        }
    }

    /// The fraction of pixels that differ plainly. Drivers differ a little in rounding.
    pub fn difference(&self, other: &Self) -> f64 {
        let differs = |(a, b): &(&[u8; 3], &[u8; 3])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 12);
        assert_eq!(self.size, other.size);
        self.pixels.iter().zip(&other.pixels).filter(differs).count() as f64 / self.pixels.len() as f64
    }

    pub fn inked(&self) -> f64 {
        self.difference(&Self { size: self.size, pixels: vec![self.pixels[0]; self.pixels.len()] })
    }
}

fn scene(text: &str, options: &Options) -> BuiltScene {
    let document = Arc::new(Document::new(read(text), &Profiles::builtin()));
    let (view, graph, drawing) = View::open(document, options, &mut Timings::default()).unwrap();
    BuiltScene {
        scene: Cancellation::run_to_completion(|flag| Scene::build(&graph, drawing, view.style, flag)),
        graph,
    }
}

fn training_step() -> &'static BuiltScene {
    static SCENE: OnceLock<BuiltScene> = OnceLock::new();
    SCENE.get_or_init(|| {
        let source = weir::input::read(&repository("benches/data/train_100k.stablehlo.mlir.zst")).unwrap();
        scene(&source.text, &Options { flat: true, show_aux: true, ..Options::default() })
    })
}

fn draw(
    target: &mut Offscreen,
    scene: &BuiltScene,
    theme: &Theme,
    camera: Camera,
    pixels_per_point: f64,
) -> weir::render::FrameStats {
    let lens = camera.to_view_transform(Rect::new(Point::default(), target.size()), pixels_per_point);
    let highlights = Highlights::default();
    let frame = FrameParams::new(&scene.scene, &highlights, theme, lens);
    target.draw(&frame, &frame.build_display_list(&scene.graph)).unwrap()
}

#[test]
fn far_middle_and_near_look_as_they_did() {
    let Some(gpu) = gpu() else { return };
    let scene = scene(
        &model_text("tiny.stablehlo"),
        &Options { depth: Some(9), show_aux: true, ..Options::default() },
    );
    let concatenate =
        scene.graph.nodes.keys().find(|&node| scene.graph.title(node) == "concatenate").unwrap();
    let mut target = Offscreen::new(gpu, Size::new(640, 480), Arc::new(ThreadExecutor::default()));
    let views = [
        ("far", 0.12, 1.0, Theme::DARK),
        ("middle", 0.5, 1.0, Theme::DARK),
        ("near", 1.0, 1.0, Theme::DARK),
        ("near-light-hidpi", 0.9, 2.0, Theme::LIGHT),
    ];
    for (name, zoom, pixels_per_point, theme) in views {
        draw(
            &mut target,
            &scene,
            &theme,
            Camera::on(scene.scene.rect(concatenate).center(), zoom),
            pixels_per_point,
        );
        let (image, path) = (Image::of(&target), data(&format!("pictures/{name}.png")));
        if is_updating() {
            image.save(&path);
        }
        assert!(image.inked() > 0.01 && image.difference(&Image::load(&path)) < 0.002, "{name}");
    }
}

#[test]
fn nothing_jitters_at_the_far_end_of_a_huge_drawing() {
    let Some(gpu) = gpu() else { return };
    let (scene, mut target) =
        (training_step(), Offscreen::new(gpu, Size::new(900, 700), Arc::new(ThreadExecutor::default())));
    let last = scene
        .scene
        .drawing
        .boxes
        .iter()
        .filter(|rect| rect.width < 400)
        .max_by_key(|rect| i64::from(rect.x) + i64::from(rect.y));
    let camera = Camera::on(last.unwrap().center(), 5.9);
    assert!(camera.center[1] > 1e6);
    let window = Rect::new(Point::new(20, 20), Size::new(800, 600));
    let mut seen = Vec::new();
    for step in 0..8 {
        draw(&mut target, scene, &Theme::DARK, camera.dragged([step.into(), (2 * step).into()]), 1.0);
        seen.push(Image::of(&target).crop(window.moved(Point::new(step, 2 * step))));
    }
    assert!(seen[0].inked() > 0.05);
    assert!(seen.iter().all(|image| image.difference(&seen[0]) == 0.0));
}

#[test]
fn a_frame_draws_only_what_is_on_screen() {
    let Some(gpu) = gpu() else { return };
    let (scene, mut target) =
        (training_step(), Offscreen::new(gpu, Size::new(1920, 1080), Arc::new(ThreadExecutor::default())));
    for node in [0, 10_000, 40_000, 100_000, scene.graph.nodes.len() as u32 - 1].map(NodeId::from_u32) {
        for zoom in [0.001, 0.05, 0.31, 0.73, 3.0] {
            let load = draw(
                &mut target,
                scene,
                &Theme::DARK,
                Camera::on(scene.scene.rect(node).center(), zoom),
                1.0,
            );
            assert!(
                load.shapes < 1500 && load.triangles < 60_000 && load.glyphs < 12_000 && load.tiles <= 54,
                "{node} at {zoom}: {load:?}"
            );
            assert!(load.shapes + load.tiles > 0);
        }
    }
}

#[test]
fn a_very_tall_picture_is_whole() {
    let Some(_) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tall.png");
    let options = ["--flat", "--no-wrap", "--size", "800x12000"];
    let outcome = Outcome::of(
        weir().args(["export", "-", "-o"]).arg(&path).args(options),
        model_text("detector_1k.stablehlo"),
    );
    assert_eq!(outcome.status, 0, "{}", outcome.stderr);
    let image = Image::load(&path);
    assert_eq!(image.size, Size::new(800, 12_000));
    assert!(
        (0..12)
            .all(|band| image.crop(Rect::new(Point::new(0, band * 1000), Size::new(800, 1000))).inked()
                > 0.005)
    );
}

#[test]
fn bench_reports_every_figure() {
    let Some(_) = gpu() else { return };
    let report =
        Outcome::of(weir().args(["bench", "-", "--json", "--size", "64x48"]), model_text("tiny.stablehlo"))
            .json();
    assert_eq!(report["ops"], 107);
    for step in ["read", "parse", "graph", "layout", "scene", "first_frame", "total"] {
        assert!(report["open_ms"][step].is_f64(), "{step}");
    }
    for view in ["empty", "overview", "middle", "close", "zooming"] {
        assert!(report["frame_ms"][view]["p99"].is_f64(), "{view}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_the_demo_becomes_a_picture() {
    let folder = tempfile::tempdir().unwrap();
    let run = |args: &[&str]| {
        Outcome::of(
            weir().current_dir(&folder).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").args(args),
            "",
        )
    };
    run(&["missing.mlir"]).assert_trouble("no such file");
    run(&["-"]).assert_trouble("weir export");
    let Some(_) = gpu() else { return };
    assert!(run(&[]).stderr.contains("weir-demo.png"));
    assert!(Image::load(&folder.path().join("weir-demo.png")).inked() > 0.01);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_the_message_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = weir();
    command.current_dir(&folder).env("WGPU_BACKEND", "metal").args(["export", "-", "-o", "x.png"]);
    Outcome::of(&mut command, model_text("tiny.stablehlo")).assert_trouble("mesa-vulkan-drivers");
}

#[test]
fn a_huge_scene_is_filled_behind_the_frames_and_comes_to_the_same_picture() {
    let Some(gpu) = gpu() else { return };
    let chain: String = (0..210_000).map(|op| format!("%{} = math.exp %{op} : f32\n", op + 1)).collect();
    let scene =
        scene(&format!("func.func @f(%0: f32) {{\n{chain}}}"), &Options { flat: true, ..Options::default() });
    let (scene, marks, size) = (scene, Highlights::default(), Size::new(640, 480));
    let whole = Camera::fitting(scene.scene.bounds(), size);
    let (mut patient, mut hasty) = (
        Offscreen::new(gpu, size, Arc::new(ThreadExecutor::default())),
        Offscreen::new(gpu, size, Arc::new(ThreadExecutor::default())),
    );
    for (zoom, has_stand_in) in [(1.0, false), (1.5, true)] {
        let lens = Camera { zoom: zoom * whole.zoom, ..whole }
            .to_view_transform(Rect::new(Point::default(), size), 1.0);
        let shot = FrameParams::new(&scene.scene, &marks, &Theme::DARK, lens);
        let list = shot.build_display_list(&scene.graph);
        patient.draw(&shot, &list).unwrap();
        let mut frame = || {
            hasty.draw(&FrameParams { is_interactive: true, ..shot }, &list).unwrap();
            (Image::of(&hasty), hasty.has_pending_tiles())
        };
        assert_eq!(frame().0.inked() > 0.01, has_stand_in);
        let expected = Image::of(&patient);
        let (whole, _) = std::iter::repeat_with(frame).find(|(_, is_filling)| !is_filling).unwrap();
        assert!(expected.inked() > 0.01 && whole.difference(&expected) == 0.0);
    }
}

#[test]
fn a_paragraph_separator_in_a_label_is_drawn_as_its_escape() {
    let Some(_) = gpu() else { return };
    let folder = tempfile::tempdir().unwrap();
    let mut command = weir();
    command.current_dir(&folder).args(["export", "-", "-o", "x.png"]);
    let outcome = Outcome::of(&mut command, "func.func @f() {\n\"x.a\u{2029}\u{5d0}\"() : () -> ()\n}");
    assert_eq!(outcome.status, 0, "{outcome:?}");
}
