//! Awkward JSON Schemas get their answer in few steps, and a limit that ends the work is named.

use std::ops::Range;

use schemagate_engine::budget::{Budget, Limits};
use schemagate_engine::documents::DocumentStatus;
use schemagate_engine::formats::Format;
use schemagate_engine::read::File;
use schemagate_engine::report::{Report, Verdict};
use schemagate_engine::use_cases::{self, SchemaPair};
use schemagate_engine::{compare, threads};
use serde_json::{Value, json};

use crate::load;

/// Two versions, and perhaps a document to hold against them.
pub struct Check {
    pub versions: [Value; 2],
    pub document: Option<Value>,
}

impl Check {
    /// `version` is given 0 for the old one, and 1 for the new.
    pub fn of(version: impl Fn(usize) -> Value) -> Self {
        Self { versions: [0, 1].map(version), document: None }
    }

    pub fn on(self, document: Value) -> Self {
        Self { document: Some(document), ..self }
    }

    /// The report, and the steps that it took.
    pub fn run(&self, limits: Limits) -> (Report, usize) {
        let budget = Budget::new(limits);
        let check = || {
            let [old, new] =
                self.versions.each_ref().map(|one| load(one.to_string(), Some(Format::JsonSchema)));
            let Some(document) = &self.document else {
                return compare::whole(&old.schema, &new.schema, &Default::default(), &budget).into();
            };
            let (pair, files) =
                (SchemaPair::new(old, new).unwrap(), [File::new("a.json", document.to_string())]);
            use_cases::impact(&pair, &files, &[], &Default::default(), &budget).into()
        };
        // A test's own thread has less stack than the engine is given.
        let ((), report) = threads::join(|| (), check);
        (report, budget.steps_spent())
    }

    #[track_caller]
    fn answer(&self, max_steps: usize) -> Report {
        let (report, steps) = self.run(Limits { max_steps, ..Limits::DEFAULT });
        assert!(steps <= max_steps && report.summary.undecided == 0, "{steps} steps: {}", messages(&report));
        report
    }
}

pub fn messages(report: &Report) -> String {
    report.findings.iter().map(|finding| format!("{}\n", finding.message)).collect()
}

/// The report at ten times `size`.
#[track_caller]
fn linear(size: usize, check: impl Fn(usize) -> Check) -> Report {
    let (_, steps) = check(size).run(Limits::DEFAULT);
    check(10 * size).answer(15 * steps)
}

pub fn link(name: impl ToString) -> Value {
    json!({"$ref": format!("#/$defs/{}", name.to_string())})
}

fn closed(properties: Value, required: &[&str]) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

fn keyed(prefix: &str, indexes: Range<usize>, value: impl Fn(usize) -> Value) -> Value {
    indexes.map(|index| (format!("{prefix}{index}"), value(index))).collect()
}

fn listed(indexes: Range<usize>, value: impl Fn(usize) -> Value) -> Value {
    indexes.map(value).collect()
}

fn nested(depth: usize, innermost: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(innermost, |inner, _| wrap(inner))
}

/// A query language whose numbers are limited to 9, and then to 8.
fn query(depth: usize) -> Check {
    let version = |new: usize| {
        let term = |op, operand| closed(json!({"op": {"const": op}, "arg": operand}), &["op", "arg"]);
        let mut terms = ["and", "or", "nor"].map(|op| term(op, json!({"items": link("term")}))).to_vec();
        terms.extend(["above", "below"].map(|op| term(op, json!({"maximum": 9 - new}))));
        json!({"$ref": "#/$defs/term", "$defs": {"term": {"oneOf": terms}}})
    };
    let innermost = json!({"op": "below", "arg": 9});
    Check::of(version).on(nested(depth, innermost, |inner| json!({"op": "or", "arg": [inner]})))
}

#[test]
fn a_wrong_value_deep_in_a_recursive_union_is_found_where_it_stands() {
    let report = query(12).answer(50_000);
    let [finding] = &report.findings[..] else { panic!("{}", messages(&report)) };
    assert_eq!(report.verdict, Verdict::Breaking);
    assert_eq!(finding.locations[0].address, format!("{}arg", "arg[0].".repeat(12)));
    assert_eq!(linear(5, query).verdict, Verdict::Breaking);
}

#[test]
fn definitions_that_each_use_the_next_twice_are_applied_once() {
    let version = |new: usize| {
        let mut definitions = keyed("", 0..60, |at| json!({"allOf": [link(at + 1), link(at + 1)]}));
        definitions["60"] = json!({"maximum": 9 - new});
        json!({"properties": {"size": link(0)}, "$defs": definitions})
    };
    assert_eq!(Check::of(version).on(json!({"size": 9})).answer(100_000).verdict, Verdict::Breaking);
}

#[test]
fn unevaluated_keys_within_unevaluated_keys_do_not_double_the_work() {
    let version = |new: usize| {
        let innermost = json!({"properties": {"size": {"maximum": 9 - new}}});
        nested(30, innermost, |inner| json!({"allOf": [inner], "unevaluatedProperties": false}))
    };
    assert_eq!(Check::of(version).on(json!({"size": 9})).answer(500_000).verdict, Verdict::Breaking);
}

