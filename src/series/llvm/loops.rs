//! Puts the dump of a loop into its function.
//!
//! Such a dump has the loop's blocks, its preheader and its exits. The function's other blocks are as they
//! were, but values with no name are numbered through the whole function, so those blocks must be renumbered.
//! The result is checked against the printer's own lists of predecessors. If the pass has touched blocks
//! that it did not dump, the check fails, and the loop is shown alone rather than wired wrongly.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::series::grammar::INCOMPLETE_COMMENT;

/// A local name in the first group, or else something that two prints of one instruction may spell differently.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"%("[^"\n]*"|[-a-zA-Z0-9_$.]+)|"[^"\n]*"|[!#][0-9]+"#).expect("it is valid")
});

#[derive(Default)]
struct Block<'t> {
    /// Empty for an entry block with no name.
    label: &'t str,
    /// The rest of the label's line.
    predecessors: &'t str,
    lines: Vec<&'t str>,
}

/// The label that a line defines.
pub(super) fn label(line: &str) -> Option<&str> {
    let length = match line.strip_prefix('"') {
        Some(quoted) => quoted.find('"')? + 2,
        None => line.find(|c: char| !c.is_ascii_alphanumeric() && !"-_$.".contains(c))?,
    };
    let comment = line[length..].strip_prefix(':')?.trim_start();
    (length > 0 && (comment.is_empty() || comment.starts_with(';'))).then(|| &line[..length])
}

fn locals(text: &str) -> impl Iterator<Item = &str> {
    TOKEN.find_iter(text).filter_map(|token| token.as_str().strip_prefix('%'))
}

fn number(name: &str) -> Option<usize> {
    name.parse().ok()
}

fn blocks<'t>(lines: impl Iterator<Item = &'t str>) -> Vec<Block<'t>> {
    let mut blocks: Vec<Block<'t>> = Vec::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with([';', '}'])) {
        match (label(line), blocks.last_mut()) {
            (Some(label), _) => {
                blocks.push(Block { label, predecessors: &line[label.len() + 1..], lines: Vec::new() })
            }
            (None, Some(block)) => block.lines.push(line),
            (None, None) => blocks.push(Block { lines: vec![line], ..Block::default() }),
        }
    }
    // An exit is dumped once for each branch to it.
    let mut seen = FxHashSet::default();
    blocks.retain(|block| seen.insert(block.label));
    blocks
}

impl<'t> Block<'t> {
    /// The names of its instructions' results, each with the instruction.
    fn results(&self) -> impl Iterator<Item = (&'t str, &'t str)> {
        self.lines.iter().filter_map(|line| line.strip_prefix("  %")?.split_once(" = "))
    }

    fn names(&self) -> impl Iterator<Item = &'t str> {
        std::iter::once(self.label).chain(self.results().map(|(name, _)| name))
    }

    /// Each result's name under what its instruction looks like without names, in order.
    fn results_by_look(&self) -> FxHashMap<String, Vec<&'t str>> {
        let mut by_look = FxHashMap::<_, Vec<_>>::default();
        for (name, instruction) in self.results().filter(|(name, _)| number(name).is_some()) {
            by_look.entry(TOKEN.replace_all(instruction, "").into_owned()).or_default().push(name);
        }
        by_look
    }

    fn write(&self, out: &mut String) {
        if !self.label.is_empty() {
            out.extend(["\n", self.label, ":", self.predecessors, "\n"]);
        }
        out.extend(self.lines.iter().flat_map(|line| [*line, "\n"]));
    }
}

