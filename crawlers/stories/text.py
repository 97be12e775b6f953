"""Chooses a story's text among the page's evidence, and says when none of it is plausible."""

import re
from typing import NamedTuple

from lxml.html import HtmlElement

from crawlers.formats.text import plain_lines
from crawlers.stories.body import shown_texts
from crawlers.stories.embedded import declared_text, marked_text, texts_in_scripts
from crawlers.stories.lines import size_of
from crawlers.stories.outline import Outline

NO_TEXT = "The page has a story's headline, but its text was not found. It may be a video, or be for subscribers only."
CUT_SHORT = "The page shows only the beginning of this story. The rest may be for subscribers only."
UNRELATED = "The text that was found has nothing in common with the headline, so it may not be this story's."

# A notice names its subject, and turns to the reader. A story about cookies or subscriptions does only the first.
_PAYWALL = re.compile(
    r"subscri(?:be|ption)|log ?in\b|sign ?in\b|free (?:articles|account)|abonn| abo\b|anmelden|inloggen|suscr[ií]"
    r"|abbona|assin(?:e|ante|atura)|prenumer|logg[a ]+inn?|подпис[кч]|会員|订阅"
)
_READ_THE_REST = re.compile(
    r"(?:continue|keep) reading|to continue|read (?:on|this|the (?:full|rest|whole))|unlock|already a (?:subs|member)"
    r"|(?:article|story|content) is (?:only |available |reserved |exclusive(?:ly)? )*(?:for|to)|subscribers? only"
    r"|(?:reached|used) (?:all )?your|weiter(?:zu)?lesen|bereits abonn|lire la suite|réservée? aux|déjà abonn"
    r"|verder (?:te )?lezen|al abonnee|(?:seguir|sigue|continuar?) le[yn]e?n?do|para (?:suscriptores|assinantes)"
    r"|continua(?:re)? a leggere|riservato agli|läsa? vidare|les(?:e)? videre|læs(?:e)? videre|czytaj dalej"
    r"|читать дал|限定|続きを|阅读全文"
)
_OFFER = re.compile(r"(?:unlimited|full|digital) access|subscribe (?:now|today)|jetzt abonnieren|abonnez-vous")
_BROWSER = re.compile(r"cookies\b|javascript|ad.?block|browser|navigateur|navegador|браузер")
_TO_READER = re.compile(
    r"\b(?:(?:we|partners|site|website) uses?|enable|disable|consent|your (?:browser|experience|device)|accept all"
    r"|(?:verwende|nutze|aktiviere)n|verwendet|dein browser|ihr browser|utilis(?:e|ons|ent)|activer|votre navigateur"
    r"|gebruik(?:en|t)?|utiliza(?:mos)?|usamos|utilizz(?:a|iamo)|använder|bruker|bruger|używamy|используе[мт])\b"
)
_QUOTATION = re.compile(r'["“”„«»「]')
# Words by their first letters, so that endings do not matter, and pairs of letters in scripts without spaces.
_WORD = re.compile(r"[^\s!-@\[-`{-¿\u2000-\u206f\u3000-\u303f]{4,}")
_UNSPACED_PAIR = re.compile("(?=([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af]{2}))")
_STEM = 5

# Sizes of text.
_LONGEST_NOTICE = 500
_SHORT_TEXT = 700
_SIZE_OF_WORD = 6
_COMPARED = 20_000
# The share of the words of its headline and description that a text has, if it is about the same.
_RELATED = 0.2
_RELATED_ELSEWHERE = 0.5
_NEARLY = 0.9
_FEWEST_WORDS = 3
_FEWEST_NEW_WORDS = 5


class StoryText(NamedTuple):
    text: str
    # Why it needs a person. Blank if it does not.
    doubt: str = ""


class _JudgedText(NamedTuple):
    text: str
    size: int
    # The share of the words of the headline, or of those and the description's, that it has.
    overlap: float
    # It stands under the headline, or the page's data calls it the story's text.
    is_in_place: bool
    # A notice that was taken out offered the rest of the story.
    promises_more: bool

    @property
    def is_related(self) -> bool:
        return self.overlap >= (_RELATED if self.is_in_place else _RELATED_ELSEWHERE)


class _Subject(NamedTuple):
    """The stems of the words by which a story says what it is about."""

    headline: set[str]
    description: set[str]
    # The headline itself speaks of cookies or subscriptions.
    is_like_notice: bool


