//! Random types have the layout that each driver's kernels report.

use std::process::Command;

const PROGRAM: &str = env!("CARGO_BIN_EXE_typed-layouts");

fn assert_agreement(command: &mut Command, platforms: &[&str]) {
    let output = command.output().expect("the command should start");
    let (text, errors) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{text}{errors}");
    for platform in platforms {
        let line = text.lines().find(|line| line.starts_with(platform));
        let line = line.unwrap_or_else(|| panic!("{platform} is missing:\n{text}{errors}"));
        let counts = line.strip_suffix(" equal, 0 wrong").expect(line);
        assert!(counts.rsplit(' ').next().unwrap().parse::<usize>().unwrap() > 500, "{line}");
    }
}

#[test]
fn pocl_and_rusticl_agree_with_rust() {
    assert_agreement(&mut Command::new(PROGRAM), &["Portable Computing Language", "rusticl"]);
}

#[test]
fn oclgrind_agrees_with_rust() {
    // opencl3 opens its library by name, so it must be told of the one that Oclgrind preloads.
    let script = r#"OPENCL_DYLIB_PATH=${LD_PRELOAD%%:*} exec "$0""#;
    assert_agreement(Command::new("oclgrind").args(["sh", "-c", script, PROGRAM]), &["Oclgrind"]);
}
