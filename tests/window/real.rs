//! The real window, under Xvfb.

#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use weir::geometry::{Point, Rect, Size};

use crate::common::{Outcome, data, weir};
use crate::pictures::Image;
use crate::{gpu, needed};

const SCREEN: Size = Size::new(1000, 700);

/// A process that ends with the test.
struct Running(Child);

impl Running {
    #[track_caller]
    fn wait_until_asleep(&self) {
        let switches = || {
            let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
            let is_telling = |line: &&str| line.starts_with("State") || line.starts_with("voluntary_ctxt");
            status.lines().filter(is_telling).collect::<String>()
        };
        let mut history = Vec::new();
        eventually("the window asleep", || {
            history.push(switches());
            history
                .last_chunk::<6>()
                .is_some_and(|last| last.iter().all(|it| *it == last[0] && it.contains("sleeping")))
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    folder: tempfile::TempDir,
    _server: Running,
}

impl Desktop {
    fn start() -> Option<Self> {
        needed("xdotool", Command::new("xdotool").arg("version").output().ok())?;
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        // Without `-noreset` it starts over whenever xdotool leaves, and refuses a client that comes just then.
        command
            .args([
                "-noreset",
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-screen",
                "0",
                "1000x700x24",
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server =
            Running(needed("Xvfb", command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok())?);
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Self { display: format!(":{number}"), folder, _server: server })
    }

    fn xdotool(&self, words: &str) -> String {
        let output =
            Command::new("xdotool").env("DISPLAY", &self.display).args(words.split(' ')).output().unwrap();
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// The screen, from the file that Xvfb keeps it in: a header, then blue, green, red and a spare byte.
    fn screen(&self) -> Image {
        let bytes = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = bytes[bytes.len() - 4 * (SCREEN.width * SCREEN.height) as usize..].as_chunks().0;
        Image { size: SCREEN, pixels: pixels.iter().map(|&[b, g, r, _]| [r, g, b]).collect() }
    }

    /// Does something, and waits until the middle of the window has changed and come to rest.
    #[track_caller]
    fn changes_after(&self, words: &str) {
        let middle = || self.screen().crop(Rect::new(Point::new(300, 60), Size::new(380, 500)));
        let before = middle();
        self.xdotool(words);
        eventually(words, || middle().difference(&before) > 0.005);
        let mut last = before;
        eventually("rest", || std::mem::replace(&mut last, middle()).difference(&last) == 0.0);
    }
}

#[track_caller]
fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..400).any(|_| {
        std::thread::sleep(Duration::from_millis(150));
        holds()
    });
    assert!(held, "never saw {what}");
}

#[test]
fn the_window_draws_answers_idles_and_quits() {
    let Some(desktop) = gpu().and_then(|_| Desktop::start()) else { return };
    let mut command = weir();
    command
        .env("DISPLAY", &desktop.display)
        .env_remove("WAYLAND_DISPLAY")
        .env("XDG_CONFIG_HOME", desktop.folder.path());
    let mut app = Running(
        command
            .arg(data("models/detector_1k.stablehlo.mlir.zst"))
            .args(["--size", "1000x700"])
            .spawn()
            .unwrap(),
    );
    let mut window = String::new();
    eventually("a window with the file's name", || {
        window = desktop.xdotool("search --name detector_1k.*weir");
        !window.is_empty()
    });
    eventually("a graph", || {
        desktop.screen().crop(Rect::new(Point::new(300, 60), Size::new(380, 500))).inked() > 0.02
    });
    desktop.xdotool(&format!("windowfocus {window} mousemove 320 300"));

    desktop.changes_after("click --repeat 2 4");
    desktop.changes_after(
        "mousedown 1 sleep 0.2 mousemove 340 340 sleep 0.2 mousemove 380 400 sleep 0.2 mouseup 1",
    );
    desktop.xdotool("key slash sleep 0.5 type reduce_window");
    app.wait_until_asleep();
    desktop.changes_after("key Return");
    app.wait_until_asleep();
    desktop.changes_after("key l");
    desktop.changes_after(&format!("windowsize {window} 1 1"));
    desktop.changes_after(&format!("windowsize {window} 900 650"));
    desktop.changes_after(&format!("windowunmap {window}"));
    desktop.changes_after(&format!("windowmap {window}"));
    app.wait_until_asleep();

    desktop.xdotool(&format!("windowfocus {window} sleep 0.3 key ctrl+q"));
    eventually("it quit", || app.0.try_wait().unwrap().is_some());
    assert!(app.0.wait().unwrap().success());
    let settings = std::fs::read_to_string(desktop.folder.path().join("weir/settings.json")).unwrap();
    assert!(settings.contains(r#""light_theme": true"#) && settings.contains("detector_1k"));
}

#[test]
fn a_display_that_does_not_answer_is_a_message() {
    Outcome::of(weir().env("DISPLAY", ":31999").env_remove("WAYLAND_DISPLAY"), "")
        .assert_trouble("cannot open a window");
}
