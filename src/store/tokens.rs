//! Tokens, of which only a hash is kept.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::postgres::PgRow;
use utoipa::ToSchema;

use super::{Act, Digest, Result, Store, keyword};
use crate::access::Scope;

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(example = json!({"name": "release-job", "scope": "write", "limits": ["demo"], "expires_at": "2030-01-01T00:00:00Z"}))]
pub struct NewToken {
    pub name: String,
    pub scope: Scope,
    /// The namespaces and subjects that it reaches. With none, it reaches all.
    #[serde(default)]
    pub limits: Vec<String>,
    #[serde(default)]
    pub expires_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct TokenInfo {
    pub id: i64,
    pub name: String,
    pub scope: Scope,
    pub limits: Vec<String>,
    pub created_at: DateTime<Utc>,
    #[schema(required)]
    pub expires_at: Option<DateTime<Utc>>,
    #[schema(required)]
    pub revoked_at: Option<DateTime<Utc>>,
}

#[derive(Clone)]
pub enum Credentials {
    /// No token has ever existed.
    NotNeeded,
    Unknown,
    Valid(TokenInfo),
}

impl Store {
    /// Asked on every request, so that a revocation holds on all servers at once. `hash` is a token's or a session's.
    pub async fn credentials(&self, hash: Option<Digest>) -> Result<Credentials> {
        self.credentials.get(&hash, self.read_credentials(hash)).await
    }

    async fn read_credentials(&self, hash: Option<Digest>) -> Result<Credentials> {
        let row = sqlx::query(
            "SELECT any_token, t.* FROM (SELECT EXISTS (SELECT FROM tokens) AS any_token) a
             LEFT JOIN tokens t ON (hash = $1 OR id = (SELECT token_id FROM sessions WHERE hash = $1 AND expires_at > now()))
                               AND revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now())",
        );
        let row = row.bind(hash).fetch_one(&mut *self.pool.reader().await?).await?;
        Ok(match (row.try_get("any_token")?, row.try_get::<Option<i64>, _>("id")?) {
            (false, _) => Credentials::NotNeeded,
            (true, None) => Credentials::Unknown,
            (true, Some(_)) => Credentials::Valid(info(&row)?),
        })
    }

    pub async fn add_session(&self, hash: &Digest, token_id: i64, expires_at: DateTime<Utc>) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        let insert = sqlx::query(
            "WITH ended AS (DELETE FROM sessions WHERE expires_at < now()) INSERT INTO sessions VALUES ($1, $2, $3)",
        );
        insert.bind(hash).bind(token_id).bind(expires_at).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn remove_session(&self, hash: &Digest) -> Result<()> {
        let mut transaction = self.pool.begin().await?;
        sqlx::query("DELETE FROM sessions WHERE hash = $1").bind(hash).execute(&mut *transaction).await?;
        transaction.commit().await
    }

    pub async fn tokens(&self) -> Result<Vec<TokenInfo>> {
        sqlx::query("SELECT * FROM tokens ORDER BY id")
            .fetch_all(&mut *self.pool.reader().await?)
            .await?
            .iter()
            .map(info)
            .collect()
    }

    /// The result is none if this secret is known. With `replaces`, the other tokens of that name are revoked.
    pub async fn add_token(
        &self,
        token: &NewToken,
        hash: &Digest,
        replaces: bool,
        act: &Act,
    ) -> Result<Option<TokenInfo>> {
        let mut transaction = self.pool.begin().await?;
        let insert = sqlx::query(
            "INSERT INTO tokens (name, hash, scope, limits, expires_at) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (hash) DO NOTHING RETURNING *",
        );
        let insert = insert
            .bind(&token.name)
            .bind(hash)
            .bind(token.scope.to_string())
            .bind(&token.limits)
            .bind(token.expires_at);
        let Some(row) = insert.fetch_optional(&mut *transaction).await? else { return Ok(None) };
        let revoke = sqlx::query(
            "UPDATE tokens SET revoked_at = now() WHERE $1 AND name = $2 AND hash <> $3 AND revoked_at IS NULL",
        );
        revoke.bind(replaces).bind(&token.name).bind(hash).execute(&mut *transaction).await?;
        act.record(None, &mut transaction).await?;
        transaction.commit().await?;
        info(&row).map(Some)
    }

    pub async fn revoke_token(&self, id: i64, act: &Act) -> Result<Option<TokenInfo>> {
        let mut transaction = self.pool.begin().await?;
        let revoke = sqlx::query(
            "UPDATE tokens SET revoked_at = coalesce(revoked_at, now()) WHERE id = $1 RETURNING *",
        );
        let Some(row) = revoke.bind(id).fetch_optional(&mut *transaction).await? else { return Ok(None) };
        act.record(None, &mut transaction).await?;
        transaction.commit().await?;
        info(&row).map(Some)
    }
}

fn info(row: &PgRow) -> Result<TokenInfo> {
    Ok(TokenInfo {
        id: row.try_get("id")?,
        name: row.try_get("name")?,
        scope: keyword(row.try_get("scope")?)?,
        limits: row.try_get("limits")?,
        created_at: row.try_get("created_at")?,
        expires_at: row.try_get("expires_at")?,
        revoked_at: row.try_get("revoked_at")?,
    })
}
