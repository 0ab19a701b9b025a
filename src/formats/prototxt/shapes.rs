//! Shape inference. The settings have Caffe's names and defaults.

use std::fmt::Write;

use smallvec::SmallVec;

use super::tree::Message;
use crate::profile::import::{ImportShape, ShapeRule};

const MAX_RANK: usize = 32;

/// An extent, if it is known.
type Dim = Option<i64>;
pub(super) type Shape = SmallVec<Dim, 4>;

/// One version of a named array. A layer that works in place makes a new one.
pub(super) struct Blob<'a> {
    pub name: &'a str,
    pub shape: Option<Shape>,
}

/// Parses an integer of the text format, in which `0x` starts a hexadecimal one and `0` an octal one.
pub(super) fn parse_integer(text: &str) -> Option<i64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => (16, digits),
        None if digits.starts_with('0') => (8, digits),
        None => (10, digits),
    };
    i64::from_str_radix(digits, radix).ok()?.checked_mul(sign)
}

/// Parses a setting, which has 32 bits.
fn parse_setting(text: &str) -> Dim {
    parse_integer(text).filter(|&number| i32::try_from(number).is_ok())
}

/// The numbers of a repeated field.
pub(super) fn dims(message: Message<'_, '_>, path: &str) -> Shape {
    message.values(path).map(parse_integer).collect()
}

/// Whether a shape is small enough that sums and products of a few extents cannot overflow.
pub(super) fn is_plausible(shape: &Shape) -> bool {
    shape.len() <= MAX_RANK && shape.iter().flatten().all(|dim| (0..1 << 31).contains(dim))
}

/// Writes a shape as a type in place of `text`; nothing if it is not known.
pub(super) fn write_type(shape: Option<&Shape>, text: &mut String) {
    text.clear();
    let Some(shape) = shape else { return };
    text.push_str("tensor<");
    for dim in shape {
        match dim {
            Some(dim) => _ = write!(text, "{dim}x"),
            None => text.push_str("?x"),
        }
    }
    text.push_str("f32>");
}

/// Gives a layer's outputs their shapes, as far as they follow from its settings and its inputs.
pub(super) fn infer(
    rule: &ImportShape,
    layer: Message<'_, '_>,
    inputs: &[Option<&Shape>],
    outputs: &mut [Blob<'_>],
) {
    let paths = rule.params.iter().flat_map(|paths| paths.iter());
    let settings = Settings(paths.filter_map(|path| layer.messages(path).next()).collect());
    let first = inputs.first().copied().flatten();
    let (count, mut made) = (outputs.len(), outputs.iter_mut().map(|blob| &mut blob.shape));
    let mut fill = |shapes: &mut dyn Iterator<Item = Option<Shape>>| {
        made.by_ref().zip(shapes).for_each(|(slot, shape)| *slot = shape.filter(is_plausible));
    };
    match rule.r#as {
        ShapeRule::Given => {
            let given: Vec<_> = settings.0.iter().flat_map(|message| message.messages("shape")).collect();
            let given = given.into_iter().map(|shape| Some(dims(shape, "dim")).filter(is_plausible));
            fill(&mut given.collect::<Vec<_>>().into_iter().cycle());
        }
        ShapeRule::Batch => fill(&mut settings.batch().into_iter()),
        ShapeRule::Slice => {
            fill(&mut first.and_then(|input| settings.slices(input, count)).into_iter().flatten().map(Some))
        }
        ShapeRule::Scalar => fill(&mut std::iter::once(Some(Shape::new()))),
        ShapeRule::Concat => fill(&mut std::iter::once(settings.concat(inputs))),
        // With several inputs and as many outputs, the layer is applied to each.
        rule if inputs.len() == count => {
            fill(&mut inputs.iter().take(MAX_RANK).map(|&input| settings.apply(rule, input?)))
        }
        rule => fill(&mut std::iter::repeat(first.and_then(|input| settings.apply(rule, input)))),
    }
}

/// The messages that hold a layer's settings. The first that has a field counts.
struct Settings<'a, 't>(SmallVec<Message<'a, 't>, 2>);

impl Settings<'_, '_> {
    fn word(&self, field: &str) -> Option<&str> {
        self.0.iter().find_map(|message| message.first(field))
    }

    fn number(&self, field: &str) -> Dim {
        parse_setting(self.word(field)?)
    }

    /// The position that a field gives, which counts from the end if it is negative.
    fn axis(&self, fields: &[&str], default: i64, rank: usize) -> Option<usize> {
        let axis = fields.iter().find_map(|field| self.number(field)).unwrap_or(default);
        usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok().filter(|&axis| axis < rank)
    }

    /// A setting for one spatial axis, from the first of its three spellings: height, width, and a list.
    fn spatial(&self, [height, width, list]: [&str; 3], axis: usize) -> Dim {
        let own = [height, width].get(axis).and_then(|field| self.number(field));
        let listed = || parse_setting(self.0.first()?.values(list).take(axis + 1).last()?);
        own.or_else(listed)
    }

