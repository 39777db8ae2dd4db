use super::*;

/// The kind of origin and the pin as they are shown, or the error.
fn shown(pin: Result<Pin>) -> String {
    match pin {
        Ok(pin) => format!("{} {pin}", format!("{:?}", pin.origin).split([' ', '(']).next().unwrap()),
        Err(error) => error.to_string(),
    }
}

#[track_caller]
fn check(read: fn(&str) -> Result<Pin>, table: &str) {
    for line in table.trim().lines() {
        let (text, expected) = line.trim().split_once(" => ").unwrap();
        assert_eq!(shown(read(text)), expected, "{text}");
    }
}

#[test]
fn module_sources_are_read_as_terraform_reads_them() {
    check(
        Pin::module,
        "acme/barn/aws => Module acme/barn/aws
        Reg.Example:8443/acme/barn/aws//modules/./loft => Module reg.example:8443/acme/barn/aws//modules/loft
        tfr:///acme/barn/aws?version=1.2.0 => Module acme/barn/aws@1.2.0
        tfr://reg.example/acme/barn/aws//loft?version=1.2.0 => Module reg.example/acme/barn/aws//loft@1.2.0
        github.com/acme/barn/loft?ref=v1+b2 => Git git::https://github.com/acme/barn.git//loft?ref=v1+b2
        git@git.example:acme/barn.git//loft?depth=1&ref=v1 => Git git::ssh://git.example/acme/barn.git//loft?ref=v1
        git::https://me:secret@git.example/a/b/c => Git git::https://git.example/a/b/c
        git::file:///srv/barn//loft?ref=v1 => Git git::file:///srv/barn//loft?ref=v1
        https://files.example/barn.zip//loft?signature=secret => Download https://files.example/barn.zip//loft
        https://files.example/barn//*?archive=tar.gz => Download https://files.example/barn//*
        https://files.example/barn => Signpost https://files.example/barn
        oci://reg.example/barn//loft?tag=v1 => Oci oci://reg.example/barn//loft@v1
        ../barn => it is a local path
        s3::https://s3.example/barn.zip => sources of the kind `s3` cannot be fetched",
    );
}

#[test]
fn no_part_is_an_option_or_a_program_or_leaves_its_place() {
    check(
        Pin::module,
        "git::ext::sh -c id => sources of the kind `ext` cannot be fetched
        git::--upload-pack=id => it is a local path
        git::/srv/barn => it is a local path
        git::ssh://-oProxyCommand=id/barn => it is not a URL
        git::ssh://%2DoProxyCommand=id@git.example/barn => it is not a URL
        git::https://git.example/barn//../other => it is not a path that stays within its package
        acme/-barn/aws => it is not a name of letters, digits, `.`, `_` and `-`
        reg.example/../barn/aws => it is not a name of letters, digits, `.`, `_` and `-`",
    );
}

#[test]
fn remote_resources_are_read_as_kustomize_reads_them() {
    check(
        Pin::resource,
        "https://files.example/v1/crds.yaml => Download https://files.example/v1/crds.yaml
        github.com/acme/barn/config/crd?ref=v1 => Git git::https://github.com/acme/barn.git//config/crd?ref=v1
        https://git.example/acme/barn/crd?version=v1 => Git git::https://git.example/acme/barn//crd?ref=v1
        https://git.example/a/b/c.git/crd.yaml?ref=v1 => Git git::https://git.example/a/b/c.git//crd.yaml?ref=v1
        git@git.example:acme/barn/crd => Git git::ssh://git.example/acme/barn//crd
        base/crds.yaml => it is a local path",
    );
}

#[test]
fn each_ecosystem_has_its_spelling() {
    check(
        |text| Pin::named(text).unwrap(),
        "provider:acme/farm@1.0.0 => Provider acme/farm@1.0.0
        registry.terraform.io/acme/farm@latest => Provider registry.terraform.io/acme/farm@latest
        acme/barn/aws//loft@1.0.0 => Module acme/barn/aws//loft@1.0.0
        helm:acme/lantern@1.0.0 => Chart acme/lantern@1.0.0
        https://me:secret@charts.example/stable/lantern@1.0.0 => Chart https://charts.example/stable/lantern@1.0.0
        oci://localhost:5000/lantern:1.0.0@sha256:00 => Oci oci://localhost:5000/lantern@1.0.0@sha256:00
        oci://reg.example/lantern@1.0.0 => Oci oci://reg.example/lantern@1.0.0
        xpkg.example/acme/provider-farm:v1.0.0 => Oci oci://xpkg.example/acme/provider-farm@v1.0.0
        github.com/acme/barn//crd@v1 => Git git::https://github.com/acme/barn.git//crd?ref=v1
        git::https://git.example/a/b/c?ref=v1 => Git git::https://git.example/a/b/c?ref=v1
        https://files.example/farm@1.0.0.json => Download https://files.example/farm@1.0.0.json
        @pulumi/farm@1.0.0 => Pulumi pulumi:farm@1.0.0
        pulumi:acme/farm@1.0.0 => Pulumi pulumi:acme/farm@1.0.0",
    );
}

#[test]
fn paths_and_references_are_no_names() {
    for text in [
        "acme/farm@1.0.0",
        "a/b/c.json",
        "a/b/farm@1.0.json",
        "./a/b@1",
        "/a/b@1",
        "C:\\a/b:c",
        "a.b/c/d",
        "",
    ] {
        assert_eq!(Pin::named(text), None, "{text}");
    }
}

#[test]
fn subjects_keep_origins_apart() {
    let subject = |text| Pin::named(text).unwrap().unwrap().origin.subject();
    assert_eq!(subject("registry.opentofu.org/acme/farm@1").unwrap(), "acme/farm");
    assert_eq!(subject("acme/barn/aws//modules/loft@1").unwrap(), "acme/barn.aws.modules.loft");
    assert_eq!(subject("oci://reg.example:5000/charts/lantern").unwrap(), "reg.example-5000/charts.lantern");
    assert_eq!(subject("https://files.example/crds.yaml"), None);
}
