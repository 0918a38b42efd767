//! Runs a program that has passed the check. All of it happens in the child process.

use hawser_engine::confined::Evaluator;
use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Vars};
use jaq_json::{Map, Val};

use super::{Answer, Fault, Payload, functions, library};

type Filter = jaq_core::Filter<JustLut<Val>>;

pub const JQ: Evaluator = Evaluator { name: "jq", evaluate: serve };

fn serve(request: &[u8]) -> serde_json::Result<Vec<u8>> {
    let (program, source): (String, Val) = serde_json::from_slice(request)?;
    serde_json::to_vec(&evaluate(&program, source))
}

pub fn evaluate(program: &str, source: Val) -> Answer {
    first_result(&compile(program).ok_or(Fault::Other)?, source)
}

pub fn first_result(filter: &Filter, source: Val) -> Answer {
    let context = Ctx::<JustLut<Val>>::new(&filter.lut, Vars::new([Val::obj(Map::default())]));
    match filter.id.run((context, source)).next() {
        None => Ok(None),
        Some(Ok(result)) => Payload::from_result(&result),
        Some(Err(exception)) => Err(exception.get_err().map_or(Fault::Other, |error| classify(&error.to_string()))),
    }
}

pub fn compile(program: &str) -> Option<Filter> {
    let definitions = library::needed_by(&load::parse(program, |parser| parser.term())?);
    let natives = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
    let arena = Arena::default();
    let modules = Loader::new(definitions).load(&arena, File { code: program, path: () }).ok()?;
    Compiler::default().with_funs(natives).with_global_vars([functions::ENV]).compile(modules).ok()
}

fn classify(message: &str) -> Fault {
    match message.strip_prefix("cannot ").and_then(|rest| rest.split(' ').next()) {
        Some("index") => Fault::Index,
        Some("calculate") => Fault::Arithmetic,
        Some("use") if message.ends_with("iterable (array or object)") => Fault::Iteration,
        Some("use") => Fault::Type,
        _ => Fault::Other,
    }
}
