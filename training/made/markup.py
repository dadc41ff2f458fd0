"""Pieces of HTML. An element with `data-kind` is a region; label.js gives it its link."""

import base64
import io

import numpy as np
from PIL import Image

from .drawings import Drawing


def region(kind: str, content: str, style: str = "") -> str:
    return f'<div data-kind="{kind}" style="{style}">{content}</div>'


def box(content: str, style: str = "") -> str:
    return f'<div style="{style}">{content}</div>'


def blotches() -> str:
    """The address of a small picture that has edges all over, as a photograph has."""
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(30, 200, (24, 24), np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


PHOTOGRAPH = blotches()


def picture(width: float, height: float, style: str = "") -> str:
    return f'<img src="{PHOTOGRAPH}" style="width:{width:.0f}pt;height:{height:.0f}pt;{style}">'


def as_svg(drawing: Drawing) -> str:
    parts = []
    for stroke in drawing.strokes:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in stroke.points)
        paint = f'fill="#{stroke.colour}"' if stroke.is_filled else f'fill="none" stroke="#{stroke.colour}"'
        parts.append(f'<polyline points="{points}" {paint} stroke-width="0.7"/>')
    for label in drawing.labels:
        look = f'font-size="{1.3 * drawing.size:.1f}" font-weight="bold"' if label.is_title else ""
        place = f'transform="translate({label.x:.1f} {label.y:.1f}) rotate({label.angle})" dy="0.35em"'
        parts.append(f'<text {place} text-anchor="{label.anchor}" {look}>{label.text}</text>')
    width, height = f"{drawing.width:.0f}", f"{drawing.height:.0f}"
    sizes = f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" font-size="{drawing.size:.1f}"'
    return f"<svg {sizes}>{''.join(parts)}</svg>"
