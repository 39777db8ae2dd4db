//! The patterns of waivers. Paths have stars of their own, for the items of a list and the values of a map.

use wildmatch::WildMatchPattern;

/// Stand-ins for the wildcards, so that `*` and `?` can be literal. Reports escape both characters.
const ANYTHING: char = '\u{0}';
const UNUSED: char = '\u{1}';

/// A `*` matches anything, except in `[*]` and where it meets a star of the text before any other wildcard has matched.
pub fn matches(pattern: &str, text: &str) -> bool {
    let pieces = pattern.split("[*]").map(|piece| piece.replace('*', &ANYTHING.to_string()));
    let wildcards = pieces.collect::<Vec<_>>().join("[*]");
    let shared: usize =
        pattern.chars().zip(text.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
    WildMatchPattern::<ANYTHING, UNUSED>::new(&wildcards[shared..]).matches(&text[shared..])
}

/// Whether it matches nothing but itself.
pub fn is_literal(pattern: &str) -> bool {
    !pattern.contains(['*', ANYTHING, UNUSED])
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn the_stars_of_a_path_are_no_wildcards() {
        for (pattern, other) in [
            ("pens[*].size", "pens[*].troughs[*].size"),
            ("pens[*]", r#"pens["a.b"]"#),
            ("pens.*.size", "pens.*.troughs.*.size"),
            ("pens.*", "pens.*.size"),
            (r#"hosts["*.farm"]"#, r#"hosts["*.old.farm"]"#),
            (r#"["open?"]"#, r#"["open!"]"#),
        ] {
            assert!(matches(pattern, pattern) && !matches(pattern, other), "{pattern}");
        }
    }

    #[test]
    fn any_other_star_matches_anything() {
        for (pattern, text) in [
            ("*", ""),
            ("old_*", "old_pens[*].size"),
            ("*.size", "pens[*].size"),
            ("spec.*", "spec.pens.*.size"),
            ("pens[*].*", "pens[*].troughs[*].size"),
            ("pens.**", "pens.*.size"),
            ("*ß[*]", "maß[*]"),
        ] {
            assert!(matches(pattern, text), "{pattern}");
        }
        assert!(!matches("*s[*].size", "pens[*].gate[*].size"));
    }
}
