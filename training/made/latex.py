"""Papers and textbooks, set by pdfLaTeX."""

import re
import subprocess
from pathlib import Path

from .drawings import Drawing, make_drawing
from .formulas import equation, expression, term
from .tables import MadeTable, make_table
from .wording import Writer

FONTS = ["lmodern", "mathptmx", "mathptmx", "mathpazo", "lmodern", "charter"]
# \Lines labels running text and \Boxed a box. No paragraph is broken, so that a region stays in one column.
PREAMBLE = r"""
\usepackage[T1]{fontenc}\usepackage{amsmath,booktabs,tikz,fancyhdr,graphicx}
\newcount\regions\newbox\held
\def\target#1{/Subtype/Link/Border[0 0 0]/A<</S/URI/URI(https://region.invalid/#1/\the\regions)>>}
\def\Lines#1#2{\global\advance\regions1\leavevmode\pdfstartlink user{\target{#1}}#2\pdfendlink}
\def\Boxed#1#2{\global\advance\regions1\setbox\held\hbox{#2}%
  \ifdim\wd\held>\linewidth\setbox\held\hbox{\resizebox{\linewidth}{!}{\box\held}}\fi
  \hbox{\pdfannot width\wd\held height\ht\held depth\dp\held{\target{#1}}\box\held}}
\interlinepenalty=10000 \interfootnotelinepenalty=10000 \raggedbottom\sloppy\pagestyle{fancy}
\makeatletter\def\@makefntext#1{\noindent\hskip1em\Lines{footnote}{\@makefnmark#1}}\makeatother
"""
BULLET = r"\textbullet{}"
SIGNS = {"±": r"$\pm$", "€": r"\texteuro{}", "•": BULLET, "—": "---", "\n": " ", "[": "{[}", "*": "{*}"}


def escaped(text: str) -> str:
    return re.sub(r"([$%&#_])", r"\\\1", text).translate(str.maketrans(SIGNS))


def as_tikz(drawing: Drawing) -> str:
    parts = [rf"\useasboundingbox (0,0) rectangle ({drawing.width:.0f},{drawing.height:.0f});"]
    for stroke in drawing.strokes:
        points = "--".join(f"({x:.1f},{y:.1f})" for x, y in stroke.points)
        verb = "fill" if stroke.is_filled else "draw"
        parts.append(rf"\definecolor{{ink}}{{HTML}}{{{stroke.colour.upper()}}}\{verb}[ink] {points};")
    for label in drawing.labels:
        anchor = {"start": "west", "end": "east", "middle": "center"}[label.anchor]
        look = f"anchor={anchor},rotate={-label.angle},inner sep=0"
        parts.append(rf"\node[{look}] at ({label.x:.1f},{label.y:.1f}) {{{escaped(label.text)}}};")
    font = rf"\sffamily\fontsize{{{drawing.size:.1f}}}{{9}}\selectfont"
    return font + r"\begin{tikzpicture}[x=1pt,y=-1pt]" + "\n".join(parts) + r"\end{tikzpicture}"


def as_tabular(table: MadeTable) -> str:
    wall = "|" if table.ruling in ("grid", "columns", "tiles") else ""
    wrapped = rf"p{{{0.7 / max(1, table.aligned.count('p') + 0.3):.2f}\linewidth}}"
    columns = wall + wall.join(wrapped if way == "p" else way for way in table.aligned) + wall
    rule, rows = r"\hline " if wall else r"\midrule ", []
    for number, row in enumerate(table.rows):
        cells = []
        for place, cell in enumerate(row):
            text = escaped(cell.text)
            text = rf"\textbf{{{text}}}" if cell.is_bold or (number < table.header_rows and len(row) % 3) else text
            way = f"{wall}{'c' if place else 'l'}{wall}"
            cells.append(rf"\multicolumn{{{cell.columns}}}{{{way}}}{{{text}}}" if cell.columns > 1 else text)
        is_ruled = table.ruling in ("grid", "rows", "tiles", "framed rows") or number + 1 == table.header_rows
        rows.append(" & ".join(cells) + r"\\" + (rule if is_ruled or number + 1 == len(table.rows) else ""))
    return rf"\begin{{tabular}}{{{columns}}}{rule}" + "\n".join(rows) + r"\end{tabular}"


