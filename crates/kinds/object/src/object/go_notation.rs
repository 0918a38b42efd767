//! Values as provider-kubernetes writes them into a connection Secret: `map[a:[1 <nil>]]`.

use serde_json::Value;

pub fn go_notation(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(go_notation).collect::<Vec<_>>().join(" ")),
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| *key);
            let fields: Vec<_> = fields.iter().map(|(key, value)| format!("{key}:{}", go_notation(value))).collect();
            format!("map[{}]", fields.join(" "))
        }
        Value::Number(number) if number.is_f64() => fraction(number.as_f64().unwrap_or_default()),
        Value::Number(_) | Value::Bool(_) => value.to_string(),
    }
}

pub fn fraction(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_read_as_the_peer_prints_them() {
        for (value, expected) in [
            (json!({"port": 80, "name": "http"}), "map[name:http port:80]"),
            (json!([1, {"a": true}, {}, [], null, "two words"]), "[1 map[a:true] map[] [] <nil> two words]"),
            (json!([0.25, 0.0001, 0.000_015, 123_456.5, 1_234_567.5]), "[0.25 0.0001 1.5e-05 123456.5 1.2345675e+06]"),
            (json!([9_007_199_254_740_993_i64]), "[9007199254740993]"),
        ] {
            assert_eq!(go_notation(&value), expected);
        }
    }
}
