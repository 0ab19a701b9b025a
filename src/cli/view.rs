//! The arguments of every command that draws.

use std::path::{Path, PathBuf};

use crate::analysis::Metric;
use crate::export::parse_picture_size;
use crate::graph::LabelOptions;
use crate::input::NativeFileSystem;
use crate::layout::{Direction, Size};
use crate::scene::{Style, Theme};
use crate::workspace::attachments::Attachments;
use crate::workspace::view::Options;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "View options")]
pub struct ViewArgs {
    /// Only this function [default: main, else the largest]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Each op of the function's own body as one node, with no groups
    #[arg(long)]
    flat: bool,
    /// Constants, broadcasts and the like [default: hide]
    #[arg(long, value_enum)]
    aux: Option<Aux>,
    /// Continue a long drawing in columns [default: where it helps]
    #[arg(long, overrides_with = "no_wrap")]
    wrap: bool,
    /// Keep the drawing in one column
    #[arg(long)]
    no_wrap: bool,
    /// Open groups and regions this many levels deep [default: as deep as stays readable]
    #[arg(long, value_name = "N", conflicts_with = "flat")]
    depth: Option<u32>,
    /// Only the neighbourhood of the op on this line
    #[arg(long, value_name = "LINE", conflicts_with = "function")]
    pub around: Option<u32>,
    /// How many steps that neighbourhood reaches [default: 2]
    #[arg(long, value_name = "N", requires = "around")]
    hops: Option<u32>,
    /// Leave out the attributes of ops
    #[arg(long)]
    no_attributes: bool,
    /// Leave out result types
    #[arg(long)]
    no_types: bool,
    /// Cut labels to this many characters [default: 28]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(4..=400))]
    label_length: Option<u16>,
    /// Join each op to the next in the text
    #[arg(long)]
    order_edges: bool,
    /// Draw from left to right
    #[arg(long)]
    left_to_right: bool,
    /// Colour by arithmetic, traffic, intensity, or a column of --data; `max:COLUMN` shows a group's greatest
    /// number in place of the sum [default: the first column of --data, else none]
    #[arg(long, value_name = "FIGURE")]
    heat: Option<String>,
    /// Your own numbers: a CSV or JSON file keyed by location, SSA name, symbol or line
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,
    /// The colours [default: dark for a picture; the window remembers its own]
    #[arg(long, value_enum)]
    theme: Option<ThemeName>,
    /// The size of the window, or of a picture, into which the view is fitted
    #[arg(long, value_name = "WxH", value_parser = parse_picture_size)]
    pub size: Option<Size>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Aux {
    Show,
    Hide,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ThemeName {
    Dark,
    Light,
}

impl ViewArgs {
    /// Reads the file of `--data`, and the assembly at `assembly_path`.
    pub fn read_attachments(&self, assembly_path: Option<&Path>) -> anyhow::Result<Attachments> {
        Attachments::read(&NativeFileSystem, self.data.as_deref(), assembly_path)
    }

    /// The metric that `--heat` names, or else the first column of `attachments`.
    pub fn parse_heat(&self, attachments: &Attachments) -> anyhow::Result<Option<Metric>> {
        match &self.heat {
            Some(name) => attachments.parse_metric(name).map(Some),
            None => Ok(attachments.get_default_metric()),
        }
    }

    pub fn options(&self) -> Options {
        let length = self.label_length.map_or(LabelOptions::default().length, usize::from);
        Options {
            function: self.function.clone(),
            flat: self.flat,
            show_aux: self.aux == Some(Aux::Show),
            order_edges: self.order_edges,
            wrap: (self.wrap || self.no_wrap).then_some(self.wrap),
            depth: self.depth,
            around: self.around.map(|line| (line, self.hops.unwrap_or(2))),
            style: Style {
                labels: LabelOptions { attributes: !self.no_attributes, types: !self.no_types, length },
                direction: if self.left_to_right { Direction::Right } else { Direction::Down },
            },
        }
    }

    pub fn theme(&self) -> Option<Theme> {
        self.theme.map(|name| match name {
            ThemeName::Dark => Theme::DARK,
            ThemeName::Light => Theme::LIGHT,
        })
    }

    pub fn picture_size(&self) -> Size {
        self.size.unwrap_or(Size::new(1920, 1080))
    }
}