class Paper:
    """Makes the blocks of one document, whose columns are `width` points wide."""

    def __init__(self, writer: Writer, width: float) -> None:
        self.writer, self.width = writer, width
        self.caption_size = writer.one_of("", r"\small")
        self.headings = writer.one_of(
            [r"\Large\bfseries", r"\large\bfseries", r"\bfseries"],
            [r"\large\bfseries", r"\bfseries", r"\bfseries"],
            [r"\large\bfseries", r"\bfseries", r"\itshape"],
            [r"\centering\scshape", r"\itshape", r"\itshape"],
            [r"\Large\sffamily\bfseries", r"\large\sffamily", r"\sffamily\bfseries"],
        )

    def text(self, most: int, mathematics: float) -> str:
        writer, words = self.writer, escaped(self.writer.prose(most)).split()
        for _ in range(int(len(words) * mathematics * writer.random())):
            inline = writer.one_of(
                term(writer, 0, False), expression(writer, 0), term(writer, 1, False), equation(writer, 14)
            ).latex
            if "bmatrix" not in inline and "text" not in inline:
                words.insert(writer.randint(1, len(words)), f"${inline}$")
        return " ".join(words)

    def paragraph(self) -> str:
        writer = self.writer
        text, start = self.text(5, writer.one_of(0, 0, 0.2)), ""
        if writer.happens(0.2):
            lead = writer.one_of(f"{writer.name(1, 4)}.", f"Theorem {writer.randint(1, 9)}.")
            text, start = rf"\textbf{{{lead}}}\quad {text}", r"\medskip\noindent"
        note = (
            rf"\footnote{{{escaped(writer.one_of(writer.prose(2), writer.address()))}}}" if writer.happens(0.08) else ""
        )
        return rf"{start}\Lines{{paragraph}}{{{text}}}{note}\par"

    def heading(self, level: int) -> str:
        number = rf"{self.writer.section_number(level + 1)}\quad " if self.writer.happens(0.8) else ""
        title = rf"\noindent\Lines{{heading}}{{{number}{escaped(self.writer.title())}}}"
        return rf"\addvspace{{{3 - 0.5 * level}ex}}{{\raggedright{self.headings[level]}{title}\par}}\nobreak\vskip1.2ex"

    def section(self) -> str:
        level = self.writer.randint(0, 2)
        below = self.heading(level + 1) if level < 2 and self.writer.happens(0.25) else ""
        return rf"{self.heading(level)}{below}\nobreak\noindent\Lines{{paragraph}}{{{self.text(4, 0.03)}}}\par"

    def formula(self) -> str:
        writer = self.writer
        rows = [equation(writer, self.width / 11).latex for _ in range(writer.one_of(1, 1, 1, 1, 1, 2, 3))]
        shown = rows[0] + writer.one_of("", ",", ".", r",\qquad i=1,\dots,n")
        if len(rows) > 1:
            form = writer.one_of(r"\begin{aligned}&@\end{aligned}", r"f(x)=\begin{cases}&@\end{cases}")
            shown = form.replace("@", r"\\&".join(rows))
        number = rf"\eqno\Boxed{{caption}}{{({writer.one_of('', '3.')}{writer.randint(1, 40)})}}"
        lead = writer.one_of(writer.words(1, 4), f"{self.text(2, 0.3)} {writer.label(2, 7)}", self.text(1, 0.3).lower())
        display = rf"$$\Boxed{{formula}}{{$\displaystyle {shown}$}}{number if writer.happens(0.55) else ''}$$"
        return rf"\noindent\Lines{{paragraph}}{{{lead}}}{display}\par"

    def items(self) -> str:
        is_numbered, items = self.writer.happens(0.5), []
        for number in range(1, self.writer.randint(3, 6)):
            mark = rf"\makebox[1.3em][l]{{{f'{number}.' if is_numbered else BULLET}}}"
            items.append(rf"\noindent\hangindent1.3em\Lines{{item}}{{{mark}{self.text(2, 0.05)}}}\par\smallskip")
        return rf"\medskip{{\leftskip1em{''.join(items)}}}\smallskip"

    def references(self) -> str:
        entries = (escaped(self.writer.reference()) for _ in range(self.writer.randint(3, 12)))
        return "".join(
            rf"{{\small\noindent\hangindent1em\Lines{{paragraph}}{{{entry}}}\par\medskip}}" for entry in entries
        )

    def code(self) -> str:
        lines = (
            r"\detokenize{" + re.sub("[{}#]", ";", line).replace("    ", r"}\qquad\detokenize{") + "}"
            for line in self.writer.program()
        )
        rows = r"\\".join(lines)
        return rf"\medskip\Boxed{{code}}{{\small\ttfamily\begin{{tabular}}{{l}}{rows}\end{{tabular}}}}\medskip"

    def floated(self, subject: str, content: str, is_wide: bool) -> str:
        label, text = self.writer.caption(subject)
        caption = rf"\vskip6pt{{{self.caption_size}\noindent\Lines{{caption}}{{{label} {escaped(text)}}}\par}}\vskip6pt"
        shown = rf"\centerline{{\Boxed{{{subject.lower()}}}{{{content}}}}}"
        is_above = subject == "Table" and self.writer.happens(0.5)
        name = subject.lower() + ("*" if is_wide else "")
        centred = r"\centering" if len(text) < 50 else ""
        return rf"\begin{{{name}}}[htb]{centred}{caption + shown if is_above else shown + caption}\end{{{name}}}"

    def table(self) -> str:
        is_wide = self.width < 260 and self.writer.happens(0.3)
        table = make_table(self.writer, self.width / (4.5 if is_wide else 8))
        table.rows = table.rows[:22]
        return self.floated("Table", self.writer.one_of("", r"\small", r"\footnotesize") + as_tabular(table), is_wide)

    def figure(self) -> str:
        drawing = make_drawing(self.writer, self.width * self.writer.uniform(0.7, 0.98), 10)
        return self.floated("Figure", as_tikz(drawing), is_wide=False)

    def margins(self) -> str:
        def labelled(text: str) -> str:
            return rf"\Boxed{{margin}}{{\small {text}}}"

        head, number = labelled(self.writer.running_head()), labelled(r"\thepage")
        places = self.writer.one_of(
            *[rf"\cfoot{{{number}}}", rf"\lhead{{{head}}}\rhead{{{number}}}", rf"\chead{{{head}}}\cfoot{{{number}}}"],
            *[rf"\lhead{{{number}}}\rhead{{{head}}}", ""],
        )
        return rf"\fancyhf{{}}{places}\gdef\headrulewidth{{{self.writer.one_of(0, 0, 0.4)}pt}}"


