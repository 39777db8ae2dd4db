//! PostgreSQL: all SQL, and the private cluster for those who bring no database.

pub mod cluster;
mod steps;

use std::time::Duration;

use serde::de::{DeserializeOwned, IntoDeserializer};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions, PgRow};
use sqlx::{Connection, PgConnection, PgExecutor, PgPool, Postgres, Row, Transaction};

pub use steps::{StepRow, Wanted};

use crate::formats::Format;
use crate::version::Scheme;

pub type Result<T> = std::result::Result<T, sqlx::Error>;
pub type Digest = [u8; blake3::OUT_LEN];

/// Long enough to ride out a busy pool, short enough to tell clients soon that the database is gone.
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(5);

pub struct SubjectRow {
    pub id: i64,
    pub name: String,
    pub format: Format,
    pub scheme: Scheme,
    pub scheme_is_set: bool,
    /// In no particular order.
    pub versions: Vec<VersionRow>,
}

#[derive(Clone, sqlx::FromRow)]
pub struct VersionRow {
    pub id: i64,
    pub subject_id: i64,
    pub label: String,
    pub digest: Digest,
    pub size: i64,
    pub provider: Option<String>,
    pub annotations: Option<Digest>,
    pub yanked: bool,
    pub published_at: String,
}

/// An upload, ready to be stored.
pub struct Packed {
    pub digest: Digest,
    pub size: usize,
    pub zstd: Vec<u8>,
}

impl Packed {
    pub fn new(bytes: &[u8]) -> std::io::Result<Self> {
        const ZSTD_LEVEL: i32 = 3;
        Ok(Self {
            digest: blake3::hash(bytes).into(),
            size: bytes.len(),
            zstd: zstd::bulk::compress(bytes, ZSTD_LEVEL)?,
        })
    }
}

pub struct Store {
    pool: PgPool,
}

impl Store {
    /// Connects and applies the migrations that the database lacks.
    pub async fn open(options: PgConnectOptions) -> Result<Self> {
        // A pool would retry until it times out, and hide why it cannot connect.
        let mut connection = PgConnection::connect_with(&options).await?;
        sqlx::migrate!().run(&mut connection).await?;
        connection.close().await?;
        Ok(Self { pool: PgPoolOptions::new().acquire_timeout(ACQUIRE_TIMEOUT).connect_lazy_with(options) })
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1").execute(&self.pool).await.map(drop)
    }

    pub async fn subject(&self, name: &str) -> Result<Option<SubjectRow>> {
        let rows =
            sqlx::query("SELECT * FROM subjects WHERE name = $1").bind(name).fetch_all(&self.pool).await?;
        Ok(with_versions(rows, &self.pool).await?.pop())
    }

    /// Subjects by name, starting behind `after`, whose names contain `search`.
    pub async fn subjects(
        &self,
        search: &str,
        format: Option<Format>,
        after: &str,
        limit: usize,
    ) -> Result<Vec<SubjectRow>> {
        let rows = sqlx::query(
            "SELECT * FROM subjects
             WHERE name > $1 AND strpos(name, $2) > 0 AND ($3::text IS NULL OR format = $3)
             ORDER BY name LIMIT $4",
        )
        .bind(after)
        .bind(search)
        .bind(format.map(|format| format.to_string()))
        .bind(limit as i64)
        .fetch_all(&self.pool)
        .await?;
        with_versions(rows, &self.pool).await
    }

    /// The stored bytes, compressed.
    pub async fn source(&self, digest: &Digest) -> Result<Vec<u8>> {
        source(digest, &self.pool).await
    }

    pub async fn set_yanked(&self, version: &VersionRow, yanked: bool) -> Result<()> {
        let update =
            sqlx::query("UPDATE versions SET yanked = $2 WHERE id = $1").bind(version.id).bind(yanked);
        update.execute(&self.pool).await.map(drop)
    }

    /// Shuts out other writers of this subject, on any server, until the lock is committed or dropped.
    ///
    /// A subject that does not exist is created with `format` and `scheme`, and vanishes again without a commit.
    pub async fn lock(
        &self,
        name: &str,
        format: Format,
        scheme: Scheme,
    ) -> Result<(SubjectLock, SubjectRow)> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query(
            "INSERT INTO subjects (name, format, scheme) VALUES ($1, $2, $3) ON CONFLICT (name) DO NOTHING",
        )
        .bind(name)
        .bind(format.to_string())
        .bind(scheme.to_string())
        .execute(&mut *transaction)
        .await?;
        let rows = sqlx::query("SELECT * FROM subjects WHERE name = $1 FOR UPDATE")
            .bind(name)
            .fetch_all(&mut *transaction)
            .await?;
        let subject = with_versions(rows, &mut *transaction).await?.pop().ok_or(sqlx::Error::RowNotFound)?;
        Ok((SubjectLock { transaction, subject_id: subject.id }, subject))
    }
}

