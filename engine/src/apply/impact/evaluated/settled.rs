//! The values that an instance has however its code is run, so that they can be compared with those of another.

use crate::documents::{Basis, Data, Evaluate, Form, Instance, Role, Tree};

/// `instance` with each expression evaluated that comes to the same in every run. `other` is what it is compared with.
pub fn settled(evaluator: &dyn Evaluate, instance: &Instance, other: &Instance) -> Option<Instance> {
    // Two versions of code are run alike. A state may stem from values that no file shows.
    with_known_values(evaluator, instance, other.role == Role::Written)
}

/// The same for an instance on its own.
pub fn with_known_values(
    evaluator: &dyn Evaluate,
    instance: &Instance,
    trusts_defaults: bool,
) -> Option<Instance> {
    let common = common_value(evaluator, instance, trusts_defaults)?;
    let mut value = instance.value.clone();
    fill(&mut value, &common);
    Some(instance.with_value(value))
}

/// It is unknown wherever runs differ. `trusts_defaults` is for code that runs without any value being given.
pub fn common_value(evaluator: &dyn Evaluate, instance: &Instance, trusts_defaults: bool) -> Option<Tree> {
    let mut common: Option<Tree> = None;
    let is_whole = evaluator.runs(instance, &|_| true, &mut |run| {
        if run.basis == Basis::Types || run.basis == Basis::Overridden && trusts_defaults {
            return;
        }
        for way in run.ways {
            match &mut common {
                Some(common) => keep_common(common, &way.value),
                None => common = Some(way.value),
            }
        }
    });
    common.filter(|_| is_whole)
}

fn keep_common(tree: &mut Tree, other: &Tree) {
    match (&mut tree.data, &other.data) {
        (Data::Null, Data::Null) => {}
        (Data::Bool(a), Data::Bool(b)) if a == b => {}
        (Data::Number(a), Data::Number(b)) | (Data::Text(a), Data::Text(b)) if a == b => {}
        (Data::List(a), Data::List(b)) if a.len() == b.len() => {
            a.iter_mut().zip(b).for_each(|(a, b)| keep_common(a, b));
        }
        (Data::Map(a), Data::Map(b)) if a.iter().map(|(key, _)| key).eq(b.iter().map(|(key, _)| key)) => {
            a.iter_mut().zip(b).for_each(|((_, a), (_, b))| keep_common(a, b));
        }
        (data, _) => *data = Data::Unknown(None),
    }
}

/// An expression that is not wholly known stays as it is written, since it can still be told from another.
fn fill(written: &mut Tree, evaluated: &Tree) {
    if written.is_unknown() || written.form == Form::GeneratedBlocks {
        if !evaluated.has_expressions() {
            // Any variable may hold a secret.
            *written = Tree { is_secret: true, ..evaluated.clone() };
        }
        return;
    }
    match &mut written.data {
        Data::List(items) => {
            items.iter_mut().zip(evaluated.items()).for_each(|(item, value)| fill(item, value))
        }
        Data::Map(members) => {
            for (name, member) in members {
                evaluated.get(name).into_iter().for_each(|value| fill(member, value));
            }
        }
        _ => {}
    }
}
