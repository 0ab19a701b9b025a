//! The zooms at which the level of detail changes.
//!
//! | Zoom | Boxes and edges | Labels |
//! | --- | --- | --- |
//! | far | raster tiles | the titles of large groups |
//! | middle | shapes and meshes | titles, at a legible size |
//! | near | shapes and meshes | titles, details and ports |

/// The view is far below this zoom.
pub const FAR_ZOOM: f64 = 0.3;
/// From this zoom on, a closed group shows its detail line and the counts of merged edges.
pub const GROUP_DETAIL_ZOOM: f64 = 0.5;
/// The view is near from this zoom on.
pub const NEAR_ZOOM: f64 = 0.72;
