//! PostgreSQL: all SQL, and the private cluster for those who bring no database.

pub mod archive;
mod audit;
#[cfg_attr(not(unix), path = "cluster/unsupported.rs")]
pub mod cluster;
mod connections;
mod events;
mod lock;
mod migrations;
mod shared_reads;
mod steps;
mod subjects;
mod tokens;
mod usages;
mod webhooks;

use serde::de::{DeserializeOwned, IntoDeserializer};
use sqlx::Connection;
use sqlx::migrate::MigrateError;
use sqlx::postgres::PgConnectOptions;

pub use audit::{Act, AuditEntry};
pub use events::{EventRow, EventSearch};
pub use lock::SubjectLock;
pub use steps::{NewStep, StepRow, Wanted};
pub use subjects::{Packed, Search, SubjectRow, VersionRow};
pub use tokens::{Credentials, NewToken, TokenInfo};
pub use usages::{NewUsage, UsageRow, UsageSearch};
pub use webhooks::Turn;

use self::connections::{Pool, connect};
use self::migrations::{migrate_to, storage_version};
use self::shared_reads::SharedReads;

pub type Result<T> = std::result::Result<T, sqlx::Error>;
pub type Digest = [u8; blake3::OUT_LEN];

pub struct Store {
    pool: Pool,
    /// Nearly every request reads these two.
    credentials: SharedReads<Option<Digest>, Credentials>,
    subjects: SharedReads<String, Option<SubjectRow>>,
    /// Every comparison asks whether its subject has consumers.
    are_used: SharedReads<String, bool>,
}

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it was last used by a newer schemagate (storage version {0}, and this one knows up to {latest}); upgrade this one", latest = storage_version())]
    Newer(i64),
    #[error("{0}")]
    Other(sqlx::Error),
}

impl From<MigrateError> for OpenError {
    fn from(error: MigrateError) -> Self {
        match error {
            MigrateError::VersionMissing(version) => Self::Newer(version),
            other => Self::Other(other.into()),
        }
    }
}

impl From<sqlx::Error> for OpenError {
    fn from(error: sqlx::Error) -> Self {
        Self::Other(error)
    }
}

impl Store {
    /// Connects and applies the migrations that the database lacks.
    pub async fn open(options: PgConnectOptions) -> std::result::Result<Self, OpenError> {
        // A pool would retry until it times out, and hide why it cannot connect.
        let mut connection = connect(&options).await?;
        migrate_to(storage_version(), &mut connection).await?;
        let pool = Pool::new(&options, &mut connection).await?;
        connection.close().await?;
        Ok(Self {
            pool,
            credentials: SharedReads::new(),
            subjects: SharedReads::new(),
            are_used: SharedReads::new(),
        })
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1").execute(&mut *self.pool.reader().await?).await.map(drop)
    }
}

/// An enum stored under the name that the API gives it.
fn keyword<T: DeserializeOwned>(text: &str) -> Result<T> {
    T::deserialize(text.into_deserializer())
        .map_err(|error: serde::de::value::Error| sqlx::Error::Decode(error.into()))
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| sqlx::Error::Decode(error.into()))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| sqlx::Error::Encode(error.into()))
}
