//! Debian's `docker-registry`, which is the reference implementation of an OCI registry.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use reqwest::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use reqwest::{Method, Url};
use serde_json::{Value, json};
use tempfile::{NamedTempFile, TempDir};

use super::{Chart, digest};
use crate::support::{client, run};

const MANIFEST: &str = "application/vnd.oci.image.manifest.v1+json";
const INDEX: &str = "application/vnd.oci.image.index.v1+json";
const SERVICE: &str = "registry";
/// The login of `LOGIN`, hashed with bcrypt.
const HTPASSWD: &str = "ada:$2b$04$ghIZosr04atusrYpVeRIvuJ63j0JHEmVeIxTtBDbr0zOWdfWTKc3W\n";

pub struct Registry {
    pub host: String,
    dir: Arc<TempDir>,
    process: Child,
    log: NamedTempFile,
}

pub struct Layer<'l> {
    pub media_type: &'l str,
    pub content: &'l [u8],
    pub annotations: Value,
}

impl Registry {
    /// Anybody may push and pull.
    pub fn start() -> Self {
        Self::spawn(Arc::new(tempfile::tempdir().unwrap()), json!({}), json!({}))
    }

    /// Another registry with the same content, which takes the login of `LOGIN`.
    pub fn behind_password(&self) -> Self {
        let path = self.dir.path().join("htpasswd");
        fs::write(&path, HTPASSWD).unwrap();
        Self::spawn(self.dir.clone(), json!({"htpasswd": {"realm": SERVICE, "path": path}}), json!({}))
    }

    /// Another registry with the same content, which sends clients to `realm` for one of its `token`s.
    pub fn behind_tokens(&self, realm: &str) -> Self {
        let token = json!({"realm": realm, "service": SERVICE, "issuer": SERVICE, "rootcertbundle": self.certificate()});
        Self::spawn(self.dir.clone(), json!({"token": token}), json!({}))
    }

    /// Another registry with the same content, which shows its `certificate`.
    pub fn behind_tls(&self) -> Self {
        let tls = json!({"certificate": self.certificate(), "key": self.dir.path().join("key.pem")});
        Self::spawn(self.dir.clone(), json!({}), tls)
    }

    fn spawn(dir: Arc<TempDir>, auth: Value, tls: Value) -> Self {
        let (settings, log) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let storage = json!({"filesystem": {"rootdirectory": dir.path()}});
        let http = json!({"addr": "127.0.0.1:0", "tls": tls});
        fs::write(&settings, format!("version: 0.1\nstorage: {storage}\nhttp: {http}\nauth: {auth}\n"))
            .unwrap();
        let output = File::create(&log).unwrap();
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(settings.path()).stdout(output.try_clone().unwrap()).stderr(output);
        let process = command.spawn().expect("this test needs docker-registry");
        let mut registry = Self { host: String::new(), dir, process, log };
        while registry.host.is_empty() {
            thread::sleep(Duration::from_millis(10));
            let (has_ended, log) = (registry.process.try_wait().unwrap().is_some(), registry.log());
            assert!(!has_ended, "the registry did not start: {log}");
            let address = log.split_once("listening on ").and_then(|(_, rest)| rest.split_once(['"', ',']));
            registry.host = address.unwrap_or_default().0.to_owned();
        }
        registry
    }

    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// The file of a self-signed certificate for 127.0.0.1.
    pub fn certificate(&self) -> PathBuf {
        let make = "[ -f key.pem ] || openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem \
            -subj /CN=registry -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
        shell(self.dir.path(), make, &[]);
        self.dir.path().join("certificate.pem")
    }

    /// A signed token that lets its bearer pull from one repository.
    pub fn token(&self, repository: &str) -> String {
        let pem = fs::read_to_string(self.certificate()).unwrap();
        let certificate: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        let header = json!({"typ": "JWT", "alg": "RS256", "x5c": [certificate]});
        let access = json!([{"type": "repository", "name": repository, "actions": ["pull"]}]);
        let claims = json!({"iss": SERVICE, "aud": SERVICE, "exp": u32::MAX, "access": access});
        let sign = r#"encode() { openssl base64 -A | tr +/ -_ | tr -d =; }
            signed=$(printf %s "$1" | encode).$(printf %s "$2" | encode)
            printf %s "$signed.$(printf %s "$signed" | openssl dgst -sha256 -sign key.pem | encode)""#;
        shell(self.dir.path(), sign, &[header.to_string(), claims.to_string()])
    }

