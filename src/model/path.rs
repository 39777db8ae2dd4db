//! Places within an entity, spelled `a.b`, `list[*].x`, `map.*.x` or `labels["with.dots"]`.

use std::fmt;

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
    }
}
