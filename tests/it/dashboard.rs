//! What the demo is too small to show in the browser tests.

use serde_json::json;

use crate::support::{Server, provider};

#[tokio::test]
async fn no_entity_buries_the_others_in_a_long_comparison() {
    let server = Server::start();
    let names: Vec<String> = (0..100).map(|index| format!("attribute_{index}")).collect();
    for (version, settings, attributes) in
        [("1", names.iter().map(String::as_str).collect(), vec!["door"]), ("2", vec![], vec![])]
    {
        let mut farm = provider(&attributes);
        farm["provider"] = provider(&settings)["resource_schemas"]["farm_barn"].take();
        let dump = json!({"provider_schemas": {"acme/farm": farm}});
        server.publish(&format!("acme/farm@{version}"), dump.to_string()).await.expect(201);
    }
    let comparison = "/compare?from=acme/farm@1&to=acme/farm@2";
    let page = server.get(comparison).await.text();
    assert!(
        page.contains("<code>door</code>") && page.contains("entity=provider\"><strong>96 more findings"),
        "{page}"
    );
    let rest = server.get(&format!("{comparison}&entity=provider&page=2")).await.text();
    assert_eq!(rest.matches("<article").count(), 40);
}