/// A function with the blocks of a loop's dump in place of its own. `function` is empty if none was dumped.
pub(super) fn amend(function: &str, dump: &str, symbol: &str) -> String {
    let stand_in = format!("define void @\"{}\"() {{", symbol.replace('"', "\\22"));
    let mut lines = function.lines();
    let header = lines.next().filter(|line| line.starts_with("define ")).unwrap_or(&stand_in);
    let (old, new) = (blocks(lines), blocks(dump.lines()));
    let parameters = locals(header).filter(|name| number(name).is_some()).count();
    let whole = merge(&old, &new, parameters).map(|body| format!("{header}\n{body}}}\n"));
    whole.filter(|whole| is_consistent(&blocks(whole.lines().skip(1)), parameters)).unwrap_or_else(|| {
        let mut alone = format!("{header}\n{INCOMPLETE_COMMENT}\n");
        new.iter().for_each(|block| block.write(&mut alone));
        alone + "}\n"
    })
}

/// Goes through the old blocks, counting the numbers that the printer would now give out.
fn merge(old: &[Block<'_>], new: &[Block<'_>], parameters: usize) -> Option<String> {
    let mut dumped: FxHashMap<&str, &Block<'_>> = new.iter().map(|block| (block.label, block)).collect();
    // For each old name, what it is called now; `None` if it is gone or cannot be told.
    let mut renamed: FxHashMap<&str, Option<String>> = FxHashMap::default();
    let mut next = parameters + usize::from(old.first()?.label.is_empty());
    let mut merged = Vec::new();
    for block in old {
        let label = if number(block.label).is_some() { &next.to_string() } else { block.label };
        let replacement = dumped.remove(label);
        for name in replacement.unwrap_or(block).names().filter(|name| number(name).is_some()) {
            if replacement.is_none() {
                renamed.insert(name, Some(next.to_string()));
            } else if number(name) != Some(next) {
                return None;
            }
            next += 1;
        }
        if let Some(replacement) = replacement {
            renamed.insert(block.label, Some(replacement.label.into()));
            let now = replacement.results_by_look();
            for (look, names) in block.results_by_look() {
                let alike = now.get(&look).filter(|alike| alike.len() == names.len());
                renamed.extend(
                    names
                        .iter()
                        .enumerate()
                        .map(|(index, &name)| (name, alike.map(|alike| alike[index].into()))),
                );
            }
        }
        merged.push((replacement.unwrap_or(block), replacement.is_none()));
    }
    let (mut body, mut is_complete) = (String::new(), dumped.is_empty());
    for (block, is_old) in merged {
        let mut text = String::new();
        let label =
            renamed.get(block.label).filter(|_| is_old).and_then(Option::as_deref).unwrap_or(block.label);
        Block { label, lines: block.lines.clone(), ..*block }.write(&mut text);
        let rename = |token: &Captures<'_>| match token.get(1).and_then(|name| renamed.get(name.as_str())) {
            Some(now) => {
                is_complete &= now.is_some();
                format!("%{}", now.as_deref().unwrap_or_default())
            }
            None => token[0].to_owned(),
        };
        body += &if is_old { TOKEN.replace_all(&text, rename) } else { text.as_str().into() };
    }
    let names: FxHashSet<&str> = blocks(body.lines()).iter().flat_map(Block::names).collect();
    let lost: FxHashSet<&str> = old
        .iter()
        .flat_map(Block::names)
        .filter(|name| number(name).is_none() && !names.contains(name))
        .collect();
    is_complete &=
        locals(&body).all(|name| !lost.contains(name) && number(name).is_none_or(|number| number < next));
    is_complete.then_some(body)
}

/// Whether the branches are exactly those that the labels' comments list.
fn is_consistent(blocks: &[Block<'_>], parameters: usize) -> bool {
    let entry = parameters.to_string();
    let (mut listed, mut found) = (FxHashSet::default(), FxHashSet::default());
    for block in blocks {
        let own = if block.label.is_empty() { &entry } else { block.label };
        listed.extend(locals(block.predecessors).map(|from| (from, own)));
        let targets = block
            .lines
            .iter()
            .flat_map(|line| line.split("label ").skip(1))
            .filter(|rest| rest.starts_with('%'));
        found.extend(targets.filter_map(|rest| Some((own, locals(rest).next()?))));
    }
    listed == found
}
