//! Seeds mistakes in real kernels, and asks the sanitizer for those that Oclgrind finds.
//!
//! The kernels run on made-up arguments. One counts only if Oclgrind finds nothing in it as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use clcheck_frontend::Typed;
use clcheck_frontend::tree::Function;
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::{Image, Opaque, Scalar, Space};

use super::{sightings, with_kernels};
use crate::accuracy::clang::Clang;
use crate::accuracy::flags::Flags;
use crate::accuracy::tokens::{self, closing};
use crate::accuracy::{excuses, in_parallel, inputs};
use crate::launch::{Launch, Launcher, Tool};
use crate::{Result, cache, corpus};

const GOAL: f64 = 0.99;

/// The global and local sizes, the value of each integer, and the elements of each buffer.
const SHAPES: [(&str, &str, u64, u64); 4] =
    [("8x8", "4x4", 6, 36), ("64", "16", 60, 60), ("8x8", "8x8", 8, 64), ("16", "16", 4, 1024)];

pub fn run(flags: &Flags) -> Result {
    let (launcher, clang, mut candidates) =
        (Launcher::on(crate::POCL_ICD)?, Clang::with_everything()?, Vec::new());
    // piglit's kernels are one statement each, and hashcat's need its own data.
    for package in
        flags.packages().into_iter().filter(|own| ![corpus::HASHCAT, "piglit"].contains(own))
    {
        for input in inputs::real(package)? {
            let shapes = with_kernels(&input, clang.profile(&input), |program, kernel| {
                let launch = |(global, local, number, elements): (&str, &str, u64, u64)| {
                    let (source, options, sizes) = (
                        input.source.clone(),
                        input.options.clone(),
                        [global.into(), local.into()],
                    );
                    Some(Launch {
                        source,
                        options,
                        sizes,
                        kernel: program.text(kernel.at).into(),
                        arguments: arguments(program, kernel, number, elements)?,
                    })
                };
                SHAPES.into_iter().filter_map(launch).collect::<Vec<_>>()
            });
            // A slice is of kernels, since one file may have dozens.
            let is_taken = |own: &Vec<Launch>| {
                own.first()
                    .is_some_and(|own| flags.takes(&format!("{}:{}", input.name, own.kernel)))
            };
            candidates
                .extend(shapes.into_iter().filter(is_taken).map(|own| (input.name.clone(), own)));
        }
    }
    eprintln!("{} kernels take made-up arguments", candidates.len());
    let outcomes =
        in_parallel(&candidates, |(file, shapes)| try_kernel(&launcher, file, shapes, flags))?;
    let excuses = excuses::read("seeded")?;
    let mut table: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
    for Seeded { kind, miss } in outcomes.iter().flatten() {
        let is_right =
            miss.as_ref().is_none_or(|own| excuses.iter().all(|excuse| excuse.pin != own.pin));
        if let Some(Miss { pin, details }) = miss.as_ref().filter(|_| is_right) {
            eprintln!("{pin}\n    {details}");
        }
        for row in [*kind, "in all"] {
            let [reported, due, found] = table.entry(row).or_default();
            *reported += 1;
            *due += usize::from(is_right);
            *found += usize::from(miss.is_none());
        }
    }
    println!(
        "| Mistake | Oclgrind reports | Rightly | Of those, the sanitizer finds |\n|---|---|---|---|"
    );
    for (kind, [reported, due, found]) in &table {
        println!("| {kind} | {reported} | {due} | {found} |");
    }
    println!("They are in {} kernels.", outcomes.iter().filter(|own| !own.is_empty()).count());
    let [_, due, found] = table.get("in all").copied().unwrap_or([1, 1, 0]);
    if (found as f64) < GOAL * due as f64 {
        Err("the sanitizer finds fewer than 99%".into())
    } else {
        Ok(())
    }
}

/// A mistake that Oclgrind reports.
struct Seeded {
    kind: &'static str,
    miss: Option<Miss>,
}

/// A report that the sanitizer does not make.
struct Miss {
    /// The line for `excuses.txt`, if Oclgrind is wrong.
    pin: String,
    details: String,
}

fn arguments(
    program: &Typed,
    kernel: &Function,
    number: u64,
    elements: u64,
) -> Option<Vec<String>> {
    let types = &program.tree.types;
    let argument = |ty| match ty {
        Type::Pointer(to, qualifiers) => {
            let letter = match types.get(to) {
                _ if qualifiers.space == Space::Local => 'L',
                Type::Number(Scalar::Float, _) => 'F',
                Type::Number(Scalar::Double, _) => 'D',
                _ => 'I',
            };
            Some(format!(
                "{letter}{}",
                types.layout(types.get(to))?.size
                    * if letter == 'L' { elements.max(64) } else { elements }
            ))
        }
        Type::Number(Scalar::Float, 1) => Some("R=0.5".into()),
        Type::Number(Scalar::Double, 1) => Some("W=0.5".into()),
        Type::Number(scalar, 1) if scalar.is_integer() => {
            Some(format!("N{}={number}", scalar.bytes()?))
        }
        Type::Image(Image::TwoD, _) => Some(format!("M{}", number.max(8))),
        Type::Opaque(Opaque::Sampler) => Some("S".into()),
        _ => None,
    };
    kernel.parameters.iter().map(|own| argument(program.tree.variable(*own).ty.ty)).collect()
}

