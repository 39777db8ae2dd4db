//! From the bytes that people send to JSON text or a tree of files: decompression, text encoding and YAML.

mod archive;
mod json;
mod tidy;
mod yaml;
mod yaml_stream;

use std::borrow::Cow;
use std::io::Read;
use std::sync::OnceLock;

use bytes::Bytes;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;

pub use archive::{is_archive, pack as pack_archive};
pub use json::{Entries, Unique, normalise_numbers};
pub use tidy::within_log;
pub use yaml_stream::{YamlError, heed_cancellation, yaml_documents};

use crate::budget::{Budget, Limits, MIB};

/// As deep as `serde_json` goes, and so YAML too.
const MAX_DEPTH: usize = 127;

const TOP_LEVEL: &str = "the top level";

const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];

#[derive(Debug, thiserror::Error)]
pub enum InputError {
    #[error("the file is empty")]
    Empty,
    #[error("the file holds more than the limit of {limit_mib} MiB (--max-file-mib)")]
    TooLarge { limit_mib: usize },
    #[error("the {codec} data is damaged or cut short: {cause}")]
    Compression { codec: &'static str, cause: std::io::Error },
    #[error("the file is not text: line {line} is neither UTF-8 nor UTF-16 with a byte order mark")]
    Encoding { line: usize },
    #[error("the file is not valid {language}: {cause}")]
    Syntax { language: &'static str, cause: String },
    /// Well-formed text that does not hold what its format prescribes.
    #[error("at {place}: {cause}")]
    Structure { place: String, cause: String },
    #[error(transparent)]
    Excess(#[from] Excess),
    #[error("at line {line}: {excess}")]
    ExcessAt { line: u64, excess: Excess },
}

/// Why a file is not read to its end, though it may be well formed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Excess {
    #[error("it nests deeper than the limit of {0} levels")]
    Depth(usize),
    #[error("aliases add more than the limit of {0} values to the files (--max-alias-nodes)")]
    Aliases(u32),
    #[error("the work was cancelled")]
    Cancelled,
}

/// Fails once the work is cancelled.
pub fn ensure_wanted(budget: &Budget) -> Result<(), InputError> {
    if budget.is_cancelled() { Err(Excess::Cancelled.into()) } else { Ok(()) }
}

impl InputError {
    pub fn at(place: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::Structure { place: place.into(), cause: cause.into() }
    }

    /// The same error, of a part that stands at `path`.
    pub fn below(self, path: &str) -> Self {
        match self {
            Self::Structure { place, cause } if place == TOP_LEVEL => Self::at(path, cause),
            Self::Structure { place, cause } => Self::at(format!("{path}.{place}"), cause),
            other => other,
        }
    }

    /// The same error, placed within one document of several.
    pub fn within(self, document: &str) -> Self {
        match self {
            Self::Structure { place, cause } => Self::at(format!("{document}, {place}"), cause),
            other => other,
        }
    }
}

#[derive(Clone)]
pub struct File {
    /// Only a name: nothing is ever opened by it.
    pub name: String,
    pub bytes: Bytes,
    /// It came with a folder, and was not picked itself. So it may be something else altogether.
    pub is_found: bool,
}

impl File {
    pub fn new(name: impl Into<String>, bytes: impl Into<Bytes>) -> Self {
        Self { name: name.into(), bytes: bytes.into(), is_found: false }
    }

    #[must_use]
    pub fn found(self) -> Self {
        Self { is_found: true, ..self }
    }
}

/// What a schema is sent as.
pub enum Content<'a> {
    Document(Document<'a>),
    /// The files of an archive.
    Tree(Vec<File>),
}

impl<'a> Content<'a> {
    /// Opens decompressed bytes.
    pub fn new(bytes: &'a [u8], budget: &Budget) -> Result<Self, InputError> {
        if archive::is_archive(bytes) {
            archive::files(bytes).map(Self::Tree)
        } else {
            Document::new(bytes, budget).map(Self::Document)
        }
    }

    /// For a format whose schema is always one file.
    pub fn document(&self) -> Result<&Document<'a>, InputError> {
        match self {
            Self::Document(document) => Ok(document),
            Self::Tree(_) => Err(InputError::at(TOP_LEVEL, "it is an archive, and one file is needed")),
        }
    }

    /// Whether it is one document, with this key at its top level.
    pub fn has_key(&self, key: &str) -> bool {
        matches!(self, Self::Document(document) if document.is_object() && document.keys().is_ok_and(|keys| keys.get(key).is_some()))
    }
}

pub fn is_compressed(bytes: &[u8]) -> bool {
    bytes.starts_with(GZIP_MAGIC) || bytes.starts_with(ZSTD_MAGIC)
}

/// Unpacks gzip and zstd, recognised by their first bytes. Anything else is returned as it is.
pub fn decompress(bytes: &[u8], limits: Limits) -> Result<Cow<'_, [u8]>, InputError> {
    decompress_within(bytes, limits.max_file_bytes())
}

