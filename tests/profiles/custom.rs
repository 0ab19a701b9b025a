//! Users' profiles, on top of the built-in ones.

use serde_json::json;
use weir::ir::Module;
use weir::profile::{Meanings, Profiles, Role};

use crate::common::{Outcome, data_text, op_named, read, repository, weir};

fn apply(profile: &str, text: &str) -> (Module, Meanings) {
    let module = read(text);
    let meanings = Profiles::builtin().with_json("test.json", profile).unwrap().apply(&module);
    (module, meanings)
}

/// The first code block of a language in `docs/profiles.md`.
fn documented(language: &str) -> String {
    let page = std::fs::read_to_string(repository("docs/profiles.md")).unwrap();
    page.split_once(&format!("```{language}")).unwrap().1.split_once("```").unwrap().0.trim_start().into()
}

#[test]
fn rill_profiles_load_unchanged_and_take_effect() {
    let text = r#"func.func @f(%a: i32) {
          %0 = tile.view_2d %a
          %1 = tile.fold {iterator_types = ["reduction"]} %0 { %2 = arith.muli %a, %a  %3 = arith.addi %2, %a }
          %4 = tile.map %1 { %5 = math.rsqrt %a : f32 }
          %6 = tile.run ins(%4 : i32)
          tile.fence_all
          tile_dbg.print %6
        }"#;
    let (module, meanings) = apply(&data_text("tilecore.profile.json"), text);
    let op = |name| op_named(&module, name);
    let roles =
        ["tile.view_2d", "tile.fold", "tile.fence_all", "tile_dbg.print"].map(|name| meanings.role(op(name)));
    assert_eq!(roles, [Role::Aux, Role::Compute, Role::Structural, Role::Structural]);
    let labels = ["tile.fold", "tile.map", "tile.run"].map(|name| meanings.label(op(name)).unwrap());
    assert_eq!(labels, ["int dot", "norm scale", "tile kernel"]);
    let colors = ["tile.fold", "tile.map", "tile_dbg.print"].map(|name| meanings.color(op(name)));
    assert_eq!(colors, [[0xd1, 0x49, 0x5b], [0x3b, 0x9c, 0x8f], [0x8a, 0x8f, 0x98]]);
    assert!(meanings.is_opaque(op("tile.map")) && meanings.icon(op("tile.map")) == Some("√"));

    let (module, meanings) = apply(&data_text("stagenet.profile.json"), "%0 = stage.Clamp");
    assert_eq!(meanings.rule(op_named(&module, "stage.Clamp")), "stagenet: classify[0]");
}

#[test]
fn a_rule_sees_the_printed_name_and_overrides_the_built_in_ones() {
    let profile = json!({
        "name": "mine",
        "dialects": { "arith": "#123" },
        "classify": [
            { "match": { "opName": "return" }, "as": "structural" },
            { "match": { "opNameRegex": "(?!func)\\w+\\.constant" }, "as": "compute" },
        ],
    });
    let (module, meanings) =
        apply(&profile.to_string(), "func.func @f() {\n %0 = arith.constant 1 : i8\n return\n}");
    let constant = op_named(&module, "arith.constant");
    assert_eq!((meanings.role(constant), meanings.color(constant)), (Role::Compute, [0x11, 0x22, 0x33]));
    assert_eq!(meanings.role(op_named(&module, "func.return")), Role::Structural);
}

#[test]
fn a_pattern_may_have_side_uses_but_not_one_that_feeds_it() {
    let profile = json!({ "name": "p", "patterns": [{ "label": "pair", "graph": "t.last(t.first(_), _)" }] });
    let matches = |second_operand| {
        let text = format!(
            "t.f(%x: T) {{\n%a = t.first %x\n%side = t.side %a\n%b = t.last %a, {second_operand}\n}}"
        );
        let (module, meanings) = apply(&profile.to_string(), &text);
        meanings.patterns(&module, module.block(op_named(&module, "t.last")).unwrap()).len()
    };
    assert_eq!((matches("%x"), matches("%side")), (1, 0));
}

#[test]
fn the_documented_example_gives_the_documented_output() {
    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("npu.json");
    std::fs::write(&profile, documented("json")).unwrap();
    let outcome =
        Outcome::of(weir().args(["profile", "explain", "-", "--profile"]).arg(profile), documented("mlir"));
    assert_eq!(outcome.stdout.trim_start(), documented("text").replace("\r\n", "\n"), "{}", outcome.stderr);
}

#[test]
fn explain_lists_unused_rules_and_unknown_ops_from_the_config_folder() {
    let config = tempfile::tempdir().unwrap();
    let folder = config.path().join("weir/profiles");
    std::fs::create_dir_all(&folder).unwrap();
    let rules = json!([{ "match": { "opName": "t.a" }, "as": "aux" }, { "match": { "opName": "t.typo" }, "as": "aux" }]);
    let with_mark = format!("\u{FEFF}{}", json!({ "name": "mine", "classify": rules }));
    std::fs::write(folder.join("mine.json"), with_mark).unwrap();
    let mut command = weir();
    command
        .args(["profile", "explain", "--json", "-"])
        .env("XDG_CONFIG_HOME", config.path())
        .env("APPDATA", config.path());
    let answer = Outcome::of(&mut command, "%0 = t.a\nt.b %0\nt.b %0").json();
    assert_eq!(answer["ops"][0]["rules"], json!(["mine: classify[0]"]));
    assert_eq!(answer["unused_rules"], json!(["mine: classify[1]"]));
    assert_eq!(answer["unknown_ops"], json!({ "t.b": 2 }));
}
