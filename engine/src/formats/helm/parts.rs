//! A chart and its subcharts as one release: where each has its values, when it is on, and its parsed templates.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::chart::Chart;
use super::template::{self, Node, Template};
use crate::model::Path;
use crate::model::templated::{Gap, Test, Use, lay_over, nested, value_at};

/// One subchart may be listed under many aliases, and so may those within it.
const MAX_PARTS: usize = 500;

/// One use of a chart. The first is the chart itself.
pub struct Part<'c> {
    pub chart: &'c Chart,
    /// Its alias, if it has one.
    pub name: &'c str,
    pub parent: Option<usize>,
    /// Where its values are among those of the release.
    pub place: Path,
    /// What the names of its files start with.
    pub folder: String,
    pub is_enabled: Test,
    /// The keys that switch its dependencies, and the values of those that are missing.
    pub read_by_helm: Vec<(Path, Use)>,
}

pub struct Release<'c> {
    pub parts: Vec<Part<'c>>,
    pub defaults: Value,
    pub gaps: Vec<Gap>,
}

pub struct Templates<'c> {
    pub files: Vec<TemplateFile<'c>>,
}

pub struct TemplateFile<'c> {
    pub name: String,
    pub part: usize,
    /// Of any other, only what it defines counts.
    pub is_rendered: bool,
    pub template: Template<'c>,
}

impl<'c> Release<'c> {
    pub fn of(chart: &'c Chart) -> Self {
        let mut release = Self { parts: Vec::new(), defaults: Value::Null, gaps: Vec::new() };
        release.defaults = release.add(Part {
            chart,
            name: &chart.name,
            parent: None,
            place: Path::ROOT,
            folder: String::new(),
            is_enabled: Test::TRUE,
            read_by_helm: Vec::new(),
        });
        release
    }

    /// Gives the part's defaults, with those of its subcharts.
    fn add(&mut self, part: Part<'c>) -> Value {
        let (index, chart, place) = (self.parts.len(), part.chart, part.place.clone());
        self.parts.push(part);
        let is_listed = |sub: &&Chart| chart.dependencies.iter().any(|listed| listed["name"] == *sub.name);
        let unlisted =
            chart.subcharts.iter().filter(|sub| !is_listed(sub)).map(|sub| (&*sub.name, &Value::Null));
        let listed = chart.dependencies.iter().filter_map(|listed| Some((listed["name"].as_str()?, listed)));

        let mut defaults = chart.values.clone();
        for (own_name, dependency) in listed.chain(unlisted) {
            let name = dependency["alias"].as_str().unwrap_or(own_name);
            let is_enabled = self.switch(index, dependency);
            let Some(subchart) = chart.subcharts.iter().find(|sub| sub.name == own_name) else {
                self.parts[index].read_by_helm.push((place.field(name), Use::Unfollowed));
                let version = &dependency["version"];
                let version = version.as_str().map_or_else(|| version.to_string().into(), Into::into);
                self.gaps.push(Gap::MissingPart { place: place.field(name), name: own_name.into(), version });
                continue;
            };
            if self.parts.len() == MAX_PARTS {
                self.gaps.push(Gap::TooIntricate { limit: MAX_PARTS, of: "subcharts" });
                break;
            }
            let mut own = self.add(Part {
                chart: subchart,
                name,
                parent: Some(index),
                place: place.field(name),
                folder: format!("{}charts/{name}/", self.parts[index].folder),
                is_enabled,
                read_by_helm: Vec::new(),
            });
            if defaults[name].is_object() {
                lay_over(&mut own, &defaults[name]);
            }
            import(dependency, &own, &mut defaults);
            defaults[name] = own;
        }
        defaults
    }

    /// The first condition that holds a boolean decides, and then the tags.
    fn switch(&mut self, parent: usize, dependency: &Value) -> Test {
        let parent = &mut self.parts[parent];
        let conditions = dependency["condition"].as_str().into_iter().flat_map(|list| list.split(','));
        let conditions = conditions.map(|condition| parent.place.join(&dotted(condition.trim())));
        let tags = dependency["tags"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let (conditions, tags): (Vec<Path>, Vec<Path>) =
            (conditions.collect(), tags.map(|tag| Path::of_names(["tags", tag])).collect());
        parent.read_by_helm.extend(conditions.iter().chain(&tags).map(|key| (key.clone(), Use::Partly)));

        let is = |key: &Path, value: bool| Test::Equals(key.clone(), value.into());
        let any_tag = |value| Test::Any(tags.iter().map(|tag| is(tag, value)).collect());
        let by_tags = Test::Any(vec![any_tag(true), any_tag(false).negated()]);
        let own = conditions.iter().rfold(by_tags, |otherwise, key| {
            Test::Any(vec![is(key, true), Test::All(vec![is(key, false).negated(), otherwise])]).bounded()
        });
        Test::All(vec![parent.is_enabled.clone(), own]).bounded()
    }

    /// A template that does not parse is left out, and becomes a gap.
    pub fn templates(&mut self) -> Templates<'c> {
        let mut files = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            for file in &part.chart.templates {
                let name = format!("{}{}", part.folder, file.name);
                let is_partial = name.rsplit('/').next().is_some_and(|last| last.starts_with('_'));
                let parsed = match str::from_utf8(&file.bytes) {
                    Ok(source) => template::parse(source).map_err(|error| (error.line, error.cause)),
                    Err(error) => {
                        let lines = file.bytes[..error.valid_up_to()].split(|&byte| byte == b'\n');
                        Err((lines.count() as u32, "it is not UTF-8"))
                    }
                };
                match parsed {
                    Ok(template) => {
                        let is_rendered = !is_partial && !part.chart.is_library;
                        files.push(TemplateFile { name, part: index, is_rendered, template });
                    }
                    Err((line, cause)) => self.gaps.push(Gap::Unparsed { file: name, line, cause }),
                }
            }
        }
        Templates { files }
    }
}

impl<'c> Templates<'c> {
    /// All that `include` can name. Of two with one name, the outer chart's wins, and then the earlier file's.
    pub fn defines(&'c self) -> HashMap<&'c str, &'c [Node<'c>]> {
        let mut defines = HashMap::default();
        for TemplateFile { name, template, .. } in self.files.iter().rev() {
            defines.insert(name.as_str(), template.body.as_slice());
            defines.extend(template.defines.iter().map(|(name, body)| (name.as_str(), body.as_slice())));
        }
        defines
    }
}

/// Copies what `import-values` names from a subchart's defaults to its parent's, whose own win.
fn import(dependency: &Value, child: &Value, parent: &mut Value) {
    for entry in dependency["import-values"].as_array().into_iter().flatten() {
        let path = |key: &str| dotted(entry[key].as_str().unwrap_or_default());
        let (from, to) = match entry.as_str() {
            Some(exported) => (Path::of_names(["exports", exported]), Path::ROOT),
            None => (path("child"), path("parent")),
        };
        if let Some(table) = value_at(child, &from).filter(|table| table.is_object() && !from.is_empty()) {
            let own = std::mem::replace(parent, Map::new().into());
            *parent = nested(&to, table.clone());
            lay_over(parent, &own);
        }
    }
}

fn dotted(path: &str) -> Path {
    const MAX_NAMES: usize = 32;
    Path::of_names(path.split('.').filter(|name| !name.is_empty()).take(MAX_NAMES))
}
