//! `cargo clcheck init --manifest`: lists the kernels that were found in `Cargo.toml`.

use std::collections::HashSet;
use std::sync::Arc;

use cargo_metadata::Package;
use clcheck_discover::{Found, Listing};
use clcheck_program::{Declaration, Record};
use clcheck_report::conclude;
use clcheck_runner::{Batch, Run};
use clcheck_settings::{Entry, Manifest, Settings};
use clcheck_text::files;
use clcheck_text::words::{self, printable};
use toml_edit::{DocumentMut, Key, Value};

use crate::args::Arguments;
use crate::discover::next::{self, Step};
use crate::discover::{Discovery, describe};
use crate::edit::{Document, requires};
use crate::error::{CommandError, Status};
use crate::project::{Project, folder_of};
use crate::terminal;

const HEADING: &str = "[[package.metadata.clcheck.programs]]";

pub fn run(arguments: &Arguments) -> Status {
    let project = Project::find(arguments)?;
    let Some(workspace) = &project.workspace else { return Ok(0) };
    if !project.declares_nothing
        && !project.problems.is_empty()
        && project.batches.iter().all(|batch| batch.record.off.is_empty())
    {
        return Err(CommandError(project.problems));
    }
    let discovery = Discovery::of(&project);
    for note in &discovery.notes {
        terminal::eprint(&format!("note: {}\n", printable(note)));
    }
    if discovery.found.is_empty() && project.declares_nothing {
        return Err(CommandError(project.problems));
    }
    // Nothing is written until every change is known to be possible.
    let mut plans = Vec::new();
    for package in &workspace.selected {
        plans.push(Plan::of(package, &discovery)?);
    }
    plans.retain(|plan| !plan.summary.is_empty());
    for Plan { document, text, summary } in &plans {
        document.replace(text)?;
        let path = files::relative(document.path(), &workspace.root());
        terminal::print(&format!("updated {}\n{}", printable(&path), terminal::columns(summary)));
    }
    if plans.is_empty() {
        terminal::print("there is nothing more that Cargo.toml can list; nothing changed\n");
    }
    let mut steps = next::watching(&discovery, workspace, &arguments.cargo);
    let mut shipped = discovery.found.iter().filter(|found| discovery.is_shipped(found));
    if !project.declares_nothing || shipped.any(next::is_listable) {
        let purpose = "check the listed programs on this machine's devices";
        let step = Step::new(next::command("", &arguments.cargo), purpose);
        steps.push(
            step.with_remark(
                "With `--against NAME`, it also checks a device that you do not have.",
            ),
        );
    }
    terminal::print(&describe::steps(&steps));
    Ok(0)
}

/// A manifest with its new entries.
struct Plan {
    document: Document,
    text: String,
    /// A row for each entry.
    summary: Vec<Vec<String>>,
}

impl Plan {
    fn of(package: &Package, discovery: &Discovery) -> Result<Self, CommandError> {
        let document = Document::open_or_new(package.manifest_path.as_std_path())?;
        let listed = Manifest::load(folder_of(package))?.programs;
        let mut taken: HashSet<String> =
            listed.into_iter().map(|own| own.declaration.outer.name).collect();
        let (mut added, mut summary) = (String::new(), Vec::new());
        for found in &discovery.found {
            let Some(listing) = &found.listing else { continue };
            let was_offered = listing.program.is_none()
                && document.text().contains(&format!("# files = {}", list(&listing.files)));
            if found.package != package.name.as_str() || !discovery.is_shipped(found) || was_offered
            {
                continue;
            }
            let name = words::unique(&found.declaration.outer.name, |name| taken.contains(name));
            let (text, remark) = entry(&name, found, listing);
            added += &format!("\n{text}");
            summary.push(vec![format!("  {name}"), remark]);
            taken.insert(name);
        }
        let old = document.text();
        let line_end = if old.ends_with('\n') { "" } else { "\n" };
        let text = old.to_owned() + &document.with_own_line_ends(&format!("{line_end}{added}"));
        if text.parse::<DocumentMut>().is_err() {
            return Err(format!(
                "cannot add to `{}`, since an inline table or list holds its `package.metadata.clcheck`; write that with headings, as in `{HEADING}`; nothing was changed",
                document.path().display()
            ).into());
        }
        Ok(Self { document, text, summary })
    }
}

