//! `sync` goes on past what fails, and can be stopped, repeated and run twice at once.

use std::process::Stdio;

use super::{events, user_of};
use crate::support::{Server, column, dump, eventually};
use crate::upstreams::{Chart, Reply, Site, User};

fn lanterns() -> Vec<Chart> {
    ["0.9.0", "1.0.0", "1.1.0", "1.2.0-rc.1", "1.2.0"]
        .map(|version| Chart::new("lantern", version, &["glow"]))
        .into()
}

fn follow(user: &User, upstreams: &[(&str, &str)]) {
    let table = |(name, subject): &(&str, &str)| {
        format!("[[upstream]]\nname = '{name}'\nversions = '>= 1.0'\nsubject = '{subject}'\n")
    };
    user.write("schemagate.toml", upstreams.iter().map(table).collect::<String>());
}

async fn stored(server: &Server) -> Vec<String> {
    let reply = server.get("/v1/subjects/acme/lantern/versions").await;
    if reply.status == 404 {
        return Vec::new();
    }
    column(&reply.expect(200)["versions"], "version").into_iter().map(str::to_owned).collect()
}

#[tokio::test]
async fn what_fails_stops_nothing_else_and_is_tried_again() {
    let (server, site) = (Server::start(), Site::start());
    let (user, repository) = (user_of(&server), site.release_charts(&lanterns()));
    user.run(&["sync"]).assert_could_not_check("lists no upstream");
    follow(
        &user,
        &[(&format!("{repository}/torch"), "acme/torch"), (&format!("{repository}/lantern"), "acme/lantern")],
    );
    assert!(user.run(&["sync", "--dry-run"]).stdout.ends_with("3 to publish, 0 already stored, 1 failed.\n"));

    site.once("/charts/lantern-1.1.0.tgz", Reply::status(500));
    let first = user.run(&["sync"]);
    first.assert_could_not_check("upstream 1: cannot list the versions");
    first.assert_could_not_check("lantern@1.1.0");
    assert_eq!(stored(&server).await, ["1.0.0", "1.2.0"]);

    assert_eq!(server.cli(&["purge", "acme/lantern@1.2.0"]).code, 0);
    follow(&user, &[(&format!("{repository}/lantern"), "acme/lantern")]);
    assert_eq!(user.run(&["sync"]).code, 0);
    assert_eq!(stored(&server).await, ["1.0.0", "1.1.0"]);
}

#[tokio::test]
async fn two_at_once_publish_each_release_once_and_keep_looking() {
    let (server, site) = (Server::start(), Site::start());
    let (user, repository) = (user_of(&server), site.release_charts(&lanterns()[..3]));
    follow(&user, &[(&format!("{repository}/lantern"), "acme/lantern")]);
    let start = || {
        user.command()
            .args(["sync", "--every", "50ms"])
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let running = [start(), start()];
    eventually("the first two", async || stored(&server).await.len() == 2).await;
    site.release_charts(&lanterns());
    eventually("the third", async || stored(&server).await.len() == 3).await;
    for mut sync in running {
        sync.kill().unwrap();
        assert!(
            !String::from_utf8(sync.wait_with_output().unwrap().stderr).unwrap().contains("cannot publish")
        );
    }
    assert_eq!(events(&server, 3).await.len(), 3);
}

#[tokio::test]
async fn a_provider_is_kept_under_its_own_name() {
    let (server, site) = (Server::start(), Site::start());
    let user = user_of(&server);
    user.install_tofu(&[("1.0.0", &dump(&["hay"])), ("2.0.0", &dump(&[]))]);
    user.write(".terraformrc", "provider_installation {\n  direct {}\n}\n");
    site.offer_services();
    site.put(
        "/providers/acme/farm/versions",
        r#"{"versions": [{"version": "2.0.0"}, {"version": "1.0.0"}]}"#,
    );
    user.write(
        "schemagate.toml",
        format!("[[upstream]]\nname = '{}/acme/farm'\nversions = '>= 1'\n", site.host),
    );
    let synced = user.run(&["sync", "--plain-http", &site.host]);
    assert!(
        synced.stdout.starts_with("Published acme/farm@1.0.0.\nPublished acme/farm@2.0.0.\n"),
        "{synced:?}"
    );
    assert!(synced.code == 0 && synced.stderr.contains("warning: acme/farm@2.0.0"), "{synced:?}");
}
