//! Profiles: the built-in rules, users' own, and the `profile` command.

mod builtin;
#[path = "../common/mod.rs"]
mod common;
mod cost;
mod cost_rules;
mod cost_series;
mod custom;
mod numbers;
mod structure;
mod validation;
