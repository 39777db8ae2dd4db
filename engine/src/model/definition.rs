//! What an entity is besides its shapes, where its format has a server behind it.

use std::ops::Range;

use super::{Conversion, Name, Path};

/// The version of the server that a schema is meant for, such as a Kubernetes cluster.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Platform {
    /// With none, the newest is meant.
    pub minor: Option<u32>,
}

impl Platform {
    pub fn is_before(self, minor: u32) -> bool {
        self.minor.is_some_and(|own| own < minor)
    }

    /// A range that ends at `u32::MAX` has no end.
    pub fn is_among(self, minors: &Range<u32>) -> bool {
        self.minor.map_or(minors.end == u32::MAX, |own| minors.contains(&own))
    }
}

/// A fact about an entity that its users depend on, such as whether it is namespaced.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    /// It may have none, or several. One that is only there or not has an empty name for its value.
    pub values: Vec<Name>,
    /// What it would do to the users of this version to gain the first value, to replace one, and to lose one.
    pub if_added: Conversion,
    pub if_changed: Conversion,
    pub if_lost: Conversion,
    /// Otherwise only programs that talk to the server feel a change.
    pub bears_on_documents: bool,
}

impl Setting {
    pub fn of_documents(name: &'static str, values: Vec<Name>, if_gone: Conversion) -> Self {
        Self { bears_on_documents: true, ..Self::of_clients(name, values, if_gone) }
    }

    pub fn of_clients(name: &'static str, values: Vec<Name>, if_gone: Conversion) -> Self {
        Self {
            name,
            values,
            if_added: Conversion::Exact,
            if_changed: if_gone,
            if_lost: if_gone,
            bears_on_documents: false,
        }
    }
}

/// One of several API versions under which the same objects are served.
#[derive(Debug)]
pub struct ApiVersion {
    pub family: Name,
    pub name: Name,
    /// The kinds that its objects may name.
    pub kinds: Vec<Name>,
    /// Objects are saved in this version.
    pub is_storage: bool,
    /// Objects may have been saved in this version.
    pub was_stored: bool,
    /// Something converts between the versions. Otherwise objects are only relabelled.
    pub is_converted: bool,
}

impl ApiVersion {
    pub fn group(&self) -> &str {
        self.family.split_once('.').map_or("", |(_, group)| group)
    }
}

/// Two subtrees of a document that describe the same thing, and so must agree in shape.
#[derive(Debug)]
pub struct Mirror {
    pub original: &'static [&'static str],
    pub copy: &'static [&'static str],
}

/// Something wrong within one version, which its reader found.
#[derive(Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub place: Path,
    /// The minor versions of the platform on which it is a fault.
    pub platforms: Range<u32>,
}

impl Fault {
    pub fn everywhere(place: Path, kind: FaultKind) -> Self {
        Self { kind, place, platforms: 0..u32::MAX }
    }
}

/// The texts are the reader's, since only it knows what its platform refuses.
#[derive(Clone, Debug)]
pub enum FaultKind {
    SchemaRefused(String),
    /// The schema is taken, but does not do what it says.
    SchemaMisread(String),
    /// The usual client cannot install it.
    TooLargeToApply {
        bytes: usize,
        limit: usize,
    },
    UndefinedField {
        rule: String,
        field: String,
    },
    RuleRefused {
        rule: String,
        problem: String,
    },
    RuleTooDeep,
    ModuleRefused(String),
    /// A variable's default fails one of its validations.
    DefaultRefused {
        rule: String,
    },
    RulesIgnored {
        first_minor_with_rules: u32,
    },
}
