//! `impact --base`, in repositories whose upstreams are on loopback.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::Value;

use crate::support::{Ran, commit_all, git, run};
use crate::upstreams::{Chart, Files, Registry, Repository, Site, User, tar_gz};

/// A user's clone, on a branch that has left `origin/main`.
struct PullRequest {
    user: User,
}

impl PullRequest {
    /// In the files, `«before→after»` is what its one commit changes.
    fn new(user: User, files: &Files) -> Self {
        let request = Self { user };
        request.commit(files, 0);
        request.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
        request.commit(files, 1);
        request
    }

    fn commit(&self, files: &Files, side: usize) {
        for (name, text) in files {
            let pieces = text.split(['«', '»']).map(|piece| piece.split('→').nth(side).unwrap_or(piece));
            self.write(name, &pieces.collect::<String>());
        }
        commit_all(&self.user.path("clone"));
    }

    fn write(&self, name: &str, text: &str) {
        self.user.write(&format!("clone/{name}"), text);
    }

    fn git(&self, arguments: &[&str]) {
        git(&self.user.path("clone"), arguments);
    }

    fn check_in(&self, folder: &str, options: &[&str]) -> Ran {
        let mut command = self.user.command();
        command.current_dir(self.user.path("clone").join(folder));
        run(command.args(["impact", "--base", "git:origin/main", "."]).args(options))
    }

    fn check(&self, options: &[&str]) -> Ran {
        self.check_in("", options)
    }

    /// The exit status, and for each bump its verdict, its highest safe version and the lines to edit.
    fn outcome(&self, options: &[&str]) -> (i32, Vec<String>) {
        let ran = self.check(&[&["--output=json"], options].concat());
        let report = ran.json();
        let all = |list: &Value| list.as_array().unwrap().clone();
        let line = |bump: &Value| {
            let own = all(&report["findings"]).into_iter().filter(|it| it["introduced_in"] == bump["title"]);
            let broken = own.flat_map(|it| all(&it["locations"])).filter(|at| at["severity"] == "breaking");
            let places: String = broken.map(|at| format!(" {}:{}", at["file"], at["line"])).collect();
            format!("{}: {}, safe {}{places}", bump["title"], bump["verdict"], bump["highest_safe"])
                .replace('"', "")
        };
        (ran.code, all(&report["bumps"]).iter().map(line).collect())
    }
}

/// Version 2.0.0 drops the key `glow`.
fn charts(name: &str) -> [Chart; 3] {
    [("1.0.0", &["glow", "wick"][..]), ("1.1.0", &["glow", "wick"]), ("2.0.0", &["wick"])]
        .map(|(version, keys)| Chart::new(name, version, keys))
}

fn module(variable: &str) -> String {
    format!("variable \"{variable}\" {{ default = 1 }}\noutput \"size\" {{ value = var.{variable} }}\n")
}

fn kustomization(chart: &str, repository: &str, version: &str) -> String {
    let values = "    valuesInline:\n      glow: bright\n";
    format!("helmCharts:\n  - name: {chart}\n    repo: {repository}\n    version: {version}\n{values}")
}

const LOCK: &str = r#"provider "registry.opentofu.org/hashicorp/random" {
  version = "«2.3.0→3.1.0»"
}"#;

const CODE: &str = r#"resource "random_id" "barn" {
  byte_length = 4
}

module "barn" {
  source = "git::REPOSITORY?ref=«v1.0.0→v2.0.0»"
  hay    = 3
}

output "barn" {
  value = random_id.barn.b64
}"#;

const FLUX: &str = "apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: torch
spec:
  url: oci://REGISTRY/charts/torch
  ref:
    tag: «1.0.0→2.0.0»
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: torch
spec:
  chartRef:
    kind: OCIRepository
    name: torch
  values:
    glow: bright
    wick: long";

