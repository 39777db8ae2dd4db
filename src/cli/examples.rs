//! The examples at the end of each command's help.

use clap::Command;

/// What each does, and its arguments, which start with the name of its command.
const EXAMPLES: &[(&str, &str)] = &[
    ("Try it with example schemas", "serve --demo"),
    ("Serve a team", "serve --listen 0.0.0.0:8080 --admin-token-file admin-token"),
    ("Compare two files", "diff old.json new.json"),
    ("Fetch two releases and compare them", "diff hashicorp/aws@5.100.0 hashicorp/aws@6.0.0"),
    ("Compare a chart with its state on main", "diff git:main:chart chart"),
    ("See whether a cluster would take these CRDs", "lint crds/ --kubernetes 1.29"),
    ("Check every dependency that this branch bumps", "impact --base git:origin/main ."),
    (
        "Check your code against one upgrade",
        "impact --from hashicorp/aws@5.100.0 --to hashicorp/aws@6.0.0 infra/",
    ),
    (
        "Show the edits, without making them",
        "migrate --from hashicorp/helm@2.17.0 --to hashicorp/helm@3.0.0 infra/",
    ),
    ("Make them", "migrate --from hashicorp/helm@2.17.0 --to hashicorp/helm@3.0.0 infra/ --write"),
    ("Check all root modules below a folder", "requirements stages/"),
    ("Follow one attribute", "history hashicorp/aws aws_eip vpc"),
    ("Find how far your code can go unchanged", "upgrade-path hashicorp/aws@5.40.0 infra/"),
    ("Write the dump to hashicorp/random/3.7.2.json", "capture hashicorp/random@3.7.2"),
    ("Store the providers of a lock file on the server", "capture --lock-file .terraform.lock.hcl --publish"),
    ("Attach the facts in a provider's Go source", "annotate acme/farm@1.5.0 terraform-provider-farm/"),
    ("See whether this schema may become 1.5.0", "check acme/farm@1.5.0 schema.json --must-exist"),
    ("Allow breaks in major versions only", "policy acme/farm semver"),
    (
        "Accept one finding",
        "waiver add acme/farm 3f9c0b1d2e4a5c67 --reason 'It never worked' --author platform",
    ),
    ("See each waiver with its id", "waiver list acme/farm"),
    ("Have publishing heed the waivers of this repository", "waiver push acme/farm"),
    ("Remove the waiver with the id 3", "waiver remove acme/farm 3"),
    ("Store a file", "publish acme/farm@1.5.0 schema.json"),
    ("Store a chart under the version in its Chart.yaml", "publish acme/lantern chart/"),
    ("Keep the server filled", "sync --every 1h"),
    ("See what would be recorded of this repository", "usage push team/shop . --dry-run"),
    ("See whom 6.0.0 would break", "usage list hashicorp/aws --to 6.0.0"),
    ("See what is on record of one repository", "usage show team/shop"),
    ("Forget a repository that was archived", "usage remove team/shop"),
    ("See what is stored, lowest first", "versions acme/farm"),
    (
        "Let a release job publish to one namespace",
        "token create release-job --scope write --limit acme --days 90",
    ),
    ("See each token with its id", "token list"),
    ("End the token with the id 3", "token revoke 3"),
    ("See the writes to one subject", "audit acme/farm"),
    ("Delete it for good; its label cannot be used again", "purge acme/farm@1.2.0"),
    ("Back up the private database, with the server stopped", "export backup.tar"),
    ("Restore into a new data directory", "import backup.tar --data-dir restored"),
    ("Read what a rule means and what to do about it", "explain became-immutable"),
    ("Complete commands in bash, if you source the output", "completions bash"),
];

pub fn add(program: Command) -> Command {
    program.mut_subcommands(|command| add_below("", command))
}

/// `parents` has a space after each name.
fn add_below(parents: &str, command: Command) -> Command {
    let path = format!("{parents}{} ", command.get_name());
    let own = EXAMPLES.iter().filter(|(_, arguments)| format!("{arguments} ").starts_with(&path));
    let lines: String =
        own.map(|(what, arguments)| format!("  # {what}\n  schemagate {arguments}\n")).collect();
    let rest = command.get_after_help().map(|text| format!("\n{text}")).unwrap_or_default();
    command.after_help(format!("Examples:\n{lines}{rest}")).mut_subcommands(|child| add_below(&path, child))
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_has_an_example_and_every_example_is_accepted() {
        let program = add(Cli::command());
        let nested = program.get_subcommands().flat_map(Command::get_subcommands);
        for command in program.get_subcommands().chain(nested) {
            assert!(command.get_after_help().unwrap().to_string().contains("  schemagate "), "{command}");
        }
        for (_, arguments) in EXAMPLES {
            let words = shlex::split(&format!("schemagate {arguments}")).unwrap();
            Cli::try_parse_from(words).unwrap_or_else(|error| panic!("{arguments}: {error}"));
        }
    }
}
