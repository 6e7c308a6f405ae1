"""The built VST3 on the master bus of an Ardour export."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

LIBRARIES = next(Path("/usr/lib").glob("ardour?"), None)

pytestmark = pytest.mark.skipif(not LIBRARIES and "CI" not in os.environ, reason="no Ardour")


def ardour(home, *command, writes=None):
    """Ardour 7.3's tools often corrupt their heap as they close, with no plugin loaded too. So an
    abort is tried again, with the folder that it `writes` gone, and one that keeps coming fails."""
    environment = os.environ | {"HOME": str(home), "LD_LIBRARY_PATH": str(LIBRARIES)}
    for _ in range(5):
        status = subprocess.run(command, env=environment, timeout=300).returncode
        if status != -signal.SIGABRT or not writes:
            break
        shutil.rmtree(writes, ignore_errors=True)
    assert status == 0, command


def make_project(home, bundle, song, *vocals):
    """A project in `home` that plays `song` through the plugin, and `vocals` to its sidechain."""
    installed = shutil.copytree(bundle, home / ".vst3" / bundle.name)
    ardour(home, LIBRARIES / "ardour-vst3-scanner", "-f", installed)
    folder, info = home / "song", soundfile.info(song)
    script = Path(__file__).with_name("project.lua")
    ardour(
        home, f"{LIBRARIES.name}-lua", script, folder, str(info.samplerate), *vocals, writes=folder
    )

    # Lua cannot import audio, so the files go into the project's XML.
    tree = ElementTree.parse(folder / "song.ardour")
    project = tree.getroot()
    ticks = (
        info.frames * int(project.find("TempoMap").get("superclocks-per-second")) // info.samplerate
    )
    for playlist in project.findall("Playlists/Playlist"):
        is_mix = playlist.get("name").startswith("Mix")
        add_region(project, playlist, *((song, 900) if is_mix else (*vocals, 901)), ticks)
    whole = {"id": "9003", "name": "session", "start": "a0", "end": f"a{ticks}"}
    ElementTree.SubElement(
        project.find("Locations"), "Location", whole, flags="IsSessionRange", locked="0"
    )
    tree.write(folder / "song.ardour", encoding="UTF-8", xml_declaration=True)
    return folder


def add_region(project, playlist, file, first_id, ticks):
    region = {"id": f"{first_id}2", "name": file.stem, "type": "audio", "channels": "2"}
    region |= {"start": "a0", "length": f"a{ticks}@a0"}
    region |= {"fade-in-active": "0", "fade-out-active": "0"}
    for channel in "01":
        number = f"{first_id}{channel}"
        source = {"id": number, "channel": channel, "name": str(file), "origin": str(file)}
        ElementTree.SubElement(project.find("Sources"), "Source", source, type="audio", flags="")
        region |= {f"source-{channel}": number, f"master-source-{channel}": number}
    ElementTree.SubElement(playlist, "Region", region)


def assert_exports_unchanged(home, project, song):
    audio, rate = soundfile.read(song, dtype="float32")
    options = ["-b", "float", "-s", str(rate), "-o", home / "export.wav"]
    ardour(home, f"{LIBRARIES.name}-export", *options, project, "song", writes=home / "reports")
    assert np.array_equal(soundfile.read(home / "export.wav", dtype="float32")[0], audio)


def test_an_export_is_unchanged_and_scores_as_the_file(bundle, song, assert_reported, tmp_path):
    assert_exports_unchanged(tmp_path, make_project(tmp_path, bundle, song), song)
    assert_reported(song)


def test_a_track_sent_to_the_sidechain_is_the_vocal(bundle, song, vocals, reports, tmp_path):
    assert_exports_unchanged(tmp_path, make_project(tmp_path, bundle, song, vocals), song)
    [report] = [json.loads(path.read_text()) for path in reports.glob("*.json")]
    assert report["vocals"]["source"] == "bus", report["vocals"]
    assert report["vocals"]["gain_db"] == pytest.approx(0, abs=0.5)
