"""What PDFium does not tell about a file, as qpdf reads it."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

from .font_names import without_subset
from .fonts import Definition
from .titles import Bookmark


class Structure:
    """The file is opened when first needed. One that only PDFium can read tells nothing."""

    def __init__(self, file: Any, key: bytes, data: bytes | None) -> None:
        self.file, self.key, self.data = file, key, data
        self.pdf: Any = None
        self.pages: list[Any] = []
        self.definitions: dict[object, Definition] = {}  # by object number
        self.bookmarks: dict[int, list[Bookmark]] | None = None  # as PDFium reads them, kept here from page to page
        self.document: dict[str, Any] | None = None  # likewise
        self.holds: dict[bytes, bool] = {}

    def may_hold(self, key: bytes) -> bool:
        """Whether the file may have this key. Searching a small file spares opening it, unless it packs its objects."""
        if key not in self.holds:
            self.holds[key] = self.data is None or key in self.data or b"/ObjStm" in self.data
        return self.holds[key]

    def open(self) -> Any:
        import pikepdf  # slow to import

        if self.pdf is None:
            self.pdf = pikepdf.new()  # stays if opening fails, which is slow and not tried again
            with suppress(pikepdf.PdfError, pikepdf.PasswordError, RuntimeError):
                self.pdf = pikepdf.open(self.file, password=self.key, inherit_page_attributes=False)
                self.pages = list(self.pdf.pages)
        return self.pdf

    def page(self, number: int) -> Any:
        self.open()
        return self.pages[number - 1] if number <= len(self.pages) else None

    def catalogue_has(self, key: str) -> bool:
        return self.may_hold(key.encode()) and key in self.open().Root

    def user_unit(self, number: int) -> float:
        """Return the points in one unit of a page's coordinates."""
        page = self.page(number) if self.may_hold(b"/UserUnit") else None
        if page is None:
            return 1.0
        try:
            unit = float(page.obj.get("/UserUnit", 1))
        except (TypeError, ValueError):
            return 1.0
        return unit if unit > 0 else 1.0

    def fonts_on(self, number: int) -> dict[str, list[Definition]]:
        """Return the fonts of a page and its forms by their names, with and without the prefix of a subset."""
        import pikepdf

        found, seen = defaultdict(list), set()
        page = self.page(number)
        holder = None if page is None else page.obj
        while isinstance(holder, pikepdf.Dictionary) and "/Resources" not in holder and holder.objgen not in seen:
            seen.add(holder.objgen)
            holder = holder.get("/Parent")
        waiting: list[Any] = [holder]
        while waiting:
            with suppress(pikepdf.PdfError, AttributeError, TypeError, ValueError, KeyError):
                resources = waiting.pop().Resources
                for form in resources.get("/XObject", {}).values():
                    if form.objgen not in seen and "/Resources" in form:
                        seen.add(form.objgen)
                        waiting.append(form)
                for font in resources.get("/Font", {}).values():
                    definition = self.definitions.get(font.objgen) or Definition(font)
                    if font.is_indirect:
                        self.definitions[font.objgen] = definition
                    inner = font.DescendantFonts[0] if definition.is_composite else font
                    names = {bytes(part.get("/BaseFont", b"/")).decode("latin-1")[1:] for part in (font, inner)}
                    for name in names | set(map(without_subset, names)):
                        found[name].append(definition)
        return found

    def has_lost_content(self, number: int) -> bool:
        """Whether a page that PDFium shows as empty cannot be decoded, or draws an image that is missing."""
        import pikepdf

        page = self.page(number)
        if page is None:
            return False
        contents = page.get("/Contents", pikepdf.Array())
        try:
            for stream in contents if isinstance(contents, pikepdf.Array) else [contents]:
                if isinstance(stream, pikepdf.Stream):
                    stream.read_bytes()
            return len(pikepdf.parse_content_stream(page, "Do")) > 0
        except pikepdf.PdfError:
            return True

    def close(self) -> None:
        if self.pdf is not None:
            self.pdf.close()
