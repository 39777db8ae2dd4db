//! Users' files as the Kubernetes objects that a cluster would get from them.

use super::allowance::{Allowance, Exhausted};
use super::composition::{self, Unpacking};
use super::object::{Object, forget_texts, type_of};
use super::{kustomize, template};
use crate::budget::Budget;
use crate::documents::{Booleans, DocumentKind, Recognised, Text, Tree, Unreadable, Workspace};
use crate::formats::Reader;
use crate::read::File;

pub const MANIFESTS: DocumentKind = DocumentKind::complete("manifests");
pub const PIPELINES: DocumentKind = DocumentKind {
    name: "composition-pipelines",
    blind_spot: Some(
        "What a Composition's functions compose by code of their own was not seen; pipe in `crossplane render`.",
    ),
    completed_by: &[],
};
pub const TEMPLATE: DocumentKind = DocumentKind {
    name: "manifest-template",
    blind_spot: Some(
        "A template shows only the kinds and API versions of its objects; pipe in what it renders.",
    ),
    completed_by: &[],
};
pub const CODE: DocumentKind = DocumentKind {
    name: "manifests-in-code",
    blind_spot: Some(
        "Code is not evaluated, so a manifest that it loads or computes as a whole was not seen.",
    ),
    completed_by: &[],
};

/// What one file holds.
#[derive(Default)]
pub struct Contents {
    pub objects: Vec<Object>,
    /// The documents that are no objects, and may be a kustomization or its patches.
    pub others: Vec<Tree>,
}

pub fn read(files: &[File], hosts: &[&dyn Reader], budget: &Budget) -> Workspace {
    let mut contents: Vec<Contents> = files.iter().map(|_| Contents::default()).collect();
    let mut workspace = Workspace::read(files, budget, |name, text, _| {
        let (file, contents) = (&files[text.file()], &mut contents[text.file()]);
        match hosts.iter().find(|host| host.may_keep_objects(name)) {
            Some(host) => contents.read_code(host.kept_objects(text)?, budget),
            None => contents.read(file, text, budget),
        }
    });

    let mut allowance = Allowance::default();
    let refuse = |workspace: &mut Workspace, exhausted: Exhausted| {
        let file = exhausted.0.file as usize;
        workspace.files[file].recognised = Err(exhausted.into());
    };
    let built = kustomize::build(files, contents, budget, &mut allowance);
    for (object, variant) in built.objects {
        if let Err(exhausted) = add(object, variant, &mut workspace, &mut allowance) {
            refuse(&mut workspace, exhausted);
        }
    }
    built.exhausted.into_iter().for_each(|exhausted| refuse(&mut workspace, exhausted));
    workspace
}

/// Adds an object, and those inside it.
fn add(
    object: Object,
    variant: usize,
    workspace: &mut Workspace,
    allowance: &mut Allowance,
) -> Result<(), Exhausted> {
    let mut waiting = vec![object];
    while let Some(object) = waiting.pop() {
        Unpacking { objects: &mut waiting, field_uses: &mut workspace.field_uses, allowance }
            .unpack(&object)?;
        workspace.instances.push(object.into_instance(variant));
    }
    Ok(())
}

impl Contents {
    fn read(&mut self, file: &File, text: &Text, budget: &Budget) -> Recognised {
        let mut documents = match text.documents(Booleans::Loose, budget) {
            Ok(documents) => documents,
            Err(unreadable) if file.is_found => return self.read_unparsed(text, unreadable),
            Err(unreadable) => return Err(unreadable),
        };
        if file.name.split('/').any(|part| part == "templates") {
            // A template is valid YAML if all its actions are in quotes.
            documents.iter_mut().for_each(|document| forget_texts(document, |text| text.contains("{{")));
        }
        documents.into_iter().for_each(|document| self.add(document));
        match self.others.first() {
            Some(other) if self.objects.is_empty() => Err(Unreadable::other_kind(
                Some(other.at),
                "it holds no Kubernetes object, which has `apiVersion` and `kind`",
            )),
            _ if self.objects.iter().any(composition::has_pipeline) => Ok(&PIPELINES),
            _ => Ok(&MANIFESTS),
        }
    }

    fn add(&mut self, document: Tree) {
        if document.one_or_many().iter().any(|one| type_of(one).is_some()) {
            Object::add_all(document, &mut self.objects);
        } else {
            self.others.push(document);
        }
    }

    /// A file of a folder that does not parse is a template, a damaged manifest, or neither.
    fn read_unparsed(&mut self, text: &Text, unreadable: Unreadable) -> Recognised {
        let is_template = unreadable.is_other_kind;
        let is_manifest = text.content.contains("apiVersion") && text.content.contains("kind");
        if is_manifest && is_template {
            self.objects = template::outline(text.content, text.line(1));
            return Ok(&TEMPLATE);
        }
        Err(Unreadable { is_other_kind: !is_manifest, ..unreadable })
    }

    /// Each is an object, or its text in YAML.
    fn read_code(&mut self, kept: Vec<(String, Tree)>, budget: &Budget) -> Recognised {
        if kept.is_empty() {
            return Err(Unreadable::other_kind(None, "it declares no Kubernetes object"));
        }
        for (address, value) in kept {
            let known = self.objects.len();
            match value.embedded_documents(Booleans::Loose, budget) {
                None => self.add(value),
                Some(Ok(documents)) => documents.into_iter().for_each(|document| self.add(document)),
                Some(Err(_)) => {
                    self.objects
                        .extend(template::outline(value.text().unwrap_or_default(), value.start_of_text()));
                }
            }
            self.objects[known..].iter_mut().for_each(|object| object.address.clone_from(&address));
        }
        Ok(&CODE)
    }
}
