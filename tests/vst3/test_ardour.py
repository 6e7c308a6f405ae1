"""The built VST3 on the master bus of an Ardour export."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

LIBRARIES = next(Path("/usr/lib").glob("ardour?"), None)

pytestmark = pytest.mark.skipif(not LIBRARIES and "CI" not in os.environ, reason="no Ardour")


def ardour(home, *command):
    environment = os.environ | {"HOME": str(home), "LD_LIBRARY_PATH": str(LIBRARIES)}
    subprocess.run(command, env=environment, check=True, timeout=300)


def make_project(home, bundle, song):
    """A project in `home` that plays `song` through the plugin."""
    installed = shutil.copytree(bundle, home / ".vst3" / bundle.name)
    ardour(home, LIBRARIES / "ardour-vst3-scanner", "-f", installed)
    folder, info = home / "song", soundfile.info(song)
    script = Path(__file__).with_name("project.lua")
    ardour(home, f"{LIBRARIES.name}-lua", script, folder, str(info.samplerate))

    # Lua cannot import audio, so the song goes into the project's XML.
    tree = ElementTree.parse(folder / "song.ardour")
    project = tree.getroot()
    ticks = (
        info.frames * int(project.find("TempoMap").get("superclocks-per-second")) // info.samplerate
    )
    for channel in "01":
        source = {"id": f"900{channel}", "channel": channel, "name": str(song), "origin": str(song)}
        ElementTree.SubElement(project.find("Sources"), "Source", source, type="audio", flags="")
    region = {"id": "9002", "name": "song", "type": "audio", "channels": "2"}
    region |= {
        "start": "a0",
        "length": f"a{ticks}@a0",
        "fade-in-active": "0",
        "fade-out-active": "0",
    }
    for channel in "01":
        region |= {
            f"source-{channel}": f"900{channel}",
            f"master-source-{channel}": f"900{channel}",
        }
    ElementTree.SubElement(project.find("Playlists/Playlist"), "Region", region)
    whole = {"id": "9003", "name": "session", "start": "a0", "end": f"a{ticks}"}
    ElementTree.SubElement(
        project.find("Locations"), "Location", whole, flags="IsSessionRange", locked="0"
    )
    tree.write(folder / "song.ardour", encoding="UTF-8", xml_declaration=True)
    return folder


def test_an_export_is_unchanged_and_scores_as_the_file(bundle, song, assert_reported, tmp_path):
    project, export = make_project(tmp_path, bundle, song), tmp_path / "export.wav"
    audio, rate = soundfile.read(song, dtype="float32")
    options = ["-b", "float", "-s", str(rate), "-o", export]
    ardour(tmp_path, f"{LIBRARIES.name}-export", *options, project, "song")

    assert np.array_equal(soundfile.read(export, dtype="float32")[0], audio)
    assert_reported(song)
