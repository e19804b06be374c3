//! Build options: which are refused, and the effect of each.
