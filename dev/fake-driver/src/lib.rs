//! An OpenCL library with the faults that real drivers cannot be made to show, for tests.
//!
//! It has two platforms of one device each. `FAKE_FAULTS` names the faults of the first platform,
//! and words in a program's source those of its build. The second platform is always sound.
#![allow(non_snake_case, clippy::missing_safety_doc)]

use std::ffi::c_void;
use std::io::{Read, Write};
use std::sync::Mutex;

use clcheck_opencl::*;

/// A handle is 1 for the first platform or its device, and 2 for the second.
type Handle = usize;

static SOURCE: Mutex<String> = Mutex::new(String::new());

fn has_fault(handle: Handle, fault: &str) -> bool {
    handle == 1
        && std::env::var("FAKE_FAULTS").is_ok_and(|all| all.split(',').any(|own| own == fault))
}

/// A number that the table lacks gives a query without a name.
fn query_with(number: u32) -> Query {
    Query::of_number(number).unwrap_or(Query { name: "", number, ..CL_DEVICE_NAME })
}

fn source_has(word: &str) -> bool {
    SOURCE.lock().unwrap().contains(word)
}

/// Dies, hangs or prints, as `is_wanted("crash")` and the like say.
fn misbehave(is_wanted: impl Fn(&str) -> bool) {
    if is_wanted("noise") {
        let mark = std::env::var("CLCHECK_WORKER").unwrap_or_default();
        let _ = write!(
            std::io::stdout(),
            "NOISE\n{mark}{{\"Build\":{{\"Unusable\":\"NOISE\"}}}}\n{}",
            "NOISE".repeat(100_000)
        );
        let _ = std::io::stderr().write_all(&[0xff; 200_000]);
        let _ = std::io::stdin().read(&mut [0; 64]);
    }
    if is_wanted("crash") {
        std::process::abort();
    }
    if is_wanted("stray") {
        // Nothing is mapped there.
        unsafe { std::ptr::dangling_mut::<u8>().write_volatile(0) };
    }
    // Starts a compiler, whose command has one word on each line.
    if is_wanted("spawn") {
        let line = std::env::var("FAKE_COMPILER").unwrap();
        let mut words = line.split('\n');
        let _ = std::process::Command::new(words.next().unwrap()).args(words).spawn();
    }
    if is_wanted("exit") {
        std::process::exit(0);
    }
    while is_wanted("hang") {
        if let Ok(path) = std::env::var("FAKE_PID_FILE") {
            let _ = std::fs::write(path, std::process::id().to_string());
        }
        std::thread::sleep(std::time::Duration::from_secs(1000));
    }
    // Says who it is, and waits until that file is removed.
    if is_wanted("wait") {
        let path = std::env::var("FAKE_PID_FILE").unwrap();
        std::fs::write(&path, std::process::id().to_string()).unwrap();
        while std::fs::exists(&path).unwrap() {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
    }
}

/// Runs when the library is opened, which is as far as an ICD loader gets with it.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        misbehave(|fault| has_fault(1, &format!("{fault}-loading")));
    }
    on_load
};

unsafe fn reply(answer: Option<&[u8]>, room: usize, into: *mut u8, size: *mut usize) -> i32 {
    let Some(answer) = answer.filter(|answer| into.is_null() || answer.len() <= room) else {
        return CL_INVALID_VALUE;
    };
    unsafe {
        if !into.is_null() {
            into.copy_from(answer.as_ptr(), answer.len());
        }
        size.as_mut().into_iter().for_each(|size| *size = answer.len());
    }
    0
}

unsafe fn handles(all: &[Handle], into: *mut Handle, count: *mut u32) -> i32 {
    unsafe {
        if !into.is_null() {
            into.copy_from(all.as_ptr(), all.len());
        }
        count.as_mut().into_iter().for_each(|count| *count = all.len() as u32);
    }
    0
}

