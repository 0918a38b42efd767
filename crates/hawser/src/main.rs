//! The hawser binary: flags and wiring.

mod admin;
mod cli;
mod connection;
mod crds;
mod families;
mod logging;
mod run;
mod validate;

use std::process::ExitCode;

use anyhow::Result;
use cli::{Cli, Usage};
use hawser_engine::confined;

fn main() -> ExitCode {
    match dispatch() {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {}", hawser_engine::describe(&*error).replace('\n', " "));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn dispatch() -> Result<ExitCode> {
    // Before anything else allocates: the child's limits are tight.
    if let Some(evaluator) = requested_evaluator() {
        confined::serve(evaluator)?;
        return Ok(ExitCode::SUCCESS);
    }
    match cli::parse()? {
        (Cli::Crds, _) => crds::print().map(|()| ExitCode::SUCCESS),
        (Cli::Run(flags), family_flags) => block_on(run::run(*flags, &family_flags)).map(|()| ExitCode::SUCCESS),
        (Cli::Validate(flags), _) => validate::run(&flags),
    }
}

fn requested_evaluator() -> Option<&'static confined::Evaluator> {
    let mut arguments = std::env::args_os().skip(1);
    arguments.next().filter(|first| first == confined::SUBCOMMAND)?;
    families::evaluator(arguments.next()?.to_str()?)
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // The work is waiting on APIs; a thread per core of a large node would only cost memory.
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let result = runtime.block_on(work);
    // A name look-up that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}