pub fn decompress_within(bytes: &[u8], limit: usize) -> Result<Cow<'_, [u8]>, InputError> {
    let unpacked = if bytes.starts_with(GZIP_MAGIC) {
        Cow::Owned(unpack("gzip", Ok(flate2::bufread::MultiGzDecoder::new(bytes)), limit)?)
    } else if bytes.starts_with(ZSTD_MAGIC) {
        Cow::Owned(unpack("zstd", zstd::Decoder::with_buffer(bytes), limit)?)
    } else {
        Cow::Borrowed(bytes)
    };
    if unpacked.len() > limit { Err(InputError::TooLarge { limit_mib: limit / MIB }) } else { Ok(unpacked) }
}

fn unpack(
    codec: &'static str,
    decoder: std::io::Result<impl Read>,
    limit: usize,
) -> Result<Vec<u8>, InputError> {
    let mut unpacked = Vec::new();
    decoder
        .and_then(|decoder| decoder.take(limit as u64 + 1).read_to_end(&mut unpacked))
        .map_err(|cause| InputError::Compression { codec, cause })?;
    Ok(unpacked)
}

/// One well-formed file, held as JSON text so that readers can borrow from it.
pub struct Document<'a> {
    json: Cow<'a, str>,
    /// Line numbers in converted YAML would mislead, so errors leave them out.
    converted: bool,
    /// Those of the top level. The check for well-formedness usually meets them already.
    keys: OnceLock<Entries<IgnoredAny>>,
}

impl<'a> Document<'a> {
    /// Reads JSON or YAML from decompressed bytes. A YAML stream of several documents becomes an array.
    pub fn new(bytes: &'a [u8], budget: &Budget) -> Result<Self, InputError> {
        ensure_wanted(budget)?;
        let text = decode(bytes)?;
        let start = text.trim_start();
        if start.is_empty() {
            return Err(InputError::Empty);
        }
        let keys = serde_json::from_str::<Entries<IgnoredAny>>(&text).map(OnceLock::from).unwrap_or_default();
        let checked = if keys.get().is_some() { Ok(IgnoredAny) } else { serde_json::from_str(&text) };
        let Err(json_error) = checked else { return Ok(Self { json: text, converted: false, keys }) };
        let tidied = |json: String| {
            serde_json::from_str::<IgnoredAny>(&json).map(|_| Self {
                json: json.into(),
                converted: false,
                keys: OnceLock::new(),
            })
        };
        let read = if opens_like_json(start) {
            tidy::without_comments(&text).map_or(Err(json_error), tidied).map_err(|error| {
                let hint = if error.is_eof() { " (is the file cut short?)" } else { "" };
                InputError::Syntax { language: "JSON", cause: format!("{error}{hint}") }
            })
        } else {
            yaml::to_json(&text, budget).map(|json| Self {
                json: json.into(),
                converted: true,
                keys: OnceLock::new(),
            })
        };
        // To YAML, a log may also be one long string.
        match read {
            Ok(document) if !document.json.starts_with('"') => Ok(document),
            other => within_log(&text).and_then(|json| tidied(json).ok()).map_or(other, Ok),
        }
    }

