"""Remove hidden text, and nothing that shows."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Dictionary, Matrix, Name, Rectangle

from .objects import add_resource, deflated, own_copy

OPAQUE = {"/ca": 1, "/BM": "/Normal", "/SMask": "/None"}  # the settings under which paint hides what is beneath
TEXT_OPERATORS = {"Tj", "TJ", "'", '"'}
NEW_LINE_OPERATORS = {"BT", "Td", "TD", "Tm", "T*", "'", '"'}
FILL_MODE, INVISIBLE_MODE = 0, 3
FIRST_CLIPPING_MODE = 4  # from this one on, text clips what is drawn later, so even unseen it changes the picture


class PaintState(NamedTuple):
    """As much of PDF's graphics state as decides whether text can be seen."""

    text_mode: int = 0
    transparent: bool = False
    covered: bool = False  # a picture is painted over it later
    opaque: bool = True  # nothing has clipped or blended what is painted now
    matrix: Matrix = Matrix()


def follow_graphics(instructions: list[Any], resources: Any, state: PaintState) -> Iterator[PaintState]:
    """Yield the state in which each instruction runs."""
    saved = []
    layers: list[bool] = []  # for each open stretch of marked content, whether a viewer may switch it off
    for operands, operator in instructions:
        match str(operator), list(operands):
            case "q", _:
                saved.append(state)
            case "Q", _ if saved:
                state = saved.pop()
            case "Tr", [mode]:
                state = state._replace(text_mode=int(mode))
            case "cm", [_, _, _, _, _, _] as numbers:
                state = state._replace(matrix=Matrix(*map(float, numbers)) @ state.matrix)
            case "gs", [name]:
                settings = resources.get("/ExtGState", {}).get(name, {})
                if "/ca" in settings:
                    state = state._replace(transparent=settings["/ca"] == 0)
                if any(settings.get(key, plain) != plain for key, plain in OPAQUE.items()):
                    state = state._replace(opaque=False)
            case ("W" | "W*", _):
                state = state._replace(opaque=False)
            case name, _ if name in TEXT_OPERATORS and state.text_mode >= FIRST_CLIPPING_MODE:
                state = state._replace(opaque=False)
            case "BDC" | "BMC", tags:  # these nest apart from q and Q
                layers.append(tags[:1] == [Name.OC])
            case "EMC", _ if layers:
                layers.pop()
        yield state._replace(opaque=False) if any(layers) else state


def covers(picture: Any, state: PaintState, sheet: Rectangle) -> bool:
    """Whether this object is a picture that hides everything drawn before it, as in "text under the image"."""
    see_through = any(picture.get(key) for key in ("/ImageMask", "/SMaskInData"))
    if picture.get("/Subtype") != "/Image" or see_through or any(key in picture for key in ("/SMask", "/Mask", "/OC")):
        return False
    matrix = state.matrix
    is_square = matrix.a == matrix.d == 0 or matrix.b == matrix.c == 0
    inset = Rectangle(sheet.llx + 1, sheet.lly + 1, sheet.urx - 1, sheet.ury - 1)
    return state.opaque and is_square and inset.width > 0 and inset <= matrix.transform(Rectangle(0, 0, 1, 1))


def movement_of(operator: str, operands: Any) -> list[Any]:
    """Return instructions that do all that one does besides showing text: set the spacing, and begin a new line."""
    if operator == '"':
        return [([operands[0]], "Tw"), ([operands[1]], "Tc"), ([], "T*")]
    return [([], "T*")] if operator == "'" else []


def cleaned_form(
    pdf: pikepdf.Pdf, form: Any, resources: Any, state: PaintState, sheet: Rectangle, parents: tuple[Any, ...]
) -> pikepdf.Stream | None:
    """Return a copy of a form without its hidden text, or None if it has none."""
    inner = own_copy(pdf, form.get("/Resources", resources))
    content = without_hidden_text(pdf, form, inner, state._replace(opaque=False), sheet, (*parents, form.objgen))
    if content is None:
        return None
    copy = deflated(pdf, content, Resources=inner)
    for key in form.keys() - copy.keys() - {"/DecodeParms", "/Length"}:
        copy[key] = form[key]
    return copy


def without_hidden_text(
    pdf: pikepdf.Pdf,
    content: Any,
    resources: Any,
    start: PaintState,
    sheet: Rectangle,
    parents: tuple[Any, ...] = (),
) -> bytes | None:
    """Return the content of a page or form less its hidden text, or None if it has none. Adds to `resources`."""
    instructions = pikepdf.parse_content_stream(content)
    states = follow_graphics(instructions, resources, start)
    kept: list[Any] = []
    changed = covered = visible_text_follows = False
    # Backwards, because whether text can go depends on what comes after it.
    for instruction, state in reversed(list(zip(instructions, states, strict=True))):
        operands, operator = instruction.operands, str(instruction.operator)
        state = state._replace(covered=state.covered or covered)
        replacement = None
        if operator in TEXT_OPERATORS:
            unseen = state.text_mode == INVISIBLE_MODE or (state.text_mode == FILL_MODE and state.transparent)
            if not (unseen or (state.covered and state.text_mode < FIRST_CLIPPING_MODE)):
                visible_text_follows = True
            elif visible_text_follows:
                # Its width places the visible text, so it stays, and reads as a space.
                replacement = [([Name.Span, Dictionary(ActualText=" ")], "BDC"), instruction, ([], "EMC")]
            else:
                replacement = movement_of(operator, operands)
        elif operator == "Do" and operands[0] in resources.get("/XObject", {}):
            drawn = resources.XObject[operands[0]]
            covered = covered or covers(drawn, state, sheet)
            if drawn.get("/Subtype") == "/Form" and drawn.objgen not in parents:
                form = cleaned_form(pdf, drawn, resources, state, sheet, parents)
                if form is not None:
                    replacement = [([add_resource(resources, "/XObject", form)], "Do")]
        visible_text_follows = visible_text_follows and operator not in NEW_LINE_OPERATORS
        changed = changed or replacement is not None
        kept.extend([instruction] if replacement is None else reversed(replacement))
    return pikepdf.unparse_content_stream(kept[::-1]) if changed else None
