//! What a report says of all the chunks that were scored: their length, tags and vocal balance.

use indexmap::IndexMap;

use crate::windows::Heard;

/// Windows overlap, and each chunk counts once.
#[derive(Default)]
pub(crate) struct Summary {
    scored: Total,
    voiced: Total,
    /// Each tag's probability times seconds.
    tags: Vec<f64>,
}

#[derive(Default)]
struct Total {
    until_s: f64,
    seconds: f64,
    /// Of the stem that this total is about, K-weighted.
    energy: f64,
}

impl Total {
    /// Whether the chunk was new.
    fn add(&mut self, chunk: &Heard, power: f64) -> bool {
        let is_new = chunk.start_s >= self.until_s;
        if is_new {
            self.until_s = chunk.end_s;
            self.seconds += chunk.end_s - chunk.start_s;
            self.energy += power * (chunk.end_s - chunk.start_s);
        }
        is_new
    }
}

impl Summary {
    /// Adds the chunks of a scored window.
    pub fn add(&mut self, chunks: &[Heard], voiced: &[bool]) {
        for (chunk, &voiced) in chunks.iter().zip(voiced) {
            let Some(heard) = &chunk.encoding else { continue };
            let [vocals, backing] =
                heard.stem_shares.map(|share| f64::from(share) * 10_f64.powf(heard.lufs / 10.0));
            if voiced {
                self.voiced.add(chunk, vocals);
            }
            if self.scored.add(chunk, backing) {
                self.tags.resize(heard.tags.len(), 0.0);
                for (sum, &probability) in self.tags.iter_mut().zip(&heard.tags) {
                    *sum += f64::from(probability) * (chunk.end_s - chunk.start_s);
                }
            }
        }
    }

    pub fn scored_s(&self) -> f64 {
        self.scored.seconds
    }

    pub fn voiced_s(&self) -> f64 {
        self.voiced.seconds
    }

    /// The vocals' loudness while they sing, less the accompaniment's over the whole song.
    pub fn vocal_balance_lu(&self) -> f64 {
        let power = |total: &Total| total.energy / total.seconds;
        10.0 * (power(&self.voiced) / power(&self.scored)).log10()
    }

    /// The likeliest first.
    pub fn tags(&self, names: &[String]) -> IndexMap<String, f32> {
        let means = self.tags.iter().map(|sum| (sum / self.scored.seconds) as f32);
        let mut tags: IndexMap<_, _> = names.iter().cloned().zip(means).collect();
        tags.sort_by(|_, a, _, b| b.total_cmp(a));
        tags
    }
}
