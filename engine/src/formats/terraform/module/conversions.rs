//! What a change of type does to those who pass a variable, or read an output.

use crate::formats::terraform::schema::Conversions;
use crate::model::Conversion::{self, Exact, Fails};
use crate::model::{Kind, Node, Semantics, Side};

pub struct Calls;

impl Semantics for Calls {
    fn convert(&self, old: Node, new: Node, side: Side) -> Conversion {
        if side == Side::Input { argument(old, new) } else { output(old, new) }
    }

    fn converts_scalars(&self) -> bool {
        true
    }

    fn read_sensitive(&self) -> Conversion {
        Conversions.read_sensitive()
    }
}

fn argument(old: Node, new: Node) -> Conversion {
    // The parts of an object or a tuple must each fit the one type that a collection has.
    let fit = |parts: Vec<Node>, element: Node| {
        let worst = parts.into_iter().map(|part| deeply(part, element)).max().unwrap_or(Exact);
        worst.max(Conversions.convert(old, new, Side::Input))
    };
    match (old.kind(), new.kind()) {
        (Kind::Any, _) => Fails("only values of that type are taken now"),
        (Kind::Map(_), Kind::Object(_)) => {
            Fails("keys that the object does not declare are dropped in silence")
        }
        (Kind::Object(fields), Kind::Map(value)) => {
            fit(fields.iter().map(|field| old.at(field.shape)).collect(), new.at(*value))
        }
        (Kind::Tuple { items, .. }, Kind::List(item) | Kind::Set(item)) => {
            fit(items.iter().map(|&own| old.at(own)).collect(), new.at(*item))
        }
        _ => Conversions.convert(old, new, Side::Input),
    }
}

fn deeply(old: Node, new: Node) -> Conversion {
    match (old.kind(), new.kind()) {
        _ if old.same_content(new) => Exact,
        (_, Kind::Any) | (Kind::Object(_), Kind::Object(_)) => Exact,
        (Kind::List(a) | Kind::Set(a), Kind::List(b) | Kind::Set(b)) | (Kind::Map(a), Kind::Map(b)) => {
            deeply(old.at(*a), new.at(*b))
        }
        _ => argument(old, new),
    }
}

/// The type of an output is only what its expression shows. `Any` is not known, and `Foreign` is a provider's.
fn output(old: Node, new: Node) -> Conversion {
    let is_wrapped = || old.innermost().1.same_content(new.innermost().1);
    match (old.kind(), new.kind()) {
        (Kind::Any, _) | (_, Kind::Any) => Exact,
        (Kind::Foreign(_), _) | (_, Kind::Foreign(_)) if !is_wrapped() => Exact,
        _ => Conversions.convert(old, new, Side::Output),
    }
}