/// The first line of Oclgrind's report, which is empty if it finds nothing; none if it cannot run.
fn oclgrind(launcher: &Launcher, launch: &Launch) -> Result<Option<String>> {
    cache::answer(
        &[
            "oclgrind",
            &launch.source,
            &launch.kernel,
            &launch.sizes.join(" "),
            &launch.arguments.join(" "),
        ],
        || {
            // Its optimiser would remove some mistakes.
            let (project, options) =
                (tempfile::tempdir()?, format!("{} -w -cl-opt-disable", launch.options));
            let output = launcher
                .command(&Launch { options, ..launch.clone() }, Tool::Oclgrind, 1, project.path())?
                .output()?;
            let text = String::from_utf8_lossy(&output.stderr);
            let first = text
                .lines()
                .find(|line| {
                    !line.is_empty()
                        && !line.starts_with("seconds")
                        && !line.ends_with("generated.")
                })
                .unwrap_or_default();
            Ok((output.status.success() && !text.contains("FATAL")).then(|| first.to_owned()))
        },
    )
}

fn sanitize(launcher: &Launcher, launch: &Launch) -> Result<Vec<String>> {
    let project = tempfile::tempdir()?;
    Ok(sightings(&launcher.command(launch, Tool::Sanitizer, 1, project.path())?.output()?.stdout))
}

/// Each mistake that Oclgrind reports in a kernel that it finds nothing in.
fn try_kernel(
    launcher: &Launcher,
    file: &str,
    shapes: &[Launch],
    flags: &Flags,
) -> Result<Vec<Seeded>> {
    let mut clean = None;
    for launch in shapes {
        match oclgrind(launcher, launch)? {
            Some(report) if !report.is_empty() => continue,
            report => clean = report.map(|_| launch),
        }
        break;
    }
    let Some(clean) = clean else { return Ok(Vec::new()) };
    let (name, mut outcomes, mut before) = (format!("{file}:{}", clean.kernel), Vec::new(), None);
    let mut random = flags.random(&name);
    for (kind, mut edits) in mistakes(&clean.source, &clean.kernel) {
        random.shuffle(&mut edits);
        for (range, text) in edits.into_iter().take(flags.count.unwrap_or(1)) {
            let line = clean
                .source
                .lines()
                .nth(clean.source[..range.start].matches('\n').count())
                .unwrap_or_default()
                .trim();
            let seeded = Launch {
                source: [&clean.source[..range.start], text, &clean.source[range.end..]].concat(),
                ..clean.clone()
            };
            let Some(report) = oclgrind(launcher, &seeded)?.filter(|own| !own.is_empty()) else {
                continue;
            };
            if before.is_none() {
                before = Some(sanitize(launcher, clean)?);
                before.iter().flatten().for_each(|own| eprintln!("{name}, as it is: {own}"));
            }
            let is_new = |own: &String| {
                !own.contains("[not-analysed]")
                    && !before
                        .iter()
                        .flatten()
                        .any(|known| known.split(':').next() == own.split(':').next())
            };
            let is_found = sanitize(launcher, &seeded)?.iter().any(is_new);
            let digest = &cache::digest(&[&seeded.source])[..8];
            let miss = (!is_found).then(|| Miss {
                pin: format!("seeded oclgrind {name} {digest} missed {}", kind.replace(' ', "-")),
                details: format!(
                    "in `{line}`, with {:?} {:?}: {report}",
                    clean.sizes, clean.arguments
                ),
            });
            outcomes.push(Seeded { kind, miss });
        }
    }
    Ok(outcomes)
}

type Edit = (Range<usize>, &'static str);

/// The ways to seed each kind of mistake in a kernel's own body.
fn mistakes(source: &str, kernel: &str) -> [(&'static str, Vec<Edit>); 4] {
    let all = tokens::split(source);
    let start = all
        .windows(3)
        .position(|own| own[0].text == "void" && own[1].text == kernel && own[2].text == "(")
        .unwrap_or(all.len());
    let open =
        all[start..].iter().position(|own| own.text == "{").map_or(all.len(), |own| start + own);
    let body = &all[open..open + closing(&all[open..])];
    let (mut barriers, mut guards, mut indices, mut values) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for at in 0..body.len() {
        let (rest, texts) =
            (&body[at..], Vec::from_iter(body[at..].iter().take(5).map(|own| own.text)));
        let inside =
            |from: usize| rest[from].range.end..rest[from + closing(&rest[from..])].range.start;
        match texts[..] {
            ["barrier", "(", ..] => barriers.push((rest[0].range.start..inside(1).end + 1, "")),
            ["if", "(", ..] if source[inside(1)].contains(['<', '>']) => {
                let after = &rest[2 + closing(&rest[1..])..];
                guards.push((
                    inside(1),
                    if after.iter().take(2).any(|own| own.text == "return") { "0" } else { "1" },
                ));
            }
            [before, _, "[", ..] if !before.starts_with(char::is_alphabetic) => {
                indices.push((inside(2).end..inside(2).end, " + 1"))
            }
            [ty, _, "=", value, ";"]
                if ty.starts_with(char::is_alphabetic) && value.starts_with('0') =>
            {
                values.push((rest[2].range.start..rest[3].range.end, ""))
            }
            ["]", "=", value, ";", ..] if value.starts_with('0') => {
                values.push((rest[1].range.start..rest[2].range.end, ""))
            }
            _ => {}
        }
    }
    [
        ("a dropped barrier", barriers),
        ("a dropped guard", guards),
        ("an index off by one", indices),
        ("a dropped initialisation", values),
    ]
}
