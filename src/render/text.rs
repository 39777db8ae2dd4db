//! Terminal output. Styles are always written; the stream strips them where it is no terminal.

use std::fmt::{self, Display, Write};

use anstyle::{AnsiColor, Style};
use schemagate_engine::documents::{DocumentResult, DocumentStatus};
use schemagate_engine::model::Severity;
use schemagate_engine::report::{BumpCheck, BumpVerdict, Finding, GateResult, Report, Summary};
use schemagate_engine::rules::{Doc, Rule};

use super::bumps::{NO_BUMP, NO_VERSION, Row, counted, other_findings, rows, short_version};
use super::history::write_provider;
use super::{by_entity, headline, remarks};

pub(super) const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const OTHER_PATHS_SHOWN: usize = 3;
const LOCATIONS_SHOWN: usize = 20;

/// Text from a schema or a server, with anything that a terminal would act on escaped.
pub struct Inert<'a>(pub &'a str);

impl Display for Inert<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let reorders_text = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        self.0.char_indices().try_for_each(|(at, c)| match c {
            // CI runners take `##[` and `##vso[` for a command, anywhere in a line of the log.
            '[' if self.0[..at].ends_with("##") || self.0[..at].ends_with("##vso") => {
                write!(f, "{}", c.escape_unicode())
            }
            '\n' | '\r' | '\t' => f.write_char(' '),
            _ if c.is_control() || reorders_text(c) => write!(f, "{}", c.escape_unicode()),
            _ => f.write_char(c),
        })
    }
}

/// A report grouped by entity, worst entities first, with the verdict last where the eye lands.
pub struct Text<'a>(pub &'a Report);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let report = self.0;
        let rows = rows(report);
        if report.bumps.is_some() {
            write_table(f, &rows)?;
        }
        rows.iter().try_for_each(|row| write_findings(f, row.findings.iter().copied(), Some(row)))?;
        write_findings(f, other_findings(report), None)?;

        report.providers.iter().try_for_each(|provider| write_provider(f, provider))?;
        write_documents(f, &report.documents)?;
        remarks(report).iter().try_for_each(|remark| writeln!(f, "{DIM}{}{DIM:#}", Inert(remark)))?;
        if let Some(bump) = report.bump {
            write_bump(f, bump)?;
        }
        write_verdict(f, report)
    }
}

/// The bumps of a pull request, and below them what keeps any from being checked in full.
fn write_table(f: &mut fmt::Formatter, rows: &[Row]) -> fmt::Result {
    if rows.is_empty() {
        return writeln!(f, "{BOLD}{NO_BUMP}.{BOLD:#}");
    }
    let cells = |row @ Row { bump, .. }: &Row| {
        let verdict =
            row.work().map_or(row.verdict().to_owned(), |work| format!("{}, {work}", row.verdict()));
        let safe = bump.highest_safe.as_deref().map_or(NO_VERSION, short_version);
        [&bump.name, bump.kind.noun(), short_version(&bump.from), short_version(&bump.to), &verdict, safe]
            .map(|cell| Inert(cell).to_string())
    };
    let header = ["Dependency", "Kind", "From", "To", "Verdict", "Highest safe"].map(str::to_owned);
    let styled = rows.iter().map(|row| (bump_colour(row), cells(row)));
    let lines: Vec<_> = std::iter::once((BOLD, header)).chain(styled).collect();
    let width = |column: usize| lines.iter().map(|(_, cells)| cells[column].chars().count()).max();
    let widths: Vec<usize> = (0..lines[0].1.len()).filter_map(width).collect();
    for (style, cells) in &lines {
        let padded = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  "));
        writeln!(f, "{style}{}{style:#}", padded.collect::<String>().trim_end())?;
    }
    writeln!(f)?;
    for Row { bump, .. } in rows {
        let Some(reason) = &bump.reason else { continue };
        writeln!(f, "{BOLD}{}{BOLD:#}\n  {}", Inert(&bump.title), Inert(reason))?;
        for place in bump.declared_at.iter().take(LOCATIONS_SHOWN) {
            writeln!(f, "  {DIM}at:{DIM:#} {}", Inert(&place.to_string()))?;
        }
        writeln!(f)?;
    }
    Ok(())
}

fn bump_colour(row: &Row) -> Style {
    match row.bump.verdict {
        _ if row.is_waived() => Style::new(),
        BumpVerdict::Breaking => colour(Severity::Breaking),
        BumpVerdict::Unchecked | BumpVerdict::Undecided => colour(Severity::Undecided),
        BumpVerdict::Compatible | BumpVerdict::Unused => Style::new(),
    }
}

fn write_findings<'r>(
    f: &mut fmt::Formatter,
    findings: impl Iterator<Item = &'r Finding>,
    cause: Option<&Row>,
) -> fmt::Result {
    let bump = cause.map(|row| format!("{}: ", row.bump.title)).unwrap_or_default();
    for (entity, findings) in by_entity(findings) {
        writeln!(f, "{BOLD}{}{BOLD:#}", Inert(&format!("{bump}{entity}")))?;
        findings.into_iter().try_for_each(|finding| write_finding(f, finding, cause.is_none()))?;
        writeln!(f)?;
    }
    Ok(())
}

