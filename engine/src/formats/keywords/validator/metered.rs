//! A document as the `jsonschema` crate gets to see it: every look at a value is a step.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::{ptr, slice};

use jsonschema::JsonType;
use jsonschema::json::{Array, Json, Node, NodeIdentity, Object, SerdeJson, cmp, unique};
use serde_json::{Map, Number, Value, map};

use super::run::Run;
use crate::logic::solver::count_values;

const BYTES_PER_STEP: usize = 64;
const STEPS_PER_ERROR: usize = 10;
const BYTES_PER_ERROR: usize = 400;

pub struct Metered;

impl Json for Metered {
    type Node<'a> = Instance<'a>;
    type PreparedKey = String;
    type StringBuffer = ();

    const KEYS_PER_LOOKUP: usize = SerdeJson::KEYS_PER_LOOKUP;
    const SORTED_MEMBERS: bool = SerdeJson::SORTED_MEMBERS;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> String {
        key.to_owned()
    }

    fn with_string_node<T>((): &mut (), _: &str, _: impl FnOnce(Instance<'_>) -> T) -> T {
        unreachable!("keys become values in `try_for_each_name_node`, which knows their run")
    }
}

#[derive(Clone, Copy)]
pub struct Instance<'a> {
    pub value: &'a Value,
    pub run: &'a Run<'a>,
    /// Where the document holds it, which tells it from all others.
    pub address: usize,
    /// It is the key of a member, as `propertyNames` sees it.
    pub is_key: bool,
    /// The length of the keys that lead here, which every error copies.
    path_bytes: usize,
}

impl<'a> Instance<'a> {
    pub fn new(value: &'a Value, run: &'a Run<'a>) -> Self {
        Self { value, run, address: ptr::from_ref(value).addr(), is_key: false, path_bytes: 0 }
    }

    fn look(&self) -> &'a Value {
        self.run.spend(1);
        self.value
    }

    fn part(&self, key: &str, value: &'a Value) -> Self {
        self.run.spend(1 + key.len() / BYTES_PER_STEP);
        Self { path_bytes: self.path_bytes + key.len(), ..Self::new(value, self.run) }
    }
}

impl<'a> Node<'a, Metered> for Instance<'a> {
    type Object = Parts<'a, &'a Map<String, Value>>;
    type Array = Parts<'a, &'a [Value]>;
    type Number = &'a Number;

    fn as_object(&self) -> Option<Self::Object> {
        Some(Parts { whole: *self, parts: self.look().as_object()? })
    }

    fn as_array(&self) -> Option<Self::Array> {
        Some(Parts { whole: *self, parts: self.look().as_array()? })
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let text = self.look().as_str()?;
        self.run.spend(text.len() / BYTES_PER_STEP);
        Some(text.into())
    }

    fn as_number(&self) -> Option<&'a Number> {
        self.look().as_number()
    }

    fn as_boolean(&self) -> Option<bool> {
        self.look().as_bool()
    }

    fn is_null(&self) -> bool {
        self.look().is_null()
    }

    fn json_type(&self) -> JsonType {
        Node::<SerdeJson>::json_type(&self.look())
    }

    fn equals_value(&self, expected: &Value) -> bool {
        self.run.spend(count_values(expected));
        cmp::equal(self.value, expected)
    }

    /// Only an error asks for this. No refusal shows a value, so errors are spared their copy of it.
    fn to_value(&self) -> Cow<'a, Value> {
        self.run.spend(STEPS_PER_ERROR + self.path_bytes / BYTES_PER_STEP);
        self.run.hold(BYTES_PER_ERROR + self.path_bytes);
        Cow::Borrowed(if self.is_key { self.value } else { &Value::Null })
    }

    fn identity(&self) -> Option<NodeIdentity> {
        self.run.spend(1);
        Some(NodeIdentity::new(self.address))
    }
}

/// The members or items of a value, or an iterator over them.
pub struct Parts<'a, P> {
    whole: Instance<'a>,
    parts: P,
}

impl<'a> Object<'a, Metered> for Parts<'a, &'a Map<String, Value>> {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Parts<'a, map::Iter<'a>>;

    fn len(&self) -> usize {
        self.parts.len()
    }

    fn get(&self, key: &String) -> Option<Instance<'a>> {
        self.whole.run.spend(1);
        Some(self.whole.part(key, self.parts.get(key)?))
    }

    fn members(&self) -> Self::MembersIter {
        Parts { whole: self.whole, parts: self.parts.iter() }
    }

    fn try_for_each_name_node<B>(
        &self,
        (): &mut (),
        mut visit: impl FnMut(Instance<'_>) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        self.parts.keys().try_for_each(|key| {
            let value = key.as_str().into();
            visit(Instance {
                address: ptr::from_ref(key).addr(),
                is_key: true,
                ..self.whole.part(key, &value)
            })
        })
    }
}

impl<'a> Iterator for Parts<'a, map::Iter<'a>> {
    type Item = (&'a str, Instance<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        self.parts.next().map(|(key, member)| (key.as_str(), self.whole.part(key, member)))
    }
}

impl<'a> Array<'a, Metered> for Parts<'a, &'a [Value]> {
    type Node = Instance<'a>;
    type ElementsIter = Parts<'a, slice::Iter<'a, Value>>;

    fn len(&self) -> usize {
        self.parts.len()
    }

    fn elements(&self) -> Self::ElementsIter {
        Parts { whole: self.whole, parts: self.parts.iter() }
    }

    fn is_unique(&self) -> bool {
        self.whole.run.spend(count_values(self.whole.value));
        unique::is_unique(self.parts)
    }
}

impl<'a> Iterator for Parts<'a, slice::Iter<'a, Value>> {
    type Item = Instance<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.parts.next().map(|item| self.whole.part("", item))
    }
}
