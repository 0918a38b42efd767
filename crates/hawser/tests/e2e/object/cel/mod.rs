//! Generated readiness queries get the same answers from hawser as from the API server's CEL, which is the library that
//! provider-kubernetes uses. `HAWSER_TEST_SEED` tries other queries, and `HAWSER_CEL_ROUNDS` more of them.

mod grammar;
mod oracle;

use hawser_engine::Family;
use hawser_object::ObjectFlags;

use self::grammar::{Generator, target};
use self::oracle::{Numbers, Oracle, Verdict};
use crate::support::*;

const QUERIES_IN_A_ROUND: usize = 400;

fn setting(name: &str) -> Result<u64> {
    Ok(std::env::var(name).map_or(Ok(1), |text| text.parse())?)
}

/// What the evaluator answers, and the same as a verdict.
fn ours(query: &str) -> Result<(Value, Verdict)> {
    let reply = (ObjectFlags::EVALUATORS[0].evaluate)(&serde_json::to_vec(&(query, target()))?)?;
    let answer: Value = serde_json::from_slice(&reply)?;
    let verdict = answer["Is"].as_bool().map_or(Verdict::Error, Verdict::Is);
    Ok((answer, verdict))
}

/// Also checks that the queries reach every outcome, and that few were lost to the API server's type checker.
fn assert_same(cases: &[(String, Verdict)]) -> Result<()> {
    let mut differences = Vec::new();
    for (query, expected) in cases.iter().filter(|(_, expected)| *expected != Verdict::Refused) {
        let (answer, verdict) = ours(query)?;
        if verdict != *expected {
            differences.push(format!("{query}\n    expected {expected:?}, got {answer}"));
        }
    }
    let count = |wanted| cases.iter().filter(|(_, verdict)| *verdict == wanted).count();
    let [true_, false_, errors, refused] =
        [Verdict::Is(true), Verdict::Is(false), Verdict::Error, Verdict::Refused].map(count);
    let summary = format!("{true_} true, {false_} false, {errors} errors, {refused} not compiled");
    println!("{summary}");
    assert!(differences.is_empty(), "{} differences:\n{}", differences.len(), differences.join("\n"));
    assert!(true_.min(false_).min(errors) > cases.len() / 50 && refused < cases.len() / 10, "{summary}");
    Ok(())
}

#[tokio::test]
async fn queries_get_the_answers_and_errors_of_a_target_whose_numbers_are_doubles() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    let (mut oracle, mut generator) = (Oracle::new(&t), Generator::new(setting("HAWSER_TEST_SEED")?));
    let mut cases = Vec::new();
    for _ in 0..setting("HAWSER_CEL_ROUNDS")? {
        let queries: Vec<_> = (0..QUERIES_IN_A_ROUND).map(|_| generator.standard_query()).collect();
        let verdicts = oracle.ask(&queries, &target(), Numbers::Doubles).await?;
        cases.extend(queries.into_iter().zip(verdicts));
    }
    assert_same(&cases)
}

#[tokio::test]
async fn arithmetic_that_fails_on_doubles_gets_the_answer_for_ints() -> Result<()> {
    let t = hawser("object").stopped().start().await?;
    let (mut oracle, mut generator) = (Oracle::new(&t), Generator::new(setting("HAWSER_TEST_SEED")?));
    let mut cases = Vec::new();
    for _ in 0..setting("HAWSER_CEL_ROUNDS")? {
        let queries: Vec<_> = (0..QUERIES_IN_A_ROUND / 2).map(|_| generator.mixed_arithmetic()).collect();
        let on_doubles = oracle.ask(&queries, &target(), Numbers::Doubles).await?;
        let on_ints = oracle.ask(&queries, &target(), Numbers::AsWritten).await?;
        let verdicts = on_doubles.into_iter().zip(on_ints).map(|verdicts| match verdicts {
            (Verdict::Error, on_ints) => on_ints,
            (on_doubles, _) => on_doubles,
        });
        cases.extend(queries.into_iter().zip(verdicts));
    }
    assert_same(&cases)
}
