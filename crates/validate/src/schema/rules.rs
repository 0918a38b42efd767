//! A schema's CEL rules. Those that compare with `oldSelf` do not apply to a create.

use hawser_manifests::FieldPath;
use kube_cel::CompiledSchema;
use serde_json::Value;

use super::structure::edit_each;
use crate::problem::{Cause, Problem};

const RULES: &str = "x-kubernetes-validations";

/// `None` when no rule applies.
pub struct Rules(Option<CompiledSchema>);

impl Rules {
    pub fn compile(mut schema: Value) -> Self {
        let applies = |rule: &Value| {
            rule["optionalOldSelf"] == true || !rule["rule"].as_str().is_some_and(|text| text.contains("oldSelf"))
        };
        let mut any = false;
        edit_each(&mut schema, &mut |keywords| {
            // They are filled in already, and must not take the place of an allowed null.
            keywords.remove("default");
            if let Some(Value::Array(rules)) = keywords.get_mut(RULES) {
                rules.retain(applies);
                any |= !rules.is_empty();
            }
        });
        Self(any.then(|| kube_cel::compile_schema(&schema)))
    }

    pub fn check(&self, object: &Value, problems: &mut Vec<Problem>) {
        let Some(schema) = &self.0 else { return };
        let mut errors: Vec<_> =
            kube_cel::validate_compiled(schema, &without_nulls(object), None).err().into_iter().flatten().collect();
        errors.sort_by(|one, other| one.field_path.cmp(&other.field_path));
        let problem = |error: kube_cel::ValidationError| {
            Problem::new(&FieldPath::parse(&error.field_path), Cause::Whole, error.message)
        };
        problems.extend(errors.into_iter().map(problem));
    }
}

/// To the API server's CEL, a field that is null is absent.
fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            present.map(|(name, value)| (name.clone(), without_nulls(value))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        scalar => scalar.clone(),
    }
}
