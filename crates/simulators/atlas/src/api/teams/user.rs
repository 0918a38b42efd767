//! A person in the organization, as each version of the API shows them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{call::merged, ids};

const INVITATION_LIFETIME: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Clone)]
pub struct User {
    pub id: String,
    pub username: String,
    /// Whether they have yet to accept their invitation.
    pub is_pending: bool,
    org_id: String,
    created: Timestamp,
}

impl User {
    pub fn new(org_id: &str, username: &str, is_pending: bool) -> Self {
        Self { id: ids::object_id(), username: username.into(), is_pending, org_id: org_id.into(), created: ids::now() }
    }

    pub fn status(&self) -> &'static str {
        if self.is_pending { "PENDING" } else { "ACTIVE" }
    }

    pub fn view(&self, team_ids: &[&str]) -> Value {
        let details = if self.is_pending {
            json!({
                "invitationCreatedAt": self.created,
                "invitationExpiresAt": self.created + INVITATION_LIFETIME,
                "inviterUsername": "owner@example.com",
            })
        } else {
            self.profile()
        };
        let membership = json!({
            "id": self.id,
            "username": self.username,
            "orgMembershipStatus": self.status(),
            "roles": {"orgRoles": ["ORG_MEMBER"], "groupRoleAssignments": []},
            "teamIds": team_ids,
        });
        merged(details, membership)
    }

    /// As version 2023-01-01 shows an active user.
    pub fn older_view(&self, team_ids: &[&str]) -> Value {
        let membership = json!({
            "id": self.id,
            "username": self.username,
            "emailAddress": self.username,
            "mobileNumber": null,
            "roles": [{"orgId": self.org_id, "roleName": "ORG_MEMBER"}],
            "teamIds": team_ids,
        });
        merged(self.profile(), membership)
    }

    fn profile(&self) -> Value {
        json!({
            "country": "US",
            "createdAt": self.created,
            "firstName": "First",
            "lastAuth": self.created,
            "lastName": "Last",
            "mobileNumber": null,
        })
    }
}
