//! Writes the twin. Its text is the program's tokens, in which some expressions are replaced.

mod access;
mod builtins;
mod divergence;
mod domains;
mod expressions;
mod functions;
mod loads_and_stores;
mod paths;
mod variables;

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

use clcheck_frontend::Typed;
use clcheck_frontend::tree::{Expression, ExpressionId, FunctionId, TokenId, Tree, VariableId};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::Space;

use self::variables::Shadow;
use crate::log::{FAULTS, HEADER_WORDS, LOG_WORDS, RECORD_WORDS, RECORDS};
use crate::plan::Plan;
use crate::spans::Spans;
use crate::{Action, CheckSite, Device, Object, SLOT_WORDS, Twin, Unsupported, VOTE_WORDS};

const RUNTIME: &str = include_str!("../runtime.cl");

/// With more checks of accesses than this, each is a call, since compiling would take too long.
const MOST_INLINED_CHECKS: usize = 64;

/// The origin of what cannot go wrong or be known, such as a string.
const TRUSTED: &str = "_CC_TRUSTED";
const UNKNOWN: &str = "_CC_UNKNOWN";

/// An expression's text. For a pointer or an object, `origin` is text that gives its origin once the
/// expression has been evaluated.
struct Code {
    text: String,
    origin: Option<String>,
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, origin: None }
    }
}

struct Emitter<'a> {
    program: &'a Typed<'a>,
    tree: &'a Tree,
    spans: &'a Spans,
    plan: &'a Plan,
    device: Device,
    sites: Vec<CheckSite>,
    objects: Vec<Object>,
    /// The number of each variable that is an object, counted from 1.
    numbers: HashMap<VariableId, usize>,
    shadows: HashMap<VariableId, Shadow>,
    /// For a function that is certain to get to a barrier, that barrier.
    barriers: HashMap<FunctionId, TokenId>,
    /// The replacements in the function at hand, by their first token, each with its end.
    edits: BTreeMap<u32, (u32, String)>,
    /// The declarations that go at the start of that function.
    hoisted: String,
    function: Option<FunctionId>,
    /// The expression that is a whole statement, and the token up to which all code runs after it.
    certain: Option<(ExpressionId, u32)>,
    /// The fixed parts of private variables that are certain to be stored, each up to a token.
    stored: HashMap<(String, u64, u64), u32>,
    /// Whether the value at hand is certain to matter.
    is_used: bool,
    temporaries: usize,
    /// How many accesses have the whole check.
    full_checks: usize,
    votes: u32,
    /// The narrowest write to global memory and to local memory, up to a word.
    granules: [u64; 2],
    local_bytes: u32,
    needs_slabs: bool,
    has_local_arguments: bool,
    has_global_barriers: bool,
    /// The most objects that a kernel offers for the search by address, and whether any search is made.
    most_objects: usize,
    loses_origins: bool,
    /// Whether a private variable starts unstored and has no shadow.
    trusts_a_variable: bool,
    failure: Option<Box<Unsupported>>,
}

pub(crate) fn twin(
    program: &Typed,
    spans: &Spans,
    plan: &Plan,
    device: Device,
) -> Result<Twin, Box<Unsupported>> {
    let mut own = Emitter {
        program,
        tree: program.tree,
        spans,
        plan,
        device,
        sites: Vec::new(),
        objects: Vec::new(),
        numbers: HashMap::new(),
        shadows: HashMap::new(),
        barriers: HashMap::new(),
        edits: BTreeMap::new(),
        hoisted: String::new(),
        function: None,
        certain: None,
        stored: HashMap::new(),
        is_used: false,
        temporaries: 0,
        full_checks: 0,
        votes: 0,
        granules: [4; 2],
        local_bytes: 0,
        needs_slabs: false,
        has_local_arguments: false,
        has_global_barriers: false,
        most_objects: 0,
        loses_origins: false,
        trusts_a_variable: false,
        failure: None,
    };
    let kernel = own.tree.function(plan.kernels[0]);
    // The first site stands for a whole launch.
    own.site(
        own.tree.function(*plan.kernels.iter().min().unwrap_or(&plan.kernels[0])).at,
        Action::Barrier,
    );
    let functions: String = plan.functions.iter().map(|id| own.function(*id)).collect();
    if device.inlines_every_call && own.full_checks > MOST_INLINED_CHECKS {
        let count = own.full_checks;
        own.give_up(kernel.at, format!("llvmpipe would take minutes to compile the checks of its {count} accesses, which PoCL would not"));
    }
    if let Some(failure) = own.failure {
        return Err(failure);
    }
    let shifts = own.granules.map(u64::trailing_zeros);
    let stamp = clcheck_text::hash(&functions) as u32;
    let source =
        [own.settings(shifts, stamp), RUNTIME.to_owned(), own.declarations(), functions].concat();
    let space = |id: &VariableId| match own.tree.variable(*id).ty.ty {
        Type::Pointer(_, to) => Some(to.space),
        _ => None,
    };
    Ok(Twin {
        source,
        name: own.name_of(plan.kernels[0]),
        spaces: kernel.parameters.iter().map(space).collect(),
        fixed_words: LOG_WORDS + own.sites.len() as u32,
        shifts,
        stamp,
        local_bytes: (own.needs_slabs && own.local_slab_words().is_none())
            .then_some(own.local_bytes),
        may_lock: plan.calls("xchg")
            || plan.calls("exchange")
            || plan.calls("atomic_load")
            || plan.calls("atomic_flag")
            || (plan.calls("atom") && plan.calls("fence")),
        uses_sub_groups: plan.calls("sub_group"),
        blind_spots: own.blind_spots(),
        sites: own.sites,
        objects: own.objects,
    })
}

