//! What a template of YAML spells out, such as a helmfile or the Application in a chart of applications.

use crate::documents::{Data, Tree};
use crate::formats::dependencies::base_name;

/// They stand around what is left of an action.
const OPEN: char = '⟦';
const CLOSE: char = '⟧';

pub fn has_template_ending(name: &str) -> bool {
    [".gotmpl", ".tftpl", ".tmpl", ".tpl"].iter().any(|ending| name.ends_with(ending))
}

pub fn is_template(name: &str, text: &str) -> bool {
    let is_rendered = has_template_ending(name)
        || base_name(name).starts_with("helmfile")
        || name.split('/').any(|folder| folder == "templates")
        || text.lines().any(|line| line.starts_with("releases:"));
    is_rendered && text.contains("{{") || text.lines().any(is_directive)
}

/// Whether a line holds nothing but a directive or an interpolation of Terraform's.
fn is_directive(line: &str) -> bool {
    let line = line.trim();
    (line.starts_with("%{") || line.starts_with("${")) && line.ends_with('}')
}

/// YAML with the same lines. An action that has a line to itself goes, and any other becomes part of a string.
pub fn without_actions(text: &str) -> String {
    let lines = text.split_inclusive('\n').map(|line| if is_directive(line) { "\n" } else { line });
    let text: String = lines.collect();
    let (mut plain, mut rest) = (String::new(), text.as_str());
    while let Some((before, opened)) = rest.split_once("{{") {
        // A raw string may hold a whole action, which helmfile renders later.
        let raw = opened.trim_start_matches([' ', '-']).strip_prefix('`').and_then(|raw| raw.find('`'));
        let start = raw.and_then(|length| Some(opened.find('`')? + length)).unwrap_or(0);
        let Some(end) = opened[start..].find("}}").map(|at| start + at) else { break };
        let (action, after) = (&opened[..end], &opened[end + "}}".len()..]);
        plain += before;
        let starts_line = plain.trim_end_matches([' ', '\t']).ends_with('\n') || plain.trim().is_empty();
        let next = after.trim_start_matches([' ', '\t', '\r']);
        if !starts_line || !(next.is_empty() || next.starts_with(['\n', '{'])) {
            let words = action.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c));
            let words: Vec<&str> = words.filter(|word| !["", "-"].contains(word)).collect();
            plain += &format!("{OPEN}{}{CLOSE}", words.join(" "));
        }
        plain.extend(action.matches('\n'));
        rest = after;
    }
    plain + rest
}

/// Makes an unknown value of each string that held an action or has an interpolation, and drops each key that did.
pub fn forget_actions(tree: &mut Tree) {
    match &mut tree.data {
        Data::Text(text) if text.contains(OPEN) || text.contains("${") => {
            tree.data = Data::Unknown(Some(text.replace(OPEN, "{{").replace(CLOSE, "}}").into()));
        }
        Data::Map(members) => members.retain(|(key, _)| !key.contains(OPEN)),
        _ => {}
    }
    tree.children_mut().for_each(forget_actions);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_stay_where_they_are() {
        let template = "{{- if .Values.on }}\na: {{ .Values.a | quote }}\n  {{/* x\ny */}}\nb: v/{{`{{ .Name }}`}}.yaml\n";
        assert_eq!(without_actions(template), "\na: ⟦.Values.a quote⟧\n  \n\nb: v/⟦.Name⟧.yaml\n");
    }
}
