//! Sets up each page and frame as it is attached, and feeds the browser's events to the state.

use std::sync::Weak;

use followspot_cdp::protocol::{emulation, inspector, network, page, runtime, target};
use followspot_cdp::{Event, Session};
use followspot_chromium::{TargetInfo, TargetListener};
use followspot_policy::Refusal;
use serde::Deserialize;
use tokio::time::Instant;
use url::Url;

use super::{TabManager, dialogs};
use crate::options::Viewport;
use crate::script::resolve_node;
use crate::state::{self, Effect, FrameTree, State};

/// V8 does not check for a request to stop in a loop that calls only native functions, until it has
/// made thousands of turns.
const BLOCK_POPUPS: &str = "{ const real = window.open; setTimeout(() => (window.open = real));
    window.open = () => { throw new Error('Too many popups'); }; }";
const CHOOSER_GROUP: &str = "followspot-chooser";

pub(super) struct Listener(pub Weak<TabManager>);

impl TargetListener for Listener {
    fn attached(&self, session: Session, parent: Option<&str>, target: &TargetInfo) {
        let Some(manager) = self.0.upgrade() else { return };
        let (id, now) = (session.id(), Instant::now());
        let admitted = manager.update(|state| match parent.filter(|_| !target.is_page) {
            Some(parent) => state
                .tab_of(parent)
                .inspect(|tab| state.add_session(*tab, id, &target.id, &target.url, now))
                .ok_or(Vec::new()),
            None if manager.passive => Ok(state.add_tab(id, &target.id, &target.url, now)),
            None => state::admit(state, id, target, now),
        });
        match admitted {
            Ok(tab) => {
                set_up(&manager, &session, target);
                manager.observers().iter().for_each(|observer| observer.attached(tab, &session));
            }
            Err(effects) => effects.into_iter().for_each(|effect| perform(&manager, effect, None)),
        }
    }

    fn worker_attached(&self, session: Session, parent: Option<&str>, url: &str) {
        let Some(manager) = self.0.upgrade() else { return };
        manager.state().add_worker(session.id(), parent, url);
        manager.observers().iter().for_each(|observer| observer.worker_attached(&session));
    }

    fn event(&self, event: &Event) {
        let Some(manager) = self.0.upgrade() else { return };
        let (effects, tab) = manager.update(|state| {
            (state::apply(state, event, &manager.world_name, Instant::now()), state.tab_of(event.session))
        });
        effects
            .into_iter()
            .filter(|_| !manager.passive)
            .for_each(|effect| perform(&manager, effect, Some(event)));
        manager.observers().iter().for_each(|observer| observer.event(tab, event));
    }

    fn refused(&self, frame: &str, url: &Url, refusal: &Refusal) {
        self.0.upgrade().inspect(|manager| {
            manager.update(|state| state.refuse_navigation(frame, url.as_str(), Some(*refusal)));
        });
    }

    fn refused_scheme(&self, frame: &str, url: &str) {
        self.0.upgrade().inspect(|manager| manager.update(|state| state.refuse_navigation(frame, url, None)));
    }

    fn disconnected(&self) {
        self.0.upgrade().inspect(|manager| manager.update(State::disconnect));
    }
}

fn perform(manager: &TabManager, effect: Effect, event: Option<&Event>) {
    match effect {
        Effect::CloseTarget(id) => manager.context.root().post(target::CloseTargetParams::new(id)),
        Effect::BlockPopups { session, page_context } => {
            manager.session(&session).post(runtime::EvaluateParams {
                unique_context_id: Some(page_context),
                silent: Some(true),
                ..runtime::EvaluateParams::new(BLOCK_POPUPS)
            });
        }
        Effect::TerminateScript { session } => {
            manager.session(&session).post(runtime::TerminateExecutionParams {});
        }
        // A file input that a script made and clicked is in no tree.
        Effect::RetainNode { context, node } => {
            let session = manager.session(&context.session);
            session.post(runtime::ReleaseObjectGroupParams::new(CHOOSER_GROUP));
            session.post(resolve_node(context.id, node, CHOOSER_GROUP));
        }
        Effect::AnswerDialog(tab, number) => {
            _ = event.map(|event| dialogs::answer(manager, tab, number, event));
        }
        Effect::DismissDialog { session } => {
            manager.session(&session).post(page::HandleJavaScriptDialogParams::new(false));
        }
    }
}

fn set_up(manager: &TabManager, session: &Session, target: &TargetInfo) {
    let add_script = |source: &str, world_name| {
        let script = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        session.post(page::AddScriptToEvaluateOnNewDocumentParams {
            world_name,
            run_immediately: Some(true),
            ..script
        });
    };
    let world = Some(manager.world_name.clone());
    session.post(inspector::EnableParams {});
    session.post(page::EnableParams::default());
    session.post(page::SetLifecycleEventsEnabledParams::new(true));
    session.post(runtime::EnableParams {});
    // No response body is ever asked for, so the browser need not keep them.
    session.post(network::EnableParams {
        max_total_buffer_size: Some(0),
        max_resource_buffer_size: Some(0),
        max_post_data_size: Some(65_536),
        ..Default::default()
    });
    // The page script declines nothing where it finds no binding to report that by.
    let declining: &[_] = if manager.passive { &[] } else { &[state::PROMPT_BINDING, state::SCHEME_BINDING] };
    for name in [state::TITLE_BINDING, state::WALKING_BINDING].iter().chain(declining) {
        session
            .post(runtime::AddBindingParams { name: (*name).into(), execution_context_name: world.clone() });
    }
    add_script(&manager.scripts.isolated, world);
    if !manager.passive {
        add_script(&manager.scripts.main_world, None);
        session.post(page::SetInterceptFileChooserDialogParams::new(true));
        if target.is_page {
            let Viewport { width, height } = manager.settings.viewport();
            session.post(emulation::SetDeviceMetricsOverrideParams::new(width, height, 1.0, false));
        }
    }
    if !target.waiting || target.opener_id.is_some() {
        load_frame_tree(manager.weak.clone(), session.clone());
    }
}

/// Events tell only of frames that come after we attach.
fn load_frame_tree(manager: Weak<TabManager>, session: Session) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply {
        frame_tree: FrameTree,
    }

    let reply = session.send_as::<Reply>(page::GetFrameTreeParams {});
    tokio::spawn(async move {
        if let (Ok(reply), Some(manager)) = (reply.await, manager.upgrade()) {
            manager
                .update(|state| state::add_frame_tree(state, session.id(), reply.frame_tree, Instant::now()));
        }
    });
}
