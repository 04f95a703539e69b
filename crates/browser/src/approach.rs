//! Gets an element ready for input: in view, enabled, uncovered, and still what the model saw.

use std::sync::Arc;
use std::time::Duration;

use followspot_cdp::Session;
use followspot_page::facts::Extent;
use followspot_page::gesture::{Aim, Point};
use followspot_page::markers::reference;
use followspot_page::{Control, Reading};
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
    pub reading: Reading,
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
    aim: Aim,
    /// The document that `aim` is about.
    document: followspot_page::DocumentId,
    in_session: Point,
}

impl Call<'_> {
    async fn carry_up(&self, located: &Located, mut reach: Reach) -> Result<Reach> {
        let lineage: Vec<_> = self.tracker.state().lineage(&located.world.frame).map(str::to_owned).collect();
        let mut same_session = true;
        for pair in lineage.windows(2) {
            let (Aim::Clear { point } | Aim::Covered { near: true, point, .. }) = reach.aim else { break };
            let parent = self.tracker.world(&pair[1]).await?;
            self.tracker.adopt_frames(&parent).await;
            same_session &= parent.session.id() == located.world.session.id();
            match (parent.call("aimThrough", (&pair[0], point)).await?, &mut reach.aim) {
                (Aim::Clear { point: outer }, Aim::Clear { point } | Aim::Covered { point, .. }) => {
                    *point = outer;
                    if same_session {
                        reach.in_session = outer;
                    }
                }
                (other, _) => (reach.aim, reach.document) = (other, parent.document),
            }
        }
        Ok(reach)
    }

    /// Aims at the element and walks the screen: in one round trip, when it is in the top frame.
    async fn survey_target(&self, located: &Located, intent: Intent) -> Result<(Reach, Reading)> {
        let aiming = located.world.call::<Aim, _>("aim", (located.target.id, intent == Intent::Press));
        let aiming = async {
            let aim = aiming.await?;
            let (Aim::Clear { point: in_session } | Aim::Covered { point: in_session, .. }) = aim else {
                return Ok(Reach { aim, document: located.target.document, in_session: Point::default() });
            };
            self.carry_up(located, Reach { aim, document: located.target.document, in_session }).await
        };
        let pass = Pass { include: vec![located.target], begin: true, ..Pass::of(Extent::Screen) };
        if self.tracker.state().lineage(&located.world.frame).count() == 1 {
            tokio::try_join!(aiming, self.look(located.tab, pass))
        } else {
            Ok((aiming.await?, self.look(located.tab, pass).await?))
        }
    }

    /// What to call the thing that covers an element: the control or the panel that it is part of.
    async fn name_cover(&self, located: &Located, cover: followspot_page::Target) -> Result<String> {
        if !self.reveals {
            return Ok("another element".to_owned());
        }
        let reading =
            self.look(located.tab, Pass { include: vec![cover], ..Pass::of(Extent::Screen) }).await?;
        Ok(match reading.index_of(cover) {
            Some(index) => self.mention(&reading, reading.enclosing(index)),
            None => "another element".to_owned(),
        })
    }

    /// Waits briefly for the element to be usable. `check` refuses at once what waiting cannot mend.
    pub(crate) async fn approach(
        &self,
        located: &Located,
        intent: Intent,
        check: impl Fn(&Reading, usize) -> std::result::Result<(), Unfit>,
    ) -> Result<Ready> {
        let give_up = (Instant::now() + self.timeouts.usable()).min(self.deadline - RETRY * 5);
        loop {
            let guard = PressGuard((intent == Intent::Press).then(|| located.world.clone()));
            let (reach, reading) = match self.survey_target(located, intent).await {
                Err(Error::Interrupted) => return Err(Error::Stale(located.name)),
                // A script that was stopped for hanging can take ours with it.
                Err(Error::Browser(_)) => self.survey_target(located, intent).await?,
                other => other?,
            };
            if matches!(reach.aim, Aim::Gone) {
                return Err(Error::Stale(located.name));
            }
            let index = reading.index_of(located.target);
            let subject =
                index.map_or_else(|| reference(located.name), |index| self.mention(&reading, index));
            let refuse = |why| Err(self.unfit(&subject, why, ""));
            let late = Instant::now() >= give_up;
            let why = match index.filter(|&index| reading.is_shown(index)) {
                None => Unfit::Unseen,
                Some(index) => {
                    let control = reading.control(index);
                    if let Err(why) = check(&reading, index) {
                        return refuse(why);
                    }
                    if intent != Intent::Hover
                        && self.driver.refs.lock().was_renamed(located.name, control.identity())
                    {
                        return refuse(Unfit::Renamed);
                    }
                    // A label or a placeholder that is drawn over a field is part of it.
                    let is_field = reading.page.element(index).is_some_and(|element| element.field.is_some())
                        && control.role != "button";
                    let in_tab = match reach.aim {
                        Aim::Clear { point } => Some(point),
                        Aim::Covered { near: true, point, .. } if is_field || control.role == "combobox" => {
                            Some(point)
                        }
                        // A field that its widget has put out of sight still takes keys.
                        Aim::Unseen if intent == Intent::Edit && is_field && !reading.is_blocked(index) => {
                            Some(Point::default())
                        }
                        _ => None,
                    };
                    match (in_tab, &reach.aim) {
                        _ if control.disabled && intent != Intent::Hover && !reading.is_blocked(index) => {
                            Unfit::Disabled
                        }
                        (Some(in_tab), _) => {
                            let spot = Spot {
                                session: located.world.session.clone(),
                                point: reach.in_session,
                                in_tab,
                            };
                            return Ok(Ready { reading, index, control, spot, subject, _guard: guard });
                        }
                        (None, Aim::Covered { by, .. }) if late => Unfit::Covered(
                            self.name_cover(
                                located,
                                followspot_page::Target { document: reach.document, id: *by },
                            )
                            .await?,
                        ),
                        (None, Aim::Moving) => Unfit::Moving,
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
