//! Log lines, on standard error.

use std::any::Any;
use std::io::{self, IsTerminal, Write};
use std::panic::Location;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

use crate::arguments::Output;

#[derive(clap::Args)]
#[group(id = "logging")]
pub struct Flags {
    /// How much to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,

    /// The form of log lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: Output,
}

impl Flags {
    pub fn install(&self) {
        let lines = fmt::layer().with_target(false);
        let lines = match self.log_format {
            Output::Text => lines.with_writer(|| OneLine(io::stderr())).with_ansi(io::stderr().is_terminal()).boxed(),
            Output::Json => lines.with_writer(io::stderr).json().flatten_event(true).with_span_list(false).boxed(),
        };
        // Libraries stay silent: they log request and reply bodies, and hawser reports their errors itself.
        tracing_subscriber::registry().with(lines).with(Targets::new().with_target("hawser", self.log_level)).init();
        std::panic::set_hook(Box::new(|panic| log_panic(panic.payload(), panic.location())));
    }
}

/// Only fixed text is logged. A message that was put together at run time can quote a secret.
fn log_panic(payload: &(dyn Any + Send), location: Option<&Location>) {
    let text = payload.downcast_ref::<&str>().copied();
    tracing::error!(at = location.map(tracing::field::display), text, "hawser hit a bug");
}

/// Writes each entry as one line, so that a line break in a user's text cannot make up another entry.
struct OneLine<W>(W);

impl<W: Write> Write for OneLine<W> {
    /// The formatter hands over a whole entry at a time.
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(entry);
        let line = text.trim_end_matches('\n').replace('\n', "\\n").replace('\r', "\\r") + "\n";
        self.0.write_all(line.as_bytes()).map(|()| entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::panic::catch_unwind;
    use std::sync::Arc;

    use super::*;

    fn logged(work: impl FnOnce()) -> String {
        let log = tempfile::NamedTempFile::new().unwrap();
        let file = Arc::new(log.reopen().unwrap());
        tracing::subscriber::with_default(
            fmt().with_ansi(false).with_writer(move || OneLine(file.clone())).finish(),
            work,
        );
        std::fs::read_to_string(log.path()).unwrap()
    }

    #[test]
    fn a_panic_is_logged_with_its_place_and_only_fixed_text() {
        let fixed = catch_unwind(|| panic!("fixed words")).unwrap_err();
        let composed = catch_unwind(|| panic!("the password is {}", black_box("hunter2"))).unwrap_err();
        let log =
            logged(|| [fixed, composed].iter().for_each(|payload| log_panic(&**payload, Some(Location::caller()))));
        assert_eq!(log.matches("hawser hit a bug at=crates/hawser/src/logging.rs").count(), 2, "{log}");
        assert!(log.contains("fixed words") && !log.contains("hunter2"), "{log}");
    }

    #[test]
    fn a_line_break_in_a_message_makes_no_new_line() {
        let log = logged(|| tracing::warn!("no Secret {}", "a\r\nINFO ready"));
        assert_eq!(log.lines().count(), 1);
        assert!(log.ends_with("no Secret a\\r\\nINFO ready\n"), "{log}");
    }
}
