"""Whether a record's event goes ahead, in iCalendar's terms, and the words in which sources say that it does not.

It depends on the record alone, never on today's date, so that it changes only with the record's SEQUENCE and cursor.
"""

import re
import unicodedata
from datetime import datetime

from crawlers.exports.events import EventSpan
from crawlers.exports.records import PLACES, TITLES, ExportedRecord, words_of
from crawlers.values.locales import load_time_zone

CONFIRMED = "CONFIRMED"
TENTATIVE = "TENTATIVE"
CANCELLED = "CANCELLED"

# A notice is short, or stands at the start.
_READ_LENGTH = 200
_CLAUSE_END = re.compile(r"[.,;:!¡|/()\[\]*\n–—•·。【】]|\s-\s")
# In a title a comma or a full stop sets nothing apart: "Signed, Sealed, Cancelled".
_SET_APART = re.compile(r"[:!¡|/()\[\]*+\n–—•·【】]|\s-|-\s")
_LONGEST_LABEL = 80
_ACCENTS = re.compile("[\u0300-\u036f]")


def _folded(text: str) -> str:
    """Put a text into small letters, without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.lower()))


def _any_of(*lines: str, unspaced: str = "") -> str:
    """Make a pattern for folded text that matches any of some whole words, given with commas between them.

    `unspaced` has words of scripts in which a word has no space around it, given with spaces between them.
    """
    whole_words = "|".join(word.strip() for word in ",".join(lines).split(","))
    choices = "|".join([rf"\b(?:{whole_words})\b", *unspaced.split()])
    return _folded(f"(?:{choices})")


_CANCELLED_WORDS = _any_of(
    "(?:event ?)?cancell?ed, called off, not taking place",
    "afgelast, geannuleerd, gecancell?d, afgezegd, vervalt, vervallen, gaat niet door",
    "abgesagt, entfällt, fällt (?:leider )?aus, ausgefallen, storniert, annulliert, gecancelt",
    "findet (?:leider )?nicht statt",
    "annulée?s?, annullat[oaie], cancellat[oaie], cancelad[oa]s?, anulad[oa]s?, suspendid[oa]s?",
    "cancel·la(?:t|da), anul·la(?:t|da), anulat[aă]?",
    "inställ[dt], aflyst, avlyst, peruttu, peruutettu, tühistatud, jääb ära, atcelts, atšauktas?",
    "odwołan[aey], zrušen[aoéý]?, otkazan[ao]?, odpovedan[ao]?, elmarad, iptal(?: edildi)?",
    "отмен[её]н[аоы]?, отмена, скасовано, ακυρώθηκε, ακυρώνεται, בוטל, מבוטל, ملغى, ملغاة, dibatalkan",
    unspaced="中止 取消 취소 ยกเลิก",
)
# A postponed event is not off, but its date no longer holds. A rescheduled one has its new date.
_POSTPONED_WORDS = _any_of(
    "(?:event ?)?postponed, uitgesteld, verschoben, vertagt, reportée?s?, ajournée?s?, rinviat[oaie], rimandat[oaie]",
    "aplazad[oa]s?, pospuest[oa]s?, adiad[oa]s?, ajorna(?:t|da), amânat[aă]?",
    "uppskjute[nt], framflyttad, udsat, udskudt, utsatt, siirretty, przełożon[aey], odložen[aoéý]?",
    "elhalasztva, ertelendi, отложен[аоы]?, відкладено, αναβλήθηκε, αναβάλλεται, נדחה, مؤجل, ditunda",
    unspaced="延期 推迟 연기됨",
)
_UNCONFIRMED_WORDS = _any_of(
    "tentative, provisional, unconfirmed, not (?:yet )?confirmed, to be confirmed, tbc",
    "onder voorbehoud, voorlopig, unter vorbehalt, vorläufig, à confirmer, sous réserve, da confermare, por confirmar",
)
# What may stand beside the word in a notice such as "This concert has been cancelled".
_SUBJECT_WORDS = _any_of(
    "status, this, the, event, concert, show, performance, meeting, session, hearing, class, date, tour",
    "is, was, has, been, now, sadly, unfortunately",
    "dit, deze, het, de, evenement, voorstelling, vergadering, helaas",
    "die, das, der, diese[rs]?, veranstaltung, konzert, vorstellung, termin, sitzung, ist, wurde, wird, leider",
    "ce, cet, cette, le, la, l, événement, spectacle, séance, représentation, réunion, est, a, été",
    "el, este, il, o, evento, concierto, concerto, función, spettacolo, ha, sido, è, stato, foi",
    unspaced="已 公演 開催 活动 됨",
)
_REASON_WORDS = _any_of(
    "due, because, owing, until, wegens, vanwege, wegen, aufgrund, krankheitsbedingt, pour, en raison, suite, por, per"
)
_HEDGE_WORDS = _any_of(
    "not, never, no longer, isn.t, if, unless, when, may, might, can, could",
    "niet, indien, als, kan, nicht, falls, wenn, kann, pas, non, si, peut, no, não, se, inte, ikke, nie, ei, не",
    unspaced="未 不 可",
)
_STATUS_FIELD_WORDS = _any_of(
    "[a-z]*status, state, statut, état, estado, stato, stan, stav, tila, zustand, статус",
    "cancell?ed, availability, badge, label, flag, alert, notice, notes?, remarks?",
    "hinweis, bemerkung, opmerking, melding, remarque, mention, aviso, avviso",
)
_ANY_STATUS = re.compile(f"{_CANCELLED_WORDS}|{_POSTPONED_WORDS}|{_UNCONFIRMED_WORDS}")
_CANCELLED = re.compile(_CANCELLED_WORDS)
# Not "to be confirmed", which in another field is about that field.
_NOTICE = re.compile(
    rf"\W*(?:{_SUBJECT_WORDS}\W*)*(?:{_CANCELLED_WORDS}|{_POSTPONED_WORDS})"
    rf"(?:\W*{_SUBJECT_WORDS})*(?:\W+{_REASON_WORDS}.*)?[^\w?]*"
)
_HEDGE = re.compile(rf"{_HEDGE_WORDS}|\?")
_STATUS_FIELD = re.compile(_STATUS_FIELD_WORDS)


def status_of(record: ExportedRecord, span: EventSpan) -> str:
    """Tell whether an event is confirmed, tentative or cancelled."""
    if record.state == "withdrawn":
        return CANCELLED
    stated = {_stated_status(name, text) for name, type, text, _ in record.fields() if type == "text"}
    if CANCELLED in stated:
        return CANCELLED
    # Leaving is no proof of a cancellation: a feed may only have room for its newest items.
    if TENTATIVE in stated or _has_left_early(record, span):
        return TENTATIVE
    return CONFIRMED


def _has_left_early(record: ExportedRecord, span: EventSpan) -> bool:
    if record.state != "gone":
        return False
    left_at = record.left_at or record.last_seen
    if isinstance(span.start, datetime):
        return left_at < span.start
    return left_at.astimezone(load_time_zone(record.timezone)).date() < span.start


def _stated_status(name: str, text: str) -> str | None:
    """Return the status that a field states, if any.

    A field that is named as a status may say it anywhere. In any other, a clause must be just such a notice.
    """
    text = _folded(text[:_READ_LENGTH])
    if not _ANY_STATUS.search(text):
        return None
    if any(_STATUS_FIELD.fullmatch(_folded(word)) for word in words_of(name)):
        statements = [clause for clause in _split(text, _CLAUSE_END) if _is_statement(clause)]
    else:
        statements = [clause for clause in _possible_notices(name, text) if _NOTICE.fullmatch(clause)]
    if not statements:
        return None
    if any(map(_CANCELLED.search, statements)):
        return CANCELLED
    return TENTATIVE


def _possible_notices(name: str, text: str) -> list[str]:
    """Return the parts of a field's text in which a notice would be about the event itself."""
    pieces = _split(text, _SET_APART)
    if name.lower() in TITLES:
        # A play may be called "Cancelled".
        if len(pieces) < 2:
            return []
        return pieces
    clauses = _split(text, _CLAUSE_END)
    if name.lower() in PLACES:
        return [*clauses, *pieces]
    # Further on in running text, or after a colon, it may be about something else: "Support act: cancelled".
    is_label = len(text) <= _LONGEST_LABEL and ":" not in text and not _HEDGE.search(text)
    if is_label:
        return [*clauses[:1], *pieces]
    return clauses[:1]


def _split(text: str, separator: re.Pattern[str]) -> list[str]:
    return [piece for piece in separator.split(text) if piece.strip()]


def _is_statement(clause: str) -> bool:
    """Tell whether a clause states a status, unlike "not cancelled" or "refunds if cancelled"."""
    if _NOTICE.fullmatch(clause):
        return True
    rest, found = _ANY_STATUS.subn(" ", clause)
    return found > 0 and not _HEDGE.search(rest)
