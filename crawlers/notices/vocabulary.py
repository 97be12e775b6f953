"""The words in which sources say that an event is cancelled, postponed or sold out, in many languages.

Each is a pattern for text that has been `folded`.
"""

import re
import unicodedata
from itertools import groupby

# Within a word's pattern: a group, a choice of letters, a letter that may be missing, or a word's boundary.
_VARYING = re.compile(r"(?<!\\b)\(\?:[^()]*\)\??|\[[^\]]*\]\??|[^(]\?|\\b")
_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Put a text into small letters, without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.lower()))


def any_of(*lines: str, unspaced: str = "") -> str:
    """Make a pattern for folded text that matches any of some whole words, given with commas between them.

    `unspaced` has words of scripts in which a word has no space around it, given with spaces between them.
    """
    whole_words = "|".join(word.strip() for word in ",".join(lines).split(","))
    choices = "|".join([rf"\b(?:{whole_words})\b", *unspaced.split()])
    return folded(f"(?:{choices})")


def any_stem_of(pattern: str) -> str:
    """Make a quick pattern for such a pattern's words: for each, the longest run of letters that all its forms have."""
    plain = _VARYING.sub(" ", pattern)
    stems = {max(re.findall(r"[^\s(?:)]+", word), key=len) for word in plain.split("|")}
    # Grouped by their first letters, they are searched for several times as fast.
    groups = []
    for initial, alike in groupby(sorted(stems), key=lambda stem: stem[0]):
        endings = "|".join(re.escape(stem[1:]) for stem in alike)
        groups.append(f"{re.escape(initial)}(?:{endings})")
    return "|".join(groups)


CANCELLED_WORDS = any_of(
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
POSTPONED_WORDS = any_of(
    "(?:event ?)?postponed, uitgesteld, verschoben, vertagt, reportée?s?, ajournée?s?, rinviat[oaie], rimandat[oaie]",
    "aplazad[oa]s?, pospuest[oa]s?, adiad[oa]s?, ajorna(?:t|da), amânat[aă]?",
    "uppskjute[nt], framflyttad, udsat, udskudt, utsatt, siirretty, przełożon[aey], odložen[aoéý]?",
    "elhalasztva, ertelendi, отложен[аоы]?, відкладено, αναβλήθηκε, αναβάλλεται, נדחה, مؤجل, ditunda",
    unspaced="延期 推迟 연기됨",
)
SOLD_OUT_WORDS = any_of(
    "sold[ -]?out, fully booked, booked out, uitverkocht, volzet, volgeboekt, ausverkauft, ausgebucht",
    "complets?, épuisée?s?, (?:à )?guichets fermés, (?:tutto )?esaurit[oaie], agotad[oa]s?, aforo completo",
    "esgotad[oa]s?, exhauri(?:t|da|des), epuizat[eaă]?, slutsål[dt], utsål[dt], fullbokat, udsolgt, utsolgt, uppselt",
    "loppuunmyyty, välja müüdud, izpārdots, išparduota, wyprzedan[aeoy], brak biletów, vyprod[aá]n[oaéý]?",
    "vypredan[aéý], rasprodan[ao]?, razprodan[ao]?, elfogyott, teltház, tükendi, habis terjual, terjual habis",
    "распродан[аоы]?, билетов нет, аншлаг, розпродано, εξαντλήθηκαν, אזלו הכרטיסים, نفدت التذاكر",
    unspaced="完売 売り切れ 售罄 售完 매진",
)
UNCONFIRMED_WORDS = any_of(
    "tentative, provisional, unconfirmed, not (?:yet )?confirmed, to be confirmed, tbc",
    "onder voorbehoud, voorlopig, unter vorbehalt, vorläufig, à confirmer, sous réserve, da confermare, por confirmar",
)
# Only where they are set apart are these a notice.
CANCELLATION_WORDS = any_of("cancell?ation notice, notice of cancell?ation, absage, annulation, afgelasting")
AVAILABLE_WORDS = any_of("in stock, available, availability, pre ?order, pre ?sale")
EVENT_WORDS = any_of(
    "event, concert, show, performance, meeting, session, hearing, class, date, tour",
    "evenement, voorstelling, vergadering, veranstaltung, konzert, vorstellung, termin, sitzung",
    "événement, spectacle, séance, représentation, réunion, evento, concierto, concerto, función, spettacolo",
    unspaced="公演 開催 活动",
)
LINKING_WORDS = any_of(
    "status, this, the, is, was, has, been, now, sadly, unfortunately, dit, deze, het, de, helaas",
    "die, das, der, diese[rs]?, ist, wurde, wird, leider, ce, cet, cette, le, la, l, est, a, été",
    "el, este, il, o, ha, sido, è, stato, foi",
    unspaced="已 됨",
)
# What may stand beside the word in a notice such as "This concert has been cancelled".
SUBJECT_WORDS = f"(?:{EVENT_WORDS}|{LINKING_WORDS})"
TICKET_WORDS = any_of(
    "tickets?, are, all, kaarten, zijn, karten, sind, bereits, billets, places, entradas, localidades, entrades",
    "biglietti, posti, bilhetes, ingressos, lotação, biljetter, billetter, bilety, vstupenky, biletler, билеты",
    unspaced="チケット 门票 전석",
)
REASON_WORDS = any_of(
    "due, because, owing, until, wegens, vanwege, wegen, aufgrund, krankheitsbedingt, pour, en raison, suite, por, per"
)
HEDGE_WORDS = any_of(
    "not, never, no longer, isn.t, if, unless, when, may, might, can, could",
    "niet, indien, als, kan, nicht, falls, wenn, kann, pas, non, si, peut, no, não, se, inte, ikke, nie, ei, не",
    unspaced="未 不 可",
)
NEARLY_WORDS = any_of(
    "almost, nearly, soon, partly, partially, previously, bijna, fast, bald, teilweise, presque, bientôt, quasi",
    "casi, quase, gairebé, nästan, næsten, nesten, melkein, lähes, prawie, téměř, takmer, skoro, majdnem, почти",
    unspaced="間近 即将 임박",
)
# One kind of ticket can sell out while the others have not.
TIER_WORDS = any_of("vip, birds?, tier, phase, presale, vorverkauf, frühbucher, voorverkoop, préventes?, preventa")
STATUS_FIELD_WORDS = any_of(
    "[a-z]*status, state, statut, état, estado, stato, stan, stav, tila, zustand, статус",
    "cancell?ed, availability, badge, label, flag, alert, notice, notes?, remarks?",
    "hinweis, bemerkung, opmerking, melding, remarque, mention, aviso, avviso",
)
