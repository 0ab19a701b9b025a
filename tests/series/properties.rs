//! What must hold for any module, tried on random ones.

use fastrand::Rng;
use weir::analysis::Document;
use weir::matching::{Correspondence, DiffLine, Side, token_diff, unified_diff};

use crate::common::model_text;
use crate::{document, matched};

/// Few kinds of op, so that most read alike. `%{}` is an operand.
const OPS: [&str; 7] = [
    "arith.constant 1.0 : f32",
    "math.exp %{} : f32",
    "arith.addf %{}, %{} : f32",
    "arith.mulf %{}, %{} : f32",
    "func.call @f0(%{}) : (f32) -> f32",
    "scf.execute_region -> f32 {\n%inner = math.exp %{} : f32\nscf.yield %inner : f32\n}",
    "linalg.generic ins(%{} : f32) {\n^bb0(%in: f32):\n%inner = arith.addf %in, %{} : f32\nlinalg.yield %inner : f32\n} -> f32",
];

/// For each op, its kind and the earlier values that it may use.
type Body = Vec<(usize, [usize; 2])>;

fn random_body(rng: &mut Rng) -> Body {
    let op =
        |index: usize| (rng.usize(..OPS.len()), [(); 2].map(|()| rng.usize(index.saturating_sub(4)..=index)));
    (0..40).map(op).collect()
}

fn module(bodies: &[Body], name: impl Fn(usize) -> String) -> Document {
    let op = |(index, (kind, operands)): (usize, &(usize, [usize; 2]))| {
        let text = operands
            .iter()
            .fold(OPS[*kind].to_owned(), |text, &operand| text.replacen("{}", &name(operand.min(index)), 1));
        format!("%{} = {text}\n", name(index + 1))
    };
    let function = |(index, body): (usize, &Body)| {
        let ops: String = body.iter().enumerate().map(op).collect();
        format!(
            "func.func @f{index}(%{}: f32) -> f32 {{\n{ops}return %{} : f32\n}}\n",
            name(0),
            name(body.len())
        )
    };
    document(&bodies.iter().enumerate().map(function).collect::<String>())
}

fn numbered(index: usize) -> String {
    index.to_string()
}

/// Every op is in a pair, or added, or removed, and the lookups agree with the pairs.
fn assert_consistent(before: &Document, after: &Document, matched: &Correspondence) {
    for (side, document) in [(Side::Before, before), (Side::After, after)] {
        for op in document.module.ops() {
            let is_alone = if side == Side::Before {
                matched.removal(op).is_some()
            } else {
                matched.added().contains(&op)
            };
            assert!(matched.pairs_of(side, op).all(|pair| pair.ops(side).contains(&op)));
            let is_paired =
                |twin| matched.pairs_of(side, op).any(|pair| pair.ops(side.opposite()).contains(&twin));
            assert_eq!(matched.counterpart(side, op).is_some_and(is_paired), !is_alone);
            assert_eq!(matched.pairs_of(side, op).count() == 0, is_alone);
        }
    }
}

#[test]
fn a_module_matches_itself_wholly_after_renaming() {
    let renamed = regex::Regex::new(r#"("[^"]*")|(%|\^|#map|#loc)(\w)"#).unwrap();
    let real = ["tiny.flow", "tiny.vm", "control_flow.stablehlo", "decoder_500.cf"].map(model_text);
    let real = real.iter().map(|text| {
        (
            document(text),
            document(&renamed.replace_all(text, |it: &regex::Captures<'_>| {
                if it.get(1).is_some() { it[0].to_owned() } else { format!("{}_{}", &it[2], &it[3]) }
            })),
        )
    });
    let random = (0..30).map(|seed| {
        let bodies = [random_body(&mut Rng::with_seed(seed))];
        (module(&bodies, numbered), module(&bodies, |index| format!("v{}", 977 * index % 1009)))
    });
    for (before, after) in real.chain(random) {
        let matched = matched(&before, &after);
        assert!(before.module.ops().all(|op| matched.counterpart(Side::Before, op) == Some(op)));
        assert!(matched.pairs().iter().all(|pair| pair.is_same()));
        assert_eq!(unified_diff((&before.module, None), (&after.module, None), &matched, 3), []);
    }
}

