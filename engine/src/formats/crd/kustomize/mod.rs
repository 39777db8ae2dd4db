//! Applies the patches of kustomizations, and of Flux's, so that neither a base nor a patch is taken for the whole.
//!
//! Every value keeps its position, so a finding points at the file that wrote it.

mod overlay;
mod patch;
mod target;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use self::overlay::{Overlay, Resource};
use self::patch::Outcome;
use super::allowance::{Allowance, Exhausted};
use super::manifests::Contents;
use super::object::{Object, metadata};
use crate::budget::Budget;
use crate::model::Name;
use crate::read::File;

const MAX_DEPTH: usize = 64;
/// What it costs to hold a patch's target against an object.
const STEPS_FOR_EACH_MATCH: usize = 20;

pub struct Built {
    /// Each with a number that tells it from the others that were made of the same object.
    pub objects: Vec<(Object, usize)>,
    /// With this, no patch was applied.
    pub exhausted: Option<Exhausted>,
}

pub fn build(
    files: &[File],
    mut contents: Vec<Contents>,
    budget: &Budget,
    allowance: &mut Allowance,
) -> Built {
    let (overlays, mut exhausted) = match overlay::read_all(files, &contents, budget, allowance) {
        Ok(overlays) => (overlays, None),
        Err(exhausted) => (Vec::new(), Some(exhausted)),
    };
    for &file in overlays.iter().flat_map(|overlay| &overlay.patch_files) {
        contents[file].objects.clear();
    }

    let mut build = Build::new(&overlays, &contents, allowance);
    if let Err(error) = build.all() {
        exhausted = Some(error);
        build = Build::new(&overlays, &contents, build.allowance);
    }
    let Build { fates, applied, .. } = build;

    let mut objects = Vec::new();
    let written = contents.into_iter().flat_map(|contents| contents.objects);
    for (object, fate) in written.zip(fates.into_iter().flatten()) {
        let as_written = (fate.is_used_as_written || !fate.is_reached).then_some(object);
        objects.extend(as_written.into_iter().chain(fate.variants).zip(0..));
    }
    for (overlay, index) in overlays.into_iter().zip(0..) {
        let unapplied =
            overlay.patches.into_iter().zip(0..).filter(|(_, own)| !applied.contains(&(index, *own)));
        objects.extend(unapplied.filter_map(|(patch, _)| Some((patch.into_partial_object()?, 0))));
    }
    Built { objects, exhausted }
}

/// What the overlays make of one object.
#[derive(Default)]
struct Fate {
    is_reached: bool,
    is_used_as_written: bool,
    variants: Vec<Object>,
}

/// An object on its way through the overlays.
struct Item {
    file: usize,
    index: usize,
    patched: Option<Object>,
}

impl Item {
    fn object<'i>(&'i self, contents: &'i [Contents]) -> &'i Object {
        self.patched.as_ref().unwrap_or(&contents[self.file].objects[self.index])
    }
}

struct Build<'b> {
    overlays: &'b [Overlay],
    contents: &'b [Contents],
    allowance: &'b mut Allowance,
    /// For each object of each file.
    fates: Vec<Vec<Fate>>,
    /// The patches that found an object, by the index of their overlay and their own.
    applied: HashSet<(usize, usize)>,
    /// The overlays that are being built, outermost first.
    open: Vec<usize>,
}

impl<'b> Build<'b> {
    fn new(overlays: &'b [Overlay], contents: &'b [Contents], allowance: &'b mut Allowance) -> Self {
        let fates =
            contents.iter().map(|file| file.objects.iter().map(|_| Fate::default()).collect()).collect();
        Self { overlays, contents, allowance, fates, applied: HashSet::default(), open: Vec::new() }
    }

    /// Builds each overlay that no other includes.
    fn all(&mut self) -> Result<(), Exhausted> {
        let included: HashSet<usize> = self.overlays.iter().flat_map(Overlay::included).collect();
        for outermost in (0..self.overlays.len()).filter(|index| !included.contains(index)) {
            let mut items = Vec::new();
            self.overlay(outermost, &mut items)?;
            for Item { file, index, patched } in items {
                let fate = &mut self.fates[file][index];
                fate.is_used_as_written |= patched.is_none();
                fate.variants.extend(patched);
            }
        }
        Ok(())
    }

    /// A component starts with the `items` of the overlay that includes it, and any other overlay with none.
    fn overlay(&mut self, index: usize, items: &mut Vec<Item>) -> Result<(), Exhausted> {
        let overlay = &self.overlays[index];
        self.allowance.keep(1 + overlay.resources.len() + overlay.components.len(), overlay.at)?;
        if self.open.contains(&index) || self.open.len() == MAX_DEPTH {
            return Ok(());
        }
        self.open.push(index);
        for resource in &overlay.resources {
            match *resource {
                Resource::File(file) => {
                    self.allowance.keep(self.fates[file].len(), overlay.at)?;
                    self.fates[file].iter_mut().for_each(|fate| fate.is_reached = true);
                    items.extend((0..self.fates[file].len()).map(|index| Item {
                        file,
                        index,
                        patched: None,
                    }));
                }
                Resource::Overlay(inner) => {
                    let mut own = Vec::new();
                    self.overlay(inner, &mut own)?;
                    items.extend(own);
                }
            }
        }
        for &component in &overlay.components {
            self.overlay(component, items)?;
        }
        if !overlay.patches.is_empty() {
            self.patch(index, items)?;
        }
        self.open.pop();
        Ok(())
    }

    /// Applies the patches of an overlay in turn.
    fn patch(&mut self, index: usize, items: &mut Vec<Item>) -> Result<(), Exhausted> {
        let Overlay { at, patches, .. } = &self.overlays[index];
        let name_of = |object: &Object| Name::from(metadata(&object.value, "name").unwrap_or_default());
        self.allowance.spend(items.len() * STEPS_FOR_EACH_MATCH, *at)?;
        // An item is listed under every name that it has had.
        let mut by_name: HashMap<Name, BTreeSet<usize>> = HashMap::default();
        for (place, item) in items.iter().enumerate() {
            by_name.entry(name_of(item.object(self.contents))).or_default().insert(place);
        }
        let mut left: Vec<Option<Item>> = items.drain(..).map(Some).collect();
        for (own, patch) in patches.iter().enumerate() {
            let places: Vec<usize> = match patch.target.only_name() {
                Some(name) => by_name.get(name).into_iter().flatten().copied().collect(),
                None => (0..left.len()).collect(),
            };
            self.allowance.spend((places.len() + 1) * STEPS_FOR_EACH_MATCH, *at)?;
            for place in places {
                let is_meant = |item: &&mut Item| patch.target.matches(item.object(self.contents));
                let Some(item) = left[place].as_mut().filter(is_meant) else { continue };
                self.applied.insert((index, own));
                let written = &self.contents[item.file].objects[item.index];
                if item.patched.is_none() {
                    self.allowance.keep(written.value.size(), *at)?;
                }
                let object = item.patched.get_or_insert_with(|| written.clone());
                match patch.apply(object, self.allowance)? {
                    Outcome::Patched => _ = by_name.entry(name_of(object)).or_default().insert(place),
                    Outcome::Deleted => left[place] = None,
                }
            }
        }
        items.extend(left.into_iter().flatten());
        Ok(())
    }
}
