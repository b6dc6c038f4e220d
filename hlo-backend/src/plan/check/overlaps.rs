//! Running the launches of an overlap in its stages changes nothing that any of them reads.

use super::{Proof, require};
use crate::plan::{Overlap, Plan};

pub(super) fn check(plan: &Plan, overlap: &Overlap) -> Proof {
    let launches = overlap.launches.clone();
    let mut positions = Vec::from_iter(overlap.positions());
    positions.sort_unstable();
    require!(
        !launches.is_empty() && positions.iter().map(|it| it.0).eq(launches.clone()),
        "the stages of launches {launches:?} have other launches"
    );
    let position = |launch: usize| positions[launch - launches.start].1;
    for (launch, earlier) in launches.clone().zip(plan.dependencies(launches.clone())) {
        let kernel = &plan.kernels[plan.launches[launch].kernel];
        require!(plan.is_self_contained(kernel), "launch {launch} has effects, yet may be moved");
        for other in earlier {
            let (first, second) = (position(other), position(launch));
            let follows = first[0] < second[0] || first[..2] == second[..2] && first[2] < second[2];
            require!(follows, "launch {launch} does not wait for launch {other}");
        }
    }
    Ok(())
}
