//! Agreement between two lists of numbers, as SciPy measures it. NaN where a list is constant.

/// The mean squared error.
pub fn mse(x: &[f64], y: &[f64]) -> f64 {
    x.iter().zip(y).map(|(x, y)| (x - y).powi(2)).sum::<f64>() / x.len() as f64
}

/// Pearson's linear correlation.
pub fn lcc(x: &[f64], y: &[f64]) -> f64 {
    // Shifting by the first value makes a constant list exactly zero.
    let centred = |values: &[f64]| -> Vec<f64> {
        let shifted = values.iter().map(|value| value - values[0]);
        let mean = shifted.clone().sum::<f64>() / values.len() as f64;
        shifted.map(|value| value - mean).collect()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (x, y) = (centred(x), centred(y));
    dot(&x, &y) / (dot(&x, &x) * dot(&y, &y)).sqrt()
}

/// Spearman's rank correlation.
pub fn srcc(x: &[f64], y: &[f64]) -> f64 {
    lcc(&ranks(x), &ranks(y))
}

/// Kendall's tau-b, in O(n log n).
pub fn ktau(x: &[f64], y: &[f64]) -> f64 {
    // A Fenwick tree that counts, by the place of their y, the points with a smaller x.
    let mut tree = vec![0_i64; y.len() + 1];
    let mut places = vec![0; y.len()];
    let (by_x, by_y) = (ties(x), ties(y));
    for (place, tie) in by_y.iter().enumerate() {
        tie.iter().for_each(|&point| places[point] = place + 1);
    }
    let (mut seen, mut surplus) = (0, 0);
    for tie in &by_x {
        let up_to = |place: usize| -> i64 {
            let nodes = std::iter::successors(Some(place), |&i| Some(i & i.checked_sub(1)?));
            nodes.map(|node| tree[node]).sum()
        };
        for &point in tie {
            surplus += up_to(places[point] - 1) - (seen - up_to(places[point]));
        }
        for &point in tie {
            let mut node = places[point];
            while node < tree.len() {
                tree[node] += 1;
                node += node & node.wrapping_neg();
            }
        }
        seen += tie.len() as i64;
    }
    let pairs = |count: usize| (count * count.saturating_sub(1) / 2) as f64;
    let untied =
        |ties: &[Vec<usize>]| pairs(x.len()) - ties.iter().map(|t| pairs(t.len())).sum::<f64>();
    surplus as f64 / (untied(&by_x) * untied(&by_y)).sqrt()
}

/// The indices of equal values together, the lowest values first.
pub fn ties(values: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..values.len()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    order.chunk_by(|&a, &b| values[a] == values[b]).map(<[_]>::to_vec).collect()
}

/// Equal values share the mean of their ranks.
fn ranks(values: &[f64]) -> Vec<f64> {
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tie in ties(values) {
        tie.iter().for_each(|&index| ranks[index] = below as f64 + (tie.len() + 1) as f64 / 2.0);
        below += tie.len();
    }
    ranks
}
