//! `--comment`, against forges that behave as GitHub's and GitLab's API documentation says.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::sync::{Arc, Mutex};

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, patch, put};
use axum::{Json, Router};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, dump, run, schemagate};

const ACTIONS_TOKEN: &str = "of-a-workflow";
const FORK_TOKEN: &str = "of-a-fork";
const PERSONAL_TOKEN: &str = "of-an-account";
const BOT: u64 = 1;
const ACCOUNT: u64 = 2;
const STRANGER: u64 = 3;

#[derive(Default)]
struct Forge {
    /// Each with its author. The id is the index.
    comments: Vec<(u64, String)>,
    writes: usize,
    /// What the next writes answer, and whether they take effect all the same.
    mishaps: VecDeque<(StatusCode, bool)>,
}

type Shared = Arc<Mutex<Forge>>;

fn token(headers: &HeaderMap) -> &str {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap());
    assert!(text("user-agent").is_some());
    text("private-token").or_else(|| text("authorization")?.strip_prefix("Bearer ")).unwrap()
}

fn forbidden() -> Response {
    (StatusCode::FORBIDDEN, Json(json!({"message": "Resource not accessible by integration"})))
        .into_response()
}

async fn user(headers: HeaderMap) -> Response {
    match token(&headers) {
        PERSONAL_TOKEN => Json(json!({"id": ACCOUNT})).into_response(),
        ACTIONS_TOKEN | FORK_TOKEN => forbidden(),
        _ => (StatusCode::UNAUTHORIZED, Json(json!({"message": "401 Unauthorized"}))).into_response(),
    }
}

