//! What every request goes through: retries, redirects, bounds, proxies and secrets.

use std::fs;
use std::io::{Cursor, Write};

use super::crd;
use crate::upstreams::{LOGIN, Reply, Site, User, digest, tar_gz};

const PATH: &str = "/crds.yaml";

fn setting() -> (User, Site, String) {
    let site = Site::start();
    let url = site.put(PATH, crd(&["door"]));
    (User::new(), site, url)
}

#[test]
fn a_busy_server_is_asked_again_and_a_refusal_is_not() {
    let (mut user, site, url) = setting();
    user.set("SCHEMAGATE_RETRIES", "2");
    let busy = |status| Reply::status(status).with("retry-after", "0");
    site.once(PATH, busy(429));
    site.once(PATH, busy(503));
    user.lint(&url).assert_passed();
    assert_eq!(site.take_log(), ["200 /crds.yaml", "429 /crds.yaml", "503 /crds.yaml"]);

    for (status, cause, requests) in [
        (429, "429 Too Many Requests; try again later", 3),
        (401, "401 Unauthorized", 1),
        (404, "404 Not Found", 1),
    ] {
        site.always(PATH, busy(status));
        user.lint(&url).assert_could_not_check(&format!("{url} answered {cause}"));
        assert_eq!(site.take_log().len(), requests);
    }
}

#[test]
fn a_cut_download_is_repeated_and_never_used() {
    let (user, site, url) = setting();
    let cut = Reply::cut(crd(&["door"]).into());
    site.once(PATH, cut.clone());
    user.lint(&url).assert_could_not_check("the download was cut short");
    user.run(&["lint", &url, "--offline"]).assert_could_not_check("not in the cache");
    site.once(PATH, cut);
    user.run(&["lint", &url, "--retries", "1"]).assert_passed();
    assert_eq!(site.take_log().len(), 3);
}

#[test]
fn a_checksum_is_verified_and_makes_a_url_immutable() {
    let (user, site, url) = setting();
    user.lint(&format!("{url}?checksum={}", digest(b"other")))
        .assert_could_not_check("and should have sha256:");
    let pinned = format!("{url}?checksum={}", digest(crd(&["door"]).as_bytes()));
    user.lint(&pinned).assert_passed();
    user.lint(&pinned).assert_passed();
    assert_eq!(site.take_log(), ["200 /crds.yaml"; 2]);
}

#[test]
fn redirects_are_bounded_and_stay_on_the_web() {
    let (user, site, url) = setting();
    site.always(PATH, Reply::redirect(PATH));
    user.lint(&url).assert_could_not_check("it redirects more than 10 times");
    site.always(PATH, Reply::redirect(&format!("file://{}", site.file(PATH).display())));
    user.lint(&url).assert_could_not_check("which is not HTTPS");
}

#[test]
fn a_login_follows_no_redirect_to_another_host() {
    let ((user, storage, stored), site) = (setting(), Site::start());
    site.always("/first", Reply::redirect("/second"));
    site.always("/second", Reply::redirect(&stored));
    let expected = ["first", "second"].map(|path| format!("307 /{path} Basic {LOGIN}"));

    user.lint(&format!("http://ada:sesame@{}/first", site.host)).assert_passed();
    assert_eq!(site.take_log(), expected);
    user.write(
        ".netrc",
        format!("machine {} login ada password sesame\ndefault login a password b\n", site.host),
    );
    user.lint(&format!("{}/first", site.url)).assert_passed();
    assert_eq!(site.take_log(), expected);
    user.lint(&stored).assert_passed();
    assert_eq!(storage.take_log(), ["200 /crds.yaml"; 3]);
}

#[test]
fn secrets_in_a_url_are_neither_shown_nor_stored() {
    let (user, site, _) = setting();
    for name in ["crds.yaml?key=sesame", "missing.yaml?key=sesame", "charts/lantern@1.0.0", "farm.git?ref=v1"]
    {
        let ran = user.lint(&format!("http://ada:sesame@{}/{name}", site.host));
        assert!(!format!("{ran:?}").contains("sesame"), "{ran:?}");
    }
    let folders = fs::read_dir(user.path(".cache/schemagate/fetched")).unwrap();
    for file in folders.flat_map(|folder| fs::read_dir(folder.unwrap().path()).unwrap()) {
        assert!(!fs::read_to_string(file.unwrap().path()).unwrap().contains("sesame"));
    }
}

#[test]
fn sizes_are_bounded_before_and_after_unpacking() {
    let (user, site, _) = setting();
    let large = " ".repeat(2 << 20);
    let urls = [
        site.put("/large.yaml", &large),
        site.put("/large.tgz", tar_gz(&[("crds/large.yaml", &large)])) + "//crds",
        site.put("/large.zip", zip(&[("large.yaml", &large)])),
    ];
    for url in urls {
        user.run(&["lint", &url, "--max-file-mib", "1"]).assert_could_not_check("1 MiB");
    }
}

#[test]
fn a_folder_of_an_archive_can_be_named() {
    let (user, site, _) = setting();
    let other = crd(&["roof"]);
    let old =
        site.put("/1.zip", zip(&[("farm-1/crds/barn.yaml", &crd(&["door"])), ("farm-1/other.yaml", &other)]));
    let new = site.put("/2.tgz", tar_gz(&[("farm-2/crds/barn.yaml", &other)]));
    user.diff(&format!("{old}//*/crds"), &format!("{new}//farm-2/crds")).assert_breaks(&["spec.door"]);
    user.lint(&format!("{new}//crds")).assert_could_not_check("it has no file or folder `crds`");
}

#[test]
fn a_proxy_is_used() {
    let user = User::new();
    user.proxy.put(PATH, crd(&["door"]));
    user.lint("http://files.invalid/crds.yaml").assert_passed();
    assert_eq!(user.proxy.take_log(), ["200 http://files.invalid/crds.yaml"]);
}

pub fn zip(files: &crate::upstreams::Files) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