def make_pdf(number: int, pages: int, scratch: Path) -> Path:
    """Set the document of this number, of roughly so many pages, in the folder `scratch`."""
    writer, has_columns = Writer(f"latex {number}"), number % 2 == 0
    inset = writer.uniform(50, 72) if has_columns else writer.uniform(70, 125)
    paper = Paper(writer, (597 - 2 * inset - 18) / 2 if has_columns else 597 - 2 * inset)
    makers = [paper.paragraph] * 14 + [paper.section] * 6 + [paper.table] * 3 + [paper.items, paper.margins] * 2
    makers += [paper.formula] * writer.one_of(3, 10, 20) + [paper.figure, paper.references, paper.code]
    blocks = [writer.choice(makers)() for _ in range(pages * (12 if has_columns else 8))]
    source = [
        rf"\documentclass[a4paper,{writer.one_of(10, 10, 11)}pt{',twocolumn' if has_columns else ''}]{{article}}",
        rf"\usepackage[hmargin={inset:.0f}pt,vmargin=85pt,columnsep=18pt]{{geometry}}",
        rf"\usepackage{{{writer.choice(FONTS)}}}{PREAMBLE}\begin{{document}}{paper.margins()}",
        writer.one_of("", "", r"\parindent0pt\parskip6pt"),
        *blocks,
        r"\end{document}",
    ]
    (scratch / "pages.tex").write_text("\n".join(source), encoding="utf-8")
    command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "pages.tex"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    return scratch / "pages.pdf"
