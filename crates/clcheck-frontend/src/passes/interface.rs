//! What the host sees of a program: its kernels.

use crate::tree::{Function, Tree};

/// The kernels that the program defines, in their order in the source.
pub(crate) fn kernels(tree: &Tree) -> Vec<&Function> {
    let is_kernel = |function: &&Function| function.is_kernel && function.body.is_some();
    let mut kernels: Vec<_> = tree.functions.iter().filter(is_kernel).collect();
    kernels.sort_by_key(|kernel| kernel.at);
    kernels
}
