//! State, both as it is saved (version 4) and as `show -json` prints it.

use foldhash::HashMap;
use serde_json::json;

use crate::documents::{Data, Instance, Owner, Position, Role, Selector, Text, Tree, Unreadable, json};
use crate::model::{EntityId, EntityKind, Path, Segment};

/// The registries that Terraform and OpenTofu assume, which name the same providers.
pub const DEFAULT_HOSTS: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];

pub fn is_state(document: &Tree) -> bool {
    let has = |key| document.get(key).is_some();
    let is_shown = has("format_version") && (has("terraform_version") || document.members().len() == 1);
    is_shown || has("lineage") && has("serial") || has("terraform_version") && has("resources")
}

pub fn instances(mut state: Tree) -> Result<Vec<Instance>, Unreadable> {
    let mut instances = Vec::new();
    if state.get("format_version").is_some() {
        let root = state.take("values").and_then(|mut values| values.take("root_module"));
        root.into_iter().try_for_each(|root| add_shown(root, &mut instances))?;
    } else {
        RawState::new(state)?.visit(|saved| {
            instances.push(saved.instance);
            instances.extend(saved.identity);
            None
        })?;
    }
    Ok(instances)
}

/// The objects that `terraform_data` resources hold as their input, each with its address.
pub fn stored_inputs(state: Tree) -> Result<Vec<(String, Tree)>, Unreadable> {
    let is_raw = state.get("format_version").is_none();
    let holder = Selector::Entity(EntityId::new(EntityKind::Resource, "terraform_data"));
    let input = |mut instance: Instance| {
        let mut input = instance.value.take("input")?;
        let is_secret = input.is_secret;
        let mut value = if is_raw { input.take("value")? } else { input };
        value.is_secret |= is_secret;
        value.is_map().then_some((instance.address, value))
    };
    let inputs: Vec<_> = instances(state)?
        .into_iter()
        .filter(|instance| instance.selector == holder)
        .filter_map(input)
        .collect();
    if inputs.is_empty() {
        return Err(Unreadable::new(
            "it is a Terraform state in which no `terraform_data` resource holds a config",
        ));
    }
    Ok(inputs)
}

fn add_shown(mut module: Tree, instances: &mut Vec<Instance>) -> Result<(), Unreadable> {
    for mut resource in module.take("resources").map(Tree::into_items).unwrap_or_default() {
        let version = resource.get("schema_version").and_then(Tree::whole_number);
        let mut value = resource.take("values").unwrap_or(Tree::new(resource.at, Data::Null));
        mark_where(&mut value, resource.get("sensitive_values"), |secret| secret.is_secret = true);
        let instance = shown_instance(&resource, Role::Saved { version }, value)?;
        let identity = saved_identity(&resource, &instance);
        instances.push(instance);
        instances.extend(identity);
    }
    let children = module.take("child_modules").map(Tree::into_items).unwrap_or_default();
    children.into_iter().try_for_each(|child| add_shown(child, instances))
}

pub(super) fn shown_instance(resource: &Tree, role: Role, value: Tree) -> Result<Instance, Unreadable> {
    let provider = resource.get("provider_name");
    let owner =
        provider.and_then(|name| Some(Owner { address: name.text()?.to_lowercase().into(), at: name.at }));
    let address = resource.text_at("address").unwrap_or_default().to_owned();
    Ok(Instance {
        selector: Selector::Entity(entity_of(resource)?),
        owner,
        role,
        identity: without_keys(&address),
        address,
        value,
    })
}

/// The identity that is saved beside an instance. It has a schema and a version of its own.
fn saved_identity(saved: &Tree, instance: &Instance) -> Option<Instance> {
    let Selector::Entity(entity) = &instance.selector else { return None };
    let version = Some(saved.get("identity_schema_version").and_then(Tree::whole_number).unwrap_or(0));
    let (owner, identity) = (instance.owner.clone(), saved.given("identity")?.clone());
    Some(identity_instance(&entity.name, &instance.address, owner, Role::Saved { version }, identity))
}

/// `resource` is the address of what it identifies.
pub(super) fn identity_instance(
    type_name: &str,
    resource: &str,
    owner: Option<Owner>,
    role: Role,
    value: Tree,
) -> Instance {
    let address = format!("{resource}.identity");
    let selector = Selector::Entity(EntityId::new(EntityKind::Identity, type_name));
    Instance { selector, owner, role, identity: without_keys(&address), address, value }
}

pub(super) fn entity_of(resource: &Tree) -> Result<EntityId, Unreadable> {
    let kind = resource.text_at("mode").and_then(super::kind_of_mode);
    let entity = kind.zip(resource.text_at("type")).map(|(kind, name)| EntityId::new(kind, name));
    entity.ok_or_else(|| Unreadable::at(resource.at, "a resource needs a `mode` and a `type`"))
}

