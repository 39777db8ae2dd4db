//! Each instance of each module, with the values that its variables, locals and outputs have there.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::drafts::weight;
use super::{Definitions, Inputs, Program};
use crate::budget::{Budget, Memory};
use crate::documents::{Basis, Data, Tree};
use crate::formats::terraform::evaluation::{Evaluator, Measured, Meter, Scope, Type, Value};
use crate::formats::terraform::syntax::Expression;
use crate::model::Name;

const MAX_CALL_DEPTH: usize = 64;
/// With a higher `count`, one instance with an unknown index stands for all.
const MAX_COUNT: usize = 100;
/// About what a frame takes, and one part of a value.
const BYTES_IN_FRAME: usize = 512;
const BYTES_IN_PART: usize = 48;

/// The name that `count` or `for_each` binds in one instance of a block.
pub type Binding = Option<(Name, Value)>;
type Frames<'p> = Rc<[Rc<Frame<'p>>]>;

pub struct Session<'p> {
    pub program: &'p Program,
    pub meter: Meter,
    memory: RefCell<Memory>,
    /// By directory, once they are needed. There are none if the calls go round in a circle, or are too many.
    frames: RefCell<HashMap<&'p str, Option<Frames<'p>>>>,
    /// By directory, the frame in which only the types of variables are known.
    declared: RefCell<HashMap<&'p str, Rc<Frame<'p>>>>,
    /// The frames of each call, by the number of the caller's frame.
    children: RefCell<HashMap<(usize, &'p str), Frames<'p>>>,
    made: Cell<usize>,
}

pub struct Frame<'p> {
    number: usize,
    directory: &'p str,
    module: &'p Definitions,
    /// It is empty for a root, and has no instance keys.
    pub address: String,
    pub root: Root<'p>,
    caller: Option<Caller<'p>>,
    pub may_be_absent: bool,
    /// One that is being worked out is unknown, which ends a cycle.
    known: RefCell<HashMap<(Named, &'p str), Value>>,
}

/// What all frames of one run have in common.
#[derive(Clone, Copy)]
pub struct Root<'p> {
    directory: &'p str,
    pub basis: Basis,
    pub inputs: Option<&'p Inputs>,
}

struct Caller<'p> {
    frame: Rc<Frame<'p>>,
    call: &'p Tree,
    binding: Binding,
    depth: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Variable,
    Local,
    Output,
}

/// The scope of the expressions in one frame.
#[derive(Clone, Copy)]
pub struct Within<'w, 'p> {
    pub session: &'w Session<'p>,
    pub frame: &'w Rc<Frame<'p>>,
}

impl<'p> Session<'p> {
    pub fn new(program: &'p Program, budget: &Budget) -> Self {
        Self {
            program,
            meter: Meter::new(budget),
            memory: budget.memory().into(),
            frames: Default::default(),
            declared: Default::default(),
            children: Default::default(),
            made: Cell::new(0),
        }
    }

