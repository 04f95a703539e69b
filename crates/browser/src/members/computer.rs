//! The computer toolset's actions, on the browser members' own input code.
//!
//! Its model sees only screenshots and has no way to pick a tab or leave an error page, so each
//! action first puts something usable on screen.

use std::time::Duration;

use followspot_page::input::Point;
use serde::Deserialize;
use tokio::time::sleep;

use super::navigate::{Destination, navigate};
use super::{Output, capture, keys, pointer, typing};
use crate::action::Action;
use crate::call::Call;
use crate::error::{Error, Result};
use crate::input::keyboard::Keyboard;
use crate::input::keys::Key;
use crate::input::mouse::MouseButton;

const WAIT: Duration = Duration::from_secs(1);

#[derive(Debug, Deserialize)]
pub(super) struct Input {
    #[serde(flatten)]
    act: Act,
    keys: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Act {
    Click { x: f64, y: f64, button: Button },
    DoubleClick(Point),
    Drag { path: Vec<Point> },
    Keypress,
    Move(Point),
    Screenshot,
    Scroll { x: f64, y: f64, scroll_x: f64, scroll_y: f64 },
    Type { text: String },
    Wait,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Button {
    Left,
    Right,
    Wheel,
    Back,
    Forward,
}

async fn show_a_page(call: &Call<'_>) -> Result<()> {
    call.tracker.state().lost = None;
    match call.tab(None) {
        Err(Error::NoTab) => call.driver.open_tab(true).await.map(drop),
        Err(Error::Crashed(tab)) => match call.visit(tab, &Destination::Reload).await {
            Err(Error::Resubmission) => navigate(call, None, "about:blank").await.map(drop),
            other => other.map(drop),
        },
        Err(Error::ErrorPage) => {
            let tab = call.tracker.state().resolve(None)?;
            call.retreat(tab, Error::ErrorPage).await;
            if call.tracker.state().top(tab).is_some_and(|top| top.is_error_page) {
                navigate(call, None, "about:blank").await?;
            }
            Ok(())
        }
        other => other.map(drop),
    }
}

/// With no field to take them, keys go to the page, as they would from a keyboard.
async fn press_each(call: &Call<'_>, text: &str) -> Result<()> {
    let tab = call.front_tab(None)?;
    let (action, _) = Action::on_tab(call, tab).await?;
    let mut keyboard = Keyboard::new(call.session(tab)?);
    for key in text.chars().map(Key::of_char) {
        action.deliver(keyboard.press(&[key])).await?;
    }
    action.finish().await.map(drop)
}

/// A line break is Enter and a tab is Tab, as models of this toolset expect.
async fn type_text(call: &Call<'_>, text: &str) -> Result<()> {
    for stretch in text.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
        let words = stretch.trim_end_matches(['\n', '\t']);
        if !words.is_empty() {
            match typing::type_text(call, None, None, words).await {
                Err(Error::NoFocus) => press_each(call, words).await?,
                // The screenshot shows what a field has made of the text.
                Ok(_) | Err(Error::Unfit { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        if words.len() < stretch.len() {
            keys::press(call, None, &[if stretch.ends_with('\n') { "Enter" } else { "Tab" }.to_owned()])
                .await?;
        }
    }
    Ok(())
}

pub(super) async fn act(call: &Call<'_>, input: &Input) -> Result<Output> {
    show_a_page(call).await?;
    let held = input.keys.clone().unwrap_or_default();
    let size = call.tracker.settings.viewport();
    // A real pointer stops at the edge of the screen.
    let on_screen = |Point { x, y }| Point {
        x: x.clamp(0.0, (size.width - 1).into()),
        y: y.clamp(0.0, (size.height - 1).into()),
    };
    let click = async |x, y, button, count| {
        pointer::click_at(call, None, &pointer::Click { x, y, button, count, keys: held.clone() }).await
    };
    match input.act {
        Act::Click { x, y, button } => match button {
            Button::Left => click(x, y, MouseButton::Left, 1).await?,
            Button::Right => click(x, y, MouseButton::Right, 1).await?,
            Button::Wheel => click(x, y, MouseButton::Middle, 1).await?,
            Button::Back => navigate(call, None, "back").await?,
            Button::Forward => navigate(call, None, "forward").await?,
        },
        Act::DoubleClick(Point { x, y }) => click(x, y, MouseButton::Left, 2).await?,
        Act::Drag { ref path } => {
            let drag =
                pointer::Drag { path: path.iter().copied().map(on_screen).collect(), keys: held.clone() };
            pointer::drag_path(call, None, &drag).await?
        }
        Act::Keypress => keys::press(call, None, &held).await?,
        Act::Move(point) => pointer::hover_at(call, None, on_screen(point), &held).await?,
        Act::Screenshot => return capture::capture(call, None, None).await,
        Act::Scroll { x, y, scroll_x, scroll_y } => {
            pointer::wheel_at(call, on_screen(Point { x, y }), (scroll_x, scroll_y), &held).await?
        }
        Act::Type { ref text } => type_text(call, text).await.map(|()| String::new())?,
        Act::Wait => {
            sleep(WAIT).await;
            String::new()
        }
    };
    Ok(Output::Text(String::new()))
}
