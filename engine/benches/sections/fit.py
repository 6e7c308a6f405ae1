"""Measures sections against stanzas.csv, and prints the weights that fit the songs to train on.

    cargo bench -p songscore-engine --bench sections -- SONG... | python fit.py

Each stanza there is `START-END` in seconds, and a letter. Stanzas with the same capital have the
same words, and C is the chorus. A small letter is for words that do not come again: v is a verse.

They are model-labelled. Those of UltraStar-Deluxe/songs follow its timed lyrics. Those of the
generated songs and of the Jamendo voice corpus follow Whisper's transcripts, and the latter also
pictures of their repeats and the corpus' labels of when someone sings (Ramona, Richard and David).
"""

import csv
import json
import re
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

NEAR_S = 3.0
BREAK_S = 5.0
# A moment is an edge within the first of these, and is none beyond the second.
EDGE_S = (1.0, 2.5)
PENALTY = 60.0


def stanzas_of(row):
    return [
        {"start_s": float(start), "end_s": float(end), "words": letter if letter.isupper() else ""}
        for start, end, letter in re.findall(r"([\d.]+)-([\d.]+)(\w)", row["stanzas"])
    ]


def true_edges(stanzas, length_s):
    starts = [stanza["start_s"] for stanza in stanzas]
    ends = [stanza["end_s"] for stanza in stanzas]
    following = [*starts[1:], length_s]
    breaks = [end for end, then in zip(ends, following, strict=True) if then - end > BREAK_S]
    return sorted(edge for edge in starts + breaks if NEAR_S < edge < length_s - NEAR_S)


def f_measure(found, true):
    left = list(found)
    for edge in true:
        if near := [other for other in left if abs(other - edge) <= NEAR_S]:
            left.remove(near[0])
    return 2 * (len(found) - len(left)) / (len(found) + len(true))


def pairs(stanzas, sections):
    """Whether two stanzas have the same words, and the same label. One of each pair comes again."""

    def label(stanza):
        def shared(section):
            start_s = max(stanza["start_s"], section["start_s"])
            return min(stanza["end_s"], section["end_s"]) - start_s

        return max(sections, key=shared)["label"]

    for a, b in combinations(stanzas, 2):
        if a["words"] or b["words"]:
            yield a["words"] == b["words"], label(a) == label(b)


def examples(song):
    times, cues = (np.array(column) for column in zip(*song["cues"], strict=True))
    away = np.abs(times[:, None] - np.array(song["edges"])).min(axis=1)
    is_inside = (times > times[0] + NEAR_S) & (times < times[-1] - NEAR_S)
    is_plain = is_inside & ((away <= EDGE_S[0]) | (away > EDGE_S[1]))
    return cues[is_plain], away[is_plain] <= EDGE_S[0]


def weights(songs):
    cues, is_edge = (np.concatenate(part) for part in zip(*map(examples, songs), strict=True))
    mean, spread = cues.mean(axis=0), cues.std(axis=0)
    model = LogisticRegression(C=1 / PENALTY, max_iter=1000).fit((cues - mean) / spread, is_edge)
    slopes = model.coef_[0] / spread
    return [round(float(it), 3) for it in [*slopes, model.intercept_[0] - slopes @ mean]]


def summary(songs):
    sections = [song["report"]["sections"] for song in songs]
    found = [[section["start_s"] for section in own[1:]] for own in sections]
    edges = np.mean([f_measure(own, it["edges"]) for own, it in zip(found, songs, strict=True)])
    both = zip(songs, sections, strict=True)
    same, alike = np.array([pair for it, own in both for pair in pairs(it["stanzas"], own)]).T
    labels = (alike[same].mean() + 1 - alike[~same].mean()) / 2
    median_s = np.median([it["end_s"] - it["start_s"] for own in sections for it in own])
    return f"{len(songs)} songs, edges {edges:.2f}, labels {labels:.0%}, median {median_s:.1f} s"


def main():
    with (Path(__file__).parent / "stanzas.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    splits = {}
    for song in map(json.loads, sys.stdin):
        for row in (row for row in rows if song["file"].endswith(row["song"])):
            stanzas = stanzas_of(row)
            edges = true_edges(stanzas, song["report"]["duration_s"])
            splits.setdefault(row["split"], []).append(song | {"stanzas": stanzas, "edges": edges})
    for split, songs in splits.items():
        print(f"{split}: {summary(songs)}", file=sys.stderr)
    print(json.dumps(weights(splits["train"])))


if __name__ == "__main__":
    main()
