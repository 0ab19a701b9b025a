//! Short names for the items of a function.

use super::Subject;
use crate::analysis::hierarchy::Item;

impl Subject {
    /// An item in a few words, such as `%47 dot_general`.
    pub fn describe_item(&self, item: Item) -> String {
        let module = &self.document.module;
        match self.hierarchy.op(item).map_or(item, Item::Op) {
            Item::Op(op) => {
                let title = self.document.title(op);
                match (module.symbol(op), module.results(op).next()) {
                    (Some(symbol), _) => format!("@{symbol} {title}"),
                    (None, Some(result)) => {
                        format!("{} {title}", module.value_name(result)).trim_start().to_owned()
                    }
                    (None, None) => title.to_owned(),
                }
            }
            Item::Argument(value) => {
                let name = module.value_loc(value).and_then(|loc| module.loc_name(loc));
                format!("{} {}", module.value_name(value), name.unwrap_or("argument"))
            }
            Item::Group(group) => self.hierarchy[group].title.to_string(),
        }
    }
}
