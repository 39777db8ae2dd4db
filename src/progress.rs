//! What is said on standard error while work goes on. All spinners share one display, so that none draws over another.

use std::fmt::Display;
use std::pin::pin;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::render::Inert;

const TICK: Duration = Duration::from_millis(100);
/// A log has no spinner, so it gets a line about whatever takes longer than this.
const WORTH_A_LINE: Duration = Duration::from_secs(3);

static SPINNERS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A spinner that is shown only on a terminal, and is gone when dropped.
pub fn spinner(message: impl Into<String>) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner} {msg} {prefix}({elapsed})").expect("the template is valid");
    let spinner = SPINNERS
        .add(ProgressBar::new_spinner())
        .with_style(style)
        .with_message(Inert(&message.into()).to_string())
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(TICK);
    spinner
}

/// Awaits the work that `spinner` stands for.
pub async fn during<T>(spinner: &ProgressBar, work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    if let Ok(done) = tokio::time::timeout(WORTH_A_LINE, &mut work).await {
        return done;
    }
    if spinner.is_hidden() {
        note(spinner.message());
    }
    work.await
}

pub fn note(message: impl Display) {
    SPINNERS.suspend(|| anstream::eprintln!("{}", Inert(&message.to_string())));
}
