//! Pairs the old and new shapes of one side, from one object down to the next objects.

use serde_json::Value;

use super::explore::{BYTES_PER_CHANGE, BYTES_PER_EDGE, Examined};
use super::sighting::{Clue, Sighting};
use super::{Reading, fields, unions, validated};
use crate::budget::{Budget, Exhausted, Memory};
use crate::logic::solver::Documents;
use crate::model::{
    Bounds, Conversion, Fact, Field, Kind, Node, Path, Scalar, Schema, Segment, ShapeId, Side, Syntax,
};
use crate::rules::{
    ConstraintTightened, EnumNarrowed, EnumWidened, Listing, Retyping, SignatureChanged, TypeChanged,
    TypeRenamed,
};

/// Putting a change into words takes about this long.
const STEPS_PER_CHANGE: usize = 30;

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
    /// Whether a term of either marks anything immutable. Few schemas do, and the search for such marks is long.
    pub has_marks: bool,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Schema, new: &'a Schema, reading: Reading) -> Self {
        let is_lenient = reading == Reading::Config && new.semantics.ignores_unknown_keys();
        let documents = if is_lenient { Documents::Written } else { Documents::Valid };
        let mut shapes = old.shapes.nodes().chain(new.shapes.nodes());
        let has_marks = shapes.any(|node| matches!(node.kind(), Kind::Term(term) if term.marks_immutable()));
        Self { old, new, documents, has_marks }
    }

    pub fn both_show(self, fact: Fact) -> bool {
        self.old.shows(fact) && self.new.shows(fact)
    }

    pub fn both_show_of(self, fact: Fact, old: &Field, new: &Field) -> bool {
        self.old.shows_of(fact, old) && self.new.shows_of(fact, new)
    }

    pub fn examine(self, pair: Pair, budget: &Budget) -> Result<Examined<'a>, Exhausted> {
        let (old, new) = (self.old.shapes.node(pair.old), self.new.shapes.node(pair.new));
        let mut walk = Walk {
            versions: self,
            side: pair.side,
            step: Ok(Examined::default()),
            budget: budget.clone(),
            memory: budget.memory(),
        };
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
    step: Result<Examined<'a>, Exhausted>,
    budget: Budget,
    memory: Memory,
}

impl<'a> Walk<'a> {
    /// False once a limit has ended the walk, which then has no result.
    pub fn spend(&mut self, steps: usize) -> bool {
        self.take(steps, 0).is_some()
    }

    fn take(&mut self, steps: usize, bytes: usize) -> Option<&mut Examined<'a>> {
        if self.step.is_ok()
            && let Err(limit) = self.budget.spend(steps).and_then(|()| self.memory.grow(bytes))
        {
            self.step = Err(limit);
        }
        self.step.as_mut().ok()
    }

    pub fn report(&mut self, path: &Path, mut sighting: Sighting<'a>) {
        sighting.change.affects.insert(self.side.into());
        if let Some(step) = self.take(STEPS_PER_CHANGE, BYTES_PER_CHANGE) {
            step.changes.push((path.clone(), sighting));
        }
    }

    /// Leaves a pair for the explorer, which examines it once however often it is reached.
    pub fn descend(&mut self, path: &Path, old: Node, new: Node, position: Node) {
        let pair = Pair { position: position.id, ..Pair::new(old, new, self.side) };
        if let Some(step) = self.take(1, BYTES_PER_EDGE) {
            step.next.push((path.clone(), pair));
        }
    }

    fn objects(&mut self, old: Node<'a>, new: Node<'a>) {
        self.names(old, new, &Path::default());
        let side = self.side;
        let at = |field: &Field| Path::ROOT.field(&field.name);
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
        path: &Path,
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

    pub fn values(&mut self, old: Node<'a>, new: Node<'a>, path: &Path) {
        if old.same_content(new) || !self.spend(1) {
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
                let narrowed =
                    EnumNarrowed::Introduced { before: old.to_string(), after: Listing::of(after) };
                self.report(path, Sighting::of(narrowed));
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
        (before, after): (String, String),
        (old, new): (Node<'a>, Node<'a>),
        path: &Path,
    ) {
        let ((inward, old_inner), (_, new_inner)) = (old.innermost(), new.innermost());
        if let Some(retyped) = TypeChanged::converted(conversion, before, after) {
            let clue = (new_inner.is_object() && !old_inner.is_object()).then_some(Clue::Opened);
            self.report(path, Sighting { clue, ..Sighting::of(retyped) });
        }
        if old_inner.is_object() && new_inner.is_object() {
            self.values(old_inner, new_inner, &path.join(&inward));
        } else if !matches!(conversion, Conversion::Fails(_)) {
            self.elements(old, new, path);
        }
    }

    fn elements(&mut self, old: Node<'a>, new: Node<'a>, path: &Path) {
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
                    self.values(old.at(field.shape), values, &path.field(&field.name));
                }
            }
            _ => {}
        }
    }

    fn sizes(&mut self, old: Bounds, new: Bounds, path: &Path) {
        if self.side == Side::Input && !new.contains(old) {
            self.report(path, Sighting::of(ConstraintTightened::ItemCount { before: old, after: new }));
        }
    }

    fn tuples(&mut self, old: Node<'a>, new: Node<'a>, path: &Path) {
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
            let (before, after) = (old.to_string(), new.to_string());
            let sighting = if is_call {
                Sighting::of(SignatureChanged::Parameters { before, after })
            } else {
                Sighting::of(TypeChanged::from(Retyping::Tuple { before, after }))
            };
            return self.report(path, sighting);
        }
        for (index, &item) in before.iter().chain(old_rest).enumerate() {
            if let Some(&counterpart) = after.get(index).or(new_rest.as_ref()) {
                self.values(old.at(item), new.at(counterpart), &path.child(Segment::Index(index)));
            }
        }
    }

    fn enums(&mut self, old: &[Value], new: &[Value], path: &Path) {
        let (lost, gained) = (Listing::of(missing_from(new, old)), Listing::of(missing_from(old, new)));
        let (before, after, is_input) = (Listing::of(old), Listing::of(new), self.side == Side::Input);
        if !lost.is_empty() {
            self.report(path, Sighting::of(EnumNarrowed::Lost { lost, before, after, is_input }));
        } else if !gained.is_empty() {
            self.report(path, Sighting::of(EnumWidened { gained, before, after, is_input }));
        }
    }

    fn names(&mut self, old: Node, new: Node, path: &Path) {
        if let (Some(before), Some(after)) = (old.name(), new.name())
            && before != after
        {
            self.report(path, Sighting::of(TypeRenamed { before: before.clone(), after: after.clone() }));
        }
    }
}

/// Those of `values` that are not in `list`. Real enums have thousands.
pub fn missing_from<'v>(list: impl IntoIterator<Item = &'v Value>, values: &'v [Value]) -> Vec<&'v Value> {
    let list: foldhash::HashSet<&Value> = list.into_iter().collect();
    values.iter().filter(|value| !list.contains(value)).collect()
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
