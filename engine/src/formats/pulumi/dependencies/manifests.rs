//! The providers that the manifest and lock files of each language name.

use foldhash::HashMap;
use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use wildmatch::WildMatch;

use crate::documents::{Position, Text};
use crate::formats::dependencies::base_name;
use crate::origin::PULUMI;
use crate::version::Dialect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Node,
    Python,
    Go,
    DotNet,
    Java,
}

/// One way in which files name a package and its version.
pub struct Spelling {
    file_names: &'static [&'static str],
    pub language: Language,
    pub is_lock: bool,
    dialect: Dialect,
    /// `NPM` and `PYPI` stand for a package's name there.
    pattern: &'static str,
}

pub struct Named {
    pub publisher: String,
    pub name: String,
    pub version: String,
    pub dialect: Dialect,
    pub at: Position,
}

const NPM: &str = r"@(?<publisher>pulumi|pulumiverse)/(?<name>[[:word:]-]+)";
const PYPI: &str = r"(?i:(?<publisher>pulumi|pulumiverse))[-_](?<name>[[:word:]-]+)";
/// The packages of Pulumi's own that are libraries.
const NO_PROVIDERS: [&str; 8] =
    ["pulumi", "policy", "automation", "fsharp", "query", "esc-sdk", "kubernetesx", "cdk"];

const fn manifest(
    file_names: &'static [&'static str],
    language: Language,
    pattern: &'static str,
) -> Spelling {
    Spelling { file_names, language, is_lock: false, dialect: Dialect::Semver, pattern }
}

const fn lock(file_names: &'static [&'static str], language: Language, pattern: &'static str) -> Spelling {
    Spelling { is_lock: true, ..manifest(file_names, language, pattern) }
}

const fn pip(file_names: &'static [&'static str], pattern: &'static str) -> Spelling {
    Spelling { dialect: Dialect::Pep440, ..manifest(file_names, Language::Python, pattern) }
}

const SPELLINGS: [Spelling; 13] = [
    manifest(&["package.json"], Language::Node, r#""NPM"\s*:\s*"(?<version>[^"]*)""#),
    lock(
        &["package-lock.json", "npm-shrinkwrap.json"],
        Language::Node,
        r#"["/]NPM"\s*:\s*\{\s*"version"\s*:\s*"(?<version>[^"]+)""#,
    ),
    lock(&["yarn.lock"], Language::Node, r#"^"?NPM@.*\s+version:? "?(?<version>[^"\s]+)"#),
    lock(&["pnpm-lock.yaml"], Language::Node, r#"^  ['"]?/?NPM[@/](?<version>\d[^'":(_\s]*)"#),
    lock(&["bun.lock"], Language::Node, r#"\["NPM@(?<version>[^"]+)""#),
    pip(&["requirements*.txt"], r"^PYPI(?:\[.*\])?[ \t]*(?<version>(?:[<>=!~][^;#\\\r\n]*)?)"),
    pip(&["pyproject.toml"], r#"["']PYPI(?:\[[[:word:],-]*\])? *\(?(?<version>[<>=!~][^;"')]*)"#),
    manifest(&["pyproject.toml"], Language::Python, r#"^PYPI *= *(?:\{.*version *= *)?"(?<version>[^"]+)""#),
    lock(
        &["poetry.lock", "uv.lock", "pdm.lock"],
        Language::Python,
        r#"^name = "PYPI"\s+version = "(?<version>[^"]+)""#,
    ),
    // What is only needed indirectly has a comment after its version.
    manifest(
        &["go.mod"],
        Language::Go,
        r"github\.com/(?<publisher>[[:word:]-]+)/pulumi-(?<name>[[:word:]-]+?)(?:/sdk|-sdk/[[:word:]]+)(?:/v\d+)? v(?<version>\S+)[ \t\r]*$",
    ),
    manifest(
        &["*.csproj", "*.fsproj", "*.vbproj", "Directory.Packages.props"],
        Language::DotNet,
        r#"Include="(?<publisher>Pulumi|Pulumiverse)\.(?<name>[[:word:]]+)"(?:\s+Version="|>\s*<Version>)(?<version>[^"<]+)"#,
    ),
    manifest(
        &["pom.xml"],
        Language::Java,
        r"<groupId>com\.pulumi</groupId>\s*<artifactId>(?<name>[[:word:]-]+)</artifactId>\s*<version>(?<version>[^<]+)",
    ),
    manifest(
        &["build.gradle", "build.gradle.kts"],
        Language::Java,
        r#"com\.pulumi:(?<name>[[:word:]-]+):(?<version>[^"']+)"#,
    ),
];

pub fn spellings(file: &str) -> impl Iterator<Item = &'static Spelling> {
    let is_named = |pattern: &&str| match pattern.contains('*') {
        true => WildMatch::new(pattern).matches(base_name(file)),
        false => *pattern == base_name(file),
    };
    SPELLINGS.iter().filter(move |spelling| spelling.file_names.iter().any(is_named))
}

/// The patterns that were compiled so far.
#[derive(Default)]
pub struct Patterns(HashMap<&'static str, Regex>);

impl Spelling {
    pub fn providers(&self, text: &Text, patterns: &mut Patterns) -> Vec<Named> {
        let regex = patterns.0.entry(self.pattern).or_insert_with(|| {
            let pattern = format!("(?m){}", self.pattern.replace("NPM", NPM).replace("PYPI", PYPI));
            Regex::new(&pattern).expect("the patterns are valid")
        });
        let named = |found: Captures| {
            let part = |name| found.get_group_by_name(name).map(|span| &text.content[span.range()]);
            let version = found.get_group_by_name("version")?;
            Some(Named {
                publisher: part("publisher").unwrap_or(PULUMI).to_lowercase(),
                name: self.language.provider_name(part("name")?),
                version: text.content[version.range()].trim().to_owned(),
                dialect: self.dialect,
                at: text.position(version.start),
            })
        };
        let all = regex.captures_iter(text.content).filter_map(named);
        all.filter(|named| !NO_PROVIDERS.contains(&named.name.as_str())).collect()
    }
}

impl Language {
    fn provider_name(self, package: &str) -> String {
        match package.strip_suffix("Native") {
            // A name in .NET has lost its hyphens.
            Some(cloud) if self == Self::DotNet => format!("{cloud}-native").to_lowercase(),
            _ => package.replace('_', "-").to_lowercase(),
        }
    }
}
