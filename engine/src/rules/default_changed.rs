use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DefaultChanged {
    pub defaults: Defaults,
    pub severity: Severity,
    /// What the format makes of a changed default.
    pub effect: Option<&'static str>,
    pub mutability: Mutability,
}

/// What a new value of the input does to an existing resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mutability {
    Immutable,
    Mutable,
    /// Annotations give the default, and leave this open.
    Unknown,
    Unstated,
}

/// Each default is JSON text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Defaults {
    NewInput { r#type: String, default: String },
    Added(String),
    Changed { before: String, after: String },
    Dropped(String),
}

impl Definition for DefaultChanged {
    const DOC: Doc = Doc {
        id: "default-changed",
        meaning: "A default was added, changed or dropped, or a new input comes with one.",
        hurts: "A warning for those who leave the input out: their resources may be updated, or replaced if the input is immutable. On an existing CRD field it is breaking, because defaults also apply to stored objects, unless it is a zero value where there was none, or the same value respelled.",
        example: "`min_tls_version` defaulted to \"1.0\" and now defaults to \"1.2\".",
        remedy: "Set it explicitly to keep today's behaviour.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        self.severity
    }

    fn affects(&self) -> &'static [Affects] {
        match self.mutability {
            Mutability::Immutable => &[Affects::Config, Affects::Replacement],
            _ => &[Affects::Config],
        }
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        Impact::as_found_if(matches!(encounter, Encounter::LeftOut))
    }

    fn wording(&self) -> Wording {
        const NONE: &str = "no default";
        let mut wording = match &self.defaults {
            Defaults::NewInput { r#type, default } => {
                Wording::new(format!("is new and defaults to {}", brief(default)))
                    .after(r#type)
                    .fix("Check that the default suits existing resources, or set it to their current value.")
            }
            Defaults::Added(after) => {
                Wording::new(format!("had no default and now defaults to {}", brief(after)))
                    .showing(NONE, after)
            }
            Defaults::Changed { before, after } => {
                Wording::new(format!("defaulted to {} and now defaults to {}", brief(before), brief(after)))
                    .showing(before, after)
            }
            Defaults::Dropped(before) => {
                Wording::new(format!("no longer defaults to {}", brief(before))).showing(before, NONE)
            }
        };
        if let Some(effect) = self.effect {
            wording = wording.because(effect);
        }
        match self.mutability {
            Mutability::Immutable => {
                wording.because("it is immutable, so resources that leave it out may be replaced")
            }
            Mutability::Mutable => wording.because("it is updated in place, so nothing is replaced"),
            Mutability::Unknown => wording.because("whether a change to it forces replacement is not known"),
            Mutability::Unstated => wording,
        }
    }
}

/// A default may be a whole document, of which a message shows the start.
fn brief(json: &str) -> String {
    const LONGEST: usize = 80;
    if json.len() > LONGEST {
        format!("{}…", &json[..json.floor_char_boundary(LONGEST)])
    } else {
        json.to_owned()
    }
}
