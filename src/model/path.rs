//! Places within an entity, spelled `a.b`, `list[*].x`, `map.*.x` or `labels["with.dots"]`.

use std::fmt;
use std::str::FromStr;

use super::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment<'a> {
    Field(&'a str),
    /// Every item of a list or set.
    Items,
    /// Every value of a map.
    Values,
    Index(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path<'a>(Vec<Segment<'a>>);

impl<'a> Path<'a> {
    pub fn push(&mut self, segment: Segment<'a>) {
        self.0.push(segment);
    }

    pub fn child(&self, segment: Segment<'a>) -> Self {
        self.segments().chain([segment]).collect()
    }

    pub fn join(&self, tail: &Self) -> Self {
        self.segments().chain(tail.segments()).collect()
    }

    pub fn segments(&self) -> impl Iterator<Item = Segment<'a>> {
        self.0.iter().copied()
    }

    /// The field names alone, which stay the same when a list becomes a single object.
    pub fn names(&self) -> Vec<&'a str> {
        self.segments()
            .filter_map(|segment| if let Segment::Field(name) = segment { Some(name) } else { None })
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<'a> FromIterator<Segment<'a>> for Path<'a> {
    fn from_iter<I: IntoIterator<Item = Segment<'a>>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (index, segment) in self.segments().enumerate() {
            let dot = if index == 0 { "" } else { "." };
            match segment {
                Segment::Field(name) if is_bare(name) => write!(f, "{dot}{name}")?,
                Segment::Field(name) => write!(f, "[{}]", serde_json::Value::from(name))?,
                Segment::Items => f.write_str("[*]")?,
                Segment::Values => write!(f, "{dot}*")?,
                Segment::Index(position) => write!(f, "[{position}]")?,
            }
        }
        Ok(())
    }
}

/// A path segment that owns its name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Field(Name),
    Items,
    Values,
}

impl Step {
    pub fn segment(&self) -> Segment<'_> {
        match self {
            Self::Field(name) => Segment::Field(name),
            Self::Items => Segment::Items,
            Self::Values => Segment::Values,
        }
    }

    pub fn name(&self) -> Option<&Name> {
        if let Self::Field(name) = self { Some(name) } else { None }
    }
}

/// A path that owns its names, as read from a report or from a person.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Route(pub Vec<Step>);

impl Route {
    pub fn names(&self) -> Vec<Name> {
        self.0.iter().filter_map(Step::name).cloned().collect()
    }

    /// The steps up to the name that follows the first `names`, and the rest.
    pub fn split_after(&self, names: usize) -> (&[Step], &[Step]) {
        let mut fields = self.0.iter().enumerate().filter(|(_, step)| step.name().is_some());
        self.0.split_at(fields.nth(names).map_or(self.0.len(), |(index, _)| index))
    }

    /// How many names two paths start with alike, short of the last of either.
    pub fn shared_parents(&self, other: &Self) -> usize {
        let (mine, theirs) = (self.names(), other.names());
        let shared = mine.iter().zip(&theirs).take_while(|(a, b)| a == b).count();
        shared.min(mine.len().min(theirs.len()).saturating_sub(1))
    }
}

impl From<&Path<'_>> for Route {
    fn from(path: &Path) -> Self {
        let step = |segment| match segment {
            Segment::Field(name) => Step::Field(name.into()),
            Segment::Items | Segment::Index(_) => Step::Items,
            Segment::Values => Step::Values,
        };
        Self(path.segments().map(step).collect())
    }
}

impl FromStr for Route {
    type Err = String;

    /// An index stands for every item.
    fn from_str(text: &str) -> Result<Self, String> {
        let invalid = || format!("{text:?} is not a path such as a.b, list[*].x or labels[\"with.dots\"]");
        let (mut steps, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let (step, after) = if rest.starts_with("[\"") {
                let mut strings = serde_json::Deserializer::from_str(&rest[1..]).into_iter::<Name>();
                let name = strings.next().and_then(Result::ok).ok_or_else(invalid)?;
                (Step::Field(name), rest[1 + strings.byte_offset()..].strip_prefix(']').ok_or_else(invalid)?)
            } else if let Some(index) = rest.strip_prefix('[') {
                (Step::Items, index.split_once(']').ok_or_else(invalid)?.1)
            } else {
                let bare =
                    if steps.is_empty() { rest } else { rest.strip_prefix('.').ok_or_else(invalid)? };
                match bare.split_at(bare.find(['.', '[']).unwrap_or(bare.len())) {
                    ("", _) => return Err(invalid()),
                    ("*", after) => (Step::Values, after),
                    (name, after) => (Step::Field(name.into()), after),
                }
            };
            steps.push(step);
            rest = after;
        }
        Ok(Self(steps))
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().map(Step::segment).collect::<Path>().fmt(f)
    }
}

/// One step to a value in a document.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(Name),
    Index(usize),
}

impl<'a> From<&'a [Key]> for Path<'a> {
    fn from(keys: &'a [Key]) -> Self {
        let segment = |key: &'a Key| match key {
            Key::Name(name) => Segment::Field(name),
            Key::Index(index) => Segment::Index(*index),
        };
        keys.iter().map(segment).collect()
    }
}

fn is_bare(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '$' | '@' | '/'))
}

#[cfg(test)]
mod tests {
    use super::Segment::*;
    use super::*;

    #[test]
    fn awkward_names_are_quoted() {
        let path: Path =
            [Field("a"), Items, Field("b.c"), Values, Field("*"), Index(1), Field("d")].into_iter().collect();
        assert_eq!(path.to_string(), r#"a[*]["b.c"].*["*"][1].d"#);
        assert_eq!(path.to_string().parse(), Ok(Route::from(&path)));
        assert!(["a..b", "a[", "[\"a]", "a[0]b"].iter().all(|text| text.parse::<Route>().is_err()));
    }
}
