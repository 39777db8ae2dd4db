//! Chart repositories, and with them what holds for every upstream: the commands, the cache and `--offline`.

use std::fs;

use serde_json::json;

use super::lanterns;
use crate::upstreams::{Chart, LOGIN, Site, User};

struct Setting {
    user: User,
    site: Site,
    repository: String,
}

impl Setting {
    fn new() -> Self {
        let site = Site::start();
        Self { user: User::new(), repository: site.release_charts(&lanterns()), site }
    }

    fn at(&self, version: &str) -> String {
        format!("{}/lantern@{version}", self.repository)
    }

    /// As `helm repo add` does.
    fn add_repository(&self, more: &str) {
        let entry = format!("repositories:\n- name: acme\n  url: {}\n  {more}\n", self.repository);
        self.user.write("helm/repositories.yaml", entry);
    }
}

fn with_helm() -> Setting {
    let mut it = Setting::new();
    it.user.set("HELM_CONFIG_HOME", it.user.path("helm").to_str().unwrap());
    it
}

#[test]
fn every_command_takes_a_name() {
    let it = Setting::new();
    let (old, new) = (it.at("1.0.0"), it.at("latest"));
    let ran = it.user.diff(&old, &new);
    ran.assert_breaks(&["glow"]);
    assert!(ran.stderr.contains("/charts/lantern is 2.0.0."), "{ran:?}");
    it.user.lint(&it.at("v2.0.0")).assert_passed();

    it.user.write("mine.yaml", "glow: warm\n");
    let impact = it.user.run(&["impact", "--from", &old, "--to", &new, "mine.yaml", "--output", "json"]);
    impact.assert_breaks(&["glow"]);
    let migrate = it.user.run(&["migrate", "--from", &old, "--to", &new, "mine.yaml"]);
    assert!(migrate.code == 1 && (migrate.stdout.clone() + &migrate.stderr).contains("glow"), "{migrate:?}");

    let path =
        |files: &[&str]| it.user.run(&[&["upgrade-path", &old, "--output", "json"], files].concat()).json();
    assert_eq!(path(&[])["highest_safe"]["version"], "1.10.0");
    assert_eq!(path(&["mine.yaml"])["highest_safe"]["version"], "1.10.0");
    it.user.write("mine.yaml", "wick: long\n");
    assert_eq!(path(&["mine.yaml"])["highest_safe"]["version"], "2.0.0");
}

#[test]
fn a_second_run_asks_only_whether_the_index_has_changed() {
    let it = Setting::new();
    let first = it.user.diff(&it.at("1.0.0"), &it.at("2.0.0"));
    let downloads =
        ["200 /charts/index.yaml", "200 /charts/lantern-1.0.0.tgz", "200 /charts/lantern-2.0.0.tgz"];
    assert_eq!(it.site.take_log(), downloads);
    assert_eq!(it.user.diff(&it.at("1.0.0"), &it.at("2.0.0")).stdout, first.stdout);
    assert_eq!(it.site.take_log(), ["304 /charts/index.yaml"]);

    it.site.release_charts(&[
        Chart::new("lantern", "2.0.0", &["glow"]),
        Chart::new("lantern", "1.0.0", &["glow", "wick"]),
    ]);
    it.user.diff(&it.at("1.0.0"), &it.at("2.0.0")).assert_breaks(&["wick"]);
    assert_eq!(it.site.take_log(), [downloads[0], downloads[2]]);
}

#[test]
fn offline_uses_the_cache_and_asks_nobody() {
    let mut it = Setting::new();
    it.user.diff(&it.at("1.0.0"), &it.at("2.0.0"));
    it.site.take_log();
    it.user.set("SCHEMAGATE_OFFLINE", "true");
    it.user.diff(&it.at("1.0.0"), &it.at("latest")).assert_breaks(&["glow"]);
    it.user.lint(&it.at("1.10.0")).assert_could_not_check("it is not in the cache, and --offline forbids");
    assert_eq!(it.site.take_log(), [""; 0]);
}

