//! `for`, as an expression and in templates.

use std::collections::BTreeMap;

use super::value::MAX_ALTERNATIVES;
use super::{Evaluator, Failure, Measured, Outcome, Type, Value};
use crate::formats::terraform::syntax::{For, Iteration, Part};
use crate::model::Name;

/// What one turn of a loop adds.
struct Turn {
    key: Option<Value>,
    value: Value,
    /// False if it is not known whether its condition holds.
    is_sure: bool,
}

impl Evaluator<'_> {
    pub(super) fn for_expression(&mut self, each: &For) -> Outcome {
        let collection = self.evaluate(&each.over.collection)?;
        self.for_each_choice(&[collection], &mut |this, collection| {
            if let Value::Unknown(of) = &collection[0] {
                return Ok(this.over_unknown(each, of));
            }
            let (mut turns, mut size) = (Vec::new(), 0);
            for entry in collection[0].entries()? {
                let turn = this.with(names(&each.over, entry), |this| this.turn(each))?;
                size += turn
                    .iter()
                    .flat_map(|turn| turn.key.iter().chain([&turn.value]))
                    .map(Value::size)
                    .sum::<usize>();
                if !this.meter.has_room_for(size) || !this.meter.afford(1) {
                    return Ok(this.unsure(Type::Any));
                }
                turns.extend(turn);
            }
            this.gather(each, &turns)
        })
    }

    /// It gives a tuple or an object, which convert as a list or a map of their items would.
    fn over_unknown(&mut self, each: &For, collection: &Type) -> Value {
        let (key, value) = collection.entry();
        let entry = (Value::Unknown(key), Value::Unknown(value));
        let item = self.with(names(&each.over, entry), |this| this.evaluate(&each.value));
        self.unsure(of_unknown_size(each, item.map_or(Type::Any, |item| item.type_of())))
    }

    fn turn(&mut self, each: &For) -> Outcome<Option<Turn>> {
        let condition =
            each.condition.as_ref().map(|condition| self.typed(condition, &Type::Bool)).transpose()?;
        if condition == Some(false.into()) {
            return Ok(None);
        }
        let is_sure = condition.is_none_or(|condition| condition == true.into());
        let key = each.key.as_ref().map(|key| self.typed(key, &Type::String)).transpose();
        match key.and_then(|key| Ok(Turn { key, value: self.evaluate(&each.value)?, is_sure })) {
            Err(_) if !is_sure => {
                self.doubts += 1;
                Ok(None)
            }
            turn => turn.map(Some),
        }
    }

    fn gather(&mut self, each: &For, turns: &[Turn]) -> Outcome {
        let open = turns.iter().filter(|turn| !turn.is_sure).count();
        let has_open_key = turns.iter().any(|turn| turn.key.as_ref().is_some_and(Value::is_open));
        if has_open_key || open > MAX_ALTERNATIVES.ilog2() as usize {
            return Ok(
                self.unsure(of_unknown_size(each, Type::shared_by(turns.iter().map(|turn| &turn.value))))
            );
        }
        let mut selections = vec![Vec::new()];
        for turn in turns {
            let without = if turn.is_sure { Vec::new() } else { selections.clone() };
            selections.iter_mut().for_each(|selection| selection.push(turn));
            selections.extend(without);
        }
        self.any_of(selections.iter().map(|selection| collect(each, selection)).collect())
    }

    pub(super) fn for_directive(&mut self, over: &Iteration, body: &[Part]) -> Outcome {
        let collection = self.evaluate(&over.collection)?;
        if collection.is_open() {
            return Ok(self.unsure(Type::String));
        }
        let mut texts = Vec::new();
        for entry in collection.entries()? {
            if !self.meter.afford(1) {
                return Ok(self.unsure(Type::String));
            }
            texts.push(self.with(names(over, entry), |this| this.template(body))?);
        }
        self.concatenate(&texts)
    }
}

fn names(over: &Iteration, (key, value): (Value, Value)) -> impl Iterator<Item = (Name, Value)> {
    over.key.clone().map(|name| (name, key)).into_iter().chain([(over.value.clone(), value)])
}

fn of_unknown_size(each: &For, item: Type) -> Type {
    match each.key {
        None => Type::List(item.into()),
        Some(_) if each.is_grouped => Type::Map(Type::List(item.into()).into()),
        Some(_) => Type::Map(item.into()),
    }
}

fn collect(each: &For, turns: &[&Turn]) -> Outcome {
    if each.key.is_none() {
        return Ok(Value::tuple(turns.iter().map(|turn| turn.value.clone()).collect()));
    }
    let mut groups: BTreeMap<Name, Vec<Value>> = BTreeMap::new();
    for turn in turns {
        let key = turn.key.as_ref().and_then(Value::spelled).ok_or(Failure)?;
        groups.entry(Name::from(&*key)).or_default().push(turn.value.clone());
    }
    let member = |(key, group): (Name, Vec<Value>)| match &group[..] {
        _ if each.is_grouped => Ok((key, Value::tuple(group))),
        [only] => Ok((key, only.clone())),
        _ => Err(Failure),
    };
    groups.into_iter().map(member).collect::<Outcome<_>>().map(Value::object)
}
