//! Makes the text of a [`Recipe`].

use std::ops::Range;
use std::sync::Arc;

use super::dump::Extent;
use super::index::Series;
use super::printed::Printed;
use super::recipe::Recipe;

/// A text that is being put together.
#[derive(Default)]
struct Spliced {
    text: String,
    /// Definitions that fragments brought along, which go first.
    definitions: String,
    /// The line, from 0, on which the located fragment starts.
    line: Option<usize>,
}

/// A fragment whose line in a snapshot is asked for.
#[derive(Clone, Copy)]
struct Located {
    step: usize,
    slot: usize,
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

impl Series {
    /// The text of a recipe. `read` gives a step's own text.
    pub fn text<E>(
        &self,
        recipe: &Recipe,
        read: &impl Fn(usize) -> Result<Arc<Printed>, E>,
    ) -> Result<String, E> {
        let Spliced { text, definitions, .. } = self.splice(recipe, None, true, read)?;
        let text = if definitions.is_empty() { text } else { definitions + &text };
        match recipe.dump.and_then(|dump| self.dumps[dump].grammar) {
            Some(grammar) if !recipe.masked.is_empty() => Ok(grammar.mask_references(text, &recipe.masked)),
            _ => Ok(text),
        }
    }

    /// The 1-based line of a snapshot that holds a 0-based line of the step's own text, or by
    /// default what the pass ran on.
    pub fn line_in_snapshot<E>(
        &self,
        index: usize,
        line: Option<u32>,
        read: &impl Fn(usize) -> Result<Arc<Printed>, E>,
    ) -> Result<u32, E> {
        let fragments = &self.dumps[index].fragments;
        let line = line.unwrap_or(self.dumps[index].target_line);
        let Some(fragment) = fragments.iter().rfind(|it| it.first_line <= line).or(fragments.first()) else {
            return Ok(line + 1);
        };
        let located = Located { step: index, slot: fragment.slot };
        let spliced = self.splice(&self.snapshot(index), Some(located), true, read)?;
        let first_line = count_lines(&spliced.definitions) + spliced.line.unwrap_or(0);
        Ok(first_line as u32 + line.saturating_sub(fragment.first_line) + 1)
    }

    fn splice<E>(
        &self,
        recipe: &Recipe,
        located: Option<Located>,
        is_outermost: bool,
        read: &impl Fn(usize) -> Result<Arc<Printed>, E>,
    ) -> Result<Spliced, E> {
        let printed = recipe.dump.map(read).transpose()?;
        let own = printed.as_ref().map_or("", |printed| &printed.text);
        let part = recipe.dump.map_or(0..0, |dump| self.dumps[dump].span.clone());
        let stretch = recipe.stretch.clone().unwrap_or(part.clone());
        let mut out = Spliced::default();
        // Aliases lie around the outermost part.
        let mut text_after = "";
        if stretch != part
            && let Some(printed) = &printed
            && let Some(grammar) = recipe.dump.and_then(|dump| self.dumps[dump].grammar)
        {
            out.text = printed.needed_by(stretch.clone(), part, grammar);
            out.text += grammar.find_preface(&own[..stretch.start]);
        } else {
            out.text += &own[..part.start];
            text_after = &own[part.end..];
        }
        let part_start = out.text.len();
        let mut copied_end = stretch.start;
        for patch in &recipe.patches {
            out.text += &own[copied_end..patch.replaced.start];
            let mut inner = self.splice(&patch.fragment, located, false, read)?;
            let step = patch.fragment.last_step().expect("a fragment comes from a dump");
            if located.is_some_and(|located| located.step == step && located.slot == patch.slot) {
                inner.line = Some(0);
            }
            if let Some(line) = inner.line {
                out.line = Some(line + count_lines(&out.text[if is_outermost { 0 } else { part_start }..]));
            }
            out.definitions += &inner.definitions;
            let grammar = self.dumps[step].grammar.expect("a fragment has a header");
            grammar.fit(
                &inner.text,
                &own[patch.replaced.clone()],
                self.slots[patch.slot].indent,
                &mut out.text,
            );
            copied_end = patch.replaced.end;
        }
        out.text += &own[copied_end..stretch.end];
        for &step in &recipe.excerpts {
            if let (Some(grammar), Extent::Excerpt(symbol)) =
                (self.dumps[step].grammar, &self.dumps[step].extent)
            {
                let amended = grammar.amend(&out.text[part_start..], &read(step)?.text, symbol);
                out.text.replace_range(part_start.., &amended);
            }
        }
        let patched = part_start..out.text.len();
        out.text += text_after;
        if !is_outermost && let Some(step) = recipe.last_step() {
            self.detach(step, patched, &mut out);
        }
        Ok(out)
    }

