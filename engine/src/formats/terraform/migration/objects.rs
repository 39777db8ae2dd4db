//! The saved objects that each resource block stands for, by the states that lie beside the code.

use foldhash::{HashMap, HashSet};

use super::arguments::Obstacle;
use super::estate::{CodeFile, Place, dir_of, split_calls};
use super::script::Value;
use crate::apply::Upgrade;
use crate::documents::{Instance, Workspace};
use crate::formats::terraform::files::{STATE, join};
use crate::model::Name;

const NO_STATE: Obstacle = "its objects have to be imported anew, which takes one state for each root module that has them; \
     if the provider can move them, say so with `takes_state_of` in an annotation";
const NO_ID: Obstacle = "its objects have to be imported anew, and one has no `id`, or one that is sensitive";

#[derive(Clone)]
pub struct Object {
    /// The state that holds it, among all the files that were given.
    pub state: usize,
    pub address: String,
    pub id: Name,
    /// For one in a child module: the file of code, and the line, at which its root calls that.
    pub entry: Option<(usize, u32)>,
    type_name: Name,
}

/// A `module` block with a local source.
struct Call {
    callee: String,
    at: (usize, u32),
}

pub struct Objects {
    /// By directory and name.
    calls: HashMap<Place, Call>,
    /// The roots that have no state, or several, and all the modules that they reach.
    unknown: HashSet<String>,
    saved: HashMap<Place, Vec<Option<Object>>>,
}

impl Objects {
    pub fn new(files: &[CodeFile], workspace: &Workspace, upgrade: &Upgrade) -> Self {
        let mut objects =
            Self { calls: calls_in(files), unknown: HashSet::default(), saved: HashMap::default() };
        let called: HashSet<&str> = objects.calls.values().map(|call| call.callee.as_str()).collect();
        let roots: HashSet<&str> =
            files.iter().map(|file| file.dir.as_str()).filter(|dir| !called.contains(dir)).collect();
        let root_of = roots_of_states(&roots, workspace);
        let known: HashSet<&str> = root_of.values().copied().collect();
        objects.unknown = objects.reached_from(roots.difference(&known).copied().collect());

        for instance in workspace
            .instances
            .iter()
            .filter(|instance| instance.role.is_saved() && !instance.stands_beside_another())
        {
            if let Some(root) = root_of.get(&(instance.value.at.file as usize))
                && let Some(changes) =
                    upgrade.changes_of(instance).filter(|changes| changes.renaming().is_some())
            {
                objects.add(root, instance, &changes.id.name);
            }
        }
        objects
    }

    /// Those of the resource block at a place, if they are all known.
    pub fn at(&self, place: &Place) -> Result<Vec<Object>, Obstacle> {
        if self.unknown.contains(&place.0) {
            return Err(NO_STATE);
        }
        self.saved.get(place).into_iter().flatten().cloned().collect::<Option<_>>().ok_or(NO_ID)
    }

    fn add(&mut self, root: &str, instance: &Instance, type_name: &Name) -> Option<()> {
        let (names, address) = split_calls(&instance.address);
        let (mut dir, mut entry) = (root.to_owned(), None);
        for name in names {
            let call = self.calls.get(&(dir, name))?;
            (dir, entry) = (call.callee.clone(), entry.or(Some(call.at)));
        }
        let id =
            instance.value.get("id").filter(|id| !id.is_secret && !id.is_empty()).and_then(|id| id.text());
        let state = instance.value.at.file as usize;
        let object = |id: &str| Object {
            state,
            address: instance.address.clone(),
            id: id.into(),
            entry,
            type_name: type_name.clone(),
        };
        self.saved.entry((dir, address)).or_default().push(id.map(object));
        Some(())
    }

    fn reached_from<'d>(&'d self, mut pending: Vec<&'d str>) -> HashSet<String> {
        let mut callees: HashMap<&str, Vec<&str>> = HashMap::default();
        for ((caller, _), call) in &self.calls {
            callees.entry(caller).or_default().push(&call.callee);
        }
        let mut reached = HashSet::default();
        while let Some(dir) = pending.pop() {
            reached.insert(dir.to_owned());
            pending.extend(callees.remove(dir).unwrap_or_default());
        }
        reached
    }
}

impl Object {
    /// Its address under another type. A key that looks like a template is escaped.
    pub fn address_as(&self, type_name: &str) -> String {
        let (calls, own) = split_calls(&self.address);
        let is_type = |&(at, _): &(usize, &str)| {
            split_calls(&format!("{}{own}", &self.address[..at])) == (calls.clone(), own.clone())
        };
        let start = self.address.match_indices(&own).find(is_type).map_or(0, |(at, _)| at);
        let (modules, rest) = (&self.address[..start], &self.address[start + self.type_name.len()..]);
        format!("{modules}{type_name}{rest}").replace("${", "$${").replace("%{", "%%{")
    }
}

fn calls_in(files: &[CodeFile]) -> HashMap<Place, Call> {
    let mut calls = HashMap::default();
    for (index, CodeFile { dir, script, .. }) in files.iter().enumerate() {
        for (block, line) in script.blocks.iter().filter(|(block, _)| block.name == "module") {
            let source = block.value.body().and_then(|body| body.get("source")).and_then(Value::text);
            if let Some(callee) =
                source.filter(|source| source.starts_with('.')).and_then(|source| join(dir, &source))
            {
                calls.insert((dir.clone(), block.label(0).to_owned()), Call { callee, at: (index, *line) });
            }
        }
    }
    calls
}

/// A state belongs to the root in whose directory it is the only one. The only state belongs to the only root.
fn roots_of_states<'r>(roots: &HashSet<&'r str>, workspace: &Workspace) -> HashMap<usize, &'r str> {
    let states = workspace.files.iter().enumerate().filter(|(_, file)| file.recognised == Ok(&STATE));
    let mut by_dir: HashMap<String, Vec<usize>> = HashMap::default();
    states.for_each(|(index, _)| by_dir.entry(dir_of(workspace, index)).or_default().push(index));
    let only_root = roots.iter().next().filter(|_| roots.len() == 1 && by_dir.len() == 1);
    let owned = |(dir, states): (&String, &Vec<usize>)| match states[..] {
        [state] => Some((state, *roots.get(dir.as_str()).or(only_root)?)),
        _ => None,
    };
    by_dir.iter().filter_map(owned).collect()
}
