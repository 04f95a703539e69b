//! Gets an element ready for input: in view, enabled, uncovered, and still what the model saw.

use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::Session;
use followspot_page::facts::Extent;
use followspot_page::input::{HitTest, Point};
use followspot_page::model_text::reference;
use followspot_page::snapshot::{Control, ControlState, Snapshot};
use tokio::time::{Instant, sleep};

use crate::call::{Call, Located};
use crate::error::{Error, Result, Unfit};
use crate::walk::Pass;
use crate::world::World;

const RETRY: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    /// A press follows, and is guarded.
    Press,
    Hover,
    /// Keys or a script will change it, so it need not be exactly under the pointer.
    Edit,
}

/// Where the mouse reaches an element.
pub(crate) struct Spot {
    /// Input goes to the element's own process: the browser's idea of where a frame is lags a scroll.
    pub session: Session,
    pub point: Point,
    /// The same place in the top frame.
    pub in_tab: Point,
}

/// An element that is ready, and the screen as it was just before the input.
pub(crate) struct Ready {
    pub snapshot: Snapshot,
    pub index: usize,
    pub control: Control,
    pub spot: Spot,
    /// Its ref and name, as a draft.
    pub subject: String,
    _guard: PressGuard,
}

/// Turns the page's check on presses off, however the call ends.
struct PressGuard(Option<Arc<World>>);

impl Drop for PressGuard {
    fn drop(&mut self) {
        self.0.iter().for_each(|world| world.post("disarm", ()));
    }
}

/// What the page says of a point, once it has been carried up through every frame.
struct Reach {
    hit_test: HitTest,
    /// The document that `hit_test` is about.
    document: followspot_page::snapshot::DocumentId,
    in_session: Point,
}

