"""What was typed onto a page, or into its form, after the page was made."""

from collections.abc import Iterator
from ctypes import c_ushort
from typing import Any


def typed_texts(page: Any) -> Iterator[str]:
    from pypdfium2 import raw

    hidden = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
    keys = {raw.FPDF_ANNOT_FREETEXT: b"Contents", raw.FPDF_ANNOT_WIDGET: b"V"}
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        key = keys.get(raw.FPDFAnnot_GetSubtype(annotation))
        is_shown = not raw.FPDFAnnot_GetFlags(annotation) & hidden
        # A check box's value is a name, and no text.
        if (
            key
            and is_shown
            and raw.FPDFAnnot_GetValueType(annotation, key) == raw.FPDF_OBJECT_STRING
        ):
            size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
            text = (c_ushort * (size // 2))()
            raw.FPDFAnnot_GetStringValue(annotation, key, text, size)
            yield bytes(text)[:-2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(annotation)
