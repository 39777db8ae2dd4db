//! The values of Go's literals.

/// The result is none for an escape that stands for a byte, and no character.
pub fn unquote(literal: &str) -> Option<String> {
    let inner = literal.get(1..literal.len().checked_sub(1)?)?;
    if literal.starts_with('`') {
        return Some(inner.replace('\r', ""));
    }
    let (mut text, mut rest) = (String::new(), inner);
    while let Some((before, escape)) = rest.split_once('\\') {
        let coded = |from: usize, to: usize, radix: u32| {
            Some((char::from_u32(u32::from_str_radix(escape.get(from..to)?, radix).ok()?)?, to))
        };
        let (character, length) = match escape.chars().next()? {
            'a' => ('\x07', 1),
            'b' => ('\x08', 1),
            'f' => ('\x0c', 1),
            'n' => ('\n', 1),
            'r' => ('\r', 1),
            't' => ('\t', 1),
            'v' => ('\x0b', 1),
            'u' => coded(1, 5, 16)?,
            'U' => coded(1, 9, 16)?,
            'x' => coded(1, 3, 16).filter(|(character, _)| character.is_ascii())?,
            '0'..='7' => coded(0, 3, 8).filter(|(character, _)| character.is_ascii())?,
            other => (other, other.len_utf8()),
        };
        text.push_str(before);
        text.push(character);
        rest = &escape[length..];
    }
    Some(text + rest)
}

pub fn integer(literal: &str) -> Option<i64> {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    let prefixes = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8)];
    let based = prefixes.iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)));
    match based {
        Some((digits, radix)) if !digits.is_empty() => i64::from_str_radix(digits, radix).ok(),
        _ => digits.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_bases() {
        assert_eq!(unquote(r#""a\t\"\u00e9\x41\101\\""#).as_deref(), Some("a\t\"éAA\\"));
        assert_eq!(unquote("`a\\n\r\nb`").as_deref(), Some("a\\n\nb"));
        assert_eq!(unquote(r#""\xff""#), None);
        assert_eq!(["0", "0644", "0x1F", "0b11", "1_000"].map(integer), [0, 420, 31, 3, 1000].map(Some));
    }
}
