"""What the look of some words says about their role."""

import re

BULLETS = "•◦▪▫■□█◼◾♦●○◆◇❖➢➤►▶▸‣⁃·∙✓✔→➔⇨*–—-"
PLAIN_BULLETS = frozenset(BULLETS) - set("*–—-")  # a star or a dash may begin any line
ENUMERATOR = r"\(?(?:\d{1,3}|[a-z]|[ivx]{1,5}|[A-Z])\)|(?:\d{1,3}|[a-z]|[ivx]{1,5})\.|\[\d{1,3}\]"
MARKER = re.compile(rf"(?:[☐☒☑o{BULLETS}]|{ENUMERATOR})(?=\s|$)")
SECTION_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]{1,5}\.|[A-Z]\.)(?:\s+|$)")
CAPTION = re.compile(
    r"(?:table|tab\.|tabelle|tableau|tabla|tabel|tabella|cuadro|figure|fig\.|figura|abbildung|abb\.|exhibit|chart"
    r"|graph|listing|plate|таблица|рис\.|рисунок|表|图|図)\s*(?:[A-Z]{0,3}[-.–]?\d[\d.\-–]*[a-z]?|[IVX]+\b|[A-Z]\b)",
    re.IGNORECASE,
)
NOTE = re.compile(r"(?:sources?|notes?|quelle|fuente)\s*:", re.IGNORECASE)
CURRENCIES = "$€£¥₹"
# An amount, a share, a date in figures, or a sign that stands in for one.
FIGURE = re.compile(
    rf"[-−–+±<>≤≥~({CURRENCIES}\[ ]*\.?\d[-−–+±\d.,:/%()\]*†‡'’⁰¹²³⁴-⁹ {CURRENCIES}]*[a-zKMBᵃ-ᶻ]?"
    r"|[-−–—†‡#*.…]{1,3}|[nN][/.]?[aA]\.?"
)
YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\D?")
FOLIO_NUMBER = r"(?:(?:[A-Z]{1,3}|\d{1,2}) ?[-–] ?)?(?:\d{1,4}|[ivx]{1,6})"
PAGE_WORD, OUT_OF = r"(?:[Pp]age|PAGE|Seite|[Pp]ágina|[Pp]\.) ?", r" ?(?:of|/|von|de|sur) ?\d+"
FOLIO = re.compile(rf"[-–—\[(|•✶* ]*(?:{PAGE_WORD})?{FOLIO_NUMBER}(?:{OUT_OF})?[-–—\])|•✶*. ]*")
CURRENCY = rf"(?:[A-Z]{{3}}|[A-Z]{{0,3}}[{CURRENCIES}]) ?"
SCALE = r"(?i:thousands?|millions?|billions?|milliers|millones|tausend|millionen|mio\b|['’]000s?)"
AFTER_SCALE = r"[,;)]|\W*$| (?i:except|(?:of )?(?:U\.?S\b|dollars|euros?|pounds))"
# It tells in what a table's figures are counted: "$ in millions", "(In thousands, except per share data)".
SCALE_NOTE = re.compile(
    rf"\(?(?:(?:[\w{CURRENCIES}.,]+ ){{0,4}}(?i:in|en) (?:{CURRENCY})?|{CURRENCY})?{SCALE}(?:{AFTER_SCALE})"
)


def is_figure(text: str) -> bool:
    return len(text) < 30 and bool(FIGURE.fullmatch(text))


def is_caption(text: str) -> bool:
    """Whether a text begins with a label such as "Table 2". A sentence may too, but goes on in small letters."""
    label = CAPTION.match(text)
    return label is not None and not text[0].islower() and not text[label.end() :].lstrip(" ,")[:1].islower()


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'’”»)]⁰¹²³⁴⁵⁶⁷⁸⁹").endswith((".", "!", "?", ":", "。", "！", "？"))


def title_key(text: str) -> str:
    """A key that is the same for a heading and for its bookmark, which may lack its number."""
    number = SECTION_NUMBER.match(text)
    return "".join(filter(str.isalpha, text[number.end() :] if number else text)).casefold()


def depth_of(text: str) -> int:
    """The depth of the section number with which a text begins: 2 for 3.1, and 0 if it has none."""
    number = SECTION_NUMBER.match(text)
    return len(number[1].rstrip(".").split(".")) if number else 0


def is_in_capitals(text: str) -> bool:
    return text.isupper() and sum(map(str.isalpha, text)) > 3
