//! Why a command failed.

use followspot_browser::input::keys::KeyError;
use followspot_browser::secrets::SecretError;
use followspot_browser::state::{Notice, TabId};
use followspot_page::input::Point;
use followspot_page::refs::Ref;
use followspot_policy::AddressError;

use super::{Changes, FieldValue};

#[derive(Debug)]
pub enum Error {
    Browser(followspot_browser::Error),
    Arguments(String),
    Busy,
    ApprovalOutdated,
    /// A refusal that came after some of the call's input.
    AfterInput(Box<Error>),
    UnknownTab,
    NoTab,
    /// The active tab closed since the last call, so input for it was not sent to another.
    TabLost {
        closed: TabId,
        active: TabId,
    },
    TooManyTabs,
    Url(AddressError),
    UnknownRef,
    StaleRef(Ref),
    RefInOtherTab(Ref, TabId),
    RefIsScope(Ref),
    RefIsNoScope(Ref),
    Element {
        subject: String,
        problem: ElementProblem,
        details: Box<Details>,
        notices: Vec<(Notice, u32)>,
    },
    Key(KeyError),
    Secret(SecretError),
    OutsideViewport {
        point: Point,
        width: f64,
        height: f64,
    },
    NoFocus,
    TextNotSeen {
        timeout_ms: u32,
    },
    ScriptThrew(String),
    ScriptTimeout {
        timeout_ms: u32,
        stopped: bool,
    },
}

/// Why an element cannot take an action, or did not.
#[derive(Debug)]
pub enum ElementProblem {
    Disabled,
    ReadOnly,
    NotVisible,
    Moving,
    /// With what covers it, if the result may say.
    Covered(Option<String>),
    Renamed,
    MissedClick,
    /// It takes another command.
    Is(Widget),
    NotAField,
    SeveralFields,
    LostFocus,
    Format(&'static str),
    NotTyped(FieldValue),
    Reindented,
    NotCheckable,
    Radio,
    /// With whether it is checked.
    NotToggled(bool),
    NotAList,
    OneValue,
    /// With the value's position, from 1.
    NoOption(usize),
    AmbiguousOption(usize),
    OptionDisabled,
    NotSelected,
}

#[derive(Debug)]
pub enum Widget {
    NativeList,
    List,
    Checkbox,
    FileInput,
}

/// Page content that explains an [`ElementProblem`].
#[derive(Debug, Default)]
pub enum Details {
    #[default]
    None,
    Changes(Changes),
    /// The field's `maxlength`.
    MaxLength(usize),
    Options(Vec<String>),
    /// What an open list showed, and whether the value was typed into it.
    Offered {
        options: Vec<String>,
        typed: bool,
        /// The widget showed the value before the call. Some lists leave out what is chosen.
        was_shown: bool,
    },
}

impl<T: Into<followspot_browser::Error>> From<T> for Error {
    fn from(error: T) -> Self {
        Self::Browser(error.into())
    }
}

pub type Result<T> = std::result::Result<T, Error>;
