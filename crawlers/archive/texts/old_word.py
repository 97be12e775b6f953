"""Word's binary .doc files. This runs only in the helper process."""

from office_oxide import Document, OfficeOxideError

from crawlers.archive.texts.metadata import stated_day, stated_title
from crawlers.archive.texts.model import Reading, Refusal

# The names of streams. Other programs use the same container, and so does a .docx file that has a password.
_WORD, _ENCRYPTED = (name.encode("utf-16-le") for name in ("WordDocument", "EncryptedPackage"))


def read_old_word(data: bytes) -> Reading:
    if _WORD not in data:
        raise Refusal("locked" if _ENCRYPTED in data else "unsupported")
    try:
        with Document.from_bytes(data, "doc") as document:
            text, stated = document.plain_text(), document.to_ir()["metadata"]
    except OfficeOxideError as error:
        raise Refusal("locked" if "encrypted" in str(error) else "damaged") from None
    # The library ignores the code page of a title, and so garbles other letters.
    title = stated.get("title", "")
    return Reading("word", stated_title(title) if title.isascii() else "", text, stated_day(stated.get("created", "")))
