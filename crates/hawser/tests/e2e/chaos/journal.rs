//! What a run did and when, and its summary.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Display;

use jiff::Timestamp;

#[derive(Default)]
pub struct Journal {
    lines: RefCell<Vec<String>>,
    actions: RefCell<BTreeMap<String, usize>>,
    findings: RefCell<Vec<String>>,
}

impl Journal {
    /// The time is written as in hawser's log.
    pub fn note(&self, text: impl Display) {
        self.lines.borrow_mut().push(format!("{:.3} {text}", Timestamp::now()));
    }

    /// Notes an action, and counts it under its sort.
    pub fn action(&self, sort: impl Display, detail: impl Display) {
        *self.actions.borrow_mut().entry(sort.to_string()).or_default() += 1;
        self.note(format!("{sort} {detail}"));
    }

    /// Notes something that also belongs in the summary.
    pub fn conclude(&self, finding: String) {
        self.note(&finding);
        self.findings.borrow_mut().push(finding);
    }

    pub fn text(&self) -> String {
        self.lines.borrow().join("\n") + "\n"
    }

    pub fn summary(&self) -> String {
        let actions = self.actions.borrow();
        let counts = actions.iter().map(|(sort, count)| format!("{count:6} {sort}"));
        Vec::from_iter(counts.chain(self.findings.borrow().iter().cloned())).join("\n")
    }
}