impl<'a> Emitter<'a> {
    /// The size of a group's slab, if it is certain to fit in local memory.
    fn local_slab_words(&self) -> Option<u32> {
        // PoCL loses a `local` variable whose address gets into another function.
        let is_possible =
            self.needs_slabs && !self.has_local_arguments && !self.device.is_sequential;
        let words = VOTE_WORDS.saturating_add(self.local_bytes / self.granules[1] as u32);
        // A compiler may pad the variables, and keep some of the memory for itself.
        let fits =
            u64::from(self.local_bytes) + 4 * u64::from(words) <= self.device.local_bytes / 4 * 3;
        (is_possible && fits).then_some(words)
    }

    fn blind_spots(&self) -> Vec<&'static str> {
        let calls = |part| self.plan.calls(part);
        let all = [
            (calls("write_image"), "races on images"),
            (calls("read_image"), "unstored pixels"),
            (self.plan.uses_program_variables, "races on a program's variables"),
            (calls("async_work_group"), "races with asynchronous copies"),
            (calls("sub_group_barrier"), "races within a sub-group"),
            (self.trusts_a_variable, "unstored bytes in some private arrays and structs"),
            (self.loses_origins, "overruns from one argument into another by a pointer in memory"),
        ];
        all.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
    }

    fn settings(&self, shifts: [u32; 2], stamp: u32) -> String {
        let mut text = String::new();
        // The tokens are right only if the compiler has the macros that they were read with.
        for (name, value) in self.program.macros() {
            let _ = match value {
                None => writeln!(text, "#ifdef {name}\n#error the compiler defines {name}\n#endif"),
                Some(_) => writeln!(
                    text,
                    "#ifndef {name}\n#error the compiler does not define {name}\n#endif"
                ),
            };
        }
        for name in self.program.enabled_extensions() {
            let _ = writeln!(text, "#pragma OPENCL EXTENSION {name} : enable");
        }
        let has_sub_groups = self.plan.calls("sub_group");
        let numbers = [
            ("LOG_WORDS", LOG_WORDS),
            ("HEADER_WORDS", HEADER_WORDS),
            ("STAMP", stamp),
            ("RECORDS", RECORDS),
            ("RECORD_WORDS", RECORD_WORDS),
            ("VOTE_WORDS", VOTE_WORDS),
            ("SLOT_WORDS", SLOT_WORDS),
            ("GLOBAL_SHIFT", shifts[0]),
            ("LOCAL_SHIFT", shifts[1]),
            ("OBJECTS", if self.loses_origins { self.most_objects.max(1) as u32 } else { 0 }),
            ("IS_SEQUENTIAL", self.device.is_sequential.into()),
            (
                "KEEPS_WARPS",
                (self.device.has_warps && self.sites.iter().any(|own| own.is_volatile)).into(),
            ),
            ("LOCAL_SLAB_WORDS", self.local_slab_words().unwrap_or(0)),
            ("INLINES_CHECKS", (self.full_checks <= MOST_INLINED_CHECKS).into()),
            ("HAS_SLABS", self.needs_slabs.into()),
            ("HAS_GLOBAL_BARRIERS", self.has_global_barriers.into()),
            ("HAS_SUB_GROUP_BARRIERS", self.plan.calls("sub_group_barrier").into()),
            ("HAS_EXCHANGES", (self.plan.calls("xchg") || self.plan.calls("exchange")).into()),
            ("HAS_UNEVEN_GROUPS", self.program.is_modern.into()),
        ];
        for (name, number) in
            numbers.into_iter().chain(FAULTS.iter().map(|(fault, name)| (*name, *fault as u32)))
        {
            let _ = writeln!(text, "#define _CC_{name} {number}");
        }
        text + if has_sub_groups {
            "#define _CC_WAVE get_max_sub_group_size()\n"
        } else {
            "#define _CC_WAVE 64\n"
        }
    }

    fn node(&self, id: ExpressionId) -> &'a Expression {
        self.tree.expression(id)
    }

    fn word(&self, at: TokenId) -> &'a str {
        self.program.text(at)
    }

    /// Some tokens of an expression, with the function's edits.
    fn tokens(&self, range: Range<u32>) -> String {
        self.passage(range, |_| String::new())
    }

    /// The same, with whatever `before` puts before each token.
    fn passage(&self, range: Range<u32>, before: impl Fn(u32) -> String) -> String {
        let (mut text, mut at) = (String::new(), range.start);
        while at < range.end {
            let (end, own) = self
                .edits
                .get(&at)
                .map_or((at + 1, self.word(TokenId(at))), |(end, own)| (*end, own));
            text = text + &before(at) + own;
            text.push(if matches!(own, ";" | "{" | "}") { '\n' } else { ' ' });
            at = end;
        }
        text
    }

    fn pragmas_before(&self, at: u32) -> String {
        let all = self.program.pragmas();
        let later = &all[all.partition_point(|(own, _)| own.0 < at)..];
        later
            .iter()
            .take_while(|(own, _)| own.0 == at)
            .map(|(_, text)| format!("\n#pragma {text}\n"))
            .collect()
    }

    fn site(&mut self, at: TokenId, action: Action) -> usize {
        let (site, name) = (self.program.site(at), self.word(at).to_owned());
        self.sites.push(CheckSite {
            site,
            action,
            name,
            is_used: self.is_used,
            is_volatile: false,
        });
        self.sites.len() - 1
    }

    /// A new name that no program has.
    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("_cc{}", self.temporaries)
    }

    /// A new variable that lasts as long as the function.
    fn hoist(&mut self, ty: &str, value: &str) -> String {
        let name = self.temporary();
        let _ = writeln!(self.hoisted, "{ty} {name} = {value};");
        name
    }

    fn with_use<T>(&mut self, is_used: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_used, is_used);
        let result = emit(self);
        self.is_used = outer;
        result
    }

    fn give_up(&mut self, at: TokenId, reason: String) {
        self.failure.get_or_insert(crate::unsupported(self.program, at, reason));
    }

    fn size_of(&self, ty: Type) -> Option<u64> {
        self.tree.types.layout(ty).map(|layout| layout.size)
    }

    fn has_generic(&self) -> bool {
        self.program.has_generic || self.plan.mixes_spaces
    }

    /// The space that a pointee or an object with no space written is in.
    fn space(&self, space: Space) -> Space {
        match space {
            Space::Unqualified | Space::Unknown if self.has_generic() => Space::Generic,
            Space::Unqualified | Space::Unknown => Space::Private,
            space => space,
        }
    }

    /// A pointer as a number, which is the same whether or not the pointer is generic.
    fn address(&self, pointer: &str, space: Space) -> String {
        let as_generic = if self.has_generic() && space != Space::Constant {
            "(const volatile void *)"
        } else {
            ""
        };
        format!("(ulong)(size_t){as_generic}({pointer})")
    }

    fn origin_of(&mut self, code: &Code) -> String {
        let origin = code.origin.as_deref().unwrap_or(UNKNOWN);
        self.loses_origins |= origin == UNKNOWN;
        origin.to_owned()
    }
}

/// A space's name in `runtime.cl`.
fn space_name(space: Space) -> &'static str {
    match space {
        Space::Global => "_CC_GLOBAL",
        Space::Local => "_CC_LOCAL",
        Space::Constant => "_CC_CONSTANT",
        Space::Generic => "_CC_GENERIC",
        _ => "_CC_PRIVATE",
    }
}

/// The name of a scalar or a vector type.
fn number_name(ty: Type) -> Option<String> {
    match ty {
        Type::Number(scalar, 1) => Some(scalar.spelling().to_owned()),
        Type::Number(scalar, width) => Some(format!("{}{width}", scalar.spelling())),
        _ => None,
    }
}
