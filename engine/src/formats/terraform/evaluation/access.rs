//! References, attributes, indexes and splats.

use super::{Evaluator, Failure, Outcome, Sequence, Type, Value};
use crate::formats::terraform::syntax::{Access, Expression, Step};

/// As in `module.network.id`, the longest that a scope resolves.
const MAX_NAMES: usize = 3;

impl Evaluator<'_> {
    pub(super) fn traversal(&mut self, start: &Expression, steps: &[Step]) -> Outcome {
        if let Some(name) = start.variable() {
            return self.reference(name, steps);
        }
        let value = self.evaluate(start)?;
        self.follow(value, steps)
    }

    pub(super) fn reference(&mut self, first: &str, steps: &[Step]) -> Outcome {
        if let Some((_, value)) = self.bound.iter().rfind(|(name, _)| name == first) {
            return self.follow(value.clone(), steps);
        }
        let attributes = steps.iter().map_while(|step| match &step.access {
            Access::Attribute(name) => Some(name.as_str()),
            _ => None,
        });
        let names: Vec<&str> = std::iter::once(first).chain(attributes).take(MAX_NAMES).collect();
        match self.scope.resolve(&names) {
            Some((value, used)) => self.follow(value, &steps[used - 1..]),
            None => Ok(self.unsure(Type::Any)),
        }
    }

    fn follow(&mut self, mut value: Value, mut steps: &[Step]) -> Outcome {
        while let Some((step, rest)) = steps.split_first() {
            if !self.meter.afford(1) {
                return Ok(self.unsure(Type::Any));
            }
            let reach = match step.access {
                Access::FullSplat => rest.len(),
                Access::AttributeSplat => {
                    let is_dotted =
                        |step: &&Step| matches!(step.access, Access::Attribute(_) | Access::LegacyIndex(_));
                    rest.iter().take_while(is_dotted).count()
                }
                _ => 0,
            };
            let key = match &step.access {
                Access::Attribute(name) => Some(name.as_str().into()),
                Access::Index(index) => Some(self.evaluate(index)?),
                Access::LegacyIndex(index) => Some((*index).into()),
                Access::FullSplat | Access::AttributeSplat => None,
            };
            value = match key {
                Some(key) => self.for_each_choice(&[value, key], &mut |this, operands| {
                    this.index(&operands[0], &operands[1])
                })?,
                None => self.for_each_choice(&[value], &mut |this, operands| {
                    let mapped = this.meter.descend(|| this.splat(&operands[0], &rest[..reach]))?;
                    Ok(mapped.unwrap_or_else(|| this.unsure(Type::Any)))
                })?,
            };
            steps = &rest[reach..];
        }
        Ok(value)
    }

    fn index(&mut self, collection: &Value, key: &Value) -> Outcome {
        let position = || match Type::Number.convert(key, self.meter)? {
            Value::Number(number) if number.is_integer() => {
                usize::try_from(number.to_integer()).map_err(|_| Failure)
            }
            _ => Err(Failure),
        };
        let name = || key.spelled().ok_or(Failure);
        let found = match collection {
            Value::Sequence(Sequence::Set, _) | Value::Unknown(Type::Set(_)) => None,
            _ if !self.meter.afford(1) => Some(Value::UNKNOWN),
            Value::Sequence(_, items) if key.is_open() => return self.any_item(items.iter()),
            Value::Mapping(_, members) if key.is_open() => return self.any_item(members.values()),
            Value::Sequence(_, items) => items.get(position()?).cloned(),
            Value::Mapping(_, members) => members.get(&*name()?).cloned(),
            Value::Unknown(Type::Object(attributes)) if !key.is_open() => {
                attributes.get(&*name()?).map(|attribute| Value::Unknown(attribute.of.clone()))
            }
            Value::Unknown(Type::Tuple(items)) if !key.is_open() => {
                items.get(position()?).cloned().map(Value::Unknown)
            }
            Value::Unknown(of) if !of.is_scalar() => Some(Value::Unknown(of.entry().1)),
            _ => None,
        };
        // With no steps left, a key may not have been converted.
        found.map_or_else(|| if self.meter.afford(0) { Err(Failure) } else { Ok(self.unsure(Type::Any)) }, Ok)
    }

    fn any_item<'v>(&mut self, items: impl ExactSizeIterator<Item = &'v Value>) -> Outcome {
        if !self.meter.afford(items.len()) {
            return Ok(Value::UNKNOWN);
        }
        self.any_of(items.cloned().map(Ok).collect())
    }

    fn splat(&mut self, source: &Value, steps: &[Step]) -> Outcome {
        match source {
            Value::Null => Ok(Value::tuple(Vec::new())),
            Value::Sequence(_, items) if !self.meter.afford(items.len()) => Ok(self.unsure(Type::Any)),
            Value::Sequence(kind, items) => {
                let items: Outcome<Vec<_>> =
                    items.iter().map(|item| self.follow(item.clone(), steps)).collect();
                Ok(if *kind == Sequence::Tuple { Value::tuple(items?) } else { Value::list(items?) })
            }
            Value::Unknown(Type::Any | Type::Tuple(_)) => Ok(Value::UNKNOWN),
            Value::Unknown(Type::List(item) | Type::Set(item)) => {
                let item = self.follow(Value::Unknown((**item).clone()), steps).unwrap_or(Value::UNKNOWN);
                Ok(Value::Unknown(Type::List(item.type_of().into())))
            }
            // A single value counts as a list of one, and null as an empty one.
            single => {
                let mut outcomes =
                    vec![self.follow(single.clone(), steps).map(|only| Value::tuple(vec![only]))];
                outcomes.extend(single.is_open().then(|| Ok(Value::tuple(Vec::new()))));
                self.any_of(outcomes)
            }
        }
    }
}
