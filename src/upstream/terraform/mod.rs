//! Providers and modules, by the protocols and the settings of Terraform and OpenTofu.

mod config;
mod hcl1;
mod modules;
mod providers;
mod registry;
mod tool;

use anyhow::Result;
use schemagate_engine::origin::RegistryName;
use tokio::sync::{OnceCell, Semaphore};

use self::config::Config;
pub use self::modules::{module, module_versions};
pub use self::providers::{provider, provider_source, provider_versions};
pub use self::tool::Tool;
use super::Visit;

const INSTALLS_AT_ONCE: u32 = 3;

pub struct State {
    config: OnceCell<Config>,
    installs: Semaphore,
}

impl Default for State {
    fn default() -> Self {
        Self { config: OnceCell::new(), installs: Semaphore::new(INSTALLS_AT_ONCE as usize) }
    }
}

async fn config(visit: Visit<'_>) -> Result<&Config> {
    visit.upstream.terraform.config.get_or_try_init(|| async { Config::load() }).await
}

/// With no host, one name stands for two providers: that of `tofu`, and that of `terraform`.
pub fn full_name(visit: Visit, name: &RegistryName) -> String {
    format!("{}/{}/{}", host_of(visit, name), name.namespace, name.name)
}

fn host_of<'n>(visit: Visit, name: &'n RegistryName) -> &'n str {
    name.host.as_deref().unwrap_or_else(|| visit.upstream.settings.terraform.default_host())
}
