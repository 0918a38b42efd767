//! Log lines, on standard error.

use std::io::IsTerminal;

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{Layer, fmt};

#[derive(clap::Args)]
#[group(id = "logging")]
pub struct Flags {
    /// How much to log: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    log_level: LevelFilter,

    /// The form of log lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Flags {
    pub fn is_json(&self) -> bool {
        matches!(self.log_format, Format::Json)
    }

    pub fn install(&self) {
        let lines = fmt::layer().with_writer(std::io::stderr).with_target(false);
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(std::io::stderr().is_terminal()).boxed(),
            Format::Json => lines.json().flatten_event(true).with_span_list(false).boxed(),
        };
        // Libraries stay silent: they log request and reply bodies, and hawser reports their errors itself.
        tracing_subscriber::registry().with(lines).with(Targets::new().with_target("hawser", self.log_level)).init();
        // A message that was put together at run time can quote a secret.
        std::panic::set_hook(Box::new(|panic| {
            let text = panic.payload().downcast_ref::<&str>().copied();
            tracing::error!(at = panic.location().map(tracing::field::display), text, "hawser hit a bug");
        }));
    }
}
