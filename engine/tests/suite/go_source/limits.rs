//! Sources that do not fit the dump, or that would never end.

use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::threads;
use serde_json::json;

use super::Provider;

const BARN: &str = r#"func barn() *schema.Resource { return updatable(fields{"a": fixed()}) }"#;

#[test]
fn a_source_of_another_version_is_refused() {
    assert_eq!(
        Provider::sdk("a b", BARN).refusal(),
        "at the Go source: it seems to be of another version, since 1 of 1 entities differ from the schema; \
         in resource farm_barn, the source lacks `b`"
    );
    assert!(Provider::sdk("b", BARN).refusal().ends_with("only the source has `a`"));
    let required = BARN.replace("fixed()", "{Required: true}");
    assert!(Provider::sdk("a", &required).refusal().ends_with("disagrees on whether `a` is required"));
}

#[test]
fn what_is_no_source_of_this_provider_is_refused() {
    assert!(
        Provider::new("a").with("main.go", "package main").refusal().contains("source of this provider?")
    );
    let mut provider = Provider::sdk("a", BARN);
    provider.files.remove(0);
    assert!(provider.refusal().contains("there is no go.mod"));
}

#[test]
fn an_entity_that_was_not_found_is_listed() {
    let mut provider = Provider::sdk("a", BARN);
    provider.dump["provider_schemas"]["acme/farm"]["resource_schemas"]["farm_silo"] = json!({"block": {}});
    let annotations = provider.read(&Budget::default()).unwrap();
    assert_eq!(annotations["unread"], json!({"resource farm_silo": "its definition was not found"}));
}

#[test]
fn code_without_end_leaves_its_result_unknown() {
    let nested = format!("return {}true{}", "(".repeat(100_000), ")".repeat(100_000));
    for body in ["return endless()", "n := 0; for n >= 0 { n++ }; return n > 0", &nested] {
        let code = format!(
            r#"func endless() bool {{ {body} }}
            func barn() *schema.Resource {{ return updatable(fields{{"a": fixed(), "b": {{ForceNew: endless()}}}}) }}"#
        );
        let marks = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(threads::STACK_BYTES);
            thread.spawn_scoped(scope, || Provider::sdk("a b", &code).marks()).unwrap().join().unwrap()
        });
        assert_eq!(marks, "a |", "{:.40}", body);
    }
}

#[test]
fn the_work_draws_on_the_budget() {
    let code = r#"func twice(n int) []int { if n == 0 { return []int{0} }; return append(twice(n-1), twice(n-1)...) }
    func barn() *schema.Resource { twice(50); return nil }"#;
    for (limits, limit) in [
        (Limits { max_steps: 100_000, ..Limits::DEFAULT }, "100000 steps"),
        (Limits { max_work_mib: 1, ..Limits::DEFAULT }, "1 MiB of working memory"),
    ] {
        let refusal = Provider::sdk("a", code).read(&Budget::new(limits)).unwrap_err();
        assert!(refusal.contains(limit), "{refusal}");
    }
}