    pub fn declared(&self, directory: &'p str) -> Option<Rc<Frame<'p>>> {
        if let Some(known) = self.declared.borrow().get(directory) {
            return Some(known.clone());
        }
        let frame = Rc::new(self.frame(directory, Root { directory, basis: Basis::Types, inputs: None })?);
        self.declared.borrow_mut().insert(directory, frame.clone());
        Some(frame)
    }

    /// `depth` is how many calls lie between this module and the one that was asked for.
    pub fn frames(&self, directory: &'p str, depth: usize) -> Option<Frames<'p>> {
        if let Some(known) = self.frames.borrow().get(directory) {
            return known.clone();
        }
        self.meter.within(depth, MAX_CALL_DEPTH, "nested calls").then_some(())?;
        self.frames.borrow_mut().insert(directory, None);
        let module = self.program.modules.get(directory)?;
        let mut frames = Vec::new();
        for root in roots(directory, module) {
            frames.push(Rc::new(self.frame(directory, root)?));
        }
        for (caller, call) in &module.callers {
            for frame in self.frames(caller, depth + 1)?.iter() {
                let children = Within { session: self, frame }.children(call)?;
                frames.extend(children.iter().filter(|child| child.directory == directory).cloned());
            }
        }
        let frames = Frames::from(frames);
        self.frames.borrow_mut().insert(directory, Some(frames.clone()));
        Some(frames)
    }

    fn frame(&self, directory: &'p str, root: Root<'p>) -> Option<Frame<'p>> {
        (self.meter.afford(BYTES_IN_FRAME / BYTES_IN_PART) && self.hold(BYTES_IN_FRAME)).then_some(())?;
        Some(Frame {
            number: self.made.replace(self.made.get() + 1),
            directory,
            module: self.program.modules.get(directory)?,
            address: String::new(),
            root,
            caller: None,
            may_be_absent: false,
            known: Default::default(),
        })
    }

    fn hold(&self, bytes: usize) -> bool {
        self.meter.note(self.memory.borrow_mut().grow(bytes))
    }
}

/// The ways in which a module is run by itself.
fn roots<'p>(directory: &'p str, module: &'p Definitions) -> Vec<Root<'p>> {
    if !module.is_root(directory) {
        return Vec::new();
    }
    let root = |basis, inputs| Root { directory, basis, inputs };
    let mut roots: Vec<Root> = module.inputs.iter().map(|inputs| root(Basis::Inputs, Some(inputs))).collect();
    let is_published = module.is_published(directory);
    if is_published || roots.is_empty() {
        let defaults = module.variables.values().filter(|variable| variable.get("default").is_some()).count();
        let bases: &[Basis] = match defaults {
            0 => &[Basis::Inputs],
            _ if is_published || defaults < module.variables.len() => &[Basis::Unseen, Basis::Defaults],
            _ => &[Basis::Overridden, Basis::Defaults],
        };
        roots.extend(bases.iter().map(|&basis| root(basis, None)));
    }
    roots
}

impl<'p> Within<'_, 'p> {
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, &self.session.meter)
    }

    /// Each instance of a block, with whether it may be absent.
    pub fn instances(&self, block: Option<&Tree>) -> Vec<(Binding, bool)> {
        let is_validating = self.frame.root.basis == Basis::Types;
        let mut instances = match Repeater::of(block) {
            None => vec![(None, false)],
            Some(Repeater::Enabled(condition)) => match self.value(condition, None) {
                Value::Bool(false) if !is_validating => Vec::new(),
                enabled => vec![(None, enabled != true.into())],
            },
            Some(Repeater::Count(_)) if is_validating => counted(&Value::UNKNOWN),
            Some(Repeater::Count(count)) => counted(&self.value(count, None)),
            Some(Repeater::ForEach(collection)) => {
                let collection = self.value(collection, None);
                let collection =
                    if is_validating { Value::Unknown(collection.type_of()) } else { collection };
                let entries = collection.alternatives().iter().flat_map(entries);
                entries.map(|entry| (Some(("each".into(), entry)), collection.is_open())).collect()
            }
        };
        instances.iter_mut().for_each(|(_, may_be_absent)| *may_be_absent &= !is_validating);
        instances
    }

    fn value(&self, argument: &Tree, binding: Binding) -> Value {
        self.evaluator().with(binding, |evaluator| value_of(argument, evaluator))
    }

    /// The instances of a call. The result is none if a limit stands in the way.
    fn children(&self, name: &'p str) -> Option<Frames<'p>> {
        let Self { session, frame } = *self;
        session.meter.afford(1).then_some(())?;
        if let Some(known) = session.children.borrow().get(&(frame.number, name)) {
            return Some(known.clone());
        }
        let depth = frame.caller.as_ref().map_or(0, |caller| caller.depth) + 1;
        session.meter.within(depth, MAX_CALL_DEPTH, "nested calls").then_some(())?;
        let address = within_module(&frame.address, &format!("module.{name}"));
        let callees = frame.module.callees.get(name)?;
        let is_meant = |callee: &&String| {
            let copy = session.program.modules.get(*callee).and_then(|callee| callee.installed_for.as_ref());
            copy.is_none_or(|(root, own)| root == frame.root.directory && *own == address)
        };
        session.meter.afford(callees.len()).then_some(())?;
        let Some(callee) = callees.iter().find(is_meant) else { return Some(Rc::new([])) };
        let call = frame.module.calls.get(name)?;
        let child = |(binding, may_be_absent): (Binding, bool)| {
            Some(Rc::new(Frame {
                address: address.clone(),
                caller: Some(Caller { frame: frame.clone(), call, binding, depth }),
                may_be_absent: may_be_absent || frame.may_be_absent,
                ..session.frame(callee, frame.root)?
            }))
        };
        let children: Frames = self.instances(Some(call)).into_iter().map(child).collect::<Option<_>>()?;
        session.children.borrow_mut().insert((frame.number, name), children.clone());
        Some(children)
    }

    fn named(&self, kind: Named, name: &str) -> Option<Value> {
        let Frame { module, known, .. } = &**self.frame;
        let definitions = match kind {
            Named::Variable => &module.variables,
            Named::Local => &module.locals,
            Named::Output => &module.outputs,
        };
        let (name, definition) = definitions.get_key_value(name)?;
        let key = (kind, name.as_str());
        if let Some(value) = known.borrow().get(&key) {
            return Some(value.clone());
        }
        known.borrow_mut().insert(key, Value::UNKNOWN);
        let before = self.session.meter.parts();
        let value = match kind {
            Named::Variable => self.variable(name, definition),
            Named::Local | Named::Output => self.value(definition, None),
        };
        // What it shares with other values takes no more room.
        let made = value.size().min(self.session.meter.parts() - before) + 1;
        let value = if self.session.hold(made * BYTES_IN_PART) { value } else { Value::UNKNOWN };
        known.borrow_mut().insert(key, value.clone());
        Some(value)
    }

    fn variable(&self, name: &str, variable: &Tree) -> Value {
        let (meter, Frame { root, caller, module, .. }) = (&self.session.meter, &**self.frame);
        let declared = variable.get("type").filter(|of| meter.afford(weight(of)));
        let of = declared.and_then(|of| Type::declared(of, meter)).unwrap_or(Type::Any);
        let converted =
            |value: &Value| of.convert(value, meter).unwrap_or_else(|_| Value::Unknown(of.clone()));
        let default = || variable.get("default").map(|default| converted(&self.value(default, None)));
        let given = match (root.basis, caller, root.inputs) {
            (Basis::Types, ..) | (Basis::Unseen | Basis::Overridden, None, _) => Some(Value::UNKNOWN),
            (_, Some(Caller { frame, call, binding, .. }), _) => {
                let argument = call.get(name).filter(|_| meter.afford(call.members().len() / 16));
                argument.map(|argument| Within { frame, ..*self }.value(argument, binding.clone()))
            }
            (_, None, Some(inputs)) => module.given(name, inputs, default),
            (_, None, None) => None,
        };
        let is_nullable = variable.get("nullable").is_none_or(|flag| !matches!(flag.data, Data::Bool(false)));
        match given.as_ref().map(converted) {
            _ if !meter.afford(0) => Value::UNKNOWN,
            Some(given) if is_nullable => given,
            Some(given) => given.or_if_null(default().as_ref()),
            None => default().unwrap_or_else(|| Value::Unknown(of.clone())),
        }
    }

    fn output(&self, call: &str, output: &str) -> Option<Value> {
        let (name, body) = self.frame.module.calls.get_key_value(call)?;
        Repeater::of(Some(body)).is_none().then_some(())?;
        Within { frame: self.children(name)?.first()?, ..*self }.named(Named::Output, output)
    }
}

