//! `weir [PATH]`: the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{bail, ensure};

use super::export::build_export;
use super::input::{parse_start_position, without_lines};
use super::output::complain;
use super::view::ViewArgs;
use crate::app::{AppConfig, AppState, Command, OpenRequest, Settings};
use crate::export::Target;
use crate::input::{FileSystem, NativeFileSystem};
use crate::ir::Progress;
use crate::profile::Profiles;
use crate::scene::Theme;
use crate::task::ThreadExecutor;
use crate::ui::{self, App};
use crate::workspace::open::{StartPosition, Workspace};
use crate::workspace::profiles::load_profiles;
use crate::workspace::timeline::OpenOptions;

/// Where the demo's picture goes when there is no display.
const DEMO_PICTURE: &str = "weir-demo.png";

#[derive(clap::Args)]
pub struct Args {
    /// IR files, a pass log, a directory of dumps, a session, or `-` for standard input, to open in the window.
    /// PATH:LINE goes to the op on that line [default: a demo]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The snapshot to open on, by its number from 0, `last`, a pass or PASS#K [default: the first failure, else 0]
    #[arg(long, value_name = "N|PASS")]
    snapshot: Option<String>,
    /// One program of an input that holds several, by its name or its number from 0 [default: all]
    #[arg(long, value_name = "NAME|N")]
    program: Option<String>,
    /// Another run: open where the two first differ, and compare with it
    #[arg(long, value_name = "PATH", requires = "paths")]
    against: Option<PathBuf>,
    /// A profile to put on top of the built-in ones; a later one overrides an earlier one
    #[arg(long, value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// The assembly or PTX that the IR became [default: a .s or .ptx file of the same name beside it]
    #[arg(long, value_name = "FILE")]
    asm: Option<PathBuf>,
    /// Start in full screen, on the first of the session's views
    #[arg(long)]
    present: bool,
    /// The monitor to present on, by its name or by its number from 1
    #[arg(long, value_name = "NAME|N")]
    monitor: Option<String>,
    #[command(flatten)]
    view: ViewArgs,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let file_system = NativeFileSystem;
    let profiles = load_profiles(&file_system, &args.profile)?;
    let paths = without_lines(&args.paths);
    for path in paths.iter().filter(|path| *path != Path::new("-")) {
        ensure!(
            file_system.get_kind(path).is_some(),
            "cannot read {}: there is no such file (`weir --help` lists the commands)",
            path.display()
        );
    }
    if !ui::has_display() {
        if let Some(path) = paths.first() {
            bail!(
                "there is no display for a window; `weir export {} -o picture.png` needs none",
                path.display()
            );
        }
        return write_demo_picture(profiles, &args.view);
    }

    let attachments = args.view.read_attachments(args.asm.as_deref())?;
    let request = OpenRequest {
        paths,
        start: parse_start_position(&args.paths, args.snapshot.as_deref())?,
        program: args.program,
        other_run: args.against,
        heat: args.view.parse_heat(&attachments)?,
        attachments,
    };
    let ctx = egui::Context::default();
    let waker = ctx.clone();
    let mut config = AppConfig {
        profiles,
        view_options: args.view.options(),
        recovery_directory: Settings::find_recovery_directory(),
        ..AppConfig::new(
            Arc::new(ThreadExecutor::new(move || waker.request_repaint())),
            Arc::new(file_system),
        )
    };
    let mut commands = Vec::new();
    if let Some(path) = Settings::find_default_path() {
        match Settings::load(&file_system, &path) {
            Ok(settings) => {
                config.settings = settings;
                config.settings_path = Some(path);
            }
            // A file that cannot be read is left as it is, for the user to repair.
            Err(error) => commands.push(Command::ShowNotice(format!("{error:#}"))),
        }
    }
    if let Some(theme) = args.view.theme() {
        config.settings.light_theme = theme == Theme::LIGHT;
    }
    config.settings.monitor = args.monitor.or(config.settings.monitor);
    if args.present {
        commands.push(Command::TogglePresentation);
    }
    let mut state = AppState::new(config);
    state.open(request);
    for command in commands {
        state.apply_command(command);
    }
    ui::run(App::new(&ctx, state), args.view.size)
}

fn write_demo_picture(profiles: Profiles, view_args: &ViewArgs) -> anyhow::Result<()> {
    let progress = &Progress::default();
    let workspace =
        Workspace::open(&[], &StartPosition::Default, &OpenOptions::new(profiles), None, progress)?;
    let mut export = build_export(workspace, view_args, None, Arc::new(ThreadExecutor::default()))?;
    export.options.size = Some(view_args.picture_size());
    export.write(&Target::new(DEMO_PICTURE.into())?, progress)?;
    let path = NativeFileSystem.resolve_path(DEMO_PICTURE.as_ref());
    complain(&format!("There is no display, so the demo's picture is in {}", path.display()));
    Ok(())
}
