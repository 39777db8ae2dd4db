//! Accepting findings that would fail a gate.

use chrono::NaiveDate;
use foldhash::HashMap;

use super::pattern;
use crate::model::Severity;
use crate::report::{Finding, GateResult, Report, RulingOutcome, Waiver};
use crate::rules::Rule;

const MAX_TEXT: usize = 1000;

impl Waiver {
    /// A waiver that matches nothing or everything, or that nobody answers for, is refused.
    pub fn validate(&self) -> Result<(), &'static str> {
        let texts = [self.entity.as_deref(), self.path.as_deref(), Some(&self.reason), Some(&self.author)];
        let has_pattern = self.rule.is_some() || self.entity.is_some() || self.path.is_some();
        match &self.fingerprint {
            _ if self.reason.trim().is_empty() || self.author.trim().is_empty() => {
                Err("a waiver needs a `reason` and an `author`")
            }
            _ if texts.into_iter().flatten().any(|text| text.len() > MAX_TEXT) => {
                Err("each text of a waiver may have 1000 bytes")
            }
            Some(_) if has_pattern => Err("a waiver has either a `fingerprint`, or a `rule` with patterns"),
            Some(hex)
                if hex.len() != Finding::FINGERPRINT_DIGITS
                    || !hex.bytes().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                Err("a `fingerprint` is 16 hexadecimal digits")
            }
            None if self.rule.is_none() => Err("a waiver needs a `fingerprint` or a `rule`"),
            _ => Ok(()),
        }
    }

    pub fn has_expired(&self, today: NaiveDate) -> bool {
        self.expires.is_some_and(|last_day| last_day < today)
    }

    /// Which findings of a report it accepts. A path that the report itself has names that path alone.
    pub fn matcher<'w>(&'w self, findings: &[Finding]) -> impl Fn(&Finding) -> bool + use<'w> {
        self.matcher_among(&Vec::from_iter(findings))
    }

    fn matcher_among<'w>(&'w self, findings: &[&Finding]) -> impl Fn(&Finding) -> bool + use<'w> {
        let is_own_path = |finding: &Finding| self.path.as_ref() == Some(&finding.path);
        let is_copied = findings.iter().any(|finding| is_own_path(finding) && self.matches(finding));
        move |finding| self.matches(finding) && (!is_copied || self.path.as_ref() == Some(&finding.path))
    }

    /// The fingerprint or the entity's name that all of its findings have, if there is one.
    fn key(&self) -> Option<String> {
        let fingerprint = self.fingerprint.as_deref().map(str::to_ascii_lowercase);
        fingerprint.or_else(|| self.entity.clone().filter(|pattern| pattern::is_literal(pattern)))
    }

    fn matches(&self, finding: &Finding) -> bool {
        let fits = |pattern: &Option<String>, text: &str| {
            pattern.as_ref().is_none_or(|pattern| pattern::matches(pattern, text))
        };
        match (&self.fingerprint, self.rule) {
            // What could not be read was not checked, which nobody can accept.
            _ if finding.rule == Rule::DocumentUnreadable => false,
            (Some(fingerprint), _) => fingerprint.eq_ignore_ascii_case(&finding.fingerprint),
            (None, rule) => {
                rule.is_some_and(|rule| rule.identity() == finding.rule.identity())
                    && fits(&self.entity, &finding.entity.name)
                    && fits(&self.path, &finding.path)
            }
        }
    }
}

/// Lifts the rulings that `waivers` accept on this day, and settles the gate's result. Waived findings stay.
pub fn waive(report: &mut Report, waivers: &[Waiver], today: NaiveDate) {
    let Some(gate) = &mut report.gate else { return };
    let all = Vec::from_iter(0..report.findings.len());
    let mut by_key: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, finding) in report.findings.iter().enumerate() {
        for key in [finding.fingerprint.clone(), finding.entity.name.to_string()] {
            by_key.entry(key).or_default().push(index);
        }
    }
    for waiver in waivers {
        if waiver.has_expired(today) {
            gate.expired_waivers.push(waiver.clone());
            continue;
        }
        let candidates = waiver.key().map_or(Some(&all), |key| by_key.get(&key)).into_iter().flatten();
        let accepts =
            waiver.matcher_among(&Vec::from_iter(candidates.clone().map(|&index| &report.findings[index])));
        let mut is_used = false;
        for &index in candidates {
            let finding = &mut report.findings[index];
            if accepts(finding)
                && let Some(ruling) = &mut finding.ruling
                && ruling.outcome != RulingOutcome::Allowed
            {
                let until = waiver.expires.map(|day| format!(", until {day}")).unwrap_or_default();
                (ruling.outcome, ruling.reason) =
                    (RulingOutcome::Waived, format!("{} ({}{until})", waiver.reason, waiver.author));
                is_used = true;
            }
        }
        gate.unused_waivers.extend((!is_used).then(|| waiver.clone()));
    }
    let failing = || report.findings.iter().filter(|finding| finding.fails_gate());
    gate.result = match failing().next() {
        None => GateResult::Passed,
        Some(_) if failing().all(|finding| finding.severity == Severity::Undecided) => GateResult::Undecided,
        Some(_) => GateResult::Failed,
    };
}
