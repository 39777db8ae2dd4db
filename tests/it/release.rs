//! The install script and the action, against a release and a repository on this machine.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Ran, project, run};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));

/// A forge that is a folder, and a runner's job. The released program only prints its arguments.
struct Job(TempDir);

impl Job {
    fn new() -> Self {
        let job = Self(tempfile::tempdir().unwrap());
        let program = job.path("schemagate");
        fs::write(&program, "#!/bin/sh\necho \"released $*\"\n").unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-musl" };
        let target = format!("{}-{system}", std::env::consts::ARCH);
        let packed = run(Command::new(project("release/pack")).arg(program).arg(target).arg(job.release()));
        assert_eq!(packed.code, 0, "{packed:?}");
        job
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn release(&self) -> PathBuf {
        self.path("acme/schemagate/releases/download").join(TAG)
    }

    fn shell(&self, dir: &Path, script: &str, variables: &[(&str, &str)]) -> Ran {
        let mut bash = Command::new("bash");
        bash.env_clear().env("PATH", "/usr/bin:/bin").current_dir(dir);
        bash.env("GITHUB_ACTION_PATH", project("")).env("RUNNER_TEMP", self.path("temp"));
        bash.env("GITHUB_SERVER_URL", format!("file://{}", self.0.path().display()));
        bash.envs([("GITHUB_PATH", "/dev/null"), ("GITHUB_STEP_SUMMARY", "summary.md"), ("FOLDER", ".")]);
        bash.envs([("ACTION_REPOSITORY", "acme/schemagate"), ("ACTION_REF", TAG), ("PULL_REQUEST_BASE", "")]);
        run(bash.envs(variables.iter().copied()).args(["-eo", "pipefail", "-c", script]))
    }

    fn git(&self, script: &str) -> String {
        let script =
            format!("git() {{ command git -c user.name=t -c user.email=t@example.com \"$@\"; }}\n{script}");
        let ran = self.shell(self.0.path(), &script, &[]);
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout.trim().to_owned()
    }

    fn action(&self, dir: &str, variables: &[(&str, &str)]) -> Ran {
        let action: Value =
            serde_saphyr::from_str(&fs::read_to_string(project("action.yml")).unwrap()).unwrap();
        self.shell(&self.path(dir), action["runs"]["steps"][0]["run"].as_str().unwrap(), variables)
    }
}

fn last_line(ran: &Ran) -> &str {
    assert_eq!(ran.code, 0, "{ran:?}");
    ran.stdout.lines().last().unwrap()
}

#[test]
fn the_action_runs_the_program_of_its_tag_or_that_tags_commit() {
    let job = Job::new();
    let gate = [("REFERENCE", "acme/farm@2"), ("SCHEMA", "-x")];
    let expected = "released check --must-exist --save markdown=summary.md --output github -- acme/farm@2 -x";
    assert_eq!(last_line(&job.action(".", &gate)), expected);

    fs::remove_dir_all(job.path("temp")).unwrap();
    let commit = job.git(&format!(
        "cd acme/schemagate; git init -q; git commit -q --allow-empty -m a; git tag -m a {TAG}; git rev-parse HEAD"
    ));
    assert_eq!(last_line(&job.action(".", &[&gate[..], &[("ACTION_REF", &commit)]].concat())), expected);
}

#[test]
fn an_archive_that_fails_its_checksum_is_not_installed() {
    let job = Job::new();
    for file in fs::read_dir(job.release()).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "gz") {
            fs::write(&file, [fs::read(&file).unwrap(), vec![0]].concat()).unwrap();
        }
    }
    let ran = job.action(".", &[("BASE", "main")]);
    assert!(ran.code != 0 && ran.stderr.contains("does not match its checksum"), "{ran:?}");
    assert!(!job.path("temp/schemagate/bin/schemagate").exists());
}

#[test]
fn the_action_fetches_the_base_that_a_shallow_checkout_lacks() {
    let job = Job::new();
    job.git(
        "git init -q -b main infra; cd infra; git config uploadpack.allowAnySHA1InWant true
         git commit -q --allow-empty -m fork; git checkout -q -b bump; git commit -q --allow-empty -m bump
         git checkout -q main; git commit -q --allow-empty -m later
         git checkout -q -b merge; git merge -q --no-edit bump; cd ..
         for branch in merge bump; do git clone -q --depth 1 -b $branch file://$PWD/infra $branch; done",
    );
    let [fork, later, merge] =
        ["main~", "main", "merge"].map(|name| job.git(&format!("git -C infra rev-parse {name}")));
    let event =
        [("GITHUB_EVENT_NAME", "pull_request"), ("GITHUB_SHA", &merge), ("PULL_REQUEST_BASE", &later)];
    for (checkout, base) in [("merge", &later), ("bump", &fork)] {
        assert_eq!(
            last_line(&job.action(checkout, &event)),
            format!(
                "released impact --base=git:{base} --comment github --comment-key=. --output github -- ."
            )
        );
        job.git(&format!("git -C {checkout} cat-file -e {base}"));
    }
    job.action("merge", &[]).assert_could_not_check("does not run for a pull request");
}
