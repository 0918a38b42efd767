use hawser_engine::has_finalizer;

use super::*;

/// An object that wants a cloud to hold `wanted` things. Each takes one wait to become ready.
#[derive(Default)]
struct Things {
    metadata: ObjectMeta,
    wanted: usize,
    made: usize,
    ready: usize,
    /// The cloud accepts each write and ignores it.
    is_deaf: bool,
    /// The cloud loses one thing before each pass.
    is_leaky: bool,
    writes: usize,
}

impl Rig for Things {
    type Action = ();
    type Reason = ();

    fn metadata(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }

    async fn observe(&mut self) -> Result<(), Problem<()>> {
        self.made = self.made.saturating_sub(self.is_leaky.into());
        Ok(())
    }

    fn plan(&self) -> Plan<(), ()> {
        let hold = Step::edit_if_needed(MetadataEdit::default().add_finalizer("things"), &self.metadata, "to hold it");
        // All creates read alike, and their reasons change with every write.
        let create = |index: usize| {
            let reason = format!("{} writes were not enough", self.writes);
            Step::new(Verb::Create, "a thing", reason).keyed(index.to_string()).by(())
        };
        let steps = hold.into_iter().chain((self.made..self.wanted).map(create)).collect();
        Plan { steps, outcome: if self.ready < self.wanted { Outcome::waiting((), "not yet") } else { Outcome::Ready } }
    }

    async fn apply(&mut self, (): ()) -> Result<Applied, Problem<()>> {
        self.writes += 1;
        self.made += usize::from(!self.is_deaf);
        Ok(Applied::Recorded)
    }

    async fn wait(&mut self) {
        self.ready += 1;
    }
}

#[tokio::test]
async fn steps_that_read_alike_are_told_apart_by_their_keys() {
    let mut things = Things { wanted: 3, ..Things::default() };
    let played = settle(&mut things).await;
    assert_eq!((played.writes().count(), played.outcome), (3, Outcome::Ready));
    assert!(has_finalizer(&things.metadata, "things"));
}

#[tokio::test]
async fn a_write_without_effect_is_not_repeated_however_it_is_worded() {
    let mut things = Things { wanted: 1, is_deaf: true, ..Things::default() };
    let message = "still needed after it was tried: create a thing (1 writes were not enough)";
    assert_eq!(settle(&mut things).await.outcome, Outcome::retry((), message));
    assert_eq!(things.writes, 1);
}

#[tokio::test]
#[should_panic(expected = "ready, and then")]
async fn an_object_that_writes_again_once_it_is_ready_fails_the_test() {
    settle(&mut Things { wanted: 1, is_leaky: true, ..Things::default() }).await;
}
