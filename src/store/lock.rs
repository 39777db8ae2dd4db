//! Every write to a subject: under its lock, and committed only together with a line in the audit trail.

use std::time::Duration;

use schemagate_engine::consumers::Footprint;
use schemagate_engine::formats::Format;
use schemagate_engine::policy::Policy;
use schemagate_engine::report::Waiver;
use schemagate_engine::version::Scheme;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{Postgres, Transaction};

use super::{Act, Digest, Packed, Result, Store, SubjectRow, VersionRow, subjects, to_json};

pub struct SubjectLock {
    transaction: Transaction<'static, Postgres>,
    id: i64,
    name: String,
}

impl Store {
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
            "INSERT INTO subjects (name, format, scheme) VALUES ($1, $2, $3)
             ON CONFLICT (name) DO UPDATE SET revision = subjects.revision + 1",
        )
        .bind(name)
        .bind(format.to_string())
        .bind(scheme.to_string())
        .execute(&mut *transaction)
        .await?;
        let subject = subjects::subject(name, &mut *transaction).await?.ok_or(sqlx::Error::RowNotFound)?;
        Ok((SubjectLock { transaction, id: subject.id, name: name.to_owned() }, subject))
    }
}

impl SubjectLock {
    pub async fn commit(mut self, act: &Act) -> Result<()> {
        act.record(Some(&self.name), &mut self.transaction).await?;
        self.transaction.commit().await
    }

    pub async fn set_scheme(&mut self, scheme: Scheme, is_set: bool) -> Result<()> {
        let update = sqlx::query("UPDATE subjects SET scheme = $2, scheme_is_set = $3 WHERE id = $1");
        self.run(update.bind(self.id).bind(scheme.to_string()).bind(is_set)).await
    }

    pub async fn set_policy(&mut self, policy: Option<&Policy>) -> Result<()> {
        let update = sqlx::query("UPDATE subjects SET policy = $2 WHERE id = $1");
        self.run(update.bind(self.id).bind(policy.map(to_json).transpose()?)).await
    }

    pub async fn add_version(
        &mut self,
        label: &str,
        source: &Packed,
        provider: Option<&str>,
    ) -> Result<VersionRow> {
        self.add_source(source).await?;
        sqlx::query_as(
            "INSERT INTO versions (subject_id, label, digest, provider) VALUES ($1, $2, $3, $4)
             RETURNING id AS version_id, label, digest, provider, annotations, yanked, published_at, $5::bigint AS size",
        )
        .bind(self.id)
        .bind(label)
        .bind(source.digest)
        .bind(provider)
        .bind(source.size as i64)
        .fetch_one(&mut *self.transaction)
        .await
    }

    /// Its event is due after `delay`, or once it has annotations.
    pub async fn queue_event(&mut self, version: &VersionRow, delay: Duration) -> Result<()> {
        let insert = sqlx::query("INSERT INTO unannounced VALUES ($1, now() + make_interval(secs => $2))");
        self.run(insert.bind(version.id).bind(delay.as_secs_f64())).await
    }

    pub async fn set_yanked(&mut self, version: &VersionRow, yanked: bool) -> Result<()> {
        self.run(sqlx::query("UPDATE versions SET yanked = $2 WHERE id = $1").bind(version.id).bind(yanked))
            .await
    }

    /// Deletes a version with all that only it held, and what was worked out from it.
    pub async fn purge(&mut self, version: &VersionRow) -> Result<()> {
        let held: Vec<Digest> = version.annotations.into_iter().chain([version.digest]).collect();
        self.run(sqlx::query("INSERT INTO purged_labels VALUES ($1, $2)").bind(self.id).bind(&version.label))
            .await?;
        self.forget_event(version).await?;
        self.forget_footprints(version).await?;
        self.run(sqlx::query("DELETE FROM versions WHERE id = $1").bind(version.id)).await?;
        self.run(sqlx::query("DELETE FROM steps WHERE $1 = ANY(sources)").bind(version.digest)).await?;
        let orphans = "DELETE FROM sources s WHERE digest = ANY($1)
                       AND NOT EXISTS (SELECT FROM versions v WHERE v.digest = s.digest OR v.annotations = s.digest)";
        self.run(sqlx::query(orphans).bind(held)).await
    }

