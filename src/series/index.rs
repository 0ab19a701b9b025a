//! Takes dumps in order, and records where each one goes.

use std::ops::Range;
use std::sync::Arc;

use super::causes::{Cause, find_causes, pair_runs};
use super::dump::{Dump, Extent, Fill, Fragment, Slot};
use super::grammar::{Body, Grammar, Part};
use super::names::FileRole;
use super::program::{Place, Program};
use super::step::{Header, Step, When};

/// How many of the latest programs a dump may belong to.
const MAX_OPEN_PROGRAMS: usize = 8;
/// The symbol of the function that holds a loop until the log shows which function that is.
const PLACEHOLDER_SYMBOL: &str = "unknown.function";

/// The steps of a series, and how to put the text of each together.
#[derive(Clone, Default)]
pub struct Series {
    steps: Vec<Step>,
    pub(super) dumps: Vec<Dump>,
    pub(super) slots: Vec<Slot>,
    /// For each program, the slots of the fragments that came before any whole module.
    pub(super) loose: Vec<Vec<usize>>,
    programs: Vec<Program>,
    /// The programs that may go on, the latest last.
    open: Vec<usize>,
    causes: Vec<Cause>,
    /// For each `Before` dump, the `After` dump of the same run.
    completions: Vec<Option<usize>>,
}

/// The program that a dump belongs to, and the part of it that the dump shows, unless that is new.
struct Destination {
    program: usize,
    place: Option<Place>,
}

impl Series {
    /// The steps so far. Call [`link`](Self::link) after adding some.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The passes that can have made the difference between a snapshot and the previous one.
    pub fn get_cause(&self, index: usize) -> Cause {
        self.causes[index]
    }

    /// The `After` dump of the run that a `Before` dump begins, if the log has one.
    pub fn get_completion(&self, index: usize) -> Option<usize> {
        self.completions[index]
    }

    /// The snapshot that shows the effect of a step's pass. It is `None` if the log ends before that.
    pub fn find_effect(&self, index: usize) -> Option<usize> {
        let step = &self.steps[index];
        if step.header.when != Some(When::Before) || step.header.is_start {
            return Some(index);
        }
        let shows_scope = |&later: &usize| {
            let dump = &self.dumps[later];
            let overlaps = |fragment: &Fragment| fragment.scope.iter().zip(&*step.scope).all(|(a, b)| a == b);
            dump.has_ir()
                && !self.steps[later].header.is_internal
                && (dump.fragments.is_empty() || dump.fragments.iter().any(overlaps))
        };
        let mut later_steps = std::iter::successors(step.next, |&later| self.steps[later].next);
        self.completions[index].or_else(|| later_steps.find(shows_scope))
    }

    /// The scopes that a step's pass ran on: its own, then those of any other functions in its dump.
    pub fn iterate_scopes(&self, index: usize) -> impl Iterator<Item = &[String]> {
        let others = self.dumps[index].fragments.iter().skip(1).map(|fragment| &*fragment.scope);
        std::iter::once(&*self.steps[index].scope).chain(others)
    }

    /// The names of the program that starts at a step: the module's symbol, then those directly inside it.
    pub fn get_program_names(&self, index: usize) -> &[String] {
        &self.programs[self.dumps[index].program].names
    }

    /// Whether a snapshot differs from the previous one only in the fragments that the step dumped.
    pub fn is_local(&self, index: usize) -> bool {
        let dump = &self.dumps[index];
        let is_continued =
            self.steps[index].previous.is_some_and(|previous| self.dumps[previous].program == dump.program);
        !dump.fragments.is_empty() && is_continued && !dump.is_absorbing
    }

    /// Whether a step dumped less than the whole module.
    pub fn has_fragments(&self, index: usize) -> bool {
        !self.dumps[index].fragments.is_empty()
    }

    /// The hash that was given with a step's own text.
    pub fn hash(&self, index: usize) -> u64 {
        self.dumps[index].hash
    }

    /// Whether a step's dump has grown or shrunk, so that its pass has almost surely changed something.
    pub fn is_resized(&self, index: usize) -> bool {
        self.dumps[index].is_resized
    }

    /// Adds a file that is a whole module with no header.
    pub fn push_file(&mut self, role: &FileRole, hash: u64) {
        let program = if role.starts_program { self.begin_program(true) } else { self.get_current_program() };
        let state = &mut self.programs[program];
        state.clear_parts();
        if state.names.is_empty() {
            state.names.extend(role.program_name.clone());
        }
        let dump = Dump { root: Some(self.steps.len()), ..Dump::new(hash, None, program) };
        self.push(Step::new(Header { pass: role.label.clone(), ..Header::default() }), dump);
    }

