//! Fetching when there is a server.

use super::lanterns;
use crate::support::{Server, column};
use crate::upstreams::{Reply, Site, User};

fn client_of(url: &str) -> User {
    let mut user = User::new();
    user.set("SCHEMAGATE_SERVER", url);
    user
}

#[tokio::test]
async fn a_server_is_asked_first_and_filled_only_if_allowed() {
    let (server, site) = (Server::start(), Site::start());
    let repository = site.release_charts(&lanterns());
    let [old, new] = ["1.0.0", "2.0.0"].map(|version| format!("{repository}/lantern@{version}"));
    let subject = format!("{}/charts.lantern", site.host.replace(':', "-"));
    let stored = async || server.get(&format!("/v1/subjects/{subject}/versions")).await;

    let mut first = client_of(&server.url);
    first.diff(&old, &new).assert_breaks(&["glow"]);
    assert_eq!(stored().await.status, 404);
    first.set("SCHEMAGATE_FILL_SERVER", "true");
    first.diff(&old, &new).assert_breaks(&["glow"]);
    assert_eq!(column(&stored().await.expect(200)["versions"], "version"), ["1.0.0", "2.0.0"]);

    site.take_log();
    client_of(&server.url).diff(&old, &new).assert_breaks(&["glow"]);
    assert_eq!(site.take_log(), [""; 0]);
}

#[test]
fn publish_takes_a_name() {
    let (server, site) = (Server::start(), Site::start());
    let (user, repository) = (client_of(&server.url), site.release_charts(&lanterns()));
    user.run(&["publish", "acme/lantern", &format!("{repository}/lantern@latest")]).assert_passed();
    let url = format!("{repository}/lantern-1.0.0.tgz");
    user.run(&["publish", &url]).assert_could_not_check("its name gives no reference");
    user.run(&["publish", "acme/lantern@1.0.0", &url]).assert_passed();
    user.diff("acme/lantern@1.0.0", "acme/lantern@2.0.0").assert_breaks(&["glow"]);

    let own = user.run(&["publish", &format!("{repository}/lantern@1.10.0")]);
    assert!(own.code == 0 && own.stdout.contains("/charts.lantern@1.10.0"), "{own:?}");
    // A reference that the server lacks is not looked for elsewhere.
    user.install_tofu(&[]);
    user.lint("acme/lantern@1.10.0").assert_could_not_check("1.10.0");
    assert!(!user.path("tofu.log").exists());
}

#[test]
fn a_server_that_is_down_is_named_and_does_not_stop_the_check() {
    let (server, site) = (Site::start(), Site::start());
    let repository = site.release_charts(&lanterns());
    let subject = format!("{}/charts.lantern", site.host.replace(':', "-"));
    server.always(&format!("/v1/subjects/{subject}/versions/1.0.0"), Reply::status(502));
    let ran = client_of(&server.url)
        .diff(&format!("{repository}/lantern@1.0.0"), &format!("{repository}/lantern@2.0.0"));
    ran.assert_breaks(&["glow"]);
    assert!(ran.stdout.contains("Stored versions were not looked up"), "{ran:?}");
}
