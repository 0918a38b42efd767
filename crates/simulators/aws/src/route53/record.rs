use crate::wire::{Rest, Xml};

/// A record set. Read back, its name is as Route 53 lists it: in lower case, with a final dot and `\052` for `*`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub name: String,
    /// Such as `CNAME`.
    pub kind: String,
    /// Absent on an alias.
    pub ttl: Option<u32>,
    pub values: Vec<String>,
}

impl Record {
    /// A record with one value and a TTL of 300 seconds.
    pub fn new(name: &str, kind: &str, value: &str) -> Self {
        Self { name: name.into(), kind: kind.into(), ttl: Some(300), values: vec![value.into()] }
    }

    pub(crate) fn from_xml(set: &Xml) -> Self {
        Self {
            name: set.text("Name").into(),
            kind: set.text("Type").into(),
            ttl: set.text("TTL").parse().ok(),
            values: set.texts("ResourceRecords/ResourceRecord/Value"),
        }
    }

    pub(crate) fn to_xml(&self) -> Xml {
        let values = self.values.iter().map(|value| Xml::new("ResourceRecord").field("Value", value));
        Xml::new("ResourceRecordSet")
            .field("Name", &self.name)
            .field("Type", &self.kind)
            .optional_field("TTL", self.ttl)
            .with(Xml::new("ResourceRecords").with_all(values))
    }
}

/// The two changes that moto carries out reliably.
#[derive(Clone, Copy)]
pub(crate) enum Action {
    Upsert,
    Delete,
}

pub(crate) fn change_request(zone: &str, changes: impl IntoIterator<Item = (Action, Xml)>) -> Rest {
    let changes = changes.into_iter().map(|(action, set)| {
        let action = match action {
            Action::Upsert => "UPSERT",
            Action::Delete => "DELETE",
        };
        Xml::new("Change").field("Action", action).with(set)
    });
    let batch = Xml::new("ChangeBatch").with(Xml::new("Changes").with_all(changes));
    Rest::post(format!("hostedzone/{zone}/rrset"), Xml::new("ChangeResourceRecordSetsRequest").with(batch))
}
