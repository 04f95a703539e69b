//! One function for each command. This file only routes.

mod click;
mod computer;
mod diagnostics;
mod files;
mod keys;
mod listbox;
mod navigate;
mod pointer;
mod read;
mod screenshot;
mod script;
mod scroll;
mod select;
mod slider;
mod tabs;
mod text_input;
mod typing;

pub use navigate::check_url;

use crate::call::Call;
use crate::command::{Command, Request};
use crate::outcome::{Error, Output, Result};

pub async fn run(call: &Call<'_>, request: &Request) -> Result<Output> {
    match &request.command {
        Command::Navigate { url } => navigate::navigate(call, request.tab_id.as_deref(), url).await,
        Command::ReadPage { filter } => read::read(call, Some(*filter)).await,
        Command::ReadPageScoped { root, depth, filter } => {
            read::read_scoped(call, root.as_deref(), *depth, *filter).await
        }
        Command::GetPageText => read::read(call, None).await,
        Command::Find { query, with_points } => read::find(call, query, *with_points).await,
        Command::WaitFor { text, timeout_ms } => read::wait_for(call, text, *timeout_ms).await,
        Command::Click { target } => click::click(call, target).await,
        Command::Hover { target } => click::hover(call, target).await,
        Command::SetChecked { target, checked } => click::set_checked(call, target, *checked).await,
        Command::Type { text, target } => typing::type_text(call, target.as_deref(), text).await,
        Command::SelectOption { target, values } => select::select_option(call, target, values).await,
        Command::Key { keys } => keys::press(call, keys).await,
        Command::HoldKeys { keys, duration_ms } => keys::hold(call, keys, *duration_ms).await,
        Command::Scroll { direction, amount } => scroll::scroll(call, *direction, *amount).await,
        Command::ScrollTo { target } => scroll::scroll_to(call, target).await,
        Command::ClickAt(click) => pointer::click_at(call, click).await,
        Command::HoverAt(point) => pointer::hover_at(call, *point, &[]).await,
        Command::DragPath { path, keys } => pointer::drag_path(call, path, keys).await,
        Command::Screenshot => screenshot::screenshot(call, None).await,
        Command::Zoom { region } => screenshot::screenshot(call, Some(*region)).await,
        Command::NewTab { url } => tabs::new_tab(call, url.as_deref()).await,
        Command::SwitchTab => tabs::switch_tab(call).await,
        Command::CloseTab => tabs::close_tab(call).await,
        Command::RunScript { source, timeout_ms } => script::run(call, source, *timeout_ms).await,
        Command::ReadDiagnostics { source, limit } => diagnostics::read(call, *source, *limit).await,
        Command::UploadFile { grant_id } => files::upload(call, grant_id).await,
        Command::DownloadFile { grant_id } => files::download(call, grant_id).await,
        Command::Computer { action } => Box::pin(computer::act(call, action)).await,
        Command::Invalid(problem) => Err(Error::Arguments(problem.clone())),
    }
}
