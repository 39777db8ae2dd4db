//! Committed files that the product generates. `BLESS=1 cargo test` rewrites them.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Server, project, run, schemagate};

pub fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("BLESS").is_some() {
        fs::write(project(path), expected).unwrap();
    }
    assert!(
        fs::read_to_string(project(path)).unwrap() == expected,
        "{path} is out of date; run `BLESS=1 cargo test`"
    );
}

#[tokio::test]
async fn the_api_description_and_the_rules_page_are_current() {
    let server = Server::start();
    let description = server.get("/openapi.json").await.expect(200);
    assert_eq!(description["openapi"], "3.1.0");
    let text = format!("{description:#}\n");
    for name in text.split("#/components/schemas/").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(
            description["components"]["schemas"][name].is_object(),
            "{name} is referred to but not defined"
        );
    }
    for (name, schema) in description["components"]["schemas"].as_object().unwrap() {
        let values = Vec::from_iter(schema["enum"].as_array().into_iter().flatten().map(ToString::to_string));
        assert_eq!(BTreeSet::from_iter(&values).len(), values.len(), "{name} repeats a value");
    }
    assert_current("openapi/openapi.json", &text);

    let mut page = "# Rules\n\nGenerated from the files in `engine/src/rules`, which also feed `GET /v1/rules` and `schemagate explain RULE`.\n".to_owned();
    for rule in server.get("/v1/rules").await.expect(200)["rules"].as_array().unwrap() {
        let [id, meaning, hurts, example, remedy] =
            ["id", "meaning", "hurts", "example", "remedy"].map(|key| rule[key].as_str().unwrap());
        page += &format!(
            "\n## {id}\n\n{meaning}\n\n- **Who is hurt:** {hurts}\n- **Example:** {example}\n- **Remedy:** {remedy}\n"
        );
    }
    assert_current("docs/rules.md", &page);
}

/// The short help of a command, cut at its blank lines.
fn help(path: &[String]) -> Vec<String> {
    let ran = run(schemagate().env_clear().args(path).arg("-h"));
    let lines: String = ran.stdout.lines().map(|line| format!("{}\n", line.trim_end())).collect();
    lines.trim_end().split("\n\n").map(str::to_owned).collect()
}

/// The path and the help of each command that has none below it.
fn commands_below(path: Vec<String>) -> Vec<(String, Vec<String>)> {
    let sections = help(&path);
    let Some(list) = sections.iter().find(|section| section.starts_with("Commands:")) else {
        return vec![(path.join(" "), sections)];
    };
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = names.filter(|&name| !name.is_empty() && name != "help");
    names.flat_map(|name| commands_below([&path[..], &[name.to_owned()]].concat())).collect()
}

#[test]
fn the_page_of_commands_is_current() {
    const SHARED: [&str; 4] = ["Fetching", "Server", "Report", "Pull request"];
    let commands = commands_below(Vec::new());
    let (_, of_diff) = commands.iter().find(|(name, _)| name == "diff").unwrap();
    let shared = SHARED.map(|heading| {
        (heading, of_diff.iter().find(|section| section.starts_with(&format!("{heading}:"))).unwrap())
    });

    let mut page = "# Commands and settings\n\nThis page is generated from `schemagate COMMAND -h`; `--help` also \
                    describes each possible value. Where a flag\nshows `env`, that variable sets it too. The settings \
                    of the server are the flags of [`serve`](#serve).\nEvery command also takes \
                    the [limits](running.md#limits) on files and on work.\n"
        .to_owned();
    for (name, sections) in &commands {
        let is_own = |section: &&String| shared.iter().all(|(_, text)| text != section);
        let own = Vec::from_iter(sections[1..].iter().filter(is_own).map(String::as_str));
        page += &format!("\n## {name}\n\n{}.\n\n```text\n{}\n```\n", sections[0], own.join("\n\n"));
        let link = |(heading, _): &(&str, _)| {
            format!("[{heading}](#{}-options)", heading.to_lowercase().replace(' ', "-"))
        };
        let links = Vec::from_iter(shared.iter().filter(|(_, text)| sections.contains(text)).map(link));
        if !links.is_empty() {
            page += &format!("\nIt also takes these options: {}.\n", links.join(", "));
        }
    }
    for (heading, text) in shared {
        page += &format!("\n## {heading} options\n\n```text\n{}\n```\n", text.split_once('\n').unwrap().1);
    }
    assert_current("docs/commands.md", &page);
}
