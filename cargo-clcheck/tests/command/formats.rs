//! The forms of output.

use cargo_metadata::Message;
use serde_json::json;

use crate::sandbox::Sandbox;
use crate::{DOUBLE, PLAIN};

fn failing() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a,b é.cl", DOUBLE);
    sandbox
}

const FAILING: [&str; 3] = ["a,b é.cl", "--against", "apple-m4-pro"];

#[test]
fn json_has_the_documented_fields() {
    let sandbox = Sandbox::new();
    let library = "\nconst K: K = cl_kernel! { std: \"CL1.2\", requires: [cl_khr_fp64],\n source: \"kernel void k() { local double t[2]; t[0] = 1; }\" };";
    let document = sandbox
        .package("fields", "", library)
        .json(&["--against", "apple-m4-pro"])
        .exits(1)
        .document();
    let expected = json!({
        "targets": { "id": "apple-m4-pro", "kind": "profile", "name": "Apple M4 Pro" },
        "programs": { "package": "fields", "name": "K", "variant": null, "file": "src/lib.rs", "line": 2, "std": "CL1.2",
            "requires": [["cl_khr_fp64"]], "needs": [["cl_khr_fp64"]], "limits": { "local_memory": 16 } },
        "findings": { "code": "missing-capability", "level": "error", "package": "fields", "program": "K", "variant": null,
            "targets": ["apple-m4-pro"], "capability": "cl_khr_fp64", "file": "src/lib.rs", "line": 3, "column": 35, "end_line": 3, "end_column": 41 },
    });
    for (list, fields) in expected.as_object().unwrap() {
        for (key, value) in fields.as_object().unwrap() {
            assert_eq!(&document[list][0][key], value, "{list}.{key}");
        }
    }
    assert_eq!(document["format"], 1);
    assert_eq!(
        sandbox.json(&["requirements"]).exits(0).list("programs")[0]["needs"],
        json!([["cl_khr_fp64"]])
    );
    sandbox
        .run(&["requirements"])
        .exits(0)
        .says("cl_khr_fp64")
        .says("src/lib.rs:3:35")
        .says("16 bytes of local memory");
}

#[test]
fn json_comes_whatever_goes_wrong() {
    for arguments in [
        &["--no-such-flag"][..],
        &[],
        &["none.cl"],
        &["--timeout", "0"],
        &["devices", "--require-device"],
    ] {
        assert_eq!(
            Sandbox::new().json(arguments).exits(2).findings(),
            ["error[cannot-check]"],
            "{arguments:?}"
        );
    }
}

#[test]
fn cargo_json_parses_as_cargos_messages_and_keeps_the_compilers() {
    let sandbox = Sandbox::new();
    let library = "macro_rules! cl_kernel { ($($t:tt)*) => { 0 } }\nconst K: u8 = cl_kernel! { source: \"constant double d = 1;\" };";
    // The flags are those that rust-analyzer passes to its check command.
    let ran = sandbox
        .package("editor", "", library)
        .run(&[
            "--workspace",
            "--message-format=json-diagnostic-rendered-ansi",
            "--all-targets",
            "--keep-going",
        ])
        .exits(1);
    let messages: Vec<Message> =
        ran.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let diagnostics = || {
        messages.iter().filter_map(|message| {
            if let Message::CompilerMessage(own) = message { Some(&own.message) } else { None }
        })
    };
    let with_code = |code: &str| {
        diagnostics()
            .find(|diagnostic| diagnostic.code.as_ref().is_some_and(|own| own.code == code))
            .unwrap()
    };
    let span = &with_code("undeclared-requirement").spans[0];
    assert_eq!(
        (span.file_name.as_str(), span.line_start, span.column_start, span.is_primary),
        ("src/lib.rs", 2, 46, true)
    );
    assert!(with_code("dead_code").message.contains('K'));
    assert!(matches!(messages.last(), Some(Message::BuildFinished(finished)) if !finished.success));

    let loose = failing().run(&[&FAILING[..], &["--format", "cargo-json"]].concat());
    assert!(matches!(
        serde_json::from_str(loose.stdout.lines().next().unwrap()),
        Ok(Message::CompilerMessage(_))
    ));
}

