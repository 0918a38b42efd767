//! The API server refuses a CRD whose CEL rules could cost too much. Before Kubernetes 1.29 its estimate takes a
//! string with no `maxLength` to fill a whole request, even if the string has an `enum`.

use regex::Regex;

use super::*;

/// Uses of a field that cost the same whatever its size: `has`, `size`, and a comparison with a literal.
const FIXED_COST: &str = r"(has|size)\([\w.]+\)|[\w.]+ [!=]= '[^']*'";
const FIELD: &str = r"\b(?:self|oldSelf)\b([\w.]*)";

fn children(schema: &Value) -> Vec<(String, &Value)> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    let mut children: Vec<_> = fields.map(|(name, field)| (format!(".{name}"), field)).collect();
    children.extend(schema.get("items").map(|items| ("[]".to_owned(), items)));
    children.extend(schema.get("additionalProperties").map(|values| (".*".to_owned(), values)));
    children
}

fn is_bounded(schema: &Value) -> bool {
    let has_own_bound = match schema["type"].as_str() {
        Some("string") => schema["maxLength"].is_number(),
        Some("array") => schema["maxItems"].is_number(),
        _ => schema["additionalProperties"].is_null() || schema["maxProperties"].is_number(),
    };
    has_own_bound && children(schema).into_iter().all(|(_, child)| is_bounded(child))
}

/// The paths of the unbounded fields on whose size the cost of a rule depends.
fn unbounded_reads(path: &str, schema: &Value, patterns: &[Regex; 2]) -> BTreeSet<String> {
    let [fixed_cost, field] = patterns;
    let mut found = BTreeSet::new();
    for rule in schema["x-kubernetes-validations"].as_array().into_iter().flatten() {
        let rule = rule["rule"].as_str().unwrap();
        // One comparison of two strings fits the budget at any length, unless a list repeats it.
        if rule == "self == oldSelf" && schema["type"] == "string" && !path.contains("[]") {
            continue;
        }
        let costly = fixed_cost.replace_all(rule, "");
        for read in field.captures_iter(&costly) {
            let (mut read_path, mut read_schema) = (path.to_owned(), schema);
            // A name that is no field is a method.
            for name in read[1].split('.') {
                if let Some(child) = read_schema["properties"].get(name) {
                    read_path = format!("{read_path}.{name}");
                    read_schema = child;
                }
            }
            if !is_bounded(read_schema) {
                found.insert(read_path);
            }
        }
    }
    for (step, child) in children(schema) {
        found.extend(unbounded_reads(&format!("{path}{step}"), child, patterns));
    }
    found
}

#[test]
fn every_string_and_list_that_a_rule_goes_through_is_bounded() -> Result<()> {
    let patterns = [Regex::new(FIXED_COST)?, Regex::new(FIELD)?];
    let unbounded = json!({
        "properties": {"list": {"type": "array", "maxItems": 2, "items": {"type": "string", "enum": ["a"]}}},
        "x-kubernetes-validations": [{"rule": "!has(self.list) || self.list.all(it, it.contains('a'))"}],
    });
    assert_eq!(unbounded_reads("", &unbounded, &patterns), BTreeSet::from([".list".to_owned()]));

    for crd in printed()? {
        for version in versions(&crd) {
            let found = unbounded_reads("", &version["schema"]["openAPIV3Schema"], &patterns);
            assert!(found.is_empty(), "{} {}: {found:?}", crd["metadata"]["name"], version["name"]);
        }
    }
    Ok(())
}
