//! What takes stored versions and users' files. Each is written once, over a [`Catalog`], for the server and the
//! command line alike.

mod bumps;
mod catalog;
mod estate;
mod hindsight;
mod impact;
mod migrate;
mod reliance;
mod requirements;
pub mod shortcuts;
mod upgrade_path;

pub use bumps::{Bumped, Failure, PullRequest, Upstreams, check_bumps, resolve};
pub use catalog::{Catalog, FormatsDiffer, Loaded, SchemaPair, StoredVersion, nearest_subject};
pub use hindsight::{Stretch, recall_storage, recall_storage_among, with_hindsight};
pub use impact::impact;
pub use migrate::{Migrated, Migration, MigrationOptions, migrate};
pub use reliance::{Reliance, footprint, reliances};
pub use requirements::{Lookup, requirements};
pub use upgrade_path::{Destination, UpgradePath, UpgradeQuery, upgrade_path};
