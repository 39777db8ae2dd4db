//! The comment on a pull request that bumps dependencies: a table of them, and then what each asks for.

use std::fmt::Write;

use schemagate_engine::model::{EntityKind, Severity};
use schemagate_engine::report::{BumpVerdict, DependencyBump, Finding, GateResult, Location, Report};

use super::{FINDINGS_BUDGET, LOCATIONS_SHOWN, REMARKS_BUDGET, code, prose, ruling};
use crate::render::bumps::{
    NO_BUMP, NO_VERSION, Row, counted, is_waived, other_findings, rows, short_version,
};
use crate::render::{Heading, headline, remarks};

const DECLARATIONS_SHOWN: usize = 3;
/// The table leaves the rest of a comment to the findings.
const TABLE_BUDGET: usize = FINDINGS_BUDGET / 3;

pub fn report(report: &Report, heading: &Heading) -> String {
    let rows = rows(report);
    let mut page = Page { text: String::new(), heading, left_out: 0 };
    _ = writeln!(page.text, "### {}", title(report, &rows));
    page.table(&rows);
    rows.iter().for_each(|row| page.section(row));

    let others: Vec<&Finding> = other_findings(report).collect();
    if !others.is_empty() {
        page.text += "\n#### In the way of the check\n\n";
        page.findings(&others);
    }
    if page.left_out > 0 {
        _ = writeln!(page.text, "\n{} more findings do not fit here.", page.left_out);
    }
    page.remarks(&remarks(report));
    _ = writeln!(page.text, "\n<sub>schemagate {} on {}</sub>", report.engine_version, prose(&heading.title));
    page.text
}

/// The result, and how many bumps bring it about.
fn title(report: &Report, rows: &[Row]) -> String {
    let share = |verdict, one: &str, several: &str| {
        let count = rows.iter().filter(|row| row.bump.verdict == verdict && !row.is_waived()).count();
        match (count, rows.len()) {
            (0, _) => None,
            (1, 1) => Some(format!("this bump {one}")),
            (1, all) => Some(format!("1 of {all} bumps {one}")),
            (2, 2) => Some(format!("both bumps {several}")),
            (count, all) if count == all => Some(format!("all {all} bumps {several}")),
            (count, all) => Some(format!("{count} of {all} bumps {several}")),
        }
    };
    let detail = share(BumpVerdict::Breaking, "needs edits", "need edits")
        .or_else(|| share(BumpVerdict::Unchecked, "has no verdict", "have no verdict"))
        .or_else(|| share(BumpVerdict::Undecided, "needs a review", "need a review"));
    let detail = match detail {
        Some(detail) => detail,
        None if report.result(false) != GateResult::Passed => return headline(report).to_owned(),
        None if rows.is_empty() => return NO_BUMP.to_owned(),
        None if rows.iter().any(Row::is_waived) => "all that breaks is waived".to_owned(),
        None if rows.len() == 1 => "this bump needs no edit".to_owned(),
        None => format!("none of the {} bumps needs an edit", rows.len()),
    };
    format!("{}: {detail}", headline(report))
}

struct Page<'p> {
    text: String,
    heading: &'p Heading,
    /// The findings for which there was no room.
    left_out: usize,
}

