//! The lines that give the real compiler another device's macros.
//!
//! Options cannot do it, as PoCL refuses `-U`. The prelude is the same for every program, so the
//! options tell it the language and the macros that the application sets itself.

use std::collections::BTreeSet;
use std::fmt::Write;

use clcheck_profile::macros::Definition;
use clcheck_profile::{Profile, Support};
use clcheck_program::{Version, names};

use super::{StandIn, options};

/// The macro that holds the position of the device that a build is for, unless that is the first.
pub(super) const POSITION: &str = "__CLCHECK_POSITION";

/// The macro that holds the width of sub-groups, if the kernels are to be given one.
pub(super) const SUB_GROUP_SIZE: &str = "__CLCHECK_SUB_GROUP_SIZE";

/// The macro that holds the language as the wanted device would compile it, such as 120.
pub(super) const LANGUAGE: &str = "__CLCHECK_LANGUAGE";

/// With a macro's name after it, this says that the prelude must leave that macro alone.
pub(super) const KEEP: &str = "__CLCHECK_KEEP_";

/// The macros on which the two devices may differ.
pub(super) fn macros(wanted: &Profile, real: &Profile) -> BTreeSet<String> {
    let all = wanted.macros_to_probe().into_iter().chain(real.macros_to_probe());
    // `__has_builtin` and its like are operators, which a compiler does not let go of quietly.
    all.filter(|name| !name.starts_with("__has_")).collect()
}

/// A program gets its prelude before it is known which device it will be built for.
pub(super) fn of_machine(machine: &[&StandIn]) -> String {
    let mut text = format!("#ifndef {POSITION}\n#define {POSITION} 0\n#endif\n");
    for own in machine {
        let _ = writeln!(
            text,
            "#if {POSITION} == {}\n{}#endif",
            own.position,
            of_device(&own.wanted, &own.real)
        );
    }
    if machine.iter().any(|own| options::sub_group_size(own).is_some()) {
        let attribute = format!("__attribute__((intel_reqd_sub_group_size({SUB_GROUP_SIZE})))");
        let _ = writeln!(
            text,
            "#ifdef {SUB_GROUP_SIZE}\n#define kernel __kernel\n#define __kernel __kernel {attribute}\n#endif"
        );
    }
    text + "#line 1\n"
}

fn of_device(wanted: &Profile, real: &Profile) -> String {
    let mut text = String::new();
    let mut by_language = Version::LANGUAGES.map(|_| String::new());
    for name in macros(wanted, real) {
        let definitions = Version::LANGUAGES.map(|language| definition(wanted, &name, language));
        if definitions.iter().all(|other| *other == definitions[0]) {
            redefine(&mut text, &name, definitions[0]);
            continue;
        }
        for (lines, definition) in by_language.iter_mut().zip(definitions) {
            redefine(lines, &name, definition);
        }
    }
    for (language, lines) in Version::LANGUAGES.into_iter().zip(by_language) {
        if wanted.accepts(language) != Support::No {
            let _ = writeln!(text, "#if {LANGUAGE} == {}\n{lines}#endif", language.as_macro());
        }
    }
    // clang declares `vload4` and its like only while one of these two macros is defined.
    text.push_str(
        "#if !defined(__opencl_c_generic_address_space) && \
         !defined(__opencl_c_named_address_space_builtins)\n\
         #define __opencl_c_named_address_space_builtins 1\n#endif\n",
    );
    text
}

fn definition(wanted: &Profile, name: &str, language: Version) -> Definition {
    match wanted.macro_definition(name, language) {
        // clang's built-ins of 2.0 hang on feature macros, which that language does not demand.
        Definition::Undefined
            if language == Version::V2_0
                && names::is_feature(name)
                && wanted.support(name) == Support::Yes =>
        {
            Definition::Unknown
        }
        definition => definition,
    }
}

/// A macro that the profile does not know stays as the real compiler has it.
fn redefine(text: &mut String, name: &str, definition: Definition) {
    let define = match definition {
        Definition::Defined(value) => format!("#define {name} {value}\n"),
        Definition::Undefined => String::new(),
        _ => return,
    };
    let _ = writeln!(text, "#ifndef {KEEP}{name}\n#undef {name}\n{define}#endif");
}
