//! Sections, their figures and the advice on them.

use songscore_engine::{Comparison, Corridor, Finding, Profile, Report, Table};
use songscore_tests::form::{Form, start_s};
use songscore_tests::{Audio, ffmpeg, json_lines, score, songscore};
use tempfile::TempDir;

use crate::shelf::Shelf;
use crate::wave::chunk;

const ADVICE: [&str; 5] = ["weak_chorus", "weak_repeat", "uneven_vocal", "no_build", "late_voice"];

fn advice(report: &Report) -> Vec<&Finding> {
    report.hints.iter().filter(|hint| ADVICE.contains(&hint.kind.as_str())).collect()
}

fn names(report: &Report) -> Vec<String> {
    report.sections.iter().map(|it| format!("{} {}", it.label, it.name)).collect()
}

#[test]
fn verses_and_choruses_are_found_and_measured_and_get_no_remark() {
    let report = Form::default().score();
    let expected = [
        "A Intro",
        "B Verse 1",
        "C Chorus 1",
        "B Verse 2",
        "C Chorus 2",
        "B Verse 3",
        "C Chorus 3",
    ];
    assert_eq!(names(&report), expected, "{}", Table(&report));
    let (mut end_s, mix) = (0.0, Form::default().mix());
    for (at, section) in report.sections.iter().enumerate() {
        assert!(section.start_s == end_s && (section.start_s - start_s(at)).abs() < 2.0);
        end_s = section.end_s;
    }
    assert_eq!(end_s, report.duration_s);
    assert_eq!(advice(&report), [] as [&Finding; 0]);

    let [intro, _, chorus, ..] = &report.sections[..] else { unreachable!() };
    let expected = mix.cut(chorus.span()).ffmpeg_meters().integrated_lufs.unwrap();
    assert!((chorus.loudness_lufs.unwrap() - expected).abs() < 0.2);
    // It is played in eighths of 0.275 s.
    assert!((chorus.onsets_per_s.unwrap() - 1.0 / 0.275).abs() < 0.5, "{chorus:?}");
    assert!(intro.vocal_balance_lu.is_none() && chorus.scores["overall"].is_some());
    assert!(intro.scores["singing"].is_none() && chorus.scores["singing"].is_some());
    for dimension in report.scores.keys() {
        assert!(report.weak_spot(dimension).unwrap().0.centre_s() > intro.end_s);
    }
}

#[test]
fn a_sunken_chorus_and_a_lowered_vocal_are_named_where_they_are() {
    let mut form = Form::default();
    (form.faders_db[2], form.faders_db[5][0]) = ([-8.0; 2], -10.0);
    let report = form.score();
    let [chorus, vocal] = advice(&report)[..] else { panic!("{}", Table(&report)) };
    assert!(vocal.message.contains("lower in Verse 3 than in Verse "), "{vocal:?}");
    assert!((vocal.db.unwrap() + 4.0).abs() < 1.0 && (vocal.start_s - start_s(5)).abs() < 2.0);
    let [verse_lufs, chorus_lufs] = [1, 2].map(|at| report.sections[at].loudness_lufs.unwrap());
    let words = format!("Chorus 1 is {:.1} LU quieter", verse_lufs - chorus_lufs);
    assert!(chorus.message.contains(&words) && chorus.span() == report.sections[2].span());
}

#[test]
fn a_late_voice_and_a_last_chorus_like_the_first_are_remarked_on() {
    let mut form = Form { intros: 7, ..Form::default() };
    form.faders_db[6] = form.faders_db[2];
    let report = form.score();
    let [late, last] = advice(&report)[..] else { panic!("{}", Table(&report)) };
    assert_eq!([&last.kind, &late.kind], ["no_build", "late_voice"]);
    assert!(last.end_s == report.duration_s && (late.end_s - 7.0 * start_s(1)).abs() < 2.5);
}

