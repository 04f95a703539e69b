//! Describes the page that a navigation, a popup or a tab switch has brought up.

use followspot_browser::navigation::wait_for_page;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_browser::tabs::Tab;
use followspot_page::facts::Extent;
use followspot_page::views::{ViewportOutline, display_url, title_and_url};

use crate::call::Call;
use crate::outcome::{Changes, PageSource, PageSummary, Result};

pub async fn describe_page(call: &Call<'_>, tab: Tab<'_>, source: PageSource) -> Result<Changes> {
    wait_for_page(tab).await?;
    let mut content = None;
    if call.reveals {
        let options = SnapshotOptions { discover: true, ..SnapshotOptions::of(Extent::Viewport) };
        let (snapshot, refs) =
            (call.snapshot_when_loaded(tab, &options).await?, &mut *call.driver.refs.lock());
        content = Some((title_and_url(&snapshot), ViewportOutline::new(&snapshot, refs, None).render(refs)));
    }
    let page = tab.top(|top| PageSummary {
        source,
        url: call.redact(&display_url(&top.url)),
        status: top.document.request.status,
        is_loading: top.document.parsing,
        content,
    })?;
    Ok(Changes { page: Some(Ok(page)), ..Changes::default() })
}
