//! Whether a target that exists counts as ready.

mod cel;

pub use cel::{CEL, check_query};
use hawser_engine::confined::ConfinedError;
use serde_json::Value;

use crate::api::Readiness;
use crate::api::ReadinessPolicy::{AllTrue, DeriveFromCelQuery, DeriveFromObject, SuccessfulCreate};
use crate::problem::{Problem, Reason};

impl Readiness {
    /// The query, if the policy goes by one.
    pub fn query(&self) -> Option<&str> {
        (self.policy == DeriveFromCelQuery).then(|| self.cel_query.as_deref().unwrap_or_default())
    }

    /// Why the target fails the test, if it does.
    pub async fn failure(&self, live: &Value) -> Option<Problem> {
        let conditions = live["status"]["conditions"].as_array().map(Vec::as_slice).unwrap_or_default();
        let is_true = |condition: &&Value| condition["status"] == "True";
        let message = match self.policy {
            // The target passes by matching the manifest, which is the planner's to judge.
            SuccessfulCreate => None,
            DeriveFromObject => (!conditions.iter().filter(is_true).any(|condition| condition["type"] == "Ready"))
                .then(|| "the target has no Ready condition that is True".to_owned()),
            AllTrue if conditions.is_empty() => Some("the target has no conditions".to_owned()),
            AllTrue => (conditions.iter().find(|condition| !is_true(condition)))
                .map(|condition| format!("the target's condition {} is not True", condition["type"])),
            DeriveFromCelQuery => {
                return ask(self.query().unwrap_or_default(), live)
                    .await
                    .map(|problem| problem.within("readiness.celQuery"));
            }
        };
        message.map(|message| Problem::waiting(Reason::Unavailable, message))
    }
}

async fn ask(query: &str, object: &Value) -> Option<Problem> {
    if let Err(problem) = cel::check_length(query) {
        return Some(Problem::stuck(Reason::Unavailable, problem));
    }
    match CEL.run(&(query, object)).await {
        Ok(cel::Answer::Is(true)) => None,
        Ok(cel::Answer::Is(false)) => Some(Problem::waiting(Reason::Unavailable, "it is false")),
        Ok(cel::Answer::Failed(problem)) => Some(Problem::waiting(Reason::Unavailable, problem)),
        Ok(cel::Answer::Invalid(problem)) => Some(Problem::stuck(Reason::Unavailable, problem)),
        Err(error @ ConfinedError::Unavailable(_)) => Some(Problem::retry(Reason::Unavailable, error)),
        Err(error) => Some(Problem::stuck(Reason::Unavailable, error)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn conditions_must_exist_and_be_the_text_true() {
        let by = |policy| Readiness { policy, cel_query: None };
        let condition = |type_, status| json!({"type": type_, "status": status});
        for (conditions, by_ready, by_all) in [
            (json!(null), false, false),
            (json!([condition("Ready", json!("True"))]), true, true),
            (json!([condition("Ready", json!(true))]), false, false),
            (json!([condition("Available", json!("True"))]), false, true),
            (json!([condition("Ready", json!("True")), condition("Synced", json!("Unknown"))]), true, false),
        ] {
            let live = json!({"status": {"conditions": conditions}});
            assert_eq!(by(DeriveFromObject).failure(&live).await.is_none(), by_ready, "{live}");
            assert_eq!(by(AllTrue).failure(&live).await.is_none(), by_all, "{live}");
        }
    }
}
