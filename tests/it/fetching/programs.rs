//! Providers, which the user's own `tofu` or `pulumi` installs.

use std::fs;

use serde_json::json;

use crate::support::dump;
use crate::upstreams::{Repository, Site, User};

fn with_tofu() -> User {
    let user = User::new();
    let (with_door, without) = (dump(&["door", "roof"]), dump(&["roof"]));
    user.install_tofu(&[("1.0.0", &with_door), ("1.1.0", &with_door), ("2.0.0", &without)]);
    user
}

#[test]
#[ignore = "needs TOFU and PROVIDER_MIRROR"]
fn opentofu_installs_from_the_users_mirror() {
    let mut user = User::new();
    user.use_real_tofu();
    let ran = user.diff("hashicorp/random@2.3.0", "hashicorp/random@latest");
    ran.assert_breaks(&["b64"]);
    assert!(ran.stdout.contains("it is installed from a mirror, which names no source"), "{ran:?}");
    user.lint("provider:random@9.0.0").assert_could_not_check("init` failed");
    assert_eq!(user.proxy.take_log(), [""; 0]);
}

#[test]
fn a_provider_is_installed_once() {
    let user = with_tofu();
    for _ in 0..2 {
        user.diff("acme/farm@1.0.0", "provider:acme/farm@v2.0.0").assert_breaks(&["door"]);
    }
    user.lint("registry.opentofu.org/acme/farm@1.0.0").assert_passed();
    assert_eq!(fs::read_to_string(user.path("tofu.log")).unwrap().matches("init").count(), 2);

    user.lint("acme/farm@3.0.0").assert_could_not_check("no release matches 3.0.0");
    user.lint("provider:acme/farm@1.0.0, > 0").assert_could_not_check("is not an exact version");
    user.run(&["lint", "acme/farm@1.1.0", "--terraform", "absent"])
        .assert_could_not_check("absent was not found");
}

#[test]
fn a_second_comparison_gives_the_same_report_and_heeds_its_own_flags() {
    let user = with_tofu();
    let diff = |from: &str, to: &str, flags: &[&str]| {
        let ran = user.run(&[&["diff", from, to, "--output=json", "--no-provider-source"], flags].concat());
        (ran.code, ran.json())
    };
    let first = diff("acme/farm@1.0.0", "acme/farm@2.0.0", &[]);
    assert_eq!(first.0, 1);
    assert_eq!(diff("acme/farm@1.0.0", "acme/farm@2.0.0", &[]), first);
    assert_eq!(diff("acme/farm@1.0.0", "acme/farm@2.0.0", &["--severity=info"]).1["findings"], json!([]));
    assert_eq!(diff("acme/farm@2.0.0", "acme/farm@1.0.0", &[]).0, 0);
    assert_eq!(diff("acme/farm@1.0.0", "acme/farm@1.1.0", &[]).0, 0);
}

#[test]
fn a_local_build_is_not_taken_for_a_release() {
    let user = with_tofu();
    user.write(".terraformrc", r#"provider_installation { dev_overrides { "acme/farm" = "bin" } }"#);
    user.lint("acme/farm@1.0.0").assert_could_not_check("dev_overrides");
    user.lint("acme/orchard@1.0.0").assert_passed();
}

#[test]
fn versions_are_pooled_from_the_mirrors_that_match() {
    let (user, mirror) = (with_tofu(), Site::start());
    mirror.put("/registry.opentofu.org/acme/farm/index.json", json!({"versions": {"1.1.0": {}}}).to_string());
    user.write("mirror/registry.opentofu.org/acme/farm/terraform-provider-farm_2.0.0_linux_amd64.zip", "");
    let settings = format!(
        r#"credentials "{}" {{ token = "sesame" }}
        provider_installation {{
          network_mirror {{ url = "{}/" }}
          filesystem_mirror {{ path = "mirror" }}
          direct {{ exclude = ["acme/*"] }}
        }}"#,
        mirror.host, mirror.url
    );
    user.write(".terraformrc", settings);
    let path = user.run(&["upgrade-path", "acme/farm@1.0.0", "--output", "json"]).json();
    assert_eq!(
        (&path["highest_safe"]["version"], &path["first_breaking"]["version"]),
        (&json!("1.1.0"), &json!("2.0.0"))
    );
    assert_eq!(mirror.take_log(), ["200 /registry.opentofu.org/acme/farm/index.json Bearer sesame"]);
    assert_eq!(user.proxy.take_log(), [""; 0]);
}

fn package(inputs: &[&str]) -> String {
    let inputs: serde_json::Map<_, _> =
        inputs.iter().map(|&name| (name.into(), json!({"type": "string"}))).collect();
    json!({"name": "farm", "resources": {"farm:index:Barn": {"inputProperties": inputs}}}).to_string()
}

#[test]
fn a_pulumi_schema_comes_from_pulumi_or_else_from_the_release() {
    let (mut user, site) = (User::new(), Site::start());
    user.write("farm@1.0.0", package(&["door", "roof"]));
    // It fails after it has printed the schema, as it does when that refers to another plugin.
    user.install("pulumi", r#"echo "$@" >> "$HOME/pulumi.log"; cat "$HOME/$3"; exit 1"#);
    user.set("SCHEMAGATE_PULUMI_SCHEMAS", &format!("{}/{{publisher}}/{{name}}/{{version}}.json", site.url));
    site.put("/acme/farm/2.0.0.json", package(&["roof"]));
    let repository = Repository::new(&site, "acme/pulumi-farm");
    ["v2.0.0", "sdk/v3.0.0"].iter().for_each(|tag| _ = repository.release(tag, &[]));
    user.write(
        ".gitconfig",
        format!("[url \"{}\"]\ninsteadOf = https://github.com/acme/pulumi-farm\n", repository.file_url),
    );

    for _ in 0..2 {
        user.diff("@pulumi/farm@1.0.0", "pulumi:acme/farm@latest").assert_breaks(&["door"]);
    }
    assert_eq!(site.take_log(), ["200 /acme/farm/2.0.0.json"]);
    let log = fs::read_to_string(user.path("pulumi.log")).unwrap();
    let mut calls: Vec<&str> = log.lines().collect();
    calls.sort_unstable();
    let third_party = "package get-schema farm@2.0.0 --server github://api.github.com/acme";
    assert_eq!(calls, ["package get-schema farm@1.0.0", third_party]);
    user.lint("pulumi:farm@3.0.0").assert_could_not_check("the release gives no schema");
}
