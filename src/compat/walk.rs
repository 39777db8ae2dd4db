//! Pairs the old and new shapes of one side, from one object down to the next objects.

use serde_json::Value;

use super::change::{Change, Clue, listing};
use super::explore::Step;
use super::{Reading, fields, unions, validated};
use crate::model::{
    Bounds, Conversion, Fact, Field, Kind, Node, Path, Scalar, Schema, Segment, ShapeId, Side, Syntax,
};
use crate::report::{Rule, Severity};
use crate::subsume::Documents;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pair {
    pub old: ShapeId,
    pub new: ShapeId,
    /// All that the new version allows in this place, of which `new` may be one alternative.
    pub position: ShapeId,
    pub side: Side,
}

impl Pair {
    pub fn new(old: Node, new: Node, side: Side) -> Self {
        Self { old: old.id, new: new.id, position: new.id, side }
    }
}

/// The two versions under comparison.
#[derive(Clone, Copy)]
pub struct Versions<'a> {
    pub old: &'a Schema,
    pub new: &'a Schema,
    /// Which of the old version's documents must go on working.
    pub documents: Documents,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema, reading: Reading) -> Self {
        let is_lenient = reading == Reading::Config && new.semantics.ignores_unknown_keys();
        Self { old, new, documents: if is_lenient { Documents::Written } else { Documents::Valid } }
    }

    pub fn both_show(self, fact: Fact) -> bool {
        self.old.shows(fact) && self.new.shows(fact)
    }

    pub fn both_show_of(self, fact: Fact, old: &Field, new: &Field) -> bool {
        self.old.shows_of(fact, old) && self.new.shows_of(fact, new)
    }

    pub fn examine(self, pair: Pair) -> Step<'a> {
        let (old, new) = (self.old.shapes.node(pair.old), self.new.shapes.node(pair.new));
        let mut walk = Walk { versions: self, side: pair.side, step: Step::default() };
        match (old.kind(), new.kind()) {
            (Kind::Object(_) | Kind::Any, Kind::Object(_)) if old.shape().accepts.is_some() => {
                validated::objects(&mut walk, old, new, new.at(pair.position))
            }
            (Kind::Object(_), Kind::Object(_)) => walk.objects(old, new),
            _ => walk.values(old, new, &Path::default()),
        }
        walk.step
    }
}

pub struct Walk<'a> {
    pub versions: Versions<'a>,
    pub side: Side,
    step: Step<'a>,
}

impl<'a> Walk<'a> {
    pub fn report(&mut self, path: &Path<'a>, change: Change<'a>) {
        self.step.changes.push((path.clone(), change.affecting([self.side.into()])));
    }

    /// Leaves a pair for the explorer, which examines it once however often it is reached.
    pub fn descend(&mut self, path: &Path<'a>, old: Node, new: Node, position: Node) {
        self.step.next.push((path.clone(), Pair { position: position.id, ..Pair::new(old, new, self.side) }));
    }

    fn objects(&mut self, old: Node<'a>, new: Node<'a>) {
        self.names(old, new, &Path::default());
        let side = self.side;
        let at = |field: &'a Field| Path::default().child(Segment::Field(&field.name));
        for before in old.fields().iter().filter(|field| field.is_on(side)) {
            match new.field(&before.name) {
                Some(after) if after.is_on(side) => {
                    for change in fields::changes(before, after, self.versions, side) {
                        self.report(&at(before), change);
                    }
                    self.field_values(
                        (before, old.at(before.shape)),
                        (after, new.at(after.shape)),
                        &at(before),
                    );
                }
                hidden => {
                    if let Some(change) = fields::gone(before, old.at(before.shape), hidden, side) {
                        self.report(&at(before), change);
                    }
                }
            }
        }
        for after in new.fields().iter().filter(|field| field.is_on(side)) {
            if old.field(&after.name).is_none_or(|before| !before.is_on(side))
                && let Some(change) = fields::arrived(after, new.at(after.shape), self.versions, side)
            {
                self.report(&at(after), change);
            }
        }
    }

