//! The winit event loop. It sleeps until something happens.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use wgpu::CurrentSurfaceTexture;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::monitor::MonitorHandle;
use winit::window::{Fullscreen, Window, WindowId};

use super::app::App;
use super::painter::Painter;
use crate::app::Command;
use crate::geometry::Size;
use crate::render::Gpu;

const LIBRARIES: &str = "cannot open a window. On X11 weir needs a display that it may use, and libX11, libXcursor, libXi and \
    libxkbcommon-x11 (on Debian and Ubuntu: apt install libx11-6 libxcursor1 libxi6 libxkbcommon-x11-0)";

/// A graphics device that fails sooner than this after its start is not started again.
const MIN_DEVICE_LIFETIME: Duration = Duration::from_secs(3);

/// Whether there is anywhere to open a window.
pub fn has_display() -> bool {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(target_os = "macos", windows)) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Shows `app` in a window until that is closed and its files are written.
pub fn run(app: App, size: Option<Size>) -> anyhow::Result<()> {
    let event_loop = event_loop()?;
    let proxy = event_loop.create_proxy();
    app.ctx.set_request_repaint_callback(move |request| _ = proxy.send_event(request.delay));
    let mut shell = Shell { app, size: size.unwrap_or(Size::new(1500, 940)), screen: None, failure: None };
    event_loop.run_app(&mut shell)?;
    shell.failure.map_or(Ok(()), Err)
}

/// winit panics when the keyboard library is missing, which should be a message like any other.
fn event_loop() -> anyhow::Result<EventLoop<Duration>> {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let built = catch_unwind(|| EventLoop::with_user_event().build());
    std::panic::set_hook(hook);
    built.ok().and_then(Result::ok).context(LIBRARIES)
}

struct Shell {
    app: App,
    size: Size,
    screen: Option<Screen>,
    failure: Option<anyhow::Error>,
}

/// A window, and its input.
struct Screen {
    /// `None` only while a lost device is replaced: a window can have one surface at a time.
    graphics: Option<Graphics>,
    input: egui_winit::State,
    title: String,
    /// If it fills a screen: the monitor that was asked for.
    fills: Option<Option<usize>>,
    window: Arc<Window>,
}

/// All that draws in a window.
struct Graphics {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    instance: wgpu::Instance,
    gpu: Gpu,
    /// Why the device can no longer be used.
    failure: Arc<OnceLock<String>>,
    /// When the device was started, on the executor's clock.
    start_time: Duration,
    painter: Painter,
    window: Arc<Window>,
}

impl Graphics {
    fn new(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        start_time: Duration,
        painter: impl FnOnce(&Gpu, wgpu::TextureFormat) -> Painter,
    ) -> anyhow::Result<Self> {
        let display = || {
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(Box::new(
                event_loop.owned_display_handle(),
            ))
        };
        let (gpu, instance, surface) = Gpu::for_window(display, window.clone())?;
        let mut config = surface
            .get_default_config(&gpu.adapter, 1, 1)
            .context("the graphics adapter cannot draw in this window")?;
        let formats = surface.get_capabilities(&gpu.adapter).formats;
        let is_plain = |format: &wgpu::TextureFormat| {
            matches!(format, wgpu::TextureFormat::Bgra8Unorm | wgpu::TextureFormat::Rgba8Unorm)
        };
        config.format = formats.into_iter().find(is_plain).unwrap_or(config.format);
        config.present_mode = wgpu::PresentMode::AutoVsync;

        let failure = Arc::new(OnceLock::new());
        let (lost, failed) = (failure.clone(), failure.clone());
        gpu.device.set_device_lost_callback(move |reason, text| _ = lost.set(format!("{reason:?} {text}")));
        gpu.device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = failed.set(error.to_string())));
        let painter = painter(&gpu, config.format);
        Ok(Self {
            surface,
            config,
            is_configured: false,
            instance,
            gpu,
            failure,
            start_time,
            painter,
            window,
        })
    }

    /// The texture for the next frame; `None` if the window is minimised, hidden, or has to try again.
    fn acquire(&mut self) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
        let (size, limit) = (self.window.inner_size(), self.gpu.device.limits().max_texture_dimension_2d);
        let size = (size.width.min(limit), size.height.min(limit));
        if size.0 == 0 || size.1 == 0 {
            return Ok(None);
        }
        if !self.is_configured || size != (self.config.width, self.config.height) {
            ((self.config.width, self.config.height), self.is_configured) = (size, true);
            self.surface.configure(&self.gpu.device, &self.config);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                return Ok(Some(frame));
            }
            CurrentSurfaceTexture::Occluded => return Ok(None),
            CurrentSurfaceTexture::Lost => {
                self.surface = self.instance.create_surface(self.window.clone())?
            }
            CurrentSurfaceTexture::Validation => {
                return Err(anyhow!("the window's surface cannot be drawn in"));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Outdated => {}
        }
        self.is_configured = false;
        self.window.request_redraw();
        Ok(None)
    }

    fn draw(&mut self, app: &App, output: &mut egui::FullOutput) -> anyhow::Result<()> {
        let frame = self.acquire();
        let texture = frame.as_ref().ok().and_then(Option::as_ref).map(|frame| &frame.texture);
        self.painter.paint(app, output, texture);
        if let Some(frame) = frame? {
            self.window.pre_present_notify();
            self.gpu.queue.present(frame);
        }
        self.failure.get().map_or(Ok(()), |failure| Err(anyhow!("{}", failure.trim())))
    }
}

