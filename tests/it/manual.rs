//! Follows the manual as a reader would, and holds each page to what its commands print.
//!
//! The commands are the `$` lines of a page's `console` blocks. They run in bash, in a folder with a copy of `examples`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::generated::assert_current;
use crate::support::{NOWHERE, Server, project, provide_postgres, run, scratch};

/// What the pages call the server, which really has a free port.
const DEFAULT_URL: &str = "http://127.0.0.1:8080";
/// The reader presses Ctrl-C at a paragraph that starts like this.
const STOP: &str = "Stop the server";

struct Terminal {
    dir: TempDir,
    server: Option<Server>,
    last_status: i32,
}

impl Terminal {
    fn new() -> Self {
        let terminal = Self { dir: scratch(), server: None, last_status: 0 };
        let clone = terminal.dir.path().join("clone");
        fs::create_dir(&clone).unwrap();
        assert_eq!(run(Command::new("cp").arg("-R").arg(project("examples")).arg(&clone)).code, 0);
        fs::write(terminal.dir.path().join("session"), format!("PWD={clone:?}")).unwrap();
        terminal
    }

    /// A shell that has the folder and the variables that the last command left.
    fn shell(&self, script: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_schemagate")).parent().unwrap();
        let (home, server) = (self.dir.path(), self.server.as_ref().map_or("none", |server| &server.url));
        let mut shell = Command::new("bash");
        shell.env_clear().stdin(Stdio::null());
        shell.envs(std::env::vars().filter(|(name, _)| name == "SCHEMAGATE_POSTGRES_BIN"));
        shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        shell.env("HOME", std::env::var("HOME").unwrap()).env("SESSION", home.join("session"));
        shell.env("GIT_CONFIG_GLOBAL", "/dev/null").env("SCHEMAGATE_POSTGRES_MIRROR", NOWHERE);
        shell.env("SCHEMAGATE_CACHE_DIR", home.join("cache")).env("SCHEMAGATE_DATA_DIR", home.join("data"));
        shell.env("SCHEMAGATE_LISTEN", "127.0.0.1:0").env("SCHEMAGATE_RETRIES", "0");
        shell
            .arg("-c")
            .arg(format!(". \"$SESSION\"; cd \"$PWD\"; export SCHEMAGATE_SERVER={server}\n{script}"));
        shell
    }

    fn enter(&mut self, command: &str) -> String {
        if command.starts_with("schemagate serve") {
            provide_postgres();
            self.server = Some(Server::spawn(&mut self.shell(&format!("exec {command}"))));
            return String::new();
        }
        let prelude = format!("exec 2>&1; trap 'export -p >\"$SESSION\"' EXIT; (exit {})", self.last_status);
        let ran = run(&mut self.shell(&format!("{prelude}\n{command}")));
        self.last_status = ran.code;
        self.server.iter().fold(ran.stdout, |output, server| output.replace(&server.url, DEFAULT_URL))
    }
}

fn follow(path: &str) {
    let committed = fs::read_to_string(project(path)).unwrap();
    let (mut terminal, mut page, mut is_console) = (Terminal::new(), String::new(), false);
    let mut lines = committed.lines();
    while let Some(line) = lines.next() {
        if let Some(start) = line.strip_prefix("$ ").filter(|_| is_console) {
            let mut command = start.to_owned();
            while command.ends_with('\\') {
                command = format!("{command}\n{}", lines.next().unwrap());
            }
            page += &format!("$ {command}\n{}", terminal.enter(&command));
        } else if !is_console || line == "```" {
            is_console = line == "```console";
            terminal.server.take_if(|_| line.starts_with(STOP));
            page += &format!("{line}\n");
        }
    }
    assert!(page.contains("\n$ schemagate ") && !page.contains("\nerror: "), "{page}");
    assert_current(path, &page);
}

#[test]
fn the_readme_shows_what_its_commands_print() {
    follow("README.md");
}

#[test]
fn a_reviewer_gets_the_result_of_their_guide() {
    follow("docs/guides/review.md");
}

#[test]
fn a_publisher_gets_the_result_of_their_guide() {
    follow("docs/guides/publish.md");
}

#[test]
fn an_operator_gets_the_result_of_their_guide() {
    follow("docs/guides/operate.md");
}

#[test]
fn other_pages_show_what_their_commands_print() {
    follow("docs/stories.md");
    follow("docs/provider-source.md");
}
