"""Random formulas, each in both LaTeX and MathML."""

from typing import NamedTuple

from .wording import Writer

GREEK = {"alpha": "α", "beta": "β", "theta": "θ", "lambda": "λ", "sigma": "σ", "pi": "π", "Delta": "Δ", "mu": "μ"}
OPERATORS = [("+", "+"), ("+", "+"), ("-", "−"), ("-", "−"), (r"\cdot ", "⋅"), (r"\times ", "×"), ("", ""), ("", "")]
RELATIONS = [*[("=", "=")] * 7, (r"\le ", "≤"), (r"\approx ", "≈"), (r"\to ", "→"), (">", "&gt;")]


class Formula(NamedTuple):
    latex: str
    mathml: str


def filled(latex: str, mathml: str, *parts: Formula) -> Formula:
    """Both forms with their parts in the places of the at signs."""
    for part in parts:
        latex = latex.replace("@", part.latex, 1)
        mathml = mathml.replace("@", f"<mrow>{part.mathml}</mrow>", 1)
    return Formula(latex, mathml)


def symbol(writer: Writer) -> Formula:
    name, letter = writer.choice(list(GREEK)), writer.choice("abcfghijkmnpqrstuvwxyzAEFLMNPQRT")
    number = writer.one_of("1", "2", "0", str(writer.randint(3, 500)), f"{writer.random():.2f}")
    latin = Formula(letter, f"<mi>{letter}</mi>")
    greek = Formula(f"\\{name} ", f"<mi>{GREEK[name]}</mi>")
    return writer.one_of(latin, latin, latin, greek, Formula(number, f"<mn>{number}</mn>"))


def term(writer: Writer, depth: int, in_words: bool) -> Formula:
    if depth == 0 or writer.happens(0.4):
        if in_words:
            text = writer.one_of(writer.words(1, 3), writer.label(1, 2), f"{writer.randint(2, 900)} {writer.word()}")
            return Formula(rf"\text{{{text}}}", f"<mtext>{text}</mtext>")
        lowered = filled("{@}_{@}", "<msub>@@</msub>", symbol(writer), symbol(writer))
        raised = filled("{@}^{@}", "<msup>@@</msup>", symbol(writer), symbol(writer))
        return writer.one_of(symbol(writer), symbol(writer), lowered, lowered, raised)
    one, other = (expression(writer, depth - 1, in_words) for _ in range(2))
    fraction = filled(r"\frac{@}{@}", "<mfrac>@@</mfrac>", one, other)
    bracketed = filled(r"\left(@\right)", "<mo>(</mo>@<mo>)</mo>", one)
    if in_words:
        return writer.one_of(fraction, fraction, bracketed)
    sum_form = "<munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>N</mi></munderover>@"
    matrix_form = "<mo>[</mo><mtable><mtr><mtd>@</mtd><mtd>@</mtd></mtr><mtr><mtd>@</mtd><mtd>@</mtd></mtr></mtable>"
    entries = [term(writer, 0, False) for _ in range(4)]
    return writer.one_of(
        *[fraction] * 4,
        *[bracketed, filled("@(@)", "@<mo>(</mo>@<mo>)</mo>", symbol(writer), one)] * 2,
        filled(r"\sum_{i=1}^{N}@", sum_form, one),
        filled(r"\int_0^{\infty}@\,dx", "<msubsup><mo>∫</mo><mn>0</mn><mi>∞</mi></msubsup>@<mi>dx</mi>", one),
        filled(r"\sqrt{@}", "<msqrt>@</msqrt>", one),
        filled(r"\log @", "<mi>log</mi>@", one),
        filled(r"\begin{bmatrix}@&@\\@&@\end{bmatrix}", matrix_form + "<mo>]</mo>", *entries),
    )


def joined(one: Formula, sign: tuple[str, str], other: Formula) -> Formula:
    latex, character = sign
    return Formula(one.latex + latex + other.latex, f"{one.mathml}<mo>{character}</mo>{other.mathml}")


def expression(writer: Writer, depth: int, in_words: bool = False) -> Formula:
    whole = term(writer, depth, in_words)
    for _ in range(writer.one_of(0, 0, 1, 1, 2) if depth else writer.one_of(0, 0, 1)):
        whole = joined(whole, writer.choice(OPERATORS[:6] if in_words else OPERATORS), term(writer, depth, in_words))
    return whole


def equation(writer: Writer, width: float) -> Formula:
    """One that is likely to fit a column of `width` ems."""
    in_words = writer.happens(0.25)
    while True:
        left = term(writer, writer.one_of(0, 0, 1), in_words)
        whole = joined(left, writer.choice(RELATIONS), expression(writer, writer.one_of(0, 1, 1, 1, 2), in_words))
        if len(whole.latex) < (2.6 if in_words else 3.6) * width:
            return whole
