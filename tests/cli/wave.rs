//! WAV files as programs really write them.

use std::fs::File;
use std::io::{Seek, Write};

use songscore_engine::Status;
use songscore_tests::{Audio, assert_same_scores, json_lines};

use crate::shelf::{CLEAN, Shelf};

const UNKNOWN: u32 = u32::MAX;

pub fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

fn format(tag: u16, channels: u16, rate: u32, bits: u16, extension: &[u8]) -> Vec<u8> {
    let frame = channels * bits.div_ceil(8);
    let [first, last] =
        [[tag, channels], [frame, bits]].map(|pair| pair.map(u16::to_le_bytes).concat());
    let rates = [rate, rate * u32::from(frame)].map(u32::to_le_bytes).concat();
    chunk(b"fmt ", &[&first, &rates, &last, extension].concat())
}

fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE", &chunks.concat()[..]].concat())
}

/// With another size in the chunk header that it starts with.
fn sized(mut chunk: Vec<u8>, size: u32) -> Vec<u8> {
    chunk[4..8].copy_from_slice(&size.to_le_bytes());
    chunk
}

/// Up to where its audio of `size` bytes begins.
fn rf64(format: &[u8], size: u64) -> Vec<u8> {
    let sizes = chunk(b"ds64", &[0, size, 0].map(u64::to_le_bytes).concat());
    [b"RF64", &riff(&[&sizes, format, &sized(chunk(b"data", &[]), UNKNOWN)])[4..]].concat()
}

/// The clean file's rate, and its format and data chunks as plain floats.
fn parts(shelf: &Shelf) -> (u32, Vec<u8>, Vec<u8>) {
    let Audio { frames, rate } = Audio::read(&shelf.at(CLEAN));
    let samples: Vec<_> = frames.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
    (rate, format(3, 2, rate, 32, &[]), chunk(b"data", &samples))
}

#[test]
fn every_depth_and_container_scores_as_the_clean_file_does() {
    let shelf = Shelf::new(4.0);
    let files = [
        ("24.wav", "-c:a pcm_s24le"),
        ("32.wav", "-c:a pcm_s32le"),
        ("64.wav", "-c:a pcm_f64le"),
        ("broadcast.wav", "-c:a pcm_s24le -write_bext 1"),
        ("rf64.wav", "-c:a pcm_s24le -rf64 always"),
        ("wave64.w64", "-c:a pcm_f32le"),
    ];
    let mut names = files.map(|(name, options)| shelf.convert(name, options)).to_vec();
    names.push(shelf.write("bw64.wav", [b"BW64", &shelf.read("rf64.wav")[4..]].concat()));

    let rate = Audio::demo().rate;
    let twenty = chunk(b"data", &shelf.read(shelf.convert("raw", "-f s24le")));
    let pcm = b"\x16\0\x14\0\x03\0\0\0\x01\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    names.push(shelf.write("20.wav", riff(&[&format(1, 2, rate, 20, &[]), &twenty])));
    names.push(shelf.write("20-in-24.wav", riff(&[&format(0xfffe, 2, rate, 24, pcm), &twenty])));
    shelf.assert_as_clean(&names);
}

#[test]
fn a_song_at_the_end_of_over_four_gigabytes_is_heard() {
    let shelf = Shelf::new(4.0);
    let (_, plain, data) = parts(&shelf);
    let (silence, song) = (1 << 32, &data[8..]);
    let mut file = File::create(shelf.at("large.wav")).unwrap();
    file.write_all(&rf64(&plain, silence + song.len() as u64)).unwrap();
    file.seek_relative(silence as i64).unwrap();
    file.write_all(&[song, &chunk(b"iXML", &[0x3f; 4000])].concat()).unwrap();
    let reports = shelf.score(&["large.wav", CLEAN]);
    assert_same_scores(&reports[0], &reports[1]);
}

#[test]
fn shallow_depths_score_as_their_samples_do_in_floats() {
    let shelf = Shelf::new(4.0);
    for codec in ["pcm_u8", "pcm_s16le"] {
        let file = shelf.at(shelf.convert(&format!("{codec}.wav"), &format!("-c:a {codec}")));
        songscore_tests::ffmpeg(&file, "-y -c:a pcm_f32le", shelf.at("floats.wav"));
        let reports = shelf.score(&[file.to_str().unwrap(), "floats.wav"]);
        assert_same_scores(&reports[0], &reports[1]);
    }
}

