//! Profiles that are kept in files: the built-in ones, and those that users save.

mod catalogue;
mod host;
mod profile;
mod text;

pub use self::catalogue::{GROUPS, built_in, built_in_names, group_members};
pub use self::profile::{PROFILE_FORMAT, profile_to_toml, read_profiles};
