//! Rations the work on a short loop, each of whose passes costs a whole window if the mix has changed.
//!
//! Every pass of a move is scored at once. While the mix goes on changing, some are passed over.

use crate::analysis::segment::Segment;
use crate::analysis::take::Take;

/// Each second that is played pays for so many that are repeated, which comes to under 3% of a core.
const EARNED: f64 = 1.1;
/// Enough for a move in any loop: the pass that it is made in, the next, and one that confirms that.
const MOST_SAVED_S: f64 = 30.0;

#[derive(Default)]
pub(crate) struct Loops {
    spent_s: f64,
    /// The last pass, if it was passed over. It is scored after all if no other takes its place.
    waiting: Option<Take>,
}

impl Loops {
    /// As [`Take::end`], unless `take` is passed over.
    pub fn end(&mut self, mut take: Take, jump_s: Option<f64>) -> Option<Segment> {
        let Some(repeated_s) = take.repeated_s(jump_s) else {
            self.settle();
            return take.end(jump_s);
        };
        self.spent_s = (self.spent_s - EARNED * take.length_s()).max(0.0);
        if self.spent_s + repeated_s > MOST_SAVED_S {
            let previous = take.give_up_previous();
            self.waiting = Some(take);
            return previous;
        }
        (self.spent_s, self.waiting) = (self.spent_s + repeated_s, None);
        take.end(jump_s)
    }

    /// Notes how far `take` has got, which shows if playback has left the loop.
    pub fn follow(&mut self, take: &Take) {
        if self.waiting.as_ref().is_some_and(|pass| take.outlasts(pass)) {
            self.settle();
        }
    }

    /// For when the loop is over.
    pub fn settle(&mut self) {
        self.waiting.take().and_then(|pass| pass.end(Some(0.0)));
    }
}
