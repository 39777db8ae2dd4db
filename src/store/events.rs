//! The log of releases, and the queue of those that are yet to enter it.

use chrono::{DateTime, Utc};

use super::{Result, Store};

pub struct EventRow {
    pub id: i64,
    pub at: DateTime<Utc>,
    /// As JSON.
    pub release: String,
}

pub struct EventSearch<'s> {
    pub subject: Option<&'s str>,
    /// The id to start behind.
    pub after: i64,
    pub limit: usize,
    pub newest_first: bool,
}

impl Store {
    /// The subject and the id of each version whose event is due, oldest first.
    pub async fn unannounced(&self, limit: usize) -> Result<Vec<(String, i64)>> {
        let query = sqlx::query_as(
            "SELECT s.name, v.id FROM unannounced JOIN versions v ON v.id = version_id JOIN subjects s ON s.id = subject_id
             WHERE due_at <= now() ORDER BY v.id LIMIT $1",
        );
        query.bind(limit as i64).fetch_all(&mut *self.pool.reader().await?).await
    }

    /// Nothing is added if another server was quicker, or the version was purged.
    pub async fn announce(&self, subject: &str, version_id: i64, release: &str) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        // Whoever has seen an id can then be sure that no lower one is still to commit.
        sqlx::query("SELECT pg_advisory_xact_lock(hashtext('schemagate events'))")
            .execute(&mut *transaction)
            .await?;
        sqlx::query(
            "WITH due AS (DELETE FROM unannounced WHERE version_id = $1 RETURNING version_id)
             INSERT INTO events (at, subject, version_id, release) SELECT clock_timestamp(), $2, version_id, $3 FROM due",
        )
        .bind(version_id)
        .bind(subject)
        .bind(release)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }

    /// Within these namespaces and subjects, if any are given.
    pub async fn events(&self, search: &EventSearch<'_>, within: &[String]) -> Result<Vec<EventRow>> {
        macro_rules! ordered {
            ($order:literal) => {
                concat!(
                    "SELECT id, at, release FROM events
                     WHERE id > $1 AND release IS NOT NULL AND ($2::text IS NULL OR subject = $2)
                       AND (cardinality($3::text[]) = 0 OR $3 && ARRAY[subject, split_part(subject, '/', 1)])
                     ORDER BY ",
                    $order,
                    " LIMIT $4"
                )
            };
        }
        let query = sqlx::query_as(if search.newest_first { ordered!("id DESC") } else { ordered!("id") });
        let query = query.bind(search.after).bind(search.subject).bind(within).bind(search.limit as i64);
        let rows = query.fetch_all(&mut *self.pool.reader().await?).await?;
        Ok(rows.into_iter().map(|(id, at, release)| EventRow { id, at, release }).collect())
    }
}