    /// Adds a dump. `hash` is that of the body's text.
    pub fn push_dump(&mut self, grammar: &'static dyn Grammar, header: Header, body: Body<'_>, hash: u64) {
        let mut step = Step::new(Header { failed: header.failed || body.has_crash, ..header });
        step.crashed = body.has_crash;
        step.cut = body.is_cut;
        let mut dump = Dump::new(hash, Some(grammar), self.get_current_program());
        if body.parts.is_empty() {
            if body.is_bare && !step.header.unchanged {
                dump.extent = Extent::Nothing;
            }
            self.place_empty_dump(&mut step, &mut dump);
        } else {
            self.place_parts(body, &mut step, &mut dump);
        }
        self.push(step, dump);
    }

    /// Marks side programs, joins each step to the one that it follows from, and finds the causes.
    pub fn link(&mut self) {
        // Programs are in order of their first steps. One is a side program if an earlier one outlasts it.
        let mut latest_end = 0;
        let mut is_side = Vec::new();
        for program in &self.programs {
            is_side.push(program.steps.end < latest_end);
            latest_end = latest_end.max(program.steps.end);
        }
        let mut last_of_program = vec![None; self.programs.len()];
        let mut last_of_main_line = None;
        let mut program_count = 0;
        for (index, dump) in self.dumps.iter().enumerate() {
            let side = is_side[dump.program];
            let mut previous = last_of_program[dump.program].replace(index);
            if !side {
                // If the pipeline has not restarted, a module with other symbols is the work of a pass.
                if previous.is_none() && !self.programs[dump.program].is_restart {
                    previous = last_of_main_line;
                }
                last_of_main_line = Some(index);
            }
            let program = match previous {
                Some(previous) => {
                    self.steps[previous].next = Some(index);
                    self.steps[previous].program
                }
                None => {
                    program_count += 1;
                    program_count - 1
                }
            };
            let step = &mut self.steps[index];
            step.side = side;
            step.previous = previous;
            step.next = None;
            step.program = program;
            step.starts_program = previous.is_none();
        }
        self.completions = pair_runs(&self.steps);
        self.causes = find_causes(&self.steps, &self.dumps, &self.completions);
    }

    fn push(&mut self, mut step: Step, dump: Dump) {
        self.programs[dump.program].steps.end = self.steps.len() + 1;
        step.partial = dump.root.is_none();
        self.steps.push(step);
        self.dumps.push(dump);
    }

    /// The path to a node. Consecutive steps on one part share it.
    fn make_scope(&self, program: usize, node: usize) -> Arc<[String]> {
        let path = self.programs[program].path(node);
        match self.steps.last() {
            Some(last) if *last.scope == *path => last.scope.clone(),
            _ => path.into(),
        }
    }

    fn place_empty_dump(&mut self, step: &mut Step, dump: &mut Dump) {
        dump.root = self.dumps.last().and_then(|last| last.root);
        let program = &mut self.programs[dump.program];
        if let Some(node) = step.header.focus.as_ref().and_then(|focus| program.find_named(focus)) {
            program.visit(node, step.header.pass.as_deref());
            step.scope = self.make_scope(dump.program, node);
        }
    }