impl Scope for Within<'_, '_> {
    fn resolve(&self, names: &[&str]) -> Option<(Value, usize)> {
        match names {
            ["var", name, ..] => Some((self.named(Named::Variable, name)?, 2)),
            ["local", name, ..] => Some((self.named(Named::Local, name)?, 2)),
            ["module", call, output] => Some((self.output(call, output)?, 3)),
            ["path", _, ..] | ["terraform", "workspace", ..] => Some((Value::Unknown(Type::String), 2)),
            _ => None,
        }
    }
}

/// What says how many instances a block has.
enum Repeater<'t> {
    Count(&'t Tree),
    ForEach(&'t Tree),
    Enabled(&'t Tree),
}

impl<'t> Repeater<'t> {
    fn of(block: Option<&'t Tree>) -> Option<Self> {
        let block = block?;
        let enabled = || block.get("lifecycle")?.one_or_many().first()?.get("enabled").map(Self::Enabled);
        block.get("count").map(Self::Count).or(block.get("for_each").map(Self::ForEach)).or_else(enabled)
    }
}

fn counted(count: &Value) -> Vec<(Binding, bool)> {
    let bound = |index| Some(("count".into(), Value::object(BTreeMap::from([("index".into(), index)]))));
    let whole = |count: &Value| count.spelled()?.parse::<usize>().ok();
    let counts: Option<Vec<usize>> = count.alternatives().iter().map(whole).collect();
    let (least, most) =
        counts.and_then(|all| Some((*all.iter().min()?, *all.iter().max()?))).unwrap_or((0, usize::MAX));
    if most > MAX_COUNT {
        return vec![(bound(Value::Unknown(Type::Number)), least == 0)];
    }
    (0..most).map(|index| (bound(index.into()), index >= least)).collect()
}

/// What an iterator is in each turn. If the collection is not known, one turn stands for all.
pub fn entries(collection: &Value) -> Vec<Value> {
    let any = |_| {
        let (key, value) = collection.type_of().entry();
        vec![(Value::Unknown(key), Value::Unknown(value))]
    };
    let iterator =
        |(key, value)| Value::object(BTreeMap::from([("key".into(), key), ("value".into(), value)]));
    collection.entries().unwrap_or_else(any).into_iter().map(iterator).collect()
}

/// An expression that fails does so under both versions of a schema, so nothing is said of its value.
pub fn value_of(argument: &Tree, evaluator: &mut Evaluator) -> Value {
    let expression = evaluator.meter().afford(weight(argument)).then(|| Expression::of(argument)).flatten();
    expression.and_then(|expression| evaluator.evaluate(&expression).ok()).unwrap_or(Value::UNKNOWN)
}

pub fn within_module(module: &str, address: &str) -> String {
    if module.is_empty() { address.to_owned() } else { format!("{module}.{address}") }
}
