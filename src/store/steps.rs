//! The stored reports of each release against its predecessor.

use foldhash::HashMap;

use super::{Digest, Result, Store};

/// Which findings of a step to fetch.
#[derive(Clone, Copy)]
pub enum Wanted<'w> {
    All,
    /// Those filed under these digests of entity names.
    Of(&'w [Digest]),
    /// Those of the entities whose findings have one of these texts, in any case.
    Mentioning(&'w [String]),
}

/// A report as JSON: its outline, and lists of findings.
#[derive(Default)]
pub struct StepRow {
    pub outline: String,
    pub findings: Vec<String>,
}

pub struct NewStep {
    pub key: Digest,
    pub engine: &'static str,
    pub sources: [Digest; 2],
    pub outline: String,
    /// The digest of an entity's name for each list of findings.
    pub entities: Vec<Digest>,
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
            Wanted::Mentioning(texts) => sqlx::query_as(
                "SELECT key, outline, ARRAY(
                     SELECT findings FROM step_findings, lower(findings) AS text
                     WHERE step = key AND EXISTS (SELECT FROM unnest($2::text[]) AS one WHERE strpos(text, lower(one)) > 0)
                 ) FROM steps WHERE key = ANY($1)",
            )
            .bind(keys)
            .bind(texts),
        };
        let rows: Vec<(Digest, String, Vec<String>)> =
            query.fetch_all(&mut *self.pool.reader().await?).await?;
        Ok(rows.into_iter().map(|(key, outline, findings)| (key, StepRow { outline, findings })).collect())
    }

    /// Nothing is stored if one of its sources was purged in the meantime.
    pub async fn add_step(&self, step: &NewStep) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query(
            "WITH step AS (
                 INSERT INTO steps (key, engine, sources, outline) SELECT $1, $2, $3, $4
                 WHERE $3 <@ ARRAY(SELECT digest FROM sources WHERE digest = ANY($3) FOR KEY SHARE)
                 ON CONFLICT DO NOTHING RETURNING key
             )
             INSERT INTO step_findings SELECT key, entity, findings FROM step, unnest($5::bytea[], $6::text[]) AS rows (entity, findings)",
        )
        .bind(step.key)
        .bind(step.engine)
        .bind(step.sources)
        .bind(&step.outline)
        .bind(&step.entities)
        .bind(&step.findings)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }

    /// Keeps another engine's steps for a week, since servers of two builds run side by side during an upgrade.
    pub async fn forget_steps_of_others(&self, engine: &str) -> Result<()> {
        let delete =
            sqlx::query("DELETE FROM steps WHERE engine <> $1 AND created_at < now() - interval '7 days'");
        let mut transaction = self.pool.begin().await?;
        delete.bind(engine).execute(&mut *transaction).await?;
        transaction.commit().await
    }
}
