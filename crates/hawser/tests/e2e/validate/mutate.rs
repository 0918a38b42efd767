//! Seeded changes to a manifest, guided by its schema so that they reach every field and each of its bounds.

use fastrand::Rng;

use crate::support::*;

const TIME: &str = "2026-01-31T12:00:00Z";
const TEXTS: &[&str] = &[
    "",
    "a",
    "A",
    "a b",
    "a.b",
    "a_b",
    "a/b",
    "-a",
    "a-",
    "a.",
    "..",
    "%",
    "é",
    "a\n",
    "7",
    "Example.com/Name",
    "a/b/c",
    "v1",
    "orphan",
    "10.0.0.0/16",
    "010.0.0.1/08",
    "10.0.0.0/33",
    "10.0.0.0",
    "2001:db8::/32",
    "::ffff:1.2.3.04/100",
    TIME,
    "2026-01-31t12:00:00.5+01:00",
    "2026-02-30T12:00:00Z",
    "2026-01-31T1:00:00Z",
    "2026-01-31",
];

/// Changes that the CRD's schema cannot suggest, as merge patches of a resource's metadata.
fn metadata_patches() -> Vec<Value> {
    let owner = |uid: &str| json!({"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": uid, "controller": true});
    let entry = json!({"manager": "a", "operation": "Apply", "time": TIME, "fieldsType": "FieldsV1", "fieldsV1": {}});
    vec![
        json!({"name": "a".repeat(253)}),
        json!({"name": "a".repeat(254)}),
        json!({"name": null, "generateName": "a-"}),
        json!({"generateName": "a_-"}),
        json!({"namespace": "Not_A_Namespace"}),
        json!({"labels": {"example.com/a": "b", "c": "d".repeat(63)}}),
        json!({"labels": {"a": "b".repeat(64)}}),
        json!({"annotations": {"Example.com/A": "any text"}}),
        json!({"annotations": {"a": "b".repeat(256 << 10)}}),
        json!({"finalizers": ["example.com/a", "foregroundDeletion"]}),
        json!({"finalizers": ["orphan", "foregroundDeletion"]}),
        json!({"ownerReferences": [owner("1")]}),
        json!({"ownerReferences": [owner("1"), owner("1")]}),
        json!({"ownerReferences": [owner("1"), owner("2")]}),
        json!({"managedFields": [entry]}),
        json!({"creationTimestamp": TIME, "uid": "1", "resourceVersion": "5", "generation": 3}),
        json!({"generation": -1}),
    ]
}

pub struct Mutator(pub Rng);

impl Mutator {
    /// One or two changes, to anything but the type.
    pub fn mutate(&mut self, seed: &Value, schema: &Value) -> Value {
        let mut object = seed.clone();
        if self.0.u8(..4) == 0 {
            let inner = "/spec/forProvider/manifest/metadata";
            let pointer = if self.0.bool() && object.pointer(inner).is_some() { inner } else { "/metadata" };
            let metadata = object.pointer_mut(pointer).expect("every seed has metadata");
            json_patch::merge(metadata, &self.pick(metadata_patches()));
            if self.0.bool() {
                self.change(metadata, &Value::Null);
            }
        } else {
            (0..self.0.u8(1..=2)).for_each(|_| self.change(&mut object, schema));
        }
        for field in ["apiVersion", "kind"] {
            object[field] = seed[field].clone();
        }
        // Only a cluster knows that a well-formed namespace does not exist.
        let is_well_formed = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
        if let Some(name) =
            object.pointer_mut("/metadata/namespace").filter(|name| name.as_str().is_some_and(is_well_formed))
        {
            *name = Value::Null;
        }
        object
    }