    /// Where it keeps the content with this digest.
    pub fn file_of(&self, digest: &str) -> PathBuf {
        let hex = digest.strip_prefix("sha256:").unwrap();
        self.dir.path().join(format!("docker/registry/v2/blobs/sha256/{}/{hex}/data", &hex[..2]))
    }

    /// Pushes it to `charts/NAME`, as Helm does. The result is the digest of its manifest.
    pub fn push_chart(&self, Chart { name, version, archive }: &Chart) -> String {
        let layer = |media_type, content| Layer { media_type, content, annotations: json!({}) };
        let layers = [
            layer("application/vnd.cncf.helm.chart.provenance.v1.prov", b"unsigned"),
            layer("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive),
        ];
        let (repository, tag) = (format!("charts/{name}"), version.replace('+', "_"));
        digest(&self.push(&repository, &tag, "application/vnd.cncf.helm.config.v1+json", &layers))
    }

    /// Pushes an image, under an index whose first entry is an empty image for another platform.
    pub fn push_image(&self, repository: &str, tag: &str, layers: &[Layer]) {
        let entry = |architecture, layers| {
            let manifest =
                self.push(repository, architecture, "application/vnd.oci.image.config.v1+json", layers);
            let platform = json!({"os": "linux", "architecture": architecture});
            json!({"mediaType": MANIFEST, "digest": digest(&manifest), "size": manifest.len(), "platform": platform})
        };
        let entries = [entry("arm64", &[][..]), entry("amd64", layers)];
        let index = json!({"schemaVersion": 2, "mediaType": INDEX, "manifests": entries});
        send(Method::PUT, self.url(repository, &format!("manifests/{tag}")), INDEX, index.to_string().into());
    }

    /// The result is the manifest.
    fn push(&self, repository: &str, tag: &str, config_type: &str, layers: &[Layer]) -> Vec<u8> {
        let upload = |Layer { media_type, content, annotations }: &Layer| {
            const BYTES: &str = "application/octet-stream";
            let uploads = self.url(repository, "blobs/uploads/");
            let started = send(Method::POST, uploads.clone(), BYTES, Vec::new());
            let mut url = uploads.join(started[LOCATION].to_str().unwrap()).unwrap();
            url.query_pairs_mut().append_pair("digest", &digest(content));
            send(Method::PUT, url, BYTES, content.to_vec());
            json!({"mediaType": media_type, "digest": digest(content), "size": content.len(), "annotations": annotations})
        };
        let config = upload(&Layer { media_type: config_type, content: b"{}", annotations: json!({}) });
        let layers: Vec<Value> = layers.iter().map(upload).collect();
        let manifest = json!({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": layers});
        let manifest = manifest.to_string().into_bytes();
        send(Method::PUT, self.url(repository, &format!("manifests/{tag}")), MANIFEST, manifest.clone());
        manifest
    }

    fn url(&self, repository: &str, path: &str) -> Url {
        format!("http://{}/v2/{repository}/{path}", self.host).parse().unwrap()
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn shell(dir: &Path, script: &str, arguments: &[String]) -> String {
    let ran = run(Command::new("sh").current_dir(dir).args(["-c", script, "sh"]).args(arguments));
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout
}

/// It has a thread of its own, so that tests with and without a runtime can call it.
fn send(method: Method, url: Url, content_type: &'static str, body: Vec<u8>) -> HeaderMap {
    let exchange = async move {
        let request = client().build().unwrap().request(method, url).header(CONTENT_TYPE, content_type);
        let response = request.body(body).send().await.unwrap();
        assert!(response.status().is_success(), "{:?}", response.text().await);
        response.headers().clone()
    };
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    thread::spawn(move || runtime().block_on(exchange)).join().unwrap()
}
