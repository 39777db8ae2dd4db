//! Telling who is asking, and managing the tokens by which that is known.

use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;

use super::{Error, Registry, Result, SubjectName};
use crate::access::{Caller, Denial, Identity, Scope};
use crate::store::{AuditEntry, Credentials, Digest, NewToken, TokenInfo};

/// Lets secret scanners recognise a token.
const PREFIX: &str = "sgt_";
/// The token that the operator gives at start.
const BOOTSTRAP: &str = "bootstrap";
const SHORTEST_SECRET: usize = 24;
const LONGEST_NAME: usize = 100;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct IssuedToken {
    /// Shown this once. Only its hash is kept.
    pub secret: String,
    pub token: TokenInfo,
}

fn hash(secret: &str) -> Digest {
    blake3::hash(secret.as_bytes()).into()
}

impl Registry {
    /// The same registry, as the holder of `secret` sees it.
    pub async fn authenticate(&self, secret: Option<&str>) -> Result<Self> {
        let caller = match (self.store.credentials(secret.map(hash)).await?, secret) {
            (Credentials::NotNeeded, _) => Caller::local(),
            (Credentials::Valid(TokenInfo { id, name, scope, limits, .. }), _) => {
                Caller { identity: Identity::Token { id, name }, scope: Some(scope), limits }
            }
            (Credentials::Unknown, None) => Caller::anonymous(self.settings.anonymous_read),
            (Credentials::Unknown, Some(_)) => return Err(Denial::BadToken.into()),
        };
        Ok(self.for_caller(caller))
    }

    /// Makes `secret` an admin token, in place of the one that was given before. One that was revoked stays so.
    pub async fn bootstrap(&self, secret: &str) -> Result<()> {
        if secret.len() < SHORTEST_SECRET
            || !secret.chars().all(|c| c.is_ascii_alphanumeric() || "-._~+/=".contains(c))
        {
            return Err(Error::InvalidToken(format!(
                "the admin token needs at least {SHORTEST_SECRET} letters, digits or base64 signs"
            )));
        }
        let token = NewToken {
            name: BOOTSTRAP.to_owned(),
            scope: Scope::Admin,
            limits: Vec::new(),
            expires_at: None,
        };
        self.store.add_token(&token, &hash(secret), true, &self.did("create-token", json!(token))).await?;
        Ok(())
    }

    pub async fn create_token(&self, mut token: NewToken) -> Result<IssuedToken> {
        self.caller.require_everywhere()?;
        let invalid = |cause: &str| Error::InvalidToken(cause.to_owned());
        if token.name.is_empty()
            || token.name.len() > LONGEST_NAME
            || token.name.contains(char::is_control)
            || token.name == BOOTSTRAP
        {
            return Err(invalid("a token's name is up to 100 bytes of text, other than `bootstrap`"));
        }
        for limit in &mut token.limits {
            let (namespace, name) = limit.split_once('/').unwrap_or((limit, "any"));
            SubjectName::new(namespace, name).map_err(Error::InvalidToken)?;
            limit.make_ascii_lowercase();
        }
        if self.caller.identity == Identity::Local
            && (token.scope != Scope::Admin || !token.limits.is_empty())
        {
            return Err(invalid(
                "the first token turns authentication on, so it must be an admin's with no limits",
            ));
        }
        let mut random = [0; 32];
        getrandom::fill(&mut random).map_err(Error::internal)?;
        let secret = format!("{PREFIX}{}", blake3::Hash::from_bytes(random));
        let added = self
            .store
            .add_token(&token, &hash(&secret), false, &self.did("create-token", json!(token)))
            .await?;
        Ok(IssuedToken {
            secret,
            token: added.ok_or_else(|| Error::internal("a random secret was drawn twice"))?,
        })
    }

    pub async fn tokens(&self) -> Result<Vec<TokenInfo>> {
        self.caller.require_everywhere()?;
        Ok(self.store.tokens().await?)
    }

    pub async fn revoke_token(&self, id: i64) -> Result<TokenInfo> {
        self.caller.require_everywhere()?;
        self.store
            .revoke_token(id, &self.did("revoke-token", json!({"id": id})))
            .await?
            .ok_or(Error::UnknownToken(id))
    }

    /// Newest first, below the id `before`.
    pub async fn audit(
        &self,
        subject: Option<&SubjectName>,
        before: i64,
        limit: usize,
    ) -> Result<Vec<AuditEntry>> {
        match subject {
            Some(subject) => self.caller.require_on(subject.as_str(), Scope::Admin)?,
            None => self.caller.require_everywhere()?,
        }
        Ok(self.store.audit(subject.map(SubjectName::as_str), before, limit).await?)
    }
}
