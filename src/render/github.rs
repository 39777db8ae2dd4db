//! Workflow commands, which GitHub Actions shows as annotations.

use schemagate_engine::report::{Finding, Report};

use super::{Heading, Inert, Level, headline, level, remarks, sentences, why_unchecked};

pub fn report(report: &Report, heading: &Heading) -> String {
    let annotations = |finding: &Finding| {
        let kind = match level(finding, report) {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Note => "notice",
        };
        let mut places: Vec<_> = finding
            .locations
            .iter()
            .map(|location| Some((heading.in_repository(&location.file), location.line)))
            .collect();
        if places.is_empty() {
            places.push(heading.file.as_deref().map(|file| (heading.in_repository(file), 1)));
        }
        places
            .into_iter()
            .map(|place| command(kind, &finding.rule.to_string(), place, &sentences(finding)))
            .collect::<String>()
    };
    let unchecked = report.unchecked_bumps().flat_map(|bump| {
        bump.declared_at.iter().map(|at| {
            command(
                "error",
                "Could not check",
                Some((heading.in_repository(&at.file), at.line)),
                &why_unchecked(bump),
            )
        })
    });
    let closing = format!("{}. {}", report.summary, remarks(report).join(" "));
    unchecked.chain(report.findings.iter().map(annotations)).collect::<String>()
        + &command("notice", headline(report), None, &closing)
}

pub fn failure(cause: &str) -> String {
    command("error", "Could not check", None, cause)
}

/// Text that is inert has no line breaks, so it cannot start another command.
fn command(kind: &str, title: &str, place: Option<(String, u32)>, message: &str) -> String {
    let data = |text: &str| Inert(text).to_string().replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let place =
        place.map(|(file, line)| format!("file={},line={line},", property(&file))).unwrap_or_default();
    format!("::{kind} {place}title={}::{}\n", property(title), data(message))
}