#[test]
fn a_voice_is_late_beside_references_only_if_theirs_come_sooner() {
    let folder = TempDir::new().unwrap();
    let [late, early] = [4, 1].map(|intros| {
        let [vocals, backing] = Form { intros, ..Form::default() }.stems();
        let report = vocals.plus(&backing, 1.0).score_with(&vocals);
        assert!(report.hints.iter().all(|hint| hint.kind != "late_voice"));
        let references = vec![Profile::of("", &report).unwrap()];
        let path = folder.path().join(format!("{intros}.corridor"));
        std::fs::write(&path, Corridor { name: String::new(), references }.text()).unwrap();
        (report, Corridor::load(&path).unwrap())
    });
    let hint = |report: &Report, corridor: &Corridor| {
        corridor.applied(report.clone()).hints.into_iter().find(|hint| hint.kind == "late_voice")
    };
    let said = hint(&late.0, &early.1).unwrap();
    assert!(said.message.contains("after 35 s, and in your references after"), "{said:?}");
    assert!(hint(&late.0, &late.1).is_none() && hint(&early.0, &late.1).is_none());
}

#[test]
fn a_repeat_keeps_its_letter_in_another_key_and_is_named_where_it_is_quieter() {
    let mut form = Form::default();
    form.faders_db[3] = [-9.0; 2];
    let [vocals, backing] = form.stems().map(|stem| {
        let raised = "asetrate=53878,aresample=48000,atempo=0.8909";
        let last = stem.cut(start_s(6)..start_s(7) - 0.1).filtered(raised);
        Audio { frames: [stem.cut(0.0..start_s(6)).frames, last.frames].concat(), ..stem }
    });
    let report = vocals.plus(&backing, 1.0).score_with(&vocals);
    assert_eq!(names(&report).last().unwrap(), "C Chorus 3", "{}", Table(&report));
    let [repeat] = advice(&report)[..] else { panic!("{}", Table(&report)) };
    let [first, second] = [1, 3].map(|at| report.sections[at].loudness_lufs.unwrap());
    let words = format!("Verse 2 is {:.1} LU quieter than Verse 1", first - second);
    assert!(repeat.kind == "weak_repeat" && repeat.message.contains(&words), "{repeat:?}");
    assert!((first - second - 3.0).abs() < 0.7);
}

#[test]
fn a_voice_alone_in_the_cc0_song_has_no_rhythm_and_is_listed_by_its_letter() {
    let report = Audio::cc0().cut(0.0..50.0).score();
    let [alone, band, ..] = &report.sections[..] else { panic!("{}", Table(&report)) };
    assert!(alone.onsets_per_s.unwrap() < 0.5 && band.onsets_per_s.unwrap() > 3.0);
    assert!(Table(&report).to_string().contains("0:00  A         "), "{}", Table(&report));
}

#[test]
fn a_drone_is_one_section() {
    let tone = |i: u32| [0.1 * (f64::from(i) * 0.04).sin() as f32; 2];
    let report = Audio { frames: (0..70 * 16_000).map(tone).collect(), rate: 16_000 }.score();
    assert_eq!(names(&report), ["A A"]);
    assert_eq!(report.sections[0].onsets_per_s.map(f32::round), Some(0.0));
}

/// A `cue ` chunk of ids, seconds and names, and the `list` of those names, each made by `chunk`.
fn markers(
    markers: &[(u32, u32, &str)],
    rate: u32,
    list: [&[u8]; 2],
    chunk: impl Fn(&[u8; 4], &[u8]) -> Vec<u8>,
) -> Vec<u8> {
    let point = |&(id, s, _): &(u32, u32, &str)| [id, 0, 0, 0, 0, s * rate];
    let words = [markers.len() as u32].into_iter().chain(markers.iter().flat_map(point));
    let cue = chunk(b"cue ", &Vec::from_iter(words.flat_map(u32::to_le_bytes)));
    let label = |(id, _, name): &(u32, u32, &str)| {
        chunk(b"labl", &[&id.to_le_bytes(), name.as_bytes(), &[0]].concat())
    };
    let labels: Vec<_> = markers.iter().map(label).collect();
    [cue, chunk(list[0].try_into().unwrap(), &[list[1], &labels.concat()].concat())].concat()
}

