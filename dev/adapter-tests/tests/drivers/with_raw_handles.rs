//! Through handles, as a binding without an adapter would do it.

use adapter_tests::kernels::arguments::{Nine, Only};
use adapter_tests::kernels::scaled::HighNarrow;
use adapter_tests::{ARGUMENTS, SCALED};
use clcheck::typed::raw::{self, RawArgument, RawBuffer, RawImage, RawSampler};
use clcheck::typed::{Error, Local};
use opencl3::kernel::{Kernel, set_kernel_arg};
use opencl3::memory::{CL_MEM_OBJECT_IMAGE2D, ClMem};
use opencl3::program::Program;

use crate::with_opencl3::{Host, buffer};
use crate::*;

#[test]
fn nine_arguments_arrive_everywhere() -> Result {
    for driver in everywhere() {
        let (host, case) = (Host::new(driver)?, raw::source::<Only>(&ARGUMENTS)?);
        let program =
            Program::create_and_build_from_source(&host.context, case.source(), case.options())?;
        let kernel = Kernel::create(&program, "nine")?;
        let (samples, halves) = (buffer(&host.context, &SAMPLES)?, buffer(&host.context, &HALVES)?);
        let (image, sampler) = (host.image(CL_MEM_OBJECT_IMAGE2D)?, host.sampler()?);

        // SAFETY: each handle is of its kind and outlives the launch, which has one work-item.
        unsafe {
            let arguments = Nine {
                out: &RawBuffer::new(host.out.get()),
                scalar: 1,
                vector: VECTOR,
                value: VALUE,
                samples: &RawBuffer::new(samples.get()),
                halves: &RawBuffer::new(halves.get()),
                scratch: Local::new(2),
                image: &RawImage::new(image.get()),
                sampler: &RawSampler::new(sampler.get()),
            };
            raw::set_arguments::<Only, _>(&arguments, |index, argument| match argument {
                RawArgument::Bytes { size, value } => {
                    set_kernel_arg(kernel.get(), index, size, value)
                        .map_err(|status| Error::new("refused").with_status(status))
                }
                RawArgument::Svm(_) => Err(Error::new("no shared virtual memory")),
            })?;
            let none = std::ptr::null();
            host.queue.enqueue_nd_range_kernel(kernel.get(), 1, none, &1, none, &[])?;
        }
        assert_eq!(host.read()?, NINE);
    }
    Ok(())
}

#[test]
fn a_form_takes_its_declaration_its_instance_or_its_own_case() {
    let high = SCALED.instance("high").unwrap();
    let own = high.variant("narrow").unwrap();
    for given in [&SCALED, high, own] {
        assert_eq!(raw::source::<HighNarrow>(given), Ok(*own));
    }
}

#[test]
fn a_form_refuses_any_other_source() {
    let error = |given| raw::source::<HighNarrow>(given).unwrap_err().to_string();
    assert_eq!(
        error(SCALED.instance("high").unwrap().variant("wide").unwrap()),
        "cannot build `SCALED` (high, narrow): the source that was given is that of `wide`"
    );
    for given in [&ARGUMENTS, SCALED.instance("low").unwrap()] {
        assert!(error(given).ends_with("from those that its bindings were generated from"));
    }
}
