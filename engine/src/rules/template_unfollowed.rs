use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::templated::Gap;
use crate::model::{Affects, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TemplateUnfollowed {
    Gap {
        gap: Gap,
        is_old: bool,
    },
    /// Nothing is seen to read a key any more, but something that was not followed may.
    Key,
}

impl Definition for TemplateUnfollowed {
    const DOC: Doc = Doc {
        id: "template-unfollowed",
        meaning: "What a chart reads is not fully known: a template does not parse, a dependency that changed is missing from `charts/`, or a key goes where it cannot be followed.",
        hurts: "Unknown, so the finding is undecided.",
        example: "The dependency `store` went from 1.2.0 to 2.0.0, and neither is in the folder.",
        remedy: "Compare the output of `helm template` for both versions by hand.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        Severity::Undecided
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::Config]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        Impact::as_found_if(matches!(encounter, Encounter::Instance { is_about_entity: true, .. }))
    }

    fn wording(&self) -> Wording {
        let Self::Gap { gap, is_old } = self else {
            return Wording::new("is no longer seen to be read")
                .because("a template that could not be followed may still read it");
        };
        let whose = if *is_old { "the old version" } else { "the chart" };
        match gap {
            Gap::Unparsed { file, line, cause } => {
                Wording::sentence(format!("Line {line} of {file} in {whose} does not parse"))
                    .because(*cause)
                    .fix("Mend the template.")
            }
            Gap::MissingPart { name, version, .. } => Wording::new(format!(
                "goes to the dependency {name} {version}, which is missing from {whose}"
            ))
            .because("the other version has another, so these values were not compared")
            .fix("Use the packaged chart, or run `helm dependency build` first."),
            Gap::MissingTemplate(name) => {
                Wording::sentence(format!("The template `{name}` is missing from {whose}"))
            }
            Gap::TooIntricate { limit, of } => Wording::sentence(format!(
                "The templates of {whose} could not be followed within the limit of {limit} {of}"
            )),
        }
    }
}
