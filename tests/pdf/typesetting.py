"""Small PDFs written by hand, in the fonts that every reader has. Places are in points from the top left."""

import io

import msgspec
import pypdfium2

from jobs.pdf.document import parse_layout
from jobs.pdf.text_layer.reading import read_text_layer

WIDTH, HEIGHT = 600, 800
FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "italic": "Helvetica-Oblique", "typed": "Courier"}
# A publisher's symbol font: each code draws a sign, and the file says that it is some other character.
MISNAMED = {"2": "endash", "5": "equal", ",": "less", ".": "greater", "6": "plusminus", "1": "plus", "3": "multiply"}
PROSE = "The patients were seen in the clinic every week"


def text(x, y, *runs, size=10, font="plain"):
    """A run is a string, or a string with its font, or with "raised"."""
    shown = []
    for run in runs:
        words, style = (run, font) if isinstance(run, str) else run
        face, points, rise = (font, 0.6 * size, 0.35 * size) if style == "raised" else (style, size, 0)
        shown.append(f"/{face} {points} Tf {rise} Ts <{words.encode('cp1252').hex()}> Tj")
    return f"BT {x} {HEIGHT - y} Td {' '.join(shown)} ET\n"


def lines(x, y, texts, size=10, font="plain"):
    return "".join(text(x, y + 1.2 * size * n, each, size=size, font=font) for n, each in enumerate(texts))


def rule(left, top, right, bottom):
    return f"0.5 w {left} {HEIGHT - top} m {right} {HEIGHT - bottom} l S\n"


def table(y, columns, rows, size=9):
    return "".join(
        text(x, y + 14 * n, cell, size=size)
        for n, row in enumerate(rows)
        for x, cell in zip(columns, row, strict=True)
        if cell
    )


SCAN = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G /F /AHx ID 80ff80ff> EI Q\n"


def pdf(*pages, rotate=0, trailer=""):
    def stream(content, entries=""):
        return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"

    differences = " ".join(f"{ord(code)} /{name}" for code, name in MISNAMED.items())
    claims = " ".join(f"<{ord(code):02x}> <{ord(code):04x}>" for code in MISNAMED)
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
        for key, name in FONTS.items()
    )
    fonts += f" /signs << /Type /Font /Subtype /Type1 /BaseFont /Times-Roman /ToUnicode 3 0 R /Encoding << /Differences [{differences}] >> >>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        stream(f"begincmap {len(MISNAMED)} beginbfchar {claims} endbfchar endcmap"),
    ]
    for content in pages:
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {WIDTH} {HEIGHT}] /Rotate {rotate} "
            f"/Resources << /Font << {fonts} >> >> /Contents {len(objects) + 2} 0 R >>",
            stream(content),
        ]
    file, offsets = io.StringIO(), []
    file.write("%PDF-1.7\n")
    for number, body in enumerate(objects, 1):
        offsets.append(file.tell())
        file.write(f"{number} 0 obj\n{body}\nendobj\n")
    start, entries = file.tell(), "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    file.write(f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{entries}")
    file.write(f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF\n")
    return file.getvalue().encode()


def encrypted(*pages):
    keys = f"/O <{'ab' * 32}> /U <{'cd' * 32}>"
    return pdf(*pages, trailer=f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {keys} >> /ID [<00> <00>]")


def parsed(content):
    built = parse_layout("paper", msgspec.json.encode(read_text_layer(pypdfium2.PdfDocument(content))))
    built.finish()
    return built


def texts(*pages, kind=None, **options):
    blocks = parsed(pdf(*pages, **options)).blocks[1:]
    return [block.text for block in blocks if kind in (None, block.block_type)]


def paper(result="0.74", doi="10.1000/gout.1"):
    """Two pages, with one effect on the second."""
    first = (
        text(50, 60, f"doi:{doi}", size=8)
        + text(50, 120, "Allopurinol in gout: a randomised trial", size=18, font="bold")
        + text(50, 160, "Methods", size=12, font="bold")
        + lines(50, 180, [PROSE, "for the whole of the year of the trial."])
    )
    second = text(50, 160, "Results", size=12, font="bold") + lines(
        50,
        180,
        ["Gout flares were fewer with allopurinol than with placebo", f"(hazard ratio {result}, 95% CI 0.55 to 0.95)."],
    )
    return pdf(first, second)
