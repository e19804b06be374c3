//! Choosing among overloads, as clang does it for C.
//!
//! Each argument fits each parameter with some [`Rank`]. The winner fits no argument worse than
//! any rival does, and some argument better. For `min(int, uint)`:
//!
//! | Overload | First argument | Second argument |
//! |---|---|---|
//! | `min(int, int)` | exact | conversion |
//! | `min(uint, uint)` | conversion | exact |
//! | `min(int2, int)` | widening | conversion |
//!
//! The third loses to the first. Neither of the first two beats the other, so the call is
//! ambiguous.

use super::Semantics;
use super::compatibility::{Convertible, Pointees, convertible, drops_qualifier};
use crate::tree::{Constant, ExpressionId};
use crate::types::{Opaque, Scalar, Space, Type};

/// All that overload resolution sees of an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Argument {
    pub(super) ty: Type,
    pub(super) is_null: bool,
    is_constant: bool,
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Exact,
    Promotion,
    Conversion,
    /// A scalar becomes a vector.
    Widening,
    /// C allows the conversion in an assignment, but C++, whose ranks these are, does not.
    OnlyC,
    /// C forbids the conversion, and compilers only warn.
    Tolerated,
}

#[derive(Clone, Copy)]
struct Fit {
    rank: Rank,
    /// One bit for each qualifier that a pointer gains; of two equal ranks, fewer is better.
    gained: u8,
}

impl Fit {
    fn is_better_than(self, other: Self) -> bool {
        let gains_less = self.gained != other.gained && self.gained & !other.gained == 0;
        self.rank < other.rank || (self.rank == other.rank && gains_less)
    }
}

/// An overload that can take the arguments.
pub(super) struct Candidate {
    pub(super) index: usize,
    fits: Vec<Fit>,
}

impl Candidate {
    fn beats(&self, rival: &Self) -> bool {
        let pairs = || self.fits.iter().zip(&rival.fits);
        let is_tolerated = |fit: &Fit| fit.rank == Rank::Tolerated;
        // What C forbids loses, whatever becomes of the other arguments.
        if pairs().any(|(own, other)| is_tolerated(own) != is_tolerated(other)) {
            return pairs().all(|(own, other)| !is_tolerated(own) || is_tolerated(other));
        }
        pairs().any(|(own, other)| own.is_better_than(*other))
            && !pairs().any(|(own, other)| other.is_better_than(*own))
    }

    pub(super) fn is_exact(&self) -> bool {
        self.fits.iter().all(|fit| fit.rank == Rank::Exact)
    }
}

/// The candidate that beats all the others.
pub(super) fn winner(candidates: &[Candidate]) -> Option<&Candidate> {
    let best = candidates.iter().reduce(|best, next| if next.beats(best) { next } else { best })?;
    candidates.iter().all(|rival| rival.index == best.index || best.beats(rival)).then_some(best)
}

/// The indices of the candidates that none beats.
pub(super) fn unbeaten(candidates: &[Candidate]) -> Vec<usize> {
    let is_unbeaten = |own: &&Candidate| !candidates.iter().any(|rival| rival.beats(own));
    candidates.iter().filter(is_unbeaten).take(16).map(|candidate| candidate.index).collect()
}