pub struct SubjectLock {
    transaction: Transaction<'static, Postgres>,
    subject_id: i64,
}

impl SubjectLock {
    pub async fn set_scheme(&mut self, scheme: Scheme, is_set: bool) -> Result<()> {
        sqlx::query("UPDATE subjects SET scheme = $2, scheme_is_set = $3 WHERE id = $1")
            .bind(self.subject_id)
            .bind(scheme.to_string())
            .bind(is_set)
            .execute(&mut *self.transaction)
            .await
            .map(drop)
    }

    pub async fn add_version(
        &mut self,
        label: &str,
        source: &Packed,
        provider: Option<&str>,
    ) -> Result<VersionRow> {
        self.add_source(source).await?;
        sqlx::query("INSERT INTO versions (subject_id, label, digest, provider) VALUES ($1, $2, $3, $4)")
            .bind(self.subject_id)
            .bind(label)
            .bind(source.digest)
            .bind(provider)
            .execute(&mut *self.transaction)
            .await?;
        let versions = versions(&[self.subject_id], &mut *self.transaction).await?;
        versions.into_iter().find(|version| version.label == label).ok_or(sqlx::Error::RowNotFound)
    }

    pub async fn source(&mut self, digest: &Digest) -> Result<Vec<u8>> {
        source(digest, &mut *self.transaction).await
    }

    pub async fn set_annotations(
        &mut self,
        version: &VersionRow,
        annotations: Option<&Packed>,
    ) -> Result<()> {
        if let Some(annotations) = annotations {
            self.add_source(annotations).await?;
        }
        sqlx::query("UPDATE versions SET annotations = $2 WHERE id = $1")
            .bind(version.id)
            .bind(annotations.map(|annotations| annotations.digest))
            .execute(&mut *self.transaction)
            .await
            .map(drop)
    }

    async fn add_source(&mut self, source: &Packed) -> Result<()> {
        sqlx::query(
            "INSERT INTO sources (digest, size, zstd) VALUES ($1, $2, $3) ON CONFLICT (digest) DO NOTHING",
        )
        .bind(source.digest)
        .bind(source.size as i64)
        .bind(&source.zstd)
        .execute(&mut *self.transaction)
        .await
        .map(drop)
    }

    pub async fn commit(self) -> Result<()> {
        self.transaction.commit().await
    }
}

async fn source(digest: &Digest, executor: impl PgExecutor<'_>) -> Result<Vec<u8>> {
    sqlx::query_scalar("SELECT zstd FROM sources WHERE digest = $1").bind(digest).fetch_one(executor).await
}

async fn with_versions(rows: Vec<PgRow>, executor: impl PgExecutor<'_>) -> Result<Vec<SubjectRow>> {
    let subject = |row: &PgRow| {
        Ok(SubjectRow {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            format: keyword(row, "format")?,
            scheme: keyword(row, "scheme")?,
            scheme_is_set: row.try_get("scheme_is_set")?,
            versions: Vec::new(),
        })
    };
    let mut subjects = rows.iter().map(subject).collect::<Result<Vec<_>>>()?;
    let ids: Vec<i64> = subjects.iter().map(|subject| subject.id).collect();
    let mut versions = versions(&ids, executor).await?;
    for subject in &mut subjects {
        subject.versions = versions.extract_if(.., |version| version.subject_id == subject.id).collect();
    }
    Ok(subjects)
}

async fn versions(subject_ids: &[i64], executor: impl PgExecutor<'_>) -> Result<Vec<VersionRow>> {
    sqlx::query_as(
        r#"SELECT id, subject_id, label, digest, size, provider, annotations, yanked,
                  to_char(published_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') AS published_at
           FROM versions JOIN sources USING (digest)
           WHERE subject_id = ANY($1)"#,
    )
    .bind(subject_ids)
    .fetch_all(executor)
    .await
}

/// An enum stored under the name that the API gives it.
fn keyword<T: DeserializeOwned>(row: &PgRow, column: &str) -> Result<T> {
    T::deserialize(row.try_get::<&str, _>(column)?.into_deserializer())
        .map_err(|error: serde::de::value::Error| sqlx::Error::Decode(error.into()))
}
