mod kernels {
    // error: add `clcheck-build` to [build-dependencies] and call `clcheck_build::Recorder::new().bindings().record()` in build.rs
    clcheck::bindings!();
}
