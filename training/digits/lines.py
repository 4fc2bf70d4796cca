"""Invents lines of text: random numbers, and words from the lists inside Tesseract's language files."""

import random
import re
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from tercet.models.ocr.networks import ARABIC_LETTERS, DIGITS
from training.digits.typesetting import Fonts, Piece, covers

Line = tuple[list[Piece], str]
"""What to draw, and what to read in it, both from left to right."""

SOURCES = {
    "latin": {"eng": "[A-Za-z]{2,12}", "tur": "[A-Za-zçğıöşüİ]{2,12}"},
    "vietnamese": {"vie": r"\w*[\u1ea0-\u1ef9ơư]\w*"},
    "han": {"chi_tra": "[\u4e00-\u9fff]+"},
    "hangul": {"kor": "[가-힣]+"},
    "cyrillic": {"rus": "[А-я]{2,12}"},
    "arabic": {"ara": "[ء-غف-ي]+", "fas": "[ء-غف-يپچژکگی\u200c]+", "urd": "[ءآؤئاب-غفقلمنوپچژکگیٹڈڑںھہے]+"},
    "devanagari": {"hin": "[\u0901-\u094d]+"},
    "bengali": {"ben": "[\u0981-\u09df]+"},
    "tamil": {"tam": "[\u0b82-\u0bcd]{2,10}"},
    "telugu": {"tel": "[\u0c01-\u0c4d]{2,10}"},
    "thai": {"tha": "[\u0e01-\u0e4c]+"},
}
"""For each script, its packs and the words to take from them."""
TAGS = {"ara": "ar", "fas": "fa", "urd": "ur"}
KANA = [chr(code) for code in (*range(0x3042, 0x3094), *range(0x30A2, 0x30F4))]
NUMBER_FORMS = ("{}",) * 10 + ("-{}", "-{}", "{}-", "+{}", "{}%", "{}%", "%{}", "-{}%", "({})")
_SAME_SHAPE = str.maketrans("۰۱۲۳۷۸۹ى", "٠١٢٣٧٨٩ی")


