//! What stands between a client and its call: credentials, rate limits, permissions and injected faults.

mod faults;
mod identities;
mod throttle;

pub use faults::Fault;
pub(crate) use faults::Faults;
pub use identities::AccessKey;
pub(crate) use identities::{Caller, Identities, Trust};
pub(crate) use throttle::Throttle;

use crate::cloud::State;
use crate::wire::{Call, Credential, Origin, Result};

/// Fills in who is calling, and refuses the call or names the fault that it is to meet.
pub(crate) fn admit(state: &mut State, call: &mut Call, credential: Option<&Credential>) -> Result<Option<Fault>> {
    if call.action != "AssumeRoleWithWebIdentity" {
        let caller = state.identities.authenticate(call.service, credential)?;
        call.scope.account.clone_from(&caller.account);
        call.origin = Origin::Client(Some(caller));
    }
    state.throttle.admit(call)?;
    state.identities.authorize(call)?;
    Ok(state.faults.take(&call.action))
}
