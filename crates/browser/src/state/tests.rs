//! Orders of events that the browser really sends, as plain values.

use std::time::Duration;

use followspot_cdp::Event;
use followspot_chromium::TargetInfo;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::*;

const WORLD: &str = "ours";

/// One tab, whose session is `s` and whose top frame is `top`.
struct Fixture {
    state: State,
    tab: TabId,
    now: Instant,
}

impl Fixture {
    fn new() -> Self {
        let (mut state, now) = (State::default(), Instant::now());
        let tab = state.add_tab("s", "top", "about:blank", now);
        Self { state, tab, now }
    }

    #[expect(clippy::needless_pass_by_value, reason = "callers write the value in place")]
    fn event(&mut self, session: &str, method: &str, params: Value) -> Vec<Effect> {
        let params = serde_json::value::to_raw_value(&params).unwrap();
        apply(&mut self.state, &Event { method, session, params: &params }, WORLD, self.now)
    }

    fn start(&mut self, loader: &str, kind: &str) {
        let params = json!({ "frameId": "top", "loaderId": loader, "navigationType": kind });
        self.event("s", "Page.frameStartedNavigating", params);
    }

    fn request(&mut self, loader: &str, method: &str) {
        let params = json!({ "frameId": "top", "loaderId": loader, "type": "Document", "request": { "method": method } });
        self.event("s", "Network.requestWillBeSent", params);
    }

    fn commit(&mut self, loader: &str) {
        let frame = json!({ "id": "top", "loaderId": loader, "url": "https://a.test/" });
        self.event("s", "Page.frameNavigated", json!({ "frame": frame }));
    }

    fn context(&mut self, session: &str, frame: &str, name: &str) {
        let context = json!({ "id": 1, "uniqueId": session, "name": name, "auxData": { "frameId": frame } });
        self.event(session, "Runtime.executionContextCreated", json!({ "context": context }));
    }

    fn popup(&mut self, id: &str) -> Result<TabId, Vec<Effect>> {
        let (url, title, opener_id) = (String::new(), String::new(), Some("top".into()));
        let target = TargetInfo { id: id.into(), is_page: true, url, title, opener_id, waiting: true };
        admit(&mut self.state, id, &target, self.now)
    }

    fn top(&self) -> &Frame {
        self.state.top(self.tab).unwrap()
    }

    fn notices(&mut self) -> Vec<Notice> {
        self.state.notices.take(|_| true).into_iter().map(|(notice, _)| notice).collect()
    }
}

#[test]
fn a_document_is_a_post_result_only_if_its_last_request_was_a_post() {
    for (methods, is_post) in
        [(&["POST"][..], true), (&["POST", "GET"], false), (&["GET"], false), (&[], false)]
    {
        let mut tab = Fixture::new();
        // An earlier POST that never committed leaves no trace.
        tab.request("aborted", "POST");
        tab.start("a", "differentDocument");
        for method in methods {
            tab.request("a", method);
        }
        tab.commit("a");
        assert_eq!(tab.top().document.request.is_post, is_post, "{methods:?}");
    }
}

#[test]
fn only_an_abort_ends_a_navigation_without_a_commit() {
    for (code, is_navigating) in [("net::ERR_ABORTED", false), ("net::ERR_FAILED", true)] {
        let mut tab = Fixture::new();
        tab.request("a", "GET");
        tab.event("s", "Network.loadingFailed", json!({ "requestId": "a", "errorText": code }));
        assert_eq!(tab.top().is_navigating(), is_navigating);
        assert_eq!(tab.top().failure, Some(NavigationFailure::Network(code.into())));
    }
}

#[test]
fn a_reload_that_races_a_navigation_is_noticed_in_either_order() {
    let mut tab = Fixture::new();
    tab.start("reload", "reload");
    tab.start("next", "differentDocument");
    tab.commit("reload");
    assert_eq!((&tab.top().navigation, tab.top().superseded), (&Navigation::Started("next".into()), 0));

    let mut tab = Fixture::new();
    tab.start("next", "differentDocument");
    tab.start("reload", "reload");
    tab.commit("next");
    assert_eq!(tab.top().superseded, 1);
}

