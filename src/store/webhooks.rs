//! How far each webhook has got among the events. Any server that is told its URL may send the next.

use std::time::Duration;

use super::{Digest, Result, Store};

/// The right to send a webhook its next event.
pub struct Turn {
    pub delivered: i64,
    pub failures: i32,
}

impl Store {
    /// A new one starts behind the events that there are.
    pub async fn add_webhook(&self, url_hash: &Digest) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO webhooks (url_hash, delivered) SELECT $1, coalesce(max(id), 0) FROM events ON CONFLICT DO NOTHING",
        );
        insert.bind(url_hash).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    /// There is none while nothing is due, or another server has it. One that is not ended runs out after `lease`.
    pub async fn take_turn(&self, url_hash: &Digest, lease: Duration) -> Result<Option<Turn>> {
        let mut transaction = self.pool.begin().await?;
        let update = sqlx::query_as(
            "UPDATE webhooks SET due_at = now() + make_interval(secs => $2)
             WHERE url_hash = $1 AND due_at <= now() AND EXISTS (SELECT FROM events WHERE id > delivered AND release IS NOT NULL)
             RETURNING delivered, failures",
        );
        let row = update.bind(url_hash).bind(lease.as_secs_f64()).fetch_optional(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(row.map(|(delivered, failures)| Turn { delivered, failures }))
    }

    /// Records what came of a turn, unless a later one has got further. The next is due after `pause`.
    pub async fn end_turn(&self, url_hash: &Digest, outcome: &Turn, pause: Duration) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query(
            "UPDATE webhooks SET delivered = $2, failures = $3, due_at = now() + make_interval(secs => $4)
             WHERE url_hash = $1 AND delivered <= $2",
        )
        .bind(url_hash)
        .bind(outcome.delivered)
        .bind(outcome.failures)
        .bind(pause.as_secs_f64())
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await
    }
}
