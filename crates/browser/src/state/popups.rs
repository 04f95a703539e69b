//! Decides whether a window that a page opens stays open, and whether it becomes the active tab.

use std::time::Duration;

use followspot_chromium::TargetInfo;
use tokio::time::Instant;

use super::{Effect, Notice, State, TabId};

pub const MAX_TABS: usize = 50;
/// How many popups may open from one call to the next.
pub const MAX_POPUPS: usize = 10;
/// A window that opens this soon after an input is its result.
const AFTER_INPUT: Duration = Duration::from_secs(3);

#[derive(Debug, Default)]
pub struct Popups {
    pub last_input: Option<Instant>,
    /// How many have opened since the latest call began.
    pub count: usize,
    /// The next one is for a URL that would start another program.
    pub(super) next_is_external: bool,
}

/// Adds a page that has been attached, or says how to get rid of it.
pub fn admit(
    state: &mut State,
    session: &str,
    target: &TargetInfo,
    now: Instant,
) -> Result<TabId, Vec<Effect>> {
    let opener = target.opener_id.as_ref().filter(|_| target.waiting).and_then(|id| state.frames.get(id));
    let Some(opener) = opener else { return Ok(state.add_tab(session, &target.id, &target.url, now)) };
    let (is_wanted, opener_session) = (state.is_open(opener.tab), opener.session.clone());
    let mut effects = Vec::new();
    state.popups.count += 1;
    let refusal = if state.popups.count > MAX_POPUPS {
        // Each window costs the browser far more than it does the loop that asks for it.
        effects.push(if state.popups.count == MAX_POPUPS + 1 {
            Effect::BlockPopups { session: opener_session, page_context: opener.page_context.clone() }
        } else {
            Effect::TerminateScript { session: opener_session }
        });
        Some(Notice::TooManyPopups)
    } else {
        (state.recent.len() >= MAX_TABS).then_some(Notice::TooManyTabs)
    };
    if std::mem::take(&mut state.popups.next_is_external) || !is_wanted || refusal.is_some() {
        refusal.filter(|_| is_wanted).into_iter().for_each(|notice| state.notices.push(notice));
        effects.push(Effect::CloseTarget(target.id.clone()));
        return Err(effects);
    }
    let tab = state.add_tab(session, &target.id, &target.url, now);
    state.tab_mut(tab).into_iter().for_each(|tab| tab.ours = true);
    let active = state.popups.last_input.take().is_some_and(|at| now - at < AFTER_INPUT);
    state.notices.push(Notice::PopupOpened { tab, active });
    if active {
        state.activate(tab);
    }
    Ok(tab)
}
