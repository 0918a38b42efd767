//! The faults of a collection's spec, and its selector as the API server reads it.

use hawser_engine::bounds::KIB;
use hawser_engine::{APPROVAL_RECORD, APPROVED, Faults, Invalid, MEMO_ANNOTATION, non_empty};
use hawser_validate::names::{ANNOTATION_KEY, API_VERSION, KIND, LABEL_VALUE, NAMESPACE, QUALIFIED_NAME, TextRule};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube::core::Expression;

use super::member::MEMBERSHIP_LABEL;
use super::view::{CollectionView, Texts};

const SELECTOR: &str = "spec.observeObjects.selector";
const TEMPLATE: &str = "spec.objectTemplate.metadata";
/// It travels in a URL.
const SELECTOR_BYTES: usize = 8 * KIB;
/// A plan holds a copy for each member.
const TEMPLATE_BYTES: usize = 16 * KIB;

pub fn faults(view: CollectionView) -> Vec<Invalid> {
    let mut faults = Faults::default();
    let criteria = &view.spec.observe_objects;
    demand(&mut faults, "spec.observeObjects.apiVersion", API_VERSION, &criteria.api_version);
    demand(&mut faults, "spec.observeObjects.kind", KIND, &criteria.kind);
    if let Some(namespace) = non_empty(&criteria.namespace) {
        demand(&mut faults, "spec.observeObjects.namespace", NAMESPACE, namespace);
    }
    check_selector(&mut faults, &criteria.selector);
    check_template(&mut faults, view);
    faults.0.extend(view.config().err());
    faults.0
}

/// The terms of a selector that has no [`faults`].
pub fn selector_terms(selector: &LabelSelector) -> Vec<String> {
    let labels =
        selector.match_labels.iter().flatten().map(|(key, value)| Expression::Equal(key.clone(), value.clone()));
    let expressions = selector.match_expressions.iter().flatten().filter_map(|it| expression(it).ok());
    labels.chain(expressions).map(|term| term.to_string()).collect()
}

fn expression(requirement: &LabelSelectorRequirement) -> Result<Expression, &'static str> {
    let (key, values) = (requirement.key.clone(), requirement.values.clone().unwrap_or_default());
    match (requirement.operator.as_str(), values.is_empty()) {
        ("In", false) => Ok(Expression::In(key, values.into_iter().collect())),
        ("NotIn", false) => Ok(Expression::NotIn(key, values.into_iter().collect())),
        ("Exists", true) => Ok(Expression::Exists(key)),
        ("DoesNotExist", true) => Ok(Expression::DoesNotExist(key)),
        ("In" | "NotIn", true) => Err("In and NotIn need values"),
        ("Exists" | "DoesNotExist", false) => Err("Exists and DoesNotExist take no values"),
        _ => Err("the operator must be In, NotIn, Exists or DoesNotExist"),
    }
}

/// A key or value that is no label's could hold a comma or an operator, and so change the meaning of the query.
fn check_selector(faults: &mut Faults, selector: &LabelSelector) {
    let bytes = selector_terms(selector).join(",").len();
    faults.0.extend(Invalid::too_long(SELECTOR, bytes, SELECTOR_BYTES, "bytes"));
    if let Some(labels) = &selector.match_labels {
        check_labels(faults, &format!("{SELECTOR}.matchLabels"), labels);
    }
    for (index, requirement) in selector.match_expressions.iter().flatten().enumerate() {
        let path = format!("{SELECTOR}.matchExpressions[{index}]");
        demand(faults, &format!("{path}.key"), QUALIFIED_NAME, &requirement.key);
        for (index, value) in requirement.values.iter().flatten().enumerate() {
            demand(faults, &format!("{path}.values[{index}]"), LABEL_VALUE, value);
        }
        faults.0.extend(expression(requirement).err().map(|problem| Invalid::new(path, problem)));
    }
}

fn check_template(faults: &mut Faults, view: CollectionView) {
    let (labels, annotations) = (view.template_labels(), view.template_annotations());
    let bytes = labels.iter().chain(&annotations).map(|(key, value)| key.len() + value.len()).sum();
    faults.0.extend(Invalid::too_long(TEMPLATE, bytes, TEMPLATE_BYTES, "bytes"));

    let path = format!("{TEMPLATE}.labels");
    check_labels(faults, &path, &labels);
    let names_another = labels.get(MEMBERSHIP_LABEL).is_some_and(|name| name != view.name());
    faults.when(names_another, path, format!("{MEMBERSHIP_LABEL} is always the collection's name"));

    let path = format!("{TEMPLATE}.annotations");
    for key in annotations.keys() {
        faults.when(
            !(ANNOTATION_KEY.accepts)(key),
            &path,
            format!("the key {key:?} must be {}", ANNOTATION_KEY.demand),
        );
        let is_reserved = [APPROVAL_RECORD, APPROVED, MEMO_ANNOTATION].contains(&key.as_str());
        faults.when(is_reserved, &path, format!("{key} is about one Object, and cannot come from a template"));
    }
}

fn check_labels(faults: &mut Faults, path: &str, labels: &Texts) {
    for (key, value) in labels {
        faults.when(!(QUALIFIED_NAME.accepts)(key), path, format!("the key {key:?} must be {}", QUALIFIED_NAME.demand));
        faults.when(
            !(LABEL_VALUE.accepts)(value),
            path,
            format!("the value of {key:?} must be {}", LABEL_VALUE.demand),
        );
    }
}

fn demand(faults: &mut Faults, path: &str, rule: TextRule, text: &str) {
    faults.when(!(rule.accepts)(text), path, format!("must be {}", rule.demand));
}
