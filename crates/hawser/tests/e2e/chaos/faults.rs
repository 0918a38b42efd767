//! Kills, partitions and cloud errors.

use std::time::Duration;

use hawser_sandbox::faults::Server;
use simulated_google::{Call, Matching};
use tokio::time::{Instant, sleep};

use super::Spell;
use super::dice::{Deck, Dice};
use super::stage::Stage;
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Partition {
    /// The open connections carry nothing any more, and stay open.
    Silence,
    /// Every connection is closed, for some seconds.
    Outage,
}

const PARTITIONS: [(Partition, Server); 8] = [
    (Partition::Silence, Server::Kubernetes),
    (Partition::Silence, Server::Atlas),
    (Partition::Silence, Server::Aws),
    (Partition::Silence, Server::Google),
    (Partition::Outage, Server::Kubernetes),
    (Partition::Outage, Server::Atlas),
    (Partition::Outage, Server::Aws),
    (Partition::Outage, Server::Google),
];

const AWS_ACTIONS: [&str; 12] = [
    "AuthorizeSecurityGroupIngress",
    "ChangeResourceRecordSets",
    "CreateHostedZone",
    "CreateSecurityGroup",
    "CreateVpcEndpoint",
    "DeleteHostedZone",
    "DeleteSecurityGroup",
    "DeleteVpcEndpoints",
    "DescribeSecurityGroups",
    "DescribeVpcEndpoints",
    "ListResourceRecordSets",
    "RevokeSecurityGroupIngress",
];

/// Kills hawser now and then, and a last time when `length` is over.
pub async fn kill_for(stage: &Stage, mut dice: Dice, length: Duration) -> Result<()> {
    let end = Instant::now() + length;
    while Instant::now() < end {
        sleep(dice.millis(2_000..40_000).min(end - Instant::now())).await;
        let _no_undo_is_due = stage.undo_window.write().await;
        let _link = stage.api_server_link.lock().await;
        stage.journal.action("Kill", format!("at {}", stage.measure()?));
        stage.start_hawser().await?;
    }
    Ok(())
}

pub struct Faults<'a> {
    network: Network<'a>,
    clouds: CloudErrors<'a>,
}

impl<'a> Faults<'a> {
    pub fn new(stage: &'a Stage, dice: &mut Dice) -> Self {
        Self {
            network: Network { stage, dice: dice.fork(), deck: Deck::of(&PARTITIONS) },
            clouds: CloudErrors { stage, dice: dice.fork() },
        }
    }

    pub async fn act(&mut self, spell: &Spell) -> Result<()> {
        tokio::join!(self.network.act(spell), self.clouds.act(spell));
        Ok(())
    }
}

struct Network<'a> {
    stage: &'a Stage,
    dice: Dice,
    deck: Deck<(Partition, Server)>,
}

impl Network<'_> {
    async fn act(&mut self, spell: &Spell) {
        while spell.pause(self.dice.millis(3_000..45_000)).await {
            let ((partition, server), length) = (self.deck.deal(&mut self.dice), self.dice.millis(1_000..8_000));
            let _link = self.stage.api_server_link.lock().await;
            self.stage.journal.action(format!("{partition:?} of {server:?}"), "");
            for (_, relay) in self.stage.relays.iter().filter(|(behind, _)| *behind == server) {
                match partition {
                    Partition::Silence => relay.silence_open_connections(),
                    Partition::Outage => {
                        relay.cut();
                        sleep(length).await;
                        relay.reconnect();
                        self.stage.journal.note(format!("{server:?} is back"));
                    }
                }
            }
        }
    }
}

struct CloudErrors<'a> {
    stage: &'a Stage,
    dice: Dice,
}

impl CloudErrors<'_> {
    async fn act(&mut self, spell: &Spell) {
        // Without calm between the errors, one would lie in wait for each retry of an object that has backed off.
        while spell.pause(self.dice.millis(0..10_000)).await {
            let times = self.dice.number(1..4);
            self.arm_atlas(times);
            self.arm_aws(times);
            self.arm_google(times);
            spell.pause(self.dice.millis(2_000..8_000)).await;
            self.stage.atlas().clear_faults();
            self.stage.aws().clear_faults();
            self.stage.google().clear_faults();
        }
    }

    fn arm_atlas(&mut self, times: usize) {
        use simulated_atlas::Fault;
        let (name, fault) = self.dice.pick(&[
            ("500", Fault::server_error()),
            ("502", Fault::bare(502)),
            ("503", Fault::unavailable(Some(1))),
            ("429", Fault::rate_limited(Some(2))),
            ("a lost reply", Fault::lost_reply()),
        ]);
        let method = self.dice.pick(&["GET", "POST", "PATCH", "DELETE"]);
        self.stage.journal.action("Errors armed in Atlas", format!("{name} for {times} {method}"));
        self.stage.atlas().inject(fault.method(method).times(times));
    }

    fn arm_aws(&mut self, times: usize) {
        use simulated_aws::Fault;
        let (name, fault) = self.dice.pick(&[
            ("500", Fault::error("InternalError")),
            ("503", Fault::error("RequestLimitExceeded")),
            ("a lost reply", Fault::LoseReply),
        ]);
        let action = self.dice.pick(&AWS_ACTIONS);
        self.stage.journal.action("Errors armed in AWS", format!("{name} for {times} {action}"));
        self.stage.aws().inject(action, times, fault);
    }

    fn arm_google(&mut self, times: usize) {
        use simulated_google::Fault;
        let (name, fault) = self.dice.pick(&[
            ("503", Fault::http(503, "backendError", "Try again.")),
            ("a rate limit", Fault::http(403, "rateLimitExceeded", "Rate Limit Exceeded")),
            ("a failed operation", Fault::failed_operation(503, "INTERNAL_ERROR", "Try again.")),
            ("a lost reply", Fault::LostReply),
            ("a concurrent edit", Fault::ConcurrentEdit),
        ]);
        let call = self.dice.pick(&[Call::Get, Call::Insert, Call::Patch, Call::Delete, Call::GetOperation]);
        self.stage.journal.action("Errors armed in Google", format!("{name} for {times} {call:?}"));
        self.stage.google().inject(Matching::call(call).times(times), fault);
    }
}
