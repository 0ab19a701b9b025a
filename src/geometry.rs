//! Integer geometry. One unit is one logical pixel at 100% zoom, and y grows downward.

use std::ops::{Add, Sub};

/// A position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

impl Point {
    /// The point at `x`, `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

/// A width and a height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub struct Size {
    pub width: i32,
    pub height: i32,
}

impl Size {
    /// The size `width` by `height`.
    pub const fn new(width: i32, height: i32) -> Self {
        Self { width, height }
    }

    /// The same size with its axes swapped.
    pub fn transposed(self) -> Self {
        Self::new(self.height, self.width)
    }

    /// The largest zoom at which this fits into `viewport_size`.
    pub fn zoom_to_fit(self, viewport_size: Size) -> f64 {
        let divide = |available: i32, length: i32| f64::from(available) / f64::from(length.max(1));
        divide(viewport_size.width, self.width).min(divide(viewport_size.height, self.height))
    }
}

/// A box, by its top-left corner and its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    /// The box of `size` whose top-left corner is `origin`.
    pub fn new(origin: Point, size: Size) -> Self {
        Self { x: origin.x, y: origin.y, width: size.width, height: size.height }
    }

    /// The box with two opposite corners at `a` and `b`.
    pub fn spanning(a: Point, b: Point) -> Self {
        Self { x: a.x.min(b.x), y: a.y.min(b.y), width: (a.x - b.x).abs(), height: (a.y - b.y).abs() }
    }

    /// The top-left corner.
    pub fn origin(self) -> Point {
        Point::new(self.x, self.y)
    }

    /// The width and height.
    pub fn size(self) -> Size {
        Size::new(self.width, self.height)
    }

    /// The x of the right side.
    pub fn right(self) -> i32 {
        self.x + self.width
    }

    /// The y of the bottom side.
    pub fn bottom(self) -> i32 {
        self.y + self.height
    }

    /// The middle.
    pub fn center(self) -> Point {
        Point::new(self.x + self.width / 2, self.y + self.height / 2)
    }

    /// The same box moved by `offset`.
    pub fn moved(self, offset: Point) -> Self {
        Self::new(self.origin() + offset, self.size())
    }

    /// The box with `margin` added on every side.
    pub fn grown(self, margin: i32) -> Self {
        let size = Size::new(self.width + 2 * margin, self.height + 2 * margin);
        Self::new(self.origin() - Point::new(margin, margin), size)
    }

    /// The least box that holds both.
    pub fn union(self, other: Self) -> Self {
        let far = Point::new(self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self::spanning(Point::new(self.x.min(other.x), self.y.min(other.y)), far)
    }

    /// Whether the two overlap or touch.
    pub fn touches(self, other: Self) -> bool {
        self.x <= other.right()
            && other.x <= self.right()
            && self.y <= other.bottom()
            && other.y <= self.bottom()
    }

    /// Whether `other` lies wholly inside.
    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The mirror image in the diagonal.
    pub fn transposed(self) -> Self {
        Self::new(Point::new(self.y, self.x), self.size().transposed())
    }
}