impl Semantics<'_> {
    pub(super) fn argument(&self, value: ExpressionId) -> Argument {
        let node = self.node(value);
        let is_constant = !matches!(node.constant, Constant::No) && node.ty.is_integer();
        let is_null = !matches!(node.constant, Constant::No) && self.is_null(value);
        Argument { ty: node.ty, is_null, is_constant }
    }

    /// Ranks the overloads that can take the arguments. Each is its index and its parameters.
    pub(super) fn candidates(
        &mut self,
        overloads: &[(usize, Vec<Type>)],
        arguments: &[Argument],
    ) -> Vec<Candidate> {
        let mut viable: Vec<&(usize, Vec<Type>)> = Vec::new();
        for overload in overloads {
            let mut pairs = arguments.iter().zip(&overload.1);
            if pairs.all(|(argument, parameter)| self.fit(*argument, *parameter, false).is_some()) {
                viable.push(overload);
            }
        }
        // Where all overloads take the same type the rank decides nothing, so the target is not
        // asked.
        let is_contested =
            |position: usize| viable.iter().any(|other| other.1[position] != viable[0].1[position]);
        let contested: Vec<bool> = (0..arguments.len()).map(is_contested).collect();
        let mut candidates = Vec::with_capacity(viable.len());
        for (index, parameters) in viable {
            let mut fits = Vec::with_capacity(arguments.len());
            for (position, argument) in arguments.iter().enumerate() {
                fits.extend(self.fit(*argument, parameters[position], contested[position]));
            }
            candidates.push(Candidate { index: *index, fits });
        }
        candidates
    }

    /// Whether an argument can stand for a parameter at all.
    pub(super) fn can_pass(&mut self, argument: Argument, parameter: Type) -> bool {
        self.fit(argument, parameter, false).is_some_and(|fit| fit.rank < Rank::Tolerated)
    }

    fn fit(&mut self, argument: Argument, parameter: Type, is_contested: bool) -> Option<Fit> {
        let rank = match (argument.ty, self.tree.types.as_number(parameter)) {
            (Type::Number(from, 1), Type::Number(to, 1)) if is_contested => {
                let is_same = from == to;
                let (from, to) =
                    if is_same { (from, to) } else { (self.settle(from), self.settle(to)) };
                match (from, to) {
                    _ if from == to => Rank::Exact,
                    (Scalar::Float, Scalar::Double) => Rank::Promotion,
                    _ if from.promoted() == to => Rank::Promotion,
                    _ => Rank::Conversion,
                }
            }
            (Type::Number(from, 1), Type::Number(to, 1)) if from != to => Rank::Conversion,
            (Type::Number(_, 1), Type::Number(_, 2..)) => Rank::Widening,
            (Type::Number(from, m), Type::Number(to, n)) if from == to && m == n => Rank::Exact,
            (Type::Number(..), Type::Number(..)) => return None,
            (Type::Pointer(..), Type::Pointer(..)) if !argument.is_null => {
                return self.pointer_fit(argument.ty, parameter);
            }
            (_, Type::Pointer(..) | Type::Opaque(Opaque::Event | Opaque::Queue))
                if argument.is_null =>
            {
                Rank::Conversion
            }
            (Type::Pointer(..), Type::Number(Scalar::Bool, 1)) => Rank::Conversion,
            (_, Type::SAMPLER) if argument.is_constant => Rank::Conversion,
            (from, Type::SAMPLER) if from.is_integer() => Rank::OnlyC,
            (Type::Atomic(value), Type::Number(..)) => {
                return self.fit(
                    Argument { ty: Type::Number(value, 1), ..argument },
                    parameter,
                    is_contested,
                );
            }
            (from, to) if self.is_compatible(from, to) => Rank::Exact,
            _ => return None,
        };
        Some(Fit { rank, gained: 0 })
    }

    fn pointer_fit(&mut self, from: Type, to: Type) -> Option<Fit> {
        let (Type::Pointer(a, given), Type::Pointer(b, wanted)) = (from, to) else { return None };
        match convertible(self.settle_space(given.space), wanted.space) {
            Convertible::Yes | Convertible::IfGeneric => {}
            Convertible::IfPrivate | Convertible::No => return None,
        }
        let (a, b) = (self.tree.types.get(a), self.tree.types.get(b));
        let rank = match self.compare_pointees(a, b) {
            Pointees::InnerSpaces => return None,
            _ if drops_qualifier(given, wanted) => Rank::Tolerated,
            Pointees::Same => Rank::Exact,
            Pointees::Void if b == Type::Void => Rank::Conversion,
            Pointees::Void => Rank::OnlyC,
            Pointees::Different => Rank::Tolerated,
        };
        let is_widened =
            given.space != Space::Unknown && !self.is_same_space(given.space, wanted.space);
        let gained = u8::from(wanted.is_const && !given.is_const)
            | u8::from(wanted.is_volatile && !given.is_volatile) << 1
            | u8::from(is_widened) << 2;
        // Compilers do not rank among the conversions that C++ lacks, but a named space is
        // preferred here, since the generic overload may not exist.
        Some(Fit { rank, gained: if rank >= Rank::OnlyC { gained & 4 } else { gained } })
    }
}
