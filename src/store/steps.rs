//! The stored reports of each release against its predecessor.

use foldhash::HashMap;

use super::{Digest, Result, Store};

/// Which findings of a step to fetch.
#[derive(Clone, Copy)]
pub enum Wanted<'w> {
    All,
    /// Those filed under these digests of entity names.
    Of(&'w [Digest]),
}

/// A report as JSON: its outline, and lists of findings.
#[derive(Default)]
pub struct StepRow {
    pub outline: String,
    pub findings: Vec<String>,
}

impl Store {
    /// One query, so that a step is never seen without its findings.
    pub async fn steps(&self, keys: &[Digest], wanted: Wanted<'_>) -> Result<HashMap<Digest, StepRow>> {
        let query = match wanted {
            Wanted::All => sqlx::query_as(
                "SELECT key, outline, ARRAY(SELECT findings FROM step_findings WHERE step = key) FROM steps WHERE key = ANY($1)",
            )
            .bind(keys),
            Wanted::Of(entities) => sqlx::query_as(
                "SELECT key, outline, ARRAY(SELECT findings FROM step_findings WHERE step = key AND entity = ANY($2))
                 FROM steps WHERE key = ANY($1)",
            )
            .bind(keys)
            .bind(entities),
        };
        let rows: Vec<(Digest, String, Vec<String>)> = query.fetch_all(&self.pool).await?;
        Ok(rows.into_iter().map(|(key, outline, findings)| (key, StepRow { outline, findings })).collect())
    }

    pub async fn add_step(
        &self,
        key: &Digest,
        engine: &str,
        outline: &str,
        entities: &[Digest],
        findings: &[String],
    ) -> Result<()> {
        sqlx::query(
            "WITH step AS (INSERT INTO steps (key, engine, outline) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING key)
             INSERT INTO step_findings SELECT key, entity, findings FROM step, unnest($4::bytea[], $5::text[]) AS rows (entity, findings)",
        )
        .bind(key)
        .bind(engine)
        .bind(outline)
        .bind(entities)
        .bind(findings)
        .execute(&self.pool)
        .await
        .map(drop)
    }

    /// Keeps another engine's steps for a week, since servers of two builds run side by side during an upgrade.
    pub async fn forget_steps_of_others(&self, engine: &str) -> Result<()> {
        let delete =
            sqlx::query("DELETE FROM steps WHERE engine <> $1 AND created_at < now() - interval '7 days'");
        delete.bind(engine).execute(&self.pool).await.map(drop)
    }
}