    /// Reduces `spliced` to its `part`, and moves the definitions around that to its list.
    fn detach(&self, step: usize, part: Range<usize>, spliced: &mut Spliced) {
        if let Some(grammar) = self.dumps[step].grammar {
            let (text, definitions) = grammar.detach(&spliced.text, part, step);
            spliced.definitions += &definitions;
            spliced.text = text.into_owned();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::series::read_header;

    /// A series of dumps, each a header line and a text, and the text of each.
    struct Log {
        series: Series,
        texts: Vec<Arc<Printed>>,
    }

    impl Log {
        fn new(dumps: &[(&str, &str)]) -> Self {
            let mut log = Self { series: Series::default(), texts: Vec::new() };
            for (line, text) in dumps {
                let (grammar, header) = read_header(line).unwrap();
                let body = grammar.body(&header, text);
                log.texts.push(Printed::new(&*body.text).into());
                log.series.push_dump(grammar, header, body, crate::ir::hash_text(text));
            }
            log.series.link();
            log
        }

        fn make_text(&self, recipe: &Recipe) -> String {
            self.series.text(recipe, &|step| Ok::<_, ()>(self.texts[step].clone())).unwrap()
        }

        fn make_snapshot(&self, index: usize) -> String {
            self.make_text(&self.series.snapshot(index))
        }
    }

    const MLIR_HEADER: &str = "// -----// IR Dump After Pass (pass) //----- //";

    #[test]
    fn an_outer_fragment_supersedes_the_fragments_inside_it() {
        let function = |op: &str| format!("t.func @f() {{\n  {op}\n}}\n");
        let nest = |opening: &str, inner: String| {
            format!("{opening} {{\n  {}\n}}\n", inner.trim_end().replace('\n', "\n  "))
        };
        let executable = |op: &str| nest("t.executable @e", function(op));
        let module = |op: &str| nest("module", executable(op));
        let texts = [module("t.a"), function("t.b"), executable("t.c"), function("t.d")];
        let log = Log::new(&texts.each_ref().map(|text| (MLIR_HEADER, &**text)));
        assert_eq!(
            [0, 1, 2, 3].map(|index| log.make_snapshot(index)),
            ["t.a", "t.b", "t.c", "t.d"].map(module)
        );
        let before = log.make_text(&log.series.change(2).0.unwrap());
        assert_eq!(
            before.split_whitespace().collect::<String>(),
            executable("t.b").split_whitespace().collect::<String>()
        );
    }

    #[test]
    fn resources_stay_after_the_module() {
        let module = |op: &str| {
            format!(
                "module {{\n  t.func @f() {{\n    {op}\n  }}\n}}\n\n{{-#\n  dialect_resources: {{}}\n#-}}\n"
            )
        };
        let log = Log::new(&[(MLIR_HEADER, &module("t.a")), (MLIR_HEADER, "t.func @f() {\n  t.b\n}\n")]);
        assert_eq!(log.make_snapshot(1), module("t.b"));
    }

    #[test]
    fn each_function_of_a_dump_goes_to_its_own_slot() {
        let function = |name: &str, value: u32| format!("define i32 @{name}() {{\n  ret i32 {value}\n}}\n");
        let module = |[a, b, c]: [u32; 3]| {
            format!("; ModuleID = 'm'\n{}{}{}", function("a", a), function("b", b), function("c", c))
        };
        let log = Log::new(&[
            ("*** IR Dump After P on [module] ***", &module([0, 0, 0])),
            ("*** IR Dump After Q on (c, a) ***", &(function("c", 3) + &function("a", 1))),
            ("*** IR Dump After R on c ***", &function("c", 4)),
        ]);
        assert_eq!([log.make_snapshot(1), log.make_snapshot(2)], [module([1, 0, 3]), module([1, 0, 4])]);
        assert_eq!(log.make_text(&log.series.change(2).0.unwrap()), function("c", 3));
        let locate =
            |line| log.series.line_in_snapshot(1, Some(line), &|step| Ok::<_, ()>(log.texts[step].clone()));
        assert_eq!([locate(1), locate(4)], [Ok(9), Ok(3)]);
    }
}
