//! A rewritten file as a unified diff.

use std::fmt::Write;

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;

const CONTEXT_LINES: usize = 3;
/// A diff takes time by the square of its differences, so it is made of so many lines at a time.
const WINDOW_LINES: usize = 512;

/// `similar::TextDiff` would do this in one call, and have every algorithm compiled several times over for it.
pub fn between(name: &str, before: &str, after: &str) -> String {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let name = name.trim_start_matches("./").trim_start_matches('/').replace(char::is_control, "?");
    let mut patch = format!("--- a/{name}\n+++ b/{name}\n");
    for hunk in similar::group_diff_ops(operations(&old, &new), CONTEXT_LINES) {
        _ = writeln!(patch, "{}", UnifiedHunkHeader::new(&hunk));
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            _ = write!(patch, "{}{}", line.tag(), line.value());
            if !line.value().ends_with('\n') {
                patch += "\n\\ No newline at end of file\n";
            }
        }
    }
    patch
}

fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let (mut all, mut old_start, mut new_start) = (Vec::<DiffOp>::new(), 0, 0);
    while old_start < old.len() || new_start < new.len() {
        let [old_end, new_end] =
            [(old_start, old), (new_start, new)].map(|(start, lines)| lines.len().min(start + WINDOW_LINES));
        let mut hook = Compact::new(Replace::new(Capture::new()), old, new);
        let Ok(()) = myers::diff(&mut hook, old, old_start..old_end, new, new_start..new_end);
        let mut found = hook.into_inner().into_inner().into_ops();
        // What is said of a window's second half may be due to where that was cut.
        let is_settled = |operation: &DiffOp| matches!(*operation, DiffOp::Equal { old_index, .. } if old_index < old_start + WINDOW_LINES / 2);
        let is_last = old_end == old.len() && new_end == new.len();
        if !is_last && let Some(last) = found.iter().rposition(is_settled) {
            found.truncate(last + 1);
        }
        for operation in found {
            (old_start, new_start) =
                (old_start + operation.old_range().len(), new_start + operation.new_range().len());
            match (all.last_mut(), operation) {
                (Some(DiffOp::Equal { len, .. }), DiffOp::Equal { len: more, .. }) => *len += more,
                _ => all.push(operation),
            }
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_do_not_show() {
        let lines = |line: fn(usize) -> String| String::from_iter((0..WINDOW_LINES * 5).map(line));
        let before = lines(|number| format!("{number}\n"));
        let after = lines(|number| if number % 17 == 0 { "a\nb\n".into() } else { format!("{number}\n") });
        let whole = similar::TextDiff::from_lines(&before, &after);
        assert_eq!(between("f", &before, &after), whole.unified_diff().header("a/f", "b/f").to_string());
    }

    #[test]
    fn it_is_what_the_one_call_gives() {
        let before = "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\r\nk";
        for after in ["A\nb\nc\nd\ne\nf\ng\nh\ni\nj\r\nK", "a\nb\nc\nd\ne\nnew\nf\ng\nh\ni\nk\n", ""] {
            let whole = similar::TextDiff::from_lines(before, after);
            assert_eq!(between("./f", before, after), whole.unified_diff().header("a/f", "b/f").to_string());
        }
    }
}
