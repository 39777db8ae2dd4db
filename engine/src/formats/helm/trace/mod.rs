//! Follows values through templates, down every branch at once, to learn which keys they read and what they refuse.
//!
//! A key counts as read once it reaches the output or a condition. Naming it is not enough.

mod access;
mod blocks;
mod calls;
mod flow;
mod functions;
mod keys;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use self::blocks::assign;
use self::flow::{Flow, Origin, Record};
use self::keys::{KeyId, Keys};
use super::parts::{Part, Templates};
use super::template::{Base, Node, Operand, Pipeline};
use crate::model::templated::{Gap, Guard, Key, Test, Use};
use crate::model::{Name, Path};

/// Templates that call each other twice over can stand for any amount of work.
const MAX_STEPS: usize = 40_000_000;
const MAX_KEYS: usize = 200_000;
const MAX_RECORDS: usize = 1_000_000;
const MAX_DEPTH: usize = 160;
const MAX_GUARDS: usize = 2000;

pub struct Traced {
    pub keys: Key,
    pub guards: Vec<Guard>,
    pub gaps: Vec<Gap>,
}

struct Tracer<'c> {
    parts: &'c [Part<'c>],
    defines: &'c HashMap<&'c str, &'c [Node<'c>]>,
    defaults: &'c Value,
    keys: Keys,
    records: Vec<Record>,
    /// For the values of each subchart, those of its parent.
    parents: HashMap<KeyId, KeyId>,
    /// What must hold for the place at hand to be reached.
    conditions: Vec<Test>,
    /// What is read here has no bearing on the manifests.
    is_aside: bool,
    /// The file of the workload at hand.
    workload: Option<Name>,
    /// The named templates that are being followed, and all that have been.
    calls: Vec<&'c str>,
    called: HashSet<&'c str>,
    /// What was passed to templates whose name is computed.
    computed_arguments: Flow,
    /// The keys whose defaults are being followed as templates.
    expanding: Vec<KeyId>,
    /// The keys that templates set themselves.
    written: Vec<Path>,
    guards: Vec<Guard>,
    gaps: Vec<Gap>,
    steps: usize,
    depth: usize,
}

/// The state of one call of a template.
struct Frame<'t> {
    dot: Flow,
    variables: Vec<(&'t str, Flow)>,
    /// The variables before this index were declared outside the innermost block that may or may not run.
    first_certain: usize,
    output: Flow,
    /// It prints text of its own.
    has_text: bool,
}

pub fn trace<'c>(
    parts: &'c [Part<'c>],
    templates: &'c Templates<'c>,
    defines: &'c HashMap<&'c str, &'c [Node<'c>]>,
    defaults: &'c Value,
    workloads: &[&str],
) -> Traced {
    let mut tracer = Tracer {
        parts,
        defines,
        defaults,
        keys: Keys::new(),
        records: Vec::new(),
        parents: HashMap::default(),
        conditions: Vec::new(),
        is_aside: false,
        workload: None,
        calls: Vec::new(),
        called: HashSet::default(),
        computed_arguments: Flow::default(),
        expanding: Vec::new(),
        written: Vec::new(),
        guards: Vec::new(),
        gaps: Vec::new(),
        steps: 0,
        depth: 0,
    };
    let contexts = tracer.contexts();
    for file in templates.files.iter().filter(|file| file.is_rendered) {
        tracer.conditions = vec![parts[file.part].is_enabled.clone()];
        tracer.is_aside = file.name.ends_with("NOTES.txt");
        tracer.workload = workloads.contains(&file.name.as_str()).then(|| file.name.as_str().into());
        let output = tracer.run(&file.template.body, contexts[file.part].clone());
        tracer.mark(&output, Use::Whole);
    }
    (tracer.conditions, tracer.is_aside, tracer.workload) = (vec![Test::Unknown], false, None);
    // A library has no callers of its own, and its users pass it their context.
    if parts[0].chart.is_library {
        tracer.computed_arguments.add(&contexts[0]);
    }
    tracer.follow_uncalled(templates);
    tracer.finish()
}

