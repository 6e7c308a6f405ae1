"""Downloads the training audio. The model card gives each source's terms."""

import logging
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from songscore_models.folders import SOURCES

log = logging.getLogger(__name__)

REPOSITORIES = {
    "everything-is-free": ("ichbinsoftware/everythingisremixed", "6a6fbe3"),
    "mt5": ("squallooo/MT5", "c5f6fc9"),
    "mir-1k": ("andabi/music-source-separation", "ba9aa53"),
    "makam": ("MTG/turkish-makam-acapella-sections-dataset", "d912653"),
    "gtsinger": ("GTSinger/GTSinger.github.io", "8adc547"),
    "singstyle": ("singstyle101/singstyle101.github.io", "1ac3f1a"),
    "popbutfy": ("neuralsvb/neuralsvb.github.io", "2a1870a"),
    "opensinger": ("Multi-Singer/Multi-Singer.github.io", "24f99ec"),
    "emotify": ("sergi-andreu/ProjectMusicInformatics", "474daaa"),
    "ultrastar": ("UltraStar-Deluxe/songs", "c9246c7"),
    "musdb-excerpts": ("anyaccomp/anyaccomp.github.io", "4ad7811"),
}

DEBIAN_PACKAGES = (
    "ardentryst",
    "btanks-data",
    "colobot-common-sounds",
    "drascula-music",
    "extremetuxracer-data",
    "flare-game",
    "freedroidrpg-data",
    "fretsonfire-songs-muldjord",
    "fretsonfire-songs-sectoid",
    "frozen-bubble-data",
    "hedgewars-data",
    "hyperrogue-music",
    "lugaru-data",
    "naev-data",
    "nexuiz-music",
    "openclonk-data",
    "planetblupi-music-ogg",
    "singularity-music",
    "starfighter-data",
    "supertux-data",
    "supertuxkart-data",
    "trackballs-data",
    "ufoai-music",
    "warmux-data",
    "warzone2100-music",
    "wesnoth-1.16-music",
    "widelands-data",
    "xmoto-data",
    "zaz-data",
)

MT5_SONGS = (
    "AdmiralCrumple_KeepsFlowing",
    "Big Stone Culture - Fragile Thoughts",
    "How To Kill A Conversation - HeartOnMyThumb",
    "John McKay - Daisy Daisy",
)


def gather() -> None:
    """Downloads whatever is missing, and mixes each multitrack down to voice and backing."""
    SOURCES.mkdir(parents=True, exist_ok=True)
    for name in (*REPOSITORIES, *DEBIAN_PACKAGES):
        if not (SOURCES / name).exists():
            log.info("downloading %s", name)
            with tempfile.TemporaryDirectory(dir=SOURCES) as scratch:
                download = _clone if name in REPOSITORIES else _unpack_debian
                download(name, Path(scratch)).rename(SOURCES / name)
    for song, tracks in _multitracks():
        voices = [track for track in tracks if re.search("vox", track.name, re.IGNORECASE)]
        _mix_down(voices, song / "voice.wav")
        _mix_down([track for track in tracks if track not in voices], song / "backing.wav")


def _clone(name: str, scratch: Path) -> Path:
    repository, commit = REPOSITORIES[name]
    folder = scratch / name
    subprocess.run(["git", "clone", f"https://github.com/{repository}", folder], check=True)
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=folder, check=True)
    return folder


def _unpack_debian(name: str, scratch: Path) -> Path:
    folder = scratch / name
    subprocess.run(["apt-get", "download", name], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", next(scratch.glob("*.deb")), folder], check=True)
    for archive in list(folder.rglob("*.pk3")):
        zipfile.ZipFile(archive).extractall(folder)
    return folder


def _multitracks() -> Iterator[tuple[Path, list[Path]]]:
    # Song 7, "Francium", is the test song.
    for song in sorted((SOURCES / "everything-is-free" / "src").glob("[1-6].*")):
        yield song, sorted(song.glob("*_Stem_*_mobile.m4a"))
    for name in MT5_SONGS:
        song = SOURCES / "mt5" / "client" / "multitrack" / name
        yield song, sorted(song.glob("*.mp3"))


def _mix_down(tracks: list[Path], output: Path) -> None:
    if output.exists():
        return
    inputs = [argument for track in tracks for argument in ("-i", str(track))]
    stereo = "".join(f"[{i}]aformat=channel_layouts=stereo[s{i}];" for i in range(len(tracks)))
    names = "".join(f"[s{i}]" for i in range(len(tracks)))
    graph = f"{stereo}{names}amix=inputs={len(tracks)}:normalize=0"
    command = ["ffmpeg", "-v", "error", *inputs, "-filter_complex", graph, "-c:a", "pcm_f32le"]
    subprocess.run([*command, output], check=True)
