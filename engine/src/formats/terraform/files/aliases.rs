//! Follows references through the locals, outputs and variables that only pass a reference on.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::chain::{Chain, ReadContext, Repetition, Traversal, is_splatted, name_of, unwritten, within_item};
use super::modules::Modules;
use crate::documents::{Accessor, Detour, Position, Purpose};
use crate::model::{Name, Segment};

/// Only a cycle goes further, and Terraform refuses that itself.
const MAX_HOPS: usize = 100;
/// Aliases that each name two more have exponentially many meanings.
const MAX_STEPS: usize = 4_000_000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    Local(Name),
    Output(Name),
    Argument { call: Name, variable: Name },
}

/// A reference that a holder's value is, or has as a part.
pub struct Alias {
    /// The way to that part. A key is none where it could be any.
    pub within: Vec<Option<Segment>>,
    pub meaning: Chain,
}

#[derive(Default)]
pub struct Followed {
    /// Each with the directory of the module that declares what it reads.
    pub traversals: Vec<(String, Traversal)>,
    /// The references that were given up on.
    pub abandoned: Vec<Position>,
}

/// A module's directory, and the name of a call in it.
type CallSite<'m> = (&'m str, Name);

/// A reference, as far as it has been followed.
struct Lead<'m> {
    dir: &'m str,
    /// The calls whose outputs it has entered. A variable leads back out through the last, and not through others.
    entered: Vec<CallSite<'m>>,
    chain: Chain,
    /// How many accesses at the end of the chain are the reader's.
    own: usize,
    hops: usize,
    /// It also leads to the references that what it names has as parts.
    takes_every_part: bool,
}

struct Links<'m> {
    modules: &'m Modules,
    /// The directory that each call names, and how it repeats.
    callees: BTreeMap<CallSite<'m>, (&'m str, Repetition)>,
    callers: BTreeMap<&'m str, Vec<CallSite<'m>>>,
    steps: Cell<usize>,
}

/// What a reference reads, if it is to something that is looked for.
pub type Target = fn(&[Accessor], ReadContext) -> Option<Traversal>;

pub fn follow(modules: &Modules, target: Target) -> Followed {
    let (links, mut followed) = (Links::new(modules), Followed::default());
    for (dir, module) in modules.iter() {
        for (chain, reading) in &module.references().indirect {
            let own = reading.detour.map_or(chain.len(), |detour| detour.own);
            let (chain, takes_every_part) = (chain.clone(), reading.purpose.takes_every_part());
            let mut leads = vec![Lead { dir, entered: Vec::new(), chain, own, hops: 0, takes_every_part }];
            let steps_before = links.steps.get();
            while let Some(lead) = leads.pop() {
                // To pass a value on once more adds nothing to the reference that gave it.
                if lead.hops < MAX_HOPS && (lead.own > 0 || reading.purpose != Purpose::Value) {
                    leads.extend(links.next(&lead));
                    followed.traversals.extend(lead.end(*reading, target));
                }
            }
            if links.steps.get() > MAX_STEPS.max(steps_before) {
                followed.abandoned.push(reading.at);
            }
        }
    }
    followed
}

impl Lead<'_> {
    /// Nothing is edited by way of a holder, since that may hold other things too.
    fn end(self, reading: ReadContext, target: Target) -> Option<(String, Traversal)> {
        let detour = Some(Detour { own: self.own, ..reading.detour? });
        let chain = if self.hops == 0 { self.chain } else { unwritten(self.chain) };
        Some((self.dir.to_owned(), target(&chain, ReadContext { detour, ..reading })?))
    }
}

impl<'m> Links<'m> {
    fn new(modules: &'m Modules) -> Self {
        let mut links =
            Self { modules, callees: BTreeMap::new(), callers: BTreeMap::new(), steps: Cell::new(0) };
        for (dir, module) in modules.iter() {
            for call in module.calls() {
                if let Some((callee, _)) = call.local_target(dir).and_then(|target| modules.get(&target)) {
                    links.callees.insert((dir, call.name.into()), (callee, call.repetition));
                    links.callers.entry(callee).or_default().push((dir, call.name.into()));
                }
            }
            for (call, template) in module.rendered() {
                links.callers.entry(template).or_default().push((dir, call.clone()));
            }
        }
        links
    }

    fn can_take(&self, steps: usize) -> bool {
        self.steps.update(|taken| taken + steps);
        self.steps.get() <= MAX_STEPS
    }