impl Tracer<'_> {
    /// What Helm hands to the templates of each part. Helm's own reading of values is marked on the way.
    fn contexts(&mut self) -> Vec<Flow> {
        let mut contexts = vec![Flow::default(); self.parts.len()];
        // A part comes before those that it includes.
        for (index, part) in self.parts.iter().enumerate().rev() {
            let values = self.keys.at(&part.place);
            if let Some(parent) = part.parent {
                self.parents.insert(values, self.keys.at(&self.parts[parent].place));
            }
            for (path, usage) in &part.read_by_helm {
                let key = self.keys.at(path);
                self.keys.mark(key, *usage);
            }
            let included = self.parts.iter().zip(&contexts).filter(|(other, _)| other.parent == Some(index));
            let subcharts = included.map(|(other, context)| (other.name, context.clone())).collect();
            let base_path = Flow::literal(format!("{}templates", part.folder));
            let entries = vec![
                ("Values", Origin::Key(values).into()),
                ("Files", Origin::Files(index).into()),
                ("Chart", self.context(vec![("Name", Flow::literal(part.name))])),
                ("Template", self.context(vec![("BasePath", base_path)])),
                ("Subcharts", self.context(subcharts)),
            ];
            contexts[index] = self.context(entries);
        }
        contexts
    }

    fn context(&mut self, entries: Vec<(&str, Flow)>) -> Flow {
        let entries = entries.into_iter().map(|(name, flow)| (Some(name.into()), flow)).collect();
        self.record(Record { entries, is_context: true, ..Record::default() })
    }

    fn finish(mut self) -> Traced {
        // What a template sets is no longer what the user gave.
        let is_written = |key: &&Path| self.written.iter().any(|written| key.starts_with(written));
        self.guards.retain(|guard| !guard.when.keys().iter().any(is_written));
        Traced { keys: self.keys.finish(self.defaults), guards: self.guards, gaps: self.gaps }
    }

    /// Says whether the work may go on.
    fn spend(&mut self, steps: usize) -> bool {
        self.steps += steps;
        let counts = [
            (self.steps, MAX_STEPS, "steps"),
            (self.depth, MAX_DEPTH, "nested blocks and calls"),
            (self.keys.len(), MAX_KEYS, "keys"),
            (self.records.len(), MAX_RECORDS, "lists and maps"),
        ];
        let Some((_, limit, of)) = counts.into_iter().find(|(count, limit, _)| count >= limit) else {
            return true;
        };
        self.gap(Gap::TooIntricate { limit, of });
        false
    }

    fn gap(&mut self, gap: Gap) {
        if !self.gaps.contains(&gap) {
            self.gaps.push(gap);
        }
    }

    /// What a template prints.
    fn run(&mut self, body: &[Node], argument: Flow) -> Flow {
        let variables = vec![("$", argument.clone())];
        let mut frame =
            Frame { dot: argument, variables, first_certain: 0, output: Flow::default(), has_text: false };
        self.nodes(body, &mut frame);
        if frame.has_text { frame.output.derived() } else { frame.output.true_when(Test::Unknown) }
    }

    fn nodes<'t>(&mut self, nodes: &[Node<'t>], frame: &mut Frame<'t>) {
        let scope = frame.variables.len();
        self.depth += 1;
        for node in nodes {
            if !self.spend(1) {
                break;
            }
            match node {
                Node::Text(text) => frame.has_text |= !text.trim_ascii().is_empty(),
                Node::Action { pipeline, site } => {
                    let value = self.pipeline(pipeline, frame);
                    if pipeline.variables.is_empty() {
                        self.add_site(&value, *site);
                        frame.output.add(&value);
                    }
                }
                Node::Block(block) => self.block(block, frame),
            }
        }
        self.depth -= 1;
        frame.variables.truncate(scope);
    }

    fn pipeline<'t>(&mut self, pipeline: &Pipeline<'t>, frame: &mut Frame<'t>) -> Flow {
        let value = self.commands(pipeline, frame);
        assign(pipeline, std::slice::from_ref(&value), frame);
        value
    }

    fn commands<'t>(&mut self, pipeline: &Pipeline<'t>, frame: &mut Frame<'t>) -> Flow {
        let mut piped = None;
        self.depth += 1;
        for (head, written) in pipeline.commands.iter().filter_map(|command| command.split_first()) {
            let mut arguments: Vec<Flow> =
                written.iter().map(|operand| self.operand(operand, frame)).collect();
            arguments.extend(piped);
            piped = Some(match head.base {
                Base::Function(name) => self.call(name, &arguments),
                _ if arguments.is_empty() => self.operand(head, frame),
                _ => self.method(head, &arguments, frame),
            });
        }
        self.depth -= 1;
        piped.unwrap_or_default()
    }

    fn operand<'t>(&mut self, operand: &Operand<'t>, frame: &mut Frame<'t>) -> Flow {
        self.reach(&operand.base, &operand.fields, frame)
    }

    fn reach<'t>(&mut self, base: &Base<'t>, fields: &[&str], frame: &mut Frame<'t>) -> Flow {
        let start = match base {
            Base::Dot => frame.dot.clone(),
            Base::Variable(name) => {
                let known = frame.variables.iter().rfind(|(own, _)| own == name);
                known.map(|(_, value)| value.clone()).unwrap_or_default()
            }
            Base::Function(name) => self.call(name, &[]),
            Base::Literal(value) => Flow::literal(value.clone()),
            Base::Group(pipeline) => self.pipeline(pipeline, frame),
        };
        if !self.spend(1 + start.sources.len() + frame.variables.len()) {
            return Flow::other();
        }
        fields.iter().fold(start, |value, field| self.field(&value, field))
    }

    fn method<'t>(&mut self, head: &Operand<'t>, arguments: &[Flow], frame: &mut Frame<'t>) -> Flow {
        let (name, fields) = head.fields.split_last().unwrap_or((&"", &[]));
        let receiver = self.reach(&head.base, fields, frame);
        let mut result = Flow::union(arguments).derived();
        for source in &receiver.sources {
            match source.origin {
                Origin::Files(part) => result.add(&self.files(part, &arguments[0])),
                Origin::Key(key) if matches!(*name, "Table" | "PathValue") => {
                    self.keys.mark(key, Use::Unfollowed)
                }
                _ => {}
            }
        }
        result
    }

    fn guard(&mut self, own: Test, required: Option<Path>, message: &Flow) {
        self.spend(self.conditions.len() + self.guards.len());
        let when = Test::All(self.conditions.iter().cloned().chain([own]).collect());
        let is_new = self.guards.iter().all(|guard| guard.when != when);
        if is_new && !when.keys().is_empty() && self.guards.len() < MAX_GUARDS {
            let message = message.sole_literal().and_then(Value::as_str).map(on_one_line);
            self.guards.push(Guard { when, required, message });
        }
    }
}

fn on_one_line(message: &str) -> Name {
    const LONGEST: usize = 240;
    let line = Vec::from_iter(message.split_whitespace()).join(" ");
    if line.len() > LONGEST {
        format!("{}…", &line[..line.floor_char_boundary(LONGEST)]).into()
    } else {
        line.into()
    }
}
