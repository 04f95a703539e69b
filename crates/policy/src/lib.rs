//! Host and address rules. Nothing here touches the network.
//!
//! A [`DomainList`] is a set of names and address ranges. A [`Policy`] joins an allow list and a
//! block list with the rules on local networks, and judges a host twice: by its spelling, before
//! any look-up, and then by each address that it resolves to. The second judgement can only
//! refuse. Were it able to allow, whoever controls a name could point it into an allowed range.

mod address;
mod list;
mod policy;
mod scope;

pub use address::{AddressError, is_external, parse_address, site};
pub use list::{DomainList, ListError, MAX_ENTRIES};
pub use policy::{Policy, PolicyError, Refusal};
pub use scope::{Scope, is_loopback, is_within};