    /// A part of another document, which is known to be well formed.
    pub fn excerpt(json: &'a str) -> Self {
        Self { json: Cow::Borrowed(json), converted: true, keys: OnceLock::new() }
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    pub fn is_object(&self) -> bool {
        self.json.trim_start().starts_with('{')
    }

    /// The keys of the top level, which must be an object.
    pub fn keys(&self) -> Result<&Entries<IgnoredAny>, InputError> {
        if let Some(keys) = self.keys.get() {
            return Ok(keys);
        }
        let keys = self.parse()?;
        Ok(self.keys.get_or_init(|| keys))
    }

    /// Deserializes a part that `parse` left raw, so that no more than one part at a time is held twice.
    pub fn parse_part<T: DeserializeOwned>(&self, part: &RawValue) -> Result<T, InputError> {
        serde_json::from_str(part.get()).or_else(|_| {
            // With blanks for what comes before it, an error has the file's line and column.
            let before = &self.json.as_bytes()[..part.get().as_ptr().addr() - self.json.as_ptr().addr()];
            let blanks = before.iter().map(|&byte| if byte == b'\n' { '\n' } else { ' ' });
            let json = blanks.chain(part.get().chars()).collect();
            Document { json, converted: self.converted, keys: OnceLock::new() }.parse()
        })
    }

    /// The documents of a stream, or the only one.
    pub fn several(&self) -> Result<Vec<&RawValue>, InputError> {
        if self.json.trim_start().starts_with('[') { self.parse() } else { Ok(vec![self.parse()?]) }
    }

    /// Deserializes the whole document; an error names the path at which it arose.
    pub fn parse<'de, T: Deserialize<'de>>(&'de self) -> Result<T, InputError> {
        serde_json::from_str(&self.json).map_err(|error| {
            // Tracking the path slows parsing, so it is done only on a second pass.
            let mut again = serde_json::Deserializer::from_str(&self.json);
            let path =
                serde_path_to_error::deserialize::<_, T>(&mut again).err().map(|e| e.path().to_string());
            let place = path.filter(|path| path != ".").unwrap_or_else(|| TOP_LEVEL.to_owned());
            let mut cause =
                error.to_string().replace("recursion limit exceeded", &Excess::Depth(MAX_DEPTH).to_string());
            if self.converted {
                cause.truncate(cause.rfind(" at line ").unwrap_or(cause.len()));
            }
            InputError::at(place, cause)
        })
    }
}

/// YAML is forgiving enough to misread damaged JSON, so what opens like JSON must be JSON.
pub fn opens_like_json(text: &str) -> bool {
    let mut start = text.trim_start();
    while let Some((_, rest)) = [("//", "\n"), ("/*", "*/")]
        .iter()
        .find_map(|(open, close)| start.strip_prefix(open)?.split_once(close))
    {
        start = rest.trim_start();
    }
    // A bare key opens YAML, and a second brace a template.
    start.strip_prefix(['{', '[']).is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
        && !start.starts_with("{{")
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, InputError> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let stray = if malformed { text.find(char::REPLACEMENT_CHARACTER) } else { text.find('\0') };
    match stray {
        Some(offset) => Err(InputError::Encoding { line: text[..offset].matches('\n').count() + 1 }),
        None => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(bytes: &[u8]) -> String {
        decompress(bytes, Limits::DEFAULT)
            .and_then(|bytes| Document::new(&bytes, &Budget::default()).map(drop))
            .unwrap_err()
            .to_string()
    }

    #[test]
    fn every_encoding_gives_the_same_value() {
        let utf16: Vec<u8> = "\u{feff}{\"a\": \"é\"}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let zstd = zstd::encode_all("a: é".as_bytes(), 0).unwrap();
        for bytes in [
            "\u{feff}{\"a\":\"é\"}".as_bytes(),
            &utf16,
            &zstd,
            "---\r\na: é\r\n".as_bytes(),
            "{a: é}".as_bytes(),
        ] {
            let value: serde_json::Value =
                Document::new(&decompress(bytes, Limits::DEFAULT).unwrap(), &Budget::default())
                    .unwrap()
                    .parse()
                    .unwrap();
            assert_eq!(value, serde_json::json!({"a": "é"}));
        }
    }

    #[test]
    fn yaml_keys_keep_their_spelling() {
        let document = Document::new(b"1.10: [a, {}]\ntrue: ~\n---\n[]", &Budget::default()).unwrap();
        assert_eq!(document.json(), r#"[{"1.10":["a",{}],"true":null},[]]"#);
    }

    #[test]
    fn a_parts_error_has_its_place_in_the_whole() {
        let document = Document::new(b"{\"a\":\n  {\"b\": true}}", &Budget::default()).unwrap();
        let parts: Entries<&RawValue> = document.parse().unwrap();
        let error = document.parse_part::<Entries<u8>>(parts.get("a").unwrap()).err().unwrap().below("a");
        assert_eq!(
            error.to_string(),
            "at a.b: invalid type: boolean `true`, expected u8 at line 2 column 12"
        );
    }

    #[test]
    fn errors_name_cause_and_place() {
        assert_eq!(error(b" \n"), "the file is empty");
        assert!(error(b"{\"a\":\n[1,").contains("line 2 column 3 (is the file cut short?)"));
        assert!(error(b"a: 1\nb: \xff").contains("line 2 is neither UTF-8"));
        assert!(error(b"a: 1\na: 2").contains("line 2"));
        assert!(error(&[0x1f, 0x8b, 8, 0]).starts_with("the gzip data is damaged"));
    }
}
