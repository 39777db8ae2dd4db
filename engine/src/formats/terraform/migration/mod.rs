//! Rewrites code and state for a new version, as far as that is sure.

mod code;
mod state;

use super::files::{CODE, INSTALLED, STATE};
use crate::apply::EditLog;
use crate::documents::Text;
use crate::formats::{Rewriting, Rewritten};

pub fn rewrite(text: &Text, rewriting: &Rewriting, log: &mut EditLog) -> Option<Rewritten> {
    let Rewriting { kind, workspace, upgrade, allow_loss } = *rewriting;
    if workspace.files[text.file()].name.contains(INSTALLED) {
        None
    } else if *kind == STATE {
        state::rewrite(text, upgrade, allow_loss, log).map(Rewritten::State)
    } else if *kind == CODE && !text.is_json() {
        code::rewrite(text, workspace, upgrade, log).map(Rewritten::Code)
    } else {
        None
    }
}