#[test]
fn one_new_op_leaves_every_other_op_in_its_place() {
    for name in ["tiny.flow", "tiny.llvm", "tiny.linalg", "control_flow.stablehlo", "decoder_500.cf"] {
        let (text, mut rng) = (model_text(name), Rng::with_seed(3));
        let before = document(&text);
        for _ in 0..4 {
            let with_results = before.module.ops().filter(|&op| before.module.results(op).len() > 0);
            let at = rng.choice(with_results.collect::<Vec<_>>()).unwrap();
            let mut edited = text.clone();
            edited.insert_str(before.module.span(at).start as usize, "%fresh = t.fresh : i1\n");
            let matched = matched(&before, &document(&edited));
            for op in before.module.ops() {
                let twin = matched.counterpart(Side::Before, op).map(|twin| twin.as_u32());
                assert_eq!(
                    twin,
                    Some(op.as_u32() + u32::from(op >= at)),
                    "{name}: {}",
                    before.first_line(op, 80)
                );
            }
        }
    }
}

#[test]
fn any_edit_gives_a_consistent_answer_and_a_diff_that_applies() {
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let old = [random_body(&mut rng), random_body(&mut rng)];
        let mut new = old.clone();
        for _ in 0..rng.usize(1..20) {
            let (body, other) = (&mut new[rng.usize(..2)], random_body(&mut rng));
            let at = rng.usize(..body.len().min(other.len()));
            match rng.u8(..3) {
                0 => body[at] = other[at],
                1 => body.insert(at, other[at]),
                _ => _ = body.remove(at),
            }
        }
        let (before, after) = (module(&old, numbered), module(&new[..rng.usize(1..=2)], numbered));
        let result = matched(&before, &after);
        assert_consistent(&before, &after, &result);
        assert_eq!(result.pairs(), matched(&before, &after).pairs());

        let hunks = unified_diff((&before.module, None), (&after.module, None), &result, u32::MAX);
        let later = hunks.iter().flat_map(|hunk| &hunk.lines).filter_map(|line| match *line {
            DiffLine::Same(_, line) | DiffLine::Added(line) => Some(line),
            DiffLine::Removed(_) => None,
        });
        assert!(hunks.is_empty() || later.eq(1..=after.module.line_count()), "seed {seed}");
        for pair in result.pairs().iter().filter(|pair| !pair.is_same()).take(5) {
            assert!(!token_diff(&before, pair.before[0], &after, pair.after[0], &result).is_empty());
        }
    }
}

/// Each of these has billions of pairs of ops that look alike, so a step that tried them all would
/// not end. `benches/series.rs` measures how the time grows.
#[test]
fn shapes_that_invite_quadratic_work_are_matched() {
    const SIZE: usize = 50_000;
    let shapes: [fn(&str, usize) -> String; 5] = [
        |name, index| format!("%{index} = {name} %{} : f32\n", index - 1),
        |name, index| format!("%{index} = {name} %0 : f32 loc(\"one\")\n"),
        |name, index| format!("%{index} = {name}.constant 1 : f32\n"),
        |name, index| format!("%{index} = tensor.cast %{} {{{name}}} : f32\n", index - 1),
        |name, index| format!("{name} @{}{index}() {{\nt.a\nt.b {index}\n}}\n", &name[..1]),
    ];
    for shape in shapes {
        let function = |name, size| {
            document(&format!(
                "t.func @f(%0: f32) {{\n{}}}",
                (1..size).map(|index| shape(name, index)).collect::<String>()
            ))
        };
        let (before, after) = (function("a.op", SIZE), function("b.op", SIZE * 9 / 10));
        let matched = matched(&before, &after);
        let links: usize = matched.pairs().iter().map(|pair| pair.before.len() * pair.after.len()).sum();
        assert!((1..=2 * before.module.op_count()).contains(&links));
    }
}
