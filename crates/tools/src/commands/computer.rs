//! The computer toolset's actions, on the other commands' input code.
//!
//! Its model sees only screenshots and has no way to pick a tab or leave an error page, so each
//! action first puts something usable on screen.

use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::input::mouse::MouseButton;
use followspot_browser::navigation::leave_error_page;
use followspot_page::input::Point;
use tokio::time::sleep;

use super::navigate::navigate;
use super::{keys, pointer, screenshot, typing};
use crate::action::Action;
use crate::call::Call;
use crate::command::{ClickAt, ComputerAction, ComputerButton, ComputerCall};
use crate::outcome::{Error, Output, Result};

const WAIT: Duration = Duration::from_secs(1);

async fn show_a_page(call: &Call<'_>) -> Result<()> {
    call.driver.tabs.state().take_lost_tab();
    let is_unusable = match call.tab() {
        Err(Error::NoTab) => return Ok(call.driver.tabs.open_tab().await.map(drop)?),
        Err(Error::Browser(BrowserError::Crashed(_))) => navigate(call, None, "reload").await.is_err(),
        Err(Error::Browser(BrowserError::ErrorPage)) => {
            leave_error_page(call.any_tab()?).await;
            call.any_tab()?.shows_error_page()
        }
        other => return other.map(drop),
    };
    if is_unusable { navigate(call, None, "about:blank").await.map(drop) } else { Ok(()) }
}

/// With no field to take them, keys go to the page, as they would from a keyboard.
async fn press_each(call: &Call<'_>, text: &str) -> Result<()> {
    let tab = call.input_tab()?;
    let (action, mut keyboard) = (Action::on_tab(call, tab).await?.0, Keyboard::new(tab.session()?));
    for key in text.chars().map(Key::of_char) {
        action.deliver(keyboard.press(&[key])).await?;
    }
    action.finish().await.map(drop)
}

async fn type_at_caret(call: &Call<'_>, text: &str) -> Result<()> {
    match typing::type_text(call, None, text).await {
        Err(Error::NoFocus) => press_each(call, text).await,
        // The screenshot shows what a field has made of the text.
        Ok(_) | Err(Error::Element { .. }) => Ok(()),
        Err(error) => Err(error),
    }
}

/// A line break is Enter and a tab is Tab, as models of this toolset expect. Indented lines are the
/// exception, since an editor would add its own indentation after each Enter.
async fn type_text(call: &Call<'_>, text: &str) -> Result<()> {
    let text = text.replace("\r\n", "\n");
    let is_indented = text.lines().skip(1).any(|line| line.starts_with([' ', '\t']));
    if is_indented && typing::is_in_text_area(call).await? {
        return type_at_caret(call, &text).await;
    }
    for part in text.split_inclusive(['\n', '\t']) {
        let words = part.trim_end_matches(['\n', '\t']);
        if !words.is_empty() {
            type_at_caret(call, words).await?;
        }
        if words.len() < part.len() {
            keys::press(call, &[if part.ends_with('\n') { "Enter" } else { "Tab" }.to_owned()]).await?;
        }
    }
    Ok(())
}

pub async fn act(call: &Call<'_>, ComputerCall { action, keys: held }: &ComputerCall) -> Result<Output> {
    show_a_page(call).await?;
    let (held, size) = (held.as_deref().unwrap_or_default(), call.driver.tabs.settings.viewport());
    // A real pointer stops at the edge of the screen.
    let on_screen = |Point { x, y }| Point {
        x: x.clamp(0.0, (size.width - 1).into()),
        y: y.clamp(0.0, (size.height - 1).into()),
    };
    let click = async |point, button, click_count| {
        pointer::click_at(call, &ClickAt { point, button, click_count, keys: held.to_vec() }).await
    };
    match *action {
        ComputerAction::Click { x, y, button } => drop(match button {
            ComputerButton::Left => click(Point { x, y }, MouseButton::Left, 1).await?,
            ComputerButton::Right => click(Point { x, y }, MouseButton::Right, 1).await?,
            ComputerButton::Wheel => click(Point { x, y }, MouseButton::Middle, 1).await?,
            ComputerButton::Back => navigate(call, None, "back").await?,
            ComputerButton::Forward => navigate(call, None, "forward").await?,
        }),
        ComputerAction::DoubleClick(point) => drop(click(point, MouseButton::Left, 2).await?),
        ComputerAction::Drag { ref path } => drop(
            pointer::drag_path(call, &path.iter().copied().map(on_screen).collect::<Vec<_>>(), held).await?,
        ),
        ComputerAction::Keypress => drop(keys::press(call, held).await?),
        ComputerAction::Move(point) => drop(pointer::hover_at(call, on_screen(point), held).await?),
        ComputerAction::Screenshot => return screenshot::screenshot(call, None).await,
        ComputerAction::Scroll { x, y, scroll_x, scroll_y } => {
            pointer::wheel_at(call, on_screen(Point { x, y }), (scroll_x, scroll_y), held).await?;
        }
        ComputerAction::Type { ref text } => type_text(call, text).await?,
        ComputerAction::Wait => sleep(WAIT).await,
    }
    Ok(Output::Text(String::new()))
}
