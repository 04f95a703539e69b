//! What a model can ask for, parsed once.

use std::time::Duration;

use followspot_browser::diagnostics::Source;
use followspot_browser::input::mouse::MouseButton;
use followspot_browser::options::Timeouts;
use followspot_page::input::Point;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Above any script or text that a model writes.
const MAX_ARGUMENT_BYTES: usize = 2_000_000;

/// One call.
#[derive(Debug, Deserialize)]
pub struct Request {
    pub tab_id: Option<String>,
    #[serde(flatten)]
    pub command: Command,
    /// The command's name, for logs and records.
    #[serde(skip)]
    pub name: String,
    /// The model's id for the call, when the front end has seen it.
    #[serde(skip)]
    pub call_id: Option<String>,
    /// An action may answer with page content.
    #[serde(skip)]
    pub reveals: bool,
    /// The number of the latest change in the state for which the application approved the call.
    #[serde(skip)]
    pub approved_at: Option<u64>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Command {
    Navigate {
        url: String,
    },
    ReadPage {
        filter: Filter,
    },
    ReadPageScoped {
        root: Option<String>,
        depth: usize,
        filter: Filter,
    },
    GetPageText,
    Find {
        query: String,
        /// Set by a front end whose model has commands that take coordinates.
        #[serde(default)]
        with_points: bool,
    },
    WaitFor {
        text: String,
        timeout_ms: u32,
    },
    Click {
        target: String,
    },
    Hover {
        target: String,
    },
    SetChecked {
        target: String,
        checked: bool,
    },
    Type {
        text: String,
        target: Option<String>,
    },
    SelectOption {
        target: String,
        values: Vec<String>,
    },
    Key {
        keys: Vec<String>,
    },
    HoldKeys {
        keys: Vec<String>,
        duration_ms: u16,
    },
    Scroll {
        direction: Direction,
        amount: f64,
    },
    ScrollTo {
        target: String,
    },
    ClickAt(ClickAt),
    HoverAt(Point),
    DragPath {
        path: Vec<Point>,
        keys: Vec<String>,
    },
    Screenshot,
    Zoom {
        region: [f64; 4],
    },
    NewTab {
        url: Option<String>,
    },
    SwitchTab,
    CloseTab,
    RunScript {
        source: String,
        timeout_ms: u32,
    },
    ReadDiagnostics {
        source: Source,
        limit: usize,
    },
    UploadFile {
        grant_id: String,
    },
    DownloadFile {
        grant_id: String,
    },
    Computer {
        action: ComputerCall,
    },
    /// Arguments that could not be parsed, with the reason.
    #[serde(skip)]
    Invalid(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CommandKind {
    /// Shows the page, and changes nothing in it.
    Read,
    /// The same, but takes as long as the page does.
    Wait,
    Navigation,
    Click,
    /// Types or chooses.
    Edit,
    /// Any other input.
    Input,
    /// Sends nothing to a page, and shows none.
    Other,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filter {
    All,
    Interactive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Debug, Deserialize)]
pub struct ClickAt {
    #[serde(flatten)]
    pub point: Point,
    pub button: MouseButton,
    pub click_count: u8,
    pub keys: Vec<String>,
}

/// An action of a model that sees only screenshots.
#[derive(Debug, Deserialize)]
pub struct ComputerCall {
    #[serde(flatten)]
    pub action: ComputerAction,
    pub keys: Option<Vec<String>>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ComputerAction {
    Click { x: f64, y: f64, button: ComputerButton },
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
pub enum ComputerButton {
    Left,
    Right,
    Wheel,
    Back,
    Forward,
}

impl Request {
    /// `arguments` is a JSON object. If it is wrong, the command is [`Command::Invalid`].
    pub fn parse(name: String, arguments: String) -> Self {
        let parse = |mut bytes: Vec<u8>| {
            if bytes.len() > MAX_ARGUMENT_BYTES {
                return Err(format!("they are over {MAX_ARGUMENT_BYTES} bytes"));
            }
            followspot_cdp::repair_surrogates(&mut bytes);
            let mut arguments: Map<_, _> =
                serde_json::from_slice(&bytes).map_err(|_| "they are not an object")?;
            arguments.insert("command".into(), name.as_str().into());
            followspot_options::decode::<Self>(&Value::Object(arguments), &[])
        };
        let (tab_id, command) = match parse(arguments.into_bytes()) {
            Ok(request) => (request.tab_id, request.command),
            Err(problem) => (None, Command::Invalid(problem)),
        };
        Self { tab_id, command, name, call_id: None, reveals: false, approved_at: None }
    }
}

impl Command {
    pub fn kind(&self) -> CommandKind {
        match self {
            Self::ReadPage { .. }
            | Self::ReadPageScoped { .. }
            | Self::GetPageText
            | Self::Find { .. }
            | Self::Screenshot
            | Self::Zoom { .. }
            | Self::Computer { action: ComputerCall { action: ComputerAction::Screenshot, .. } } => {
                CommandKind::Read
            }
            Self::WaitFor { .. } => CommandKind::Wait,
            Self::Navigate { .. } | Self::NewTab { .. } => CommandKind::Navigation,
            Self::Click { .. } | Self::ClickAt(_) | Self::SetChecked { .. } => CommandKind::Click,
            Self::Type { .. } | Self::SelectOption { .. } => CommandKind::Edit,
            Self::SwitchTab
            | Self::CloseTab
            | Self::ReadDiagnostics { .. }
            | Self::DownloadFile { .. }
            | Self::Invalid(_) => CommandKind::Other,
            _ => CommandKind::Input,
        }
    }

    /// The ref that it acts on, as the model wrote it.
    pub fn target(&self) -> Option<&str> {
        match self {
            Self::Click { target }
            | Self::Hover { target }
            | Self::SetChecked { target, .. }
            | Self::SelectOption { target, .. }
            | Self::ScrollTo { target } => Some(target),
            Self::Type { target, .. } => target.as_deref(),
            _ => None,
        }
    }

    /// The text that it types.
    pub fn typed_text(&self) -> Option<&str> {
        match self {
            Self::Type { text, .. }
            | Self::Computer { action: ComputerCall { action: ComputerAction::Type { text }, .. } } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// The arguments in which a model may repeat what a user told it.
    pub(crate) fn free_text(&self) -> &[String] {
        match self {
            Self::Type { text, .. }
            | Self::WaitFor { text, .. }
            | Self::Find { query: text, .. }
            | Self::RunScript { source: text, .. }
            | Self::UploadFile { grant_id: text }
            | Self::DownloadFile { grant_id: text } => std::slice::from_ref(text),
            Self::Key { keys: texts }
            | Self::HoldKeys { keys: texts, .. }
            | Self::SelectOption { values: texts, .. }
            | Self::ClickAt(ClickAt { keys: texts, .. })
            | Self::DragPath { keys: texts, .. } => texts,
            _ => &[],
        }
    }

    /// Whether an approval of it holds only for the document that the application saw.
    pub(crate) fn depends_on_document(&self) -> bool {
        !matches!(self, Self::NewTab { .. } | Self::SwitchTab | Self::CloseTab | Self::WaitFor { .. })
    }

    pub(crate) fn timeout(&self, timeouts: Timeouts) -> Duration {
        match *self {
            Self::Navigate { .. } | Self::NewTab { .. } => timeouts.navigation(),
            // The application's callbacks have an action's time each, and running out of it is an outcome.
            Self::UploadFile { .. } => timeouts.action() * 2,
            Self::DownloadFile { .. } => timeouts.action() * 4 + timeouts.download_wait(),
            Self::WaitFor { timeout_ms, .. } | Self::RunScript { timeout_ms, .. } => {
                timeouts.action() + Duration::from_millis(timeout_ms.into())
            }
            Self::HoldKeys { duration_ms, .. } => {
                timeouts.action() + Duration::from_millis(duration_ms.into())
            }
            _ => timeouts.action(),
        }
    }
}