#[test]
fn a_frame_that_changes_process_keeps_its_new_context_whenever_the_old_session_detaches() {
    for detaches_first in [true, false] {
        let mut tab = Fixture::new();
        tab.state.add_session(tab.tab, "old", "child", "", tab.now);
        tab.context("old", "child", WORLD);
        let detach =
            |tab: &mut Fixture| tab.event("s", "Target.detachedFromTarget", json!({ "sessionId": "old" }));
        if detaches_first {
            detach(&mut tab);
            assert_eq!(tab.state.frame("child").unwrap().context, None);
        }
        tab.context("s", "child", WORLD);
        tab.context("s", "child", "another client's");
        detach(&mut tab);
        assert_eq!(tab.state.frame("child").unwrap().context.as_ref().unwrap().session, "s");
    }
}

#[test]
fn a_commit_makes_a_new_document_and_drops_the_old_frames() {
    let mut tab = Fixture::new();
    tab.context("s", "top", WORLD);
    tab.event("s", "Page.frameAttached", json!({ "frameId": "child", "parentFrameId": "top" }));
    tab.event("s", "Page.frameAttached", json!({ "frameId": "grandchild", "parentFrameId": "child" }));
    assert_eq!(tab.state.frame_path("grandchild").collect::<Vec<_>>(), ["grandchild", "child", "top"]);
    let old = tab.top().context.as_ref().unwrap().document;
    tab.commit("a");
    assert_eq!(tab.state.frames().count(), 1);
    assert!(tab.state.frame_of(old).is_none());
    assert_eq!(tab.state.tab(tab.tab).unwrap().document_since, 2);
}

#[test]
fn a_popup_becomes_active_only_soon_after_an_input() {
    for (seconds, active) in [(1, true), (4, false)] {
        let mut tab = Fixture::new();
        tab.state.popups.last_input = Some(tab.now);
        tab.now += Duration::from_secs(seconds);
        let popup = tab.popup("p").unwrap();
        assert_eq!(tab.state.active() == Some(popup), active);
        assert_eq!(tab.notices(), [Notice::PopupOpened { tab: popup, active }]);
    }
}

#[test]
fn input_is_withheld_once_after_the_active_tab_closes() {
    let mut tab = Fixture::new();
    let popup = tab.popup("p").unwrap();
    tab.state.activate(popup);
    tab.event("", "Target.detachedFromTarget", json!({ "sessionId": "p" }));
    assert_eq!([tab.state.take_lost_tab(), tab.state.take_lost_tab()], [Some((popup, tab.tab)), None]);
}

#[test]
fn popups_past_the_limit_or_for_another_program_are_closed() {
    let mut tab = Fixture::new();
    tab.event("s", "Page.windowOpen", json!({ "url": "mailto:a@a.test" }));
    assert_eq!(tab.popup("mail"), Err(vec![Effect::CloseTarget("mail".into())]));
    assert!((1..MAX_POPUPS).all(|number| tab.popup(&number.to_string()).is_ok()));
    assert!(matches!(tab.popup("a").unwrap_err()[..], [Effect::BlockPopups { .. }, Effect::CloseTarget(_)]));
    assert!(matches!(
        tab.popup("b").unwrap_err()[..],
        [Effect::TerminateScript { .. }, Effect::CloseTarget(_)]
    ));
}

#[test]
fn dialogs_stop_the_script_only_when_they_come_in_a_row() {
    for (gap_ms, stops) in [(10, 1), (600, 0)] {
        let (mut tab, mut effects) = (Fixture::new(), Vec::new());
        for _ in 0..MAX_DIALOGS + 5 {
            effects.extend(tab.event("s", "Page.javascriptDialogOpening", json!({ "type": "alert" })));
            tab.event("s", "Page.javascriptDialogClosed", json!({}));
            tab.now += Duration::from_millis(gap_ms);
        }
        assert_eq!(
            effects.iter().filter(|effect| matches!(effect, Effect::TerminateScript { .. })).count(),
            stops
        );
    }
}

#[test]
fn a_flood_of_one_kind_of_notice_keeps_the_others() {
    let mut tab = Fixture::new();
    tab.state.notices.push(Notice::FileChooser);
    for number in 0..100 {
        tab.state.refuse(tab.tab, false, &format!("app{number}:x"), None);
    }
    let notices = tab.notices();
    assert_eq!((notices.len(), &notices[0]), (8, &Notice::FileChooser));
}
