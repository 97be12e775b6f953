"""What a column's own words give away, in many languages: a place, a category, a status, a button or a counter."""

import re
from collections.abc import Sequence
from functools import cache
from statistics import median

from crawlers.formats.data.roles import LONG_TEXT, USUAL
from crawlers.notices.vocabulary import CANCELLED_WORDS, POSTPONED_WORDS, SOLD_OUT_WORDS, any_of, folded
from crawlers.values import grammar
from crawlers.values.locales import fold, split
from crawlers.values.moments import declared_vocabulary

# The share of the texts that must have a telling word. Many places have none, as "Paradiso".
TELLING_SHARE = 0.4
LONGEST_NAME = 60
LONGEST_CATEGORY = 30
LONGEST_CAPTION = 40

_PLACE = any_of(
    "room, rm, halls?, auditorium, stage, studios?, theat(?:re|er), cent(?:er|re), library, church, cathedral, chapel",
    "park, arena, stadium, club, lounge, gallery, museum, building, floor, chambers?, courtroom, campus, school, hotel",
    "foyer, lobby, house, bar, pub, café, venue, field, grounds, university, college, market, brewery, winery",
    "garden, plaza, square, online, virtual, zoom, webex, street, st, avenue, ave, road, rd, blvd",
    r"\w*(?:saal|halle|raum|bühne|haus|kirche|platz|straße|strasse|zentrum|keller|theater|bibliothek|garten)",
    r"\w*(?:zaal|kerk|huis|plein|straat|centrum|podium|schouwburg|kamer|salen|scenen|huset|kyrkan?|kirke|sali|talo)",
    "salle, église, maison, espace, mairie, médiathèque, rue, sala, salón, teatro, auditorio, centro, iglesia, palacio",
    "biblioteca, calle, chiesa, palazzo, piazza, aula, igreja, rua, sál, scena, divadlo, klub, terem, salonu, sahne",
    "зал, сцена, театр, клуб, центр, αίθουσα, θέατρο",
    unspaced="ホール 会館 劇場 会議室 剧院 剧场 中心 会议室 音乐厅 극장 회관",
)
_CATEGORY = any_of(
    "jazz, rock, pop, folk, blues, metal, punk, indie, soul, hip.?hop, techno, electronic, classical, opera, ballet",
    "concerts?, music, comedy, cabaret, dance, drama, films?, cinema, talks?, lectures?, workshops?, seminar, webinar",
    "exhibitions?, festival, family, kids, sports?, news, politics, business, culture, opinion, meetings?, party",
    "konzerte?, musik, klassik, oper, tanz, kabarett, schauspiel, lesung, vortrag, führung, ausstellung, kinder",
    "muziek, klassiek, dans, toneel, lezing, jeugd, musique, danse, humour, conférence, exposition, atelier, spectacle",
    "música, danza, cine, concierto, taller, exposición, concerto, mostra, prosa, koncert, konsert, концерт, спектакль",
)
# A name with one of these words is a place, and the word by itself is a category.
_ART = any_of("theat(?:re|er), teatro, teatr, divadlo, театр, club")
_STATUS = f"{CANCELLED_WORDS}|{POSTPONED_WORDS}|{SOLD_OUT_WORDS}"
_AT = r"(?:@|\bat|📍) ?$"
_BY = r"\b(?:by|par|por|door) $"
_SUPPORT = r"^(?:\+|w/|support\b)"
_CODE = r"(?=.*\d.*\d)(?!.*[^\W\dA-Z]{4})[\w.:/ ,;()#–-]{3,40}"
_SIGNS_BEFORE = {"season": r"\bs$", "episode": r"(?:\de|\bep\.? ?)$"}
_YEAR = r"\b(?:19|20)\d\d\b"
_FORMS = {
    "email": r"^[\w.+-]+@[\w-]+\.[\w.]+$",
    "phone": r"^(?:\+\d[\d ()/.-]{8,18}|\(?\d{3}\)?[ .-]\d{3}[.-]\d{4})$",
    "image": r"^https?://\S+\.(?:avif|gif|jpe?g|png|webp)\b",
    "audio": r"^https?://\S+\.(?:mp3|m4a|ogg)\b",
    "age": r"^[12]?\d\+$",
    "duration": r"^\d{1,3} ?min\.?$",
    "rating": r"^★[★☆½]*$",
    "coordinates": r"^-?\d+\.\d{3,}(?:,| |, )-?\d+\.\d{3,}$",
}
_PARTIES = r"\S (?:v|vs|c)\.? \S|^(?:in re|in the matter|matter of|ex parte)\b"

