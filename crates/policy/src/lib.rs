//! Host and address rules. Nothing here touches the network.
//!
//! A [`DomainList`] is a set of names and address ranges. A [`Policy`] joins an allow list and a
//! block list with the rules on local networks, and checks a host twice: as written, before any
//! DNS lookup, and then by each IP address that it resolves to. The second check can only refuse.
//! If it could allow, whoever controls a name could point it into an allowed range.

mod address;
mod list;
mod policy;
mod scope;

pub use address::{AddressError, is_external, parse_address, site};
pub use list::{DomainList, ListError};
pub use policy::{Policy, PolicyError, Refusal};
pub use scope::{Scope, is_loopback, is_within};
