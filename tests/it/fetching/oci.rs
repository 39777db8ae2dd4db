//! OCI registries. A site plays the parts that `docker-registry` cannot: the token service, and pages of tags.

use std::fs;

use serde_json::json;

use super::{crd, lanterns};
use crate::upstreams::{Chart, LOGIN, Layer, Registry, Reply, Site, User, digest, tar_gz};

const REPOSITORY: &str = "charts/lantern";

fn filled() -> Registry {
    let registry = Registry::start();
    lanterns().iter().for_each(|chart| _ = registry.push_chart(chart));
    registry
}

fn lantern(host: &str, tag: &str) -> String {
    format!("oci://{host}/{REPOSITORY}:{tag}")
}

fn save_login(user: &User, file: &str, host: &str) {
    user.write(file, json!({"auths": {host: {"auth": LOGIN}}}).to_string());
}

#[test]
#[ignore = "needs docker-registry"]
fn charts_are_fetched_by_tag_or_digest() {
    let (user, registry) = (User::new(), filled());
    let at = |tag: &str| lantern(&registry.host, tag);
    user.diff(&at("1.0.0"), &at("latest")).assert_breaks(&["glow"]);
    let built = registry.push_chart(&Chart::new("lantern", "1.0.1+b7", &["glow"]));
    user.diff(&at("1.0.0"), &at("1.0.1+b7")).assert_breaks(&["wick"]);
    user.diff(&at("1.0.0"), &at(&format!("2.0.0@{built}"))).assert_breaks(&["wick"]);
    user.lint(&at("9.0.0")).assert_could_not_check("it has no tag 9.0.0");
    user.lint(&format!("oci://{}/torch", registry.host)).assert_could_not_check("404 Not Found");
}

#[test]
#[ignore = "needs docker-registry"]
fn a_second_run_needs_nothing_that_has_a_digest_and_sees_a_tag_move() {
    let (user, registry) = (User::new(), filled());
    let at = |tag: &str| lantern(&registry.host, tag);
    let pinned = registry.push_chart(&lanterns()[0]);
    let (old, new) = (at(&format!("1.0.0@{pinned}")), at("2.0.0"));
    user.diff(&old, &new).assert_breaks(&["glow"]);

    let archives = lanterns().map(|chart| digest(&chart.archive));
    archives.iter().chain([&pinned]).for_each(|digest| fs::remove_file(registry.file_of(digest)).unwrap());
    user.diff(&old, &new).assert_breaks(&["glow"]);

    registry.push_chart(&Chart::new("lantern", "2.0.0", &["glow"]));
    user.diff(&old, &new).assert_breaks(&["wick"]);
}

#[test]
#[ignore = "needs docker-registry"]
fn content_with_the_wrong_digest_is_refused() {
    let (user, registry, charts) = (User::new(), filled(), lanterns());
    fs::write(registry.file_of(&digest(&charts[0].archive)), &charts[2].archive).unwrap();
    let expected = format!("and should have {}", digest(&charts[0].archive));
    user.lint(&lantern(&registry.host, "1.0.0")).assert_could_not_check(&expected);

    let [pinned, other] = [1, 2].map(|index| registry.push_chart(&charts[index]));
    fs::copy(registry.file_of(&other), registry.file_of(&pinned)).unwrap();
    for version in ["1.10.0".to_owned(), format!("1.10.0@{pinned}")] {
        user.lint(&lantern(&registry.host, &version))
            .assert_could_not_check(&format!("should have {pinned}"));
    }
}

#[test]
#[ignore = "needs docker-registry"]
fn a_token_is_asked_for_with_or_without_a_login() {
    let (user, issuer, open) = (User::new(), Site::start(), filled());
    let realm = issuer.put("/token", json!({"token": open.token(REPOSITORY)}).to_string());
    let registry = open.behind_tokens(&realm);
    let asked = "200 /token?service=registry&scope=repository%3Acharts%2Flantern%3Apull";
    user.lint(&lantern(&registry.host, "latest")).assert_passed();
    assert_eq!(issuer.take_log(), [asked]);
    // An issuer gives a token to anybody, and the registry finds that it is not enough.
    user.lint(&format!("oci://{}/private:1.0.0", registry.host)).assert_could_not_check("401 Unauthorized");

    issuer.require(&format!("Basic {LOGIN}"));
    user.lint(&lantern(&registry.host, "1.0.0")).assert_could_not_check("the registry gives no token");
    save_login(&user, ".docker/config.json", &registry.host);
    user.lint(&lantern(&registry.host, "1.0.0")).assert_passed();
}

#[test]
#[ignore = "needs docker-registry"]
fn the_logins_of_helm_and_docker_are_used_for_their_own_host() {
    let open = filled();
    let registry = open.behind_password();
    let lint = |user: &User| user.lint(&lantern(&registry.host, "1.0.0"));

    let mut user = User::new();
    save_login(&user, ".docker/config.json", &open.host);
    lint(&user).assert_could_not_check("401 Unauthorized; it takes credentials");
    user.set("HELM_REGISTRY_CONFIG", "logins.json");
    save_login(&user, "logins.json", &registry.host);
    lint(&user).assert_passed();

    let user = User::new();
    user.write(".docker/config.json", json!({"credHelpers": {&registry.host: "vault"}}).to_string());
    user.install(
        "docker-credential-vault",
        r#"cat > /dev/null; echo '{"Username": "ada", "Secret": "sesame"}'"#,
    );
    lint(&user).assert_passed();
}

