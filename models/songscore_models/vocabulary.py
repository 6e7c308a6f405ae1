"""What the built-in pack rates and finds, in the words that users see."""

from typing import NamedTuple


class Dimension(NamedTuple):
    name: str
    label: str
    meaning: str
    needs_voice: bool = False


DIMENSIONS = (
    Dimension("overall", "Overall", "how enjoyable it sounds"),
    Dimension("singing", "Singing", "how enjoyable the voice is alone", needs_voice=True),
    Dimension("arrangement", "Arrangement", "how full and layered, not how good"),
    Dimension("audio_quality", "Audio quality", "how clean and well produced"),
)
OVERALL, SINGING, ARRANGEMENT, AUDIO_QUALITY = range(len(DIMENSIONS))

FAULTS = {
    "muddy": "Muddy: try a cut near 300 Hz.",
    "harsh": "Harsh: try a cut near 3 kHz.",
    "boomy": "Boomy: try a cut below 120 Hz.",
    "too_bright": "Too bright: try a cut above 8 kHz.",
    "thin": "Thin: there is little below 300 Hz. Check for a high-pass filter.",
    "dull": "Dull: there is little above 5 kHz. Check for a low-pass filter.",
    "clipping": "Clipping: lower the level into the stage that overloads.",
    "over_compression": "Over-compressed: ease off the compressor or limiter.",
    "hiss": "Hiss: look for a noisy track or plugin.",
    "hum": "Mains hum: try notches at 50 or 60 Hz and their multiples.",
    "out_of_phase": "Out of phase: the mix cancels in mono. Check polarity and wideners.",
    "lopsided": "Lopsided: one side is much louder. Check the pans.",
    "vocal_buried": "The vocal is buried: try raising it.",
    "vocal_too_loud": "The vocal is too loud for the backing: try lowering it.",
}
# These differ from a tonal balance that was meant by degree alone.
BOOSTS = ("muddy", "harsh", "boomy", "too_bright")
OF_THE_BALANCE = ("vocal_buried", "vocal_too_loud")
