//! What each edited instance is compared with.

use foldhash::HashMap;

use crate::documents::{Instance, ReadFile, Role, Workspace};

pub struct Predecessors<'w> {
    /// In the order of their `key`. Of the roles that one thing has, only the most exact is kept.
    before: Vec<&'w Instance>,
    /// The most exact role of each identity.
    best_after: HashMap<&'w str, u8>,
    /// For each edited file, the earlier one that has its name.
    namesakes: Vec<Option<u32>>,
    edited: &'w Workspace,
}

impl<'w> Predecessors<'w> {
    pub fn new(documents: &'w Workspace, edited: &'w Workspace) -> Self {
        let best = best_ranks(documents, rank_before);
        let mut before =
            Vec::from_iter(documents.instances.iter().filter(|one| is_best(one, &best, rank_before)));
        before.sort_by(|a, b| key(a).cmp(&key(b)));
        let namesakes = namesakes(&documents.files, &edited.files);
        Self { before, best_after: best_ranks(edited, rank_after), namesakes, edited }
    }

    /// The instances that `instance` continues, under a name that it had before or under its own.
    pub fn of(&self, instance: &Instance) -> Vec<&'w Instance> {
        if !is_best(instance, &self.best_after, rank_after) {
            return Vec::new();
        }
        let former = self.edited.former_names.get(&instance.address).into_iter().flatten();
        let names = former
            .map(|name| (&name.identity, &name.address))
            .chain([(&instance.identity, &instance.address)]);
        let mut found = names.map(|(identity, address)| self.named(instance, identity, address));
        found.find(|found| !found.is_empty()).unwrap_or_default().to_vec()
    }

    fn named(&self, instance: &Instance, identity: &str, address: &str) -> &[&'w Instance] {
        let mut found = equal_range(&self.before, |one| key(one).0, identity);
        match (found.first().is_some_and(|first| is_one(first)), is_one(instance)) {
            (true, false) => return found,
            (true, true) => found = equal_range(found, |one| key(one).1, address),
            (false, _) => {}
        }
        // Several files may each have their own thing of this name, as those of two environments do.
        let namesake = self.namesakes[instance.value.at.file as usize];
        match namesake.map(|file| equal_range(found, |one| key(one).2, file)) {
            Some(own @ [_, ..]) => own,
            _ => found,
        }
    }
}

/// One block of code stands for all its instances; a plan or a state has each on its own.
fn is_one(instance: &Instance) -> bool {
    matches!(instance.role, Role::Saved { .. } | Role::Planned)
}

fn key(instance: &Instance) -> (&str, &str, u32) {
    (&instance.identity, if is_one(instance) { &instance.address } else { "" }, instance.value.at.file)
}

fn equal_range<T: Copy, K: Ord>(sorted: &[T], key: impl Fn(T) -> K, wanted: K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|&one| key(one) < wanted)..];
    &rest[..rest.partition_point(|&one| key(one) == wanted)]
}

/// Each edited file goes with the earlier one whose path ends most like its own, if only one does.
fn namesakes(earlier: &[ReadFile], edited: &[ReadFile]) -> Vec<Option<u32>> {
    /// Longest first.
    fn endings(path: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
    }
    let mut only_file: HashMap<&str, Option<u32>> = HashMap::default();
    for (file, index) in earlier.iter().zip(0..) {
        for ending in endings(&file.name) {
            only_file.entry(ending).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    edited.iter().map(|file| *endings(&file.name).find_map(|ending| only_file.get(ending))?).collect()
}

type Ranking = fn(Role) -> Option<u8>;

fn best_ranks(workspace: &Workspace, rank: Ranking) -> HashMap<&str, u8> {
    let mut best: HashMap<&str, u8> = HashMap::default();
    for instance in &workspace.instances {
        if let Some(own) = rank(instance.role) {
            best.entry(&instance.identity).and_modify(|best| *best = own.min(*best)).or_insert(own);
        }
    }
    best
}

fn is_best(instance: &Instance, best: &HashMap<&str, u8>, rank: Ranking) -> bool {
    rank(instance.role).is_some_and(|own| best.get(instance.identity.as_str()) == Some(&own))
}

fn rank_before(role: Role) -> Option<u8> {
    match role {
        Role::Saved { .. } => Some(0),
        Role::Written | Role::Recorded => Some(1),
        Role::Planned | Role::Returned => None,
    }
}

fn rank_after(role: Role) -> Option<u8> {
    match role {
        Role::Planned => Some(0),
        Role::Written | Role::Recorded => Some(1),
        Role::Saved { .. } => Some(2),
        Role::Returned => None,
    }
}
