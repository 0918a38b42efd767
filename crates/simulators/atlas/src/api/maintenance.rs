//! A project's maintenance window, and the maintenance that is scheduled in it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    call::{Call, Reply, merged},
    clock::{Due, Tick},
    error::{Refusal, Result, require},
};

const MOST_DEFERRALS: u32 = 2;

#[derive(Clone, Default)]
pub struct Maintenance {
    window: Option<Window>,
    defers_once: bool,
    deferrals: u32,
    is_scheduled: bool,
    /// When the maintenance that was asked to start at once will be over.
    running: Option<Due>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Window {
    day_of_week: i32,
    hour_of_day: i32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Change {
    day_of_week: i32,
    hour_of_day: Option<i32>,
    auto_defer_once_enabled: Option<bool>,
    #[serde(default, rename = "startASAP")]
    start_asap: bool,
}

impl Maintenance {
    pub fn view(&self) -> Value {
        let rest = json!({
            "autoDeferOnceEnabled": self.defers_once,
            "numberOfDeferrals": self.deferrals,
            "startASAP": self.running.is_some(),
            "timeZoneId": "UTC",
        });
        merged(self.window, rest)
    }

    pub fn update(&mut self, call: &Call) -> Result<Reply> {
        let change: Change = call.body()?;
        let window = self.window_after(&change)?;
        if !change.start_asap || Some(window) != self.window {
            self.require_adjustable()?;
            self.deferrals = 0;
        }
        self.window = Some(window);
        self.defers_once = change.auto_defer_once_enabled.unwrap_or(self.defers_once);
        if change.start_asap {
            self.running = Some(call.due);
        }
        Reply::empty(200)
    }

    pub fn reset(&mut self) -> Result<Reply> {
        self.require_adjustable()?;
        *self = Self::default();
        Reply::empty(204)
    }

    /// Puts the maintenance off by a week, after which it is no longer near.
    pub fn defer(&mut self) -> Result<Reply> {
        self.defined_window()?;
        require(self.is_scheduled, "ATLAS_MAINTENANCE_NOT_SCHEDULED", "The project has no maintenance coming.")?;
        let detail = "Maintenance can be deferred only twice.";
        require(self.deferrals < MOST_DEFERRALS, "ATLAS_NUM_MAINTENANCE_DEFERRALS_EXCEEDED", detail)?;
        self.deferrals += 1;
        self.is_scheduled = false;
        Reply::empty(200)
    }

    pub fn toggle_auto_defer(&mut self) -> Result<Reply> {
        self.defined_window()?;
        self.defers_once = !self.defers_once;
        Reply::empty(200)
    }

    pub fn schedule(&mut self) {
        self.is_scheduled = true;
    }

    pub fn finish(&mut self) {
        (self.is_scheduled, self.deferrals, self.running) = (false, 0, None);
    }

    pub fn settle(&mut self, tick: Tick) {
        if tick.take(&mut self.running).is_some() {
            self.finish();
        }
    }

    fn window_after(&self, change: &Change) -> Result<Window> {
        // MongoDB's own operator names day 0 when it only wants maintenance to start.
        if change.start_asap && change.day_of_week == 0 {
            return self.defined_window();
        }
        let day_of_week = change.day_of_week;
        let hour_of_day = change.hour_of_day.or(self.window.map(|window| window.hour_of_day)).unwrap_or(0);
        let (day_code, hour_code) =
            ("ATLAS_INVALID_MAINTENANCE_WINDOW_DAY_OF_WEEK", "ATLAS_INVALID_MAINTENANCE_WINDOW_HOUR_OF_DAY");
        require((1..=7).contains(&day_of_week), day_code, "dayOfWeek runs from 1, which is Sunday, to 7.")?;
        require((0..=23).contains(&hour_of_day), hour_code, "hourOfDay runs from 0 to 23.")?;
        Ok(Window { day_of_week, hour_of_day })
    }

    fn defined_window(&self) -> Result<Window> {
        let detail = "The project has no maintenance window.";
        self.window.ok_or_else(|| Refusal::new(400, "ATLAS_MAINTENANCE_WINDOW_NOT_DEFINED", detail))
    }

    fn require_adjustable(&self) -> Result<()> {
        let detail = "The window cannot change until the scheduled maintenance is over.";
        require(!self.is_scheduled, "ATLAS_MAINTENANCE_ALREADY_SCHEDULED", detail)
    }
}
