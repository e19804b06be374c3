use clcheck::{KernelSource, cl_kernel};

const TEXT: &str = "";

const FIELD: KernelSource = cl_kernel! { source: "", requries: [] };
const TWICE: KernelSource = cl_kernel! { source: "", source: "" };
const NO_SOURCE: KernelSource = cl_kernel! { std: "CL1.2" };
const NO_COMMA: KernelSource = cl_kernel! { source: "" std: "CL1.2" };
const CONSTANT: KernelSource = cl_kernel! { source: TEXT };
const BYTES: KernelSource = cl_kernel! { source: b"" };
const EXTENSION: KernelSource = cl_kernel! { source: "", requires: [cl_acme_warp, cl_khr_fp46] };
const FEATURE: KernelSource = cl_kernel! { source: "", requires: [__opencl_c_subgroup] };
const NO_LIST: KernelSource = cl_kernel! { source: "", requires: cl_khr_fp64 };
const STD: KernelSource = cl_kernel! { source: "", std: "2.0" };
const CONFLICT: KernelSource = cl_kernel! { source: "", std: "CL3.0", options: "-cl-std=CL1.2" };
const LINT: KernelSource = cl_kernel! { source: "", allow: [double_litteral] };
const INNER: KernelSource = cl_kernel! { source: "", variants: { a: { source: "" } } };
const SAME: KernelSource = cl_kernel! { source: "", variants: { a: {}, a: {} } };
const VARIABLE: KernelSource = cl_kernel! { source: env!("CLCHECK_UNSET") };

fn main() {}
