//! The first version of HCL, which CLI configurations are still written in.
//!
//! It allows what parsers of today's HCL refuse: quoted names, commas in a block, and several settings on one line.

use serde_json::{Map, Value, json};

/// As the JSON syntax has it: a label is a key, and a block that is repeated is a list. Every scalar is a string.
pub fn parse(text: &str) -> Option<Value> {
    let mut reader = Reader { rest: text };
    let top = reader.members()?;
    reader.rest.is_empty().then_some(top)
}

struct Reader<'t> {
    rest: &'t str,
}

impl Reader<'_> {
    fn members(&mut self) -> Option<Value> {
        let mut members = Map::new();
        while let Some(name) = self.scalar() {
            let label = self.scalar();
            self.take('=');
            let (value, slot) = (self.value()?, members.entry(name).or_insert(Value::Null));
            match (label, slot) {
                (Some(label), labelled @ (Value::Null | Value::Object(_))) => labelled[label] = value,
                (Some(_), _) => return None,
                (None, Value::Array(repeated)) => repeated.push(value),
                (None, first @ Value::Object(_)) => *first = json!([first, value]),
                (None, slot) => *slot = value,
            }
            self.take(',');
        }
        Some(members.into())
    }

    fn value(&mut self) -> Option<Value> {
        if self.take('{') {
            return self.members().filter(|_| self.take('}'));
        }
        if !self.take('[') {
            return self.scalar().map(Value::String);
        }
        let mut items = Vec::new();
        while !self.take(']') {
            items.push(self.value()?);
            self.take(',');
        }
        Some(items.into())
    }

    fn scalar(&mut self) -> Option<String> {
        self.skip_blanks();
        if self.rest.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.rest).into_iter();
            let string = strings.next()?.ok()?;
            self.rest = &self.rest[strings.byte_offset()..];
            return Some(string);
        }
        let after = self.rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_-.".contains(c));
        let word = &self.rest[..self.rest.len() - after.len()];
        self.rest = after;
        (!word.is_empty()).then(|| word.to_owned())
    }

    fn take(&mut self, sign: char) -> bool {
        self.skip_blanks();
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        const COMMENTS: [(&str, &str); 3] = [("#", "\n"), ("//", "\n"), ("/*", "*/")];
        self.rest = self.rest.trim_start();
        while let Some((_, end)) = COMMENTS.iter().find(|(start, _)| self.rest.starts_with(start)) {
            self.rest = self.rest.split_once(end).unwrap_or_default().1.trim_start();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_what_only_the_first_version_allows() {
        let text = r##"# One
            credentials "a" { token = "x\"#" } credentials "b" {} // Two
            ways { dev { "acme/farm" = "C:\\bin" } /* Three */ to { url = "${type}", only = ["*/*",] } to {} to {} }
            quiet = true"##;
        let ways =
            json!({"dev": {"acme/farm": "C:\\bin"}, "to": [{"url": "${type}", "only": ["*/*"]}, {}, {}]});
        let expected =
            json!({"credentials": {"a": {"token": "x\"#"}, "b": {}}, "ways": ways, "quiet": "true"});
        assert_eq!(parse(text), Some(expected));
    }

    #[test]
    fn it_refuses_what_is_incomplete() {
        for text in ["a {", "a = [", "a = \"", "a =", "}", "a = 1 a \"label\" {}"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }
}
