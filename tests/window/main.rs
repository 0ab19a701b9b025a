//! The window and the renderer. Tests that need an adapter or Xvfb are skipped where there is none, unless
//! `WEIR_TEST_EVERYTHING` is set, as `tests/run` sets it.

#![cfg(feature = "gpu")]

mod changing;
#[path = "../common/mod.rs"]
mod common;
mod cost;
mod exploring;
mod export;
mod file_system;
mod guide;
mod jobs;
mod panels;
mod passes;
mod pictures;
mod random;
mod real;
mod sessions;
mod talk;
mod user;

use common::needed;

fn gpu() -> Option<&'static weir::render::Gpu> {
    static GPU: std::sync::OnceLock<Option<weir::render::Gpu>> = std::sync::OnceLock::new();
    needed("graphics adapter", GPU.get_or_init(|| weir::render::Gpu::headless().ok()).as_ref())
}

/// Whether pictures are to be written anew, rather than compared.
fn is_updating() -> bool {
    std::env::var_os("UPDATE_PICTURES").is_some()
}
