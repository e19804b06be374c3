//! The types of typed calls, and `assert_layout!`.

mod half;
mod kernels;
mod layout;
mod refusals;
mod types;
