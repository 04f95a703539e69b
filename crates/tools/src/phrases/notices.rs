//! What happened beside a command.

use followspot_browser::state::{
    DialogKind, DownloadNotice, MAX_DIALOGS, MAX_POPUPS, MAX_TABS, Notice, Prompt,
};
use followspot_page::model_text::note;

pub(super) fn notices(notices: &[(Notice, u32)], p: &str) -> Vec<String> {
    let line = |(notice, count): &(Notice, u32)| {
        let times = if *count > 1 { format!(" ({count} times)") } else { String::new() };
        let quote =
            notice.clone().page_text().filter(|text| !text.is_empty()).map(|text| format!(" \"{text}\""));
        let report = match notice {
            Notice::UploadChanges(Some(report)) => Some(format!("\n{report}")),
            _ => None,
        };
        note(sentence(notice, p) + &times) + &quote.or(report).unwrap_or_default()
    };
    notices.iter().map(line).collect()
}

fn sentence(notice: &Notice, p: &str) -> String {
    match notice {
        Notice::PopupOpened { tab, active: true } => format!("The page opened tab {tab} and is now the active tab."),
        Notice::PopupOpened { tab, .. } => format!("The page opened tab {tab} in the background."),
        Notice::TooManyPopups => format!("The page opened over {MAX_POPUPS} popups, so its script was stopped and the rest closed."),
        Notice::TooManyTabs => format!("A popup was closed, since {MAX_TABS} tabs are open."),
        Notice::TabClosed { tab, active: Some(active) } => format!("Tab {tab} has closed. The active tab is now {active}."),
        Notice::TabClosed { tab, .. } => format!("Tab {tab} has closed. No tab is open."),
        Notice::TabReplaced { unresponsive, active } => format!("Tab {unresponsive} was not responding and has been closed. The active tab is now {active}."),
        Notice::NavigationRefused { tab, in_frame, refusal, .. } => {
            format!("Refused: a {}navigation in tab {tab}, since {refusal}.", if *in_frame { "frame's " } else { "" })
        }
        Notice::ExternalUrl { tab, .. } => format!("Refused: a link in tab {tab} that would start another program."),
        Notice::Dialog { kind, accepted, .. } => format!("{} was {}.", dialog(*kind), if *accepted { "accepted" } else { "dismissed" }),
        Notice::TooManyDialogs => format!("The page opened over {MAX_DIALOGS} dialogs in a row, so its script was stopped."),
        Notice::PromptDeclined(prompt) => format!("The page asked {}, which was declined.", request(*prompt)),
        Notice::FileChooser => format!("The page asked for a file. Only {p}upload_file can give it one."),
        Notice::UploadChanges(Some(_)) => "Before this call, the upload changed the page as follows.".into(),
        Notice::UploadChanges(None) => "Before this call, the upload changed the page.".into(),
        Notice::Download(download) => match download {
            DownloadNotice::Started(_) => format!("A download has started. {p}download_file, with a grant, hands it over."),
            DownloadNotice::NotAllowed => "A download was blocked: this application takes no files.".into(),
            DownloadNotice::TooMany => "A download was blocked: too many are under way.".into(),
            DownloadNotice::TooLarge => "A download was stopped: it is too large.".into(),
            DownloadNotice::Failed => "A download has failed.".into(),
        },
        Notice::ScriptStopped => "A script kept the page from responding and was stopped. The page may not work until it is reloaded.".into(),
        Notice::LoadStopped => "The page had drawn nothing and was still waiting for files, so loading was stopped.".into(),
    }
}

fn dialog(kind: DialogKind) -> &'static str {
    match kind {
        DialogKind::Alert => "An alert",
        DialogKind::Confirm => "A confirm dialog",
        DialogKind::Prompt => "A prompt",
        DialogKind::Beforeunload => "A warning about leaving the page",
        DialogKind::Other => "A dialog",
    }
}

fn request(prompt: Prompt) -> &'static str {
    match prompt {
        Prompt::Print => "to print",
        Prompt::Credential => "for a passkey or a sign-in through the browser",
        Prompt::Payment => "for a payment through the browser",
        Prompt::Screen => "to capture the screen",
        Prompt::Share => "to share something with another program",
        Prompt::Install => "to be installed as an application",
        Prompt::Device => "for a device",
        Prompt::Login => "for an HTTP login",
        Prompt::Geolocation => "for the location",
        Prompt::Notifications => "to show notifications",
        Prompt::Camera => "for the camera",
        Prompt::Microphone => "for the microphone",
        Prompt::Folder => "for a folder",
        Prompt::SaveFile => "where to save a file",
        Prompt::ClipboardRead => "to read the clipboard",
    }
}
