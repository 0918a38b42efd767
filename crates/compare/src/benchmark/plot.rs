//! The results as bars, with a panel and a scale for each measure in which the peer took part.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::contender::Entrant;
use super::measure::Measure;
use super::results::Results;
use super::table::figure;

const COLUMNS: usize = 2;
const PANEL: (u32, u32) = (450, 120);
const FONT: (&str, u32) = ("sans-serif", 15);

pub fn draw(results: &Results, path: &Path) -> Result<()> {
    let is_contest = |measure: &Measure| !measure.targets().is_empty() && results.peers_best(*measure).is_some();
    let measures: Vec<_> = results.measures().into_iter().filter(is_contest).collect();
    let rows = measures.len().div_ceil(COLUMNS).max(1);
    let picture = SVGBackend::new(path, (PANEL.0 * COLUMNS as u32, PANEL.1 * rows as u32)).into_drawing_area();
    picture.fill(&WHITE)?;
    for (panel, measure) in picture.split_evenly((rows, COLUMNS)).iter().zip(measures) {
        draw_panel(panel, results, measure)?;
    }
    Ok(picture.present()?)
}

fn draw_panel(panel: &DrawingArea<SVGBackend, Shift>, results: &Results, measure: Measure) -> Result<()> {
    let entrants = Entrant::value_variants();
    let bars: Vec<_> = entrants.iter().filter_map(|it| Some((*it, results.median(measure, *it)?))).collect();
    let longest = bars.iter().map(|(_, value)| *value).fold(1.0, f64::max);
    panel.draw(&Text::new(measure.title(), (10, 8), FONT.into_font().style(FontStyle::Bold)))?;
    // The names stand left of zero, and the figures right of the bars.
    let (across, down) = (-0.45 * longest..1.2 * longest, entrants.len() as f64..0.0);
    let mut chart = ChartBuilder::on(panel).margin(10).margin_top(28).build_cartesian_2d(across.clone(), down)?;
    for (row, (entrant, value)) in bars.into_iter().enumerate() {
        let (top, length) = (row as f64, value.max(0.0));
        let colour = if entrant == Entrant::Hawser { RGBColor(0, 114, 178) } else { RGBColor(170, 170, 170) };
        chart.draw_series([Rectangle::new([(0.0, top), (length, top + 0.8)], colour.filled())])?;
        let labels = [(entrant.to_string(), across.start), (figure(value), length + 0.02 * longest)];
        chart.draw_series(labels.map(|(label, left)| Text::new(label, (left, top + 0.15), FONT)))?;
    }
    Ok(())
}
