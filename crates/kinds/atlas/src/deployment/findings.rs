//! What a comparison with Atlas finds besides changes: what they lose, and what is left alone or refused.
//!
//! A loss needs an edit in its own direction: an earlier spec of the object must have had more. An adopted cluster has
//! no earlier spec, and drift changes none, so neither can lose anything, however often the spec is applied.

use std::collections::BTreeSet;
use std::fmt::Display;

use crate::lifecycle::{Memo, SpecHistory};

/// On, off, or not set.
type Switch = Option<bool>;

#[derive(Default)]
pub struct Findings {
    /// What the changes lose, one sentence each.
    pub losses: Vec<String>,
    /// Differences that hawser does not write, though the cluster counts as ready.
    pub left_alone: Vec<String>,
    /// Fields whose edit or removal is left alone. The history soon forgets an edit, so the memo keeps these.
    pub unapplied: BTreeSet<String>,
    remembered: BTreeSet<String>,
    /// Why a difference cannot be written as the spec stands. The cluster is not ready.
    pub refused: Option<String>,
    /// Whether the changes switch disk autoscaling off, which Atlas takes only once the oplog has no least retention.
    pub stops_disk_autoscaling: bool,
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

    /// The value to send where going from `present` to `asked` is a `loss`: `asked` after an edit, and otherwise none.
    /// Either way it is named.
    pub fn if_edited<T: Display>(&mut self, edited: bool, field: &str, present: T, asked: T, loss: &str) -> Option<T> {
        if !edited {
            self.leave_value(field, present, asked);
            return None;
        }
        self.lose(loss);
        Some(asked)
    }

    /// Names an edit that is left alone, if it was made since the last applied spec or has been named before.
    pub fn leave_edit(&mut self, field: &str, is_new: bool, remark: String) {
        if is_new || self.remembered.contains(field) {
            self.unapplied.insert(field.to_owned());
            self.leave(remark);
        }
    }

    /// The value to send for a switch that protects something while it is on. Only an edit to `false` turns it off.
    pub fn switch(
        &mut self,
        field: &str,
        is_on: bool,
        asked: Switch,
        earlier: SpecHistory<Switch>,
        loss: &str,
    ) -> Switch {
        match asked {
            Some(false) if is_on => self.if_edited(earlier.had(|it| *it != Some(false)), field, true, false, loss),
            None if is_on => {
                let remark =
                    format!("{field} was dropped from the spec and stays on; set it to false to switch it off");
                self.leave_edit(field, earlier.had(|it| *it == Some(true)), remark);
                None
            }
            _ => asked,
        }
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
