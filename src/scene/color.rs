//! Colours, and how they are blended.

/// Red, green, blue and opacity, in sRGB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub(super) const BLACK: Self = Self::hex(0x000000);
    pub(super) const WHITE: Self = Self::hex(0xffffff);

    /// The opaque colour `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    /// An opaque colour.
    pub const fn rgb([red, green, blue]: [u8; 3]) -> Self {
        Self([red, green, blue, 255])
    }

    /// The linear interpolation from this colour, at `fraction` 0, to `other`, at 1.
    pub fn mix(self, other: Self, fraction: f32) -> Self {
        let weight = (fraction * 256.0) as u16;
        Self(std::array::from_fn(|channel| {
            ((u16::from(self.0[channel]) * (256 - weight) + u16::from(other.0[channel]) * weight) >> 8) as u8
        }))
    }

    /// Black or white, whichever is more legible on this colour.
    pub fn contrasting(self) -> Self {
        let Self([red, green, blue, _]) = self;
        let luma = 299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue);
        if luma > 135_000 { Self::BLACK } else { Self::WHITE }
    }

    /// This colour with its opacity multiplied by `opacity`.
    pub fn faded(self, opacity: f32) -> Self {
        let Self([red, green, blue, alpha]) = self;
        Self([red, green, blue, (f32::from(alpha) * opacity) as u8])
    }
}
