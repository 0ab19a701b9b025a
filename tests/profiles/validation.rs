//! `weir profile check` and `weir profile schema`.

use serde_json::{Value, json};
use weir::profile::Profiles;

use crate::common::{Outcome, data_text, repository, weir};

fn check(profile: &str) -> Outcome {
    Outcome::of(weir().args(["profile", "check", "-"]), profile)
}

#[test]
fn the_built_in_profiles_are_valid() {
    let files: Vec<_> =
        repository("profiles").read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert_eq!(files.len(), Profiles::builtin().names().count());
    let outcome = Outcome::of(weir().args(["profile", "check"]).args(files), "");
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""));
}

#[test]
fn every_error_is_reported_at_once_with_its_path() {
    let profile = json!({
        "description": null,
        "dialects": { "a": "teal" },
        "classify": [{ "match": { "opname": "x", "dialect": [], "hasRegion": "yes" }, "as": "auxx" }],
        "regions": [{ "match": { "opNameRegex": "(" } }],
        "summarize": [{ "label": " ", "category": "matmull", "when": { "bodyContainsAll": "exp", "yields": "add(in" } }],
        "types": [{ "result": "$elemnt" }],
        "import": { "format": "prototxt", "dialect": "d", "group": {} },
    });
    let expected = [
        "profile.description: expected a string, found null",
        "profile.dialects.a: \"teal\" is not a colour",
        "profile.classify[0].match.opname: unknown key \"opname\"; did you mean \"opName\"?",
        "profile.classify[0].match.dialect: the array is empty",
        "profile.classify[0].match.hasRegion: expected true or false, found \"yes\"",
        "profile.classify[0].as: unknown value \"auxx\"; did you mean \"aux\"? Allowed here: compute, aux,",
        "profile.regions[0].match.opNameRegex: \"(\" is not a regular expression",
        "profile.regions[0].policy: this key is required; give one of: descend, opaque",
        "profile.summarize[0].label: this must not be blank",
        "profile.summarize[0].category: unknown category \"matmull\"; did you mean \"matmul\"?",
        "profile.summarize[0].when.bodyContainsAll: expected an array",
        "profile.summarize[0].when.yields: expected `,` or `)` at character 7",
        "profile.types[0].result: unknown keyword \"$elemnt\"; did you mean \"$element\"?",
        "profile.import.group: the object is empty; give at least one of: delimiter, regex",
        "profile.import.nodes: this key is required",
        "profile.name: this key is required",
    ];
    let outcome = check(&profile.to_string());
    assert_eq!((outcome.status, outcome.stderr.lines().count()), (2, expected.len()), "{}", outcome.stderr);
    for (line, start) in outcome.stderr.lines().zip(expected) {
        assert!(line.split_once(": ").unwrap().1.starts_with(start), "{line}");
    }
}

#[test]
fn what_is_no_profile_is_named() {
    check("{\n  \"name\": \"a\",\n}").assert_trouble("not valid JSON: trailing comma at line 3");
    check("```json\n{}\n```").assert_trouble("that line is \"```json\"");
    check("[]").assert_trouble("expected an object");
    Outcome::of(weir().args(["ops", "-", "--profile", "missing.json"]), "module {}")
        .assert_trouble("missing.json");
}

#[test]
fn what_rill_lets_through_is_accepted() {
    let profile = json!({
        "$schema": 4,
        "name": "loose",
        "version": 2.5,
        "dialects": { "a": { "color": "#12345", "note": "extra" } },
        "summarize": [{ "match": { "opName": "" }, "label": "x", "icon": 7, "when": { "bodyContainsAny": [] } }],
    });
    assert_eq!(check(&profile.to_string()).status, 0);
}

/// Replaces a random part of a JSON value.
fn mutate(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<_> = match value {
        Value::Object(fields) => fields.values_mut().collect(),
        Value::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children).filter(|_| random.u8(..8) > 0) {
        Some(child) => mutate(child, random),
        None => {
            *value = random
                .choice([json!(null), json!(-1), json!(1e9), json!("("), json!([]), json!([{}]), json!({})])
                .unwrap()
        }
    }
}

#[test]
fn a_mutated_profile_loads_or_is_refused_with_a_path() {
    let mut random = fastrand::Rng::with_seed(4);
    let linalg = std::fs::read_to_string(repository("profiles/linalg.json")).unwrap();
    for text in [data_text("tilecore.profile.json"), data_text("stagenet.profile.json"), linalg] {
        for _ in 0..60 {
            let mut profile: Value = serde_json::from_str(&text).unwrap();
            mutate(
                random.choice(profile.as_object_mut().unwrap().values_mut().collect::<Vec<_>>()).unwrap(),
                &mut random,
            );
            if let Err(error) = Profiles::builtin().with_json("f", &profile.to_string()) {
                assert!(error.problems.iter().all(|problem| problem.path.starts_with("profile.")), "{error}");
            }
        }
    }
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read_to_string(repository("docs/schema/profile.schema.json")).unwrap();
    let current = Outcome::of(weir().args(["profile", "schema"]), "").json();
    let is_current = serde_json::from_str::<Value>(&published).unwrap() == current;
    assert!(is_current, "run `weir profile schema > docs/schema/profile.schema.json`");
}