    async fn forget_event(&mut self, version: &VersionRow) -> Result<()> {
        // The first waits for a server that is announcing it, so that the second sees that event.
        self.run(sqlx::query("DELETE FROM unannounced WHERE version_id = $1").bind(version.id)).await?;
        let empty = sqlx::query("UPDATE events SET version_id = NULL, release = NULL WHERE version_id = $1");
        self.run(empty.bind(version.id)).await
    }

    /// They name its paths. Its consumers stay on record, as ones that may use anything.
    async fn forget_footprints(&mut self, version: &VersionRow) -> Result<()> {
        let unknown = to_json(&Footprint { entities: Vec::new(), is_incomplete: true })?;
        let digest: Digest = blake3::hash(unknown.as_bytes()).into();
        let update =
            sqlx::query("UPDATE usages SET footprint = $3, digest = $4 WHERE subject = $1 AND version = $2");
        self.run(update.bind(self.name.clone()).bind(&version.label).bind(unknown).bind(digest)).await
    }

    pub async fn purged_labels(&mut self) -> Result<Vec<String>> {
        sqlx::query_scalar("SELECT label FROM purged_labels WHERE subject_id = $1")
            .bind(self.id)
            .fetch_all(&mut *self.transaction)
            .await
    }

    pub async fn source(&mut self, digest: &Digest) -> Result<Vec<u8>> {
        subjects::source(digest, &mut *self.transaction).await
    }

    pub async fn set_annotations(
        &mut self,
        version: &VersionRow,
        annotations: Option<&Packed>,
    ) -> Result<()> {
        if let Some(annotations) = annotations {
            self.add_source(annotations).await?;
        }
        self.run(sqlx::query("UPDATE unannounced SET due_at = now() WHERE version_id = $1").bind(version.id))
            .await?;
        let update = sqlx::query("UPDATE versions SET annotations = $2 WHERE id = $1");
        self.run(update.bind(version.id).bind(annotations.map(|annotations| annotations.digest))).await
    }

    /// The id of the waiver, or of an equal one.
    pub async fn add_waiver(&mut self, waiver: &Waiver) -> Result<i64> {
        sqlx::query_scalar(
            "WITH equal AS (SELECT id FROM waivers WHERE subject_id = $1 AND waiver = $2),
                  added AS (INSERT INTO waivers (subject_id, waiver) SELECT $1, $2 WHERE NOT EXISTS (TABLE equal) RETURNING id)
             TABLE equal UNION ALL TABLE added",
        )
        .bind(self.id)
        .bind(to_json(waiver)?)
        .fetch_one(&mut *self.transaction)
        .await
    }

    /// Whether there was one.
    pub async fn remove_waiver(&mut self, id: i64) -> Result<bool> {
        let delete =
            sqlx::query("DELETE FROM waivers WHERE subject_id = $1 AND id = $2").bind(self.id).bind(id);
        Ok(delete.execute(&mut *self.transaction).await?.rows_affected() > 0)
    }

    async fn add_source(&mut self, source: &Packed) -> Result<()> {
        // The update locks a row that is there, so that no purge takes it away before this commits.
        let insert = sqlx::query(
            "INSERT INTO sources (digest, size, zstd) VALUES ($1, $2, $3) ON CONFLICT (digest) DO UPDATE SET size = $2",
        );
        self.run(insert.bind(source.digest).bind(source.size as i64).bind(&source.zstd)).await
    }

    async fn run(&mut self, query: Query<'_, Postgres, PgArguments>) -> Result<()> {
        query.execute(&mut *self.transaction).await.map(drop)
    }
}
