//! Branches of `#if` that a target does not take, or may not.

use clcheck_judge::Weight;

use crate::{judge, profile, program};

#[test]
fn a_guard_is_marked_only_if_its_branch_declares_the_name() {
    let labels = |dead: &str| {
        let source =
            format!("#ifdef A\n{dead}\n#endif\nkernel void k(global float *v) {{ *v = W; }}");
        let judgement = judge(&program(&source, ""), &profile("apple-m4-pro"));
        assert_eq!(judgement.weight, Weight::Breaks);
        judgement.objections[0].finding.site.labels.len()
    };
    for declares in ["#define W 1", "constant float W = 1;", "real W;", "constant float4 *W;"] {
        assert_eq!(labels(declares), 1, "{declares}");
    }
    for uses in ["int f() { return W; }", "#define V W", "int f(int a) { return a * W; }"] {
        assert_eq!(labels(uses), 0, "{uses}");
    }
}
