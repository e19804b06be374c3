//! Kernels as most crates keep them: in files, with no clcheck in sight.
//!
//! `cargo clcheck -p example-undeclared` finds both, and says what to run next.

/// Computes the mean of a buffer.
pub const MEAN: &str = include_str!("../kernels/mean.cl");

/// Multiplies a buffer by a constant. Build it with [`scale_options`].
pub const SCALE: &str = include_str!("../kernels/scale.cl");

/// The build options of [`SCALE`].
pub fn scale_options(factor: f32) -> String {
    format!("-D FACTOR={factor:?}f")
}
