//! The map of the sections, and the user's edits to it.

use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use songscore_engine::Section;
use songscore_tests::form::{Form, start_s};

use crate::desk::Desk;

fn sections(desk: &mut Desk) -> Vec<Section> {
    desk.export("Export report").0.sections
}

fn starts(desk: &mut Desk) -> Vec<f64> {
    sections(desk).iter().map(|section| section.start_s).collect()
}

#[test]
fn edges_fall_on_bars_and_stay_and_the_users_edits_outlast_a_pass_and_a_save() {
    let (mut desk, song) = (Desk::new(), Form::default().mix());
    desk.play_part(&song, 0.0, 55.0);
    let early = starts(&mut desk);
    desk.play_part(&song, 55.0, 100.0);
    let found = starts(&mut desk);
    assert!(early.len() > 1 && found.len() > early.len(), "{early:?} {found:?}");
    assert!(found.starts_with(&early), "{early:?} {found:?}");
    assert!(found.iter().all(|at_s| (at_s / 2.0 - (at_s / 2.0).round()).abs() < 1e-6));

    let chorus = sections(&mut desk).into_iter().find(|it| it.span().contains(&(start_s(2) + 8.0)));
    let chorus = chorus.unwrap();
    let block = format!("Section {},", chorus.name);
    let width = desk.editor.get_by_label_contains(&block).rect().width();
    let from = desk.editor.get_by_label(&format!("Start of {}", chorus.name)).rect().center();
    let to = from + vec2(width * 4.2 / (chorus.end_s - chorus.start_s) as f32, 0.0);
    desk.editor.hover_at(from);
    desk.editor.drag_at(from);
    desk.editor.run_steps(2);
    desk.editor.hover_at(to);
    desk.editor.run_steps(2);
    desk.editor.drop_at(to);
    desk.editor.run_steps(2);
    let dragged = starts(&mut desk);
    assert!(dragged.contains(&(chorus.start_s + 4.0)) && !dragged.contains(&chorus.start_s));
    desk.click("Undo");
    assert_eq!(starts(&mut desk), found);

    desk.editor.get_by_label_contains(&block).click();
    desk.assert_shows("Loudness");
    desk.click("Split");
    assert_eq!(starts(&mut desk).len(), found.len() + 1);
    desk.click("Undo");
    desk.click("Join next");
    desk.enter("Big <one>");
    desk.editor.key_press(Key::Enter);
    desk.editor.run_steps(2);
    desk.assert_shows("Section Big <one>,");

    desk.play_part(&song.filtered("lowpass=f=3000"), 20.0, 70.0);
    let mut desk = desk.reopened(None);
    let own = sections(&mut desk).into_iter().find(|it| it.name == "Big <one>").unwrap();
    assert!(own.start_s == chorus.start_s && own.end_s > chorus.end_s + 5.0);

    desk.bounce(&song.cut(0.0..70.0));
    let saved = songscore_tests::unpack_project(&desk.shared.store.save()["memory"]);
    let bounced = saved["snapshots"][0]["report"]["sections"].as_array().unwrap();
    assert!(bounced.iter().any(|it| it["name"] == "Big <one>" && it["start_s"] == own.start_s));
}

#[test]
fn a_section_that_is_named_while_it_grows_still_ends_and_letters_outlast_a_save() {
    let (mut desk, song) = (Desk::new(), Form::default().mix());
    desk.play_part(&song, 0.0, 10.0);
    desk.wait_for("Section ");
    desk.editor.get_by_label_contains("Section ").click();
    desk.assert_shows("Figures of ");
    desk.enter("Count-in");
    desk.editor.key_press(Key::Enter);
    desk.editor.run_steps(2);
    desk.play_part(&song, 0.0, 80.0);

    let heard = sections(&mut desk);
    assert!(heard[0].name == "Count-in" && heard[0].end_s < start_s(2) + 3.0, "{heard:?}");
    let label = |section: usize| {
        &heard.iter().find(|it| it.span().contains(&(start_s(section) + 8.0))).unwrap().label
    };
    assert!(label(2) == label(4) && label(2) != label(3), "{heard:?}");
    assert_eq!(sections(&mut desk.reopened(None)), heard);
}
