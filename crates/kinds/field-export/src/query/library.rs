//! The functions that are written in jq: jaq's, and hawser's `prelude.jq` on top of them.
//!
//! Compiling them all takes many times longer than most programs run, so a program gets only those that it needs.

use std::collections::HashSet;
use std::sync::LazyLock;

use jaq_core::load;
use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Def, Pattern, Term};
use jaq_core::path::Part;

type Names<'a> = HashSet<&'a str>;

/// Each definition, with the names that it calls. One can call only itself and those before it.
static LIBRARY: LazyLock<Vec<(Def, Names<'static>)>> = LazyLock::new(|| {
    let prelude = load::parse(include_str!("prelude.jq"), |parser| parser.defs()).unwrap_or_default();
    let definitions = jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()).chain(prelude);
    let with_calls = |definition: Def| {
        let calls = calls_in(&definition.body);
        (definition, calls)
    };
    definitions.map(with_calls).collect()
});

/// The definitions that `program` may reach, in the library's order.
pub fn needed_by<'a>(program: &Term<&'a str>) -> impl Iterator<Item = Def<&'a str>> + use<'a> {
    let (mut names, mut needed) = (calls_in(program), Vec::new());
    for (definition, calls) in LIBRARY.iter().rev() {
        if names.contains(definition.name) {
            names.extend(calls);
            needed.push(definition.clone());
        }
    }
    needed.into_iter().rev()
}

fn calls_in<'a>(term: &Term<&'a str>) -> Names<'a> {
    let (mut names, mut to_visit) = (Names::new(), vec![term]);
    while let Some(term) = to_visit.pop() {
        if let Term::Call(name, _) | Term::Str(Some(name), _) = term {
            names.insert(name);
        }
        to_visit.extend(terms_in(term));
    }
    names
}

/// The terms directly inside a term.
fn terms_in<S>(term: &Term<S>) -> Vec<&Term<S>> {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) | Term::Arr(None) => Vec::new(),
        Term::Arr(Some(inner)) | Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::Call(_, arguments) => arguments.iter().collect(),
        Term::Str(_, parts) => {
            parts.iter().filter_map(|part| if let StrPart::Term(inner) = part { Some(inner) } else { None }).collect()
        }
        Term::Obj(fields) => fields.iter().flat_map(|(key, value)| value.iter().chain([key])).collect(),
        Term::BinOp(left, BinaryOp::Pipe(Some(pattern)), right) => [keys_in(pattern), vec![left, right]].concat(),
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Fold(_, source, pattern, steps) => [keys_in(pattern), vec![source], steps.iter().collect()].concat(),
        Term::TryCatch(body, handler) => handler.as_deref().into_iter().chain([&**body]).collect(),
        Term::IfThenElse(branches, otherwise) => {
            branches.iter().flat_map(|(test, then)| [test, then]).chain(otherwise.as_deref()).collect()
        }
        Term::Def(definitions, rest) => definitions.iter().map(|it| &it.body).chain([&**rest]).collect(),
        Term::Path(start, path) => {
            let indexes = path.0.iter().flat_map(|(part, _)| match part {
                Part::Index(index) => [Some(index), None],
                Part::Range(from, to) => [from.as_ref(), to.as_ref()],
            });
            indexes.flatten().chain([&**start]).collect()
        }
    }
}

/// The terms that compute the keys of a pattern, as in `. as {(keys[0]): $first}`.
fn keys_in<S>(pattern: &Pattern<S>) -> Vec<&Term<S>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter().flat_map(keys_in).collect(),
        Pattern::Obj(fields) => fields.iter().flat_map(|(key, inner)| [keys_in(inner), vec![key]].concat()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::jq;
    use super::*;

    #[test]
    fn a_call_is_found_wherever_it_stands() {
        for place in [
            "[F]",
            "-F",
            "label $out | F",
            "select(F)",
            r#""\(F)""#,
            "{(F): 1}",
            "{a: F}",
            "1 + F",
            "F // 1",
            ". as [{(F): $a}] | $a",
            "reduce F as $a (0; 1)",
            "reduce . as {a: {(F): $a}} (0; 1)",
            "foreach . as $a (0; 1; F)",
            "try F",
            "try 1 catch F",
            "if F then 1 end",
            "if 1 then 1 elif 1 then F end",
            "if 1 then 1 else F end",
            "def f: F; f",
            "def f: 1; F",
            "F[0]",
            ".[F]",
            ".[F:]",
            ".[:F]",
        ] {
            assert!(jq::compile(&place.replace('F', "leaf_paths")).is_some(), "{place}");
        }
        assert!(jq::compile(r#"@csv "\(.)""#).is_some());
    }

    #[test]
    fn a_program_gets_only_what_it_can_reach() {
        let program = load::parse(".a | env", |parser| parser.term()).unwrap();
        assert_eq!(Vec::from_iter(needed_by(&program).map(|definition| definition.name)), ["env"]);
    }
}
