//! Masks private fields in a snapshot, and learns their values so that they are redacted elsewhere.

use std::collections::HashMap;
use std::time::Duration;

use followspot_page::snapshot::{FieldHints, Page, Snapshot};
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use crate::secrets::Secrets;
use crate::tabs::Tab;

/// How long the application's `hideValues` gets, or a quarter of a shorter timeout.
const CALLBACK_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_REMEMBERED_FIELDS: usize = 10_000;

#[derive(Default)]
pub struct Privacy {
    pub secrets: Secrets,
    /// What `hideValues` has said of each field.
    verdicts: Mutex<HashMap<FieldHints, bool>>,
    /// The deadline of the last operation that `hideValues` kept waiting, which does not ask again.
    timed_out: Mutex<Option<Instant>>,
}

impl Privacy {
    pub fn new(secrets: Secrets) -> Self {
        Self { secrets, ..Self::default() }
    }

    /// By the standard rule, or by what `hideValues` has said of such a field.
    pub fn is_private(&self, hints: &FieldHints) -> bool {
        let is_same =
            |other: &FieldHints| other.attributes == hints.attributes && other.input_type == hints.input_type;
        hints.is_private() || self.verdicts.lock().iter().any(|(other, hide)| *hide && is_same(other))
    }

    pub async fn apply(&self, tab: Tab<'_>, page: Page) -> Snapshot {
        let mut snapshot = Snapshot::new(page);
        let fields: Vec<_> = snapshot.fields().collect();
        if tab.manager.settings.privacy.as_ref().is_some_and(|privacy| privacy.hide_values.is_some()) {
            self.ask_about(tab, fields.iter().map(|field| &field.hints)).await;
            let verdicts = self.verdicts.lock();
            // A field with no answer is withheld.
            for field in fields.iter().filter(|field| verdicts.get(&field.hints) != Some(&false)) {
                snapshot.mask(field.index);
            }
        }
        for field in &fields {
            if snapshot.is_private(field.index) && field.hints.is_worth_redacting(&field.value) {
                self.secrets.learn(&field.value);
            }
        }
        snapshot.set_secrets(self.secrets.literals());
        snapshot
    }

    async fn ask_about(&self, tab: Tab<'_>, hints: impl Iterator<Item = &FieldHints>) {
        let unknown: Vec<_> = {
            let mut verdicts = self.verdicts.lock();
            if verdicts.len() > MAX_REMEMBERED_FIELDS {
                verdicts.clear();
            }
            hints.filter(|hints| !verdicts.contains_key(*hints)).cloned().collect()
        };
        if unknown.is_empty() || *self.timed_out.lock() == Some(tab.progress.deadline) {
            return;
        }
        let asking = tab.manager.hooks.ask::<Vec<bool>, _>("hideValues", unknown.clone());
        match timeout(CALLBACK_TIMEOUT.min(tab.progress.timeout / 4), asking).await {
            Ok(answers) => self.verdicts.lock().extend(unknown.into_iter().zip(answers.unwrap_or_default())),
            Err(_) => *self.timed_out.lock() = Some(tab.progress.deadline),
        }
    }
}
