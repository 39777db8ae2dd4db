//! Committed files that the product generates. `UPDATE_GENERATED=1 cargo test` rewrites them.

use std::fs;

use crate::support::{Server, project};

fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(project(path), expected).unwrap();
    }
    assert!(
        fs::read_to_string(project(path)).unwrap() == expected,
        "{path} is out of date; run `UPDATE_GENERATED=1 cargo test`"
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
    assert_current("openapi/openapi.json", &text);

    let mut page = "# Rules\n\nGenerated from `src/report/rule.rs`, which also feeds `GET /v1/rules` and `schemagate explain RULE`.\n".to_owned();
    for rule in server.get("/v1/rules").await.expect(200)["rules"].as_array().unwrap() {
        let [id, meaning, hurts, example, remedy] =
            ["id", "meaning", "hurts", "example", "remedy"].map(|key| rule[key].as_str().unwrap());
        page += &format!(
            "\n## {id}\n\n{meaning}\n\n- **Who is hurt:** {hurts}\n- **Example:** {example}\n- **Remedy:** {remedy}\n"
        );
    }
    assert_current("docs/rules.md", &page);
}
