//! The line above a dump, in the forms of old and new versions:
//!
//! ```text
//! // *** IR Dump After Canonicalizer ***
//! // -----// IR Dump Before CSE (cse) ('func.func' operation: @f) //----- //
//! // -----// IR Dump After CanonicalizerPass Failed: canonicalize{top-down=true} //----- //
//! // -----// SoftwarePipeliner internal IR Dump After: LowerLoops
//! ```

use crate::series::{Header, Target, When};

const FRAMES: [(&str, &str); 2] = [("// -----// IR Dump ", "//----- //"), ("// *** IR Dump ", "***")];

pub(super) fn read(line: &str) -> Option<Header> {
    // Output with no line break can come first. In a comment or a string, a header is only quoted.
    let start = line.find("//").filter(|&start| line[..start].matches('"').count().is_multiple_of(2))?;
    read_pass_header(&line[start..]).or_else(|| read_internal_header(&line[start..]))
}

/// Reads a header that a pass prints between its own stages.
fn read_internal_header(line: &str) -> Option<Header> {
    let (owner, text) = line.strip_prefix("// -----// ")?.split_once(" IR Dump ")?;
    if owner.contains("//") {
        return None;
    }
    let text = text.split("//--").next()?;
    let (when, stage) = match text.strip_prefix("After") {
        Some(stage) => (When::After, stage),
        None => (When::Before, text.strip_prefix("Before")?),
    };
    let owner = owner.strip_suffix(" internal").unwrap_or(owner);
    let stage = stage.trim_start_matches(':').trim();
    Some(Header {
        pass: Some(if stage.is_empty() { owner } else { stage }.into()),
        class: owner.into(),
        when: Some(when),
        is_internal: true,
        ..Header::default()
    })
}

fn read_pass_header(line: &str) -> Option<Header> {
    let (text, closer) =
        FRAMES.iter().find_map(|(opener, closer)| Some((line.strip_prefix(opener)?, closer)))?;
    let (when, text) = match text.split_once(' ')? {
        ("Before", text) => (When::Before, text),
        ("After", text) => (When::After, text),
        _ => return None,
    };
    let (text, trailer) = text.split_once(closer).unwrap_or((text, ""));
    let (text, target) = split_target(text.trim_end());
    let target = target.or_else(|| split_target(trailer.trim_end()).1);
    let (class, pass, options) = split_pass(text);
    let (class, failed) = class.strip_suffix(" Failed").map_or((class, false), |class| (class, true));
    Some(Header {
        pass: Some(if pass.is_empty() { class } else { pass }.into()),
        class: class.into(),
        options: options.split_whitespace().collect::<Vec<_>>().join(" "),
        when: Some(when),
        failed,
        target,
        ..Header::default()
    })
}

/// Takes `('func.func' operation: @f)` off the end.
fn split_target(text: &str) -> (&str, Option<Target>) {
    let split = || {
        let (rest, target) = text.strip_suffix(')')?.rsplit_once(" ('")?;
        let (kind, symbol) = target.split_once("' operation")?;
        Some((rest, Some(Target { kind: kind.into(), symbol: symbol.strip_prefix(": @").map(Into::into) })))
    };
    split().unwrap_or((text, None))
}

/// The class, the pass's argument and its options.
fn split_pass(text: &str) -> (&str, &str, &str) {
    let new_form = text.split_once(": ").filter(|(class, _)| !class.contains('{'));
    let old_form = || text.strip_suffix(')')?.split_once(" (");
    let (class, pass) = new_form.or_else(old_form).unwrap_or((text, ""));
    let (pass, options) = pass.split_once('{').unwrap_or((pass, ""));
    (class, pass, options.strip_suffix('}').unwrap_or(options))
}
