//! The list of all rules.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::*;
use crate::model::{Affects, Enforcement, FaultKind, Reason, Severity};

macro_rules! rules {
    ($($rule:ident,)*) => {
        /// Findings at one place come in this order.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(into = "&str", try_from = "String")]
        pub enum Rule { $($rule,)* }

        /// What a rule saw.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum Detail { $($rule($rule),)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$rule,)*];

            pub fn doc(self) -> Doc {
                match self { $(Self::$rule => $rule::DOC,)* }
            }

            pub fn nature(self) -> Nature {
                match self { $(Self::$rule => $rule::NATURE,)* }
            }

            pub fn enforcement(self) -> Option<Enforcement> {
                match self { $(Self::$rule => $rule::ENFORCEMENT,)* }
            }
        }

        impl Detail {
            pub fn rule(&self) -> Rule {
                match self { $(Self::$rule(_) => Rule::$rule,)* }
            }

            pub fn severity(&self) -> Severity {
                match self { $(Self::$rule(detail) => detail.severity(),)* }
            }

            pub fn affects(&self) -> &'static [Affects] {
                match self { $(Self::$rule(detail) => detail.affects(),)* }
            }

            pub fn meets(&self, encounter: Encounter) -> Option<Impact> {
                match self { $(Self::$rule(detail) => detail.meets(encounter),)* }
            }

            pub fn wording(&self) -> Wording {
                match self { $(Self::$rule(detail) => detail.wording(),)* }
            }
        }

        $(impl From<$rule> for Detail {
            fn from(detail: $rule) -> Self {
                Self::$rule(detail)
            }
        })*
    };
}

rules! {
    EntityRemoved,
    EntityMoved,
    EntityAdded,
    AliasRemoved,
    AttributeRemoved,
    AttributeMoved,
    AttributeAdded,
    TypeChanged,
    TypeRenamed,
    SignatureChanged,
    BecameRequired,
    RequiredAdded,
    ConditionallyRequired,
    RequirementRelaxed,
    BecameReadOnly,
    BecameWriteOnly,
    ComputedRemoved,
    OutputBecameOptional,
    EnumNarrowed,
    EnumWidened,
    ConstraintTightened,
    ConstraintLoosened,
    CelRuleAdded,
    DefaultChanged,
    NullChanged,
    BecameImmutable,
    BecameMutable,
    BecameAtomic,
    BecameSensitive,
    SensitivityRemoved,
    Deprecated,
    StateVersionChanged,
    DefinitionChanged,
    PlatformNarrowed,
    RequirementRaised,
    ChildChanged,
    TemplateRefuses,
    WorkloadChanged,
    TemplateUnfollowed,
    ApiVersionsDiffer,
    CelUndefinedField,
    CelInvalid,
    SchemaInvalid,
    NotEnforced,
    ShapeMismatch,
    InvalidValue,
    KeyUnread,
    ImmutableValueChanged,
    ProviderAddressChanged,
    ProviderUndeclared,
    NamespaceSplit,
    ConstraintsUnsatisfiable,
    LockMismatch,
    VersionSkew,
    RequirementInvalid,
    ModuleUnresolved,
    DocumentUnreadable,
    EntityUnknown,
    NothingChecked,
    BudgetExhausted,
}

impl Rule {
    pub fn is_fault(self) -> bool {
        self.nature() == Nature::Fault
    }

    pub fn is_departure(self) -> bool {
        matches!(self.nature(), Nature::Removal | Nature::Move(_))
    }

    /// The rule under which a finding is known. Whether a removal is a move is a guess, which a later engine may revise.
    pub fn identity(self) -> Self {
        if let Nature::Move(removal) = self.nature() { removal } else { self }
    }
}

/// What is said of a refusal that no change between the versions explains.
impl From<Reason> for Detail {
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::UnknownKey => AttributeRemoved::UnknownKey.into(),
            Reason::UnknownAttribute => AttributeRemoved::UnknownAttribute.into(),
            Reason::ReadOnly => BecameReadOnly::IsSet.into(),
            Reason::Missing => InvalidValue::Missing.into(),
            Reason::NotListed(r#type) => EnumNarrowed::Refused(r#type).into(),
            Reason::Mistyped(mistype) => TypeChanged::from(Retyping::Refused(mistype)).into(),
            Reason::ItemCount { count, allowed } => ConstraintTightened::Refused { count, allowed }.into(),
            Reason::NeededByRule(rule) => ConditionallyRequired::LeftOut(rule).into(),
            Reason::ForbiddenEdit(rule) => ImmutableValueChanged::ForbiddenBy(rule).into(),
            Reason::Invalid(invalidity) => InvalidValue::Refused(invalidity).into(),
            Reason::Unchecked(limit) => BudgetExhausted(limit).into(),
        }
    }
}

impl From<FaultKind> for Detail {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::SchemaRefused(cause) => SchemaInvalid::Refused(cause).into(),
            FaultKind::SchemaMisread(cause) => SchemaInvalid::Misread(cause).into(),
            FaultKind::TooLargeToApply { bytes, limit } => SchemaInvalid::TooLarge { bytes, limit }.into(),
            FaultKind::UndefinedField { rule, field } => CelUndefinedField { rule, field }.into(),
            FaultKind::RuleRefused { rule, problem } => CelInvalid::Refused { rule, problem }.into(),
            FaultKind::ModuleRefused(cause) => SchemaInvalid::ModuleRefused(cause).into(),
            FaultKind::DefaultRefused { rule } => SchemaInvalid::DefaultRefused { rule }.into(),
            FaultKind::RuleTooDeep => CelInvalid::TooDeep.into(),
            FaultKind::RulesIgnored { first_minor_with_rules } => {
                NotEnforced { first_minor_with_rules }.into()
            }
        }
    }
}

impl From<Rule> for &str {
    fn from(rule: Rule) -> Self {
        rule.doc().id
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.doc().id)
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|rule| rule.doc().id == id).ok_or_else(|| {
            let ids = Self::ALL.iter().map(|rule| rule.doc().id);
            let closest = ids.min_by_key(|known| strsim::levenshtein(known, id)).unwrap_or_default();
            format!("there is no rule `{id}`; the closest is `{closest}`")
        })
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        id.parse()
    }
}
