//! What the modules under one root ask of each provider.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use super::checks::Checks;
use crate::documents::{Position, Tree};
use crate::formats::terraform::files::{DEFAULT_HOSTS, Lock, Module, Root};
use crate::model::EntityId;
use crate::version::Constraint;

/// A provider's source address, in lower case. The default registries are one host, and are left out.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub name: String,
    pub namespace: String,
    host: Option<String>,
}

impl Address {
    /// What a module gets that names no source, whatever its parent does.
    fn implied(name: &str) -> Self {
        Self { host: None, namespace: "hashicorp".to_owned(), name: name.to_lowercase() }
    }

    /// `namespace/name`
    pub fn subject(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(source: &str) -> Result<Self, String> {
        let lower = source.to_lowercase();
        let is_word = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        };
        let (host, namespace, name) = match lower.split('/').collect::<Vec<_>>()[..] {
            _ if !lower.split('/').all(is_word) => None,
            [name] => return Ok(Self::implied(name)),
            [namespace, name] => Some((None, namespace, name)),
            [host, namespace, name] => {
                Some((Some(host).filter(|host| !DEFAULT_HOSTS.contains(host)), namespace, name))
            }
            _ => None,
        }
        .ok_or("it is not a provider source such as hashicorp/random")?;
        Ok(Self { host: host.map(str::to_owned), namespace: namespace.to_owned(), name: name.to_owned() })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.host.iter().try_for_each(|host| write!(f, "{host}/"))?;
        f.write_str(&self.subject())
    }
}

pub struct Demands<'p> {
    pub dir: &'p str,
    pub providers: BTreeMap<Address, Demand<'p>>,
    /// The `required_version` of each module.
    pub core: Vec<Bound<'p>>,
}

#[derive(Default)]
pub struct Demand<'p> {
    /// Nearest to the root first.
    pub mentions: Vec<Mention<'p>>,
    pub bounds: Vec<Bound<'p>>,
    pub lock: Option<&'p Lock>,
    /// The resource types and the like that are used.
    pub entities: BTreeSet<EntityId>,
}

/// A module's name for a provider, at its declaration or else at its first use.
pub struct Mention<'p> {
    pub module: &'p str,
    pub local_name: &'p str,
    pub is_declared: bool,
    pub at: Position,
}

pub struct Bound<'p> {
    pub module: &'p str,
    pub constraint: Constraint,
    pub at: Position,
}

pub fn combined(bounds: &[Bound]) -> Constraint {
    Constraint::all(bounds.iter().map(|bound| &bound.constraint))
}

impl Demand<'_> {
    pub fn combined(&self) -> Constraint {
        combined(&self.bounds)
    }

    /// The version that is locked or else pinned, and where.
    pub fn in_use(&self) -> Option<(String, Position)> {
        let pinned =
            || self.bounds.iter().find_map(|bound| Some((bound.constraint.exact()?.to_string(), bound.at)));
        self.lock.map(|lock| (lock.version.clone(), lock.at)).or_else(pinned)
    }
}

impl<'p> Demands<'p> {
    pub fn of(root: &Root<'p>, checks: &mut Checks) -> Self {
        let mut demands = Self { dir: root.dir, providers: BTreeMap::new(), core: Vec::new() };
        root.modules.iter().for_each(|&(dir, module)| demands.add(dir, module, checks));
        for lock in root.locks {
            let demand = lock.address.parse().ok().and_then(|address| demands.providers.get_mut(&address));
            demand.into_iter().for_each(|demand| demand.lock = Some(lock));
        }
        demands
    }

    fn add(&mut self, dir: &'p str, module: &'p Module, checks: &mut Checks) {
        let bound = |written: &Tree, checks: &mut Checks| {
            let parsed = written
                .text()
                .ok_or_else(|| "a version constraint must be a literal string".to_owned())
                .and_then(str::parse);
            let constraint = parsed.map_err(|cause| checks.invalid(dir, written.at, &cause)).ok()?;
            Some(Bound { module: dir, constraint, at: written.at })
        };
        let lists = module.blocks_of("terraform").filter_map(|block| block.body.get("required_providers"));
        for second in lists.flat_map(Tree::one_or_many).skip(1) {
            checks.invalid(dir, second.at, "a module may have only one `required_providers` block");
        }
        // Terraform's own version is constrained in a looser dialect, which takes a leading `v`.
        let core = module.required_versions().into_iter().filter_map(|written| {
            Some(Bound {
                module: dir,
                constraint: written.text()?.replace('v', "").parse().ok()?,
                at: written.at,
            })
        });
        self.core.extend(core);

        let mut addresses = BTreeMap::new();
        for (local_name, declaration) in module.declarations() {
            let address = declaration.source.unwrap_or(local_name).parse::<Address>();
            let address = address
                .map_err(|cause| {
                    checks.invalid(dir, declaration.at, &format!("the source of `{local_name}`: {cause}"))
                })
                .ok();
            if let Some(demand) = address.clone().map(|address| self.providers.entry(address).or_default()) {
                demand.mentions.push(Mention {
                    module: dir,
                    local_name,
                    is_declared: true,
                    at: declaration.at,
                });
                demand.bounds.extend(declaration.version.and_then(|version| bound(version, checks)));
            }
            addresses.insert(local_name, address);
        }
        // What is built in needs no provider.
        for usage in module
            .provider_uses()
            .filter(|usage| usage.local_name != "terraform" && usage.local_name.parse::<Address>().is_ok())
        {
            let is_new = !addresses.contains_key(usage.local_name);
            let Some(address) =
                addresses.entry(usage.local_name).or_insert_with(|| Some(Address::implied(usage.local_name)))
            else {
                continue;
            };
            let demand = self.providers.entry(address.clone()).or_default();
            demand.mentions.extend(is_new.then_some(Mention {
                module: dir,
                local_name: usage.local_name,
                is_declared: false,
                at: usage.at,
            }));
            demand.bounds.extend(usage.version.and_then(|version| bound(version, checks)));
            demand.entities.insert(usage.entity);
        }
    }
}
