//! Files and folders of git repositories.

use std::fs;
use std::os::unix::fs::symlink;

use super::crd;
use crate::upstreams::{LOGIN, Repository, Site, User};

/// The result has the id of the first commit.
fn farm(site: &Site) -> (Repository, String) {
    let repository = Repository::new(site, "farm");
    let first =
        repository.release("v1.0.0", &[("crds/barn.yaml", &crd(&["door", "roof"])), ("README.md", "Farm")]);
    repository.release("v2.0.0", &[("crds/barn.yaml", &crd(&["roof"]))]);
    (repository, first)
}

#[test]
fn a_tag_a_branch_and_a_commit_can_be_named() {
    let site = Site::start();
    let (repository, first) = farm(&site);
    for url in [&repository.url, &repository.file_url] {
        let at = |revision: &str| format!("git::{url}//crds?ref={revision}");
        for (old, new) in [("v1.0.0", "main"), (&first, "latest"), (&first[..8], "v2.0.0")] {
            User::new().diff(&at(old), &at(new)).assert_breaks(&["spec.door"]);
        }
        let user = User::new();
        user.diff(&format!("git::{url}//crds/barn.yaml@v1.0.0"), &format!("git::{url}"))
            .assert_breaks(&["spec.door"]);
        user.lint(&at("v9")).assert_could_not_check("has no tag or branch \"v9\"");
        user.lint(&at(&"a".repeat(40))).assert_could_not_check("has no commit aaaa");
        user.lint(&format!("git::{url}//charts")).assert_could_not_check("it has no file or folder `charts`");
    }
}

#[test]
fn a_second_run_fetches_no_commit_again_and_sees_a_tag_move() {
    let (user, site) = (User::new(), Site::start());
    let (repository, first) = farm(&site);
    let at = |revision: &str| format!("{}//crds?ref={revision}", repository.url);
    user.diff(&at(&first), &at("v2.0.0")).assert_breaks(&["spec.door"]);
    site.take_log();

    user.lint(&at(&first)).assert_passed();
    assert_eq!(site.take_log(), [""; 0]);
    user.lint(&at("v2.0.0")).assert_passed();
    assert_eq!(site.take_log(), ["200 /farm.git/HEAD", "200 /farm.git/info/refs?service=git-upload-pack"]);

    repository.release("v2.0.0", &[("crds/barn.yaml", &crd(&["door"]))]);
    user.diff(&at(&first), &at("v2.0.0")).assert_breaks(&["spec.roof"]);
}

#[test]
fn the_users_rewrites_and_credentials_apply() {
    let (user, site) = (User::new(), Site::start());
    farm(&site);
    site.require(&format!("Basic {LOGIN}"));
    let name = "https://forge.invalid/farm.git//crds?ref=v1.0.0";
    let rewrite = format!("[url \"{}/\"]\ninsteadOf = https://forge.invalid/\n", site.url);
    user.write(".gitconfig", &rewrite);
    user.lint(name).assert_could_not_check("`git ls-remote` failed");
    user.write(".gitconfig", rewrite + "[credential]\nhelper = store\n");
    user.write(".git-credentials", format!("http://ada:sesame@{}\n", site.host));
    user.lint(name).assert_passed();
}

#[test]
fn a_revision_is_never_an_option() {
    let (user, site) = (User::new(), Site::start());
    let (repository, _) = farm(&site);
    let revision = format!("--upload-pack=touch {}", user.path("ran").display());
    user.lint(&format!("git::{}?ref={revision}", repository.file_url))
        .assert_could_not_check("has no tag or branch");
    assert!(!user.path("ran").exists());
}

#[test]
fn attributes_hide_nothing_and_links_stay_within_the_repository() {
    let (user, site) = (User::new(), Site::start());
    let (repository, _) = farm(&site);
    user.write("private.yaml", crd(&["door"]));
    fs::create_dir(repository.dir.join("linked")).unwrap();
    symlink("../crds/barn.yaml", repository.dir.join("linked/barn.yaml")).unwrap();
    symlink(user.path("private.yaml"), repository.dir.join("outside.yaml")).unwrap();
    repository.release("v3.0.0", &[(".gitattributes", "crds/* export-ignore\n")]);

    let at = |path: &str, tag: &str| format!("git::{}//{path}?ref={tag}", repository.file_url);
    user.diff(&at("crds", "v1.0.0"), &at("linked", "v3.0.0")).assert_breaks(&["spec.door"]);
    user.lint(&at("outside.yaml", "v3.0.0")).assert_could_not_check("it has no file or folder");
}

#[test]
fn a_kustomization_gives_the_files_that_it_lists() {
    let (user, site) = (User::new(), Site::start());
    let (repository, _) = farm(&site);
    let files = [
        ("install/kustomization.yaml", "resources: [../crds]\npatches: [{path: patch.yaml}]\n"),
        ("crds/kustomization.yaml", "resources: [barn.yaml]\n"),
        ("crds/unlisted.yaml", &crd(&["door"])),
    ];
    repository.release("v3.0.0", &files);
    let at = |path: &str, tag: &str| format!("git::{}//{path}?ref={tag}", repository.file_url);
    let ran = user.diff(&at("crds", "v1.0.0"), &at("install", "v3.0.0"));
    ran.assert_breaks(&["spec.door"]);
    assert!(ran.stdout.contains("The patches of the fetched kustomization were not applied"), "{ran:?}");
}
