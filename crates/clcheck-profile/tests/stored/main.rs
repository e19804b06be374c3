//! Profiles, their stored form, and the readers of clinfo's output.

mod clinfo;
mod damage;
mod profiles;

use clcheck_profile::{Profile, stored};

fn profile(id: &str) -> Profile {
    stored::built_in(id).remove(0)
}

const NOTHING: [&str; 0] = [];
