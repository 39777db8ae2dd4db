//! What each consumer uses.

use chrono::{DateTime, Utc};
use sqlx::postgres::PgRow;
use sqlx::{FromRow, Row};

use super::{Act, Digest, Result, Store};

pub struct UsageRow {
    pub subject: String,
    pub consumer: String,
    pub version: String,
    pub digest: Digest,
    pub pushed_at: DateTime<Utc>,
}

impl FromRow<'_, PgRow> for UsageRow {
    fn from_row(row: &PgRow) -> Result<Self> {
        Ok(Self {
            subject: row.try_get("subject")?,
            consumer: row.try_get("consumer")?,
            version: row.try_get("version")?,
            digest: row.try_get("digest")?,
            pushed_at: row.try_get("pushed_at")?,
        })
    }
}

pub struct NewUsage {
    pub subject: String,
    pub version: String,
    /// As JSON.
    pub footprint: String,
}

#[derive(Default)]
pub struct UsageSearch<'s> {
    pub subject: Option<&'s str>,
    pub consumer: Option<&'s str>,
    /// The subject, consumer and version to start behind.
    pub after: [&'s str; 3],
    pub limit: Option<usize>,
}

impl Store {
    pub async fn has_consumers(&self, subject: &str) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT FROM usages WHERE subject = $1)").bind(subject);
        self.are_used
            .get(&subject.to_owned(), async { query.fetch_one(&mut *self.pool.reader().await?).await })
            .await
    }

    /// In the order of `after`. If namespaces and names are given, both the subject and the consumer are `within` them.
    pub async fn usages(&self, search: &UsageSearch<'_>, within: &[String]) -> Result<Vec<UsageRow>> {
        let [subject, consumer, version] = search.after;
        sqlx::query_as(
            "SELECT subject, consumer, version, digest, pushed_at FROM usages
             WHERE ($1::text IS NULL OR subject = $1) AND ($2::text IS NULL OR consumer = $2)
               AND (subject, consumer, version) > ($3, $4, $5)
               AND (cardinality($6::text[]) = 0 OR $6 && ARRAY[subject, split_part(subject, '/', 1)]
                                               AND $6 && ARRAY[consumer, split_part(consumer, '/', 1)])
             ORDER BY subject, consumer, version LIMIT $7",
        )
        .bind(search.subject)
        .bind(search.consumer)
        .bind(subject)
        .bind(consumer)
        .bind(version)
        .bind(within)
        .bind(search.limit.map(|limit| limit as i64))
        // A plan that is kept would have to suit every search, and could use no index.
        .persistent(false)
        .fetch_all(&mut *self.pool.reader().await?)
        .await
    }

    /// As JSON. One that was replaced in the meantime is missing.
    pub async fn footprints(&self, digests: &[Digest]) -> Result<Vec<(Digest, String)>> {
        let query = sqlx::query_as(
            "SELECT wanted, footprint FROM unnest($1::bytea[]) AS wanted,
                 LATERAL (SELECT footprint FROM usages WHERE digest = wanted LIMIT 1) AS first",
        );
        query.bind(digests).fetch_all(&mut *self.pool.reader().await?).await
    }

    /// Puts these in place of all that is on record of a consumer, and says whether there was anything.
    pub async fn replace_usages(&self, consumer: &str, usages: &[NewUsage], act: &Act) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtext('schemagate consumer'), hashtext($1))");
        lock.bind(consumer).execute(&mut *transaction).await?;
        let delete = sqlx::query("DELETE FROM usages WHERE consumer = $1").bind(consumer);
        let was_there = delete.execute(&mut *transaction).await?.rows_affected() > 0;
        for NewUsage { subject, version, footprint } in usages {
            sqlx::query(
                "INSERT INTO usages (subject, consumer, version, digest, footprint) VALUES ($1, $2, $3, $4, $5)",
            )
            .bind(subject)
            .bind(consumer)
            .bind(version)
            .bind(blake3::hash(footprint.as_bytes()).as_bytes())
            .bind(footprint)
            .execute(&mut *transaction)
            .await?;
        }
        if was_there || !usages.is_empty() {
            act.record(None, &mut transaction).await?;
        }
        transaction.commit().await?;
        Ok(was_there)
    }
}
