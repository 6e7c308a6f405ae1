//! MP4 and MOV files as cameras, editors and shops write them.

use songscore_engine::Decoder;
use songscore_tests::{Audio, ffmpeg, json_lines};

use crate::shelf::{CLEAN, Shelf, assert_plays, place};

const VIDEO: &str = "-f lavfi -i testsrc=s=64x64:r=25:d=2 -pix_fmt yuv420p -preset ultrafast";
const AAC: &str = "-b:a 320k";

fn atom(name: &[u8], body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 8).to_be_bytes(), name, body].concat()
}

/// With `added` put in `at` a place, inside the nearest boxes of these names.
fn grown(mut file: Vec<u8>, at: usize, added: &[u8], boxes: &str) -> Vec<u8> {
    for name in boxes.split(' ') {
        let start = place(&file[..at], name.as_bytes()) - 4;
        let size = file[start..].first_chunk_mut().unwrap();
        *size = (u32::from_be_bytes(*size) + added.len() as u32).to_be_bytes();
    }
    [&file[..at], added, &file[at..]].concat()
}

/// Asserts that the file plays `song`, and has nothing to warn of.
#[track_caller]
fn assert_whole(shelf: &Shelf, name: &str, song: &Audio) {
    assert_plays(&Audio::read(&shelf.at(name)), song, name);
    assert_eq!(warnings(shelf, name), [""; 0], "{name}");
}

fn warnings(shelf: &Shelf, name: &str) -> Vec<String> {
    let mut file = Decoder::open(&shelf.at(name)).unwrap();
    while file.next_block().unwrap().is_some() {}
    file.warnings()
}

#[test]
fn every_codec_and_byte_order_lines_up_with_the_song() {
    let shelf = Shelf::new(2.0);
    let song = Audio::read(&shelf.at(CLEAN));
    for (name, options) in [
        ("aac.m4a", AAC),
        ("opus.mp4", "-c:a libopus -b:a 256k"),
        ("mp3.mp4", "-c:a libmp3lame -b:a 256k"),
        ("alac.mov", "-c:a alac"),
        ("24-big.mov", "-c:a pcm_s24be"),
        ("24-little.mov", "-c:a pcm_s24le"),
        ("float-big.mov", "-c:a pcm_f32be"),
    ] {
        assert_whole(&shelf, shelf.convert(name, options), &song);
    }
}

#[test]
fn the_delay_that_itunes_puts_in_a_tag_is_left_out() {
    let shelf = Shelf::new(1.024);
    let file = shelf.read(shelf.convert("a.m4a", &format!("{AAC} -use_editlist 0")));
    let value = atom(b"data", b"\0\0\0\x01\0\0\0\0 00000000 00000400 00000000 000000000000C000");
    let tag = atom(b"----", &[atom(b"name", b"\0\0\0\0iTunSMPB"), value].concat());
    let end = file.len();
    shelf.write("a.m4a", grown(file, end, &tag, "ilst meta udta moov"));
    assert_whole(&shelf, "a.m4a", &Audio::read(&shelf.at(CLEAN)));
}

#[test]
fn only_what_the_edit_list_plays_is_heard() {
    let shelf = Shelf::new(2.0);
    let song = Audio::read(&shelf.at(CLEAN));
    let whole = shelf.read(shelf.convert("whole.m4a", AAC));
    // Each is a length in milliseconds, and a start in frames after the encoder's delay.
    let edited = |edits: [[i32; 2]; 2]| {
        let list =
            edits.map(|[length, start]| [length, start + 1024, 1 << 16].map(i32::to_be_bytes));
        let (mut file, at) = (whole.clone(), place(&whole, b"elst") + 12);
        file[at - 1] = 2;
        file[at..at + 12].copy_from_slice(list[0].as_flattened());
        shelf.write(
            "edited.m4a",
            grown(file, at + 12, list[1].as_flattened(), "elst edts trak moov"),
        )
    };
    assert_whole(&shelf, edited([[300, -1025], [1000, 48_000]]), &song.cut(1.0..2.0));
    let frames = [song.cut(0.0..0.5).frames, song.cut(1.0..1.5).frames].concat();
    assert_whole(&shelf, edited([[500, 0], [500, 48_000]]), &Audio { frames, ..song });
    let error = Decoder::open(&shelf.at(edited([[500, 48_000], [500, 0]]))).err().unwrap();
    assert!(error.to_string().contains("reorders"), "{error}");
}

