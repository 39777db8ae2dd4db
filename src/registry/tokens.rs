//! Telling who is asking, and managing the tokens by which that is known.

use chrono::{TimeDelta, Utc};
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

/// What a request says who it is from by.
#[derive(Clone, Copy)]
pub enum Secret<'s> {
    Token(&'s str),
    /// That of a browser's cookie. It cannot be sent as a token, nor a token as it.
    Session(&'s str),
}

impl Secret<'_> {
    fn hash(self) -> Digest {
        match self {
            Self::Token(secret) => blake3::hash(secret.as_bytes()).into(),
            Self::Session(secret) => blake3::derive_key("schemagate session", secret.as_bytes()),
        }
    }
}

fn random_secret() -> Result<blake3::Hash> {
    let mut random = [0; blake3::OUT_LEN];
    getrandom::fill(&mut random).map_err(Error::internal)?;
    Ok(random.into())
}

impl Registry {
    /// The same registry, as the holder of `secret` sees it.
    pub async fn authenticate(&self, secret: Option<Secret<'_>>) -> Result<Self> {
        let reads_all = self.settings.anonymous_read;
        let caller = match (self.store.credentials(secret.map(Secret::hash)).await?, secret) {
            (Credentials::NotNeeded, _) => Caller::local(),
            (Credentials::Valid(TokenInfo { id, name, scope, limits, .. }), _) => {
                Caller { identity: Identity::Token { id, name }, scope: Some(scope), limits, reads_all }
            }
            (Credentials::Unknown, None) => Caller::anonymous(reads_all),
            (Credentials::Unknown, Some(_)) => return Err(Denial::BadToken.into()),
        };
        Ok(self.for_caller(caller))
    }

    /// The secret of a new session, which ends with its token at the latest. There is none while no token is needed.
    pub async fn sign_in(&self, token: &str, length: TimeDelta) -> Result<Option<String>> {
        let signed_in = self.authenticate(Some(Secret::Token(token))).await?;
        let Identity::Token { id, .. } = signed_in.caller.identity else { return Ok(None) };
        let secret = random_secret()?.to_string();
        self.store.add_session(&Secret::Session(&secret).hash(), id, Utc::now() + length).await?;
        Ok(Some(secret))
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        Ok(self.store.remove_session(&Secret::Session(session).hash()).await?)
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
        self.store
            .add_token(&token, &Secret::Token(secret).hash(), true, &self.did("create-token", json!(token)))
            .await?;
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
        let secret = format!("{PREFIX}{}", random_secret()?);
        let added = self
            .store
            .add_token(&token, &Secret::Token(&secret).hash(), false, &self.did("create-token", json!(token)))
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