#[test]
fn odd_headers_and_chunks_change_nothing() {
    let shelf = Shelf::new(4.0);
    let (rate, plain, data) = parts(&shelf);
    let (odd, list) = (chunk(b"iXML", b"odd"), chunk(b"LIST", b"INFOINAM\xff\xff\0\0flawed"));
    let files = [
        ("pro-tools.wav", riff(&[&format(3, 2, rate, 32, &[0; 24]), &data])),
        ("long-format.wav", riff(&[&format(3, 2, rate, 32, &[2, 0, 0, 0]), &data])),
        ("chunks.wav", riff(&[&odd, &plain, &list, &data, &chunk(b"id3 ", &[0x3f; 90_001])])),
        ("unpadded.wav", riff(&[&plain, &odd[..11], &data])),
        ("small-riff.wav", sized(riff(&[&plain, &data]), data.len() as u32)),
        ("no-riff-size.wav", sized(riff(&[&plain, &data]), 0)),
        ("never-closed.wav", sized(riff(&[&plain, &sized(data.clone(), 0)]), 36)),
    ];
    shelf.assert_as_clean(&files.map(|(name, bytes)| shelf.write(name, bytes)));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no /dev/stdin and no FIFOs")]
fn a_pipe_with_unknown_sizes_scores_as_the_file_does() {
    let shelf = Shelf::new(4.0);
    let (_, plain, data) = parts(&shelf);
    // As ffmpeg, SoX and some recorders write it.
    let piped = [UNKNOWN, 0x7fff_f000, 0]
        .map(|size| sized(riff(&[&plain, &sized(data.clone(), size)]), size));
    let [sox, zero] = ["sox", "zero"].map(|name| shelf.fifo(name));
    let mut child = shelf.start("score --json clean.wav /dev/stdin sox zero");
    child.stdin.take().unwrap().write_all(&piped[0]).unwrap();
    shelf.write(sox, &piped[1]);
    shelf.write(zero, &piped[2]);

    let reports = json_lines(&child.wait_with_output().unwrap());
    assert_eq!(reports.len(), 4);
    for report in &reports[1..] {
        assert_same_scores(report, &reports[0]);
        assert_eq!((report.duration_s, report.warnings.len()), (4.0, 0));
    }
}

#[test]
fn floats_over_full_scale_are_fine_and_a_stray_nan_is_reported() {
    let shelf = Shelf::new(4.0);
    let mut song = Audio::read(&shelf.at(CLEAN));
    song.gained(30.0).write(shelf.at("hot.wav"));
    shelf.assert_as_clean(&["hot.wav"]);

    // Where the song is near zero anyway, so that nothing is left of them, not even a click.
    let quiet = song.frames.iter_mut().skip(50_000).filter(|frame| frame[0].abs() < 1e-4);
    quiet.zip([f32::NAN, f32::INFINITY]).for_each(|(frame, stray)| frame[0] = stray);
    song.write(shelf.at("nan.wav"));
    let reports = shelf.score(&["nan.wav", CLEAN]);
    assert_same_scores(&reports[0], &reports[1]);
    assert_eq!(reports[0].warnings, ["NaN or infinity was heard as silence. Samples affected: 2."]);
}

#[test]
fn a_file_beyond_a_limit_is_refused_from_its_header() {
    let shelf = Shelf::new(0.0);
    let wave =
        |channels, rate| riff(&[&format(1, channels, rate, 16, &[]), &chunk(b"data", &[1; 9600])]);
    let size = |hours: u64| hours * 3600 * 192_000 * 4;
    let hours =
        |hours| [rf64(&format(1, 2, 192_000, 16, &[]), size(hours)), vec![1; 9600]].concat();
    let files = [
        (wave(25, 48_000), "25 channels, and only 1 to 24"),
        (wave(2, 768_000), "768000 Hz, and only 8000 to 384000 Hz"),
        (wave(2, 4_000), "4000 Hz"),
        (hours(13), "over 12 hours"),
    ];
    for (bytes, cause) in files {
        let error = shelf.score(&[shelf.write("over.wav", bytes)]).remove(0).error.unwrap();
        assert!(error.contains(cause), "{error}");
    }
    let within = [shelf.write("a.wav", wave(24, 384_000)), shelf.write("b.wav", hours(12))];
    assert!(shelf.score(&within).iter().all(|report| report.status != Status::Error));

    // Silence that states no length, and takes no room on the disk.
    let endless = riff(&[&format(3, 1, 8_000, 32, &[]), &sized(chunk(b"data", &[]), UNKNOWN)]);
    let file = File::options().append(true).open(shelf.at(shelf.write("endless.wav", endless)));
    file.unwrap().set_len(13 * 3600 * 8_000 * 4).unwrap();
    assert!(shelf.score(&["endless.wav"])[0].error.as_ref().unwrap().contains("over 12 hours"));
}

#[test]
fn audio_past_a_stale_size_is_heard() {
    let shelf = Shelf::new(4.0);
    let (_, plain, data) = parts(&shelf);
    let stale = sized(riff(&[&plain, &sized(data.clone(), 800_000)]), 800_036);
    let tagged = [riff(&[&plain, &data]), b"ID3\x03".to_vec(), vec![0x3f; 90_000]].concat();
    shelf.assert_as_clean(&[shelf.write("stale.wav", stale), shelf.write("tagged.wav", tagged)]);
}

#[test]
fn channels_that_the_mask_leaves_out_are_left_and_right_in_turn() {
    let shelf = Shelf::new(0.5);
    let song = Audio::read(&shelf.at(CLEAN));
    // 7.1.6, as Nuendo writes it, with the song in the two channels past the mask of 7.1.4.
    let floats = b"\x16\0\x20\0\x3f\xd6\x02\0\x03\0\0\0\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71";
    let samples = song.frames.iter().flat_map(|frame| [0.0; 12].into_iter().chain(*frame));
    let data = chunk(b"data", &samples.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let file = shelf.write("14.wav", riff(&[&format(0xfffe, 14, song.rate, 32, floats), &data]));
    assert_eq!(Audio::read(&shelf.at(file)).frames, song.frames);
}