_PREPOSITION = any_of(
    "and, at, in, on, by, for, from, to, with, of, um, am, im, auf, von, bis, mit, om, op, van, tot, met, door",
    "à, au, le, de, du, par, avec, en, el, por, con, a, di, da, dal, al, em, com, w, od, do, v, в",
)
_ACTION_WORDS = any_of(
    "more, read, learn, view, see, continue, details?, info, information, tickets?, buy, book, order, register, rsvp",
    "sign up, apply, add to, save, share, tweet, like, follow, print, e-?mail, download, open, play, listen, watch",
    "facebook, twitter, whatsapp, linkedin, instagram, pinterest, ical, ics, google, permalink, reply, click, here",
    r"mehr, weiter\w*, karten, kaufen, buchen, anmeld\w+, teilen, merken, infos, zum, zur, jetzt, reservier\w+",
    r"meer, lees, bekijk, kaarten, koop, bestel\w*, reserve\w*, delen, deel, aanmelden",
    "plus, lire, voir, suite, billets?, billetterie, acheter, partager, découvrir, más, leer, ver, entradas, comprar",
    "compartir, detalles, leggi, scopri, dettagli, biglietti, acquista, condividi, mais, bilhetes, ingressos",
    "läs, mer, köp, biljetter, læs, køb, les, kjøp, billetter, lue, lisää, osta, liput, więcej, czytaj, kup, bilety?",
    "více, vstupenky, koupit, tovább, részletek, jegy\\w*, devamı, подробнее, далее, купить, билеты, περισσότερα",
    unspaced="詳細 詳しく もっと 続き チケット 購入 详情 更多 查看 购票 分享 자세히 더보기 예매",
)
_FILLER = rf"{_PREPOSITION}|(?:google )?maps?|directions|(?:pdf|docx?)?[, ]*(?:[\d.,]+ ?[kmg]i?[bo])?"
_COUNTED = any_of(
    "comments?, replies, reply, views?, likes?, shares?, reactions?, hits, going, interested, min(?:ute)?s? read",
    "kommentare?, aufrufe, (?:min.{0,6})?lesezeit, reacties?, (?:min.{0,6})?leestijd, commentaires?, vues",
    r"min.{0,6} de lect\w+, comentarios?, visitas, commenti, komentarz\w*, комментари\w+, просмотр\w*",
    unspaced="评论 阅读 跟贴 コメント 댓글 조회",
)
_COUNT = rf"[\d\W]*(?:k |no )?{_COUNTED}[\d\W]*"


def evident_meaning(texts: Sequence[str]) -> str:
    """Say what texts are if their form leaves no doubt."""
    return next((meaning for meaning, form in _FORMS.items() if _share(form, texts) >= USUAL), "")


def calendar_part(texts: Sequence[str], language: str | None) -> str:
    """Say whether all the texts are only a "weekday", a "month" with or without its year, or a "year"."""
    if all(re.fullmatch(_YEAR, text) for text in texts):
        return "year"
    vocabulary = declared_vocabulary(language)
    parts = {"weekday": grammar.WEEKDAY, "month": grammar.MONTH}
    for text in set(texts):
        tokens = [token for token in split(fold(re.sub(_YEAR, "", text))) if token.strip() not in ".,-"]
        words = vocabulary.words(tokens)
        parts = {name: symbol for name, symbol in parts.items() if len(words) == 1 and symbol in words[0].symbols}
        if not parts:
            break
    return next(iter(parts), "")


def meaning_of_numbers(before: Sequence[str]) -> str:
    """Say what numbers are, by the sign before each, as in "S02E11"."""
    return next((meaning for meaning, sign in _SIGNS_BEFORE.items() if _share(sign, before) >= USUAL), "")


def meaning_of_texts(texts: Sequence[str], before: Sequence[str]) -> str:
    """Say what texts are, if their words tell. `before` has what stands before each."""
    length = median(map(len, texts))
    if length > LONG_TEXT:
        return "description"
    if sum(bool(re.fullmatch(_CODE, text)) for text in texts) >= USUAL * len(texts):
        return "number"
    if length > LONGEST_NAME:
        return ""
    if sum(folded(text) in _countries() for text in texts) >= USUAL * len(texts):
        return "country"
    if length <= LONGEST_CATEGORY and _share(_STATUS, texts) >= TELLING_SHARE:
        return "status"
    if _share(_SUPPORT, texts) >= USUAL:
        return "support"
    if _share(_BY, before) >= USUAL:
        return "author"
    names = [text for text in texts if not re.fullmatch(_ART, folded(text))]
    places = max(_share(_PLACE, names) * len(names) / len(texts), _share(_AT, before))
    categories = _share(f"{_CATEGORY}|^{_ART}$", texts)
    if places >= max(categories, TELLING_SHARE):
        return "location"
    if categories >= TELLING_SHARE and length <= LONGEST_CATEGORY:
        return "category"
    return ""


@cache
def _countries() -> set[str]:
    from babel import Locale

    return {folded(name) for name in Locale("en").territories.values()} | {"great britain", "uk", "usa"}


def _share(pattern: str, texts: Sequence[str]) -> float:
    return sum(bool(re.search(pattern, folded(text))) for text in texts) / max(1, len(texts))


def is_name(caption: str) -> bool:
    """Tell a caption that can be a field's name from a sentence, and from linking words such as "posted by"."""
    is_link = re.search(f"{_PREPOSITION}$", folded(caption))
    return len(caption) <= LONGEST_CAPTION and any(map(str.isalpha, caption)) and not is_link


def is_proper_name(text: str) -> bool:
    is_category = re.search(_CATEGORY, folded(text))
    return len(text) <= LONGEST_CAPTION and not text[0].islower() and not is_category


def has_year(text: str) -> bool:
    return bool(re.search(_YEAR, text))


def names_parties(text: str) -> bool:
    """Tell the name of a court's case, or of a match."""
    return bool(re.search(_PARTIES, text, re.IGNORECASE))


def is_action(text: str) -> bool:
    """Tell whether a text has the words of a button, such as "Read more"."""
    return bool(re.search(_ACTION_WORDS, folded(text)))


def is_filler(text: str) -> bool:
    """Tell whether a text only leads to another, as "by" and "(map)" do, or describes a link's file."""
    return bool(re.fullmatch(_FILLER, folded(text).strip("()[]+ ")))


def is_count(text: str) -> bool:
    """Tell whether a text is a count such as "12 comments" or "3 min read", or only the words of one."""
    return len(text) <= LONGEST_CATEGORY and bool(re.fullmatch(_COUNT, folded(text)))
