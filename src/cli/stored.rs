//! `publish` and `versions`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, bail, ensure};
use reqwest::{Method, StatusCode};
use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::formats::{self, Hints, Source};
use schemagate_engine::origin::Pin;
use schemagate_engine::read;
use schemagate_engine::report::Filter;
use schemagate_engine::version::Scheme;

use super::client::{Refused, Server, version_path};
use super::fetching::{Fetcher, Fetching, reference_of};
use super::operand::{FileOptions, Operand};
use super::reporting::exit_for;
use super::terminal::{self, Output};
use super::{Exit, files};
use crate::api::{Problem, VersionList};
use crate::options::one_of;
use crate::registry::{Label, Reference, SubjectName, VersionInfo};
use crate::render::{Inert, Text};
use crate::upstream::Trust;

const USAGE: &str = "\
schemagate publish [OPTIONS] NAMESPACE/NAME@VERSION FILE
       schemagate publish [OPTIONS] NAMESPACE/NAME CHART  (a folder or .tgz, whose Chart.yaml gives the version)
       schemagate publish [OPTIONS] NAMESPACE/NAME DIR    (files such as 1.2.0.json or aws-1.2.0.json.gz)
       schemagate publish [OPTIONS] DIR                   (namespace/name/version.json, as `capture` writes them)
       schemagate publish [OPTIONS] [NAMESPACE/NAME[@VERSION]] NAME  (a name to fetch, such as oci://HOST/CHART:1.2.3)";

#[derive(clap::Args)]
#[command(override_usage = USAGE)]
pub struct Publish {
    /// A reference, a subject, a directory of subjects, or a name to fetch
    target: String,
    /// The schema (JSON or YAML, plain, gzip or zstd, a directory of its files, a chart, a module, or a name to fetch), or a subject's directory of versions
    path: Option<PathBuf>,
    #[command(flatten)]
    upload: Upload,
    #[command(flatten)]
    fetching: Fetching,
    #[command(flatten)]
    server: Server,
}

#[derive(Default, clap::Args)]
pub struct Upload {
    #[command(flatten)]
    options: FileOptions,
    /// Set how the subject's versions are ordered [default: inferred from the labels]
    #[arg(long, value_parser = one_of::<Scheme>())]
    scheme: Option<Scheme>,
    /// Succeed, and store nothing, if the version exists with other content
    #[arg(long)]
    skip_existing: bool,
}

impl Publish {
    pub async fn run(self, limits: Limits) -> Result<Exit> {
        let Self { target, path, upload, fetching, server } = self;
        let fetcher = fetching.open(server.remote(limits));
        let (destination, source) = match &path {
            Some(path) => (Some(target.as_str()), path.to_string_lossy()),
            None => (None, target.as_str().into()),
        };
        let pin = match source.parse() {
            Ok(Operand::Named(pin)) => Some(*pin),
            Ok(Operand::Stored(reference)) if destination.is_none() => {
                Some(fetcher.pin_for(&reference).await?)
            }
            _ => None,
        };
        if let Some(pin) = pin {
            let published = publish_fetched(&fetcher, &pin, destination, &upload).await;
            return published.with_context(|| format!("cannot publish {pin}"));
        }
        let mut uploads = match path {
            Some(file) if target.contains('@') => vec![(target.parse().map_err(Error::msg)?, file)],
            Some(path) if path.is_file() || formats::is_whole_folder(&|name| path.join(name).is_file()) => {
                let version = own_version(&path, &Budget::new(limits))
                    .with_context(|| format!("cannot publish {}", path.display()))?;
                vec![(Reference { subject: target.parse().map_err(Error::msg)?, version }, path)]
            }
            Some(dir) => named_files(&dir, |_| target.parse().map_err(Error::msg))?,
            None => named_files(Path::new(&target), |file| {
                let dirs: Vec<_> = std::path::absolute(file)?
                    .ancestors()
                    .skip(1)
                    .take(2)
                    .filter_map(|dir| Some(dir.file_name()?.display().to_string()))
                    .collect();
                let [name, namespace] = &dirs[..] else {
                    bail!("it is not in a directory namespace/name; move it there, or name the subject")
                };
                SubjectName::new(namespace, name).map_err(Error::msg)
            })?,
        };
        // In order, so that a policy holds each against the right predecessor.
        uploads.sort_by_cached_key(|(Reference { subject, version }, _): &(Reference, PathBuf)| {
            (
                subject.to_string(),
                Scheme::infer(&[], version.as_str()).and_then(|scheme| scheme.parse(version.as_str())),
            )
        });
        for (reference, file) in uploads {
            let body = files::schema(&file, upload.options.hints().format, &Budget::new(limits))
                .with_context(|| format!("cannot read {}", file.display()))?;
            let Err(error) = publish(&server, &reference, body, &upload).await else { continue };
            return show_refusal(error, &reference)
                .with_context(|| format!("cannot publish {}", file.display()));
        }
        Ok(Exit::Passed)
    }
}

/// `destination` is a reference or a subject. What it leaves out comes from the name.
async fn publish_fetched(
    fetcher: &Fetcher<'_>,
    pin: &Pin,
    destination: Option<&str>,
    upload: &Upload,
) -> Result<Exit> {
    const NO_REFERENCE: &str = "its name gives no reference; write namespace/name@version before it";
    let pin = fetcher.settle(pin, Trust::Known).await?;
    let reference = match destination {
        Some(reference) if reference.contains('@') => reference.parse().map_err(Error::msg)?,
        Some(subject) => {
            Reference::new(subject, pin.version.as_deref().context(NO_REFERENCE)?).map_err(Error::msg)?
        }
        None => reference_of(&pin).context(NO_REFERENCE)?,
    };
    let fetched = fetcher.fetch(&pin, Trust::Known, upload.options.hints()).await?;
    if let Err(error) = publish(fetcher.remote.server, &reference, fetched.bytes.into(), upload).await {
        return show_refusal(error, &reference);
    }
    fetcher.remote.attach(&reference, &fetched.attached).await?;
    Ok(Exit::Passed)
}

/// A gate's refusal is a report, and any other stays an error.
fn show_refusal(error: Error, reference: &Reference) -> Result<Exit> {
    let Some(report) = error.downcast_ref().and_then(|Refused(problem)| problem.report.as_ref()) else {
        return Err(error);
    };
    let shown = report.showing(Filter::default().apply(report, false));
    terminal::print(format!("{}{reference} was not published.\n", Text(&shown)))?;
    Ok(exit_for(report, false))
}

fn own_version(path: &Path, budget: &Budget) -> Result<Label> {
    let (upload, hints) = (files::schema(path, None, budget)?, Hints::default());
    let version = Source::open(&read::decompress(&upload, budget.limits)?, &hints, budget)?.own_version()?;
    let version =
        version.context("it does not give its version; one file is published as namespace/name@version")?;
    version.parse().map_err(Error::msg)
}

/// Every schema file below `dir` with the reference that its name gives, so that nothing is sent unless all have one.
fn named_files(
    dir: &Path,
    subject_of: impl Fn(&Path) -> Result<SubjectName>,
) -> Result<Vec<(Reference, PathBuf)>> {
    fn stem(name: &str) -> Option<&str> {
        let name = name.trim_end_matches(".gz").trim_end_matches(".zst");
        [".json", ".yaml", ".yml", ".tgz"].iter().find_map(|ending| name.strip_suffix(ending))
    }
    ensure!(
        dir.is_dir(),
        "{} is not a directory; one file is published as namespace/name@version",
        dir.display()
    );
    let named = |file: PathBuf| {
        let name = file.file_name().unwrap_or_default().display().to_string();
        let stem = stem(&name).unwrap_or_default();
        let mut endings =
            std::iter::once(stem).chain(stem.match_indices(['-', '_', '@']).map(|(at, _)| &stem[at + 1..]));
        let version = endings
            .find_map(|ending| ending.parse::<Label>().ok())
            .context("its name holds no version; name it like 1.2.0.json");
        let reference = version.and_then(|version| Ok(Reference { subject: subject_of(&file)?, version }));
        Ok((reference.with_context(|| format!("cannot publish {}", file.display()))?, file))
    };
    let files = files::below(dir, &|name| stem(name).is_some())?;
    ensure!(
        !files.is_empty(),
        "{} holds no schema file; give a folder with files such as 1.2.0.json",
        dir.display()
    );
    files.into_iter().map(named).collect()
}

pub async fn publish(server: &Server, reference: &Reference, body: Vec<u8>, upload: &Upload) -> Result<()> {
    let request = server.request(Method::PUT, &version_path(reference))?;
    let progress = terminal::progress(format!("Publishing {reference}"));
    let answer = server
        .json::<VersionInfo>(request.query(&upload.options).query(&[("scheme", upload.scheme)]).body(body))
        .await;
    drop(progress);

    let error = match answer {
        Ok((StatusCode::CREATED, stored)) => {
            return terminal::print(format!("Published {reference} ({}).\n", stored.format));
        }
        Ok(_) => return terminal::print(format!("{reference} is already stored with this content.\n")),
        Err(error) => error,
    };
    if let Some(Refused(problem)) =
        error.downcast_ref().filter(|Refused(problem)| problem.code == Problem::VERSION_CONFLICT)
    {
        if upload.skip_existing {
            return terminal::print(format!(
                "Skipped {reference}: it is already stored with other content.\n"
            ));
        }
        problem.differing_paths.iter().for_each(|path| anstream::eprintln!("differs: {}", Inert(path)));
    }
    Err(error)
}

#[derive(clap::Args)]
pub struct Versions {
    /// namespace/name
    subject: SubjectName,
    /// The form of the answer
    #[arg(long, short, default_value = "text")]
    output: Output,
    #[command(flatten)]
    server: Server,
}

impl Versions {
    pub async fn run(self) -> Result<()> {
        let versions = self.server.versions(&self.subject).await?;
        if self.output == Output::Json {
            return terminal::print_json(&VersionList { versions, next_cursor: None });
        }
        let width = versions.iter().map(|version| version.version.len()).max().unwrap_or_default();
        let line = |version: &VersionInfo| {
            let marks = [(version.prerelease, "  prerelease"), (version.yanked, "  yanked")];
            let marks: String =
                marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
            format!("{}\n", Inert(&format!("{:width$}  {}{marks}", version.version, version.published_at)))
        };
        terminal::print(versions.iter().map(line).collect::<String>())
    }
}
