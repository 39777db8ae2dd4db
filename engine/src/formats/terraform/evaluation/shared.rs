//! The contents of collections. Copies share them, so what it takes to walk one is worked out once, when it is made.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use crate::model::Name;

/// So many bytes of a text count as one part.
const BYTES_IN_PART: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure {
    /// Its parts, counting a shared one each time that it is reached.
    pub size: usize,
    pub depth: usize,
    /// No part of it is unknown.
    pub is_known: bool,
}

pub trait Measured {
    fn measure(&self) -> Measure;

    fn size(&self) -> usize {
        self.measure().size
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Shared<T>(Arc<(T, Measure)>);

impl Measure {
    pub const ONE: Self = Self { size: 1, depth: 0, is_known: true };

    pub fn of_text(bytes: usize) -> Self {
        Self { size: 1 + bytes / BYTES_IN_PART, ..Self::ONE }
    }

    /// With one more part within it.
    pub fn holding(self, part: Self) -> Self {
        Self {
            size: self.size.saturating_add(part.size),
            depth: self.depth.max(part.depth + 1),
            is_known: self.is_known && part.is_known,
        }
    }
}

impl<T: Measured> Measured for Vec<T> {
    fn measure(&self) -> Measure {
        self.iter().map(T::measure).fold(Measure::ONE, Measure::holding)
    }
}

impl<T: Measured> Measured for BTreeMap<Name, T> {
    fn measure(&self) -> Measure {
        let parts = self.iter().flat_map(|(key, value)| [Measure::of_text(key.len()), value.measure()]);
        parts.fold(Measure::ONE, Measure::holding)
    }
}

impl<T> Measured for Shared<T> {
    fn measure(&self) -> Measure {
        self.0.1
    }
}

impl<T: Measured> From<T> for Shared<T> {
    fn from(content: T) -> Self {
        let measure = content.measure();
        Self(Arc::new((content, measure)))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0.0
    }
}
