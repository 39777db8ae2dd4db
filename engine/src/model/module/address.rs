//! Where an object stands in a state: `module.net["a"].orchard_subnet.main[0]`.

use std::fmt;
use std::ops::Deref;

use crate::model::Name;

const CALL: &str = "module.";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub Vec<Step>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Step {
    /// `module.NAME` or `TYPE.NAME`
    pub name: Name,
    pub key: Key,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    None,
    Index(u64),
    Name(Name),
    /// Indexes beyond 0, of which it is not known how many there are.
    LaterIndexes,
    /// Names that are not known.
    SomeNames,
    /// In a pattern, every instance of a call.
    Any,
}

/// Which kind of key the instances of a block have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Repetition {
    Single,
    Count,
    ForEach,
}

impl Key {
    /// Whether it stands for several keys.
    pub fn is_open(&self) -> bool {
        matches!(self, Self::LaterIndexes | Self::SomeNames | Self::Any)
    }

    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Any, _) | (Self::LaterIndexes, Self::Index(1..)) | (Self::SomeNames, Self::Name(_)) => {
                true
            }
            _ => self == other,
        }
    }

    pub fn repetition(&self) -> Repetition {
        match self {
            Self::None | Self::Any => Repetition::Single,
            Self::Index(_) | Self::LaterIndexes => Repetition::Count,
            Self::Name(_) | Self::SomeNames => Repetition::ForEach,
        }
    }

    /// The key that `text` starts with, and what follows it.
    fn split(text: &str) -> Option<(Self, &str)> {
        let Some(inside) = text.strip_prefix('[') else { return Some((Self::None, text)) };
        let mut values = serde_json::Deserializer::from_str(inside).into_iter::<serde_json::Value>();
        let value = values.next()?.ok()?;
        let key = value.as_u64().map(Self::Index).or_else(|| Some(Self::Name(value.as_str()?.into())))?;
        Some((key, inside[values.byte_offset()..].trim_start().strip_prefix(']')?))
    }
}

impl Step {
    pub fn call(name: &str, key: Key) -> Self {
        Self { name: format!("{CALL}{name}").into(), key }
    }

    pub fn is_call(&self) -> bool {
        self.name.starts_with(CALL)
    }
}

impl Address {
    /// The result is none for anything but a managed resource or a call, with constant keys.
    pub fn parse(text: &str) -> Option<Self> {
        let (mut steps, mut rest) = (Vec::<Step>::new(), text.trim());
        while steps.last().is_none_or(Step::is_call) {
            rest = rest.strip_prefix("resource.").unwrap_or(rest);
            let (first, tail) = rest.split_once('.').filter(|(first, _)| *first != "data")?;
            let (second, tail) = tail.split_at(tail.find(['.', '[']).unwrap_or(tail.len()));
            let (key, tail) = Key::split(tail)?;
            steps.push(Step { name: format!("{first}.{second}").into(), key });
            if tail.is_empty() {
                return Some(Self(steps));
            }
            rest = tail.strip_prefix('.')?;
        }
        None
    }

    /// The block that declares an instance: its address without keys.
    pub fn block_of(steps: &[Step]) -> Name {
        steps.iter().map(|step| step.name.as_str()).collect::<Vec<_>>().join(".").into()
    }

    pub fn join(&self, below: &[Step]) -> Self {
        Self([&self.0, below].concat())
    }

    /// Whether an address starts with steps that these cover.
    pub fn holds(&self, other: &[Step]) -> bool {
        let covers = |(own, other): (&Step, &Step)| own.name == other.name && own.key.covers(&other.key);
        self.len() <= other.len() && self.iter().zip(other).all(covers)
    }
}

impl Deref for Address {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

/// Keys that are not known are left out.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, Step { name, key }) in self.iter().enumerate() {
            write!(f, "{}{name}", if index == 0 { "" } else { "." })?;
            match key {
                Key::Index(index) => write!(f, "[{index}]")?,
                Key::Name(name) => write!(f, "[{}]", serde_json::Value::from(name.as_str()))?,
                Key::None | Key::LaterIndexes | Key::SomeNames | Key::Any => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_written_as_it_is_read() {
        for text in ["a_b.c", "module.m", r#"module.m["x.y\"]"].module.n[2].a_b.c[0]"#] {
            assert_eq!(Address::parse(text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn only_resources_and_calls_have_addresses() {
        for text in ["", "a", "a.b.c.d", "data.a.b", "module.m.data.a.b", "a.b[var.k]", "a.b[0", "a.b[-1]"] {
            assert_eq!(Address::parse(text), None, "{text}");
        }
    }
}
