//! The shape of the code: what `docs/architecture.md` promises of it.

use std::fs;
use std::path::{Path, PathBuf};

use strum::VariantArray;

use crate::support::project;

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(Some(path.with_extension("rs")).filter(|path| path.is_file())),
    }
}

/// The files that use a module which `lib.rs` declares after their own.
fn uses_of_later_modules(src: &Path) -> Vec<String> {
    let root = fs::read_to_string(src.join("lib.rs")).unwrap();
    let declared = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let modules: Vec<&str> = declared.collect();
    assert!(modules.len() > 5, "{modules:?}");
    let mut faults = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        for file in sources(&src.join(module)) {
            let text = fs::read_to_string(&file).unwrap();
            for after in text.split("crate::").skip(1) {
                let named = after
                    .strip_prefix('{')
                    .map_or_else(|| after.split([':', ';']).next(), |list| list.split('}').next());
                let later = named
                    .unwrap()
                    .split(',')
                    .map(str::trim)
                    .filter(|name| modules[index + 1..].contains(name));
                faults.extend(later.map(|later| format!("{} uses {later}", file.display())));
            }
        }
    }
    faults
}

#[test]
fn each_module_uses_only_those_before_it() {
    for src in ["engine/src", "src"] {
        assert_eq!(uses_of_later_modules(&project(src)), [""; 0]);
    }
}

#[test]
fn the_engine_does_no_io_and_keeps_no_global_state() {
    let banned = [
        "std::fs",
        "std::net",
        "std::env",
        "std::process",
        "println!",
        "thread_local!",
        "static mut",
        "::now()",
    ];
    for file in sources(&project("engine/src")) {
        let text = fs::read_to_string(&file).unwrap();
        let product = text.split("#[cfg(test)]").next().unwrap();
        let found = Vec::from_iter(banned.into_iter().filter(|word| product.contains(word)));
        // The YAML parser takes no argument for its visitors, so they are lent the budget for the length of one call.
        let expected: &[&str] = if file.ends_with("read/yaml_stream.rs") { &["thread_local!"] } else { &[] };
        assert_eq!(found, expected, "{}", file.display());
    }
    let manifest = fs::read_to_string(project("engine/Cargo.toml")).unwrap();
    assert_eq!(["tokio", "sqlx", "axum", "clap"].iter().find(|name| manifest.contains(**name)), None);
}

#[test]
fn only_the_table_names_a_format() {
    let variants: Vec<String> = schemagate_engine::formats::Format::VARIANTS
        .iter()
        .map(|format| format!("Format::{format:?}"))
        .collect();
    for file in [sources(&project("engine/src")), sources(&project("src"))].concat() {
        let text = fs::read_to_string(&file).unwrap();
        assert_eq!(variants.iter().find(|variant| text.contains(*variant)), None, "{}", file.display());
    }
}
