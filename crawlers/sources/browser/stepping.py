"""Takes a source's steps on an open page, and shows a person the page that they lead to."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from typing import Any

from playwright.async_api import ElementHandle, Error, JSHandle

from crawlers.formats.text import plain_line
from crawlers.sources.browser.list_history import ListHistory
from crawlers.sources.browser.rendered import Rendered
from crawlers.sources.browser.tab import Tab
from crawlers.sources.browser.traffic import BrowserRequest, stands_in_for_data
from crawlers.sources.errors import PAST_THE_END, FetchError
from crawlers.sources.steps import (
    FILL,
    LONGEST_TEXT,
    PRESS,
    SCROLL,
    Control,
    Picture,
    ShownControl,
    Step,
    WayOn,
    find_control,
)

_CONTROLS_SCRIPT = files(__package__).joinpath("controls.js").read_text("utf-8")
_SCROLL_SCRIPT = files(__package__).joinpath("scroll.js").read_text("utf-8")
_IS_IN_REACH_SCRIPT = """element => {
  element.scrollIntoView({block: "center", behavior: "instant"});
  const {left, top, width, height} = element.getBoundingClientRect();
  return element.contains(element.getRootNode().elementFromPoint(left + width / 2, top + height / 2));
}"""

_MOST_CONTROLS = 2000
_MOST_CHOICES = 500
_ACTION_MILLISECONDS = 5000
_POLL_SECONDS = 0.1
_TALLEST_PICTURE = 16_000
_PICTURE_QUALITY = 70


@dataclass(frozen=True, slots=True)
class _Controls:
    """The controls that a page has at one moment."""

    shown: list[ShownControl]
    handle: JSHandle

    @classmethod
    async def of(cls, tab: Tab) -> "_Controls":
        handle = await tab.page.evaluate_handle(_CONTROLS_SCRIPT, _MOST_CONTROLS)
        return cls(list(map(_shown_control, await handle.evaluate("found => found.descriptions"))), handle)

    @property
    def all(self) -> list[Control]:
        return [shown.control for shown in self.shown]

    async def element(self, number: int) -> ElementHandle:
        found = await self.handle.evaluate_handle("(found, number) => found.elements[number]", number)
        element = found.as_element()
        assert element
        return element

    async def number_of(self, element: ElementHandle | None) -> int | None:
        # An element of a page that has been left cannot be asked about.
        with suppress(Error):
            number: int = await self.handle.evaluate("(found, element) => found.elements.indexOf(element)", element)
            if number >= 0:
                return number
        return None


class Stepper:
    """For one rendering. Give `take_steps` or `take_picture` to it as its action."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self.picture: Picture | None = None
        self._steps = steps
        self._history: ListHistory | None = None
        self._button_words: set[str] = set()
        self._cap_notice = ""
        self._missing_button = ""

    async def take_steps(self, tab: Tab) -> None:
        # A page is rendered once more if its sign-in turns out to have ended.
        self._history = None
        self._cap_notice = self._missing_button = ""
        for number, step in enumerate(self._steps, 1):
            if step.is_repeated:
                await self._repeat(tab, step)
                continue
            # Without a button to press after it, a field is sent as a visitor would send it.
            is_last_input = not any(later.action in (PRESS, FILL) for later in self._steps[number:])
            await self._take_once(tab, step, is_last_input)
            if self._history:
                await self._has_news(tab)

    async def take_picture(self, tab: Tab) -> None:
        """Take the steps as far as they can be taken, and note what the page is like then."""
        failure = ""
        try:
            await self.take_steps(tab)
        except FetchError as error:
            if error.kind != "step":
                raise
            failure = str(error)
        width, height = await tab.page.evaluate(
            "scrollTo({top: 0, left: 0, behavior: 'instant'}), [innerWidth, document.documentElement.scrollHeight]"
        )
        width = int(width)
        height = min(int(height), _TALLEST_PICTURE)
        controls = await _Controls.of(tab)
        image = await tab.page.screenshot(
            type="jpeg",
            quality=_PICTURE_QUALITY,
            full_page=True,
            clip={"x": 0, "y": 0, "width": width, "height": height},
        )
        self.picture = Picture(image, width, height, controls.shown, failure or self._cap_notice)

    def whole(self, rendered: Rendered) -> Rendered:
        """Give the page with the rows that left it on the way."""
        html = self._history and self._history.whole_page()
        if html:
            rendered = replace(rendered, data=html.encode())
        return replace(rendered, cap_notice=self._cap_notice, missing_button=self._missing_button)

    async def _take_once(self, tab: Tab, step: Step, is_last_input: bool) -> None:
        controls = await _Controls.of(tab)
        number = find_control(step, controls.all)
        if number is None and step.is_optional:
            return
        if number is None:
            raise _step_failure(f"The page no longer has {step.target}")
        element = await controls.element(number)
        if step.action == FILL:
            await self._fill(element, step, controls.shown[number].choices, is_last_input)
        else:
            await _press(element)
        await tab.settle()

    async def _fill(self, element: ElementHandle, step: Step, choices: Sequence[str], sends: bool) -> None:
        text = step.text
        if choices:
            alike = [number for number, choice in enumerate(choices) if choice.casefold() == text.strip().casefold()]
            if not alike:
                raise _step_failure(f"The page does not offer “{text}” for {step.target}")
            await element.select_option(index=alike[0], force=True)
            return
        try:
            await element.fill(text, timeout=_ACTION_MILLISECONDS)
        except Error:
            raise _step_failure(f"The page does not take “{text}” for {step.target}") from None
        # Some pages notice a text only when a key is pressed.
        await element.press("Enter" if sends else "End")

    async def _repeat(self, tab: Tab, step: Step) -> None:
        self._button_words.add(step.control.words)
        history = self._history = self._history or ListHistory()
        history.is_scrolled = step.action == SCROLL
        await self._has_news(tab)
        way_on = WayOn(step)
        button = await self._button_that_continues(tab, step, way_on)
        if button is None and step.action != SCROLL:
            self._missing_button = step.target
            return
        for _ in range(step.times):
            earlier = {*tab.traffic.failures, *tab.traffic.pending, *tab.traffic.exchanges}
            may_scroll_on = False
            if button:
                await _press(button)
            else:
                may_scroll_on = await tab.page.evaluate(_SCROLL_SCRIPT)
            await tab.settle()
            has_news = await self._has_news(tab)
            if not (history.has_gained_rows or may_scroll_on) and await _wait_for_slow_part(tab, earlier):
                has_news = await self._has_news(tab) or has_news
            _refuse_broken_list(tab, earlier, history.has_gained_rows)
            if button and not history.has_gained_rows and _got_error_for_data(tab, earlier):
                self._cap_notice = f"{step}: the last press brought an error, and the list may go on."
                return
            if history.has_run_dry or not (has_news or may_scroll_on):
                return
            if button:
                button = await self._button_that_continues(tab, step, way_on, button)
                if button is None:
                    return
        self._cap_notice = f"{step}: this stopped at its limit of {step.times}, and the list may go on."

    async def _button_that_continues(
        self, tab: Tab, step: Step, way_on: WayOn, last_pressed: ElementHandle | None = None
    ) -> ElementHandle | None:
        if step.action == SCROLL:
            return None
        controls = await _Controls.of(tab)
        number = way_on.find(controls.all, await controls.number_of(last_pressed))
        if number is None:
            return None
        self._button_words.add(controls.all[number].words)
        return await controls.element(number)

    async def _has_news(self, tab: Tab) -> bool:
        assert self._history
        snapshot = await tab.snapshot()
        return self._history.add(snapshot.data.decode(), self._button_words)


