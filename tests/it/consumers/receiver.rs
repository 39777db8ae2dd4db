//! The far end of a webhook, which checks signatures as the Standard Webhooks specification says.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::Value;
use sha2::Sha256;

use crate::support::eventually;

pub const SECRET: &str = "whsec_YSBrZXkgdGhhdCBvbmx5IHRoZSB0ZXN0cyBrbm93";
const KEY: &[u8] = b"a key that only the tests know";

pub struct Receiver {
    pub url: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    is_down: AtomicBool,
    /// Each with whether it was accepted, and its `webhook-id`.
    calls: Mutex<Vec<(bool, String, Value)>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (url, shared) =
            (format!("http://{}/a-secret-path", listener.local_addr().unwrap()), Arc::default());
        tokio::spawn(
            axum::serve(listener, Router::new().fallback(receive).with_state(Arc::clone(&shared)))
                .into_future(),
        );
        Self { url, shared }
    }

    pub fn set_down(&self, is_down: bool) {
        self.shared.is_down.store(is_down, Ordering::SeqCst);
    }

    pub fn ids(&self) -> Vec<String> {
        self.shared.calls.lock().unwrap().iter().map(|(_, id, _)| id.clone()).collect()
    }

    /// The bodies that it took, once there are so many.
    pub async fn accepted(&self, count: usize) -> Vec<Value> {
        let accepted = || -> Vec<Value> {
            let calls = self.shared.calls.lock().unwrap();
            calls.iter().filter(|(is_accepted, ..)| *is_accepted).map(|(.., body)| body.clone()).collect()
        };
        eventually("the webhook's calls", async || accepted().len() >= count).await;
        accepted()
    }
}

async fn receive(State(shared): State<Arc<Shared>>, headers: HeaderMap, body: String) -> StatusCode {
    let [id, timestamp, signatures] =
        ["webhook-id", "webhook-timestamp", "webhook-signature"].map(|name| headers[name].to_str().unwrap());
    let mac = Hmac::<Sha256>::new_from_slice(KEY).unwrap().chain_update(format!("{id}.{timestamp}.{body}"));
    let expected = format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()));
    let is_accepted =
        signatures.split(' ').any(|one| one == expected) && !shared.is_down.load(Ordering::SeqCst);
    shared.calls.lock().unwrap().push((is_accepted, id.to_owned(), serde_json::from_str(&body).unwrap()));
    if is_accepted { StatusCode::NO_CONTENT } else { StatusCode::SERVICE_UNAVAILABLE }
}
