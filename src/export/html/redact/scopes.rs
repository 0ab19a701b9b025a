//! Tells the scopes in location names, such as `layer1/attention`, from directories.
//!
//! A location's name that is a path gives groups just as scopes do, and a group's title has lost the root and the file
//! name that marked it as a path.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::MASK;
use super::paths::{find_directories, remove_directories};
use crate::analysis::Document;
use crate::analysis::hierarchy::stem;
use crate::ir::{EntityRef, Loc, Location};

/// The directories in the location names of one module.
pub struct ScopeFilter<'m> {
    /// The op names without their dialects.
    mnemonics: FxHashSet<&'m str>,
    /// The [`stem`] of each directory, because a repeat's title has no digits.
    directory_stems: FxHashSet<String>,
}

impl<'m> ScopeFilter<'m> {
    pub fn new(document: &'m Document) -> Self {
        let Document { module, meanings } = document;
        let mnemonics = module.names().filter_map(|name| module.name_text(name).rsplit('.').next()).collect();
        let mut filter = Self { mnemonics, directory_stems: FxHashSet::default() };
        let mut visited = FxHashSet::default();
        for loc in (0..module.loc_count()).map(Loc::new) {
            if let Location::Name { name, .. } = module.location(loc)
                && let Some(directories) = find_directories(name)
                && !filter.is_node_name(name)
                && visited.insert(directories)
            {
                // A profile may split or rename the scopes.
                let rewritten = meanings.rewrite_location(directories);
                let scopes = directories.split('/').chain(rewritten.split('/'));
                filter.directory_stems.extend(scopes.filter(|scope| !scope.is_empty()).map(stem));
            }
        }
        filter
    }

    /// Whether `name` is the name of a graph node, such as `/layer1/Conv_3`: it starts with a slash, and ends in the
    /// capitalized name of an op in the module.
    pub fn is_node_name(&self, name: &str) -> bool {
        let Some(relative) = name.strip_prefix('/') else { return false };
        let mnemonic = relative.rsplit('/').next().and_then(|last| last.split('_').next()).unwrap_or("");
        mnemonic.starts_with(char::is_uppercase)
            && self.mnemonics.contains(mnemonic)
            && !["home/", "Users/"].iter().any(|root| relative.starts_with(root))
            && remove_directories(relative) == relative
    }

    pub fn has_directories(&self) -> bool {
        !self.directory_stems.is_empty()
    }

    /// A group's `title` with a mask in place of each scope that is a directory.
    pub fn mask_directories<'t>(&self, title: &'t str) -> Cow<'t, str> {
        let scopes = || title.split(" … ").flat_map(|end| end.split('/'));
        let is_directory = |scope: &str| self.directory_stems.contains(&stem(scope));
        if !self.has_directories() || !scopes().any(is_directory) {
            return title.into();
        }
        let repeat_count = title.rfind(" ×").map_or("", |index| &title[index..]);
        let kept: Vec<&str> = scopes().filter(|scope| !is_directory(scope)).collect();
        if kept.is_empty() { format!("{MASK}{repeat_count}") } else { format!("{} {MASK}", kept.join(" ")) }
            .into()
    }
}
