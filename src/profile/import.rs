//! The `import` section, which describes a network format in protobuf text.

use std::collections::BTreeMap;

use super::Profiles;
use super::macros::objects;
use super::scalars::{AnyOf, LazyRegex, Text};

/// How much of the start of a file `contentRegex` is tried on.
const SNIFFED_BYTES: usize = 1 << 20;

objects! {
    /// A network format in protobuf text. Paths are field names joined by dots.
    pub(crate) struct Import {
        #[serde(rename = "format")]
        _format: ImportFormat,
        /// The dialect of all imported ops.
        pub dialect: Text,
        detect: Option<ImportDetect>,
        pub nodes: ImportNodes,
        #[serde(default)]
        pub op_name: ImportOpName,
        #[serde(default)]
        pub attrs: Vec<ImportAttribute>,
        /// Whether the scalars under fields that end in `_param` become attributes.
        pub collect_params: Option<bool>,
        #[serde(default)]
        pub display: Vec<ImportDisplay>,
        /// Whether top-level `input` fields become ops.
        pub net_inputs: Option<bool>,
        pub group: Option<ImportGroup>,
        pub phases: Option<ImportPhases>,
        #[serde(default)]
        pub shapes: Vec<ImportShape>,
    }

    /// The syntax of the files.
    enum ImportFormat {
        Prototxt,
    }

    /// Which files are of this format.
    struct ImportDetect {
        extensions: Option<AnyOf<String>>,
        content_regex: Option<LazyRegex>,
    }

    /// Where layers and their connections are.
    pub(crate) struct ImportNodes {
        pub list: AnyOf<String>,
        pub name: Text,
        pub r#type: Text,
        pub inputs: AnyOf<String>,
        pub outputs: AnyOf<String>,
        #[serde(default)]
        pub drop: Vec<ImportDrop>,
    }

    /// Layers to leave out.
    pub(crate) struct ImportDrop {
        pub path: Text,
        pub equals: serde_json::Value,
    }

    /// How a layer's type becomes an op's name.
    #[derive(Default)]
    pub(crate) struct ImportOpName {
        pub prefix: Option<String>,
        #[serde(default)]
        pub map: BTreeMap<String, String>,
    }

    /// A field that becomes an attribute.
    pub(crate) struct ImportAttribute {
        pub path: Text,
        pub r#as: Option<String>,
    }

    /// A subtitle.
    pub(crate) struct ImportDisplay {
        pub type_in: Option<AnyOf<String>>,
        pub template: Text,
    }

    /// How a layer's name gives its group.
    #[schemars(extend("minProperties" = 1))]
    pub(crate) struct ImportGroup {
        pub delimiter: Option<String>,
        pub regex: Option<LazyRegex>,
    }

    /// How a layer says which phases it belongs to.
    pub(crate) struct ImportPhases {
        /// The repeated field of the rules of which one must hold, if there are any.
        pub include: Text,
        /// The repeated field of the rules of which none may hold.
        pub exclude: Text,
        /// The field of a rule that names a phase.
        pub field: Text,
        /// The phase that is shown unless a profile's `phase` names another.
        pub default: Text,
    }

    /// How the shapes of a layer's outputs follow from those of its inputs.
    pub(crate) struct ImportShape {
        pub type_in: AnyOf<String>,
        pub r#as: ShapeRule,
        /// The layer's fields that hold the rule's settings.
        pub params: Option<AnyOf<String>>,
    }

    /// A way to work out shapes.
    #[derive(Clone, Copy, PartialEq)]
    pub(crate) enum ShapeRule {
        Same,
        Scalar,
        Given,
        Batch,
        Convolution,
        Deconvolution,
        Pooling,
        Dense,
        Concat,
        Slice,
        Flatten,
        Reshape,
    }
}

impl Import {
    /// The names of the fields that hold layers, for a message.
    pub fn list_names(&self) -> String {
        self.nodes.list.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" or ")
    }

    fn claims(&self, file_name: &str, text: &str) -> bool {
        let Some(ImportDetect { extensions, content_regex }) = &self.detect else { return false };
        let plain = file_name.trim_end_matches(".gz").trim_end_matches(".zst");
        let is_own =
            |wanted: &String| plain.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(wanted));
        // So that `$` matches at the end of a line in every kind of file.
        let start = || text[..text.floor_char_boundary(SNIFFED_BYTES)].replace('\r', "\n");
        extensions.iter().flat_map(AnyOf::iter).any(is_own)
            || content_regex.as_ref().is_some_and(|regex| regex.matches_in_lines(&start()))
    }
}

impl Profiles {
    /// The phase that the highest profile with a `phase` asks for.
    pub fn phase(&self) -> Option<&str> {
        self.layers.iter().find_map(|layer| Some(layer.phase.as_ref()?.0.as_str()))
    }

    /// The highest `import` that claims a file.
    pub(crate) fn import_for(&self, file_name: &str, text: &str) -> Option<&Import> {
        self.layers
            .iter()
            .filter_map(|layer| layer.import.as_ref())
            .find(|import| import.claims(file_name, text))
    }
}
