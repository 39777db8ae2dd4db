//! What one Terragrunt file says, as far as that bears on a module and its variables.

use foldhash::HashMap;

use crate::documents::{Position, Text, Unreadable};
use crate::formats::terraform::files::hcl;
use crate::formats::terraform::syntax::{Access, Attribute, Block, Expression, Kind, Structure};
use crate::model::Name;

#[derive(Default)]
pub struct Config {
    pub locals: HashMap<Name, Expression>,
    pub includes: Vec<Include>,
    pub source: Option<(Expression, Position)>,
    pub inputs: Option<(Expression, Position)>,
    /// Where the inputs stand whose names are written out.
    places: HashMap<Name, Position>,
    /// The path of each unit that it depends on, and what its inputs take from those.
    pub dependencies: HashMap<Name, Expression>,
    pub reads: Vec<OutputRead>,
    /// It has values passed on the command line, which override its inputs.
    pub passes_variables: bool,
}

/// As in `dependency.network.outputs.id`.
#[derive(Clone)]
pub struct OutputRead {
    pub dependency: Name,
    /// The output, and the attributes that follow it.
    pub names: Vec<Name>,
    /// An error in it is caught.
    pub is_tried: bool,
    pub at: Position,
}

pub struct Include {
    pub name: Option<Name>,
    pub path: Expression,
    pub merging: Merging,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merging {
    None,
    Shallow,
    Deep,
}

impl Config {
    pub fn read(text: &Text) -> Result<Self, Unreadable> {
        let mut config = Self::default();
        hcl::each_structure(text, |structure| {
            match structure {
                Structure::Attribute(Attribute { name, value, start }) if name == "inputs" => {
                    config.note_places(&value, text);
                    config.note_reads(&value, false, text);
                    config.inputs = Some((value, text.position(start)));
                }
                Structure::Attribute(_) => {}
                Structure::Block(block) => config.add(block, text),
            }
            Ok(())
        })?;
        Ok(config)
    }

    /// Where an input stands, or else where all do.
    pub fn place(&self, input: &str) -> Option<Position> {
        self.places.get(input).or(self.inputs.as_ref().map(|(_, at)| at)).copied()
    }

    fn add(&mut self, block: Block, text: &Text) {
        let argument = |block: Block, name: &str| block.attributes.into_iter().find(|one| one.name == name);
        match block.kind.as_str() {
            "locals" => {
                self.locals.extend(block.attributes.into_iter().map(|local| (local.name, local.value)))
            }
            "dependency" => {
                let name = block.labels.first().cloned();
                self.dependencies.extend(name.zip(argument(block, "config_path").map(|path| path.value)));
            }
            "include" => {
                let merging = match block.attribute("merge_strategy").map(Expression::text) {
                    None | Some(Some("shallow")) => Merging::Shallow,
                    Some(Some("no_merge")) => Merging::None,
                    Some(_) => Merging::Deep,
                };
                let name = block.labels.first().cloned();
                self.includes.extend(argument(block, "path").map(|path| Include {
                    name,
                    path: path.value,
                    merging,
                }));
            }
            "terraform" => {
                let mut extras = block.blocks.iter().filter(|nested| nested.kind == "extra_arguments");
                self.passes_variables |= extras.any(|extra| {
                    extra.attributes.iter().any(|Attribute { name, value, .. }| {
                        let source = &text.content[value.span.range()];
                        name.ends_with("_var_files") || source.contains("-var") || source.contains("TF_VAR_")
                    })
                });
                self.source =
                    argument(block, "source").map(|source| (source.value, text.position(source.start)));
            }
            _ => {}
        }
    }

    fn note_reads(&mut self, expression: &Expression, is_tried: bool, text: &Text) {
        if let Kind::Traversal(start, steps) = &expression.kind
            && start.variable() == Some("dependency")
        {
            let names = steps.iter().map_while(|step| match &step.access {
                Access::Attribute(name) => Some(name.clone()),
                _ => None,
            });
            if let [dependency, part, names @ ..] = &Vec::from_iter(names)[..]
                && part == "outputs"
                && !names.is_empty()
            {
                let at = text.position(expression.span.range().start);
                self.reads.push(OutputRead {
                    dependency: dependency.clone(),
                    names: names.to_vec(),
                    is_tried,
                    at,
                });
            }
        }
        let is_tried =
            is_tried || expression.call().is_some_and(|call| matches!(call.name.as_str(), "can" | "try"));
        expression.children().into_iter().for_each(|child| self.note_reads(child, is_tried, text));
    }

    fn note_places(&mut self, inputs: &Expression, text: &Text) {
        for layer in layers(inputs) {
            let Kind::Object(members) = &layer.kind else { continue };
            let place = |(key, _): &(Expression, _)| {
                Some((key.text()?.into(), text.position(key.span.range().start)))
            };
            self.places.extend(members.iter().filter_map(place));
        }
    }
}

/// What is merged. A later one is known even where an earlier one is not.
pub fn layers(inputs: &Expression) -> &[Expression] {
    match inputs.call() {
        Some(call) if call.name == "merge" && !call.is_expanded => &call.arguments,
        _ => std::slice::from_ref(inputs),
    }
}
