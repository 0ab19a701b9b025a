//! A user who does anything at all, without waiting for the answer.

use std::collections::BTreeSet;
use std::path::PathBuf;

use egui::accesskit::Role;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, vec2};
use egui_kittest::Node;
use egui_kittest::kittest::{NodeT, Queryable};
use weir::ui::list_menu_items;
use weir::workspace::view::Options;

use crate::common::data;
use crate::user::{User, wheel};

/// The process's resident memory in pages, where the system tells.
fn resident() -> Option<f64> {
    std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').nth(1)?.parse().ok()
}

/// Whether a command or a button waits for the system's dialog, writes files, leaves the input, or offers those.
fn is_left_out(name: &str) -> bool {
    name.ends_with('…')
        || name.starts_with("Save")
        || ["Open the demo", "Command palette", "File menu"].contains(&name)
}

/// Anywhere, or on a widget or its edge, which chance alone would seldom hit.
fn place(user: &User, random: &mut fastrand::Rng) -> Option<Pos2> {
    let screen = user.harness.ctx.content_rect();
    let widgets: Vec<_> = user.harness.query_all_by(|node| node.bounding_box().is_some()).collect();
    // Each kind is as likely as another, or the rows of lists would take every click.
    let roles: BTreeSet<_> = widgets.iter().map(|widget| widget.accesskit_node().role()).collect();
    let role = random.choice(roles).filter(|_| random.bool());
    let aims: Vec<_> = widgets.iter().filter(|it| Some(it.accesskit_node().role()) == role).collect();
    let area = random.choice(aims).map_or(screen, |widget| widget.rect().expand(2.0));
    let pos = area.lerp_inside(vec2(random.f32(), random.f32()));
    let is_avoided = |widget: &Node| {
        let node = widget.accesskit_node();
        matches!(node.role(), Role::Button | Role::MenuItem)
            && widget.rect().expand(6.0).contains(pos)
            && node.label().is_some_and(|name| is_left_out(&name))
    };
    (screen.contains(pos) && !widgets.iter().any(is_avoided)).then_some(pos)
}

fn act(user: &mut User, random: &mut fastrand::Rng) {
    let pos = std::iter::repeat_with(|| place(user, random)).flatten().next().unwrap();
    let modifiers = if random.u8(..8) == 0 { Modifiers::SHIFT } else { Modifiers::NONE };
    let button = |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    let key = |key| Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers };
    let events = match random.u8(..22) {
        0..9 => {
            let items: Vec<_> = list_menu_items().filter(|item| !is_left_out(item.name)).collect();
            user.apply(random.choice(items).unwrap().command.clone());
            Vec::new()
        }
        9..14 => vec![Event::PointerMoved(pos), button(true), button(false)],
        14 => vec![Event::PointerMoved(pos), button(true), button(false), button(true), button(false)],
        15 => vec![Event::PointerMoved(pos), button(random.bool())],
        16 => vec![Event::PointerMoved(pos), Event::Zoom(0.2 + 2.0 * random.f32())],
        17 => vec![
            Event::Text(random.choice(["conv", "op:add", "/(", "é\u{7}", "-"]).unwrap().into()),
            key(Key::Enter),
        ],
        18 if random.u8(..8) == 0 => {
            user.harness.set_size(vec2(100.0 + 1900.0 * random.f32(), 100.0 + 1000.0 * random.f32()));
            Vec::new()
        }
        18 => vec![key(Key::Escape)],
        19 => vec![Event::PointerMoved(pos), wheel(20.0 * random.f32() - 10.0)],
        // What the renderer is given, also in the middle of a glide.
        20 => return user.app().canvas_frame.iter().for_each(|canvas| _ = canvas.build_display_list()),
        _ => return user.wait_until_idle(),
    };
    user.harness.input_mut().events.extend(events);
    user.run_frame();
    // The seed decides which jobs finish before the next action.
    for _ in 0..random.usize(..4) {
        user.executor.run_next();
    }
}

fn run(seed: u64, count: usize) -> Vec<Option<f64>> {
    let inputs = std::env::var_os("WEIR_INPUT");
    let inputs = inputs.unwrap_or_else(|| data("series/iree.after-all.locs.log.zst").into());
    let mut user = User::new(Options::default());
    // A stray click may still save or export, which writes beside the input or into the current folder.
    let copy = |input: PathBuf| {
        let copy = user.directory.path().join(input.file_name().unwrap());
        std::fs::copy(input, &copy).map(|_| copy).unwrap()
    };
    let copies = std::env::split_paths(&inputs).map(copy).collect();
    std::env::set_current_dir(user.directory.path()).unwrap();
    user.drop_files(copies);
    // The caches grow until they are full, which takes a visit to every pass.
    (0..user.project().timeline.steps().len()).for_each(|_| user.press(Key::CloseCurlyBracket));
    let mut random = fastrand::Rng::with_seed(seed);
    let quarter = |_| {
        for _ in 0..count / 4 {
            act(&mut user, &mut random);
        }
        resident()
    };
    (0..4).map(quarter).collect()
}

#[test]
fn one_seed_always_takes_one_path() {
    let record_run = || {
        let mut user = User::with_text(&crate::common::data_text("scrub.log"));
        let mut random = fastrand::Rng::with_seed(5);
        let record_action = |_| {
            act(&mut user, &mut random);
            (
                user.view().revision(),
                user.snapshot(),
                user.displayed().selection.clone(),
                user.view().camera.get_current(),
            )
        };
        (0..600).map(record_action).collect::<Vec<_>>()
    };
    let states = record_run();
    assert!(states.last().unwrap().0 > 20, "the run changes the view");
    assert_eq!(states, record_run());
}

/// It runs in a process of its own, so that other tests' memory is not counted. `WEIR_SEED`, `WEIR_ACTIONS` and
/// `WEIR_INPUT` (files, listed as in `PATH`) give other runs.
#[test]
fn ten_thousand_random_actions_break_nothing_and_memory_levels_off() {
    const NAME: &str = "random::ten_thousand_random_actions_break_nothing_and_memory_levels_off";
    let Ok(seed) = std::env::var("WEIR_SEED") else {
        let alone = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--exact", "--nocapture", NAME])
            .env("WEIR_SEED", "1")
            // glibc would keep freed memory in an arena for each thread, and chance decides which thread gets which.
            .env("MALLOC_ARENA_MAX", "1")
            .output();
        let output = alone.unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        return assert!(
            output.status.success() && text.contains("1 passed"),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    };
    // A worker's panic counts too, even if nobody waits for its answer any more.
    std::panic::set_hook(Box::new(|panic| {
        eprintln!("{panic}\n{}", std::backtrace::Backtrace::capture());
        std::process::exit(1);
    }));
    let count = std::env::var("WEIR_ACTIONS").map_or(10_000, |count| count.parse().unwrap());
    let sizes = run(seed.parse().unwrap(), count);
    println!("resident pages after each quarter: {sizes:?}");
    assert!(sizes[1].zip(sizes[3]).is_none_or(|(half, end)| end < 1.5 * half), "{sizes:?}");
}
