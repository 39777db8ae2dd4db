//! How one side of an entity gets from the old version to the new.

use crate::apply::{EntityChanges, Move, Upgrade};
use crate::model::{Kind, Member, Node, Path, Scalar, Side};

pub struct Route<'s> {
    pub old: Node<'s>,
    /// For a type that was renamed, that of its successor.
    pub new: Node<'s>,
    /// The sure ones, outermost first.
    pub moves: Vec<Move>,
    side: Side,
}

impl<'s> Route<'s> {
    pub fn of(upgrade: &Upgrade<'s>, changes: &EntityChanges<'s>, side: Side) -> Option<Self> {
        let new = changes.new.or_else(|| Some(upgrade.successor(changes)?.1))?;
        let (old, new) = (upgrade.old.root(changes.old?, side)?, upgrade.new.root(new, side)?);
        Some(Self { old, new, moves: changes.sure_moves_on(side), side })
    }

    pub fn was(&self, path: &Path) -> Option<Member<'s>> {
        self.old.descend(path.names(), self.side)
    }

    pub fn is(&self, path: &Path) -> Option<Member<'s>> {
        self.new.descend(path.names(), self.side)
    }
}

/// The names of `path`, once the innermost of the `(from, to)` that holds it is applied.
pub fn translated<'p>(path: &Path, moves: impl Iterator<Item = (&'p Path, &'p Path)>) -> Path {
    let innermost =
        moves.filter(|(from, _)| path.lies_within(from)).max_by_key(|(from, _)| from.names().len());
    innermost
        .map_or_else(|| path.clone(), |(from, to)| to.join(path.split_after(from.names().len()).1))
        .fields_only()
}

/// The item of a list or a set.
pub fn item_of(node: Node) -> Option<Node> {
    match *node.kind() {
        Kind::List(item) | Kind::Set(item) => Some(node.at(item)),
        _ => None,
    }
}

/// Whether `new` takes every value that `old` did, and drops no part of it.
pub fn takes_all(old: Node, new: Node) -> bool {
    if old.same_content(new) {
        return true;
    }
    match (old.kind(), new.kind()) {
        (_, Kind::Any) => true,
        (Kind::Object(before), Kind::Object(after)) => {
            let is_kept = before.iter().filter(|was| was.is_on(Side::Input)).all(|was| {
                new.field(&was.name).is_some_and(|is| takes_all(old.at(was.shape), new.at(is.shape)))
            });
            is_kept && after.iter().all(|is| !is.is_required() || old.field(&is.name).is_some())
        }
        _ => match (old.element(), new.element()) {
            (Some((step, was)), Some((same_step, is))) => step == same_step && takes_all(was, is),
            _ => old.scalar().zip(new.scalar()).is_some_and(|(was, is)| was == is || is == Scalar::String),
        },
    }
}
