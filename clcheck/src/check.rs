//! Checking a declared kernel against one device, in the application.

use std::sync::Arc;

use clcheck_judge::{Suitability, suitability};
use clcheck_program::{Declaration, Record};

use crate::{KernelSource, Mismatch, Profile, Program};

/// A [`KernelSource`] or a [`Program`], for the functions that take either.
pub trait Checkable {
    #[doc(hidden)]
    fn __declaration(&self) -> Arc<Declaration>;
}

impl Checkable for Program {
    fn __declaration(&self) -> Arc<Declaration> {
        self.declaration()
    }
}

impl Checkable for KernelSource {
    fn __declaration(&self) -> Arc<Declaration> {
        self.declaration().unwrap_or_else(|| {
            Program::new("kernel", self.source()).options(self.options()).declaration()
        })
    }
}

impl<T: Checkable + ?Sized> Checkable for &T {
    fn __declaration(&self) -> Arc<Declaration> {
        T::__declaration(self)
    }
}

impl KernelSource {
    /// The declaration, cut down to this variant or instance.
    fn declaration(&self) -> Option<Arc<Declaration>> {
        let narrow = |declaration: &mut Declaration| {
            for (cases, chosen) in [
                (&mut declaration.instances, self.origin.instance),
                (&mut declaration.variants, self.origin.variant),
            ] {
                if let Some(case) = chosen.and_then(|index| cases.get(index)) {
                    *cases = vec![case.clone()];
                }
            }
        };
        Record::from_toml(self.origin.record, &str::to_owned, &narrow).ok()?.programs.pop()
    }

    /// Checks that a device has what the program needs, without building it. One variant is
    /// enough, and every instance must fit.
    ///
    /// # Errors
    /// Only where the mismatch is certain. What cannot be decided is left to the driver.
    pub fn check(&self, device: &Profile) -> Result<(), Mismatch> {
        match self.instances() {
            [] => self.select(device).map(drop),
            instances => instances.iter().try_for_each(|instance| instance.check(device)),
        }
    }

    /// The first variant that fits a device, or failing that the first that is not ruled out.
    /// Without variants, it is the program itself.
    ///
    /// # Errors
    /// If every variant is ruled out. The error gives the reasons for each.
    pub fn select(&self, device: &Profile) -> Result<Self, Mismatch> {
        let candidates =
            if self.variants().is_empty() { std::slice::from_ref(self) } else { self.variants() };
        let (mut undecided, mut mismatch) = (None, None::<Mismatch>);
        for candidate in candidates {
            match candidate.suitability(device) {
                Suitability::Fits => return Ok(*candidate),
                Suitability::Unknown => undecided = undecided.or(Some(*candidate)),
                Suitability::Unfit(reasons) => {
                    mismatch = Some(
                        mismatch.into_iter().fold(reasons, |later, earlier| earlier.and(later)),
                    )
                }
            }
        }
        match (undecided, mismatch) {
            (None, Some(mismatch)) => Err(mismatch),
            (undecided, _) => Ok(undecided.unwrap_or(*self)),
        }
    }

    /// The worst that holds for any of its instances.
    fn suitability(&self, device: &Profile) -> Suitability {
        let Some(declaration) = self.declaration() else { return Suitability::Unknown };
        let mut worst = Suitability::Fits;
        for unit in declaration.units() {
            match suitability(&unit, device) {
                Suitability::Fits => {}
                Suitability::Unknown => worst = Suitability::Unknown,
                unfit => return unfit,
            }
        }
        worst
    }
}
