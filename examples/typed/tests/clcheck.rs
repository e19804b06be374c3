//! Checks every OpenCL program of this package, as `cargo clcheck` does.

clcheck::tests!();