#[test]
#[ignore = "needs TOFU, PROVIDER_MIRROR and docker-registry"]
fn a_provider_a_module_and_two_charts_are_bumped_in_one_commit() {
    let (mut user, site, registry) = (User::new(), Site::start(), Registry::start());
    user.use_real_tofu();
    charts("torch").iter().for_each(|chart| _ = registry.push_chart(chart));
    let barn = Repository::new(&site, "acme/barn");
    for (tag, variable) in [("v1.0.0", "hay"), ("v1.4.0", "hay"), ("v2.0.0", "straw")] {
        barn.release(tag, &[("main.tf", &module(variable))]);
    }
    let (code, flux) = (CODE.replace("REPOSITORY", &barn.url), FLUX.replace("REGISTRY", &registry.host));
    let lantern = kustomization("lantern", &site.release_charts(&charts("lantern")), "«1.0.0→1.1.0»");
    let request = PullRequest::new(
        user,
        &[
            ("farm/.terraform.lock.hcl", LOCK),
            ("farm/main.tf", &code),
            ("apps/torch.yaml", &flux),
            ("apps/lantern/kustomization.yaml", &lantern),
        ],
    );
    let expected = [
        "hashicorp/random 2.3.0 to 3.1.0: breaking, safe 2.3.0 farm/main.tf:11",
        "acme/barn v1.0.0 to v2.0.0: breaking, safe v1.4.0 farm/main.tf:7",
        "torch 1.0.0 to 2.0.0: breaking, safe 1.1.0 apps/torch.yaml:19",
        "lantern 1.0.0 to 1.1.0: compatible, safe 1.1.0",
    ];
    let expected = (1, expected.map(str::to_owned).to_vec());
    assert_eq!(request.outcome(&[]), expected);

    // Only what can change is asked for again, and OpenTofu is not needed.
    site.take_log();
    assert_eq!(request.outcome(&["--terraform=/absent/tofu"]), expected);
    let lists = [
        "200 /acme/barn.git/HEAD",
        "200 /acme/barn.git/info/refs?service=git-upload-pack",
        "304 /charts/index.yaml",
    ];
    assert_eq!(site.take_log(), lists);
    drop(registry);
    assert_eq!(request.outcome(&["--offline"]), expected);
    assert_eq!([site.take_log(), request.user.proxy.take_log()], [[""; 0]; 2]);

    let (code, flux) =
        (code.replace("hay  ", "straw").replace("b64", "hex"), flux.replace("    glow: bright\n", ""));
    request.commit(&[("farm/main.tf", &code), ("apps/torch.yaml", &flux)], 1);
    let mended = request.check(&["--offline", "--output=markdown"]);
    assert!(mended.code == 0 && mended.stdout.contains("none of the 4 bumps needs an edit"), "{mended:?}");
}

#[test]
fn a_module_comes_from_its_registry() {
    let site = Site::start();
    let [old, new] =
        ["hay", "straw"].map(|key| site.put(&format!("/{key}.tgz"), tar_gz(&[("main.tf", &module(key))])));
    let source = site.release_module("acme/barn/farm", &[("1.2.0", &old), ("2.1.0", &new)]);
    let code =
        format!("module \"barn\" {{\n  source = \"{source}\"\n  version = \"~> «1→2».0\"\n  hay = 3\n}}");
    let request = PullRequest::new(User::new(), &[("main.tf", &code)]);
    let line = "acme/barn/farm 1.2.0 to 2.1.0: breaking, safe 1.2.0 main.tf:4";
    assert_eq!(request.outcome(&[]), (1, vec![line.to_owned()]));
}

fn lantern_request(site: &Site, version: &str) -> PullRequest {
    let lantern = kustomization("lantern", &site.release_charts(&charts("lantern")), version);
    PullRequest::new(User::new(), &[("lantern/kustomization.yaml", &lantern), ("README.md", "«→Light»")])
}

