//! How the API server treats a changed schema, and how that depends on its version.

use crate::cel::FIRST_WITH_RULES;
use crate::model::Conversion::{self, Converts, Exact, Fails};
use crate::model::{Kind, Mismatch, Node, Semantics, Side};
use crate::report::Rule;

pub const FIRST_WITH_RATCHETING: u32 = 30;

pub struct ApiServer;

impl Semantics for ApiServer {
    fn convert(&self, _: Node, _: Node, _: Side) -> Conversion {
        Fails("values are not converted")
    }

    fn fill(&self, original: Node, copy: Node) -> Option<Mismatch> {
        let agree = match (original.kind(), copy.kind()) {
            (Kind::Any | Kind::Null, _)
            | (_, Kind::Any)
            | (Kind::List(_), Kind::List(_))
            | (Kind::Object(_), Kind::Object(_)) => true,
            _ => {
                original.scalar().is_some() && original.scalar() == copy.scalar()
                    || original.is_number() && copy.is_number()
            }
        };
        (!agree).then_some(Mismatch::Crash("a value of the one cannot be read as the other"))
    }

    fn change_default(&self) -> Conversion {
        Fails("defaults also apply on read, so every stored object that leaves it out changes")
    }

    fn edit_immutable(&self) -> &'static str {
        "the API server refuses the edit"
    }

    fn on_platform(&self, rule: Rule, minor: u32) -> Conversion {
        use Rule::{
            BecameImmutable, BecameRequired, CelRuleAdded, ConditionallyRequired, ConstraintTightened,
            EnumNarrowed, RequiredAdded, TypeChanged,
        };
        match rule {
            CelRuleAdded | ConditionallyRequired | BecameImmutable if minor < FIRST_WITH_RULES => {
                Converts("the target cluster runs no CEL, so this bites only when it is upgraded")
            }
            CelRuleAdded
            | ConditionallyRequired
            | ConstraintTightened
            | EnumNarrowed
            | TypeChanged
            | BecameRequired
            | RequiredAdded => match rule {
                _ if minor < FIRST_WITH_RATCHETING => {
                    Fails("the target cluster refuses every write to a stored object that is now invalid")
                }
                BecameRequired | RequiredAdded => {
                    Fails("the target cluster lets a stored object be until its parent is edited")
                }
                _ => Fails(
                    "the target cluster ratchets, so a stored object can still be written while this value is left alone",
                ),
            },
            _ => Exact,
        }
    }
}