    fn change(&mut self, root: &mut Value, schema: &Value) {
        let mut sites = Vec::new();
        collect_sites(root, schema, "", &mut sites);
        let (pointer, schema) = self.pick(sites);
        let value = root.pointer_mut(&pointer).expect("the site was just found");
        match (self.0.u8(..8), value) {
            (0..=3, Value::Object(fields)) if schema["properties"].is_object() => {
                let (name, field) = self.pick(schema["properties"].as_object().unwrap());
                fields.entry(name).or_insert_with(|| self.sample(field));
            }
            (0..=5, Value::Object(fields)) if !fields.is_empty() => {
                let name = self.pick(fields.keys()).clone();
                let removed = fields.remove(&name).filter(|_| self.0.u8(..3) == 0);
                fields
                    .extend(removed.map(|value| {
                        (self.pick([name.to_uppercase(), format!("{name}s"), format!("{name} ")]), value)
                    }));
            }
            (0..=4, Value::Array(items)) if !items.is_empty() => {
                let most = schema["maxItems"].as_u64().map_or(2, |most| most as usize);
                items.resize(most + self.0.usize(..2), items[0].clone());
            }
            (0..=5, value) if !pointer.is_empty() && !schema.is_null() => *value = self.sample(schema),
            (_, value) if !pointer.is_empty() => *value = self.anything(),
            (_, root) => root["status"] = self.sample(&schema["properties"]["status"]),
        }
    }

    /// A value that is of the right type, and valid or only just invalid.
    fn sample(&mut self, schema: &Value) -> Value {
        let bounds = |names: [&str; 2]| names.map(|name| schema[name].as_f64()).into_iter().flatten().map(|n| n as i64);
        let near = |bound: i64| [bound - 1, bound, bound + 1];
        match schema["type"].as_str() {
            _ if self.0.u8(..25) == 0 => self.anything(),
            _ if schema["enum"].is_array() => self.pick(schema["enum"].as_array().unwrap()).clone(),
            Some("object") => {
                let required = |name: &str| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
                let fields = schema["properties"].as_object().into_iter().flatten();
                let fields: Vec<_> = fields.filter(|(name, _)| required(name) || self.0.u8(..4) == 0).collect();
                fields.into_iter().map(|(name, field)| (name.clone(), self.sample(field))).collect()
            }
            Some("array") => (0..self.0.u8(..3)).map(|_| self.sample(&schema["items"])).collect(),
            Some("boolean") => json!(self.0.bool()),
            Some("integer" | "number") => {
                json!(
                    self.pick(
                        bounds(["minimum", "maximum"]).flat_map(near).chain([-1, 0, 1, 1 << 31]).collect::<Vec<_>>()
                    )
                )
            }
            _ => {
                let lengths = bounds(["minLength", "maxLength"]).flat_map(near).map(|length| length.max(0) as usize);
                let of_length: Vec<_> = lengths.flat_map(|length| ["a".repeat(length), "é".repeat(length)]).collect();
                if of_length.is_empty() || self.0.bool() {
                    json!(self.pick(TEXTS))
                } else {
                    json!(self.pick(of_length))
                }
            }
        }
    }

    fn anything(&mut self) -> Value {
        let text = self.pick(TEXTS);
        let values = json!([null, null, true, 0, -7, 1.5, 1e21, text, text, text, [], [null], [text], {}, {"a": text}]);
        self.pick(values.as_array().unwrap()).clone()
    }

    fn pick<I: IntoIterator<IntoIter: ExactSizeIterator>>(&mut self, options: I) -> I::Item {
        self.0.choice(options).expect("there are options")
    }
}

/// The JSON pointer and the schema of every value.
fn collect_sites<'a>(value: &Value, schema: &'a Value, pointer: &str, sites: &mut Vec<(String, &'a Value)>) {
    sites.push((pointer.to_owned(), schema));
    for (name, child) in value.as_object().into_iter().flatten() {
        if !(pointer.is_empty() && matches!(name.as_str(), "apiVersion" | "kind")) {
            let schema = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            collect_sites(child, schema, &format!("{pointer}/{}", name.replace('/', "~1")), sites);
        }
    }
    for (index, child) in value.as_array().into_iter().flatten().enumerate() {
        collect_sites(child, &schema["items"], &format!("{pointer}/{index}"), sites);
    }
}
