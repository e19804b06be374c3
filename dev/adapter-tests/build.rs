//! Generates the bindings.

fn main() {
    clcheck_build::Recorder::new().bindings().record();
}