unsafe fn created(code: i32, status: *mut i32) -> Handle {
    unsafe { *status = code };
    usize::from(code == 0)
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformIDs(_: u32, into: *mut Handle, count: *mut u32) -> i32 {
    unsafe { handles(&[1, 2], into, count) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetPlatformInfo(
    platform: Handle,
    query: u32,
    room: usize,
    into: *mut u8,
    size: *mut usize,
) -> i32 {
    let answer: &[u8] = match query_with(query) {
        CL_PLATFORM_NAME if platform == 1 => b"Faulty\0",
        CL_PLATFORM_NAME => b"Sound\0",
        _ if has_fault(platform, "strings") => b"cl_khr_icd cl_khr_gl_sharing\0",
        _ => b"cl_khr_icd\0",
    };
    unsafe { reply(Some(answer), room, into, size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceIDs(
    platform: Handle,
    _: u64,
    _: u32,
    into: *mut Handle,
    count: *mut u32,
) -> i32 {
    misbehave(|fault| has_fault(platform, &format!("{fault}-listing")));
    if has_fault(platform, "refuse-listing") {
        CL_OUT_OF_HOST_MEMORY
    } else {
        unsafe { handles(&[platform.max(1)], into, count) }
    }
}

fn device_answer(device: Handle, query: u32) -> Option<Vec<u8>> {
    let has = |fault| has_fault(device, fault);
    let (narrow, wide) =
        (|value: u32| value.to_ne_bytes().to_vec(), |value: u64| value.to_ne_bytes().to_vec());
    Some(match query_with(query) {
        CL_DEVICE_NAME if has("strings") => b"caf\xe9 \x1b[2J\n::error::x".to_vec(),
        CL_DEVICE_NAME => b"Device\0".to_vec(),
        CL_DEVICE_VERSION if has("old") => b"OpenCL 1.1\0".to_vec(),
        CL_DEVICE_VERSION => b"OpenCL 1.2\0".to_vec(),
        CL_DEVICE_PLATFORM => device.to_ne_bytes().to_vec(),
        _ if has("queries") => return None,
        CL_DRIVER_VERSION => std::env::var("FAKE_VERSION").unwrap_or("1".into()).into_bytes(),
        CL_DEVICE_PROFILE => b"FULL_PROFILE\0".to_vec(),
        CL_DEVICE_EXTENSIONS if has("strings") => {
            b"cl_khr_fp64 cl_khr_fp64\tcl_khr_novel warp cles_khr_int64".to_vec()
        }
        CL_DEVICE_EXTENSIONS => b"cl_khr_fp64_not\0".to_vec(),
        _ if has("sizes") => vec![1; 3],
        CL_DEVICE_COMPILER_AVAILABLE => narrow(u32::from(!has("no-compiler"))),
        CL_DEVICE_LOCAL_MEM_SIZE => wide(1024),
        CL_DEVICE_DOUBLE_FP_CONFIG => wide(0),
        // A real driver may do anything when asked what its version does not have.
        query if !query.since.is_met(120, |_| false) => std::process::abort(),
        _ => return None,
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetDeviceInfo(
    device: Handle,
    query: u32,
    room: usize,
    into: *mut u8,
    size: *mut usize,
) -> i32 {
    unsafe { reply(device_answer(device, query).as_deref(), room, into, size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateContext(
    _: *const isize,
    _: u32,
    device: *const Handle,
    _: *const c_void,
    _: *mut c_void,
    status: *mut i32,
) -> Handle {
    misbehave(|fault| has_fault(1, &format!("{fault}-preparing")));
    unsafe {
        created(
            if has_fault(*device, "no-context") { CL_DEVICE_NOT_AVAILABLE } else { CL_SUCCESS },
            status,
        )
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateProgramWithSource(
    _: Handle,
    _: u32,
    text: *const *const u8,
    length: *const usize,
    status: *mut i32,
) -> Handle {
    unsafe {
        *SOURCE.lock().unwrap() =
            String::from_utf8_lossy(std::slice::from_raw_parts(*text, *length)).into_owned();
        created(0, status)
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clBuildProgram(
    _: Handle,
    _: u32,
    _: *const Handle,
    _: *const u8,
    _: *const c_void,
    _: *mut c_void,
) -> i32 {
    misbehave(|fault| source_has(&format!("{fault}-building")));
    if source_has("huge-log") { CL_BUILD_PROGRAM_FAILURE } else { CL_SUCCESS }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramInfo(
    _: Handle,
    _: u32,
    room: usize,
    into: *mut u8,
    size: *mut usize,
) -> i32 {
    unsafe { reply((!has_fault(1, "old")).then_some(b"k\0"), room, into, size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetProgramBuildInfo(
    _: Handle,
    _: Handle,
    query: u32,
    room: usize,
    into: *mut u8,
    size: *mut usize,
) -> i32 {
    let answer = match query {
        CL_PROGRAM_BUILD_STATUS => {
            (CL_BUILD_ERROR * i32::from(source_has("huge-log"))).to_ne_bytes().to_vec()
        }
        _ => b"input.cl:1:13: error: \x1b[31m\xff\nx:99:99999999999999999999: error: y\n"
            .repeat(500_000),
    };
    unsafe { reply(Some(&answer), room, into, size) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn clCreateKernel(_: Handle, _: *const u8, status: *mut i32) -> Handle {
    misbehave(|fault| source_has(&format!("{fault}-creating")));
    unsafe {
        created(
            if source_has("no-kernel") { CL_INVALID_KERNEL_DEFINITION } else { CL_SUCCESS },
            status,
        )
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseKernel(_: Handle) -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseProgram(_: Handle) -> i32 {
    0
}

#[unsafe(no_mangle)]
pub extern "C" fn clReleaseContext(_: Handle) -> i32 {
    0
}
