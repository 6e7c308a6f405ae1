//! Finds which of two lists' paths are the same file.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// A path's folders and name from the last to the first, whichever system wrote it.
pub fn parts(path: &str) -> Vec<String> {
    let parts = path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.map(|part| part.nfc().collect()).collect()
}

/// For each of `ours`, the index of the same file in `theirs`, or else whether several could be it.
///
/// Two paths can be one file if one ends with the other, whatever their case. They are, if each is
/// the other's only best fit: the same path, or else the longest ending, and then the same case.
pub fn same_files(ours: &[&str], theirs: &[&str]) -> Vec<Result<usize, bool>> {
    let back = best_fits(theirs, ours);
    let mutual = |(index, fit): (usize, Result<usize, bool>)| match back[fit?] {
        Ok(theirs) if theirs == index => fit,
        other => Err(other.is_err()),
    };
    best_fits(ours, theirs).into_iter().enumerate().map(mutual).collect()
}

fn best_fits(ours: &[&str], theirs: &[&str]) -> Vec<Result<usize, bool>> {
    let theirs: Vec<_> = theirs.iter().map(|path| parts(path)).collect();
    let lower = |parts: &[String]| parts.join("/").to_lowercase();
    // A catalogue may call every file `mix.wav`, so each ending has its own entry.
    let (mut wholes, mut endings) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, path) in theirs.iter().enumerate() {
        wholes.entry(lower(path)).or_default().push(index);
        for length in 1..path.len() {
            endings.entry(lower(&path[..length])).or_default().push(index);
        }
    }
    let fit = |path: &&str| {
        let path = parts(path);
        let whole = |length| wholes.get(&lower(&path[..length]));
        let fits = (whole(path.len()).or_else(|| endings.get(&lower(&path))))
            .or_else(|| (1..path.len()).rev().find_map(whole))
            .ok_or(false)?;
        let mut exact = fits.iter().filter(|&&i| theirs[i].iter().zip(&path).all(|(a, b)| a == b));
        match (&fits[..], exact.next(), exact.next()) {
            ([only], ..) | (_, Some(only), None) => Ok(*only),
            _ => Err(true),
        }
    };
    ours.iter().map(fit).collect()
}
