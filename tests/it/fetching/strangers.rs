//! Sources that only a pull request names.

use std::fs;

use serde_json::json;

use super::{crd, lanterns};
use crate::support::{Ran, dump, git};
use crate::upstreams::{Files, LOGIN, Repository, Site, User};

/// Checks a pull request that changes the files of `base` to those of `head`.
fn check(user: &User, base: &Files, head: &Files) -> Ran {
    let dir = user.path("infra");
    _ = fs::remove_dir_all(&dir);
    let write =
        |files: &Files| files.iter().for_each(|(name, text)| user.write(&format!("infra/{name}"), text));
    write(base);
    git(&dir, &["init", "-q"]);
    git(&dir, &["add", "."]);
    git(&dir, &["commit", "-q", "-m", "Start"]);
    write(head);
    user.run(&["impact", "--base", "git:HEAD", "infra"])
}

fn providers(source: &str, version: &str) -> String {
    let required = json!({"farm": {"source": source, "version": version}});
    json!({"terraform": {"required_providers": required}, "resource": {"farm_barn": {"red": {}}}}).to_string()
}

/// Checks a pull request that changes the remote resource of a kustomization.
fn change_resource(user: &User, from: &str, to: &str) -> Ran {
    let [base, head] = [from, to].map(|resource| format!("resources: [{resource:?}, barn.yaml]\n"));
    let barn = "apiVersion: farm.example/v1\nkind: Barn\nmetadata: {name: red}\nspec: {roof: tin}\n";
    check(user, &[("kustomization.yaml", &base), ("barn.yaml", barn)], &[("kustomization.yaml", &head)])
}

fn farm(site: &Site) -> Repository {
    let repository = Repository::new(site, "farm");
    for tag in ["v1.0.0", "v2.0.0"] {
        repository.release(tag, &[("crds/barn.yaml", &crd(&["roof"]))]);
    }
    repository
}

#[test]
fn a_provider_is_run_only_if_the_base_used_its_source() {
    let user = User::new();
    user.install_tofu(&[("1.0.0", &dump(&["roof"])), ("2.0.0", &dump(&["roof"]))]);
    let base = [("main.tf.json", &*providers("acme/farm", "1.0.0"))];
    let has_run = || fs::read_to_string(user.path("tofu.log")).is_ok_and(|log| log.contains("init 2.0.0"));

    for source in ["other/farm", "registry.invalid/acme/farm"] {
        let ran = check(&user, &base, &[("main.tf.json", &providers(source, "2.0.0"))]);
        assert!(!has_run(), "{ran:?}");
    }
    check(&user, &base, &[("main.tf.json", &providers("acme/farm", "2.0.0"))]).assert_passed();
    assert!(has_run());
}

#[test]
fn a_chart_repository_gets_its_login_only_if_the_base_used_it() {
    let (mut user, public, private) = (User::new(), Site::start(), Site::start());
    let [open, closed] = [&public, &private].map(|site| site.release_charts(&lanterns()));
    private.require(&format!("Basic {LOGIN}"));
    let saved = json!({"name": "acme", "url": closed, "username": "ada", "password": "sesame"});
    user.write("repositories.yaml", json!({"repositories": [saved]}).to_string());
    user.set("HELM_REPOSITORY_CONFIG", "repositories.yaml");
    let bump = |from: &str| {
        let chart = |repository: &str, version: &str| {
            let dependency = json!({"name": "lantern", "repository": repository, "version": version});
            format!("apiVersion: v2\nname: porch\nversion: 1.0.0\ndependencies: [{dependency}]\n")
        };
        let base = [("Chart.yaml", &*chart(from, "1.0.0")), ("values.yaml", "lantern: {wick: long}\n")];
        check(&user, &base, &[("Chart.yaml", &chart(&closed, "1.10.0"))])
    };

    bump(&open).assert_could_not_check("is asked without credentials");
    assert!(private.take_log().iter().all(|line| line == "401 /charts/index.yaml"));
    bump(&closed).assert_passed();
}

#[test]
fn a_new_git_source_gets_no_login_no_key_and_no_local_path() {
    let (user, public, private) = (User::new(), Site::start(), Site::start());
    let [open, closed] = [&public, &private].map(farm);
    private.require(&format!("Basic {LOGIN}"));
    user.write(".gitconfig", "[credential]\nhelper = store\n");
    user.write(".git-credentials", format!("http://ada:sesame@{}\n", private.host));
    user.install("ssh", r#"touch "$HOME/ran"; exit 1"#);
    let bump = |from: &str, to: &str| {
        change_resource(&user, &format!("{from}//crds?ref=v1.0.0"), &format!("{to}//crds?ref=v2.0.0"))
    };

    bump(&open.url, &closed.url).assert_could_not_check("`git ls-remote` failed");
    assert!(private.take_log().iter().all(|line| line.starts_with("401") && !line.contains(LOGIN)));
    bump(&open.url, "file:///farm.git").assert_could_not_check("is not fetched by `file`");
    bump(&open.url, &format!("ssh://git@{}/farm.git", private.host))
        .assert_could_not_check("is not fetched by `ssh`");
    assert!(!user.path("ran").exists());
    bump(&closed.url, &closed.url).assert_passed();
}

#[test]
fn a_version_is_never_an_option() {
    let (user, site) = (User::new(), Site::start());
    let repository = farm(&site);
    let at = |revision: &str| format!("{}//crds?ref={revision}", repository.file_url);
    let option = format!("--upload-pack=touch {}", user.path("ran").display());
    change_resource(&user, &at("v1.0.0"), &at(&option)).assert_could_not_check("has no tag or branch");
    assert!(!user.path("ran").exists());
}
