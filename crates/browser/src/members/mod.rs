//! The SDK's members: their arguments, and which code runs each. This file only routes.

mod capture;
mod click;
mod computer;
mod diagnostics;
mod files;
mod keys;
mod navigate;
mod pointer;
mod read;
mod script;
mod scroll;
mod select;
mod slider;
mod tabs;
mod typing;
mod widget;

use std::time::Duration;

use followspot_page::model_text::reference;
use followspot_page::refs::Ref;
use followspot_page::views::Detail;
use serde::Deserialize;
use serde_json::{Value, json};
pub(crate) use tabs::UNLISTED;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::grants::{Setback, outcome};
use crate::options::{Timeouts, decode};

/// Above any script or text that a model writes.
const MAX_ARGUMENT_BYTES: usize = 2_000_000;

/// One call, as the SDK made it.
#[derive(Debug, Clone, Default)]
pub struct Request {
    pub member: String,
    /// The SDK's validated arguments, as JSON.
    pub arguments: String,
    /// The model's id for the call, when the toolset has seen it.
    pub call_id: Option<String>,
    /// The toolset lets an action answer with page content.
    pub answers: bool,
    /// The observation's `sequence` in the state for which the application approved the call.
    pub approved_at: Option<u64>,
}

#[derive(Debug)]
pub enum Output {
    /// Text that still has to get its notes and be sealed. It never leaves the driver.
    Draft(String),
    Text(String),
    Json(Value),
}