#[test]
fn what_is_damaged_in_the_cache_is_fetched_again() {
    let it = Setting::new();
    for kind in ["sha256", "notes"] {
        it.user.diff(&it.at("1.0.0"), &it.at("2.0.0")).assert_breaks(&["glow"]);
        for file in fs::read_dir(it.user.path(".cache/schemagate/fetched").join(kind)).unwrap() {
            fs::write(file.unwrap().path(), "{}").unwrap();
        }
    }
    it.user.diff(&it.at("1.0.0"), &it.at("2.0.0")).assert_breaks(&["glow"]);
}

#[test]
fn runs_that_share_a_cache_download_once() {
    let it = Setting::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| it.user.lint(&it.at("1.0.0")).assert_passed());
        }
    });
    assert_eq!(it.site.take_log().iter().filter(|line| line.ends_with(".tgz")).count(), 1);
}

#[test]
fn an_archive_with_the_wrong_digest_is_refused_and_not_kept() {
    let it = Setting::new();
    it.site.put("/charts/lantern-1.0.0.tgz", &lanterns()[2].archive);
    it.user.lint(&it.at("1.0.0")).assert_could_not_check("lantern-1.0.0.tgz is not what the index lists");
    it.site.release_charts(&lanterns());
    it.user.diff(&it.at("1.0.0"), &it.at("2.0.0")).assert_breaks(&["glow"]);
}

#[test]
fn what_is_missing_is_named() {
    let it = Setting::new();
    it.user.lint(&it.at("9.0.0")).assert_could_not_check("/charts lists no version 9.0.0 of lantern");
    it.user.lint(&format!("{}/torch@1.0.0", it.repository)).assert_could_not_check("has no chart torch");
    it.user.lint(&format!("{}/lantern@1.0.0", it.site.url)).assert_could_not_check("index.yaml answered 404");
    it.user.lint("helm:acme/lantern@1.0.0").assert_could_not_check("Helm knows no repository acme");
    it.site.put("/charts/index.yaml", "<html>Sign in</html>");
    it.user.lint(&it.at("1.0.0")).assert_could_not_check("cannot read the index");
}

#[test]
fn faulty_entries_of_an_index_are_passed_over() {
    let it = Setting::new();
    let index = "apiVersion: v1\nentries:\n  torch: 7\n  lantern:\n  - null\n  - version: 9.0.0\n  \
        - {version: v1.0.0, urls: [lantern-1.0.0.tgz]}\n";
    it.site.put("/charts/index.yaml", index);
    it.user.lint(&it.at("latest")).assert_passed();
    assert_eq!(it.site.take_log(), ["200 /charts/index.yaml", "200 /charts/lantern-1.0.0.tgz"]);
}

#[test]
fn a_repository_is_known_by_the_name_and_login_that_helm_saved() {
    let it = with_helm();
    it.site.require(&format!("Basic {LOGIN}"));
    it.user.lint(&it.at("1.0.0")).assert_could_not_check("401 Unauthorized; it takes credentials");
    it.add_repository("username: ada\n  password: sesame");
    it.user.diff("acme/lantern@1.0.0", "helm:acme/lantern@2.0.0").assert_breaks(&["glow"]);
    it.user.lint(&it.at("1.10.0")).assert_passed();
}

#[test]
fn a_login_goes_to_another_host_only_if_helm_would_send_it() {
    for (passes_all, sent) in [(false, String::new()), (true, format!(" Basic {LOGIN}"))] {
        let (it, storage) = (with_helm(), Site::start());
        let entry =
            json!({"version": "1.0.0", "urls": [storage.put("/lantern.tgz", &lanterns()[0].archive)]});
        it.site.put("/charts/index.yaml", json!({"entries": {"lantern": [entry]}}).to_string());
        it.add_repository(&format!(
            "username: ada\n  password: sesame\n  pass_credentials_all: {passes_all}"
        ));
        it.user.lint("acme/lantern@1.0.0").assert_passed();
        assert_eq!(storage.take_log(), [format!("200 /lantern.tgz{sent}")]);
    }
}