fn string(text: &str) -> String {
    Value::from(text).to_string()
}

fn list(items: &[String]) -> String {
    let items: Vec<String> = items.iter().map(|item| string(item)).collect();
    format!("[{}]", items.join(", "))
}

/// The text of an entry, and a few words on it. One that is not whole is commented out.
fn entry(name: &str, found: &Found, listing: &Listing) -> (String, String) {
    let mut lines = vec![HEADING.to_owned(), format!("name = {}", string(name))];
    let files = list(&listing.files);
    lines.push(match files.len() {
        90.. if listing.program.is_some() => {
            let rows: String =
                listing.files.iter().map(|file| format!("    {},\n", string(file))).collect();
            format!("files = [\n{rows}]")
        }
        _ => format!("files = {files}"),
    });
    if !listing.include_dirs.is_empty() {
        lines.push(format!("include_dirs = {}", list(&listing.include_dirs)));
    }
    lines.extend(listing.std.map(|std| format!("std = \"CL{std}\"")));
    let Some(program) = &listing.program else {
        let (label, fact) = describe::shortcoming(found).unwrap_or_default();
        let reason = terminal::wrap(
            &format!(
                "Not checked: it {label} {fact}. Complete it with `files`, `options` or `sample_prelude`."
            ),
            2,
        );
        let lines =
            reason.lines().map(str::trim_start).chain(lines.iter().flat_map(|line| line.lines()));
        let text = lines.map(|line| format!("# {line}\n")).collect();
        return (text, format!("commented out, as it {label} {}", words::shorten(&fact, 60)));
    };
    let (shared, own) = requirements(program);
    if !shared.is_empty() {
        lines.push(format!("requires = [{}]", shared.join(", ")));
    }
    if !found.switches.is_empty() {
        let names = words::few(&found.switches, "or");
        lines.push(format!("# If the application defines {names}, add that to `options`."));
    }
    let mut remark = listing.files.join(" + ");
    let (prelude, samples) = (program.sample_prelude.as_str(), program.sample_options.as_str());
    let options = program.instances.iter().map(|instance| instance.options.as_str());
    let stand_ins: Vec<&str> =
        options.chain([samples]).chain(prelude.lines()).filter(|own| !own.is_empty()).collect();
    if !stand_ins.is_empty() {
        lines.push(
            "# Put in the values that the application uses, and then delete `guessed`.".into(),
        );
        let guessed: Vec<String> = program.guessed.iter().map(|(name, _)| name.clone()).collect();
        lines.push(format!("guessed = {}", list(&guessed)));
        remark = format!("with guessed values, which you should review: {}", stand_ins.join(", "));
    }
    if !prelude.is_empty() {
        lines.push(format!("sample_prelude = {}", string(prelude)));
    }
    if !samples.is_empty() {
        lines.push(format!("sample_options = {}", string(samples)));
    }
    for (instance, requires) in program.instances.iter().zip(own) {
        let requires = if requires.is_empty() {
            String::new()
        } else {
            format!(", requires = [{}]", requires.join(", "))
        };
        let (key, options) = (Key::new(&instance.name), string(instance.options.as_str()));
        lines.push(format!("instances.{key} = {{ options = {options}{requires} }}"));
    }
    (lines.join("\n") + "\n", remark)
}

/// The entries of `requires` that `--fix` would add: those that all forms share, and each one's own.
fn requirements(program: &Declaration) -> (Vec<String>, Vec<Vec<String>>) {
    let declared = Arc::new(Declaration { declares: true, ..program.clone() });
    let batches = [Batch {
        package: None,
        settings: Settings {
            against: Some(vec![Entry::new("devices")]),
            no_devices: Some(true),
            ..Settings::default()
        },
        record: Record { programs: vec![declared], ..Record::default() },
    }];
    let report = conclude(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}));
    let mut own: Vec<Vec<String>> = Vec::new();
    for form in &report.programs {
        let harmless = requires::undeclared(form)
            .filter(|any| requires::would_lose(any, form, &report).is_none());
        let entries = harmless.map(|any| requires::entry(any, true));
        own.push(words::distinct(entries));
    }
    let mut shared = own.first().cloned().unwrap_or_default();
    shared.retain(|entry| own.iter().all(|entries| entries.contains(entry)));
    own.iter_mut().for_each(|entries| entries.retain(|entry| !shared.contains(entry)));
    (shared, own)
}
