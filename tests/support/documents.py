"""Small PDF and office files."""

import zipfile
from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:mc="urn:mc"'


def pdf(*lines, drawing=b"", password=None, algorithm="AES-256", **metadata):
    writer = PdfWriter()
    page = writer.add_blank_page(600, 800)
    font = DictionaryObject(
        {NameObject("/Subtype"): NameObject("/Type1"), NameObject("/BaseFont"): NameObject("/Arial")}
    )
    page[NameObject("/Resources")][NameObject("/Font")] = DictionaryObject({NameObject("/F"): font})
    stream = DecodedStreamObject()
    stream.set_data(drawing + f"BT /F 12 Tf 50 700 Td {''.join(f'({line}) Tj 0 -20 Td ' for line in lines)}ET".encode())
    page.replace_contents(stream.flate_encode())
    writer.add_metadata({f"/{name}": value for name, value in metadata.items()})
    if password is not None:
        writer.encrypt(password, "owner", algorithm=algorithm)
    writer.write(file := BytesIO())
    return file.getvalue()


def package(parts):
    with zipfile.ZipFile(file := BytesIO(), "w") as packed:
        for name, content in parts.items():
            # A bare name would be stamped with the time of day.
            undated = zipfile.ZipInfo(name)
            packed.writestr(undated, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return file.getvalue()


def paragraph(*runs):
    return "<w:p>" + "".join(f"<w:r><w:t>{run}</w:t></w:r>" for run in runs) + "</w:p>"


def docx(body, **others):
    parts = {f"word/{name}.xml": f"<w:x {WORD}>{xml}</w:x>" for name, xml in {**others, "document": body}.items()}
    core = "<p xmlns='urn:p'><title>Minutes</title><created>2019-05-06T10:00:00Z</created><language>nl</language></p>"
    return package({**parts, "docProps/core.xml": core})