    fn apply(&self, rule: ShapeRule, input: &Shape) -> Option<Shape> {
        let mut shape = input.clone();
        match rule {
            ShapeRule::Convolution | ShapeRule::Deconvolution | ShapeRule::Pooling => {
                let channels = self.axis(&["axis"], 1, input.len())?;
                if rule != ShapeRule::Pooling {
                    shape[channels] = self.number("num_output");
                }
                for (axis, dim) in shape[channels + 1..].iter_mut().enumerate() {
                    *dim = self.window(rule, axis, *dim);
                }
            }
            ShapeRule::Dense => {
                shape.truncate(self.axis(&["axis"], 1, input.len())?);
                shape.push(self.number("num_output"));
            }
            ShapeRule::Flatten => {
                let (first, last) =
                    (self.axis(&["axis"], 1, input.len())?, self.axis(&["end_axis"], -1, input.len())?);
                shape[first] = product(input.get(first..=last).filter(|merged| !merged.is_empty())?);
                shape.drain(first + 1..=last);
            }
            ShapeRule::Reshape => return self.reshape(input),
            _ => {}
        }
        Some(shape)
    }

    fn window(&self, rule: ShapeRule, axis: usize, input: Dim) -> Dim {
        if matches!(self.word("global_pooling"), Some("true" | "True" | "t" | "1")) {
            return Some(1);
        }
        let kernel =
            self.spatial(["kernel_h", "kernel_w", "kernel_size"], axis).filter(|&kernel| kernel > 0)?;
        let stride = Some(self.spatial(["stride_h", "stride_w", "stride"], axis).unwrap_or(1))
            .filter(|&stride| stride > 0)?;
        let pad = self.spatial(["pad_h", "pad_w", "pad"], axis).unwrap_or(0);
        let extent = self.spatial(["", "", "dilation"], axis).unwrap_or(1) * (kernel - 1) + 1;
        if rule == ShapeRule::Deconvolution {
            return (stride * (input? - 1)).checked_add(extent - 2 * pad);
        }
        let room = input? + 2 * pad - extent;
        if rule == ShapeRule::Convolution
            || self.word("round_mode") == Some("FLOOR")
            || matches!(self.word("ceil_mode"), Some("false" | "False" | "f" | "0"))
        {
            return (room >= 0).then(|| room / stride + 1);
        }
        // Pooling rounds up, unless the last window would then start in the padding.
        let steps = (room + stride - 1).div_euclid(stride);
        Some(if pad > 0 && steps * stride >= input? + pad { steps } else { steps + 1 })
    }

    fn reshape(&self, input: &Shape) -> Option<Shape> {
        let axis = self.number("axis").unwrap_or(0);
        let first = usize::try_from(if axis < 0 { axis + input.len() as i64 + 1 } else { axis }).ok()?;
        let end = self
            .number("num_axes")
            .and_then(|count| usize::try_from(count).ok())
            .map_or(input.len(), |count| first + count);
        let (replaced, mut wanted) = (input.get(first..end)?, dims(*self.0.first()?, "shape.dim"));
        // 0 copies an extent, and -1 takes what is left. Copied extents cancel, even where they are not known.
        let is_copied = |index: usize| wanted.get(index) == Some(&Some(0));
        let free: Shape = replaced
            .iter()
            .enumerate()
            .filter(|&(index, _)| !is_copied(index))
            .map(|(_, &dim)| dim)
            .collect();
        let fixed: Shape = wanted.iter().copied().filter(|dim| !matches!(dim, Some(0 | -1))).collect();
        let left = product(&free).zip(product(&fixed)).and_then(|(all, used)| all.checked_div(used));
        for (index, dim) in wanted.iter_mut().enumerate() {
            match dim {
                Some(0) => *dim = *replaced.get(index)?,
                Some(-1) => *dim = left,
                _ => {}
            }
        }
        Some([&input[..first], &wanted, &input[end..]].concat().into())
    }

    fn concat(&self, inputs: &[Option<&Shape>]) -> Option<Shape> {
        let mut shape = inputs.iter().flatten().next().copied()?.clone();
        let axis = self.axis(&["concat_dim", "axis"], 1, shape.len())?;
        shape[axis] = inputs.iter().map(|&input| *input?.get(axis)?).sum();
        Some(shape)
    }

    fn slices(&self, input: &Shape, count: usize) -> Option<Vec<Shape>> {
        let axis = self.axis(&["slice_dim", "axis"], 1, input.len())?;
        let points = self.0.first().map_or_else(Shape::new, |&message| dims(message, "slice_point"));
        let extent = |index: usize| match &points[..] {
            [] => Some(input[axis]? / count as i64),
            _ => points.get(index).copied().unwrap_or(input[axis])?.checked_sub(if index == 0 {
                0
            } else {
                (*points.get(index - 1)?)?
            }),
        };
        let slice = |index| {
            input.iter().enumerate().map(|(at, &dim)| if at == axis { extent(index) } else { dim }).collect()
        };
        Some((0..count).map(slice).collect())
    }

    /// The images and the labels of a layer that reads data.
    fn batch(&self) -> [Option<Shape>; 2] {
        let side =
            |fields: [&str; 3]| fields.iter().find_map(|field| self.number(field).filter(|&side| side > 0));
        let (height, width) =
            (side(["crop_size", "new_height", "height"]), side(["crop_size", "new_width", "width"]));
        let size = self.number("batch_size");
        [Some(SmallVec::from([size, self.number("channels"), height, width])), Some(SmallVec::from([size]))]
    }
}

fn product(dims: &[Dim]) -> Dim {
    dims.iter().try_fold(1i64, |all, &dim| all.checked_mul(dim?))
}
