//! A provider's Go source, from the repository that its registry names.

use serde_json::json;

use crate::support::{Ran, column, example};
use crate::upstreams::{Repository, Site, User};

/// What only the source shows of the upgrade.
const FROM_SOURCE: [&str; 3] = ["enum-narrowed", "became-immutable", "default-changed"];
const DESCRIPTION: &str = "/providers/acme/orchard";

/// Both releases have the same dump, and vendor this Go file.
fn setting(vendored: &str) -> (User, Site) {
    let (user, site) = (User::new(), Site::start());
    let dump = example("provider-source/orchard.json");
    user.install_tofu(&[("1.0.0", &dump), ("2.0.0", &dump)]);
    user.write(".terraformrc", "provider_installation { direct {} }");
    let repository = Repository::new(&site, "orchard");
    for (tag, side) in [("v1.0.0", "old"), ("v2.0.0", "new")] {
        let [manifest, code] =
            ["go.mod", "main.go"].map(|name| example(&format!("provider-source/{side}/{name}")));
        repository
            .release(tag, &[("go.mod", &manifest), ("main.go", &code), ("vendor/cloud/api.go", vendored)]);
    }
    site.offer_services();
    site.put(DESCRIPTION, json!({"source": repository.url}).to_string());
    (user, site)
}

fn upgrade(user: &User, site: &Site) -> Ran {
    user.diff(&format!("{}/acme/orchard@1.0.0", site.host), &format!("{}/acme/orchard@2.0.0", site.host))
}

#[test]
fn the_source_is_fetched_and_read_once() {
    let (user, site) = setting("package cloud\n");
    assert_eq!(column(&upgrade(&user, &site).json()["findings"], "rule"), FROM_SOURCE);
    site.take_log();
    assert_eq!(column(&upgrade(&user, &site).json()["findings"], "rule"), FROM_SOURCE);
    assert_eq!(site.take_log(), [""; 0]);
}

#[test]
fn vendored_packages_are_left_out_if_they_are_too_large() {
    let (mut user, site) = setting(&"\n".repeat(2 << 20));
    user.set("SCHEMAGATE_MAX_FILE_MIB", "1");
    assert_eq!(column(&upgrade(&user, &site).json()["findings"], "rule"), FROM_SOURCE);
}

#[test]
fn without_the_source_the_check_goes_on_and_says_so() {
    let (mut user, site) = setting("package cloud\n");
    site.put(DESCRIPTION, "{}");
    let ran = upgrade(&user, &site);
    assert!(ran.code == 0 && ran.stdout.contains("was not read: the registry names no source"), "{ran:?}");

    site.take_log();
    user.set("SCHEMAGATE_NO_PROVIDER_SOURCE", "true");
    upgrade(&user, &site).assert_passed();
    assert_eq!(site.take_log(), [""; 0]);
}
