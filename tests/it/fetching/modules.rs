//! Terraform modules: the registry protocol, and the sources that it leads to.

use serde_json::json;

use super::web::zip;
use crate::upstreams::{Reply, Repository, Site, User, tar_gz};

const MODULE: &str = "acme/barn/local";

fn code(variables: &[&str]) -> String {
    variables.iter().map(|name| format!("variable \"{name}\" {{ default = null }}\n")).collect()
}

/// A registry whose second release of the module drops the variable `door`. The result has the module's address.
fn registry() -> (Site, String) {
    let site = Site::start();
    site.put("/files/1.zip", zip(&[("main.tf", &code(&["door", "roof"]))]));
    site.put("/files/2", tar_gz(&[("barn-2/main.tf", &code(&["roof"]))]));
    let sources = [("2.0.0", "/files/2//*?archive=tar.gz"), ("1.0.0", "../../../../../files/1.zip")];
    let address = site.release_module(MODULE, &sources);
    (site, address)
}

#[test]
fn a_release_is_fetched_once() {
    let (user, (site, address)) = (User::new(), registry());
    let at = |version: &str| format!("{address}@{version}");
    user.diff(&at("1.0.0"), &at("latest")).assert_breaks(&["door"]);
    site.take_log();
    user.diff(&at("1.0.0"), &at("v2.0.0")).assert_breaks(&["door"]);
    assert_eq!(site.take_log(), [""; 0]);
    user.lint(&at("3.0.0")).assert_could_not_check("the registry has no such module or version");
    user.lint(&format!("{}/acme/shed/local@latest", site.host)).assert_could_not_check("404 Not Found");
}

#[test]
fn a_module_in_git_brings_the_folders_that_it_calls() {
    let (user, site) = (User::new(), Site::start());
    let repository = Repository::new(&site, "barn");
    let call = "module \"walls\" {\n  source = \"../walls\"\n}\n";
    let resource = |name: &str| format!("resource \"terraform_data\" \"{name}\" {{}}\n");
    let first = [
        ("main.tf", &*code(&["door"])),
        ("modules/loft/main.tf", call),
        ("modules/walls/main.tf", &resource("north")),
    ];
    repository.release("v1.0.0", &first);
    repository
        .release("v2.0.0", &[("main.tf", &code(&["roof"])), ("modules/walls/main.tf", &resource("south"))]);
    let source = |tag: &str| format!("git::{}?ref={tag}", repository.url);
    let address = site.release_module(MODULE, &[("1.0.0", &source("v1.0.0")), ("2.0.0", &source("v2.0.0"))]);

    user.diff(&source("v1.0.0"), &format!("{address}@2.0.0")).assert_breaks(&["door"]);
    let loft =
        user.diff(&format!("{address}//modules/loft@1.0.0"), &format!("{address}//modules/loft@2.0.0"));
    assert!(loft.code == 1 && loft.stdout.contains("module.walls.terraform_data.north"), "{loft:?}");
}

#[test]
fn a_location_may_be_in_the_body_and_lead_on_to_another() {
    let (user, (site, address)) = (User::new(), registry());
    let located = Reply::ok(json!({"location": "/signpost"}).to_string());
    site.always(&format!("/modules/{MODULE}/v1.1.0/download"), located);
    site.put("/signpost", r#"<html><meta name="terraform-get" content="./files/1.zip"></html>"#);
    user.diff(&format!("{address}@1.1.0"), &format!("{address}@2.0.0")).assert_breaks(&["door"]);
}

#[test]
fn a_registry_cannot_name_a_place_on_this_machine() {
    let (user, site) = (User::new(), Site::start());
    let repository = Repository::new(&site, "barn");
    repository.release("v1.0.0", &[("main.tf", &code(&["door"]))]);
    let address = site.release_module(MODULE, &[("1.0.0", &format!("git::{}", repository.file_url))]);
    user.lint(&format!("{address}@1.0.0")).assert_could_not_check("it is a local path");
}

#[test]
fn a_token_reaches_the_package_only_if_the_registry_asks_for_that() {
    let (mut user, (site, address), storage) = (User::new(), registry(), Site::start());
    let location = storage.put("/barn.zip", zip(&[("main.tf", &code(&["door"]))]));
    site.require("Bearer sesame");
    user.lint(&format!("{address}@1.0.0")).assert_could_not_check("401 Unauthorized; it takes credentials");

    user.set(&format!("TF_TOKEN_{}", site.host.replace('.', "_")), "sesame");
    for (version, asks, sent) in
        [("3.0.0", None, ""), ("3.0.1", Some(false), ""), ("3.0.2", Some(true), " Bearer sesame")]
    {
        let located = json!({"location": location, "use_registry_credentials": asks});
        site.always(&format!("/modules/{MODULE}/{version}/download"), Reply::ok(located.to_string()));
        user.lint(&format!("{address}@{version}")).assert_passed();
        assert_eq!(storage.take_log(), [format!("200 /barn.zip{sent}")]);
    }
}

#[test]
fn a_token_comes_from_a_login_or_a_helper() {
    let (site, storage) = (Site::start(), Site::start());
    let location = storage.put("/barn.zip", zip(&[("main.tf", &code(&["door"]))]));
    let name = site.release_module(MODULE, &[("1.0.0", &location)]) + "@latest";
    site.require("Bearer sesame");

    let user = User::new();
    let saved = json!({"credentials": {&site.host: {"token": "sesame"}}});
    user.write(".terraform.d/credentials.tfrc.json", saved.to_string());
    user.lint(&name).assert_passed();

    let user = User::new();
    user.write(".terraformrc", r#"credentials_helper "vault" { args = ["sesame"] }"#);
    user.write_script(".terraform.d/plugins/terraform-credentials-vault", r#"echo "{\"token\": \"$1\"}""#);
    user.lint(&name).assert_passed();
    assert_eq!(storage.take_log(), ["200 /barn.zip"; 2]);
}