#[test]
fn the_picture_and_an_open_ended_size_make_no_difference() {
    let shelf = Shelf::new(2.0);
    let hevc = format!("{VIDEO} {AAC} -c:v libx265 -x265-params log-level=none");
    let fragmented = format!("{VIDEO} {AAC} -g 25 -movflags frag_keyframe+delay_moov");
    let mut video = shelf.read(shelf.convert("video.mp4", &format!("{VIDEO} {AAC}")));
    let at = place(&video[..place(&video, b"avcC")], b"stsd") + 12;
    video[at - 1] = 2;
    let entry = video[at..][..usize::from(video[at + 3])].to_vec();
    let mut open = shelf.read(shelf.convert("open.m4a", &format!("{AAC} -movflags faststart")));
    let size = place(&open, b"mdat") - 4;
    open[size..size + 4].fill(0);
    for name in [
        shelf.convert("hevc.mp4", &hevc),
        shelf.write("two.mp4", grown(video, at, &entry, "stsd stbl minf mdia trak moov")),
        shelf.write("open.m4a", open),
    ] {
        assert_whole(&shelf, name, &Audio::read(&shelf.at(CLEAN)));
    }
    // Fragments do not say where the padding begins.
    let heard = Audio::read(&shelf.at(shelf.convert("fragments.mp4", &fragmented)));
    assert_plays(&heard.cut(0.0..2.0), &Audio::read(&shelf.at(CLEAN)), "fragments");
}

#[test]
fn the_default_track_that_can_be_read_is_heard_and_the_others_are_mentioned() {
    let shelf = Shelf::new(1.0);
    let second = "-map 0 -map 0 -filter:a:0 volume=0.1 -c:a alac";
    for (name, options) in [
        ("default.mp4", "-disposition:a:0 0 -disposition:a:1 default"),
        ("after-ac3.mp4", "-c:a:0 ac3"),
        ("after-ac3.mkv", "-c:a:0 ac3"),
    ] {
        shelf.convert(name, &format!("{second} {options}"));
        assert_plays(&Audio::read(&shelf.at(name)), &Audio::read(&shelf.at(CLEAN)), name);
        assert_eq!(warnings(&shelf, name), ["Only audio track 2 of 2 was heard."]);
    }
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let shelf = Shelf::new(1.0);
    for (name, options, cause) in [
        ("a.mp4", "-c:a ac3", "ac-3"),
        ("mute.mp4", &format!("{VIDEO} -an"), "no audio track"),
        ("a.mpg", "-c:a mp2", "MPEG video"),
        ("a.ts", "-c:a aac", "transport stream"),
    ] {
        let error = Decoder::open(&ffmpeg(&shelf.at(CLEAN), options, shelf.at(name))).err();
        assert!(error.as_ref().unwrap().to_string().contains(cause), "{name}: {error:?}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no /dev/stdin")]
fn a_file_that_needs_seeking_can_be_piped() {
    let shelf = Shelf::new(1.0);
    for name in ["a.m4a", "a.mka", "a.caf"] {
        let bytes = shelf.read(shelf.convert(name, "-c:a alac"));
        let report = json_lines(&shelf.feed("score --json /dev/stdin", &bytes)).remove(0);
        assert_eq!((report.duration_s, report.incomplete), (1.0, false), "{name}");
    }
}
