//! A seat for one web fetch, which may borrow another's login and hand back the cookies it changed.

use std::collections::HashMap;

use followspot_policy::Policy;
use tokio::time::timeout;
use url::Url;

use super::browser::GRACE;
use super::{BrowserContext, Cookie, Error, StorageState, storage};

impl BrowserContext {
    /// A new context that meets the network as this seat does, under `policy` as well as this seat's
    /// own. Its sink must answer a `Fetch.requestPaused` for the response of each document.
    pub async fn fetch_context(&self, policy: Policy) -> Result<Self, Error> {
        Self::in_new_context(self.browser.clone(), self.place.network.for_visitor(policy)?, false, None).await
    }
    /// Copies all the cookies of `home`, and its local storage for the origin of `url`. Returns the
    /// cookies, for [`Self::return_cookies`].
    pub async fn copy_login_from(&self, home: &Self, url: &Url) -> Result<Vec<Cookie>, Error> {
        // Only an origin that it has shown: reading opens a connection, which must be nothing new.
        let origins = home.place.origins.lock().get(&url.origin().ascii_serialization()).cloned();
        let state = storage::save(&home.browser.switchboard, &home.place, origins).await?;
        let cookies = state.cookies.clone();
        storage::restore(&self.browser.switchboard, &self.place, state).await?;
        Ok(cookies)
    }

    /// Repeats in `home` what has happened to the `borrowed` cookies, and no more: it may have had
    /// changes of its own meanwhile. A site that rotates its session cookie would otherwise log it out.
    pub async fn return_cookies(&self, home: &Self, borrowed: Vec<Cookie>) {
        let key = |cookie: &Cookie| {
            (cookie.name.clone(), cookie.domain.clone(), cookie.path.clone(), cookie.partition_key.clone())
        };
        let hand_back = async {
            let mut before: HashMap<_, _> =
                borrowed.into_iter().map(|cookie| (key(&cookie), cookie)).collect();
            let mut cookies = storage::save(&self.browser.switchboard, &self.place, []).await?.cookies;
            cookies.retain(|cookie| before.remove(&key(cookie)).is_none_or(|old| old.value != cookie.value));
            cookies.extend(before.into_values().map(|gone| Cookie { expires: 1.0, ..gone }));
            let changes = StorageState { cookies, origins: Vec::new() };
            storage::restore(&home.browser.switchboard, &home.place, changes).await
        };
        // It fails only with the browser, and then there is nothing to hand back to.
        let _ = timeout(GRACE, hand_back).await;
    }
}