    fn place_parts(&mut self, body: Body<'_>, step: &mut Step, dump: &mut Dump) {
        let header = step.header.clone();
        let mut parts = body.parts;
        let second = parts.iter().skip(1).position(|part| part.depth == 0);
        let other_functions = parts.split_off(second.map_or(parts.len(), |position| position + 1));
        dump.span = parts[0].span.start..other_functions.last().unwrap_or(&parts[0]).span.end;
        dump.target_line = parts[0].lines.start;
        if body.is_excerpt {
            let symbol = self.name_excerpt(&header, &parts[0], dump.program);
            parts[0].symbol = Some(symbol.clone());
            dump.extent = Extent::Excerpt(symbol);
        } else if let Some(placeholder) = self.programs[dump.program].placeholder.take()
            && let Some(node) = self.programs[dump.program].find_named(&placeholder)
        {
            self.absorb_fragment(dump.program, node, dump);
        }
        let Destination { program, place } = if parts[0].is_module || body.is_whole || header.target.is_some()
        {
            self.find_module_destination(&parts, &header, body.is_whole || header.target.is_some())
        } else {
            self.find_fragment_destination(&parts, &header)
        };
        self.open.retain(|&other| other != program);
        self.open.push(program);
        dump.program = program;
        let state = &mut self.programs[program];
        state.record_opening(&header, &parts, place.is_some_and(|place| place.node == 0));
        let old_line_count = place.map(|place| state.nodes[place.node].part.lines.len());
        dump.is_resized = old_line_count != Some(parts[0].lines.len());
        if let Some(Place { node: 0, .. }) = place {
            state.put(0..state.nodes.len(), 0, self.steps.len(), None, parts);
            let target = header.target.as_ref().or(header.focus.as_ref());
            let node = target.and_then(|target| state.find_named(target)).unwrap_or(0);
            dump.target_line = state.nodes[node].part.lines.start;
            state.visit(node, header.pass.as_deref());
            step.scope = self.make_scope(program, node);
        } else {
            let has_siblings = !other_functions.is_empty();
            self.add_fragment(parts, place, has_siblings, step, dump);
            for function in other_functions {
                let parts = vec![function];
                let place = self.programs[program].find(&parts, header.pass.as_deref());
                self.add_fragment(parts, place, has_siblings, step, dump);
            }
            step.scope = dump.fragments[0].scope.clone();
        }
        dump.root = self.programs[program].root();
    }

    /// The symbol of the part that an excerpt belongs to: the one that its header names, else the one dumped last.
    fn name_excerpt(&mut self, header: &Header, excerpt: &Part, program: usize) -> String {
        let program = &mut self.programs[program];
        let named = header.focus.as_ref().and_then(|focus| focus.symbol.clone());
        named.or_else(|| program.last_symbol()).unwrap_or_else(|| {
            program.placeholder = Some(excerpt.to_target(PLACEHOLDER_SYMBOL));
            PLACEHOLDER_SYMBOL.into()
        })
    }

    fn get_current_program(&mut self) -> usize {
        match self.open.last() {
            Some(&program) => program,
            None => self.begin_program(false),
        }
    }

    fn begin_program(&mut self, is_restart: bool) -> usize {
        if self.open.len() == MAX_OPEN_PROGRAMS {
            // The first is kept, as the one most likely to be the main program.
            self.close_program(self.open[1]);
        }
        self.open.push(self.programs.len());
        self.programs.push(Program::new(self.steps.len(), is_restart));
        self.loose.push(Vec::new());
        self.programs.len() - 1
    }

    fn close_program(&mut self, program: usize) {
        self.open.retain(|&other| other != program);
        self.programs[program].clear_parts();
    }

    fn find_fragment_destination(&mut self, parts: &[Part], header: &Header) -> Destination {
        let current = self.get_current_program();
        let mut destination = Destination { program: current, place: None };
        for &program in self.open.iter().rev() {
            let state = &self.programs[program];
            if let Some(place) = state.find(parts, header.pass.as_deref()) {
                destination = Destination { program, place: Some(place) };
                break;
            }
            // It has not shown all its parts yet, and an earlier program may have parts of the same names.
            if state.is_restart && state.root().is_none() {
                break;
            }
        }
        // A pipeline of function passes has restarted if its first pass follows a whole module without this function.
        let state = &self.programs[destination.program];
        let follows_module = self.dumps.last().is_some_and(|last| last.root == Some(self.dumps.len() - 1))
            && self.steps.last().is_some_and(|last| last.header.pass != header.pass);
        let is_known =
            destination.place.is_some_and(|place| state.nodes[place.node].part.kind == parts[0].kind);
        if follows_module && !is_known && state.is_opening(header, parts, false) {
            if destination.place.is_some() {
                self.close_program(destination.program);
            }
            return Destination { program: self.begin_program(true), place: None };
        }
        destination
    }

