//! Spreads work over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use clcheck_text::limits::STACK_BYTES;

/// Maps `work` over `items` on at most `most` threads, each with a stack for any input.
pub fn map<I: Sync, T: Send>(items: &[I], most: usize, work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let threads =
        std::thread::available_parallelism().map_or(1, usize::from).min(most).min(items.len());
    let next = AtomicUsize::new(0);
    let drain = || {
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, work(items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut done: Vec<(usize, T)> = std::thread::scope(|scope| {
        let spawn =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let handles: Vec<_> = (0..threads).filter_map(spawn).collect();
        handles
            .into_iter()
            .flat_map(|handle| {
                handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    // Something is left only if no thread could be started.
    done.extend(drain());
    done.sort_by_key(|(index, _)| *index);
    done.into_iter().map(|(_, value)| value).collect()
}
