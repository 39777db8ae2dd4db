use super::{Definition, Doc, Encounter, Impact, Nature, Wording};
use crate::model::{Affects, Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RequirementRaised {
    /// `lost` is one version that only the old constraint allows. An empty constraint allows all.
    Versions {
        is_of_tool: bool,
        before: String,
        after: String,
        lost: String,
    },
    /// A provider that the old version did not use, with its constraint.
    NewProvider(String),
    /// The provider of this name came from another namespace.
    OtherSource(Name),
    /// A configuration that every call must pass.
    Alias,
    OwnConfiguration,
}

impl Definition for RequirementRaised {
    const DOC: Doc = Doc {
        id: "requirement-raised",
        meaning: "A module, or a child of it, asks more of its callers: fewer versions of Terraform or of a provider, a provider from another source, a further provider configuration, or a call that does not repeat.",
        hurts: "Breaking: `init` fails for the callers that do not meet it. A provider that is new to the module is a warning.",
        example: "`required_version` was \">= 1.0\" and is now \">= 1.5.7\".",
        remedy: "Upgrade first, and then take the new version of the module.",
    };
    const NATURE: Nature = Nature::Change;

    fn severity(&self) -> Severity {
        if let Self::NewProvider(_) = self { Severity::Warning } else { Severity::Breaking }
    }

    fn affects(&self) -> &'static [Affects] {
        &[Affects::Config]
    }

    fn meets(&self, _: Encounter) -> Option<Impact> {
        // It is held against the root module around a call, and not against its arguments.
        None
    }

    fn wording(&self) -> Wording {
        match self {
            Self::Versions { is_of_tool, before, after, lost } => {
                let before = if before.is_empty() { "any version" } else { before };
                let (needed, fix) = if *is_of_tool {
                    ("Terraform or OpenTofu", "Upgrade Terraform or OpenTofu first.")
                } else {
                    (
                        "this provider at",
                        "Allow a version of the provider that fits, and run `init -upgrade`.",
                    )
                };
                Wording::sentence(format!("The module now needs {needed} {after} instead of {before}"))
                    .because(format!("`init` refuses versions such as {lost}"))
                    .showing(before, after)
                    .fix(fix)
            }
            Self::NewProvider(versions) => {
                let at = if versions.is_empty() { String::new() } else { format!(", at {versions}") };
                Wording::new(format!("is new to the module{at}"))
                    .fix("Run `init` again, and configure the provider if it needs that.")
            }
            Self::OtherSource(before) => Wording::new(format!("takes the place of `{before}`"))
                .because("a caller's configuration of that one is no longer inherited")
                .fix("Require and configure the provider under its new source."),
            Self::Alias => Wording::new("is a provider configuration that every call must now pass")
                .fix("Add it to the `providers` of each call."),
            Self::OwnConfiguration => Wording::new("is now configured inside the module")
                .because("a call with `count`, `for_each` or `depends_on` is refused")
                .fix("Take the `provider` block out of the module, or do without those arguments."),
        }
    }
}