/// Each variant has a tag and a key of its own, and gains `gained` optional keys.
fn variants(count: usize, gained: usize) -> Check {
    Check::of(|new| {
        let variant = |index| {
            let mut properties = keyed("note", 0..new * gained, |_| json!({"type": "string"}));
            properties["kind"] = json!({"const": index});
            properties[format!("own{index}")] = json!({"type": "string"});
            closed(properties, &["kind"])
        };
        json!({"oneOf": listed(0..count, variant)})
    })
}

#[test]
fn tagged_variants_that_gain_keys_are_paired_by_their_tag() {
    assert_eq!(variants(40, 1).answer(100_000).verdict, Verdict::Compatible);
    let report = linear(20, |count| variants(count, 5));
    assert_eq!((report.verdict, report.findings.len()), (Verdict::Compatible, 5));
}

#[test]
fn variants_that_are_closed_from_outside_may_gain_a_key() {
    let mut check = variants(40, 1);
    for version in &mut check.versions {
        version["unevaluatedProperties"] = false.into();
        for variant in version["oneOf"].as_array_mut().unwrap() {
            variant.as_object_mut().unwrap().remove("additionalProperties");
        }
    }
    assert_eq!(check.answer(10_000_000).verdict, Verdict::Compatible);
}

#[test]
fn classes_of_characters_are_compared_as_ranges() {
    let patterns = [r"^\p{L}{1,64}$", r"^[\p{L}\p{N}]{1,64}$"];
    let verdict = |from: usize| {
        Check::of(|new| json!({"type": "string", "pattern": patterns[from ^ new]})).answer(100_000).verdict
    };
    assert_eq!([verdict(0), verdict(1)], [Verdict::Compatible, Verdict::Breaking]);
}

#[test]
fn many_patterns_for_keys_are_compared_one_by_one() {
    let version = |new: usize| {
        let patterns = keyed("^zone-", 10..50, |at| json!({"maximum": at + new}));
        json!({"patternProperties": patterns, "additionalProperties": false})
    };
    assert_eq!(Check::of(version).answer(200_000).verdict, Verdict::Compatible);
}

#[test]
fn steps_grow_with_the_number_of_changes() {
    let text = |_| json!({"type": "string"});
    let tightened = |count| {
        Check::of(|new| {
            let definitions =
                keyed("", 0..count, |at| json!({"properties": {"size": {"maximum": at + 1 - new}}}));
            json!({"properties": keyed("p", 0..count, link), "$defs": definitions})
        })
    };
    let required = |count| {
        Check::of(|new| {
            let names = listed(0..count * new, |at| format!("p{at}").into());
            json!({"properties": keyed("p", 0..count, text), "required": names})
        })
    };
    let renamed = |count| Check::of(|new| closed(keyed(["old_", "New"][new], 0..count, text), &[]));
    for check in [&tightened as &dyn Fn(usize) -> Check, &required, &renamed] {
        assert_eq!(linear(40, check).findings.iter().filter(|one| one.witness.is_some()).count(), 400);
    }
}

#[test]
fn the_limit_that_ends_a_check_is_named() {
    let few_steps = Limits { max_steps: 100, ..Limits::DEFAULT };
    let little_memory = Limits { max_work_mib: 1, ..Limits::DEFAULT };
    // Rings of 60 and 61 types meet in 3660 pairs.
    let rings = Check::of(|new| {
        let ring = |at| json!({"properties": {"next": link((at + 1) % (60 + new)), "id": {"minimum": at}}});
        json!({"$ref": "#/$defs/0", "$defs": keyed("", 0..60 + new, ring)})
    });
    let far_from_the_end = Check::of(|new| json!({"pattern": format!("a[ab]{{30}}{}$", "c?".repeat(new))}));
    for (check, limits, named) in [
        (variants(40, 1), few_steps, "the limit of 100 steps (`--max-steps`)"),
        (query(12), few_steps, "the limit of 100 steps (`--max-steps`)"),
        (rings, little_memory, "the limit of 1 MiB of working memory (`--max-work-mib`)"),
        (far_from_the_end, Limits::DEFAULT, "the limit of 4 MiB for the automaton of one pattern"),
    ] {
        let (report, _) = check.run(limits);
        assert!(
            report.verdict == Verdict::Undecided && messages(&report).contains(named),
            "{}",
            messages(&report)
        );
    }
}

#[test]
fn a_file_that_the_budget_did_not_reach_is_not_called_unaffected() {
    let (report, _) = query(12).run(Limits { max_steps: 100, ..Limits::DEFAULT });
    assert_eq!(report.documents[0].status, DocumentStatus::Undecided);
}

#[test]
fn a_union_too_large_to_list_is_still_compared_and_says_so() {
    let variant = |at| closed(json!({"kind": {"const": at}}), &["kind"]);
    let version = |new: usize| json!({"anyOf": listed(new..2002, variant)});
    let report = Check::of(version).answer(Limits::DEFAULT.max_steps);
    assert_eq!(report.verdict, Verdict::Breaking);
    assert!(report.not_checked.iter().any(|gap| gap.contains("limit of 2000 alternatives")));
}