impl Call<'_> {
    async fn carry_up(&self, located: &Located, mut reach: Reach) -> Result<Reach> {
        let lineage: Vec<_> = self.tracker.state().lineage(&located.world.frame).map(str::to_owned).collect();
        let mut same_session = true;
        for pair in lineage.windows(2) {
            let (HitTest::Reachable { point } | HitTest::Covered { same_widget: true, point, .. }) =
                reach.hit_test
            else {
                break;
            };
            let parent = self.tracker.world(&pair[1]).await?;
            self.tracker.adopt_frames(&parent).await;
            same_session &= parent.session.id() == located.world.session.id();
            match (parent.call("hitTestFrame", (&pair[0], point)).await?, &mut reach.hit_test) {
                (
                    HitTest::Reachable { point: outer },
                    HitTest::Reachable { point } | HitTest::Covered { point, .. },
                ) => {
                    *point = outer;
                    if same_session {
                        reach.in_session = outer;
                    }
                }
                (other, _) => (reach.hit_test, reach.document) = (other, parent.document),
            }
        }
        Ok(reach)
    }

    /// Aims at the element and walks the screen: in one round trip, when it is in the top frame.
    async fn survey_target(&self, located: &Located, intent: Intent) -> Result<(Reach, Snapshot)> {
        let aiming =
            located.world.call::<HitTest, _>("hitTest", (located.target.id, intent == Intent::Press));
        let aiming = async {
            let hit_test = aiming.await?;
            let (HitTest::Reachable { point: in_session } | HitTest::Covered { point: in_session, .. }) =
                hit_test
            else {
                return Ok(Reach {
                    hit_test,
                    document: located.target.document,
                    in_session: Point::default(),
                });
            };
            self.carry_up(located, Reach { hit_test, document: located.target.document, in_session }).await
        };
        let pass = Pass { include: vec![located.target], begin: true, ..Pass::of(Extent::Viewport) };
        if self.tracker.state().lineage(&located.world.frame).count() == 1 {
            tokio::try_join!(aiming, self.look(located.tab, pass))
        } else {
            Ok((aiming.await?, self.look(located.tab, pass).await?))
        }
    }

    /// What to call the thing that covers an element: the control or the panel that it is part of.
    async fn name_cover(
        &self,
        located: &Located,
        cover: followspot_page::snapshot::NodeId,
    ) -> Result<String> {
        if !self.reveals {
            return Ok("another element".to_owned());
        }
        let snapshot =
            self.look(located.tab, Pass { include: vec![cover], ..Pass::of(Extent::Viewport) }).await?;
        Ok(match snapshot.index_of(cover) {
            Some(index) => self.mention(&snapshot, snapshot.enclosing(index)),
            None => "another element".to_owned(),
        })
    }

    /// Waits briefly for the element to be usable. `check` refuses at once what waiting cannot mend.
    pub(crate) async fn approach(
        &self,
        located: &Located,
        intent: Intent,
        check: impl Fn(&Snapshot, usize) -> std::result::Result<(), Unfit>,
    ) -> Result<Ready> {
        let give_up = (Instant::now() + self.timeouts.usable()).min(self.deadline - RETRY * 5);
        loop {
            let guard = PressGuard((intent == Intent::Press).then(|| located.world.clone()));
            let (reach, snapshot) = match self.survey_target(located, intent).await {
                Err(Error::Interrupted) => return Err(Error::Stale(located.name)),
                // A script that was stopped for hanging can take ours with it.
                Err(Error::Browser(_)) => self.survey_target(located, intent).await?,
                other => other?,
            };
            if matches!(reach.hit_test, HitTest::Detached) {
                return Err(Error::Stale(located.name));
            }
            let index = snapshot.index_of(located.target);
            let subject =
                index.map_or_else(|| reference(located.name), |index| self.mention(&snapshot, index));
            let refuse = |why| Err(self.unfit(&subject, why, ""));
            let late = Instant::now() >= give_up;
            let why = match index.filter(|&index| snapshot.is_shown(index)) {
                None => Unfit::Unseen,
                Some(index) => {
                    let control = Control::new(&snapshot, index);
                    if let Err(why) = check(&snapshot, index) {
                        return refuse(why);
                    }
                    if intent != Intent::Hover
                        && self.driver.refs.lock().was_renamed(located.name, control.identity())
                    {
                        return refuse(Unfit::Renamed);
                    }
                    // A label or a placeholder that is drawn over a field is part of it.
                    let is_field =
                        snapshot.page.element(index).is_some_and(|element| element.field.is_some())
                            && control.role != "button";
                    let in_tab = match reach.hit_test {
                        HitTest::Reachable { point } => Some(point),
                        HitTest::Covered { same_widget: true, point, .. }
                            if is_field || control.role == "combobox" =>
                        {
                            Some(point)
                        }
                        // A field that its widget has put out of sight still takes keys.
                        HitTest::NotVisible
                            if intent == Intent::Edit && is_field && !snapshot.is_blocked(index) =>
                        {
                            Some(Point::default())
                        }
                        _ => None,
                    };
                    match (in_tab, &reach.hit_test) {
                        _ if control.is(ControlState::DISABLED)
                            && intent != Intent::Hover
                            && !snapshot.is_blocked(index) =>
                        {
                            Unfit::Disabled
                        }
                        (Some(in_tab), _) => {
                            let spot = Spot {
                                session: located.world.session.clone(),
                                point: reach.in_session,
                                in_tab,
                            };
                            return Ok(Ready { snapshot, index, control, spot, subject, _guard: guard });
                        }
                        (None, HitTest::Covered { by, .. }) if late => Unfit::Covered(
                            self.name_cover(
                                located,
                                followspot_page::snapshot::NodeId { document: reach.document, id: *by },
                            )
                            .await?,
                        ),
                        (None, HitTest::Moving) => Unfit::Moving,
                        (None, _) => Unfit::Unseen,
                    }
                }
            };
            if late {
                return refuse(why);
            }
            drop(guard);
            sleep(RETRY).await;
        }
    }
}
