import random
import string

import pytest

from sail_pdf.reading.noise import is_noise
from support import PROSE


@pytest.mark.parametrize(
    "sound",
    [
        "Die Geschwindigkeitsbeschränkung gilt nicht für Rettungsschiffe, sprach der Hafenmeister schließlich streng.",
        "Przystań jest zamknięta w święta, a wszystkie statki muszą czekać przed wschodnim falochronem do zmierzchu.",
        "Satamatoimisto on auki aamuisin, ja kaikki alukset odottavat vuoroaan aallonmurtajan ulkopuolella iltaan.",
        "Контора порта открыта каждое утро, и все суда ждут своей очереди.",
        "港の事務所は毎朝九時に開きます。",
        "1 Fares . . . . . . . . . . . . . . . . . . 3\n2 Tides ................................ 9",
        "$1,200.50 (3.5%) 12/03/2024 -$98.00",
        "7",
        "\n".join(f"Stop {number} {number},250.50" for number in range(30)),
        "港口办公室每天早上九点开门，所有船只都在防波堤外排队等候，直到黄昏。",
        "港務局每天早上九點開門，所有船隻都在防波堤外排隊等候，直到黃昏為止。",
        "Λιμάνι, порт, נמל, ميناء, बंदरगाह, ท่าเรือ: the harbour",
        "┌──────┬──────┐\n│ Fare │ 3.20 │\n└──────┴──────┘",
    ],
)
def test_sound_text_is_no_noise(sound):
    assert not is_noise(sound)


def test_shuffled_alphabets_are_mostly_noise():
    shuffle, letters = random.Random(1).sample, string.ascii_lowercase
    maps = [str.maketrans(letters, "".join(shuffle(letters, 26))) for _ in range(200)]
    assert sum(is_noise((PROSE * 2).translate(shuffled)) for shuffled in maps) > 130


@pytest.mark.parametrize("block", [range(0x400, 0x1000), range(0x4E00, 0x9FFF)])
def test_glyphs_mapped_at_random_are_noise(block):
    signs = sorted(set(PROSE) - {"\n", " "})
    maps = [
        dict(zip(map(ord, signs), random.Random(seed).sample(block, len(signs)), strict=True)) for seed in range(50)
    ]
    assert sum(is_noise(PROSE.translate(mapping)) for mapping in maps) >= 45
