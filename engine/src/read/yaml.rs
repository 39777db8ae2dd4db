//! YAML to JSON text.

use std::fmt;

use compact_str::CompactString;
use serde::de::{DeserializeSeed, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{InputError, YamlError, heed_cancellation, yaml_documents};
use crate::budget::Budget;
use crate::threads;

const LONG_STREAM: usize = 1 << 20;

/// One document, written out as it is read, so that it is never held as values.
struct JsonText(Vec<u8>);

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut json = Vec::new();
        AsJson(&mut json).deserialize(deserializer).map(|()| Self(json))
    }
}

/// Unlike a general transcoder, this takes a key as it is spelled, so that `1.10` does not become `1.1`.
struct AsJson<'j>(&'j mut Vec<u8>);

impl AsJson<'_> {
    fn write<E: Error>(&mut self, scalar: impl Serialize) -> Result<(), E> {
        serde_json::to_writer(&mut self.0, &scalar).map_err(E::custom)
    }

    fn close(self, bracket: u8) {
        self.0.pop_if(|last| *last == b',');
        self.0.push(bracket);
    }
}

impl<'de> DeserializeSeed<'de> for AsJson<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! write_scalars {
    ($($method:ident: $scalar:ty),*) => {$(
        fn $method<E: Error>(mut self, scalar: $scalar) -> Result<(), E> {
            self.write(scalar)
        }
    )*};
}

impl<'de> Visitor<'de> for AsJson<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value that JSON has")
    }

    write_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: Error>(mut self) -> Result<(), E> {
        self.write(())
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        self.0.push(b'[');
        while items.next_element_seed(AsJson(self.0))?.is_some() {
            heed_cancellation()?;
            self.0.push(b',');
        }
        self.close(b']');
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<(), A::Error> {
        self.0.push(b'{');
        while let Some(key) = members.next_key::<CompactString>()? {
            heed_cancellation()?;
            self.write(key)?;
            self.0.push(b':');
            members.next_value_seed(AsJson(self.0))?;
            self.0.push(b',');
        }
        self.close(b'}');
        Ok(())
    }
}

fn read(text: &str, budget: &Budget) -> Result<Vec<JsonText>, YamlError> {
    yaml_documents(text, serde_saphyr::options! { strict_booleans: true }, budget)
}

/// Reads a long stream on two threads. A line of `---` ends a document wherever it stands.
///
/// With an error there is no result, since only the whole text has the right line numbers.
fn in_halves(text: &str, budget: &Budget) -> Option<Vec<JsonText>> {
    if text.len() <= LONG_STREAM {
        return None;
    }
    let middle = text.floor_char_boundary(text.len() / 2);
    let cut = middle + text[middle..].find("\n---\n")? + 1;
    let (first, second) =
        threads::join(|| read(&text[..cut], budget).ok(), || read(&text[cut..], budget).ok());
    Some(first?.into_iter().chain(second?).collect())
}

pub fn to_json(text: &str, budget: &Budget) -> Result<String, InputError> {
    let documents = in_halves(text, budget).map_or_else(|| read(text, budget), Ok).map_err(explain)?;
    let mut documents: Vec<Vec<u8>> =
        documents.into_iter().map(|JsonText(json)| json).filter(|json| json != b"null").collect();
    let json = match &mut documents[..] {
        [] => return Err(InputError::Empty),
        [only] => std::mem::take(only),
        [first, .., last] => {
            first.insert(0, b'[');
            last.push(b']');
            documents.join(&b',')
        }
    };
    Ok(String::from_utf8(json).expect("serde_json writes UTF-8"))
}

fn explain(YamlError { excess, error }: YamlError) -> InputError {
    match (excess, error.location()) {
        (Some(excess), Some(at)) => InputError::ExcessAt { line: at.line(), excess },
        (Some(excess), None) => excess.into(),
        (None, _) => InputError::Syntax { language: "JSON or YAML", cause: error.to_string() },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_its_order_and_its_line_numbers() {
        let long = format!("a: |\n  {}\n---\n", "x".repeat(LONG_STREAM));
        assert!(
            to_json(&format!("{long}b: 1\n---\nc: 2"), &Budget::default())
                .unwrap()
                .ends_with(r#"x\n"},{"b":1},{"c":2}]"#)
        );
        assert!(
            to_json(&format!("{long}b: 1\nb: 2"), &Budget::default())
                .unwrap_err()
                .to_string()
                .contains("line 5")
        );
    }
}