    /// In configuration, how a field is written matters before what it holds.
    fn field_values(
        &mut self,
        (before, old): (&Field, Node<'a>),
        (after, new): (&Field, Node<'a>),
        path: &Path<'a>,
    ) {
        use Syntax::{Attribute, Block, Either};
        let conversion = match (before.syntax, after.syntax) {
            _ if self.side != Side::Input => return self.values(old, new, path),
            (Attribute, Attribute | Either) | (Either, Either) => return self.values(old, new, path),
            (Block | Either, Attribute) => Conversion::Fails("block syntax is refused"),
            (Attribute | Either, Block) => Conversion::Fails("assigning it with `=` is refused"),
            _ if matches!(old.kind(), Kind::Map(_)) != matches!(new.kind(), Kind::Map(_)) => {
                Conversion::Fails("only the blocks of a map carry a label")
            }
            (Block, Either) => Conversion::Converts("block syntax still works"),
            (Block, Block) => Conversion::Exact,
        };
        if !matches!(conversion, Conversion::Fails(_)) {
            let blocks = |node: Node| {
                if node.is_object() { Bounds { min: 0, max: Some(1) } } else { node.shape().size }
            };
            self.sizes(blocks(old), blocks(new), path);
        }
        self.retyped(conversion, (written(before, old), written(after, new)), (old, new), path);
    }

    pub fn values(&mut self, old: Node<'a>, new: Node<'a>, path: &Path<'a>) {
        if old.same_content(new) {
            return;
        }
        match (old.kind(), new.kind()) {
            _ if old.shape().accepts.is_some() => validated::positions(self, old, new, path),
            (Kind::Union(_), _) | (_, Kind::Union(_)) => unions::compare(self, old, new, path),
            (Kind::Object(_), Kind::Object(_)) => self.descend(path, old, new, new),
            (Kind::List(_), Kind::List(_)) | (Kind::Set(_), Kind::Set(_)) | (Kind::Map(_), Kind::Map(_)) => {
                self.elements(old, new, path);
            }
            (Kind::Tuple { .. }, Kind::Tuple { .. }) => self.tuples(old, new, path),
            (Kind::Enum(a, before), Kind::Enum(b, after)) if a == b => {
                self.names(old, new, path);
                self.enums(before, after, path);
            }
            (Kind::Scalar(a), Kind::Enum(b, after)) if a == b && self.side == Side::Input => {
                let change = Change::breaking(
                    Rule::EnumNarrowed,
                    format!("allowed any {a} and now allows only {}", listing(after)),
                );
                self.report(path, change.showing(old, listing(after)));
            }
            (Kind::Scalar(a), Kind::Scalar(b)) if a == b => {}
            (
                Kind::Scalar(Scalar::Integer | Scalar::Number),
                Kind::Scalar(Scalar::Integer | Scalar::Number),
            ) if !self.versions.both_show(Fact::Integers) => {}
            _ => self.retyped(self.convert(old, new), (old.to_string(), new.to_string()), (old, new), path),
        }
    }

    pub fn convert(&self, old: Node, new: Node) -> Conversion {
        self.versions.new.semantics.convert(old, new, self.side)
    }

    /// Reports a change of type, then goes on with whatever the two types still have in common.
    fn retyped(
        &mut self,
        conversion: Conversion,
        types: (String, String),
        (old, new): (Node<'a>, Node<'a>),
        path: &Path<'a>,
    ) {
        let ((inward, old_inner), (_, new_inner)) = (old.innermost(), new.innermost());
        if let Some(change) = type_changed(conversion, types) {
            let opened = new_inner.is_object() && !old_inner.is_object();
            self.report(path, if opened { change.clue(Clue::Opened) } else { change });
        }
        if old_inner.is_object() && new_inner.is_object() {
            self.values(old_inner, new_inner, &path.join(&inward));
        } else if !matches!(conversion, Conversion::Fails(_)) {
            self.elements(old, new, path);
        }
    }

    fn elements(&mut self, old: Node<'a>, new: Node<'a>, path: &Path<'a>) {
        let Versions { old: old_schema, new: new_schema, .. } = self.versions;
        match (old.element(), new.element()) {
            (Some((segment, old_element)), Some((_, new_element))) => {
                if old_schema.shows(Fact::AttributeSizes) == new_schema.shows(Fact::AttributeSizes) {
                    self.sizes(old.shape().size, new.shape().size, path);
                }
                self.values(old_element, new_element, &path.child(segment));
            }
            // An object that turns into a map must fit its values.
            (None, Some((Segment::Values, values))) => {
                for field in old.fields() {
                    self.values(old.at(field.shape), values, &path.child(Segment::Field(&field.name)));
                }
            }
            _ => {}
        }
    }

    fn sizes(&mut self, old: Bounds, new: Bounds, path: &Path<'a>) {
        if self.side == Side::Input && !new.contains(old) {
            let (before, after) = (describe_size(old), describe_size(new));
            let change = Change::breaking(
                Rule::ConstraintTightened,
                format!("took {before} items and now takes {after}"),
            );
            self.report(path, change.showing(before, after));
        }
    }

    fn tuples(&mut self, old: Node<'a>, new: Node<'a>, path: &Path<'a>) {
        let (Kind::Tuple { items: before, rest: old_rest }, Kind::Tuple { items: after, rest: new_rest }) =
            (old.kind(), new.kind())
        else {
            return;
        };
        let takes_every_length = match (old_rest, new_rest) {
            (_, Some(_)) => after.len() <= before.len(),
            (None, None) => after.len() == before.len(),
            (Some(_), None) => false,
        };
        if !takes_every_length {
            let is_call = path.is_empty() && self.side == Side::Input;
            let (rule, verb) =
                if is_call { (Rule::SignatureChanged, "took") } else { (Rule::TypeChanged, "held") };
            return self.report(
                path,
                Change::breaking(rule, format!("{verb} {old}, which is now {new}")).showing(old, new),
            );
        }
        for (index, &item) in before.iter().chain(old_rest).enumerate() {
            if let Some(&counterpart) = after.get(index).or(new_rest.as_ref()) {
                self.values(old.at(item), new.at(counterpart), &path.child(Segment::Index(index)));
            }
        }
    }

    fn enums(&mut self, old: &[Value], new: &[Value], path: &Path<'a>) {
        let only_in = |these: &[Value], those: &[Value]| {
            let those: foldhash::HashSet<&Value> = those.iter().collect();
            Some(listing(these.iter().filter(|value| !those.contains(value))))
                .filter(|listed| !listed.is_empty())
        };
        let change = match (only_in(old, new), only_in(new, old), self.side) {
            (Some(lost), _, Side::Input) => {
                Change::breaking(Rule::EnumNarrowed, format!("no longer lists {lost}"))
                    .fix(format!("Switch to a value that remains: {}.", listing(new)))
            }
            (Some(lost), _, _) => Change::warning(Rule::EnumNarrowed, format!("no longer lists {lost}"))
                .fix("Stop comparing it with the dropped values."),
            (None, Some(gained), Side::Input) => {
                Change::info(Rule::EnumWidened, format!("may now be {gained}"))
            }
            (None, Some(gained), _) => Change::warning(Rule::EnumWidened, format!("may now be {gained}")),
            (None, None, _) => return,
        };
        self.report(path, change.showing(listing(old), listing(new)));
    }

    fn names(&mut self, old: Node, new: Node, path: &Path<'a>) {
        if let (Some(before), Some(after)) = (old.name(), new.name())
            && before != after
        {
            let change =
                Change::warning(Rule::TypeRenamed, format!("had the type `{before}`, and now has `{after}`"));
            self.report(path, change.showing(before, after));
        }
    }
}

pub fn type_changed<'a>(conversion: Conversion, (before, after): (String, String)) -> Option<Change<'a>> {
    let predicate = format!("changed from {before} to {after}");
    Some(judged(Rule::TypeChanged, conversion, predicate)?.showing(before, after))
}

/// A change whose severity is the format's to say.
pub fn judged<'a>(rule: Rule, conversion: Conversion, predicate: String) -> Option<Change<'a>> {
    let (severity, because) = match conversion {
        Conversion::Exact => return None,
        Conversion::Converts(because) => (Severity::Warning, because),
        Conversion::Unknown(because) => (Severity::Undecided, because),
        Conversion::Fails(because) => (Severity::Breaking, because),
    };
    Some(Change::new(rule, severity, predicate).because(because))
}

/// A field's type as its users write it.
fn written(field: &Field, node: Node) -> String {
    match (field.syntax, node.kind()) {
        (Syntax::Block, Kind::Object(_)) => "a block".to_owned(),
        (Syntax::Block, _) if node.shape().size.max == Some(1) => "a block".to_owned(),
        (Syntax::Block, Kind::Map(_)) => "labelled blocks".to_owned(),
        (Syntax::Block, _) => "blocks".to_owned(),
        (Syntax::Either, _) => format!("a {node} that takes either syntax"),
        _ => format!("an attribute of type {node}"),
    }
}

fn describe_size(bounds: Bounds) -> String {
    match bounds {
        Bounds { min: 0, max: None } => "any number of".to_owned(),
        Bounds { min, max: None } => format!("at least {min}"),
        Bounds { min: 0, max: Some(max) } => format!("at most {max}"),
        Bounds { min, max: Some(max) } => format!("{min} to {max}"),
    }
}