fn write_finding(f: &mut fmt::Formatter, finding: &Finding, shows_release: bool) -> fmt::Result {
    let style = colour(finding.severity);
    let affects: Vec<String> = finding.affects.iter().map(ToString::to_string).collect();
    let affects =
        if affects.is_empty() { String::new() } else { format!("; affects {}", affects.join(", ")) };
    writeln!(
        f,
        "  {style}{:9}{style:#}  {} {DIM}[{}{affects}]{DIM:#}",
        finding.severity.to_string(),
        Inert(&finding.message),
        finding.rule
    )?;

    let mut note = |label: &str, text: &str| writeln!(f, "{:13}{DIM}{label}:{DIM:#} {}", "", Inert(text));
    for location in finding.locations.iter().take(LOCATIONS_SHOWN) {
        note("at", &location.to_string())?;
    }
    if finding.locations.len() > LOCATIONS_SHOWN {
        note("at", &format!("{} more places, which JSON lists", finding.locations.len() - LOCATIONS_SHOWN))?;
    }
    if let Some(count) = finding.other_paths_count {
        let shown = &finding.other_paths[..finding.other_paths.len().min(OTHER_PATHS_SHOWN)];
        let more = count.saturating_sub(shown.len() as u64);
        note(
            "also at",
            &format!(
                "{}{}",
                shown.join(", "),
                if more > 0 { format!(" and {more} more") } else { String::new() }
            ),
        )?;
    }
    if shows_release && let Some(release) = &finding.introduced_in {
        let notice = finding
            .deprecated_in
            .as_ref()
            .map(|release| format!(", deprecated in {release}"))
            .unwrap_or_default();
        note("since", &format!("{release}{notice}"))?;
    }
    if let Some(users) = super::users(finding) {
        note("used by", &users)?;
    }
    if let Some(confidence) = finding.confidence {
        note("why", &format!("{} (confidence: {confidence})", finding.evidence.join("; ")))?;
    }
    if let Some(witness) = &finding.witness {
        note("witness", &witness.document.to_string())?;
        witness.edited.iter().try_for_each(|edited| note("edited to", &edited.to_string()))?;
    }
    if finding.severity == Severity::Undecided
        && let Some(before) = &finding.before
    {
        note("before", before)?;
    }
    if let Some(ruling) = &finding.ruling {
        note(
            &ruling.outcome.to_string(),
            &format!("{} (fingerprint {})", ruling.reason, finding.fingerprint),
        )?;
    }
    if finding.severity != Severity::Info {
        // Only this rule offers a block of code. Any other line break came from a schema.
        let mut lines = finding.fix.split(|c| c == '\n' && finding.rule == Rule::ProviderUndeclared);
        note("fix", lines.next().unwrap_or_default())?;
        lines.try_for_each(|line| writeln!(f, "{:18}{}", "", Inert(line)))?;
    }
    Ok(())
}

/// Each file that needs attention, and a count of the others.
fn write_documents(f: &mut fmt::Formatter, documents: &[DocumentResult]) -> fmt::Result {
    const COUNTED: [DocumentStatus; 3] =
        [DocumentStatus::Unchecked, DocumentStatus::Unaffected, DocumentStatus::Skipped];
    let mut affected: Vec<_> =
        documents.iter().filter(|document| !COUNTED.contains(&document.status)).collect();
    affected.sort_by_key(|document| document.status);
    for document in affected {
        writeln!(f, "{:15}  {}", document.status.to_string(), Inert(&document.file))?;
    }
    for status in COUNTED {
        let alike: Vec<_> = documents.iter().filter(|document| document.status == status).collect();
        let files = match alike[..] {
            [] => continue,
            [only] => only.file.clone(),
            _ => format!("{} files", alike.len()),
        };
        write!(f, "{:15}  {}", status.to_string(), Inert(&files))?;
        if status != DocumentStatus::Skipped {
            write!(f, " ({} checked)", alike.iter().map(|document| document.checked).sum::<usize>())?;
        }
        writeln!(f)?;
    }
    Ok(())
}

fn write_bump(f: &mut fmt::Formatter, bump: BumpCheck) -> fmt::Result {
    write!(f, "Required version bump: {}", bump.required)?;
    match (bump.declared, bump.sufficient) {
        (Some(declared), Some(false)) => writeln!(f, " (declared: {declared}, which is too little)"),
        (Some(declared), _) => writeln!(f, " (declared: {declared})"),
        (None, _) => writeln!(f),
    }
}

fn write_verdict(f: &mut fmt::Formatter, report: &Report) -> fmt::Result {
    let style = match report.result(false) {
        GateResult::Failed => colour(Severity::Breaking),
        GateResult::Undecided => colour(Severity::Undecided),
        GateResult::Passed => AnsiColor::Green.on_default().bold(),
    };
    let word = headline(report).to_uppercase();
    let Summary { breaking, undecided, warning, info } = report.summary;
    write!(f, "{style}{word}{style:#}: {}", report.summary)?;
    if let count @ 1.. = report.unchecked_bumps().count() {
        write!(f, "; {} could not be checked", counted(count, "bump"))?;
    }
    match (breaking + undecided + warning + info).saturating_sub(report.findings.len()) {
        0 => writeln!(f),
        hidden => writeln!(f, " {DIM}({hidden} not shown){DIM:#}"),
    }
}

fn colour(severity: Severity) -> Style {
    match severity {
        Severity::Breaking => AnsiColor::Red.on_default().bold(),
        Severity::Undecided => AnsiColor::Magenta.on_default().bold(),
        Severity::Warning => AnsiColor::Yellow.on_default(),
        Severity::Info => AnsiColor::Blue.on_default(),
    }
}

pub fn explain(rule: Rule) -> String {
    let Doc { id, meaning, hurts, example, remedy } = rule.doc();
    format!(
        "{BOLD}{id}{BOLD:#}\n{meaning}\n\n{BOLD}Who is hurt:{BOLD:#} {hurts}\n{BOLD}Example:{BOLD:#} {example}\n{BOLD}Remedy:{BOLD:#} {remedy}\n"
    )
}
