//! Assembly or PTX, and which of its lines came from which ops.
//!
//! Three things tie them: a function's symbol, a `.loc` directive, and the names that Halide gives to LLVM's
//! blocks, which survive as comments: `# %"3_for_f.s0.x"`.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Document, Function};
use crate::input::Source;
use crate::ir::{Leaf, Module, Op, file_name};
use crate::profile::{Part, Parts};

/// A text of assembly, in lines.
pub struct Assembly {
    /// The file's name.
    pub name: String,
    text: String,
    lines: Vec<Range<usize>>,
}

/// Which ops the lines of an assembly came from.
pub struct Links {
    /// The assembly.
    pub assembly: Arc<Assembly>,
    /// Runs of lines in their order, each with its position in `sources`.
    runs: Vec<(Range<usize>, usize)>,
    /// Ops that the assembly does not tell apart.
    sources: Vec<Vec<Op>>,
}

impl Assembly {
    /// Splits a source into lines.
    pub fn new(Source { name, text, .. }: Source) -> Self {
        let range = |line: &str| {
            let start = line.as_ptr() as usize - text.as_ptr() as usize;
            start..start + line.len()
        };
        Self { name, lines: text.lines().map(range).collect(), text }
    }

    /// How many lines it has.
    pub fn line_count(&self) -> usize {
        self.lines.len()
    }

    /// A line, from 0.
    pub fn line(&self, index: usize) -> &str {
        &self.text[self.lines[index].clone()]
    }
}

/// A line as its code and its comment. An `#` or a `;` with no space after it is part of the code: `#4`, `ret;`.
pub fn split_comment(line: &str) -> (&str, &str) {
    let starts = ["# ", "//", "; ", "@ ", "#DEBUG", "## "].into_iter().filter_map(|sign| line.find(sign));
    line.split_at(starts.min().unwrap_or(line.len()))
}

/// The parts of a block marker such as `%"3_end_for_x"`: its number, its kind and its name.
fn marker(comment: &str) -> Option<(usize, &str, &str)> {
    let block = comment.rsplit_once(" %")?.1.trim_end().trim_matches('"');
    let (number, rest) = block.split_once('_')?;
    let mut kinds = ["for", "end_for", "produce", "consume"].into_iter();
    kinds.find_map(|kind| Some((number.parse().ok()?, kind, rest.strip_prefix(kind)?.strip_prefix('_')?)))
}

/// A function, a file's name and a line.
type Place<'m> = (Option<Op>, &'m str, u32);

