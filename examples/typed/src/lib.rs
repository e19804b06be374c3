//! An n-body simulation. [`typed`] runs it with typed calls, and [`untyped`] runs it without.

use clcheck::{KernelSource, cl_kernel};

pub mod typed;
pub mod untyped;

pub const NBODY: KernelSource = cl_kernel! {
    source: include_str!("../kernels/nbody.cl"),
    variants: {
        double: { options: "-D REAL=double -D REAL3=double3", requires: [cl_khr_fp64] },
        single: { options: "-D REAL=float -D REAL3=float3" },
    },
};

mod kernels {
    clcheck::bindings!();
}

/// The length of a step.
const DT: f64 = 1.0 / 64.0;
/// The size of a work-group.
pub const TILE: usize = 8;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A body as the application knows it, whatever the device's precision.
#[derive(Clone, Copy, Debug)]
pub struct Star {
    pub at: [f64; 3],
    pub speed: [f64; 3],
    pub mass: f64,
}

/// Stars of different masses on a spiral.
pub fn galaxy(count: usize) -> Vec<Star> {
    let star = |index: usize| {
        let (radius, (sin, cos)) = (1.0 + index as f64 / 16.0, (index as f64).sin_cos());
        Star {
            at: [radius * cos, radius * sin, sin / 4.0],
            speed: [-sin, cos, 0.0],
            mass: (1 + index % 5) as f64 / 8.0,
        }
    };
    (0..count).map(star).collect()
}

/// The same simulation in plain Rust, to check the devices' numbers.
pub fn on_the_host(stars: &[Star], steps: usize) -> Vec<Star> {
    let mut stars = stars.to_vec();
    for _ in 0..steps {
        let before = stars.clone();
        for star in &mut stars {
            for other in &before {
                let towards = [0, 1, 2].map(|axis| other.at[axis] - star.at[axis]);
                let square = towards.iter().map(|part| part * part).sum::<f64>() + 0.25;
                for (speed, part) in star.speed.iter_mut().zip(towards) {
                    *speed += part * other.mass / (square * square.sqrt()) * DT;
                }
            }
            star.at = [0, 1, 2].map(|axis| star.at[axis] + star.speed[axis] * DT);
        }
    }
    stars
}
