//! Opens a project in the background.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::prefetch::PrefetchOptions;
use super::project::{Project, ProjectPaths};
use super::view_state::ViewState;
use crate::analysis::Metric;
use crate::analysis::hierarchy::Item;
use crate::geometry::Size;
use crate::input::FileKind;
use crate::ir::Progress;
use crate::task::{Cancellation, Executor, Job, TaskKind};
use crate::workspace::attachments::Attachments;
use crate::workspace::open::{StartPosition, Workspace};
use crate::workspace::timeline::OpenOptions;
use crate::workspace::view::{
    CameraTarget, Expansion, Options, SceneContext, SceneUpdate, Timings, ViewRequest, build_scene,
};

/// What to open, and how to show it first.
#[derive(Default)]
pub struct OpenRequest {
    /// Files and directories that form one series, or one session. None opens the demo.
    pub paths: Vec<PathBuf>,
    /// Where to start.
    pub start: StartPosition,
    /// The only program to show, of an input that has several.
    pub program: Option<String>,
    /// Another run to compare with.
    pub other_run: Option<PathBuf>,
    /// The measurements and the assembly.
    pub attachments: Attachments,
    /// The heat. By default it is the first column of the measurements.
    pub heat: Option<Metric>,
}

/// What the application contributes to an [`OpenRequest`].
pub struct OpenEnvironment {
    pub timeline_options: OpenOptions,
    pub view_options: Options,
    pub recovery_directory: Option<PathBuf>,
}

/// A project with its top level laid out.
pub struct OpenedProject {
    paths: ProjectPaths,
    pub workspace: Workspace,
    first_scene: SceneUpdate,
    /// The groups open only once the top level is on screen.
    expansion: Option<Expansion>,
    other_run: Option<PathBuf>,
}

/// A project that is being opened. Dropping it cancels the work.
pub struct Opening {
    pub paths: Vec<PathBuf>,
    pub progress: Arc<Progress>,
    pub job: Job<OpenedProject>,
}

impl Opening {
    pub fn start(request: OpenRequest, environment: OpenEnvironment, executor: &Arc<dyn Executor>) -> Self {
        let cancellation = Cancellation::default();
        let progress = Arc::new(Progress::new(&cancellation));
        let paths = request.paths.clone();
        let job_progress = progress.clone();
        let job = Job::spawn_stream(executor, TaskKind::Blocking, cancellation, move |context| {
            context.send(open_project(request, &environment, &job_progress)?);
            Ok(())
        });
        Self { paths, progress, job }
    }
}

fn open_project(
    request: OpenRequest,
    environment: &OpenEnvironment,
    progress: &Progress,
) -> anyhow::Result<OpenedProject> {
    let OpenRequest { paths, start, program, other_run, attachments, heat } = request;
    let options = OpenOptions { program, ..environment.timeline_options.clone() };
    let mut workspace =
        Workspace::open(&paths, &start, &options, environment.recovery_directory.as_deref(), progress)?;
    workspace.attach(attachments);
    workspace.attach_adjacent_assembly();

    let index = workspace.get_first_snapshot();
    let mut view_request = ViewRequest::open(
        &workspace.timeline,
        index,
        &environment.view_options,
        &mut Timings::default(),
        progress,
    )?;
    progress.set(1.0);
    view_request.heat = heat.or(workspace.attachments.get_default_metric());
    let expansion = view_request.expansion.take();
    // The first picture is fitted to the viewport only when it is shown.
    let context =
        SceneContext::new(workspace.timeline.clone(), workspace.attachments.clone(), Size::default());
    let first_scene = build_scene(view_request, &context, progress)?;

    let file_system = &options.file_system;
    let is_stored =
        |path: &&Path| matches!(file_system.get_kind(path), Some(FileKind::File | FileKind::Directory));
    let absolute =
        paths.first().map(PathBuf::as_path).filter(is_stored).map(|path| file_system.resolve_path(path));
    Ok(OpenedProject {
        paths: ProjectPaths { opened: paths, absolute },
        workspace,
        first_scene,
        expansion,
        other_run,
    })
}

impl OpenedProject {
    /// Shows the top level, and requests the rest of the first picture.
    pub fn into_project(
        self,
        viewport_size: Size,
        prefetch_options: PrefetchOptions,
        executor: &Arc<dyn Executor>,
    ) -> Project {
        let line = self.workspace.position.line;
        let mut view = ViewState::new(self.first_scene, viewport_size, executor);
        let sought_op = line.and_then(|line| view.displayed().document().module.op_at_line(line));
        let request = view.change_request();
        request.expansion = self.expansion;
        request.camera = CameraTarget::Initial;
        if let Some(op) = sought_op {
            view.go_to(vec![Item::Op(op)]);
        }
        let mut project = Project::new(self.paths, self.workspace, view, prefetch_options, executor);
        if let Some(path) = self.other_run {
            project.compare_with_run(path);
        }
        project
    }
}