def text_of(tree: HtmlElement, outline: Outline, title: str) -> StoryText:
    """Return the story's paragraphs, one to a line. Costly evidence is read only if the text is short or unrelated."""
    is_like_notice = bool(_PAYWALL.search(title.lower()) or _BROWSER.search(title.lower()))
    subject = _Subject(_stems(title), _stems(outline.declared.description), is_like_notice)
    readings = shown_texts(tree, outline)
    shown = [_judge(reading.paragraphs, subject, reading.is_under_headline) for reading in readings]
    best = _most_plausible([*shown, _judge(declared_text(outline), subject)])
    if best.size < _SHORT_TEXT or best.promises_more or not best.is_related:
        others = [marked_text(tree), *texts_in_scripts(tree, outline, title)]
        best = _most_plausible([best, *(_judge(paragraphs, subject) for paragraphs in others)])

    # Many sites give every page the same description, or only repeat the headline.
    is_described = 0 < len(subject.description & subject.headline) <= len(subject.description) - _FEWEST_NEW_WORDS
    if not best.text and is_described:
        return StoryText(outline.declared.description, NO_TEXT)
    if not best.text:
        return StoryText("", NO_TEXT)
    is_only_lead = best is shown[0] and readings[0].is_only_lead
    if best.size < _SHORT_TEXT and (is_only_lead or _is_cut_short(best, outline)):
        return StoryText(best.text, CUT_SHORT)
    # A headline alone may well be in other words than the paragraphs under it.
    if not best.is_related and (is_described or not best.is_in_place):
        return StoryText(best.text, UNRELATED)
    return StoryText(best.text)


def _most_plausible(candidates: list[_JudgedText]) -> _JudgedText:
    """Keep to the first text unless another is about the headline where it is not, or is as much so and far longer."""
    best = candidates[0]
    for other in candidates[1:]:
        if other.is_related and not best.is_related:
            is_better = other.size >= min(best.size / 2, _SHORT_TEXT // 3)
        elif other.is_in_place and not best.is_in_place:
            is_better = other.is_related and other.size >= best.size * _NEARLY
        else:
            is_better = other.size > 2 * best.size and other.overlap >= best.overlap * _NEARLY
        if is_better:
            best = other
    return best


def _judge(paragraphs: list[str], subject: _Subject, is_in_place: bool = True) -> _JudgedText:
    """Weigh a text against its subject, without the site's notices."""
    notices = []
    if not subject.is_like_notice:
        notices = _notices(paragraphs)
    text = plain_lines("\n".join(paragraph for paragraph in paragraphs if paragraph not in notices))
    opening = text[:_COMPARED].casefold()
    shares = []
    for words in (subject.headline, subject.headline | subject.description):
        if len(words) >= _FEWEST_WORDS:
            shares.append(sum(word in opening for word in words) / len(words))
    overlap = max(shares, default=float(bool(text)))
    promises_more = bool(_READ_THE_REST.search(" ".join(notices).lower()))
    return _JudgedText(text, size_of(text), overlap, is_in_place, promises_more)


def _stems(text: str) -> set[str]:
    text = text.casefold()
    pairs = set(_UNSPACED_PAIR.findall(text))
    return pairs or {word[:_STEM] for word in _WORD.findall(text)}


def _notices(paragraphs: list[str]) -> list[str]:
    """Return the notices about cookies and subscriptions among the first and the last paragraphs."""
    return [paragraph for paragraph in paragraphs[:2] + paragraphs[-4:] if _is_notice(paragraph)]


def _is_notice(paragraph: str) -> bool:
    if len(paragraph) > _LONGEST_NOTICE or _QUOTATION.search(paragraph):
        return False
    paragraph = paragraph.lower()
    if _PAYWALL.search(paragraph) and (_READ_THE_REST.search(paragraph) or _OFFER.search(paragraph)):
        return True
    return bool(_BROWSER.search(paragraph) and _TO_READER.search(paragraph))


def _is_cut_short(candidate: _JudgedText, outline: Outline) -> bool:
    """Tell whether a short text is only an opening. A brief is short too, but nothing on its page promises more."""
    article = outline.declared.article
    word_count = str(article.get("wordCount", ""))
    if word_count.isdecimal() and len(word_count) < 7:
        return int(word_count) * _SIZE_OF_WORD > 3 * max(candidate.size, _SHORT_TEXT // 2)
    is_locked = str(article.get("isAccessibleForFree")).lower() == "false"
    # Some papers say so of every story, and yet send it whole.
    is_only_lead = candidate.text.endswith(("…", "...")) or "\n" not in candidate.text
    return candidate.promises_more or (is_locked and is_only_lead)
