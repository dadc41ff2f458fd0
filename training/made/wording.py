"""Nonsense in the shape of real writing. The model reads no vocabulary, so only lengths, case and signs matter."""

from collections.abc import Callable
from random import Random
from typing import TypeVar

Choice = TypeVar("Choice")

SMALL_WORDS = ["the", "the", "the", "of", "of", "and", "and", "to", "in", "a", "for", "with", "is", "that", "by", "on"]
ONSETS = ["", "", *"bcdfghlmnpprrsstttvw", "pr", "st", "th", "ch", "gr", "pl", "qu"]
VOWELS = [*"aaeeeiioou", "ea", "ou", "y"]
CODAS = ["", "", "", "", *"nnrsstldm", "ng", "nt"]
HAN = (
    "的一是在不了有和人这中大为上个国我以要他时来用们生到作地于出就分对成会可主发年动同工也能下过子说产种面而方后多定行"
)
MONTHS = ["January", "March", "April", "June", "September", "October", "December"]
DIVISIONS = ["Chapter", "Part", "Activity", "Step", "Article", "Item", "Appendix", "Example"]
BULLETS = "•••••••◦▪■●○–-*➢✓"
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "IX", "XII"]
NUMBER_FORMS = [
    *[("{:,.0f}", 9e4), ("{:,.0f}", 9e6), ("{:.0f}", 99), ("{:.0f}", 9), ("{:.0f}", 900), ("{:.1f}", 99)],
    *[("{:,.2f}", 5e3), ("{:.3f}", 1), ("{:.2f}", 99), ("{:.0f}%", 99), ("{:.1f}%", 99), ("${:,.0f}", 9e3)],
    *[("({:,.0f})", 9e3), ("-{:.2f}", 9), ("{:.0f} ml", 50), ("{0:.1f} ± 0.{0:.0f}", 80), ("{:,.2f} €", 900)],
    *[("{0:.0f} ({0:.1f})", 90), ("{0:.0f}-1{0:.0f}", 90), ("{:.2f}**", 3)],
]


