//! A static file server that keeps a log, and can be told to misbehave.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::{fs, io, thread};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::response::Response;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::oneshot;

use super::{Chart, digest, write};

pub struct Site {
    /// With no `/` at its end.
    pub url: String,
    pub host: String,
    shared: Arc<Shared>,
    _alive: oneshot::Sender<()>,
}

struct Shared {
    root: TempDir,
    /// What a path answers in place of its file. A query counts only if the path is given with one.
    fixed: Mutex<BTreeMap<String, Reply>>,
    upcoming: Mutex<BTreeMap<String, VecDeque<Reply>>>,
    authorization: Mutex<Option<String>>,
    log: Mutex<Vec<String>>,
}

#[derive(Clone, Default)]
pub struct Reply {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Bytes,
    is_cut: bool,
}

impl Reply {
    pub fn status(status: u16) -> Self {
        Self { status, ..Self::default() }
    }

    pub fn ok(body: impl Into<Bytes>) -> Self {
        Self { body: body.into(), ..Self::status(200) }
    }

    /// It announces the whole body, and hangs up after half.
    pub fn cut(body: Vec<u8>) -> Self {
        let length = body.len().to_string();
        Self { is_cut: true, ..Self::ok(body).with("content-length", &length) }
    }

    pub fn redirect(to: &str) -> Self {
        Self::status(307).with("location", to)
    }

    pub fn with(mut self, header: &'static str, value: &str) -> Self {
        self.headers.push((header, value.to_owned()));
        self
    }

    fn into_response(self) -> Response {
        let start = Response::builder().status(self.status);
        let head = self.headers.into_iter().fold(start, |head, (name, value)| head.header(name, value));
        if !self.is_cut {
            return head.body(self.body.into()).unwrap();
        }
        let hang_up = async {
            // What was sent so far is flushed meanwhile.
            tokio::task::yield_now().await;
            Err(io::Error::other("cut"))
        };
        let half = stream::iter([Ok(self.body.slice(..self.body.len() / 2))]);
        head.body(Body::from_stream(half.chain(stream::once(hang_up)))).unwrap()
    }
}

impl Site {
    pub fn start() -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let host = listener.local_addr().unwrap().to_string();
        let (fixed, upcoming, authorization, log) = Default::default();
        let shared =
            Arc::new(Shared { root: tempfile::tempdir().unwrap(), fixed, upcoming, authorization, log });
        let (alive, dropped) = oneshot::channel();
        let routes = Router::new().fallback(answer).with_state(shared.clone());
        let serve = async move {
            let listener = tokio::net::TcpListener::from_std(listener).unwrap();
            tokio::spawn(axum::serve(listener, routes).into_future());
            dropped.await.unwrap_err();
        };
        thread::spawn(|| {
            tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(serve)
        });
        Self { url: format!("http://{host}"), host, shared, _alive: alive }
    }

    /// Where the file of a path is. Paths start with `/`.
    pub fn file(&self, path: &str) -> std::path::PathBuf {
        self.shared.root.path().join(&path[1..])
    }

    /// The result is its URL.
    pub fn put(&self, path: &str, content: impl AsRef<[u8]>) -> String {
        write(&self.file(path), content);
        format!("{}{path}", self.url)
    }

    pub fn always(&self, path: &str, reply: Reply) {
        self.shared.fixed.lock().unwrap().insert(path.to_owned(), reply);
    }

    pub fn once(&self, path: &str, reply: Reply) {
        self.shared.upcoming.lock().unwrap().entry(path.to_owned()).or_default().push_back(reply);
    }

    /// From now on, it answers 401 to any other `Authorization`.
    pub fn require(&self, authorization: &str) {
        *self.shared.authorization.lock().unwrap() = Some(authorization.to_owned());
    }

    /// The requests since the last call, sorted, each as `STATUS TARGET [AUTHORIZATION]`.
    pub fn take_log(&self) -> Vec<String> {
        let mut log = std::mem::take(&mut *self.shared.log.lock().unwrap());
        log.sort();
        log
    }

    /// Makes `/charts` a chart repository. The result is its URL.
    pub fn release_charts(&self, charts: &[Chart]) -> String {
        let mut entries: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
        for Chart { name, version, archive } in charts {
            let file = format!("{name}-{version}.tgz");
            self.put(&format!("/charts/{file}"), archive);
            let entry =
                json!({"name": name, "version": version, "urls": [file], "digest": digest(archive)[7..]});
            entries.entry(name).or_default().push(entry);
        }
        self.put("/charts/index.yaml", format!("apiVersion: v1\nentries: {}\n", json!(entries)));
        format!("{}/charts", self.url)
    }

    /// Makes it a Terraform registry with `NAMESPACE/NAME/SYSTEM`, and a source for each version. The result is its address.
    pub fn release_module(&self, module: &str, sources: &[(&str, &str)]) -> String {
        self.offer_services();
        let versions: Vec<Value> = sources.iter().map(|(version, _)| json!({"version": version})).collect();
        self.put(
            &format!("/modules/{module}/versions"),
            json!({"modules": [{"versions": versions}]}).to_string(),
        );
        for (version, source) in sources {
            let reply = Reply::status(204).with("x-terraform-get", source);
            self.always(&format!("/modules/{module}/{version}/download"), reply);
        }
        format!("{}/{module}", self.host)
    }

    pub fn offer_services(&self) {
        let services = json!({"modules.v1": "/modules/", "providers.v1": "/providers/"});
        self.put("/.well-known/terraform.json", services.to_string());
    }
}

async fn answer(State(site): State<Arc<Shared>>, request: Request) -> Response {
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap().to_owned());
    let (target, path, authorization) =
        (request.uri().to_string(), request.uri().path(), header("authorization"));
    let required = site.authorization.lock().unwrap().clone();
    let file = || {
        let content = fs::read(site.root.path().join(path.strip_prefix('/')?)).ok()?;
        let etag = format!("{:?}", digest(&content));
        let is_known = header("if-none-match").is_some_and(|known| known == etag);
        Some(if is_known { Reply::status(304) } else { Reply::ok(content).with("etag", &etag) })
    };
    let reply = if required.is_some() && required != authorization {
        Reply::status(401).with("www-authenticate", "Basic realm=\"site\"")
    } else {
        let upcoming = site.upcoming.lock().unwrap().get_mut(path).and_then(VecDeque::pop_front);
        let fixed = site.fixed.lock().unwrap();
        upcoming
            .or_else(|| fixed.get(&target).or(fixed.get(path)).cloned())
            .or_else(file)
            .unwrap_or(Reply::status(404))
    };
    let line = format!("{} {target} {}", reply.status, authorization.unwrap_or_default());
    site.log.lock().unwrap().push(line.trim_end().to_owned());
    reply.into_response()
}