    /// `is_whole` says that the module cannot be a nested one.
    fn find_module_destination(&mut self, parts: &[Part], header: &Header, is_whole: bool) -> Destination {
        const ROOT: Place = Place { node: 0, likeness: 0.0, is_guess: false };
        let current = self.get_current_program();
        if header.is_start && !self.programs[current].steps.is_empty() {
            self.close_program(current);
            return Destination { program: self.begin_program(true), place: Some(ROOT) };
        }
        let inner = if is_whole { None } else { self.programs[current].find(parts, header.pass.as_deref()) };
        let mut best = Destination { program: current, place: inner.filter(|place| place.likeness > 0.0) };
        for &program in self.open.iter().rev() {
            if best.place.is_some_and(|place| place.likeness >= 1.0) {
                break;
            }
            if let Some(likeness) = self.programs[program].likeness_of_whole(parts)
                && best.place.is_none_or(|place| likeness > place.likeness)
            {
                best = Destination { program, place: Some(Place { likeness, ..ROOT }) };
            }
        }
        if let Some(place) = best.place {
            // The same kernel is compiled again: the first pass sees it in its first dialect, after it was lowered.
            let state = &self.programs[best.program];
            if place.node == 0 && state.is_opening(header, parts, true) && state.is_lowered_from(parts) {
                self.close_program(best.program);
                best.program = self.begin_program(true);
            }
            return best;
        }
        if let Some(renamed) = inner.filter(|place| self.programs[current].is_at(place.node)) {
            return Destination { program: current, place: Some(Place { is_guess: true, ..renamed }) };
        }
        let is_restart =
            self.open.iter().any(|&program| self.programs[program].is_opening(header, parts, true));
        Destination { program: self.begin_program(is_restart), place: Some(ROOT) }
    }

    /// Puts a fragment at `place`, or adds it as a new part.
    fn add_fragment(
        &mut self,
        parts: Vec<Part>,
        place: Option<Place>,
        has_siblings: bool,
        step: &mut Step,
        dump: &mut Dump,
    ) {
        let program = dump.program;
        let (slot, replaced, depth);
        if let Some(place) = place {
            let old = self.programs[program].nodes[place.node].clone();
            slot = match old.slot {
                Some(slot) => slot,
                None => {
                    self.add_slot(program, old.dump, old.part.span.clone(), old.part.indents.0, &parts[0])
                }
            };
            replaced = self.programs[program].subtree(place.node);
            depth = old.depth;
            step.guess |= place.is_guess;
        } else {
            if self.programs[program].root().is_none() {
                self.absorb_loose_fragments(program, &parts[1..], dump);
            }
            let state = &self.programs[program];
            step.guess |= state.root().is_some();
            let home = state.home_for(&parts[0]);
            let end = state.subtree(home).end;
            let home = state.nodes[home].clone();
            let span = home.part.inner_end..home.part.inner_end;
            slot = self.add_slot(program, home.dump, span, home.part.indents.1, &parts[0]);
            replaced = end..end;
            depth = home.depth + 1;
        }
        let node = replaced.start;
        let stretch = has_siblings.then(|| parts[0].span.clone());
        let first_line = if dump.extent == Extent::All { parts[0].lines.start } else { u32::MAX };
        self.slots[slot].fills.push(Fill { step: self.steps.len(), fragment: dump.fragments.len() });
        self.programs[program].put(replaced, depth, self.steps.len(), Some(slot), parts);
        self.programs[program].visit(node, step.header.pass.as_deref());
        dump.fragments.push(Fragment { slot, stretch, first_line, scope: self.make_scope(program, node) });
    }

    /// Removes the fragments that were dumped before any whole module, and that are among `inner_parts`.
    fn absorb_loose_fragments(&mut self, program: usize, inner_parts: &[Part], dump: &mut Dump) {
        for part in inner_parts {
            let Some(symbol) = &part.symbol else { continue };
            let state = &self.programs[program];
            if let Some(node) = state.find_named(&part.to_target(symbol))
                && state.nodes[node].depth == 1
            {
                self.absorb_fragment(program, node, dump);
            }
        }
    }

    fn absorb_fragment(&mut self, program: usize, node: usize, dump: &mut Dump) {
        if let Some(slot) = self.programs[program].nodes[node].slot {
            self.slots[slot].absorbed = Some(self.steps.len());
            self.programs[program].remove(node);
            dump.is_absorbing = true;
        }
    }

    fn add_slot(
        &mut self,
        program: usize,
        host: Option<usize>,
        span: Range<usize>,
        indent: usize,
        part: &Part,
    ) -> usize {
        let siblings = match host {
            Some(host) => &mut self.dumps[host].slots,
            None => &mut self.loose[program],
        };
        // An empty slot comes before one that starts at the same offset, and after other empty ones.
        let order = |span: &Range<usize>| (span.start, !span.is_empty());
        let position = siblings.partition_point(|&other| order(&self.slots[other].span) <= order(&span));
        siblings.insert(position, self.slots.len());
        let symbol = part.symbol.as_deref().map(Arc::from);
        self.slots.push(Slot { host, span, indent, symbol, fills: Vec::new(), absorbed: None });
        self.slots.len() - 1
    }
}