#[test]
fn cue_markers_are_the_sections_in_a_file_a_pipe_and_wave64_and_damaged_ones_are_passed_over() {
    const GUID: &[u8] = b"\xf3\xac\xd3\x11\x8c\xd1\0\xc0\x4f\x8e\xdb\x8a";
    let (folder, song) = (TempDir::new().unwrap(), Audio::demo().cut(0.0..20.0));
    let places =
        [(7, 15, "Hook 2"), (2, 0, "<b>\x1b"), (3, 5, "hook 1"), (4, 12, ""), (5, 99, "x")];
    let short = markers(&places, song.rate, [b"LIST", b"adtl"], chunk);
    let long = markers(&places, song.rate, [b"list", &[b"adtl", GUID].concat()], |id, body| {
        let size = (24 + body.len() as u64).to_le_bytes();
        [id, GUID, &size, body, &[0; 8][..body.len().wrapping_neg() % 8]].concat()
    });
    let path = song.write(folder.path().join("marked.wav"));
    let plain = std::fs::read(&path).unwrap();
    let wave64 = std::fs::read(ffmpeg(&path, "", folder.path().join("a.w64"))).unwrap();
    let of_file = |parts: &[&[u8]]| {
        std::fs::write(&path, parts.concat()).unwrap();
        score(&path)
    };

    // Windows has no /dev/stdin.
    let piped = cfg!(unix).then(|| {
        let output =
            Shelf::new(4.0).feed("score --json /dev/stdin", &[&plain[..], &short].concat());
        json_lines(&output).remove(0)
    });
    let before = of_file(&[&plain[..12], &short, &plain[12..]]);
    let files = [of_file(&[&plain, &short]), before, of_file(&[&wave64, &long])];
    for report in files.into_iter().chain(piped) {
        let [odd, first, _, second] = &report.sections[..] else { panic!("{:?}", names(&report)) };
        assert_eq!([first.span(), second.span()], [5.0..12.0, 15.0..20.0]);
        assert_eq!([&odd.name, &first.name, &second.name], ["<b>", "hook 1", "Hook 2"]);
        assert!(first.label == second.label && first.label != odd.label);
    }
    assert!(of_file(&[&plain, &short[..20]]).sections.iter().all(|it| it.start_s != 5.0));
}

#[test]
fn a_marked_chorus_is_set_against_its_marked_verse_with_no_voice_in_either() {
    let (folder, bars) = (TempDir::new().unwrap(), Audio::long_stems()[1].cut(8.8..17.6));
    let song = Audio { frames: [bars.frames.clone(), bars.gained(-2.0).frames].concat(), ..bars };
    let path = song.write(folder.path().join("marked.wav"));
    let cues = markers(&[(1, 0, "Verse"), (2, 9, "Chorus")], song.rate, [b"LIST", b"adtl"], chunk);
    std::fs::write(&path, [std::fs::read(&path).unwrap(), cues].concat()).unwrap();
    let report = score(&path);
    let [chorus] = advice(&report)[..] else { panic!("{}", Table(&report)) };
    assert!(chorus.kind == "weak_chorus" && (chorus.db.unwrap() + 2.0).abs() < 0.3, "{chorus:?}");
}

#[test]
fn compare_names_the_section_that_changed_and_no_other() {
    let (folder, mut form) = (TempDir::new().unwrap(), Form::default());
    let mut command = songscore(["compare", "--json"]);
    for name in ["a.wav", "b.wav"] {
        command.arg(form.mix().cut(0.0..start_s(4)).write(folder.path().join(name)));
        form.faders_db[2] = [-1.0; 2];
    }
    let json: serde_json::Value =
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let change: Comparison = serde_json::from_value(json["change"].clone()).unwrap();
    let [chorus] = &change.sections[..] else { panic!("{:?}", change.sections) };
    assert!((chorus.start_s - start_s(2)).abs() < 2.5 && chorus.summary[0].contains("2.0"));
}