#[test]
fn sarif_and_github_locate_the_finding() {
    let run = failing()
        .run(&[&FAILING[..], &["--format", "sarif"]].concat())
        .exits(1)
        .list("runs")
        .remove(0);
    let expected = json!({ "artifactLocation": { "uri": "a%2Cb%20%C3%A9.cl" }, "region": { "startLine": 1, "startColumn": 22, "endLine": 1, "endColumn": 28 } });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], expected);
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    let github = failing().run(&[&FAILING[..], &["--format", "github"]].concat()).exits(1);
    github.says(
        "::error file=a%2Cb é.cl,line=1,col=22,endLine=1,endColumn=28,title=missing-capability::",
    );
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let has_colour = |variables: &[(&str, &str)]| {
        failing()
            .command(&FAILING)
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert_eq!(
        [
            has_colour(&[]),
            has_colour(&[("CLICOLOR_FORCE", "1")]),
            has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
        ],
        [false, true, false]
    );
}

#[test]
#[cfg_attr(windows, ignore = "its file has a name that Windows forbids")]
fn text_from_users_stays_text_in_every_format() {
    let nasty = "::warning::x \x1b[2J \u{9b} \u{202e} ##[error] <b>|[a](b)\n::stop-commands::x";
    let sandbox = Sandbox::new();
    sandbox.write(
        nasty,
        format!("/* {nasty} */ constant double d = 1;\n#error {}", nasty.replace('\n', " ")),
    );
    sandbox.write(
        "p.toml",
        format!("format = 1\nid = {0}\nname = {0}\nextensions = []", json!(nasty)),
    );
    let commands = [
        &["--format", "human"][..],
        &["--format", "github"],
        &["--format", "json"],
        &["--format", "sarif"],
        &["--format", "cargo-json"],
        &["requirements"],
        &["matrix"],
        &["matrix", "--format", "markdown"],
    ];
    for command in commands {
        let ran = sandbox.run(&[command, &["--against", "p.toml", "--", nasty]].concat());
        let output = ran.stdout.clone() + &ran.stderr;
        assert!(ran.status < 2 && output.contains("warning"), "{ran:?}");
        assert!(
            !output.contains(['\x1b', '\u{9b}', '\u{202e}']) && !output.contains("##["),
            "{command:?}: {output}"
        );
        assert!(
            !output.lines().any(|line| line.trim_start().starts_with("::warning::")
                || line.trim_start().starts_with("::stop")),
            "{command:?}: {output}"
        );
        assert!(
            !command.contains(&"markdown")
                || !(output.contains("<b>") || output.contains("[a](b)")),
            "{output}"
        );
    }
}

#[test]
fn the_matrix_gives_reasons_fits_100_columns_and_names_the_costliest() {
    let sandbox = Sandbox::new();
    let files: Vec<String> = (0..9)
        .map(|index| format!("a/rather/long/path/to/the/kernels/of/this/project/{index}.cl"))
        .collect();
    for (index, file) in files.iter().enumerate() {
        sandbox.write(
            file,
            [DOUBLE, PLAIN, "kernel void k() { local char t[500000]; t[0] = 1; }"][index % 3],
        );
    }
    let arguments: Vec<&str> =
        ["matrix"].into_iter().chain(files.iter().map(String::as_str)).collect();
    let ran = sandbox
        .run(&arguments)
        .exits(0)
        .says("no fp64")
        .says("rules out the most devices is local_memory: 38 of 42");
    assert!(
        ran.stdout.lines().all(|line| line.chars().count() <= 100) && ran.stdout.contains("8.cl")
    );
    sandbox
        .run(&["matrix", &files[0], "--against", "apple", "--format", "markdown"])
        .exits(0)
        .says("| apple-m1 | no fp64 |\n| apple-core-i7 | ok |");
}

#[test]
fn explain_and_profiles() {
    let sandbox = Sandbox::new();
    sandbox.run(&["explain", "double_literal"]).exits(0).says("0.5f");
    sandbox
        .run(&["explain", "cl_khr_int64_base_atomics"])
        .exits(0)
        .says("a 64-bit atomic")
        .says("apple-m4-pro");
    sandbox
        .run(&["explain", "missing-capabilty"])
        .exits(2)
        .says("did you mean `missing-capability`?");
    sandbox.run(&["profiles"]).exits(0).says("baseline-embedded-3.1").says("github.com/xmrig");
    assert_eq!(sandbox.json(&["profiles"]).exits(0).list("targets").len(), 50);
}