impl Screen {
    fn new(event_loop: &ActiveEventLoop, app: &App, size: Size) -> anyhow::Result<Self> {
        let (title, size) = (app.format_title(), winit::dpi::LogicalSize::new(size.width, size.height));
        let attributes = Window::default_attributes().with_title(&title).with_inner_size(size);
        // A desktop finds its entry for the window, and so the icon, by this name.
        #[cfg(target_os = "linux")]
        let attributes = winit::platform::x11::WindowAttributesExtX11::with_name(attributes, "weir", "weir");
        let window = Arc::new(event_loop.create_window(attributes)?);
        let graphics =
            Graphics::new(event_loop, window.clone(), app.state.config.executor.elapsed(), |gpu, format| {
                Painter::new(gpu, format, app)
            })?;
        let input = egui_winit::State::new(
            app.ctx.clone(),
            egui::ViewportId::ROOT,
            &window,
            Some(window.scale_factor() as f32),
            None,
            Some(graphics.gpu.device.limits().max_texture_dimension_2d as usize),
        );
        Ok(Self { graphics: Some(graphics), input, title, fills: None, window })
    }

    fn draw(&mut self, event_loop: &ActiveEventLoop, app: &mut App) -> anyhow::Result<()> {
        let mut output =
            app.ctx.clone().run_ui(self.input.take_egui_input(&self.window), |ui| app.run_frame(ui));
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        // Some libraries panic on a device that has gone.
        let draw = AssertUnwindSafe(|| self.graphics.iter_mut().try_for_each(|it| it.draw(app, &mut output)));
        if let Err(error) = catch_unwind(draw).unwrap_or_else(|_| Err(anyhow!("drawing stopped short"))) {
            output.textures_delta.clear();
            self.restart_graphics(event_loop, app, error)?;
        }
        if self.title != app.format_title() {
            self.title = app.format_title();
            self.window.set_title(&self.title);
        }
        let fills = app.state.presentation_mode.is_some().then(|| app.state.find_chosen_monitor());
        if std::mem::replace(&mut self.fills, fills) != fills {
            let monitor = |index: Option<usize>| event_loop.available_monitors().nth(index?);
            self.window.set_fullscreen(fills.map(|index| Fullscreen::Borderless(monitor(index))));
        }
        Ok(())
    }

    /// Goes on with a new device, unless the last one was new too.
    fn restart_graphics(
        &mut self,
        event_loop: &ActiveEventLoop,
        app: &mut App,
        error: anyhow::Error,
    ) -> anyhow::Result<()> {
        let now = app.state.config.executor.elapsed();
        if self.graphics.take().is_some_and(|old| now - old.start_time < MIN_DEVICE_LIFETIME) {
            return Err(error.context("the graphics device failed; unsaved work is kept for the next start"));
        }
        let painter = |gpu: &Gpu, format| Painter::take_over(gpu, format, app);
        self.graphics = Some(Graphics::new(event_loop, self.window.clone(), now, painter)?);
        app.apply_command(Command::ShowNotice(format!(
            "The graphics device was lost, and has been started again ({error})."
        )));
        self.window.request_redraw();
        Ok(())
    }
}

impl Shell {
    fn fail(&mut self, event_loop: &ActiveEventLoop, error: anyhow::Error) {
        self.failure = Some(error);
        event_loop.exit();
    }

    fn list_monitors(&mut self, event_loop: &ActiveEventLoop) {
        let name = |(monitor, number): (MonitorHandle, u32)| monitor.name().unwrap_or(number.to_string());
        self.app.apply_command(Command::SetMonitorList(
            event_loop.available_monitors().zip(1..).map(name).collect(),
        ));
    }

    fn redraw(&self) {
        self.screen.iter().for_each(|screen| screen.window.request_redraw());
    }
}

impl ApplicationHandler<Duration> for Shell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.screen.is_none() {
            self.list_monitors(event_loop);
            let state = &self.app.state;
            if let Some(chosen) = &state.config.settings.monitor
                && state.presentation_mode.is_some()
                && state.find_chosen_monitor().is_none()
            {
                let notice =
                    format!("Unknown monitor {chosen}; expected one of {}.", state.monitors.join(", "));
                self.app.apply_command(Command::ShowNotice(notice));
            }
            match Screen::new(event_loop, &self.app, self.size) {
                Ok(screen) => self.screen = Some(screen),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    /// egui, or a worker through it, wants a frame after `delay`.
    fn user_event(&mut self, event_loop: &ActiveEventLoop, delay: Duration) {
        match (Instant::now().checked_add(delay), event_loop.control_flow()) {
            _ if delay.is_zero() => self.redraw(),
            (Some(time), ControlFlow::WaitUntil(earlier)) if earlier < time => {}
            (Some(time), _) => event_loop.set_control_flow(ControlFlow::WaitUntil(time)),
            (None, _) => {}
        }
    }

    fn new_events(&mut self, event_loop: &ActiveEventLoop, cause: StartCause) {
        if matches!(cause, StartCause::ResumeTimeReached { .. }) {
            event_loop.set_control_flow(ControlFlow::Wait);
            self.redraw();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        // No event says that a projector was plugged in, but one of these soon follows.
        if matches!(
            event,
            WindowEvent::Focused(true) | WindowEvent::CursorEntered { .. } | WindowEvent::Moved(_)
        ) {
            self.list_monitors(event_loop);
        }
        let Some(screen) = &mut self.screen else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => {
                if let Err(error) = screen.draw(event_loop, &mut self.app) {
                    self.fail(event_loop, error);
                }
                if self.app.is_quitting {
                    event_loop.exit();
                }
            }
            _ if screen.input.on_window_event(&screen.window, &event).repaint => self.redraw(),
            _ => {}
        }
    }

    /// On macOS the process can end before `run_app` returns, so the files are finished here.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
        if let Err(error) = self.app.state.finish_writes() {
            self.failure.get_or_insert(error);
        }
    }
}
