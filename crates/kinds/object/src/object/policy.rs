//! What the two policy fields let hawser do to the target.

use hawser_engine::Invalid;

use crate::api::ManagementAction::{self, All, Create, Delete, LateInitialize, Observe, Update};
use crate::api::{DeletionPolicy, ManagementPolicy, ObjectSpec};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowed {
    pub create: bool,
    pub update: bool,
    /// Whether the target goes with the Object.
    pub delete: bool,
}

impl Allowed {
    const EVERYTHING: Self = Self { create: true, update: true, delete: true };

    /// Neither field outranks the other: an action needs both.
    pub fn by(spec: &ObjectSpec) -> Result<Self, Invalid> {
        let list = spec.management_policies.as_deref().unwrap_or(&[All]);
        let listed = Self::listed(list)?;
        let single = spec.management_policy.map_or(Self::EVERYTHING, Self::single);
        let wants_deletion = spec.deletion_policy == DeletionPolicy::Delete || list.contains(&Delete);
        Ok(Self {
            create: listed.create && single.create,
            update: listed.update && single.update,
            delete: listed.delete && single.delete && wants_deletion,
        })
    }

    fn listed(list: &[ManagementAction]) -> Result<Self, Invalid> {
        let has = |action| list.contains(&action);
        let refuse = |problem| Err(Invalid::new("spec.managementPolicies", problem));
        if has(All) {
            return if list.iter().all(|it| *it == All) { Ok(Self::EVERYTHING) } else { refuse("* must stand alone") };
        }
        if !list.is_empty() && !has(Observe) {
            return refuse("must include Observe");
        }
        if has(Delete) && !has(Create) && (has(Update) || has(LateInitialize)) {
            return refuse("without Create, Delete goes with Observe alone");
        }
        Ok(Self { create: has(Create), update: has(Update), delete: has(Delete) })
    }

    fn single(policy: ManagementPolicy) -> Self {
        let writes = matches!(policy, ManagementPolicy::Default | ManagementPolicy::ObserveCreateUpdate);
        let delete = matches!(policy, ManagementPolicy::Default | ManagementPolicy::ObserveDelete);
        Self { create: writes, update: writes, delete }
    }
}

/// A warning for when one field takes away what the other allows.
pub fn disagreement(spec: &ObjectSpec) -> Option<String> {
    let list = spec.management_policies.as_deref()?;
    let single = spec.management_policy?;
    (Allowed::listed(list).ok()? != Allowed::single(single)).then(|| {
        let list = serde_json::json!(list);
        format!("managementPolicy is {single:?} and managementPolicies is {list}; only what both allow is done")
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn spec(mut fields: Value) -> ObjectSpec {
        fields["forProvider"] = json!({"manifest": {}});
        serde_json::from_value(fields).unwrap()
    }

    fn allowed(fields: Value) -> String {
        let Allowed { create, update, delete } = Allowed::by(&spec(fields)).unwrap();
        [(create, 'C'), (update, 'U'), (delete, 'D')].iter().filter(|(on, _)| *on).map(|(_, letter)| letter).collect()
    }

    #[test]
    fn exactly_the_supported_sets_are_valid() {
        let actions = [(Observe, 'O'), (Create, 'C'), (Update, 'U'), (Delete, 'D'), (LateInitialize, 'L'), (All, '*')];
        let subset =
            |bits: usize| actions.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1).map(|it| *it.1);
        let subsets = (0..64).map(|bits| subset(bits).unzip::<_, _, Vec<_>, String>());
        let mut valid: Vec<_> = subsets.filter(|(list, _)| Allowed::listed(list).is_ok()).map(|it| it.1).collect();
        valid.sort();
        assert_eq!(valid.join(" "), " * O OC OCD OCDL OCL OCU OCUD OCUDL OCUL OD OL OU OUL");
    }

    #[test]
    fn an_action_needs_both_fields() {
        for (fields, expected) in [
            (json!({}), "CUD"),
            (json!({"managementPolicy": "Default"}), "CUD"),
            (json!({"managementPolicy": "ObserveCreateUpdate"}), "CU"),
            (json!({"managementPolicy": "ObserveDelete"}), "D"),
            (json!({"managementPolicy": "Observe", "managementPolicies": ["*"]}), ""),
            (json!({"managementPolicy": "Default", "managementPolicies": ["Observe", "Observe"]}), ""),
            (json!({"managementPolicy": "ObserveDelete", "managementPolicies": ["Observe", "Create"]}), ""),
            (json!({"managementPolicies": ["Observe", "Update", "LateInitialize"]}), "U"),
        ] {
            assert_eq!(allowed(fields.clone()), expected, "{fields}");
        }
    }

    #[test]
    fn only_a_listed_delete_overrides_orphan() {
        for (mut fields, expected) in [
            (json!({"managementPolicies": ["*"]}), "CU"),
            (json!({"managementPolicy": "ObserveDelete"}), ""),
            (json!({"managementPolicies": ["Observe", "Delete"]}), "D"),
            (json!({"managementPolicies": ["Observe", "Create", "Delete"]}), "CD"),
            (json!({"managementPolicies": ["Observe", "Create", "Update", "Delete"]}), "CUD"),
            (json!({"managementPolicies": ["Observe", "Delete"], "managementPolicy": "Observe"}), ""),
        ] {
            fields["deletionPolicy"] = json!("Orphan");
            assert_eq!(allowed(fields.clone()), expected, "{fields}");
        }
    }

    #[test]
    fn fields_that_differ_are_both_named() {
        let warning = |single| disagreement(&spec(json!({"managementPolicy": single, "managementPolicies": ["*"]})));
        assert_eq!(warning("Default"), None);
        assert!(
            warning("Observe").unwrap().starts_with(r#"managementPolicy is Observe and managementPolicies is ["*"]"#)
        );
    }
}