#[derive(Debug, Deserialize)]
pub(crate) struct Member {
    tab_id: Option<String>,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Filter {
    All,
    Interactive,
}

impl From<Filter> for Detail {
    fn from(filter: Filter) -> Self {
        match filter {
            Filter::All => Self::All,
            Filter::Interactive => Self::Controls,
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(tag = "member", rename_all = "snake_case")]
enum Kind {
    Navigate { url: String },
    ReadPage { filter: Filter },
    ReadPageScoped { root: Option<String>, depth: usize, filter: Filter },
    GetPageText,
    Find { query: String },
    WaitFor { text: String, timeout_ms: u32 },
    Click { target: String },
    Hover { target: String },
    SetChecked { target: String, checked: bool },
    Type { text: String, target: Option<String> },
    SelectOption { target: String, values: Vec<String> },
    Key { keys: Vec<String> },
    HoldKeys { keys: Vec<String>, duration_ms: u16 },
    Scroll { direction: scroll::Direction, amount: f64 },
    ScrollTo { target: String },
    ClickAt(pointer::Click),
    HoverAt(followspot_page::input::Point),
    DragPath(pointer::Drag),
    Screenshot,
    Zoom { region: [f64; 4] },
    NewTab { url: Option<String> },
    SwitchTab,
    CloseTab,
    RunScript { source: String, timeout_ms: u32 },
    ReadDiagnostics { source: crate::diagnostics::Source, limit: usize },
    UploadFile { grant_id: String },
    DownloadFile { grant_id: String },
    Computer { action: computer::Input },
}

impl Member {
    pub fn parse(request: &Request) -> Result<Self> {
        if request.arguments.len() > MAX_ARGUMENT_BYTES {
            return Err(Error::Arguments(format!("they are over {MAX_ARGUMENT_BYTES} bytes")));
        }
        let mut bytes = request.arguments.clone().into_bytes();
        followspot_cdp::repair_surrogates(&mut bytes);
        let mut arguments: serde_json::Map<_, _> =
            serde_json::from_slice(&bytes).map_err(|_| Error::Arguments("they are not an object".into()))?;
        arguments.insert("member".into(), json!(request.member));
        decode(arguments.into()).map_err(Error::Arguments)
    }

    /// Whether showing the page is what it is for.
    pub fn reads(&self) -> bool {
        matches!(
            self.kind,
            Kind::ReadPage { .. } | Kind::ReadPageScoped { .. } | Kind::GetPageText | Kind::Find { .. }
        )
    }

    /// Whether an approval of it holds only for the document that the application saw.
    pub fn depends_on_document(&self) -> bool {
        !matches!(self.kind, Kind::NewTab { .. } | Kind::SwitchTab | Kind::CloseTab | Kind::WaitFor { .. })
    }

    /// What it sends to the page, as the subject of a sentence.
    pub fn input(&self) -> String {
        let name = |target: &str| Ref::parse(target).map(reference).unwrap_or_default();
        match &self.kind {
            Kind::Click { target } | Kind::SetChecked { target, .. } => {
                format!("The click on {}", name(target))
            }
            Kind::ClickAt(click) => format!("The click at ({}, {})", click.x, click.y),
            Kind::Type { target: Some(target), .. } => format!("The text for {}", name(target)),
            Kind::Type { .. } => "The text".into(),
            Kind::SelectOption { target, .. } => format!("The input to choose in {}", name(target)),
            Kind::Key { .. } | Kind::HoldKeys { .. } => "The key press".into(),
            Kind::DragPath(_) => "The drag".into(),
            Kind::RunScript { .. } => "The script".into(),
            _ => "The input".into(),
        }
    }

    /// Its result when it has sent its input and then failed.
    pub fn outcome_unknown(&self, error: &Error) -> Output {
        match self.kind {
            Kind::UploadFile { .. } => {
                Output::Json(outcome(Some(&Setback::Unknown { why: error.to_string(), cleared: true })))
            }
            _ => Output::Draft(error.to_string()),
        }
    }

    pub fn patience(&self, timeouts: Timeouts) -> Duration {
        match self.kind {
            Kind::Navigate { .. } | Kind::NewTab { .. } => timeouts.navigation(),
            // The application's callbacks have an action's time each, and running out of it is an outcome.
            Kind::UploadFile { .. } => timeouts.action() * 2,
            Kind::DownloadFile { .. } => timeouts.action() * 4 + timeouts.download_wait(),
            Kind::WaitFor { timeout_ms, .. } | Kind::RunScript { timeout_ms, .. } => {
                timeouts.action() + Duration::from_millis(timeout_ms.into())
            }
            Kind::HoldKeys { duration_ms, .. } => {
                timeouts.action() + Duration::from_millis(duration_ms.into())
            }
            _ => timeouts.action(),
        }
    }

    pub async fn run(&self, call: &Call<'_>) -> Result<Output> {
        let tab = self.tab_id.as_deref();
        Ok(Output::Draft(match &self.kind {
            Kind::Navigate { url } => navigate::navigate(call, tab, url).await?,
            Kind::ReadPage { filter } => return read::read(call, tab, (*filter).into()).await,
            Kind::ReadPageScoped { root, depth, filter } => {
                return read::read_scoped(call, tab, root.as_deref(), *depth, (*filter).into()).await;
            }
            Kind::GetPageText => return read::read(call, tab, Detail::Text).await,
            Kind::Find { query } => read::find(call, tab, query).await?,
            Kind::WaitFor { text, timeout_ms } => read::wait_for(call, tab, text, *timeout_ms).await?,
            Kind::Click { target } => click::click(call, tab, target).await?,
            Kind::Hover { target } => click::hover(call, tab, target).await?,
            Kind::SetChecked { target, checked } => click::set_checked(call, tab, target, *checked).await?,
            Kind::Type { text, target } => typing::type_text(call, tab, target.as_deref(), text).await?,
            Kind::SelectOption { target, values } => select::select_option(call, tab, target, values).await?,
            Kind::Key { keys } => keys::press(call, tab, keys).await?,
            Kind::HoldKeys { keys, duration_ms } => keys::hold(call, tab, keys, *duration_ms).await?,
            Kind::Scroll { direction, amount } => scroll::scroll(call, tab, *direction, *amount).await?,
            Kind::ScrollTo { target } => scroll::scroll_to(call, tab, target).await?,
            Kind::ClickAt(click) => pointer::click_at(call, tab, click).await?,
            Kind::HoverAt(point) => pointer::hover_at(call, tab, *point, &[]).await?,
            Kind::DragPath(drag) => pointer::drag_path(call, tab, drag).await?,
            Kind::Screenshot => return capture::capture(call, tab, None).await,
            Kind::Zoom { region } => return capture::capture(call, tab, Some(*region)).await,
            Kind::NewTab { url } => tabs::new_tab(call, url.as_deref()).await?,
            Kind::SwitchTab => tabs::switch_tab(call, tab).await?,
            Kind::CloseTab => tabs::close_tab(call, tab).await?,
            Kind::RunScript { source, timeout_ms } => script::run(call, tab, source, *timeout_ms).await?,
            Kind::ReadDiagnostics { source, limit } => {
                return diagnostics::read(call, tab, *source, *limit).await;
            }
            Kind::UploadFile { grant_id } => return files::upload(call, grant_id).await,
            Kind::DownloadFile { grant_id } => return files::download(call, grant_id).await,
            Kind::Computer { action } => return Box::pin(computer::act(call, action)).await,
        }))
    }
}
