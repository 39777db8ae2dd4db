//! Who is asking, and what they may do.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Each includes `read`, and `admin` includes all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// Read, compare, and check files and candidates
    Read,
    /// Also publish and yank
    Write,
    /// Also policies, waivers, annotations and purging; and with no limits, tokens and the audit trail
    Admin,
    /// Read, and record what a consumer uses
    Usage,
}

impl Scope {
    /// A publisher may not record usage, by which it could let its own breaks through a gate.
    fn includes(self, other: Self) -> bool {
        self == other || self == Self::Admin || other == Self::Read
    }
}

schemagate_engine::display_as_serialized!(Scope);

#[derive(Clone, Debug)]
pub struct Caller {
    pub identity: Identity,
    /// With none, it may do nothing.
    pub scope: Option<Scope>,
    /// Namespaces and subjects. With none listed, it reaches all.
    pub limits: Vec<String>,
    /// Anyone may read everything, so its limits hold only for what goes beyond reading.
    pub reads_all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Anyone, on a server that has never had a token.
    Local,
    Anonymous,
    Token {
        id: i64,
        name: String,
    },
}

#[derive(Debug, thiserror::Error)]
pub enum Denial {
    #[error("this needs a token, sent as `Authorization: Bearer …`")]
    NoToken,
    #[error("the token is unknown, expired or revoked")]
    BadToken,
    #[error("this needs a token with the scope `{0}`")]
    WeakToken(Scope),
    #[error("the token does not reach {0}")]
    OutOfReach(String),
}

impl Caller {
    pub fn local() -> Self {
        Self { identity: Identity::Local, scope: Some(Scope::Admin), limits: Vec::new(), reads_all: true }
    }

    pub fn anonymous(may_read: bool) -> Self {
        Self {
            identity: Identity::Anonymous,
            scope: may_read.then_some(Scope::Read),
            limits: Vec::new(),
            reads_all: may_read,
        }
    }

    /// As the audit trail has it.
    pub fn name(&self) -> String {
        match &self.identity {
            Identity::Local => "local".to_owned(),
            Identity::Anonymous => "anonymous".to_owned(),
            Identity::Token { id, name } => format!("{name} (token {id})"),
        }
    }

    pub fn require(&self, scope: Scope) -> Result<(), Denial> {
        match self.identity {
            _ if self.scope.is_some_and(|own| own.includes(scope)) => Ok(()),
            Identity::Token { .. } => Err(Denial::WeakToken(scope)),
            _ => Err(Denial::NoToken),
        }
    }

    /// The answer is the same whether the subject exists or not.
    pub fn require_on(&self, subject: &str, scope: Scope) -> Result<(), Denial> {
        self.require(scope)?;
        let limits = if scope == Scope::Read { self.visible() } else { &self.limits };
        if lies_within(subject, limits) { Ok(()) } else { Err(Denial::OutOfReach(subject.to_owned())) }
    }

    /// The limits on what it reads.
    pub fn visible(&self) -> &[String] {
        if self.reads_all { &[] } else { &self.limits }
    }

    /// `name` is a subject's or a consumer's.
    pub fn sees(&self, name: &str) -> bool {
        lies_within(name, self.visible())
    }

    /// For what concerns the whole server.
    pub fn require_everywhere(&self) -> Result<(), Denial> {
        self.require(Scope::Admin)?;
        if self.limits.is_empty() { Ok(()) } else { Err(Denial::OutOfReach("the whole server".to_owned())) }
    }
}

fn lies_within(name: &str, limits: &[String]) -> bool {
    let namespace = name.split('/').next();
    limits.is_empty() || limits.iter().any(|limit| limit == name || Some(limit.as_str()) == namespace)
}
