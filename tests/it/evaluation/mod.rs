//! What expressions come to, held against what OpenTofu says. `answers.txt` records that for plain test runs.
//!
//! A report shows no evaluated value. So each expression sets an immutable argument, and a state holds a guess at it.

mod random;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{column, run, schemagate, scratch};
use crate::tofu::Workdir;

const FAILS: &str = "fails";
/// What the expressions may refer to.
const CODE: [(&str, &str); 5] = [
    ("main.tf", include_str!("main.tf")),
    ("child/main.tf", include_str!("child.tf")),
    (
        "terraform.tfvars",
        "layered = \"plain\"\nstalls = [{ name = 1 }, { name = \"b\", size = null, more = 0 }]\n",
    ),
    ("a.auto.tfvars", "layered = \"first\"\nunnullable = null\n"),
    ("b.auto.tfvars.json", r#"{"layered": "${last}", "nullable": null}"#),
];

#[derive(Debug, PartialEq)]
enum Evaluated {
    Right,
    Wrong,
    Unknown,
}

#[test]
fn expressions_come_to_their_recorded_answers() {
    let (expressions, answers) = recorded();
    let results = expressions.iter().zip(evaluate(&expressions, &answers));
    assert_eq!(Vec::from_iter(results.filter(|(_, result)| *result != Evaluated::Right)), []);
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn the_recorded_answers_are_those_of_opentofu() {
    let (expressions, answers) = recorded();
    for ((expression, recorded), real) in expressions.iter().zip(answers).zip(console(&expressions)) {
        assert_eq!(recorded, real, "{expression}");
    }
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn no_random_expression_comes_to_another_value_than_in_opentofu() {
    let expressions = random::expressions(3000);
    let answers = console(&expressions);
    let results = evaluate(&expressions, &answers);
    let those = |wanted| {
        let all = expressions.iter().zip(&answers).zip(&results);
        Vec::from_iter(all.filter(|(_, result)| **result == wanted).map(|(case, _)| case))
    };
    assert_eq!(those(Evaluated::Wrong), []);
    let with_value = those(Evaluated::Right).iter().filter(|(_, answer)| *answer != FAILS).count();
    assert!(with_value > expressions.len() / 3, "only {with_value} have a known value");
}

fn recorded() -> (Vec<String>, Vec<String>) {
    let lines = include_str!("answers.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let halves = lines.map(|line| line.split_once("  ==>  ").unwrap());
    halves.map(|(expression, answer)| (expression.to_owned(), answer.to_owned())).unzip()
}

fn as_text(expression: &str) -> String {
    format!("try(jsonencode({expression}), {FAILS:?})")
}

fn write_code(dir: &Path) {
    fs::create_dir(dir.join("child")).unwrap();
    CODE.iter().for_each(|(name, content)| fs::write(dir.join(name), content).unwrap());
}

fn console(expressions: &[String]) -> Vec<String> {
    let dir = Workdir::new();
    write_code(dir.path());
    let items: String = expressions.iter().map(|expression| as_text(expression) + ",\n").collect();
    dir.write("asked.tf", &format!("locals {{\n  asked = [\n{items}]\n}}\n"));
    // The console knows the outputs of a module once they are in the state.
    for arguments in [&["init"][..], &["apply", "-auto-approve"]] {
        let ran = dir.tofu(arguments);
        assert_eq!(ran.code, 0, "{ran:?}");
    }
    let ran = dir.console("urlencode(jsonencode(local.asked))");
    assert_eq!(ran.code, 0, "{ran:?}");
    let encoded = ran.stdout.trim().trim_matches('"').replace('+', " ");
    serde_json::from_str(&percent_encoding::percent_decode_str(&encoded).decode_utf8().unwrap()).unwrap()
}

fn evaluate(expressions: &[String], answers: &[String]) -> Vec<Evaluated> {
    let dir = scratch();
    let write = |name: &str, content: String| fs::write(dir.path().join(name), content).unwrap();
    let code = dir.path().join("code");
    fs::create_dir(&code).unwrap();
    write_code(&code);
    let block = |(index, expression): (usize, &String)| {
        format!("resource \"farm_barn\" \"n{index}\" {{ name = {} }}\n", as_text(expression))
    };
    write("code/asked.tf", expressions.iter().enumerate().map(block).collect());
    let barn = json!({"block": {"attributes": {"name": {"type": "string", "optional": true}}}});
    let provider = json!({"resource_schemas": {"farm_barn": barn}});
    write("farm.json", json!({"provider_schemas": {"example.com/acme/farm": provider}}).to_string());
    write("facts.yaml", "resources: {farm_barn: {immutable: [name]}}".to_owned());

    let differing_from = |guess: &dyn Fn(usize) -> String| -> Vec<String> {
        let saved = |index: usize| {
            let instances = json!([{"schema_version": 0, "attributes": {"name": guess(index)}}]);
            json!({"mode": "managed", "type": "farm_barn", "name": format!("n{index}"), "instances": instances})
        };
        let resources: Value = (0..expressions.len()).map(saved).collect();
        write(
            "s.tfstate",
            json!({"version": 4, "lineage": "l", "serial": 1, "resources": resources}).to_string(),
        );
        let arguments = "impact -o json --from farm.json --to farm.json --to-annotations facts.yaml s.tfstate --edited code";
        let report = run(schemagate().current_dir(&dir).args(arguments.split(' '))).json();
        let findings = report["findings"].as_array().unwrap();
        findings
            .iter()
            .flat_map(|finding| column(&finding["locations"], "address"))
            .map(str::to_owned)
            .collect()
    };
    let known = differing_from(&|_| "what no expression gives".to_owned());
    let wrong = differing_from(&|index| answers[index].clone());
    let result = |index| match format!("farm_barn.n{index}.name") {
        address if wrong.contains(&address) => Evaluated::Wrong,
        address if known.contains(&address) => Evaluated::Right,
        _ => Evaluated::Unknown,
    };
    (0..expressions.len()).map(result).collect()
}
