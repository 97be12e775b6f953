"""What is done on a page before it is read, and how its buttons and fields are found again on later days."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from crawlers.formats import Element, Page

PRESS = "press"
PRESS_UNTIL_GONE = "press until gone"
FILL = "fill"
SCROLL = "scroll"

MOST_STEPS = 20
LONGEST_TEXT = 200
LONGEST_BUTTON = 40
# A page number is at most so many elements below its pager.
PAGER_DEPTH = 4
# How often a step is repeated, for a list that never ends.
USUAL_TIMES = 100
MOST_TIMES = 500

_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"(\D*?)(\d{1,3})")
_PAGER_NAME = re.compile(r"pag(?:er|ing|inat)", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_LOAD_MORE = re.compile(
    r"(load|show|see|view) more|more (events|results|shows|dates|items)|(mehr|weitere)( \w+)? (laden|anzeigen|zeigen)"
    r"|(laad|toon|bekijk) meer|meer( \w+)? (laden|tonen)|(voir|afficher|charger) (plus|davantage)"
    r"|(ver|cargar|mostrar|carregar) (más|mais)|(carica|mostra) (altr[oie]|di più)|(pokaż|załaduj|wczytaj) więcej"
    r"|(visa|ladda) (fler|mer)|(vis|last|indlæs) (flere|mer)|(näytä|lataa) lisää|(načíst|zobrazit) (další|více)"
    r"|(показать|загрузить) ещ[её]|daha fazla|もっと見る|さらに表示|加载更多|더 ?보기",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Control:
    """A button, a link or a field."""

    # What it says, or what it is called for screen readers. Blank for a bare icon.
    words: str
    id: str = ""
    name: str = ""
    classes: str = ""
    is_field: bool = False

    def is_called_as(self, other: "Control") -> bool:
        return bool(self.words) and _plain(self.words) == _plain(other.words)

    def differs_only_in_counts_from(self, other: "Control") -> bool:
        """As "Load 20 more" does from "Load 3 more". The tab "2026" is not the tab "2027"."""
        own, others = (_NUMBER.sub("", _plain(control.words)).split() for control in (self, other))
        return bool(own) and own == others


@dataclass(frozen=True, slots=True)
class Step:
    action: str
    control: Control = Control("")
    # What a field is filled with.
    text: str = ""
    # Whether the page may come without it, as without a cookie notice.
    is_optional: bool = False
    times: int = USUAL_TIMES

    @property
    def is_repeated(self) -> bool:
        return self.action in (PRESS_UNTIL_GONE, SCROLL)

    @property
    def target(self) -> str:
        if self.control.words:
            return f"“{self.control.words}”"
        return "the field" if self.action == FILL else "the icon"

    def __str__(self) -> str:
        if self.action == SCROLL:
            return "Scroll until no more comes"
        if self.action == FILL:
            return f"Fill in {self.target} with “{self.text}”"
        if self.action == PRESS_UNTIL_GONE and self.control.words.isdecimal():
            return f"Press {self.target} and the page numbers after it"
        if self.action == PRESS_UNTIL_GONE:
            return f"Press {self.target} until it is gone"
        if self.is_optional:
            return f"Press {self.target}, if it is there"
        return f"Press {self.target}"


@dataclass(frozen=True, slots=True)
class ShownControl:
    control: Control
    # Left, top, width and height in the picture.
    box: tuple[int, int, int, int]
    # It is in a notice that lies over the page.
    floats: bool
    # Of a field that is a list to choose from.
    choices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Picture:
    """A page as the steps leave it, for a person to point at the next."""

    jpeg: bytes = field(repr=False)
    width: int
    height: int
    controls: list[ShownControl]
    # Why not all steps were taken to their end.
    warning: str


def find_control(step: Step, controls: Sequence[Control]) -> int | None:
    """Give the number of the control that a step is about: by its words, or else by its markup."""
    wanted = step.control
    candidates = {number: one for number, one in enumerate(controls) if one.is_field == (step.action == FILL)}
    alike = [number for number, one in candidates.items() if wanted.is_called_as(one)]
    if not alike and step.action == PRESS_UNTIL_GONE:
        alike = [number for number, one in candidates.items() if wanted.differs_only_in_counts_from(one)]
    if alike:
        # The button that continues a list stands below the rows, which may each have a "More" of their own.
        ordered = reversed(alike) if step.action == PRESS_UNTIL_GONE else alike
        return max(ordered, key=lambda number: _markup_likeness(wanted, candidates[number]))
    # A tab that has other words is another tab, and the button that has taken the place of "Next" may be "Back".
    if wanted.words and step.action != FILL and not step.is_optional:
        return None
    same = [number for number, one in candidates.items() if _has_same_markup(wanted, one)]
    return same[0] if len(same) == 1 else None


class WayOn:
    """Finds the button that continues a list, anew after each press. A list would only seem shorter without it."""

    def __init__(self, step: Step) -> None:
        self._step = step
        self._has_pressed = False
        self._counts_pages = False
        # What stood beside the button is something else, such as a row's own "More" or a slide show's arrow.
        self._others: set[Control] = set()

    def find(self, controls: Sequence[Control], last_pressed: int | None = None) -> int | None:
        """Give the number of the control to press next. `last_pressed` is the last one's, if it is still there."""
        number = self._next_page_number(controls)
        if number is not None:
            self._counts_pages = True
        elif not self._counts_pages:
            number = self._same_button(controls, last_pressed)
        if number is not None:
            self._has_pressed = True
            self._step = replace(self._step, control=controls[number])
            self._others = set(controls) - {controls[number]}
        return number

    def _next_page_number(self, controls: Sequence[Control]) -> int | None:
        wanted = self._step.control
        numbered = _PAGE_NUMBER.fullmatch(_plain(wanted.words))
        if not numbered:
            return None
        page = int(numbered[2])
        # The first page is the one that is shown.
        if self._has_pressed or page == 1:
            page += 1
        successor = replace(wanted, words=f"{numbered[1]}{page}")
        alike = [number for number, one in enumerate(controls) if successor.is_called_as(one)]
        return max(reversed(alike), key=lambda number: _markup_likeness(wanted, controls[number]), default=None)

    def _same_button(self, controls: Sequence[Control], last_pressed: int | None) -> int | None:
        wanted = self._step.control
        buttons = {number: one for number, one in enumerate(controls) if not (one.is_field or one in self._others)}
        place = find_control(self._step, list(buttons.values()))
        if place is not None:
            return list(buttons)[place]
        more = [number for number, one in buttons.items() if _says_load_more(one.words)]
        same = [number for number, one in buttons.items() if _has_same_markup(wanted, one)]
        kept = [number for number, one in buttons.items() if number == last_pressed and one.classes == wanted.classes]
        return next((found[0] for found in (more, same, kept) if len(found) == 1), None)