/// Applies `mark` to each part of `value` for which `mask`, which has the same layout, holds `true`.
pub(super) fn mark_where(value: &mut Tree, mask: Option<&Tree>, mark: fn(&mut Tree)) {
    let Some(mask) = mask else { return };
    if mask.is_true() {
        return mark(value);
    }
    if let (Data::Map(members), [_, ..]) = (&mut value.data, mask.members()) {
        let mut unused: HashMap<_, _> = mask.members().iter().map(|(name, inner)| (name, inner)).collect();
        members.iter_mut().for_each(|(name, member)| mark_where(member, unused.remove(&*name), mark));
        let left_out =
            mask.members().iter().filter(|(name, inner)| inner.is_true() && unused.contains_key(name));
        members.reserve_exact(left_out.clone().count());
        for (name, _) in left_out {
            mark(&mut members.push_mut((name.clone(), Tree::new(value.at, Data::Null))).1);
        }
        value.index_members();
    }
    value.children_mut().zip(mask.items()).for_each(|(item, inner)| mark_where(item, Some(inner), mark));
}

/// The address that code knows an instance by, which has no `[0]` or `["key"]`.
pub fn without_keys(address: &str) -> String {
    let (mut plain, mut rest) = (String::new(), address);
    while let Some((before, key)) = rest.split_once('[') {
        plain += before;
        rest = key.split_once(if key.starts_with('"') { "\"]" } else { "]" }).map_or("", |(_, after)| after);
    }
    plain + rest
}

/// A state file that can be edited and written back.
pub struct RawState(Tree);

/// One saved instance, lent out for editing.
pub struct Saved {
    pub instance: Instance,
    identity: Option<Instance>,
    /// The paths of `sensitive_attributes`, each a list of steps.
    secrets: Vec<Tree>,
}

impl Saved {
    /// As `follow`, for a value that was wrapped. If all of it was secret, so is its wrapping.
    pub fn follow_inside(&mut self, from: &[Segment], to: &[Segment]) {
        if !self.secrets.iter().any(|path| *read_path(path) == *from) {
            self.follow(from, Some(to));
        }
    }

    /// Keeps what was secret so, after the value at `from` has gone to `to` or was dropped.
    pub fn follow(&mut self, from: &[Segment], to: Option<&[Segment]>) {
        let mut paths = Vec::new();
        for path in std::mem::take(&mut self.secrets) {
            let keys = read_path(&path);
            let is_within = keys.starts_with(from);
            if let Some(to) = to.filter(|to| is_within || from.starts_with(&keys) && !to.starts_with(&keys)) {
                // Only the original steps tell a map's key from an attribute.
                let shared = keys.iter().zip(to).take_while(|(a, b)| a == b).count().min(from.len());
                let new = to[shared..].iter().filter_map(|key| write_step(key, path.at));
                let steps = path.items()[..shared]
                    .iter()
                    .cloned()
                    .chain(new)
                    .chain(path.items().iter().skip(from.len()).cloned());
                paths.push(Tree::new(path.at, Data::List(steps.collect())));
            }
            paths.extend((!is_within).then_some(path));
        }
        self.secrets = paths;
    }
}

impl RawState {
    /// The result is none for a text that is some other document.
    pub fn parse(text: &Text) -> Option<Self> {
        let state =
            json::parse(text).ok().filter(|state| is_state(state) && state.get("format_version").is_none());
        Self::new(state?).ok()
    }

    fn new(state: Tree) -> Result<Self, Unreadable> {
        match state.get("version").and_then(Tree::whole_number) {
            _ if state.get("encrypted_data").is_some() => {
                Err(Unreadable::new("the state is encrypted; use the output of `tofu state pull`"))
            }
            Some(4) => Ok(Self(state)),
            _ => Err(Unreadable::new(
                "only version 4 of the state format, from Terraform 0.12 on, can be read",
            )),
        }
    }

    /// Lends out each instance. The value, secrets and owner of one that comes back are saved.
    pub fn visit(&mut self, mut edit: impl FnMut(Saved) -> Option<Saved>) -> Result<(), Unreadable> {
        for resource in self.0.get_mut("resources").into_iter().flat_map(Tree::children_mut) {
            let entity = entity_of(resource)?;
            let [module, name] = ["module", "name"].map(|key| resource.text_at(key).unwrap_or_default());
            let base = super::address(module, entity.kind, &entity.name, name);
            let mut shared_provider = resource.get("provider").cloned();
            let shared_owner = shared_provider.as_ref().and_then(owner_of);

            for saved in resource.get_mut("instances").into_iter().flat_map(Tree::children_mut) {
                let owner = saved.get("provider").and_then(owner_of).or_else(|| shared_owner.clone());
                let Some(lent) = edit(lend(saved, &entity, &base, owner.clone())?) else { continue };
                if let Some(new) = lent.instance.owner.filter(|new| Some(new) != owner.as_ref()) {
                    let providers = saved.get_mut("provider").into_iter().chain(&mut shared_provider);
                    providers.for_each(|provider| set_owner(provider, &new.address));
                }
                if let Some(secrets) =
                    saved.get_mut("sensitive_attributes").filter(|secrets| !secrets.is_null())
                {
                    secrets.data = Data::List(lent.secrets);
                }
                saved.set("attributes", lent.instance.value);
            }
            shared_provider.into_iter().for_each(|provider| resource.set("provider", provider));
        }
        Ok(())
    }