    fn next(&self, lead: &Lead<'m>) -> Vec<Lead<'m>> {
        let [scope, name, rest @ ..] = lead.chain.as_slice() else { return Vec::new() };
        let Some((scope, name)) = name_of(scope).zip(name_of(name)) else { return Vec::new() };
        match scope.as_str() {
            "local" => self.replace(lead, lead.dir, &lead.entered, Holder::Local(name.clone()), rest),
            "module" => self.enter(lead, name, rest).unwrap_or_default(),
            // This is how a test names what the module gives.
            "output" => self.replace(lead, lead.dir, &lead.entered, Holder::Output(name.clone()), rest),
            "var" => {
                let (callers, entered) = match lead.entered.split_last() {
                    Some((last, outer)) => (std::slice::from_ref(last), outer),
                    None => (self.callers.get(lead.dir).map_or(&[][..], Vec::as_slice), &[][..]),
                };
                let leave = |(dir, call): &CallSite<'m>| {
                    let argument = Holder::Argument { call: call.clone(), variable: name.clone() };
                    self.replace(lead, dir, entered, argument, rest)
                };
                callers.iter().take_while(|_| self.can_take(1)).flat_map(leave).collect()
            }
            _ => Vec::new(),
        }
    }

    fn enter(&self, lead: &Lead<'m>, call: &Name, rest: &[Accessor]) -> Option<Vec<Lead<'m>>> {
        let site = (lead.dir, call.clone());
        let &(callee, repetition) = self.callees.get(&site)?;
        let entered = [lead.entered.as_slice(), &[site]].concat();
        let through =
            |output: &str, rest| self.replace(lead, callee, &entered, Holder::Output(output.into()), rest);
        match within_item(rest, repetition) {
            [output, rest @ ..] => Some(through(name_of(output)?, rest)),
            [] if lead.takes_every_part => {
                let outputs =
                    self.modules.get(callee)?.1.blocks_of("output").take_while(|_| self.can_take(1));
                Some(outputs.flat_map(|output| through(output.label(0), &[])).collect())
            }
            [] => None,
        }
    }

    /// A lead for each alias of `holder` that `rest` reaches.
    fn replace(
        &self,
        lead: &Lead,
        dir: &'m str,
        entered: &[CallSite<'m>],
        holder: Holder,
        rest: &[Accessor],
    ) -> Vec<Lead<'m>> {
        let aliases = self.modules.get(dir).and_then(|(_, module)| module.references().aliases.get(&holder));
        let through = |alias: &Alias| {
            let rest = alias.beyond(rest, lead.takes_every_part)?;
            self.can_take(alias.meaning.len() + rest.len()).then_some(())?;
            let (chain, own) = ([alias.meaning.as_slice(), rest].concat(), lead.own.min(rest.len()));
            Some(Lead {
                dir,
                entered: entered.to_vec(),
                chain,
                own,
                hops: lead.hops + 1,
                takes_every_part: lead.takes_every_part,
            })
        };
        aliases.into_iter().flatten().take_while(|_| self.can_take(1)).filter_map(through).collect()
    }
}

impl Alias {
    /// Lists that are joined or converted do not keep their positions.
    pub fn at_any_position(mut self) -> Self {
        if let Some(position @ Some(Segment::Index(_))) = self.within.first_mut() {
            *position = None;
        }
        self
    }

    /// Lists within lists become one.
    pub fn flattened(mut self) -> Self {
        let lists = self.within.iter().take_while(|key| !matches!(key, Some(Segment::Field(_)))).count();
        self.within.drain(..lists.saturating_sub(1));
        self.at_any_position()
    }

    /// The accesses that apply to its meaning, if `accesses` lead to it, or with `as_part`, to something that holds it.
    fn beyond<'a>(&self, accesses: &'a [Accessor], as_part: bool) -> Option<&'a [Accessor]> {
        if accesses.len() < self.within.len() && !as_part {
            return None;
        }
        let (way, rest) = accesses.split_at(self.within.len().min(accesses.len()));
        let may_match = |(key, access): (&Option<Segment>, &Accessor)| {
            key.as_ref().zip(access.key.as_ref()).is_none_or(|(key, used)| key == used)
        };
        let rest = if is_splatted(&self.meaning) { within_item(rest, Repetition::Other) } else { rest };
        self.within.iter().zip(way).all(may_match).then_some(rest)
    }
}
