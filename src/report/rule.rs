//! The rule catalogue, which feeds the API, `schemagate explain` and `docs/rules.md`.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What a rule means to those it hurts.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct RuleDoc {
    #[schema(value_type = String, example = "became-required")]
    pub id: Rule,
    pub meaning: &'static str,
    /// Who is hurt, and how badly.
    pub hurts: &'static str,
    pub example: &'static str,
    pub remedy: &'static str,
}

macro_rules! rules {
    ($($rule:ident { $($key:ident: $text:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Rule {
            $($rule,)*
        }

        const CATALOGUE: &[RuleDoc] = &[$(RuleDoc { id: Rule::$rule, $($key: $text,)* },)*];
    };
}

impl Rule {
    pub fn catalogue() -> &'static [RuleDoc] {
        CATALOGUE
    }

    /// Whether it is about one version, as opposed to a change between two.
    pub fn is_fault(self) -> bool {
        matches!(
            self,
            Self::ShapeMismatch
                | Self::ApiVersionsDiffer
                | Self::CelUndefinedField
                | Self::CelInvalid
                | Self::SchemaInvalid
                | Self::NotEnforced
        )
    }

    /// The rule under which a finding is known. Whether a removal is a move is a guess, which a later engine may revise.
    pub fn identity(self) -> Self {
        match self {
            Self::AttributeMoved => Self::AttributeRemoved,
            Self::EntityMoved => Self::EntityRemoved,
            other => other,
        }
    }

    /// Whether two rules can tell of one cause, the choice between them depending on what else is known.
    pub fn is_like(self, other: Self) -> bool {
        let family = |rule| match rule {
            Self::AttributeMoved | Self::BecameReadOnly => Self::AttributeRemoved,
            Self::RequiredAdded => Self::BecameRequired,
            other => other,
        };
        family(self) == family(other)
    }

    pub fn doc(self) -> &'static RuleDoc {
        &CATALOGUE[self as usize]
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(id: &str) -> Result<Self, String> {
        let ids = || CATALOGUE.iter().map(|doc| (doc.id, doc.id.to_string()));
        ids().find(|(_, known)| known == id).map(|(rule, _)| rule).ok_or_else(|| {
            let closest = ids().map(|(_, known)| known).min_by_key(|known| strsim::levenshtein(known, id));
            format!("there is no rule `{id}`; the closest is `{}`", closest.unwrap_or_default())
        })
    }
}

rules! {
    EntityRemoved {
        meaning: "A resource, data source, function or other entity is gone.",
        hurts: "Breaks every configuration that uses it and every state that holds it. A named type that nothing in the schema uses is a warning.",
        example: "The resource `orchard_legacy_lb` no longer exists.",
        remedy: "Stop using it, and remove it from state, before you upgrade.",
    }
    EntityMoved {
        meaning: "An entity is gone, and another one takes its place: it lists the old name as an alias, or has a similar name and the same attributes.",
        hurts: "Breaks every configuration that names it. An alias keeps state, but not source code.",
        example: "`orchard:index:BucketV2` is now `orchard:index:Bucket`.",
        remedy: "Use the new name, and move or import existing resources under it.",
    }
    EntityAdded {
        meaning: "A new entity.",
        hurts: "Nobody. It calls for a minor version.",
        example: "The data source `orchard_images` is new.",
        remedy: "Nothing to do.",
    }
    AttributeRemoved {
        meaning: "An attribute or block is gone. What was inside it is not reported again.",
        hurts: "Breaks configurations that set it and expressions that read it, also where the key is now silently ignored. Terraform state that holds it still plans, but `show -json` fails until the next apply.",
        example: "`legacy_mode` no longer exists.",
        remedy: "Stop setting and reading it.",
    }
    AttributeMoved {
        meaning: "An attribute or block is gone, and another one takes its place. The finding gives the target, a confidence and the evidence.",
        hurts: "The same people as a removal.",
        example: "`root_volume_size` is now `root_volume[*].size`.",
        remedy: "Set and read it at the new path.",
    }
    AttributeAdded {
        meaning: "A new optional input, or a new output.",
        hurts: "Nobody. It calls for a minor version.",
        example: "`labels` is new.",
        remedy: "Nothing to do.",
    }
    TypeChanged {
        meaning: "A value has another type, nesting or syntax.",
        hurts: "Judged for configuration, references and saved state in turn: breaking if one of them fails, a warning if all convert. State that cannot be decoded is the dangerous case when the state version stays the same, because no upgrader runs.",
        example: "`config_store` was a string and is now a block.",
        remedy: "Rewrite the values you set, and the expressions that read them, for the new type.",
    }
    TypeRenamed {
        meaning: "A value has a named type under another name.",
        hurts: "A warning: the data is unaffected, but source code that names the SDK class stops compiling.",
        example: "`ServiceSpec` is now `ServiceTaskSpec`.",
        remedy: "Use the new class name where your code spells it out.",
    }
    SignatureChanged {
        meaning: "A function is called differently: its positional arguments changed, or it went from no arguments to some or back.",
        hurts: "Breaks its callers.",
        example: "`lookup(name, zone)` is now `lookup(zone, name)`.",
        remedy: "Update each call.",
    }
    BecameRequired {
        meaning: "An optional input must now be set.",
        hurts: "Breaks configurations that leave it out.",
        example: "`engine` was optional and is now required.",
        remedy: "Set it, to the value that is in effect today.",
    }
    RequiredAdded {
        meaning: "A new input must be set. One inside a new optional parent does not count.",
        hurts: "Breaks every configuration of its parent. It is a warning where only the `= [{ … }]` spelling of a Terraform block needs the key.",
        example: "`rules[*].merge_methods` is new and required.",
        remedy: "Set it wherever you configure its parent.",
    }
    ConditionallyRequired {
        meaning: "A new rule asks for an optional field in some cases.",
        hurts: "Breaks manifests that meet the condition and leave the field out.",
        example: "`self.type != 'S3' || has(self.bucket)` is new.",
        remedy: "Set the field wherever the rule's condition holds.",
    }
    RequirementRelaxed {
        meaning: "A required input may now be left out, always or where a rule does not ask for it.",
        hurts: "Nobody.",
        example: "`subject` was required and is now optional.",
        remedy: "Nothing to do.",
    }
    BecameReadOnly {
        meaning: "An input is now only an output.",
        hurts: "Breaks configurations that set it. Reading it still works.",
        example: "`key_algorithm` is now computed by the provider.",
        remedy: "Stop setting it.",
    }
    BecameWriteOnly {
        meaning: "A value can still be set, but is no longer kept.",
        hurts: "Breaks expressions that read it, which now get null.",
        example: "`password` is now write-only.",
        remedy: "Read the value from where you set it.",
    }
    ComputedRemoved {
        meaning: "The provider no longer fills in an optional attribute that is left out.",
        hurts: "Breaks those who leave it out: the value that the API chose turns into a diff, and expressions read null. It is a warning if a default takes its place.",
        example: "`zone` was optional and computed, and is now only optional.",
        remedy: "Set it to its current value, and read the plan before you apply.",
    }
    OutputBecameOptional {
        meaning: "An output that was always present may now be missing.",
        hurts: "Breaks programs that read it without a check.",
        example: "`securityGroup` may now be undefined.",
        remedy: "Handle the missing value wherever you read it.",
    }
    EnumNarrowed {
        meaning: "Fewer values are allowed, or named, than before.",
        hurts: "Breaks those who set a dropped value, or name its SDK constant. On an output it is a warning.",
        example: "`sku` no longer allows \"Basic\".",
        remedy: "Switch to a value that remains.",
    }
    EnumWidened {
        meaning: "More values are allowed than before.",
        hurts: "Nobody, on an input. On an output it is a warning: programs may meet a value that they do not handle.",
        example: "`phase` may now be \"Paused\".",
        remedy: "Handle the new values wherever you read it.",
    }
    ConstraintTightened {
        meaning: "An input keeps its type but accepts less: a narrower range, length, pattern or format, fewer keys, no duplicates, or only values known in advance.",
        hurts: "Breaks configurations outside the new limits.",
        example: "`listener` allowed any number of blocks and now allows at most 1.",
        remedy: "Bring your values within the new limits.",
    }
    CelRuleAdded {
        meaning: "A CEL rule refuses something that the old schema and its rules allowed. A rule that they imply, or that concerns only new fields and values, is no finding.",
        hurts: "Breaks the manifests or edits that fail it. It is undecided if neither a witness nor a proof is found.",
        example: "`self.min <= self.max` is new.",
        remedy: "Make your manifests pass the rule.",
    }
    DefaultChanged {
        meaning: "A default was added, changed or dropped, or a new input comes with one.",
        hurts: "A warning for those who leave the input out: their resources may be updated, or replaced if the input is immutable. On an existing CRD field it is breaking, because defaults also apply to stored objects.",
        example: "`min_tls_version` defaulted to \"1.0\" and now defaults to \"1.2\".",
        remedy: "Set it explicitly to keep today's behaviour.",
    }
    BecameImmutable {
        meaning: "A value that could be changed in place no longer can, or can no longer be set or removed later.",
        hurts: "Breaks whoever edits it next: the resource is destroyed and created again, or the edit is refused.",
        example: "Changing `subnet_ids` now replaces the cluster.",
        remedy: "Make planned changes to it before you upgrade, and protect the resource from replacement.",
    }
    BecameMutable {
        meaning: "A value that was immutable can now be changed in place.",
        hurts: "Nobody, unless they counted on a change replacing the resource.",
        example: "Changing `size` no longer replaces the disk.",
        remedy: "Nothing to do.",
    }
    BecameSensitive {
        meaning: "An output is now treated as a secret.",
        hurts: "In Terraform it breaks root outputs that pass it on, which fail at plan. In Pulumi it is a warning.",
        example: "`connection_string` is now sensitive.",
        remedy: "Mark the outputs that pass it on as sensitive too.",
    }
    SensitivityRemoved {
        meaning: "A value is no longer treated as a secret.",
        hurts: "A warning: it will show in plans and logs.",
        example: "`token` is no longer sensitive.",
        remedy: "Mark it as a secret yourself if it still is one.",
    }
    Deprecated {
        meaning: "An entity or attribute is newly deprecated.",
        hurts: "A warning: it works today and may go in a later version.",
        example: "`number` is deprecated in favour of `numeric`.",
        remedy: "Move off it before it is removed.",
    }
    StateVersionChanged {
        meaning: "A resource's state version rose or fell.",
        hurts: "A rise is a warning: the provider upgrades saved state, and there is no way back. A fall is breaking: the provider refuses state from a newer version.",
        example: "The state version of `orchard_cluster` rose from 1 to 2.",
        remedy: "Back up the state before the first apply.",
    }
    DefinitionChanged {
        meaning: "A CRD changed its scope, kind or claim kind, gained or lost the status subresource, or lost the scale subresource.",
        hurts: "Breaking: the API server refuses the update, or clients lose what they relied on.",
        example: "The scope was Namespaced and is now Cluster.",
        remedy: "Publish it as a new definition, or migrate every object and client before you upgrade.",
    }
    ApiVersionsDiffer {
        meaning: "A served API version has fields that the storage version lacks or types otherwise, and no conversion webhook is named.",
        hurts: "A warning, since packaging often adds the webhook. It is breaking when the storage has just moved, because objects that were safe then lose data without notice.",
        example: "Storage moves from v1 to v2, which has no `spec.note`.",
        remedy: "Add a conversion webhook, or give the storage version every field.",
    }
    CelUndefinedField {
        meaning: "A CEL rule or message names a field that its schema does not declare.",
        hurts: "Breaking: the API server refuses the whole CRD.",
        example: "`self.policy == 'ObserveOnly'` on an object that has no `policy`.",
        remedy: "Declare the field, or mend its spelling: a dash is written `__dash__`, a dot `__dot__`.",
    }
    CelInvalid {
        meaning: "A CEL rule does not parse or type-check, uses `oldSelf` where it cannot, is plainly over the cost budget, or needs a newer Kubernetes than the target.",
        hurts: "Breaking: the API server refuses the whole CRD.",
        example: "`self.size == 'large'` where `size` is an integer.",
        remedy: "Mend the rule as the message says.",
    }
    SchemaInvalid {
        meaning: "A CRD's schema is not one that the API server takes, or not as it was meant.",
        hurts: "Breaking if the server refuses the CRD; a warning if it drops a keyword, or no object can satisfy the schema.",
        example: "A default that is not among the field's `enum` values.",
        remedy: "Mend the schema as the message says.",
    }
    NotEnforced {
        meaning: "The target Kubernetes version runs no CEL rules.",
        hurts: "A warning: that cluster lets in objects which the rules would refuse.",
        example: "A required field became a rule, and the target is 1.24.",
        remedy: "Upgrade the cluster to 1.25 or later, or check these conditions elsewhere.",
    }
    ShapeMismatch {
        meaning: "An input and the output of the same name have different shapes. When a provider leaves the output out, the SDK fills it from the input. In a Crossplane CRD, `initProvider` or `atProvider` disagrees with `forProvider`.",
        hurts: "Breaking if the SDK then crashes, after the resource was changed; a warning if it silently gives a wrong value. In a comparison, a mismatch that persists or was mended is information.",
        example: "`identity.assigned` is a list as input and a map as output.",
        remedy: "Provider authors: give both one shape, or different names. Users: avoid setting the input until that is done.",
    }
    InvalidValue {
        meaning: "A document holds a value that the new version refuses.",
        hurts: "Breaking. It is a warning if the old version refuses it too, and undecided if a rule about it cannot be run.",
        example: "`cloud` is not one of \"local\" and \"nimbus\".",
        remedy: "Change the value to one that the new version takes.",
    }
    ImmutableValueChanged {
        meaning: "An immutable value differs between a document and its successor, each read with the defaults of its own version.",
        hurts: "Breaking: the edit is refused, or replaces the resource. It is a warning where one side leaves the value out and the schema does not say what is used then.",
        example: "`storage.type` was \"nfs\" and is now \"ceph\".",
        remedy: "Set it to its earlier value, or plan for the resource to be replaced.",
    }
    ProviderAddressChanged {
        meaning: "A state names another provider address than the new version has, as after a move to a fork.",
        hurts: "Breaking: the old address is still installed, at its newest release, and reads the state.",
        example: "The state names `demo/orchard`, and the new version is `demo-fork/orchard`.",
        remedy: "Run `schemagate migrate`, or `terraform state replace-provider`.",
    }
    ProviderUndeclared {
        meaning: "A module uses a provider that its `required_providers` does not list, so it gets `hashicorp/NAME`.",
        hurts: "Breaking if another module means a different provider by that name. Otherwise a warning, which holds only if that address exists.",
        example: "The root declares `demo-fork/orchard`, and a child declares nothing.",
        remedy: "Declare the provider in that module.",
    }
    NamespaceSplit {
        meaning: "Two modules get providers of the same name from different namespaces.",
        hurts: "Breaking under one root, where both are installed and neither pin nor configuration reaches the other. A warning if they have local names of their own, or stand under different roots.",
        example: "The root gets `demo-fork/orchard`, and a child `hashicorp/orchard`.",
        remedy: "Give every module the same `source`.",
    }
    ConstraintsUnsatisfiable {
        meaning: "No version satisfies the constraints of all modules under one root. The finding stands at the first module with which none is left.",
        hurts: "Breaking: `init` fails.",
        example: "The root asks for `~> 1.26.0`, and a child for `>= 1.28`.",
        remedy: "Widen one of the constraints.",
    }
    LockMismatch {
        meaning: "A lock file holds a version that some module's constraint refuses.",
        hurts: "Breaking: `init` fails until it is run with `-upgrade`.",
        example: "The lock holds 1.26.0, and a child asks for `>= 1.28`.",
        remedy: "Run `init -upgrade`, after checking what the new version breaks.",
    }
    VersionSkew {
        meaning: "Root modules lock or pin different versions of one provider, or have constraints that no one version satisfies.",
        hurts: "A warning: each works alone, but a module that they share has to suit both.",
        example: "One stage runs 1.26.0, and another 1.27.0.",
        remedy: "Move them to one version.",
    }
    RequirementInvalid {
        meaning: "A constraint or a source is malformed, or a module has two `required_providers` blocks.",
        hurts: "Breaking: `init` fails.",
        example: "`version = \"^1.2\"`, which is Cargo's and npm's syntax.",
        remedy: "Mend it as the message says.",
    }
    ModuleUnresolved {
        meaning: "A call of a local module cannot be followed: it forms a cycle, leaves the tree, or names a directory without configuration.",
        hurts: "A cycle is breaking. Otherwise that module was not checked, so the finding is undecided.",
        example: "`source = \"../../shared\"`, above the directory that was given.",
        remedy: "Check from a directory that holds every module, or mend the `source`.",
    }
    DocumentUnreadable {
        meaning: "A file could not be read, or is not a document for this format.",
        hurts: "Unknown, so the finding is undecided. The command line exits with 2.",
        example: "`main.tf` is not valid HCL.",
        remedy: "Mend the file, or leave it out.",
    }
    BudgetExhausted {
        meaning: "An entity was too intricate to check within the work budget.",
        hurts: "Unknown, so the finding is undecided.",
        example: "Thousands of types that all refer to each other changed at once.",
        remedy: "Compare this entity on its own, or review it by hand.",
    }
}