class Writer(Random):
    """A source of chance that also writes."""

    is_chinese = False

    def happens(self, share: float) -> bool:
        return self.random() < share

    def one_of(self, *choices: Choice) -> Choice:
        return self.choice(choices)

    def word(self) -> str:
        if self.is_chinese:
            return "".join(self.choices(HAN, k=2))
        syllables = range(self.one_of(1, 1, 2, 2, 2, 3, 3, 4))
        return "".join(self.choice(ONSETS) + self.choice(VOWELS) + self.choice(CODAS) for _ in syllables)

    def words(self, least: int, most: int) -> str:
        count = self.randint(least, most)
        if self.is_chinese:
            return "".join(self.word() for _ in range(count))
        return " ".join(
            self.choice(SMALL_WORDS) if 0 < place < count - 1 and self.happens(0.42) else self.word()
            for place in range(count)
        )

    def label(self, least: int = 1, most: int = 3) -> str:
        return self.words(least, most).capitalize()

    def name(self, least: int = 2, most: int = 3) -> str:
        return " ".join(word if word in SMALL_WORDS else word.title() for word in self.words(least, most).split())

    def title(self) -> str:
        text = self.one_of(self.label, self.name)(*self.one_of((1, 1), (1, 3), (2, 4), (2, 6), (3, 8), (6, 14)))
        if self.happens(0.08):
            text = f"{self.name(1, 2)}: {text}"
        return text + self.one_of(*[""] * 22, ":", ":", "?", ".", f" {self.year()}", f" ({self.word()})")

    def section_number(self, depth: int) -> str:
        if self.happens(0.25):
            named = f"{self.choice(DIVISIONS)} {self.randint(1, 12)}"
            return self.one_of(
                f"{self.choice(ROMAN)}.", f"{self.choice('ABCDE')}.", f"{named}.", f"{named}:", "A.2", "(2)", "b."
            )
        return ".".join(str(self.randint(1, 9)) for _ in range(depth)) + self.one_of("", "", ".")

    def year(self) -> int:
        return self.randint(1985, 2025)

    def date(self) -> str:
        day, month, year = self.randint(1, 28), self.choice(MONTHS), self.year()
        return self.one_of(f"{month} {day}, {year}", f"{day} {month} {year}", f"{day:02}/03/{year}", f"{year}-05-{day}")

    def numbers(self) -> Callable[[], str]:
        """A maker of one column's values."""
        form, highest = self.choice(NUMBER_FORMS)
        return lambda: form.format(self.uniform(0, highest))

    def code(self) -> str:
        return f"{self.choice('ABKMX')}{self.one_of('', '-', 'R')}{self.randint(1, 10 ** self.randint(1, 6))}"

    def address(self) -> str:
        return f"https://www.{self.word()}.example/{self.word()}/{self.word()}-{self.randint(1, 999)}"

    def sentence(self) -> str:
        if self.is_chinese:
            return "，".join(self.words(3, 9) for _ in range(self.randint(1, 3))) + "。"
        text = self.label(2, 9)
        for _ in range(self.randint(0, 3)):
            aside = self.one_of(
                *[",", ",", "", "", "", ";", f" {self.name()}", f" {self.numbers()()}", f" in {self.year()},"],
                *[f" ({self.name(1, 1)}, {self.year()})", f" [{self.randint(1, 40)}]", f" {self.word().upper()[:4]}"],
            )
            text += f"{aside} {self.words(2, 8)}"
        if self.happens(0.03):
            text = f"{self.one_of('Table', 'Figure')} {self.randint(1, 9)} {text.lower()}"
        return text + self.one_of(*"..........?")

    def prose(self, most: int = 7) -> str:
        return " ".join(self.sentence() for _ in range(self.randint(1, most)))

    def reference(self) -> str:
        authors = ", ".join(f"{self.name(1, 1)}, {self.choice('ABJKMS')}." for _ in range(self.randint(1, 4)))
        pages = f"{self.randint(1, 60)}({self.randint(1, 9)}), {self.randint(1, 99)}-{self.randint(100, 400)}"
        return f"{authors} ({self.year()}). {self.label(4, 12)}. {self.name(2, 5)}, {pages}."

    def caption(self, subject: str) -> tuple[str, str]:
        """The label, such as "Table 2:", and the text after it."""
        others = {"Table": ["TABLE", "Exhibit", "Tabelle"], "Figure": ["Fig.", "FIGURE", "Chart", "Diagram"]}[subject]
        number = self.one_of(str(self.randint(1, 20)), f"{self.randint(1, 9)}.{self.randint(1, 9)}")
        label = f"{self.choice([subject] * 8 + others)} {number}{self.one_of('.', ':', '', '.', ':', ' -')}"
        return label, self.one_of(self.title(), self.label(4, 14), self.prose(1), self.prose(3))

    def note(self) -> str:
        source = self.one_of(self.name(2, 7), self.reference(), f"{self.name()}, {self.year()}", self.address())
        return self.one_of(f"Source: {source}", f"Source: {source}", f"Note: {self.prose(2)}", f"* {self.prose(1)}")

    def markers(self) -> Callable[[int], str]:
        """A maker of one list's bullets or numbers."""
        bullet, first = self.choice(BULLETS), self.one_of(1, 1, 1, self.randint(2, 30))
        form = self.one_of("{}.", "{}.", "{})", "({})")
        return self.one_of(
            *[lambda place: bullet] * 4,
            *[lambda place: form.format(first + place)] * 3,
            lambda place: form.format("abcdefghijklmnop"[place % 16]),
            lambda place: form.format(ROMAN[place % len(ROMAN)].lower()),
        )

    def running_head(self) -> str:
        text = self.one_of(self.name(1, 3), self.name(3, 8), self.label(3, 9), f"Chapter 3. {self.name()}", self.date())
        return text.upper() if self.happens(0.3) else text

    def page_number(self) -> str:
        number = self.randint(1, self.one_of(9, 60, 400))
        return self.one_of(*[str(number)] * 8, f"Page {number}", f"Page {number} of 412", f"- {number} -", "xiv", "A-3")

    def program(self) -> list[str]:
        lines, depth = [], 0
        for _ in range(self.randint(2, 14)):
            one, other, third = (self.word() for _ in range(3))
            opening = self.one_of(f"def {one}({other}):", f"for {one} in {other}:", f"if ({one} > 0) {{", f"<{one}>")
            plain = self.one_of(
                *[f"{one} = {other}({third}, 2)", f"return {one}.{other}[0];", f"# {self.words(2, 6)}", "}"],
                *[f"$ {one} --{other} {third}.txt", f'"{one}": "{other}",', f"import {one}", f"{one}_{other}()"],
            )
            opens = self.happens(0.25)
            lines.append("    " * depth + (opening if opens else plain))
            depth = min(3, depth + 1) if opens else max(0, depth - self.happens(0.3))
        return lines