@cache
def words(tessdata: Path, script: str, pack: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        for command in (
            ["combine_tessdata", "-u", tessdata / f"{pack}.traineddata", "pack."],
            ["dawg2wordlist", "pack.lstm-unicharset", "pack.lstm-word-dawg", "words"],
        ):
            subprocess.run(command, cwd=folder, check=True, capture_output=True)
        found = filter(re.compile(SOURCES[script][pack]).fullmatch, Path(folder, "words").read_text().split())
    return sorted({word.translate(str.maketrans("يكى", "یکی")) if pack == "fas" else word for word in found})


class Writer:
    def __init__(self, fonts: Fonts, tessdata: Path, chance: random.Random) -> None:
        self.fonts, self.tessdata, self.chance = fonts, tessdata, chance

    def for_digits(self) -> Line:
        """A number, some words, or both. Only the numbers are to be read."""
        chance = self.chance
        if chance.random() < 0.55:
            return self._number(chance.choices(list(DIGITS), (2, 4, 4, 3, 1.5, 1.5))[0])
        script = chance.choice([*SOURCES, "latin", "arabic", "cyrillic"])
        parts = [(self._words(script, chance.choice((1, 1, 2))), "")]
        if chance.random() < 0.35:
            native = chance.choice(("arabic", "persian")) if script == "arabic" else script
            parts.append(self._number(native if native in DIGITS and chance.random() < 0.6 else "latin"))
        elif chance.random() < 0.3:
            parts.append((self._words("latin", 1), ""))
        if chance.random() < 0.2:
            parts[-1] = self._bracketed(parts[-1])
        chance.shuffle(parts)
        pieces, text = self._spaced(parts)
        return pieces, text.replace(" ", "")

    def for_arabic(self) -> Line:
        chance = self.chance
        pack, style = chance.choices(
            (("ara", "arabic"), ("fas", "arabic"), ("urd", "arabic"), ("urd", "nastaliq")), (25, 17, 16, 42)
        )[0]
        texts = [self._arabic_word(pack) for _ in range(chance.choice((1, 1, 1, 2, 2, 3)))]
        if not (font := self.fonts.pick(style, "".join(texts), chance)):
            return self.for_arabic()
        parts = [([Piece(text, font, "arabic", TAGS[pack])], _by_shape(text)[::-1]) for text in texts]
        if chance.random() < 0.14:
            digits = chance.choice(("latin", "arabic" if pack == "ara" else "persian"))
            parts.insert(chance.randint(0, len(parts)), self._number(digits))
        elif chance.random() < 0.08:
            sign = chance.choice("%%%-/:،،.")
            mark = Piece(sign, font if covers(font, sign) else self._latin_font())
            joined = [([mark, *parts[0][0]], sign + parts[0][1])] if sign in ":،." else [([mark], sign), parts[0]]
            parts[:1] = joined
        if chance.random() < 0.15:
            count = chance.randint(1, min(2, len(parts)))
            parts[:count] = [self._bracketed(self._spaced(parts[:count]))]
        pieces, text = self._spaced(parts, (0.1, 0.3) if style == "nastaliq" else (0.18, 0.38))
        return pieces, text.translate(_SAME_SHAPE)

    def _arabic_word(self, pack: str) -> str:
        chance, known = self.chance, words(self.tessdata, "arabic", pack)
        word, draw = chance.choice(known), chance.random()
        if draw < 0.2:
            # Halves of two words, so that the network cannot learn the list by heart. A word has one such twin.
            own = random.Random(word)
            word = word[: own.randint(1, 4)].rstrip("ةىںے") + own.choice(known)[-own.randint(1, 4) :]
        elif draw < 0.3:
            word = min(chance.sample(known, 8), key=len)
        elif draw < 0.38 and pack == "fas" and word[-1] not in "اآدذرزژو":
            word += "\u200c" + chance.choice(("ها", "های", "ای", chance.choice(known)))
        return re.sub("(?<=[اآدذرزژو\u200c])\u200c", "", word).strip("\u200c") or chance.choice(ARABIC_LETTERS[:20])

    def _words(self, script: str, count: int) -> list[Piece]:
        chance = self.chance
        pack = chance.choice(list(SOURCES[script]))
        texts = chance.choices(words(self.tessdata, script, pack), k=count)
        if script == "han" and chance.random() < 0.4:
            texts[0] = "".join(chance.choices(KANA, k=chance.randint(2, 5)))
        elif script in ("latin", "cyrillic", "vietnamese") and chance.random() < 0.7:
            texts = [texts[0].capitalize(), *map(str.lower, texts[1:])]
        style = {"vietnamese": "latin", "cyrillic": "latin"}.get(script, script)
        font = self.fonts.pick("nastaliq" if pack == "urd" and chance.random() < 0.6 else style, "".join(texts), chance)
        if font is None:
            return self._words(script, count)
        gap = 0 if script in ("han", "thai") else 0.27
        return [Piece(text, font, script, TAGS.get(pack, "en"), gap) for text in texts]

    def _number(self, digits: str) -> Line:
        chance, script = self.chance, "arabic" if digits == "persian" else digits
        text = (
            chance.choice(NUMBER_FORMS).format(self._figures()).translate(str.maketrans("0123456789", DIGITS[digits]))
        )
        urdu = digits == "persian" and chance.random() < 0.15
        style = "nastaliq" if urdu and chance.random() < 0.6 else script
        font = self.fonts.pick(style, DIGITS[digits], chance) or self._latin_font()
        fallback, tracking = self._latin_font(), chance.uniform(-0.04, 0.06)
        shapes = {",": chance.choice(",٫٫٬٬"), "%": chance.choice("%٪٪")} if script == "arabic" else {}
        shapes["-"] = chance.choice("--−")
        pieces = []
        for character in text:
            shape = shapes.get(character, character)
            own = next((each for each in (font, fallback) if covers(each, shape)), None)
            shape, own = (shape, own) if own else (character, fallback)
            pieces.append(Piece(shape, own, f"{script} digits", "ur" if urdu else "fa", tracking))
        return pieces, text

    def _figures(self) -> str:
        chance = self.chance

        def run(length: int) -> str:
            return "".join(chance.choices("0123456789", (2, 1.2, *[1] * 8), k=length))

        lead = str(chance.randint(1, 9))
        return chance.choice(
            (
                run(1),
                lead + run(chance.randint(1, 3)),
                lead + run(chance.randint(0, 1)) + "0" * chance.randint(1, 3),
                run(chance.randint(1, 2)) + chance.choice(".,") + run(chance.randint(1, 2)),
                run(1) + chance.choice(".,,") + run(1),
                lead + run(chance.randint(0, 2)) + "," + run(3) + chance.choice(("", "", "", ",000", "." + run(1))),
                run(chance.randint(1, 3)) + chance.choice("/:-.,") + run(2),
            )
        )

    def _latin_font(self) -> Path:
        return self.fonts.pick("latin", "0", self.chance) or self._latin_font()

    def _bracketed(self, line: Line) -> Line:
        (first, *rest), text = line
        font = first.font if covers(first.font, "()") and self.chance.random() < 0.6 else self._latin_font()
        return [Piece("(", font), first._replace(gap=0), *rest, Piece(")", font)], f"({text})"

    def _spaced(self, parts: list[Line], gaps: tuple[float, float] = (0.18, 0.38)) -> Line:
        gap = self.chance.uniform(*gaps)
        pieces = [piece for (first, *rest), _ in parts for piece in (first._replace(gap=gap), *rest)]
        return pieces, " ".join(text for _, text in parts)


def _by_shape(word: str) -> str:
    return re.sub("ك(?=[^\u200c])", "ک", re.sub("ي(?=[^\u200cء])", "ی", word))
