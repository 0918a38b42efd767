//! A proxy between one hawser and everything that it talks to, which records its writes and makes them go wrong.
//!
//! ```text
//! let t = hawser("vpc-endpoint").aws(Options::default()).stopped().start().await?;
//! let proxy = FaultProxy::start(&t).await?;
//! proxy.arm(Fault::KillAfter, 0, |request| request.body.contains("Action=CreateVpcEndpoint&"));
//! t.hawser.start()?;
//! t.apply(MANIFESTS).await?;
//! eventually("hawser is killed", async || Ok(proxy.has_fired())).await?;
//! t.hawser.start()?;
//! ```

mod blackhole;
mod hostile;
mod refusal;
mod relay;
mod request;
mod upstream;
mod watches;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::Operator;
use crate::harness::Test;
pub use blackhole::Blackhole;
pub use hostile::{HostileServer, Hostility};
pub use request::{Request, Server, Write};
use upstream::Upstream;
pub use watches::Watches;

/// What happens to one write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// hawser gets SIGKILL, and the write goes nowhere.
    KillBefore,
    /// The write takes effect, and hawser gets SIGKILL in place of the reply.
    KillAfter,
    /// The write takes effect, and the connection breaks.
    LoseReply,
    /// The write takes effect, and its server hangs, reply included, until [`FaultProxy::resume`].
    HoldReply,
    /// The answer is 429, and the write goes nowhere.
    Throttle,
    /// The answer is 500, and the write goes nowhere.
    ServerError,
}

impl Fault {
    pub fn kills(self) -> bool {
        matches!(self, Self::KillBefore | Self::KillAfter)
    }
}

struct Trap {
    fault: Fault,
    /// How many matching writes are yet to take effect before it springs.
    skip: usize,
    matches: Box<dyn Fn(&Request) -> bool + Send>,
}

#[derive(Default)]
struct State {
    trap: Option<Trap>,
    fired: bool,
    tamper: Option<fn(&mut Request)>,
    writes: Vec<Write>,
}

struct Shared {
    hawser: Arc<Operator>,
    state: Mutex<State>,
    hung: watch::Sender<BTreeSet<Server>>,
    /// Each request that is being answered holds a clone.
    in_flight: Arc<()>,
    held: AtomicUsize,
    unanswered: AtomicUsize,
    watches: Arc<Watches>,
}

/// Stops on drop.
pub struct FaultProxy {
    shared: Arc<Shared>,
    _stop: DropGuard,
}

impl FaultProxy {
    /// Stands in front of the test's API server and simulators from hawser's next start.
    ///
    /// hawser reaches the API server over plain HTTP, and the proxy adds the rights of a superuser.
    pub async fn start(test: &Test) -> Result<Self> {
        let (hawser, stop) = (&test.hawser, CancellationToken::new());
        let shared = Arc::new(Shared {
            hawser: hawser.clone(),
            state: Mutex::default(),
            hung: watch::Sender::default(),
            in_flight: Arc::default(),
            held: AtomicUsize::new(0),
            unanswered: AtomicUsize::new(0),
            watches: Arc::default(),
        });
        let front = async |server, upstream| relay::serve(server, upstream, shared.clone(), stop.clone()).await;

        let identity = test.plane.superuser(&hawser.user())?;
        let url = front(Server::Kubernetes, Upstream::api_server(&identity).await?).await?;
        let kubeconfig = identity.kubeconfig().replace(test.plane.url(), &url);
        hawser.set_env("KUBECONFIG", hawser.scratch().write("proxied-kubeconfig", kubeconfig)?);

        let clouds = &test.clouds;
        for (server, variable, url) in [
            (Server::Atlas, "HAWSER_ATLAS_DOMAIN", clouds.atlas.as_ref().map(|atlas| atlas.url())),
            (Server::Aws, "AWS_ENDPOINT_URL", clouds.aws.as_ref().map(|aws| aws.url().to_owned())),
            (Server::Google, "HAWSER_GCP_ENDPOINT", clouds.google.as_ref().map(|google| google.url().to_owned())),
        ] {
            if let Some(url) = url {
                hawser.set_env(variable, front(server, Upstream::cloud(url)?).await?);
            }
        }
        Ok(Self { shared, _stop: stop.drop_guard() })
    }

    /// Lets `skip` matching writes take effect, and applies the fault to the next, once. A fault that follows the
    /// write's effect passes over a write that the server refuses.
    pub fn arm(&self, fault: Fault, skip: usize, matches: impl Fn(&Request) -> bool + Send + 'static) {
        let mut state = self.shared.state.lock();
        (state.trap, state.fired) = (Some(Trap { fault, skip, matches: Box::new(matches) }), false);
    }

    /// Whether the last armed fault has happened. After a kill, it is for the test to start hawser again.
    pub fn has_fired(&self) -> bool {
        self.shared.state.lock().fired
    }

    /// Changes every write on its way. No simulator checks a signature of the body.
    pub fn tamper(&self, change: fn(&mut Request)) {
        self.shared.state.lock().tamper = Some(change);
    }

    /// The writes since the last call, in the order in which they ended.
    pub fn take_writes(&self) -> Vec<Write> {
        std::mem::take(&mut self.shared.state.lock().writes)
    }

    /// Whether hawser is waiting for an answer, other than a watch's events or from a server that hangs.
    pub fn is_busy(&self) -> bool {
        Arc::strong_count(&self.shared.in_flight) > 1
    }

    /// Leaves every new request to this server waiting, until [`Self::resume`] or until hawser gives it up.
    pub fn hang(&self, server: Server) {
        self.shared.hang(server);
    }

    pub fn resume(&self) {
        self.shared.hung.send_modify(BTreeSet::clear);
    }

    /// How many requests have had to wait for a server that hung.
    pub fn held_requests(&self) -> usize {
        self.shared.held.load(Ordering::Relaxed)
    }

    /// How many requests have failed because their server was down.
    pub fn unanswered_requests(&self) -> usize {
        self.shared.unanswered.load(Ordering::Relaxed)
    }

    pub fn watches(&self) -> &Watches {
        &self.shared.watches
    }
}

impl Shared {
    fn hang(&self, server: Server) {
        self.hung.send_modify(|hung| _ = hung.insert(server));
    }

    async fn wait_while_hung(&self, server: Server) {
        if self.hung.borrow().contains(&server) {
            self.held.fetch_add(1, Ordering::Relaxed);
            self.hung.subscribe().wait_for(|hung| !hung.contains(&server)).await.ok();
        }
    }
}

impl State {
    /// Springs the trap if it is for this write and its fault belongs at this stage of it.
    fn spring(&mut self, request: &Request, took_effect: bool) -> Option<Fault> {
        let trap = self.trap.as_mut().filter(|trap| (trap.matches)(request))?;
        if trap.skip > 0 {
            trap.skip -= usize::from(took_effect);
            return None;
        }
        let follows_effect = matches!(trap.fault, Fault::KillAfter | Fault::LoseReply | Fault::HoldReply);
        self.trap.take_if(|_| follows_effect == took_effect).map(|trap| trap.fault)
    }
}
