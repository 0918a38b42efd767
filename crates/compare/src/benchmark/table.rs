//! The results as a Markdown table, with a verdict on each target.

use clap::ValueEnum;

use super::contender::Entrant;
use super::measure::{Measure, Target};
use super::results::{Results, Spread};

const USUAL_RUNS: usize = 3;

pub fn render(results: &Results) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let entrants = Entrant::value_variants();
    let titles = [vec!["Measure".to_owned()], entrants.iter().map(Entrant::to_string).collect(), vec!["Target".into()]];
    let mut table = line(titles.concat()) + &line(vec!["---".to_owned(); entrants.len() + 2]);
    for measure in results.measures() {
        let figures = entrants.iter().map(|entrant| results.spread(measure, *entrant).map(cell).unwrap_or_default());
        let verdicts: Vec<_> = measure.targets().iter().map(|target| verdict(results, measure, *target)).collect();
        table += &line([measure.title()].into_iter().chain(figures).chain([verdicts.join("; ")]).collect());
    }
    format!("{table}\nMeasured: {}.\n", Vec::from_iter(results.programs()).join(", "))
}

fn cell(Spread { least, median, most, runs }: Spread) -> String {
    let (least, median, most) = (figure(least), figure(median), figure(most));
    match runs {
        1 => format!("{median} (1 run)"),
        ..USUAL_RUNS => format!("{median} ({least} to {most}, {runs} runs)"),
        _ if least == most => median,
        _ => format!("{median} ({least} to {most})"),
    }
}

/// About three digits.
pub fn figure(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0 } else { [100.0, 10.0].iter().filter(|it| value.abs() < **it).count() };
    format!("{value:.decimals$}")
}

fn verdict(results: &Results, measure: Measure, target: Target) -> String {
    let (aim, bound) = match target {
        Target::Figure(bound) => (format!("≤ {bound}"), Some(bound)),
        Target::PeerOver(1.0) => ("≤ peer".to_owned(), results.peers_best(measure)),
        Target::PeerOver(share) => (format!("≤ peer / {share}"), results.peers_best(measure).map(|peer| peer / share)),
        Target::FloorTimes(factor) => {
            (format!("≤ floor × {factor}"), results.median(measure, Entrant::Floor).map(|floor| floor * factor))
        }
        Target::OwnTimes(other, name, factor) => {
            (format!("≤ {name} × {factor}"), results.median(other, Entrant::Hawser).map(|own| own * factor))
        }
    };
    // A promise of none is broken by any run.
    let own = results.spread(measure, Entrant::Hawser).map(|it| if bound == Some(0.0) { it.most } else { it.median });
    match own.zip(bound) {
        Some((own, bound)) if own <= bound => format!("{aim}: met"),
        Some(_) => format!("{aim}: **missed**"),
        None => format!("{aim}: not measured"),
    }
}

#[cfg(test)]
mod tests {
    use Entrant::{Floor, Hawser, PeerDefaults, PeerTuned};

    use super::*;

    fn row(figures: &[(Entrant, f64)]) -> String {
        render(&Results::of(Measure::WallTime, figures)).lines().nth(2).unwrap().to_owned()
    }

    #[test]
    fn the_median_is_held_against_the_better_of_the_peers_settings() {
        let figures =
            [(Hawser, 9.0), (Hawser, 30.5), (Hawser, 12.25), (PeerDefaults, 20.0), (PeerTuned, 90.0), (Floor, 10.0)];
        assert_eq!(
            row(&figures),
            "| Wall time, 1,000 Objects to Ready, s | 12.2 (9 to 30.5) | 20 (1 run) | 90 (1 run) | 10 (1 run) \
             | ≤ peer / 2: **missed**; ≤ floor × 1.25: met |"
        );
    }

    #[test]
    fn one_run_that_writes_misses_a_target_of_none() {
        let results = Results::of(Measure::WritesInResync, &[(Hawser, 0.0), (Hawser, 0.0), (Hawser, 500.0)]);
        assert!(render(&results).contains("≤ 0: **missed**"));
    }

    #[test]
    fn a_target_is_not_met_by_the_absence_of_a_rival() {
        let row = row(&[(Hawser, 1.0), (Hawser, 2.0)]);
        assert!(row.contains("| 1.50 (1 to 2, 2 runs) |") && row.matches("not measured").count() == 2, "{row}");
    }
}
