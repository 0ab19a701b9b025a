//! Finds a graphics adapter.

use std::sync::Arc;

use crate::task::{Executor, Job, TaskKind};

/// Why nothing can be drawn.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system has no driver that wgpu can use.
    #[error(
        "no graphics adapter was found. Install your GPU's Vulkan driver, or the software one \
         (on Debian and Ubuntu: apt install mesa-vulkan-drivers)"
    )]
    NoAdapter,
    /// The driver refused.
    #[error("the graphics device failed: {reason}")]
    Device {
        /// The message of the driver.
        reason: String,
    },
}

/// A graphics device. Clones share it.
#[derive(Clone)]
#[expect(missing_docs)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
}

/// A device that is being opened in the background.
pub struct PendingGpu {
    job: Job<Result<Gpu, Error>>,
    executor: Arc<dyn Executor>,
}

impl PendingGpu {
    /// Blocks until the device is open.
    pub fn wait(mut self) -> Result<Gpu, Error> {
        while self.job.is_running() {
            match self.job.poll() {
                Some(Ok(result)) => return result,
                Some(Err(_panic)) => break,
                None => self.executor.yield_now(),
            }
        }
        Err(Error::Device { reason: "its driver crashed".to_owned() })
    }
}

/// Loading OpenGL's driver takes time, so it is asked only when nothing else answers.
fn try_backends<T>(
    descriptor: impl Fn() -> wgpu::InstanceDescriptor,
    attempt: impl Fn(wgpu::Instance) -> Result<T, Error>,
) -> Result<T, Error> {
    let try_with = |backends: wgpu::Backends| {
        let mut descriptor = descriptor();
        descriptor.backends &= backends;
        attempt(wgpu::Instance::new(descriptor))
    };
    try_with(wgpu::Backends::PRIMARY).or_else(|_| try_with(wgpu::Backends::SECONDARY))
}

impl Gpu {
    /// The best device that needs no window.
    pub fn headless() -> Result<Self, Error> {
        try_backends(wgpu::InstanceDescriptor::new_without_display_handle_from_env, |instance| {
            Self::new(&instance, None)
        })
    }

    /// The best device that can draw in a window, with the window's surface and the instance that made it.
    pub fn for_window(
        descriptor: impl Fn() -> wgpu::InstanceDescriptor,
        window: impl Into<wgpu::SurfaceTarget<'static>> + Clone,
    ) -> Result<(Self, wgpu::Instance, wgpu::Surface<'static>), Error> {
        try_backends(descriptor, |instance| {
            let surface = instance.create_surface(window.clone()).map_err(|_| Error::NoAdapter)?;
            Ok((Self::new(&instance, Some(&surface))?, instance, surface))
        })
    }

    /// Starts [`headless`](Self::headless) on `executor`, so that the driver loads while the caller does other work.
    pub fn start_headless(executor: &Arc<dyn Executor>) -> PendingGpu {
        let job = Job::spawn(executor, TaskKind::Blocking, |_| Ok(Self::headless()));
        PendingGpu { job, executor: executor.clone() }
    }

    fn new(instance: &wgpu::Instance, surface: Option<&wgpu::Surface>) -> Result<Self, Error> {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            compatible_surface: surface,
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|_| Error::NoAdapter)?;
        let descriptor = wgpu::DeviceDescriptor {
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Device { reason: error.to_string() })?;
        Ok(Self { adapter, device, queue })
    }

    /// The adapter's name and API.
    pub fn name(&self) -> String {
        let info = self.adapter.get_info();
        format!("{} ({})", info.name, info.backend)
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Blocks until everything submitted has been drawn.
    pub fn wait(&self) -> Result<(), Error> {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .map(drop)
            .map_err(|error| Error::Device { reason: error.to_string() })
    }

    pub(super) fn create_texture(
        &self,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: size[0], height: size[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }
}
