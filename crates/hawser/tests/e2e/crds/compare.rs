//! Finds where our schema refuses or prunes something that another schema admits.

use serde_json::Value;

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// One line for each shortfall, starting with the path of its field.
pub fn shortfalls(path: &str, theirs: &Value, ours: &Value) -> Vec<String> {
    if ours.is_null() {
        return vec![format!("{path}: pruned")];
    }
    let own = own_shortfalls(theirs, ours).into_iter().map(|problem| format!("{path}: {problem}"));
    let mut found: Vec<_> = own.collect();
    for (name, field) in theirs["properties"].as_object().into_iter().flatten() {
        let counterpart = ours["properties"].get(name).or(ours.get("additionalProperties"));
        let built_in = path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name.as_str());
        if !built_in && (counterpart.is_some() || ours[PRESERVES] != true) {
            found.extend(shortfalls(&format!("{path}.{name}"), field, counterpart.unwrap_or(&Value::Null)));
        }
    }
    for (keyword, suffix) in [("items", "[]"), ("additionalProperties", ".*")] {
        if theirs[keyword].is_object() && (ours[keyword].is_object() || ours[PRESERVES] != true) {
            found.extend(shortfalls(&format!("{path}{suffix}"), &theirs[keyword], &ours[keyword]));
        }
    }
    found
}

fn own_shortfalls(theirs: &Value, ours: &Value) -> Vec<String> {
    let list = |schema: &Value, keyword: &str| schema[keyword].as_array().cloned().unwrap_or_default();
    let mut found = Vec::new();
    let wider_number = theirs["type"] == "integer" && ours["type"] == "number";
    if !ours["type"].is_null() && ours["type"] != theirs["type"] && !wider_number {
        found.push(format!("type {} where they have {}", ours["type"], theirs["type"]));
    }
    if theirs[PRESERVES] == true && ours[PRESERVES] != true {
        found.push("unknown fields are pruned".to_owned());
    }
    if ours["enum"].is_array() && !theirs["enum"].is_array() {
        found.push("an enum where they take any value".to_owned());
    }
    let refused =
        list(theirs, "enum").into_iter().filter(|value| ours["enum"].is_array() && !list(ours, "enum").contains(value));
    found.extend(refused.map(|value| format!("{value} is refused")));
    let required = list(ours, "required").into_iter().filter(|name| !list(theirs, "required").contains(name));
    let defaulted = |name: &Value| !ours["properties"][name.as_str().unwrap_or_default()]["default"].is_null();
    found.extend(required.filter(|name| !defaulted(name)).map(|name| format!("{name} is required")));
    found.extend(tighter_limits(theirs, ours));
    if ours["format"] == "int32" && theirs["format"] != "int32" {
        found.push("narrowed to int32".to_owned());
    }
    found
}

fn tighter_limits(theirs: &Value, ours: &Value) -> Vec<String> {
    let tighter = |keyword: &&str| match (ours[*keyword].as_f64(), theirs[*keyword].as_f64()) {
        _ if *keyword == "maxLength" && admits_its_whole_enum(ours) => false,
        (Some(ours), Some(theirs)) if keyword.starts_with("min") => ours > theirs,
        (Some(ours), Some(theirs)) => ours < theirs,
        _ => !ours[*keyword].is_null() && ours[*keyword] != theirs[*keyword],
    };
    let limits = ["minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "pattern", "oneOf"];
    limits.into_iter().filter(tighter).map(|keyword| format!("a tighter {keyword}")).collect()
}

/// Whether `maxLength` refuses nothing that the `enum` admits.
fn admits_its_whole_enum(schema: &Value) -> bool {
    let fits = |value: &Value| value.as_str().map(|text| text.len() as u64) <= schema["maxLength"].as_u64();
    schema["enum"].as_array().is_some_and(|values| values.iter().all(fits))
}

#[test]
fn each_kind_of_shortfall_is_found() {
    let theirs = serde_json::json!({"properties": {
        "gone": {"type": "string"},
        "kept": {"type": "object", "properties": {"deep": {"type": "string"}}},
        "list": {"type": "array", "items": {"type": "string", "enum": ["a", "b"]}},
        "port": {"type": "integer", "maximum": 9},
        "text": {"type": "string"},
    }});
    let ours = serde_json::json!({"required": ["port"], "properties": {
        "kept": {"type": "object", PRESERVES: true},
        "list": {"type": "array", "items": {"type": "string", "enum": ["a"]}},
        "port": {"type": "integer", "maximum": 8},
        "text": {"type": "boolean"},
    }});
    assert_eq!(
        shortfalls("", &theirs, &ours),
        [
            r#": "port" is required"#,
            ".gone: pruned",
            r#".list[]: "b" is refused"#,
            ".port: a tighter maximum",
            r#".text: type "boolean" where they have "string""#,
        ]
    );
}
