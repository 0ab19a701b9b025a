//! The settings that all objects of the JSON format share.

/// Gives each item the derives and the serde settings of the format.
macro_rules! objects {
    ($($item:item)*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, rename_all = "camelCase")]
        $item
    )*};
}
pub(super) use objects;
