//! Markdown for a pull request, which also serves as release notes.

mod bumps;

use std::fmt::Write;

use schemagate_engine::model::Severity;
use schemagate_engine::report::{Finding, Report, Ruling, RulingOutcome};

use super::{Heading, Inert, Level, by_entity, escape_markup, headline, level, remarks};

/// GitHub takes 65,536 characters in a comment. The rest is left for the closing lines.
const FINDINGS_BUDGET: usize = 56_000;
const REMARKS_BUDGET: usize = 6_000;
/// A section with more findings than this starts folded.
const UNFOLDED: usize = 30;
const LOCATIONS_SHOWN: usize = 5;
const LONGEST_TEXT: usize = 600;

pub fn report(report: &Report, heading: &Heading) -> String {
    within(FINDINGS_BUDGET, report, heading)
}

/// For a file, which has room for every finding.
pub fn whole(report: &Report, heading: &Heading) -> String {
    within(usize::MAX, report, heading)
}

fn within(budget: usize, report: &Report, heading: &Heading) -> String {
    if report.bumps.is_some() {
        return bumps::report(report, heading);
    }
    let mut page = format!("### {}: {}\n\n", headline(report), code(&heading.title));
    // That there was nothing to hold a candidate against says more than any count.
    let opening = report.gate.as_ref().filter(|gate| gate.baselines.is_empty()).map(|gate| &gate.basis);
    page.extend(opening.map(|basis| prose(basis) + "\n\n"));
    _ = write!(page, "{}.", report.summary);
    if let Some(bump) = report.bump {
        let declared =
            bump.declared.map(|declared| format!(", and a {declared} one is declared")).unwrap_or_default();
        _ = write!(page, " This needs a {} version bump{declared}.", bump.required);
    }
    page += "\n";

    let mut left_out = 0;
    for title in ["Fails the gate", "Breaking changes", "Undecided", "Waived", "Warnings", "Other changes"] {
        let findings: Vec<&Finding> =
            report.findings.iter().filter(|finding| section(finding) == title).collect();
        let Some(first) = findings.first() else { continue };
        let open = if level(first, report) == Level::Error
            || first.severity == Severity::Breaking && findings.len() <= UNFOLDED
        {
            " open"
        } else {
            ""
        };
        _ = write!(page, "\n<details{open}><summary><b>{title}</b> ({})</summary>\n", findings.len());
        for (entity, findings) in by_entity(findings) {
            let mut heading = format!("\n{} {}\n\n", entity.kind, code(&entity.name));
            for finding in findings {
                let item = item(finding);
                if left_out > 0 || page.len() + heading.len() + item.len() > budget {
                    left_out += 1;
                } else {
                    page.extend([std::mem::take(&mut heading), item]);
                }
            }
        }
        page += "\n</details>\n";
    }

    if left_out > 0 {
        _ = write!(page, "\n{left_out} more findings do not fit here.\n");
    }
    let limit = page.len() + REMARKS_BUDGET;
    for remark in remarks(report) {
        if page.len() < limit && opening != Some(&remark) {
            _ = write!(page, "\n{}\n", prose(&remark));
        }
    }
    page + &link(heading)
}

pub fn failure(cause: &str, heading: &Heading) -> String {
    format!(
        "### Could not check: {}\n\nNothing is known about what breaks: {}\n",
        code(&heading.title),
        prose(cause)
    )
}

fn link(heading: &Heading) -> String {
    let link = heading
        .link
        .as_ref()
        .map(|url| format!("\n<a href=\"{}\">Open in the dashboard</a>\n", escape_markup(url)));
    link.unwrap_or_default()
}

fn section(finding: &Finding) -> &'static str {
    match (finding.ruling.as_ref().map(|ruling| ruling.outcome), finding.severity) {
        (Some(RulingOutcome::Fails), _) => "Fails the gate",
        (Some(RulingOutcome::Waived), _) => "Waived",
        (_, Severity::Breaking) => "Breaking changes",
        (_, Severity::Undecided) => "Undecided",
        (_, Severity::Warning) => "Warnings",
        (_, Severity::Info) => "Other changes",
    }
}

fn item(finding: &Finding) -> String {
    let mut item = format!("- {}", prose(&finding.message));
    if finding.severity != Severity::Info {
        _ = write!(item, " {}", prose(&finding.fix));
    }
    item += "\n";
    for location in finding.locations.iter().take(LOCATIONS_SHOWN) {
        _ = writeln!(item, "  - {}", code(&location.to_string()));
    }
    if finding.locations.len() > LOCATIONS_SHOWN {
        _ = writeln!(item, "  - and {} more places", finding.locations.len() - LOCATIONS_SHOWN);
    }
    if let Some(users) = super::users(finding) {
        _ = writeln!(item, "  - used by {}", prose(&users));
    }
    item + &ruling(finding)
}

/// A line below a finding that a gate counts, with what a waiver needs.
fn ruling(finding: &Finding) -> String {
    match &finding.ruling {
        Some(Ruling { outcome, reason, .. }) if *outcome != RulingOutcome::Allowed => {
            let Finding { rule, fingerprint, .. } = finding;
            format!("  - {outcome}: {} (`{rule}`, fingerprint `{fingerprint}`)\n", prose(reason))
        }
        _ => String::new(),
    }
}

fn shortened(text: &str) -> String {
    let text = Inert(text).to_string();
    if text.len() > LONGEST_TEXT {
        format!("{}…", &text[..text.floor_char_boundary(LONGEST_TEXT)])
    } else {
        text
    }
}

fn code(text: &str) -> String {
    if text.trim().is_empty() { String::new() } else { format!("`{}`", shortened(text).replace('`', "'")) }
}

/// Text whose backticks mark code. Nothing else in it becomes markup, a link or a mention.
fn prose(text: &str) -> String {
    let text = shortened(text);
    let pieces: Vec<&str> = text.split('`').collect();
    let mut out = String::new();
    for (index, piece) in pieces.iter().enumerate() {
        // Two spans with nothing between them would run their backticks together.
        if index % 2 == 1 && index + 1 < pieces.len() && !out.ends_with('`') {
            out += &code(piece);
            continue;
        }
        let mut characters = piece.chars().peekable();
        while let Some(c) = characters.next() {
            let is_in_word = characters.peek().is_some_and(|next| !next.is_whitespace());
            match c {
                '\\' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '!' => {
                    out.extend(['\\', c])
                }
                // GitHub finds mentions, references, emoji and bare links after it has undone the escapes.
                '@' | '#' | ':' if is_in_word => out.extend([c, '\u{200b}']),
                '.' if out.to_lowercase().ends_with("www") => out.extend(['\u{200b}', c]),
                _ => out.push(c),
            }
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_backticks_are_markup() {
        assert_eq!(prose("`a[*]` <b>x</b> [l](u)"), r"`a[*]` \<b\>x\</b\> \[l\](u)");
        assert_eq!(
            prose("@team #1 https://x www.x\n# `odd").replace('\u{200b}', "^"),
            "@^team #^1 https:^//x www^.x # odd"
        );
        assert_eq!(prose("`a``<b>`"), r"`a`\<b\>");
    }
}
