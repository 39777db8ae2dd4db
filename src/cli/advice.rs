//! What to do about an error whose own words do not say, since they come from a library or are shared with the API.

use std::io::{self, ErrorKind};

use anyhow::Error;
use schemagate_engine::formats::ReadError;
use schemagate_engine::read::InputError;
use schemagate_engine::use_cases::FormatsDiffer;

use super::client::{Refused, Unreachable};

const DAMAGED: &str = "check that it is the right file, and then mend it or produce it again";
const UNRECOGNISED: &str = "give a schema, and not a file that is written for one; --format names its format";
const MIXED_FORMATS: &str = "give versions of one format";

pub fn on(error: &Error) -> Option<&'static str> {
    if let Some(Refused(problem)) = error.downcast_ref() {
        on_refusal(&problem.code)
    } else if error.is::<Unreachable>() {
        Some("start one with `schemagate serve`, or name yours with --server or SCHEMAGATE_SERVER")
    } else if let Some(error) = error.downcast_ref() {
        on_reading(error)
    } else if let Some(error) = error.downcast_ref() {
        Some(on_input(error))
    } else if error.is::<FormatsDiffer>() {
        Some(MIXED_FORMATS)
    } else if error.chain().any(|cause| cause.is::<sqlx::Error>()) {
        Some(
            "check DATABASE_URL, and that PostgreSQL is running; a private one logs to postgres.log in --data-dir",
        )
    } else if error.is::<reqwest::Error>() {
        Some("check the name, your network and HTTPS_PROXY; --offline works from the cache")
    } else {
        error.downcast_ref().and_then(on_io)
    }
}

fn on_refusal(code: &str) -> Option<&'static str> {
    Some(match code {
        "unauthenticated" => {
            "set SCHEMAGATE_TOKEN to a valid token; an admin makes one with `schemagate token create`"
        }
        "forbidden" => "ask an admin for a token that may do this",
        "unknown-subject" | "unknown-version" => "check the spelling, or store it with `schemagate publish`",
        "version-conflict" => "publish it under a new version, or pass --skip-existing",
        "format-mismatch" => MIXED_FORMATS,
        "unreadable-file" | "invalid-schema" | "invalid-annotations" => DAMAGED,
        "unrecognised-format" => UNRECOGNISED,
        "provider-not-selected" => "pick one with --provider",
        "busy" | "rate-limited" | "timeout" | "database-unavailable" => "try again later, or raise --retries",
        "internal" => "the server's log has the cause",
        _ => return None,
    })
}

fn on_reading(error: &ReadError) -> Option<&'static str> {
    match error {
        ReadError::Input(cause) | ReadError::InFile { cause, .. } => Some(on_input(cause)),
        ReadError::Unrecognised(_) => Some(UNRECOGNISED),
        ReadError::EmptyFolder | ReadError::NoSchemaInFolder => Some("give the schema's own file or folder"),
        ReadError::WrongFormat { .. } => Some("leave out --format, or give another file"),
        ReadError::Provider(_) => Some("pick one with --provider"),
        ReadError::SeveralRoots { .. } | ReadError::NotASchema { .. } => None,
    }
}

fn on_input(error: &InputError) -> &'static str {
    match error {
        InputError::Empty | InputError::Compression { .. } => "produce or download the file again",
        InputError::Encoding { .. } => "save the file as UTF-8",
        InputError::Syntax { .. } | InputError::Structure { .. } => DAMAGED,
        InputError::TooLarge { .. } | InputError::Excess(_) | InputError::ExcessAt { .. } => {
            "raise the limit if it names a flag, or else simplify the file"
        }
    }
}

fn on_io(error: &io::Error) -> Option<&'static str> {
    Some(match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory => {
            "check the path; a relative one starts at the current directory"
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            "check who may use that path, or give another"
        }
        ErrorKind::StorageFull => "free some space; the cache of fetched versions may be deleted",
        ErrorKind::AddrInUse | ErrorKind::AddrNotAvailable => "give another address with --listen",
        _ => return None,
    })
}
