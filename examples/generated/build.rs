use std::path::Path;

fn main() {
    // Horner's rule for 1 + 2x + 3x² + 4x³, unrolled.
    let horner = [3, 2, 1]
        .iter()
        .fold("4.0f".to_owned(), |inner, term| format!("fma({inner}, x, {term}.0f)"));
    let source = format!(
        "kernel void evaluate(global float *v) {{\n    float x = v[get_global_id(0)];\n    v[get_global_id(0)] = {horner};\n}}\n"
    );
    let out_dir = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(Path::new(&out_dir).join("polynomial.cl"), source).expect("OUT_DIR is writable");

    // After generating, so that the helper can read the file.
    clcheck_build::Recorder::new().deny_undeclared().record();
}
