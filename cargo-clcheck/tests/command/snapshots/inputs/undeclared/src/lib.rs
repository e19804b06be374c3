pub const CLEAR: &str = "kernel void clear(global int *v) { v[0] = 0; }";

pub fn add(amount: i32) -> String {
    format!("kernel void add(global int *v) {{ v[0] += {amount}; }}")
}
