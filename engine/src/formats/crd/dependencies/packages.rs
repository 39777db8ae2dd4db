//! The Crossplane packages that an object installs or depends on.

use crate::documents::{Instance, Tree};
use crate::formats::crd::object::type_of;
use crate::formats::dependencies::{declaration, folder_of, written};
use crate::formats::{Dependency, Uses, Wanted};
use crate::origin::Pin;
use crate::read::File;
use crate::report::DependencyKind;
use crate::version::Dialect;

pub const GROUP: &str = "pkg.crossplane.io";
/// Where Crossplane 1 looks for a package whose name has no host.
const DEFAULT_REGISTRY: &str = "xpkg.upbound.io";

pub fn of_object(Instance { value, address, .. }: &Instance, files: &[File]) -> Vec<Dependency> {
    let group = type_of(value).and_then(|(api_version, _)| api_version.split('/').next());
    let Some(spec) = value.get("spec").filter(|_| group.is_some_and(is_package_group)) else {
        return Vec::new();
    };
    let holder = format!("{} {address}", files[value.at.file as usize].name);
    let installed = spec.get("package").map(|package| (package, None));
    let required = spec.items_at("dependsOn").iter().filter_map(|needed| {
        let keys = ["package", "provider", "configuration", "function"];
        Some((keys.iter().find_map(|key| needed.get(key))?, needed.get("version")))
    });
    let all = installed.into_iter().chain(required);
    all.filter_map(|(name, range)| package(name, range, &holder, files)).collect()
}

fn is_package_group(group: &str) -> bool {
    group.trim_start_matches("meta.") == GROUP
}

fn package(reference: &Tree, range: Option<&Tree>, holder: &str, files: &[File]) -> Option<Dependency> {
    let text = written(reference)?;
    let (folder, last) = text.split_at(folder_of(text).len());
    let (name, tag) = last.split_once([':', '@']).unwrap_or((last, ""));
    let has_host =
        folder.split('/').next().is_some_and(|host| host == "localhost" || host.contains(['.', ':']));
    let pin = Pin::image(&if has_host { text.to_owned() } else { format!("{DEFAULT_REGISTRY}/{text}") });
    let wanted = match (pin, range.and_then(written)) {
        _ if reference.is_unknown() => Wanted::computed(tag),
        (Ok(pin), Some(range)) => Wanted::release(pin.origin, range, Dialect::Semver),
        (Ok(pin), None) => Wanted::Exact(pin),
        (Err(error), range) => Wanted::refused(range.unwrap_or(tag), &error)?,
    };
    Some(Dependency {
        kind: DependencyKind::CrossplanePackage,
        name: name.to_owned(),
        wanted,
        holder: holder.to_owned(),
        declared_at: vec![declaration(files, range.unwrap_or(reference).at)],
        uses: Uses::default(),
    })
}
