//! The application's callbacks.

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Calls the application by a callback's name. The answer is `None` when the callback throws or
/// there is none, and may never come: every wait on one has a deadline.
pub trait Hooks: Send + Sync {
    fn call(&self, name: &'static str, argument: Value) -> BoxFuture<'static, Option<Value>>;
}

/// For a driver that has no callbacks.
pub struct NoHooks;

impl Hooks for NoHooks {
    fn call(&self, _: &'static str, _: Value) -> BoxFuture<'static, Option<Value>> {
        Box::pin(std::future::ready(None))
    }
}

impl dyn Hooks {
    pub(crate) fn ask<R: DeserializeOwned, A: Serialize>(
        &self,
        name: &'static str,
        argument: A,
    ) -> impl Future<Output = Option<R>> + Send + use<R, A> {
        let answer = self.call(name, serde_json::to_value(argument).unwrap_or_default());
        async move { serde_json::from_value(answer.await?).ok() }
    }
}
