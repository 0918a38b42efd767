//! What a comparison with Atlas finds besides changes: what they lose, and what is left alone.
//!
//! A loss needs an edit in its own direction: an earlier spec of the object must have had more. An adopted cluster has
//! no earlier spec, and drift changes none, so neither can lose anything, however often the spec is applied.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::lifecycle::{History, Memo};

#[derive(Clone, Default)]
pub struct Findings {
    /// What the changes lose, one sentence each.
    pub losses: Vec<String>,
    /// Differences that hawser does not write, though the cluster counts as ready.
    pub left_alone: Vec<String>,
    /// Fields whose edit or removal is left alone. The history soon forgets an edit, so the memo keeps these.
    pub unapplied: BTreeSet<String>,
    remembered: BTreeSet<String>,
}

/// A switch that protects something while it is on.
pub struct Switch {
    pub field: &'static str,
    pub present: Option<bool>,
    pub asked: Option<bool>,
    pub earlier: History<Option<bool>>,
}

impl Findings {
    pub fn remembering(memo: &Memo) -> Self {
        Self { remembered: memo.unapplied.clone(), ..Self::default() }
    }

    pub fn lose(&mut self, loss: impl Into<String>) {
        add_once(&mut self.losses, loss.into());
    }

    pub fn leave(&mut self, remark: impl Into<String>) {
        add_once(&mut self.left_alone, remark.into());
    }

    /// Names a value that only an edit would apply.
    pub fn leave_value(&mut self, field: &str, present: impl Display, asked: impl Display) {
        self.leave(format!(
            "{field} stays {present} in Atlas; to make it {asked}, set it to {present} and, once that is Ready, to {asked}"
        ));
    }

    /// Names an edit that is left alone, if it was made since the last applied spec or has been named before.
    pub fn leave_edit(&mut self, field: &str, is_new: bool, remark: String) {
        if is_new || self.remembered.contains(field) {
            self.unapplied.insert(field.to_owned());
            self.leave(remark);
        }
    }

    /// The value to give a switch. Only an edit to `false` turns it off, and `None` leaves it as it is.
    pub fn switch(&mut self, Switch { field, present, asked, earlier }: Switch, loss: &str) -> Option<bool> {
        if present != Some(true) || asked == Some(true) {
            return asked;
        }
        if asked.is_none() {
            let remark = format!("{field} was dropped from the spec and stays on; set it to false to switch it off");
            self.leave_edit(field, earlier.had(|it| *it == Some(true)), remark);
            return None;
        }
        if earlier.had(|it| *it != Some(false)) {
            self.lose(loss);
            return asked;
        }
        self.leave_value(field, true, false);
        None
    }

    pub fn loss(&self) -> Option<String> {
        (!self.losses.is_empty()).then(|| self.losses.join("; "))
    }
}

fn add_once(sentences: &mut Vec<String>, sentence: String) {
    if !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}