impl Page<'_> {
    fn table(&mut self, rows: &[Row]) {
        if rows.is_empty() {
            return;
        }
        self.text += "\n| | Dependency | Bump | Verdict | Highest safe version |\n|---|---|---|---|---|\n";
        for (index, row @ Row { bump, .. }) in rows.iter().enumerate() {
            if self.text.len() > TABLE_BUDGET {
                _ = writeln!(self.text, "| | and {} more | | | |", rows.len() - index);
                break;
            }
            let verdict = match bump.verdict {
                BumpVerdict::Compatible | BumpVerdict::Unused => row.verdict().to_owned(),
                _ => format!("**{}**", row.verdict()),
            };
            let cells = [
                mark(row).to_owned(),
                format!("{}<br><sub>{}</sub>", code(&bump.name), bump.kind.noun()),
                step(bump),
                row.work().map_or(verdict.clone(), |work| format!("{verdict}<br><sub>{work}</sub>")),
                bump.highest_safe
                    .as_ref()
                    .map_or_else(|| NO_VERSION.to_owned(), |safe| code(short_version(safe))),
            ];
            // A bar ends a cell even within code.
            _ = writeln!(self.text, "| {} |", cells.map(|cell| cell.replace('|', "\\|")).join(" | "));
        }
    }

    /// What has to be done stands in the open, and the rest is folded.
    fn section(&mut self, row @ Row { bump, findings }: &Row) {
        let (pressing, minor): (Vec<&Finding>, Vec<&Finding>) =
            findings.iter().partition(|finding| finding.severity.may_break() && !is_waived(finding));
        if findings.is_empty() && bump.reason.is_none() {
            return;
        }
        if self.text.len() > FINDINGS_BUDGET {
            self.left_out += findings.len();
            return;
        }
        _ = writeln!(self.text, "\n#### {} {} {}\n", mark(row), code(&bump.name), step(bump));
        _ = writeln!(self.text, "{}\n", self.introduction(bump));
        self.findings(&pressing);
        if !minor.is_empty() {
            let waived = minor.iter().filter(|finding| is_waived(finding)).count();
            let counts = [(minor.len() - waived, "warning"), (waived, "waived finding")];
            let counts = counts.into_iter().filter(|(count, _)| *count > 0);
            let title: Vec<String> = counts.map(|(count, noun)| counted(count, noun)).collect();
            _ = writeln!(self.text, "\n<details><summary>{}</summary>\n", title.join(", "));
            self.findings(&minor);
            self.text += "\n</details>\n";
        }
    }

    fn introduction(&self, bump: &DependencyBump) -> String {
        let shown = bump.declared_at.iter().take(DECLARATIONS_SHOWN);
        let mut places = Vec::from_iter(shown.map(|at| self.place(&at.file, at.line))).join(", ");
        if let more @ 1.. = bump.declared_at.len().saturating_sub(DECLARATIONS_SHOWN) {
            _ = write!(places, " and {}", counted(more, "more place"));
        }
        let reason = bump.reason.as_ref().map(|reason| format!("\n\n> {}", prose(reason)));
        format!("Bumped in {places}.{}", reason.unwrap_or_default())
    }

    fn findings(&mut self, findings: &[&Finding]) {
        for finding in findings {
            let item = self.item(finding);
            if self.left_out > 0 || self.text.len() + item.len() > FINDINGS_BUDGET {
                self.left_out += 1;
            } else {
                self.text += &item;
            }
        }
    }

    fn item(&self, finding: &Finding) -> String {
        let doubt = if finding.severity == Severity::Undecided { "**Undecided:** " } else { "" };
        // The heading names a chart or a module, and the message a file.
        let entity = match finding.entity.name.as_str() {
            name if name.is_empty() || finding.entity.kind == EntityKind::File => String::new(),
            name => format!("{}: ", code(name)),
        };
        let mut item =
            format!("- {doubt}{entity}{}<br>**Fix:** {}\n", prose(&finding.message), prose(&finding.fix));
        for location in finding.locations.iter().take(LOCATIONS_SHOWN) {
            _ = writeln!(item, "  - {}", self.location(location));
        }
        if let more @ 1.. = finding.locations.len().saturating_sub(LOCATIONS_SHOWN) {
            _ = writeln!(item, "  - and {}", counted(more, "more place"));
        }
        item + &ruling(finding)
    }

    fn location(&self, location: &Location) -> String {
        let mut text = self.place(&location.file, location.line);
        if !location.address.is_empty() {
            let value = location.value.as_ref().map(|value| format!(" = {value}")).unwrap_or_default();
            _ = write!(text, " {} {}", location.usage, code(&format!("{}{value}", location.address)));
        }
        text.extend(location.note.iter().map(|note| format!(" ({})", prose(note))));
        text
    }

    fn place(&self, file: &str, line: u32) -> String {
        let place = code(&format!("{}:{line}", self.heading.in_repository(file)));
        match self.heading.checkout.as_ref().and_then(|checkout| checkout.link_to(file, line)) {
            Some(url) => format!("[{place}]({url})"),
            None => place,
        }
    }

    fn remarks(&mut self, remarks: &[String]) {
        if remarks.is_empty() {
            return;
        }
        self.text += "\n<details><summary>What this check does not cover</summary>\n\n";
        let limit = self.text.len() + REMARKS_BUDGET;
        for remark in remarks {
            if self.text.len() < limit {
                _ = writeln!(self.text, "- {}", prose(remark.trim_start_matches("Not checked: ")));
            }
        }
        self.text += "\n</details>\n";
    }
}

fn step(bump: &DependencyBump) -> String {
    format!("{} → {}", code(short_version(&bump.from)), code(short_version(&bump.to)))
}

fn mark(row: &Row) -> &'static str {
    match row.bump.verdict {
        _ if row.is_waived() => "☑️",
        BumpVerdict::Breaking => "❌",
        BumpVerdict::Unchecked => "❔",
        BumpVerdict::Undecided => "⚠️",
        BumpVerdict::Compatible => "✅",
        BumpVerdict::Unused => "➖",
    }
}