#[test]
fn a_bump_that_cannot_be_fetched_is_named_after_the_others() {
    let site = Site::start();
    let repository = site.release_charts(&charts("lantern"));
    let [lantern, torch] = ["lantern", "torch"].map(|name| kustomization(name, &repository, "«1.0.0→2.0.0»"));
    let files = [("a/kustomization.yaml", &*lantern), ("b/kustomization.yaml", &torch)];
    let ran = PullRequest::new(User::new(), &files).check(&[]);
    assert!(ran.code == 2 && ran.stdout.contains("a/kustomization.yaml:6"), "{ran:?}");
    assert!(ran.stderr.contains("could not check torch 1.0.0 to 2.0.0"), "{ran:?}");
}

#[test]
fn no_bump_is_said_in_those_words_and_fetches_nothing() {
    let site = Site::start();
    let request = lantern_request(&site, "1.0.0");
    for output in ["text", "markdown", "json"] {
        let ran = request.check(&["--output", output]);
        assert!(ran.code == 0 && ran.stdout.contains("No bump found"), "{ran:?}");
    }
    assert_eq!(site.take_log(), [""; 0]);
}

#[test]
fn the_comment_links_to_the_lines_from_any_folder() {
    let site = Site::start();
    let mut request = lantern_request(&site, "«1.0.0→2.0.0»");
    request.user.set("GITHUB_SERVER_URL", "https://forge.example");
    request.user.set("GITHUB_REPOSITORY", "acme/farm");
    let comment = request.check_in("lantern", &["--output=markdown"]).stdout;
    for part in [
        "this bump needs edits",
        "| `1.0.0` → `2.0.0` | **breaking**<br><sub>1 line to edit</sub> | `1.1.0` |",
        "[`lantern/kustomization.yaml:6`](https://forge.example/acme/farm/blob/",
        "/lantern/kustomization.yaml#L6)",
    ] {
        assert!(comment.contains(part), "{part} is not in {comment}");
    }
}

#[test]
fn what_is_not_committed_counts() {
    let site = Site::start();
    let request = lantern_request(&site, "1.0.0");
    request.write(
        "lantern/kustomization.yaml",
        &kustomization("lantern", &format!("{}/charts", site.url), "2.0.0"),
    );
    assert_eq!(request.check(&[]).code, 1);
}

#[test]
fn a_link_is_not_followed_out_of_the_checkout() {
    let site = Site::start();
    let lantern = kustomization("lantern", &site.release_charts(&charts("lantern")), "«1.0.0→2.0.0»");
    let lantern = lantern.replace("valuesInline:\n      glow: bright", "valuesFile: values.yaml");
    let request = PullRequest::new(User::new(), &[("kustomization.yaml", &lantern)]);
    let [outside, inside, link] =
        ["private.yaml", "clone/own.yaml", "clone/values.yaml"].map(|name| request.user.path(name));
    fs::write(&outside, "glow: bright").and_then(|()| symlink(&outside, &link)).unwrap();
    let ran = request.check(&[]);
    assert!(!ran.stdout.contains("glow") && ran.stdout.contains("values.yaml"), "{ran:?}");

    fs::rename(&outside, &inside)
        .and_then(|()| fs::remove_file(&link))
        .and_then(|()| symlink(&inside, &link))
        .unwrap();
    assert_eq!(request.check(&[]).code, 1);
}

#[test]
fn the_server_is_that_of_the_base_revision() {
    let (site, known, named) = (Site::start(), Site::start(), Site::start());
    let lantern = kustomization("lantern", &site.release_charts(&charts("lantern")), "«1.0.0→1.1.0»");
    let settings = format!("server = \"«{}→{}»\"", known.url, named.url);
    let request =
        PullRequest::new(User::new(), &[("kustomization.yaml", &lantern), ("schemagate.toml", &settings)]);
    let mut command = request.user.command();
    command.current_dir(request.user.path("clone")).env_remove("SCHEMAGATE_SERVER");
    let ran = run(command.args(["impact", "--base", "git:origin/main", "."]));
    assert!(ran.code == 0 && ran.stderr.contains("is taken from the base revision"), "{ran:?}");
    assert_eq!((known.take_log().is_empty(), named.take_log().is_empty()), (false, true));
}
