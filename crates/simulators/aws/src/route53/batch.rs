use super::{Action, Record, names};
use crate::wire::{ApiError, Result, Xml};

/// Tries a batch of changes on a copy of a zone's records, so that moto gets the whole batch or none of it.
pub(super) struct Trial<'a> {
    pub zone_name: &'a str,
    /// At least the record sets of every name in the batch.
    pub sets: Vec<Xml>,
}

/// A change that Route 53 would accept.
pub(super) struct Accepted {
    pub action: Action,
    pub set: Xml,
    /// Whether no such record set existed.
    pub is_new: bool,
}

impl Trial<'_> {
    pub fn apply(&mut self, action: &str, set: Xml) -> Result<Accepted> {
        let record = Record::from_xml(&set);
        self.check_shape(&record, &set)?;
        let is_same = |old: &Xml| ["Name", "Type", "SetIdentifier"].iter().all(|key| old.text(key) == set.text(key));
        let old = self.sets.iter().position(is_same).map(|index| self.sets.remove(index));
        let subject = format!("resource record set [name='{}', type='{}']", record.name, record.kind);
        match (action, old) {
            ("CREATE", Some(_)) => Err(refusal(format!("Tried to create {subject} but it already exists"))),
            ("CREATE" | "UPSERT", old) => {
                self.check_cname_stands_alone(&record)?;
                self.sets.push(set.clone());
                Ok(Accepted { action: Action::Upsert, set, is_new: old.is_none() })
            }
            ("DELETE", None) => Err(refusal(format!("Tried to delete {subject} but it was not found"))),
            ("DELETE", Some(_)) if record.name == self.zone_name && ["NS", "SOA"].contains(&record.kind.as_str()) => {
                Err(refusal(format!("A HostedZone must keep its {} record", record.kind)))
            }
            ("DELETE", Some(old)) if content(&old) != content(&set) => Err(refusal(format!(
                "Tried to delete {subject} but the values provided do not match the current values"
            ))),
            ("DELETE", Some(old)) => Ok(Accepted { action: Action::Delete, set: old, is_new: false }),
            (other, _) => Err(ApiError::new("InvalidInput", format!("'{other}' is not CREATE, DELETE or UPSERT"))),
        }
    }

    fn check_shape(&self, record: &Record, set: &Xml) -> Result<()> {
        let (name, zone) = (&record.name, self.zone_name);
        if set.find("AliasTarget").is_none() && (record.ttl.is_none() || record.values.is_empty()) {
            let message = format!("Expected either AliasTarget, or both TTL and ResourceRecords, for {name}");
            return Err(ApiError::new("InvalidInput", message));
        }
        let is_cname = record.kind == "CNAME";
        let problem = if let Some(flaw) = names::flaw(name) {
            format!("FATAL problem: {flaw} encountered with '{name}'")
        } else if name != zone && !name.ends_with(&format!(".{zone}")) {
            format!("RRSet with DNS name {name} is not permitted in zone {zone}")
        } else if is_cname && name == zone {
            format!("RRSet of type CNAME with DNS name {name} is not permitted at apex in zone {zone}")
        } else if is_cname && record.values.len() > 1 {
            format!("RRSet of type CNAME with DNS name {name} does not contain exactly one resource record.")
        } else {
            return Ok(());
        };
        Err(refusal(problem))
    }

    fn check_cname_stands_alone(&self, record: &Record) -> Result<()> {
        let Record { name, kind, .. } = record;
        let mut namesakes = self.sets.iter().filter(|other| other.text("Name") == name);
        if namesakes.any(|other| (other.text("Type") == "CNAME") != (kind == "CNAME")) {
            return Err(refusal(format!(
                "RRSet of type {kind} with DNS name {name} is not permitted as it conflicts with other records with \
                 the same DNS name in zone {}",
                self.zone_name
            )));
        }
        Ok(())
    }
}

/// What a deletion has to quote.
fn content(set: &Xml) -> (Option<u32>, Vec<String>, &str) {
    let Record { ttl, mut values, .. } = Record::from_xml(set);
    values.sort();
    (ttl, values, set.text("AliasTarget/DNSName"))
}

fn refusal(problem: String) -> ApiError {
    ApiError::new("InvalidChangeBatch", format!("[{problem}]"))
}