/// The state of the walk down the lines.
struct Linker<'m> {
    module: &'m Module,
    functions: FxHashMap<&'m str, Op>,
    /// Loops, then producers and consumers, in the order in which Halide numbers each.
    marked: [Vec<(Op, Part, &'m str)>; 2],
    /// The ops at each place, with their columns.
    places: FxHashMap<Place<'m>, Vec<(u32, Op)>>,
    files: FxHashMap<&'m str, &'m str>,
    /// The op of each loop's header block.
    headers: FxHashMap<&'m str, Op>,
    function: Option<Op>,
}

/// The number and the name in `.file 1 "folder" "name"`.
fn numbered_file(line: &str) -> Option<(&str, &str)> {
    let number = line.trim_start().strip_prefix(".file")?.split_whitespace().next()?;
    Some((number, file_name(line.split('"').skip(1).step_by(2).last()?)))
}

impl<'m> Linker<'m> {
    fn new(Document { module, meanings }: &'m Document) -> Self {
        let (functions, marked, places, files, headers, function) = Default::default();
        let mut linker = Self { module, functions, marked, places, files, headers, function };
        let parts = Parts::new(module, meanings);
        let all = Function::all(module);
        for &function in &all {
            linker.functions.extend(function.op().and_then(|op| Some((module.symbol(op)?, op))));
            for op in function.ops(module).filter(|&op| Function::holding(module, &all, op) == function) {
                let name = || module.display(op).unwrap_or_default().split(',').next().unwrap_or_default();
                match parts.part(op) {
                    Some(part @ Part::Serial) => linker.marked[0].push((op, part, name())),
                    Some(part @ (Part::Producer | Part::Consumer)) => {
                        linker.marked[1].push((op, part, name()))
                    }
                    _ => {}
                }
                let leaves = module.loc(op).map_or(Vec::new(), |loc| module.loc_leaves(loc));
                if let Some(&Leaf::File { file, line, column }) =
                    leaves.iter().find(|it| matches!(it, Leaf::File { .. }))
                {
                    linker
                        .places
                        .entry((function.op(), file_name(file), line))
                        .or_default()
                        .push((column, op));
                }
            }
        }
        // The body of a parallel loop becomes a function of its own, which is compiled before the one round it.
        let closure_end = |op| {
            module
                .ancestors(op)
                .find(|&it| parts.part(it) == Some(Part::Parallel))
                .map(|it| module.span(it).end)
        };
        linker
            .marked
            .iter_mut()
            .for_each(|ops| ops.sort_by_cached_key(|&(op, ..)| closure_end(op).unwrap_or(u32::MAX)));
        linker
    }

    /// The ops of the lines from this one on, if it says. `following` is the next line.
    fn read(&mut self, line: &'m str, following: &str) -> Option<Vec<Op>> {
        let (code, comment) = split_comment(line);
        let mut words = code.split_whitespace();
        let label = code.trim().strip_suffix(':');
        match words.next() {
            Some(".loc") => Some(self.located(words).unwrap_or(Vec::from_iter(self.function))),
            Some(".cfi_endproc" | ".section" | ".size" | "}") if !line.starts_with("\t}") => self.enter(None),
            _ if code.contains(".entry") || code.contains(".func") => {
                let name = code.trim_end().trim_end_matches('(').rsplit([' ', '\t']).next()?;
                self.enter(self.functions.get(name).copied())
            }
            // Mach-O puts an underscore before every symbol.
            _ if let Some(&op) = label.and_then(|it| {
                self.functions.get(it).or_else(|| self.functions.get(it.strip_prefix('_')?))
            }) =>
            {
                self.enter(Some(op))
            }
            _ if label.is_some_and(|label| label.contains("BB")) || comment.contains("%bb.") => {
                self.block(label, comment, following)
            }
            _ => None,
        }
    }

    fn enter(&mut self, function: Option<Op>) -> Option<Vec<Op>> {
        self.function = function;
        Some(Vec::from_iter(function))
    }

    /// The ops at the place of a `.loc`: those in its very column, if there are any.
    fn located(&self, mut words: impl Iterator<Item = &'m str>) -> Option<Vec<Op>> {
        let file = *self.files.get(words.next()?)?;
        let [line, column] =
            [(); 2].map(|()| words.next().and_then(|word| word.trim_end_matches(',').parse().ok()));
        let ops = self.places.get(&(self.function, file, line.filter(|&line| line > 0)?))?;
        let has_column = ops.iter().any(|&(own, _)| Some(own) == column);
        Some(ops.iter().filter(|&&(own, _)| !has_column || Some(own) == column).map(|&(_, op)| op).collect())
    }

    /// The op of a block: by its marker, else that of the loop which LLVM says it is in.
    fn block(&mut self, label: Option<&'m str>, comment: &str, following: &str) -> Option<Vec<Op>> {
        if self.marked.iter().all(Vec::is_empty) {
            return None;
        }
        let marked = marker(comment).and_then(|(number, kind, name)| {
            let &(op, part, own) =
                self.marked[usize::from(!kind.ends_with("for"))].get(number.checked_sub(1)?)?;
            // LLVM adds to the names of the blocks that it splits or copies. Another name is another build's.
            name.strip_prefix(own).filter(|rest| {
                !rest.starts_with(char::is_alphabetic) && (kind == "consume") == (part == Part::Consumer)
            })?;
            if kind == "end_for" { self.module.parent(op) } else { Some(op) }
        });
        let in_loop = || {
            let header = [comment, following].into_iter().find_map(|text| text.split_once("Header="))?.1;
            self.headers.get(header.split_whitespace().next()?).copied()
        };
        let op = marked.or_else(in_loop).or(self.function);
        self.headers.extend(label.and_then(|label| Some((&label[label.find("BB")?..], op?))));
        Some(Vec::from_iter(op))
    }
}

impl Links {
    /// Links an assembly to a module.
    pub fn new(assembly: Arc<Assembly>, document: &Document) -> Self {
        let (mut linker, count) = (Linker::new(document), assembly.line_count());
        // PTX names its files after the code.
        linker.files.extend((0..count).filter_map(|index| numbered_file(assembly.line(index))));
        let (mut runs, mut sources) = (Vec::<(Range<usize>, usize)>::new(), FxHashMap::default());
        for index in 0..count {
            let Some(ops) = linker.read(assembly.line(index), assembly.line((index + 1).min(count - 1)))
            else {
                continue;
            };
            let fresh = sources.len();
            let source = *sources.entry(ops).or_insert(fresh);
            if runs.last().is_none_or(|last| last.1 != source) {
                runs.last_mut().into_iter().for_each(|last| last.0.end = index);
                runs.push((index..count, source));
            }
        }
        let mut sources: Vec<_> = sources.into_iter().collect();
        sources.sort_unstable_by_key(|&(_, position)| position);
        Self { sources: sources.into_iter().map(|(ops, _)| ops).collect(), runs, assembly: assembly.clone() }
    }

    /// Whether no line is linked, as with the assembly of another program.
    pub fn is_empty(&self) -> bool {
        self.sources.iter().all(Vec::is_empty)
    }

    /// The ops that a line came from.
    pub fn ops_at(&self, line: usize) -> &[Op] {
        let run = self.runs[..self.runs.partition_point(|run| run.0.start <= line)].last();
        run.map_or(&[], |&(_, source)| &self.sources[source])
    }

    /// The lines that came from an op or from what it holds. If there are none, those of the nearest loop or
    /// producer round it that has any.
    pub fn lines_of(&self, module: &Module, op: Op) -> Vec<Range<usize>> {
        let lines = |holder: Op| {
            let is_inside: Vec<bool> = self
                .sources
                .iter()
                .map(|ops| ops.iter().any(|&it| it == holder || module.contains(holder, it)))
                .collect();
            let runs: Vec<_> =
                self.runs.iter().filter(|run| is_inside[run.1]).map(|run| run.0.clone()).collect();
            (!runs.is_empty()).then_some(runs)
        };
        module
            .outwards(op)
            .take_while(|&it| it == op || module.symbol(it).is_none())
            .find_map(lines)
            .unwrap_or_default()
    }
}
