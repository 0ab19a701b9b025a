//! Checks a profile against the schema, and finds every problem where serde would stop at the first.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Map, Value};

use super::expression::Expression;
use super::format::ProfileFile;
use super::formula::Formula;
use super::result_type::ResultType;
use super::scalars::Color;
use super::suggestions::unknown;
use crate::ir::clip;

/// One thing that is wrong with a profile.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    /// Where, such as `profile.classify[2].match.opName`.
    pub path: String,
    /// What is wrong, and what would be right.
    pub message: String,
}

/// The JSON Schema of a profile.
pub fn schema() -> Value {
    let settings = SchemaSettings::draft2020_12().with_transform(RecursiveTransform(forbid_null));
    settings.into_generator().into_root_schema_for::<ProfileFile>().to_value()
}

/// An optional field is left out, never `null`.
fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &choices[..] {
            let only = only.clone();
            schema.remove("anyOf");
            schema.ensure_object().extend(only);
        }
    }
}

/// A profile, given the names of the categories that the profiles below it define.
pub(super) fn parse(json: &str, mut categories: Vec<String>) -> Result<ProfileFile, Vec<Problem>> {
    let at_root = |message| vec![Problem { path: "profile".into(), message }];
    let value: Value = serde_json::from_str(json).map_err(|cause| {
        let line = json.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default().trim();
        at_root(format!("not valid JSON: {cause}; that line is {:?}", clip(line, 60)))
    })?;
    categories.extend(value["categories"].as_object().into_iter().flat_map(Map::keys).cloned());
    categories.sort();
    categories.dedup();
    let root = schema();
    let mut checker = Checker { root: &root, categories, problems: Vec::new() };
    checker.check(&value, &root, "profile");
    if !checker.problems.is_empty() {
        return Err(checker.problems);
    }
    serde_json::from_value(value).map_err(|cause| at_root(cause.to_string()))
}

struct Checker<'s> {
    root: &'s Value,
    categories: Vec<String>,
    problems: Vec<Problem>,
}

impl<'s> Checker<'s> {
    fn report(&mut self, path: &str, message: String) {
        self.problems.push(Problem { path: path.into(), message });
    }

    /// The forms that a schema allows, with references followed.
    fn choices(&self, schema: &'s Value) -> Vec<&'s Value> {
        if let Some(target) = schema["$ref"].as_str().and_then(|path| self.root.pointer(&path[1..])) {
            return self.choices(target);
        }
        match schema["anyOf"].as_array() {
            Some(choices) => choices.iter().flat_map(|choice| self.choices(choice)).collect(),
            None => vec![schema],
        }
    }

    fn check(&mut self, value: &Value, schema: &'s Value, path: &str) {
        let choices = self.choices(schema);
        let Some(schema) = choices.iter().find(|choice| has_type(value, choice)) else {
            let expected = choices.iter().map(|choice| expectation(choice)).collect::<Vec<_>>().join(", or ");
            return self.report(path, format!("expected {expected}, found {}", clip(&value.to_string(), 40)));
        };
        match value {
            Value::Object(fields) if schema["type"] == "object" => self.check_object(fields, schema, path),
            Value::Array(items) if items.is_empty() && schema["minItems"] == 1 => {
                self.report(path, "the array is empty; list at least one item, or leave the key out".into());
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.check(item, &schema["items"], &format!("{path}[{index}]"));
                }
            }
            Value::String(text) => {
                self.string_problem(text, schema).into_iter().for_each(|it| self.report(path, it))
            }
            _ => {}
        }
    }

    fn check_object(&mut self, fields: &Map<String, Value>, schema: &'s Value, path: &str) {
        let keys: Vec<&str> =
            schema["properties"].as_object().into_iter().flat_map(Map::keys).map(|key| &**key).collect();
        for (key, value) in fields {
            let path = format!("{path}.{key}");
            match schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]) {
                Value::Bool(false) => self.report(&path, unknown("key", key, &keys)),
                field => self.check(value, field, &path),
            }
        }
        for key in strings(&schema["required"]).into_iter().filter(|&key| !fields.contains_key(key)) {
            let expected = expectation(self.choices(&schema["properties"][key])[0]);
            self.report(&format!("{path}.{key}"), format!("this key is required; give {expected}"));
        }
        if fields.is_empty() && schema["minProperties"] == 1 {
            self.report(path, format!("the object is empty; give at least one of: {}", keys.join(", ")));
        }
    }

    fn string_problem(&self, text: &str, schema: &Value) -> Option<String> {
        let among = |noun, legal: Vec<&str>| (!legal.contains(&text)).then(|| unknown(noun, text, &legal));
        match schema["format"].as_str() {
            _ if schema["enum"].is_array() => among("value", strings(&schema["enum"])),
            Some("category") => among("category", self.categories.iter().map(String::as_str).collect()),
            Some("text") => text.trim().is_empty().then(|| "this must not be blank".into()),
            Some("color") => Color::try_from(text.to_owned()).err(),
            Some("expression") => Expression::try_from(text.to_owned()).err(),
            Some("formula") => Formula::try_from(text.to_owned()).err(),
            Some("result-type") => ResultType::try_from(text.to_owned()).err(),
            Some("regex") => fancy_regex::Regex::new(text)
                .err()
                .map(|cause| format!("{text:?} is not a regular expression: {cause}")),
            _ => None,
        }
    }
}

fn strings(array: &Value) -> Vec<&str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

fn has_type(value: &Value, schema: &Value) -> bool {
    match schema["type"].as_str() {
        Some("object") => value.is_object(),
        Some("array") => value.is_array(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("number") => value.is_number(),
        Some("integer") => value.as_i64().is_some_and(|number| i16::try_from(number).is_ok()),
        _ => true,
    }
}

fn expectation(schema: &Value) -> String {
    match schema["type"].as_str() {
        _ if schema["enum"].is_array() => format!("one of: {}", strings(&schema["enum"]).join(", ")),
        Some("boolean") => "true or false".into(),
        Some("integer") => "a small whole number".into(),
        Some(kind @ ("object" | "array")) => format!("an {kind}"),
        kind => format!("a {}", kind.unwrap_or("value")),
    }
}
