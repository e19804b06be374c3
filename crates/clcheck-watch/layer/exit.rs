//! What can be said only when the process ends: its leaks, and what it never waited for.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::Duration;

use crate::model::{Id, Kind, Model, Object};
use crate::protocol::rules::Rule;
use crate::{decisions, os, sanitizer, state};

/// This many live objects from one place are a leak. Fewer may be meant to last.
const PILE: usize = 100;

/// How many milliseconds to wait for a lock at the end.
const PATIENCE: usize = 5000;

static STATUS: AtomicI32 = AtomicI32::new(0);
/// False in a worker, and in the child of a `fork`, whose objects are its parent's.
static IS_OWNER: AtomicBool = AtomicBool::new(false);

pub fn prepare() {
    extern "C" fn note(status: i32, _: usize) {
        STATUS.store(status, Ordering::Relaxed);
    }
    IS_OWNER.store(true, Ordering::Relaxed);
    os::on_exit(note, 0);
}

pub fn leave_to_parent() {
    IS_OWNER.store(false, Ordering::Relaxed);
}

/// The driver may have shut down by now, so nothing here calls it.
pub extern "C" fn finish() {
    let is_unlocked = |_| {
        state::is_unlocked() || {
            std::thread::sleep(Duration::from_millis(1));
            false
        }
    };
    if !IS_OWNER.load(Ordering::Relaxed) || !(0..PATIENCE).any(is_unlocked) {
        return;
    }
    decisions::catch_panic(|| {
        sanitizer::logs::finish();
        let mut model = state::model();
        model.host.report_end(None);
        model.storages.values().for_each(|storage| storage.report_end());
        report_leaks(&model);
        crate::launch_limit::report();
        state::connection().end(STATUS.load(Ordering::Relaxed));
    });
}

fn report_leaks(model: &Model) {
    let mut live: Vec<(&Id, &Object)> =
        model.objects.iter().filter(|(_, own)| own.references > 0).collect();
    live.sort_by_key(|(id, _)| **id);
    let mut places: BTreeMap<(u64, Kind), Vec<&Object>> = BTreeMap::new();
    for (_, object) in &live {
        places.entry((object.made.site.hash(), object.kind)).or_default().push(object);
    }
    // What a pile keeps alive is no leak of its own.
    let context_of = |own: &Object| own.context.as_ref().map(|context| context.id);
    let piled: Vec<_> =
        places.values().filter(|own| own.len() >= PILE).map(|own| context_of(own[0])).collect();
    for (_, first) in live {
        let Some(objects) = places.remove(&(first.made.site.hash(), first.kind)) else { continue };
        let noun = first.kind.noun();
        let contexts =
            objects.iter().filter_map(|own| model.objects.get(&own.context.as_ref()?.id));
        if objects.len() >= PILE {
            let bare = noun.split_once(' ').map_or(noun, |(_, bare)| bare);
            first.made.report(Rule::PilesUp, &[&objects.len(), &bare]).tell();
        } else if let Some(context) = contexts.into_iter().find(|own| own.references == 0)
            && !piled.contains(&context_of(first))
        {
            first
                .made
                .report(Rule::OutlivesContext, &[&noun])
                .labelled(context.lifetime().skip(1))
                .tell();
        }
    }
}
