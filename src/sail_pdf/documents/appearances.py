"""Put the appearances of some annotations on a page of their own, since PDFium gives no text for them."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .damage import ignoring_damage
from .forms import Note
from .structure import Structure

if TYPE_CHECKING:  # pikepdf is slow to import
    import pikepdf

DEEPEST_FIELD = 20  # a damaged form's parents may run in circles


def has_format(field: Any) -> bool:
    """Whether a script turns the field's value into what is shown, as 0.075 into 7.5%."""
    for _ in range(DEEPEST_FIELD):
        if "/F" in field.get("/AA", {}):
            return True
        if "/Parent" not in field:
            break
        field = field.Parent
    return False


def appearance_of(annotation: Any) -> "pikepdf.Stream | None":
    import pikepdf

    appearance = annotation.get("/AP", {}).get("/N")
    if isinstance(appearance, pikepdf.Dictionary) and "/AS" in annotation:
        appearance = appearance.get(annotation.AS)
    return appearance if isinstance(appearance, pikepdf.Stream) else None


def placement(appearance: Any, annotation: Any) -> "pikepdf.Matrix":
    """Return the matrix that stretches an appearance over its annotation's rectangle."""
    from pikepdf import Matrix, Rectangle

    turn = Matrix(appearance.Matrix) if "/Matrix" in appearance else Matrix()
    drawn, place = turn.transform(Rectangle(appearance.BBox)), Rectangle(annotation.Rect)
    stretch = Matrix().translated(place.llx, place.lly).scaled(place.width / drawn.width, place.height / drawn.height)
    return stretch.translated(-drawn.llx, -drawn.lly)


def add_appearance(pdf: "pikepdf.Pdf", source: Any, annotation: Any, view: dict[str, Any]) -> None:
    """Add a page that shows nothing but one annotation of another file."""
    import pikepdf

    appearance: Any = appearance_of(annotation)
    content = b"%b cm /Note Do" % placement(appearance, annotation).encode()
    copy = pdf.copy_foreign(appearance)
    copy.Subtype = pikepdf.Name.Form
    shared_resources = source.Root.get("/AcroForm", {}).get("/DR")
    if "/Resources" not in copy and shared_resources is not None:
        copy.Resources = pdf.copy_foreign(source.make_indirect(shared_resources))
    page = pdf.add_blank_page()
    for key, value in view.items():
        page[key] = value
    page.Resources.XObject, page.Contents = {"/Note": copy}, pdf.make_stream(content)


def appearances_as_pdf(
    structure: Structure, number: int, notes: Sequence[Note], view: dict[str, Any]
) -> tuple[list[Note], bytes]:
    """Return the notes of a page whose appearance says more than their value, and a PDF with a page for each.

    `view` holds the entries that give those pages the size and the turn of page `number`.
    """
    import pikepdf

    source, chosen, saved = structure.open(), [], io.BytesIO()
    with pikepdf.new() as pdf:
        for note in notes:
            with ignoring_damage():  # then the note keeps its value
                annotation = structure.page(number).Annots[note.place]
                # A form that asks for new appearances may still hold those of its former values.
                may_be_stale = source.Root.get("/AcroForm", {}).get("/NeedAppearances")
                is_formatted = has_format(annotation) and not may_be_stale
                if (is_formatted or not note.values) and appearance_of(annotation) is not None:
                    add_appearance(pdf, source, annotation, view)
                    chosen.append(note)
        if chosen:
            pdf.save(saved, compress_streams=False)
    return chosen, saved.getvalue()
