//! Drivers in child processes, so that a crash, exit or hang costs only one result.

mod child;
mod connection;
mod device;
mod driver;
mod listing;
mod os;
mod pool;
pub mod probe;
mod protocol;
mod survey;

pub use self::child::serve_if_worker;
pub use self::connection::Failure;
pub use self::device::Device;
pub use self::listing::{Listing, ListingError, Platform};
pub use self::pool::Pool;
pub use self::protocol::{BuildReply, BuildRequest, KernelFigures, NullPlatform, Step};