    /// Keeps the resources that it is told to, by their address without keys.
    pub fn retain(&mut self, is_kept: impl Fn(&str) -> bool) {
        let Some(Data::List(resources)) = self.0.get_mut("resources").map(|all| &mut all.data) else {
            return;
        };
        resources.retain(|resource| {
            let [module, name] = ["module", "name"].map(|key| resource.text_at(key).unwrap_or_default());
            let address =
                |entity: EntityId| without_keys(&super::address(module, entity.kind, &entity.name, name));
            entity_of(resource).map(address).ok().is_none_or(|address| is_kept(&address))
        });
    }

    /// The file's next revision.
    pub fn write_like(mut self, original: &str) -> String {
        if let Some(serial) = self.0.get_mut("serial") {
            let next = serial.whole_number().unwrap_or(0).saturating_add(1);
            serial.data = Data::Number(next.to_string().into());
        }
        json::write_like(&self.0, original)
    }
}

fn lend(saved: &mut Tree, entity: &EntityId, base: &str, owner: Option<Owner>) -> Result<Saved, Unreadable> {
    let (at, key) = (saved.at, saved.given("index_key").map(|key| format!("[{}]", key.to_value())));
    let version = saved.get("schema_version").and_then(Tree::whole_number);
    let secrets = saved.items_at("sensitive_attributes").to_vec();
    let attributes = saved.get_mut("attributes").ok_or_else(|| {
        Unreadable::at(at, "an instance has no `attributes`; apply once with Terraform 0.12 or later")
    })?;
    let mut value = std::mem::replace(attributes, Tree::new(at, Data::Null));
    for path in secrets.iter().map(read_path) {
        // A dynamic value is wrapped, so its paths lead nowhere, and all of it counts as secret.
        let reach = value.along(&path).count() - 1;
        value
            .at_keys_mut(&path[..reach.max(1).min(path.len())])
            .into_iter()
            .for_each(|secret| secret.is_secret = true);
    }
    let instance = Instance {
        selector: Selector::Entity(entity.clone()),
        owner,
        role: Role::Saved { version },
        address: format!("{base}{}", key.unwrap_or_default()),
        identity: without_keys(base),
        value,
    };
    Ok(Saved { identity: saved_identity(saved, &instance), instance, secrets })
}

/// Splits `module.a.provider["host/namespace/name"].alias` around the address.
fn around_address(reference: &str) -> Option<(&str, &str, &str)> {
    let start = reference.rfind("provider[\"")? + "provider[\"".len();
    let end = start + reference[start..].find('"')?;
    Some((&reference[..start], &reference[start..end], &reference[end..]))
}

fn owner_of(provider: &Tree) -> Option<Owner> {
    Some(Owner { address: around_address(provider.text()?)?.1.to_lowercase().into(), at: provider.at })
}

/// The state's default registry is kept, since it belongs to the tool and not to the provider.
fn set_owner(provider: &mut Tree, new: &str) {
    let Some((before, old, after)) = provider.text().and_then(around_address) else { return };
    let address = match (old.split_once('/'), new.split_once('/')) {
        (Some((host, _)), Some((new_host, source)))
            if DEFAULT_HOSTS.contains(&host) && DEFAULT_HOSTS.contains(&new_host) =>
        {
            format!("{host}/{source}")
        }
        _ => new.to_owned(),
    };
    provider.data = Data::Text(format!("{before}{address}{after}").into());
}

fn read_path(path: &Tree) -> Path {
    let key = |step: &Tree| match step.get("value")? {
        index if index.is_map() => {
            let index = index.get("value")?;
            let position = || Some(Segment::Index(index.whole_number()? as usize));
            index.text().map(|name| Segment::Field(name.into())).or_else(position)
        }
        name => Some(Segment::Field(name.text()?.into())),
    };
    path.items().iter().map_while(key).collect()
}

fn write_step(key: &Segment, at: Position) -> Option<Tree> {
    let step = match key {
        Segment::Field(name) => json!({"type": "get_attr", "value": name}),
        Segment::Index(index) => json!({"type": "index", "value": {"value": index, "type": "number"}}),
        Segment::Items | Segment::Values => return None,
    };
    Some(Tree::from_value(&step, at))
}
