//! `--each-switch`: further programs, with the macros that nothing defines.

use clcheck_discover::Switch;
use clcheck_report::Notice;
use clcheck_text::words;

use super::Project;

impl Project {
    /// Puts a program for each switch after its own, and says which switches cannot be tried.
    pub fn add_switches(&mut self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for batch in &mut self.batches {
            for program in std::mem::take(&mut batch.record.programs) {
                let switches = Switch::all_of(&program);
                let untried = switches.iter().filter(|own| own.trials.is_empty());
                let untried: Vec<_> = untried.map(|own| format!("`{}`", own.name)).collect();
                if !untried.is_empty() {
                    notices.push(Notice::Other(format!(
                        "`{}` was not checked with {}, whose value its code uses; give one in an instance or the options",
                        program.outer.name,
                        words::list(untried, "or")
                    )));
                }
                let others = Switch::programs(&switches, &program);
                batch.record.programs.extend([program].into_iter().chain(others));
            }
        }
        notices
    }
}
