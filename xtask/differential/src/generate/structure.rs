//! Elements arranged as in real data, where independent draws would hide a fault.

use fastrand::Rng;

/// The elements of a tensor: values from `draw`, repeated or set apart by `blank`, which is a zero
/// or what masks a score.
pub(super) fn arrange<T: Copy>(
    random: &mut Rng,
    shape: &[usize],
    blank: T,
    mut draw: impl FnMut(&mut Rng) -> T,
) -> Vec<T> {
    let count: usize = shape.iter().product();
    if count == 0 || shape.is_empty() {
        return (0..count).map(|_| draw(random)).collect();
    }
    let axis = random.usize(..shape.len());
    let (size, stride) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
    let along = |at: usize| at / stride % size;
    let columns = shape[shape.len() - 1];
    let (palette, all) = ([(); 3].map(|()| draw(random)), 0..count);
    match random.usize(..12) {
        0 | 1 => vec![palette[0]; count],
        // Ties.
        2 => all.map(|_| palette[random.usize(..3)]).collect(),
        // Sparse.
        3 => all.map(|_| if random.usize(..10) == 0 { draw(random) } else { blank }).collect(),
        // One-hot rows.
        4 => {
            let hot: Vec<usize> = (0..count / columns).map(|_| random.usize(..columns)).collect();
            all.map(|at| if at % columns == hot[at / columns] { palette[0] } else { blank })
                .collect()
        }
        // Long runs.
        5 => {
            let mut elements = Vec::new();
            while elements.len() < count {
                let value = if random.usize(..3) == 0 { blank } else { draw(random) };
                let end = elements.len() + random.usize(1..=count.div_ceil(3));
                elements.resize(end.min(count), value);
            }
            elements
        }
        // Stripes.
        6 | 7 => {
            let period = random.usize(2..=size.clamp(2, 16));
            let width = random.usize(1..=period / 2);
            all.map(|at| if along(at) % period < width { draw(random) } else { blank }).collect()
        }
        // Padding after a sequence.
        8 => {
            let length = random.usize(..size);
            all.map(|at| if along(at) < length { draw(random) } else { blank }).collect()
        }
        // A causal mask.
        9 => {
            let rows = shape[shape.len().saturating_sub(2)];
            let is_past = |at: usize| at % columns <= at / columns % rows;
            all.map(|at| if is_past(at) { draw(random) } else { blank }).collect()
        }
        _ => all.map(|_| draw(random)).collect(),
    }
}