def load_more_button(page: Page) -> Control | None:
    """Find a button that seems to continue the page's list by a script. Rows' own buttons come several at a time."""
    short = [element for element in page.root.descendants() if element.end - element.start <= LONGEST_BUTTON]
    buttons = list(filter(_is_scripted_button, short))
    found = [button for button in buttons if _says_load_more(page.text_of(button))]
    if len(found) != 1:
        found = [button for button in buttons if page.text_of(button) == "2" and _is_in_pager(button)]
    if not found:
        return None
    button = found[-1]
    return Control(page.text_of(button), button.get("id"), button.get("name"), button.get("class")[:LONGEST_TEXT])


def _is_in_pager(button: Element) -> bool:
    names = [f"{outer.get('class')} {outer.get('aria-label')}" for outer in islice(button.ancestors(), PAGER_DEPTH)]
    is_slide_show = any(word in " ".join(names) for word in ("swiper", "splide", "slider", "carousel"))
    return any(map(_PAGER_NAME.search, names)) and not is_slide_show


def _is_scripted_button(element: Element) -> bool:
    if element.tag == "a":
        return element.get("href").strip().lower().startswith(("#", "javascript:")) or not element.get("href")
    return element.tag == "button" or element.get("role") == "button"


def _says_load_more(words: str) -> bool:
    return bool(_LOAD_MORE.search(" ".join(_NUMBER.sub("", words).split())))


def _plain(words: str) -> str:
    """Leave out case and decoration, unless an arrow is all that there is."""
    return " ".join(_WORD.findall(words.casefold())) or words.strip()


def _markup_likeness(wanted: Control, found: Control) -> tuple[bool, bool, int]:
    shared_classes = set(wanted.classes.split()) & set(found.classes.split())
    return wanted.id == found.id, wanted.name == found.name, len(shared_classes)


def _has_same_markup(wanted: Control, found: Control) -> bool:
    if (wanted.id and wanted.id == found.id) or (wanted.name and wanted.name == found.name):
        return True
    return not wanted.words and bool(wanted.classes) and wanted.classes == found.classes
