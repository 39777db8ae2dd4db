//! Places where versions are released, all on loopback, and a user who fetches from them.

mod registry;
mod repository;
mod site;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub use self::registry::{Layer, Registry};
pub use self::repository::Repository;
pub use self::site::{Reply, Site};
use crate::support::{Ran, run, schemagate};

/// The name and the text of each file.
pub type Files<'f> = [(&'f str, &'f str)];

/// The one login that upstreams know, `ada:sesame`, as Basic authentication writes it.
pub const LOGIN: &str = "YWRhOnNlc2FtZQ==";

/// An account with an empty home, an empty cache and no server.
pub struct User {
    home: TempDir,
    /// It gets whatever is meant for a host other than 127.0.0.1, so no request leaves the machine.
    pub proxy: Site,
    variables: Vec<(String, String)>,
}

impl User {
    pub fn new() -> Self {
        let user = Self { home: tempfile::tempdir().unwrap(), proxy: Site::start(), variables: Vec::new() };
        user.write(".terraformrc", "provider_installation {}\n");
        user
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(&self.path(name), content);
    }

    pub fn set(&mut self, variable: &str, value: &str) {
        self.variables.push((variable.to_owned(), value.to_owned()));
    }

    /// Puts a shell script first on the `PATH`.
    pub fn install(&self, program: &str, script: &str) {
        self.write_script(&format!("bin/{program}"), script);
    }

    pub fn write_script(&self, name: &str, script: &str) {
        self.write(name, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A stand-in for `tofu` that has these dumps, each under its version. It logs its calls to `tofu.log`.
    pub fn install_tofu(&self, dumps: &Files) {
        dumps.iter().for_each(|(version, dump)| self.write(&format!("dumps/{version}"), dump));
        let script = r#"version=$(sed 's/.*"= \([^"]*\)".*/\1/' main.tf.json)
            echo "$1 $version" >> "$HOME/tofu.log"
            [ -f "$HOME/dumps/$version" ] || { echo "no release matches $version" >&2; exit 1; }
            [ "$1" = init ] || cat "$HOME/dumps/$version""#;
        self.install("tofu", script);
    }

    /// The real OpenTofu of `TOFU`, with the providers of `PROVIDER_MIRROR`.
    pub fn use_real_tofu(&mut self) {
        let mirror = std::env::var("PROVIDER_MIRROR").expect("PROVIDER_MIRROR is not set");
        self.set("SCHEMAGATE_TERRAFORM", &std::env::var("TOFU").expect("TOFU is not set"));
        let settings = format!("provider_installation {{\n  filesystem_mirror {{ path = {mirror:?} }}\n}}\n");
        self.write(".terraformrc", settings);
    }

    /// The binary, run in the home directory.
    pub fn command(&self) -> Command {
        let mut command = schemagate();
        command.env_clear().current_dir(&self.home).env("HOME", self.home.path());
        command.env("PATH", format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap()));
        command.env("SCHEMAGATE_SERVER", "none").env("SCHEMAGATE_RETRIES", "0");
        command.envs(["http_proxy", "https_proxy"].map(|name| (name, &self.proxy.url)));
        command.env("no_proxy", "127.0.0.1").env("GIT_CONFIG_NOSYSTEM", "1");
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        run(self.command().args(arguments))
    }
}

fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}

pub fn tar_gz(files: &Files) -> Vec<u8> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}

/// A packaged chart.
pub struct Chart {
    pub name: String,
    pub version: String,
    pub archive: Vec<u8>,
}

impl Chart {
    /// Its template reads each of `keys`, which all have a default.
    pub fn new(name: &str, version: &str, keys: &[&str]) -> Self {
        let values: String = keys.iter().map(|key| format!("{key}: plain\n")).collect();
        let reads: String = keys.iter().map(|key| format!("  {key}: {{{{ .Values.{key} }}}}\n")).collect();
        let template = format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n{reads}");
        let archive = tar_gz(&[
            (&format!("{name}/Chart.yaml"), &format!("apiVersion: v2\nname: {name}\nversion: {version}\n")),
            (&format!("{name}/values.yaml"), &values),
            (&format!("{name}/templates/settings.yaml"), &template),
        ]);
        Self { name: name.to_owned(), version: version.to_owned(), archive }
    }
}