fn page(all: Vec<Value>, query: &HashMap<String, usize>, more: (&'static str, &str)) -> Response {
    let mut pages = all.chunks(query["per_page"].min(100)).skip(query["page"] - 1);
    let page = Json(pages.next().unwrap_or_default().to_vec());
    if pages.next().is_some() { ([more], page).into_response() } else { page.into_response() }
}

async fn github_comments(
    State(forge): State<Shared>,
    Query(query): Query<HashMap<String, usize>>,
) -> Response {
    let describe = |(id, (author, body)): (usize, &(u64, String))| json!({"id": id, "body": body, "user": {"id": author, "type": if *author == BOT { "Bot" } else { "User" }}});
    let all = forge.lock().unwrap().comments.iter().enumerate().map(describe).collect();
    page(all, &query, ("link", &format!(r#"<?page={}>; rel="next""#, query["page"] + 1)))
}

async fn gitlab_notes(State(forge): State<Shared>, Query(query): Query<HashMap<String, usize>>) -> Response {
    let describe = |(id, (author, body)): (usize, &(u64, String))| json!({"id": id, "body": body, "author": {"id": author}});
    let all = forge.lock().unwrap().comments.iter().enumerate().rev().map(describe).collect();
    page(all, &query, ("x-next-page", &(query["page"] + 1).to_string()))
}

async fn write(
    State(forge): State<Shared>,
    id: Option<Path<usize>>,
    headers: HeaderMap,
    Json(comment): Json<Value>,
) -> Response {
    let author = match token(&headers) {
        ACTIONS_TOKEN => BOT,
        PERSONAL_TOKEN => ACCOUNT,
        _ => return forbidden(),
    };
    let mut forge = forge.lock().unwrap();
    let (status, takes_effect) = forge.mishaps.pop_front().unwrap_or((StatusCode::OK, true));
    if takes_effect {
        let body = comment["body"].as_str().unwrap().to_owned();
        forge.writes += 1;
        match id {
            Some(Path(id)) => forge.comments[id].1 = body,
            None => forge.comments.push((author, body)),
        }
    }
    (status, [("retry-after", "0")], Json(json!({}))).into_response()
}

struct PullRequest {
    forge: Shared,
    url: String,
    dir: TempDir,
}

impl PullRequest {
    async fn open() -> Self {
        let forge = Shared::default();
        let routes = Router::new()
            .route("/user", get(user))
            .route("/repos/acme/infra/issues/7/comments", get(github_comments).post(write))
            .route("/repos/acme/infra/issues/comments/{id}", patch(write))
            .route("/projects/12/merge_requests/7/notes", get(gitlab_notes).post(write))
            .route("/projects/12/merge_requests/7/notes/{id}", put(write))
            .with_state(forge.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(async { axum::serve(listener, routes).await });

        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("event.json"), json!({"pull_request": {"number": 7}}).to_string()).unwrap();
        fs::write(dir.path().join("old.json"), dump(&["door", "roof"])).unwrap();
        fs::write(dir.path().join("broken.json"), dump(&["door"])).unwrap();
        Self { forge, url, dir }
    }

    async fn check(&self, forge: &str, token: &str, arguments: &[&str]) -> Ran {
        let mut command = schemagate();
        command.current_dir(&self.dir).args(["diff", "--comment", forge, "old.json"]).args(arguments).envs([
            ("GITHUB_API_URL", self.url.as_str()),
            ("GITHUB_REPOSITORY", "acme/infra"),
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_STEP_SUMMARY", "summary.md"),
            ("GITHUB_TOKEN", token),
            ("CI_API_V4_URL", &self.url),
            ("CI_MERGE_REQUEST_PROJECT_ID", "12"),
            ("CI_MERGE_REQUEST_IID", "7"),
            ("GITLAB_TOKEN", token),
        ]);
        tokio::task::spawn_blocking(move || run(&mut command)).await.unwrap()
    }

    fn others_write(&self, count: usize, body: &str) {
        self.forge.lock().unwrap().comments.extend(vec![(STRANGER, body.to_owned()); count]);
    }

    fn ours(&self) -> Vec<String> {
        let forge = self.forge.lock().unwrap();
        forge
            .comments
            .iter()
            .filter(|(author, _)| *author != STRANGER)
            .map(|(_, body)| body.clone())
            .collect()
    }

    fn summary(&self) -> Option<String> {
        fs::read_to_string(self.dir.path().join("summary.md")).ok()
    }
}

#[tokio::test]
async fn one_comment_is_kept_up_to_date_among_many_that_imitate_it() {
    for (forge, token) in [("github", ACTIONS_TOKEN), ("github", PERSONAL_TOKEN), ("gitlab", PERSONAL_TOKEN)]
    {
        let request = PullRequest::open().await;
        let imitation = "<!-- schemagate: report -->\nAll is well.";
        request.others_write(130, imitation);
        let ran = request.check(forge, token, &["broken.json"]).await;
        assert_eq!((ran.code, ran.stderr.as_str()), (1, ""));
        let [comment] = &request.ours()[..] else { panic!("{forge}: {:?}", request.ours()) };
        assert!(
            comment.starts_with("<!-- schemagate: report -->\n### Breaking") && comment.contains("`roof`")
        );

        request.others_write(130, imitation);
        for (new, code, headline) in [
            ("old.json", 0, "Compatible"),
            ("old.json", 0, "Compatible"),
            ("./absent.json", 2, "Could not check"),
        ] {
            assert_eq!(request.check(forge, token, &[new]).await.code, code);
            let [comment] = &request.ours()[..] else { panic!("{forge}: {:?}", request.ours()) };
            assert!(comment.contains(&format!("### {headline}")), "{comment}");
        }
        assert_eq!(request.forge.lock().unwrap().writes, 3, "the same text is not written again");
        assert_eq!(request.summary(), None);
    }
}

#[tokio::test]
async fn checks_with_different_keys_have_a_comment_each() {
    let request = PullRequest::open().await;
    for key in ["a", "a --> <b>", "a"] {
        request.check("github", ACTIONS_TOKEN, &["broken.json", "--comment-key", key]).await;
    }
    let comments = request.ours();
    let markers: Vec<_> = comments.iter().map(|comment| comment.lines().next().unwrap()).collect();
    assert_eq!(markers, ["<!-- schemagate: a -->", "<!-- schemagate: a%20%2D%2D%3E%20%3Cb%3E -->"]);
}

#[tokio::test]
async fn a_retry_posts_once_even_if_only_the_answer_was_lost() {
    let request = PullRequest::open().await;
    request.forge.lock().unwrap().mishaps = [
        (StatusCode::FORBIDDEN, false),
        (StatusCode::TOO_MANY_REQUESTS, false),
        (StatusCode::BAD_GATEWAY, true),
    ]
    .into();
    let ran = request.check("github", ACTIONS_TOKEN, &["broken.json"]).await;
    assert_eq!((ran.code, ran.stderr.as_str(), request.ours().len()), (1, "", 1));
}

#[tokio::test]
async fn a_token_that_may_not_write_leaves_the_verdict_and_a_summary() {
    for (forge, token, cause) in [
        ("github", FORK_TOKEN, "pull-requests: write"),
        ("github", "", "GITHUB_TOKEN is not set"),
        ("gitlab", "of-a-job", "the scope `api`"),
    ] {
        let request = PullRequest::open().await;
        let ran = request.check(forge, token, &["broken.json"]).await;
        assert!(ran.code == 1 && ran.stderr.starts_with("warning: no comment was posted"), "{ran:?}");
        assert!(ran.stderr.contains(cause) && (token.is_empty() || !ran.stderr.contains(token)), "{ran:?}");
        assert!(request.ours().is_empty() && request.summary().unwrap().starts_with("### Breaking"));
    }
}
