//! Verdicts on a device whose clinfo output contradicts itself.

use clcheck_report::Impact;

use crate::{judge, program};

#[test]
fn a_contradiction_leaves_the_verdict_open_until_the_user_settles_it() {
    let rows = [
        "NAME   Twofold",
        "VENDOR   Nobody",
        "VERSION   OpenCL 3.0",
        "OPENCL_C_FEATURES   __opencl_c_int64:0xc00000 __opencl_c_images:0xc00000",
        "MAX_WORK_GROUP_SIZE   256",
        "LOCAL_MEM_SIZE   32768",
        "MAX_PARAMETER_SIZE   1024",
        "IMAGE_SUPPORT   CL_FALSE",
        "EXTENSIONS   cl_khr_icd",
        "AVAILABLE   CL_TRUE",
    ];
    let text = rows.map(|row| format!("[X/0]  CL_DEVICE_{row}\n")).concat();
    let mut paste = clcheck_profile::clinfo::import(&text).unwrap();
    let device = &mut paste.profiles[0];
    let kernel = program("kernel void k(read_only image2d_t image) {}", "");
    let judgement = judge(&kernel, device);
    assert_eq!(judgement.impact(), Impact::Unknown);
    assert_eq!(
        clcheck_report::format::sentence(&judgement.problems[0], "Twofold"),
        "`k` needs __opencl_c_images, but Twofold reports both that it has that and that it does not"
    );
    device.corrections.insert("__opencl_c_images".into(), false);
    assert_eq!(judge(&kernel, device).impact(), Impact::Lacks);
}
