use super::wording::moved_to;
use super::{Definition, Doc, Encounter, Impact, LostAddress, LostApiVersion, Nature, Rule, Wording};
use crate::model::{Affects, Confidence, Evidence, Name, Severity};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntityMoved {
    pub to: Name,
    pub confidence: Confidence,
    pub evidence: Vec<Evidence>,
    pub notice: Option<Name>,
    pub api_version: Option<LostApiVersion>,
    /// Set for a resource of a module. If only its keys changed, it moves to its own name.
    pub address: Option<LostAddress>,
}

impl Definition for EntityMoved {
    const DOC: Doc = Doc {
        id: "entity-moved",
        meaning: "An entity is gone, and another one takes its place: it lists the old name as an alias, or has a similar name and the same attributes. In a module, a resource has another address or other keys, and no `moved` block.",
        hurts: "Breaks every configuration that names it. An alias keeps state, but not source code. In a module, the plan destroys the resource and makes it anew.",
        example: "`orchard:index:BucketV2` is now `orchard:index:Bucket`.",
        remedy: "Use the new name, and move or import existing resources under it.",
    };
    const NATURE: Nature = Nature::Move(Rule::EntityRemoved);

    fn severity(&self) -> Severity {
        self.address.map_or(Severity::Breaking, LostAddress::severity)
    }

    fn affects(&self) -> &'static [Affects] {
        &[]
    }

    fn meets(&self, encounter: Encounter) -> Option<Impact> {
        Impact::as_found_if(matches!(encounter, Encounter::Instance { .. }))
    }

    fn wording(&self) -> Wording {
        // The releases in between have each said how sure their own move is.
        let is_traced = matches!(self.evidence[..], [Evidence::Releases(_)]);
        let mut wording =
            Wording::new(moved_to(&self.to, self.confidence == Confidence::Medium && !is_traced));
        if let Some(lost) = self.address {
            wording = lost.wording_with_target(&self.to);
        }
        if let Some(lost) = self.api_version {
            wording = lost.explain(wording);
        }
        wording.with_notice(Self::DOC, self.notice.as_deref()).target(
            &self.to,
            self.confidence,
            &self.evidence,
        )
    }
}