#[test]
#[ignore = "needs docker-registry"]
fn a_certificate_is_trusted_where_docker_would() {
    let (user, registry) = (User::new(), filled().behind_tls());
    let name = lantern(&registry.host, "1.0.0");
    user.lint(&name).assert_could_not_check("certificate");
    user.write(
        &format!(".docker/certs.d/{}/ca.crt", registry.host),
        fs::read(registry.certificate()).unwrap(),
    );
    user.lint(&name).assert_passed();
}

#[test]
#[ignore = "needs docker-registry"]
fn of_a_crossplane_package_only_the_definitions_are_fetched() {
    let (user, registry) = (User::new(), Registry::start());
    let package = |fields| {
        let meta = "apiVersion: meta.pkg.crossplane.io/v1\nkind: Provider\nmetadata:\n  name: farm\n";
        tar_gz(&[("package.yaml", &format!("{meta}---\n{}", crd(fields)))])
    };
    let (old, new, controller) = (package(&["door", "roof"]), package(&["roof"]), tar_gz(&[("bin/run", "")]));
    let layer = |content, annotations| Layer {
        media_type: "application/vnd.oci.image.layer.v1.tar+gzip",
        content,
        annotations,
    };
    let base = json!({"io.crossplane.xpkg": "base"});
    registry.push_image("acme/farm", "v1.0.0", &[layer(&old, base), layer(&controller, json!({}))]);
    registry.push_image("acme/farm", "v2.0.0", &[layer(&old, json!({})), layer(&new, json!({}))]);
    registry.push_image("acme/farm", "bare", &[layer(&controller, json!({}))]);
    let at = |tag| format!("{}/acme/farm:{tag}", registry.host);

    User::new()
        .lint(&at("bare"))
        .assert_could_not_check("it is not a chart, a Crossplane package or a module");
    fs::remove_file(registry.file_of(&digest(&controller))).unwrap();
    user.diff(&at("v1.0.0"), &at("v2.0.0")).assert_breaks(&["spec.door"]);
}

/// Lays a chart out as the paths of a registry. The result is the path of its archive.
fn serve(site: &Site, chart: &Chart) -> String {
    let layer = json!({"mediaType": "application/tar+gzip", "digest": digest(&chart.archive)});
    site.put(
        &format!("/v2/{REPOSITORY}/manifests/{}", chart.version),
        json!({"layers": [layer]}).to_string(),
    );
    let path = format!("/v2/{REPOSITORY}/blobs/{}", digest(&chart.archive));
    site.put(&path, &chart.archive);
    path
}

#[test]
fn every_page_of_tags_is_read() {
    let (user, site) = (User::new(), Site::start());
    lanterns().iter().for_each(|chart| _ = serve(&site, chart));
    let list = format!("/v2/{REPOSITORY}/tags/list");
    let page = |tags| Reply::ok(json!({"tags": tags}).to_string());
    let full: Vec<String> = (1..=1000).map(|number| format!("1.{number}.0")).collect();

    // A short page with a link, a full one without, and the last.
    let link = format!("<{list}?page=2>; rel=\"next\"");
    site.always(&format!("{list}?n=1000"), page(json!(["1.0.0", "sha256-00.sig"])).with("link", &link));
    site.always(&format!("{list}?page=2"), page(json!(full)));
    site.always(&format!("{list}?n=1000&last=1.1000.0"), page(json!(["2.0.0", "3", "3.0.0-rc.1"])));
    user.diff(&lantern(&site.host, "1.0.0"), &lantern(&site.host, "latest")).assert_breaks(&["glow"]);

    site.always(&format!("{list}?page=2"), page(json!(null)).with("link", &link));
    user.lint(&lantern(&site.host, "latest")).assert_could_not_check("more than 500 pages");
}

#[test]
fn a_login_does_not_reach_the_storage_that_a_registry_redirects_to() {
    let (user, site, storage) = (User::new(), Site::start(), Site::start());
    let [chart, ..] = lanterns();
    site.always(&serve(&site, &chart), Reply::redirect(&storage.put("/signed", &chart.archive)));
    site.require(&format!("Basic {LOGIN}"));
    save_login(&user, ".docker/config.json", &site.host);

    let challenge = format!("Bearer realm=\"{}/token\"", storage.url);
    storage.once("/signed", Reply::status(401).with("www-authenticate", &challenge));
    user.lint(&lantern(&site.host, "1.0.0")).assert_could_not_check("/signed answered 401");
    user.lint(&lantern(&site.host, "1.0.0")).assert_passed();
    assert_eq!(storage.take_log(), ["200 /signed", "401 /signed"]);
}