async def _press(element: ElementHandle) -> None:
    """Press with the mouse, which some controls tell from a click by a script, unless a notice lies over it."""
    if await element.evaluate(_IS_IN_REACH_SCRIPT):
        await element.click(force=True)
    else:
        await element.dispatch_event("click")


async def _wait_for_slow_part(tab: Tab, earlier: set[BrowserRequest]) -> bool:
    """A page counts as at rest with a request still open or a long timer, but the list may wait for just that."""
    has_waited = await tab.wait_for_long_timer()
    slow = {request for request in tab.traffic.pending - earlier if request.is_data}
    if not (slow or has_waited):
        return False
    # The fetcher's own time limit ends each of them.
    while slow & tab.traffic.pending:
        await asyncio.sleep(_POLL_SECONDS)
    await tab.settle()
    return True


def _refuse_broken_list(tab: Tab, earlier: set[BrowserRequest], has_rows: bool) -> None:
    """A part of the list that did not come must not be taken for its end."""
    for request, error in tab.traffic.failures.items():
        if request in earlier or not request.is_data or error.kind in PAST_THE_END:
            continue
        gave_earlier_rows = request.endpoint in tab.traffic.answered_endpoints
        if gave_earlier_rows or (tab.traffic.is_own_site(request.address) and not has_rows):
            raise FetchError(error.kind, f"The list could not be read to its end. {error}", error.retry_after)


def _got_error_for_data(tab: Tab, earlier: set[BrowserRequest]) -> bool:
    """Some sites answer so past the end of their list, so it is no reason to fail."""
    new = [exchange for request, exchange in tab.traffic.exchanges.items() if request not in earlier]
    return any(stands_in_for_data(exchange.answer.data) for exchange in new)


def _step_failure(cause: str) -> FetchError:
    return FetchError("step", f"{cause}; edit the marks, and change the steps that are taken on the page.")


def _shown_control(described: dict[str, Any]) -> ShownControl:
    """The page's own scripts may have had a hand in the description, so nothing in it is taken on trust."""
    words, id, name, classes = (_short_text(described[key]) for key in ("words", "id", "name", "classes"))
    left, top, width, height = map(round, described["box"])
    return ShownControl(
        Control(words, id, name, classes, bool(described["is_field"])),
        box=(left, top, width, height),
        floats=bool(described["floats"]),
        choices=tuple(map(_short_text, described["choices"][:_MOST_CHOICES])),
    )


def _short_text(value: object) -> str:
    return plain_line(str(value))[:LONGEST_TEXT].strip()
