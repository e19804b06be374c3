//! Compares the generated types with what kernels report, on every device. It prints a line for
//! each device and for each difference, and fails if there is a difference.
//!
//! Set `TYPED_TESTS_SEED` while building to get other types.

use std::process::ExitCode;

use typed_tests::session::{Outcome, Session};

/// An expression in the kernel, the number that was found, and the one that was expected.
type Comparison = (&'static str, u64, u64);

struct Program {
    needs_double: bool,
    run: fn(&Session) -> Outcome<Vec<Comparison>>,
}

#[allow(clippy::unnecessary_cast)]
mod probes {
    use std::mem::offset_of;

    use clcheck::typed::{Half, Vector2, Vector3, Vector4, Vector8, Vector16};

    use super::{Comparison, Outcome, Program, Session};

    /// Gives every field the method of `Unaligned`, so that a probe need not know which are.
    trait Get: Sized {
        fn get(self) -> Self {
            self
        }
    }

    impl<T> Get for T {}

    include!(concat!(env!("OUT_DIR"), "/probes.rs"));
}

fn main() -> Outcome<ExitCode> {
    let sessions = Session::all()?;
    let mut has_failed = sessions.is_empty();
    for session in &sessions {
        let (mut equal, mut faults) = (0, 0);
        let programs = probes::PROGRAMS.iter().enumerate();
        for (index, program) in programs.filter(|(_, own)| session.has_double || !own.needs_double)
        {
            let comparisons = (program.run)(session).unwrap_or_else(|error| {
                println!("random_{index}: {error}");
                faults += 1;
                Vec::new()
            });
            for (what, found, expected) in comparisons {
                if found == expected {
                    equal += 1;
                } else {
                    println!("random_{index}: {what} is {found}, not {expected}");
                    faults += 1;
                }
            }
        }
        println!("{}: {equal} equal, {faults} wrong", session.title);
        has_failed |= faults > 0;
    }
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
