//! Moves, clicks and the wheel, in the coordinates of one session's top frame.

use followspot_cdp::Session;
pub use followspot_cdp::protocol::input::MouseButton;
use followspot_cdp::protocol::input::{DispatchMouseEventParams, DispatchMouseEventType};
use followspot_page::input::Point;

use super::keyboard::Ack;

pub struct Mouse {
    session: Session,
    at: Point,
    modifiers: i64,
    held: Option<(MouseButton, i64)>,
}

impl Mouse {
    pub fn new(session: Session, at: Point, modifiers: i64) -> Self {
        Self { session, at, modifiers, held: None }
    }

    fn event(&self, kind: DispatchMouseEventType) -> DispatchMouseEventParams {
        let button = self.held.as_ref().map(|(button, _)| button.clone());
        let buttons = match button {
            None | Some(MouseButton::None) => 0,
            Some(MouseButton::Left) => 1,
            Some(MouseButton::Right) => 2,
            Some(MouseButton::Middle) => 4,
            Some(MouseButton::Back) => 8,
            Some(MouseButton::Forward) => 16,
        };
        DispatchMouseEventParams {
            modifiers: Some(self.modifiers),
            force: button.is_some().then_some(0.5),
            button,
            buttons: Some(buttons),
            ..DispatchMouseEventParams::new(kind, self.at.x, self.at.y)
        }
    }

    pub fn move_to(&mut self, at: Point) -> Ack {
        self.at = at;
        self.session.send_as(self.event(DispatchMouseEventType::MouseMoved))
    }

    /// `count` is 2 for the second press of a double click.
    pub fn down(&mut self, button: MouseButton, count: i64) -> Ack {
        self.held = Some((button, count));
        self.session.send_as(DispatchMouseEventParams {
            click_count: Some(count),
            ..self.event(DispatchMouseEventType::MousePressed)
        })
    }

    pub fn up(&mut self) -> Option<Ack> {
        let (button, count) = self.held.take()?;
        let event = self.event(DispatchMouseEventType::MouseReleased);
        Some(self.session.send_as(DispatchMouseEventParams {
            button: Some(button),
            click_count: Some(count),
            ..event
        }))
    }

    /// Forgets the button, for a drag that the browser has taken over and ended.
    pub fn forget(&mut self) {
        self.held = None;
    }

    /// Moves there and clicks, in one round trip.
    pub fn click(&mut self, button: &MouseButton, times: i64) -> Option<Ack> {
        let mut last = Some(self.move_to(self.at));
        for count in 1..=times {
            self.down(button.clone(), count);
            last = self.up();
        }
        last
    }

    pub fn wheel(&self, across: f64, down: f64) -> Ack {
        let event = self.event(DispatchMouseEventType::MouseWheel);
        self.session.send_as(DispatchMouseEventParams { delta_x: Some(across), delta_y: Some(down), ..event })
    }
}

impl Drop for Mouse {
    fn drop(&mut self) {
        self.up();
    }
}
