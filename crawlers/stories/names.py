"""Cuts the authors' names out of a byline, without its label, date, job titles, addresses and paper."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import dropwhile

from crawlers.values import find_values
from crawlers.values.ages import find_age
from crawlers.values.locales import UNSPACED, fold

LONGEST_BYLINE = 300
# Stands where an element of the markup begins or ends, which often is all that parts a name from a job title.
BOUNDARY = "\n"
_MOST_WORDS = 6
_LONGEST_NAME = 60


def _words(listed: str) -> frozenset[str]:
    return frozenset(fold(listed).split())


def _any_of(listed: str) -> str:
    """Make a pattern of words, in which "+" is a space."""
    return "|".join(sorted(listed.split(), key=len, reverse=True)).replace("+", r"\s+")


_BY = _any_of(
    "by von par por door di av af przez od eftir oleh nga "
    "від بقلم كتب كتبت מאת כתב από γράφει+ο γράφει+η a+cura+di του της"
)
_LABELS = _any_of(
    "authors? writer reporter byline words story text tekst texte texto testo teksti autor autorin autoren autora "
    "autore auteur auteure författare forfatter kirjoittaja szerző írta yazar yazan penulis tác+giả автор авторы "
    "автори текст الكاتب लेखक ผู้เขียน 作者 著者 筆者 执笔 撰文 文 글"
)
_WRITTEN = _any_of(
    "written posted published filed submitted contributed compiled story article words text reporting reported "
    "report review analysis opinion column commentary geschrieben verfasst veröffentlicht artikel beitrag kommentar "
    "écrit rédigé publié recueillis escrito publicado scritto pubblicato articolo geschreven geplaatst gepubliceerd "
    "skrivet skriven skrevet publicerad napisane opublikowano ditulis ago [ap]\\.?m\\.? uhr"
)
_SEPARATORS = "|｜·•—–/／;»>"
# "By" opens the line or one of its parts, or follows a date or a word such as "written". "Edited by" names no author.
_LABEL = re.compile(
    rf"""(?:^|[{_SEPARATORS},\n\d]|\s-|\b(?:{_WRITTEN})(?:\ (?:and|&)\ \w+)?)\s*(?:{_BY})(?:\s*:|(?=\s))
       | \b(?:{_WRITTEN})\ d[ae](?=\s)
       | (?:^|[{_SEPARATORS},\n\d(（])\s*(?:{_LABELS})\s*[:：/／|｜=＝]
       | (?:^|[\s(（【])(?:\w{{0,5}}[记記]者[\s:：]|作者[:：])""",
    re.IGNORECASE | re.VERBOSE,
)
_NAME_LIKE_LABEL = re.compile(r"(?:Di|Oleh|Nga) \S+")
_OTHER_CREDIT = re.compile(
    r"\b(?:photo\w*|foto\w*|фото|pictures?|images?|imagen|bild|beeld|illustr\w+|ilustr\w+|videos?|graphics?|edited|"
    r"reviewed|checked|translated|sponsored|presented|powered|designed)\b|摄|攝|撮影|写真|사진",
    re.IGNORECASE,
)
_CREDITS_WRITING = re.compile(r"\b(?:story|words|text[eo]?|tekst|written|текст)\b", re.IGNORECASE)

_ADDRESS = re.compile(
    r"(?:https?://|www\.)\S+|[^\s,(<]*@[\w.-]+|\b[\w-]+\.(?:com|org|net|co\.\w\w)\b\S*", re.IGNORECASE
)
_BRACKETED = re.compile(r"[(（\[<][^()（）\[\]<>]*[)）\]>]")
# As in "Ann Lee Pictures: Bob Roe" and "Ann Lee Associated Press".
_FURTHER_LABEL = re.compile(rf"(\w+ \w+|[{UNSPACED}]) (?:[^\W\d]+ ?[:：]|(?:The )?Associated Press).*", re.DOTALL)
_NEWS_OF_DATE = re.compile(r"(?i:last )?(?:Updated|Published|Posted)\b|\d")
_END_OF_NAMES = re.compile(rf"[{_SEPARATORS}:：)）】]|\s-+(?:\s|$)")
_AND = _any_of("and & with und et avec y e en och og i ja ve és dan și и і та και و")
_JOINT = re.compile(rf"(\s*,\s*(?:(?:{_AND}|AND)\s+)?|\s+(?:{_AND}|AND)\s+|\s*[、，・]\s*)")
_SUFFIX = re.compile(r",\s*(?=(?:Jr|Sr|II|III)\b)")
_DEGREE = re.compile(r"(?:[A-Z][a-z]?\.? ?){1,2}[A-Z]\.?")
_UNSPACED_NAME = re.compile(rf"[{UNSPACED}]")
_UNSPACED_ROLE = re.compile(r"(?:本报|本報|特派|实习|通讯)?(?:[记記]者|編集委員|通讯员|기자|特派員|报道|報導)")
_KOREAN_REPORTER = re.compile(r"\b([가-힣]{2,4}) (?:기자|특파원)\b")

_PARTICLES = _words(
    "de del della los las der den di da das do dos du la le van von vom zu ter ten af av al el bin ibn ap y i e"
)
# Job titles. A word with "*" also counts as the end of a compound, as in "Sportredakteurin".
_ROLES = _any_of(
    "*writer *reporter *editor *correspondent columnist contributor *journalist intern producer critic publisher "
    "author analyst staff special *redakteur *korrespondent mitarbeiter autor *redacteur verslaggever envoye "
    "periodista corresponsal redactor redator jornalista correspondente giornalista inviato *redaktor dziennikarz "
    "toimittaja *корреспондент журналист редактор обозреватель"
).replace("*", r"\w*")
_ROLE = re.compile(rf"(?:{_ROLES})(?:s|e|a|in|innen|en)?")
_ROLE_AFTER_NAME = re.compile(
    rf"(?:[,*–]|\bstaff) ?(?:\w+ ){{0,4}}(?<!the ){_ROLE.pattern} ?(?:$|[,*–/\d]|(?:at|for) )"
)
_BEFORE_ROLE = _words(
    "staff senior junior chief special guest contributing freelance managing executive deputy associate assistant "
    "news sports sport political politics business education health science crime court courts city hall local "
    "democracy community digital multimedia features arts investigative trainee foreign national content our "
    "unser unserem unserer notre nuestro nuestra onze"
)
# What has one of these is a part of the paper, or a stand-in for a name.
_NOBODY = _words(
    "admin administrator administrador administrateur webmaster user desk newsdesk team newsroom editorial "
    "editors redaktion redaktionen redactie redaction redaccion redacao redazione redakcja redakce toimitus "
    "редакция редакція админ администратор anonymous anonym unknown unbekannt none null undefined name default "
    "byline contributed submitted sponsored share follow subscribe email profile posts about comments view bio "
    "編集部 编辑部 管理员 管理者 관리자"
)
# Words of employers, places and offices, which follow a name as a second name would.
_OF_ORGANISATIONS = _words(
    "the press news times post herald journal gazette tribune daily weekly media agency agencies service bureau "
    "university institute department network radio magazine online zeitung new san los town county "
    "director manager officer president professor"
)
# Any other word in lower case is an account's name.
_AGENCIES = _words("dpa afp apa sda epd ap reuters")
# A name may go on with one of these: "on 4 March", "in Berlin", "for the Courier".
_AFTER_NAME = _words("on in at for of from to am um aus fur le a pour el en para il da op voor den pa em na w в")


@dataclass(frozen=True)
class NameReader:
    # The names that the paper goes by.
    papers: Collection[str]
    language: str | None

    def stated(self, text: str) -> list[str]:
        """Read what the markup gives as the author. Software may write it in lower case, or as "Lee, Ann"."""
        inverted = re.fullmatch(r"([^\s,]+), ([^\s,]+(?: \w\.)?)", text)
        if inverted and all(self._names_in(part) for part in inverted.groups()):
            text = f"{inverted[2]} {inverted[1]}"
        if text.islower() and re.fullmatch(r"[^\W\d_]+ [^\W\d_]+", text) and not _LABEL.match(text):
            text = text.title()
        return self.marked(text.replace(";", ","))

    def marked(self, text: str) -> list[str]:
        """Read an element that the markup calls a byline."""
        label = _LABEL.search(text[:LONGEST_BYLINE])
        if label and not _NAME_LIKE_LABEL.fullmatch(text):
            return self._after(label, text)
        if _OTHER_CREDIT.search(_END_OF_NAMES.split(text)[0]):
            return []
        names = self._names_in(re.sub(r"^d[ae] (?=\S+ \S)", "", text))
        if not names or names[0] == text.strip():
            return names
        # Beside a date there may as well stand a section, or the word for "Published".
        is_doubtful = not _is_full_name(names[0]) or fold(names[0]).split()[0] in _BEFORE_ROLE
        if is_doubtful and re.search(r"[\d:]", text):
            return []
        return names

    def labelled(self, text: str) -> list[str]:
        """Read a line that only its words show to be a byline: a label before a name, or a job title after it."""
        korean_names = _KOREAN_REPORTER.findall(text)
        if korean_names and not _OTHER_CREDIT.search(text):
            return korean_names
        for label in _LABEL.finditer(text):
            names = self._after(label, text)
            # "Von Berlin" is no byline.
            is_sure = (
                ":" in label[0] or (label[0].strip().lower() == "by" and ":" not in text) or len(label[0].split()) > 1
            )
            if names and (_is_full_name(names[0]) or is_sure):
                return names
        if _OTHER_CREDIT.search(text) or not (
            _UNSPACED_ROLE.search(text) or _ROLE_AFTER_NAME.search(fold(text.replace(BOUNDARY, ",")))
        ):
            return []
        return list(filter(_may_be_further_name, self._names_in(text)))

    def _after(self, label: re.Match[str], text: str) -> list[str]:
        credit = re.split(rf"[{_SEPARATORS},]", text[: label.end() - 1])[-1]
        if _OTHER_CREDIT.search(credit) and not _CREDITS_WRITING.search(credit):
            return []
        return self._names_in(text[label.end() :])

    def _names_in(self, text: str) -> list[str]:
        """Read the list of names with which a text begins."""
        names: list[str] = []
        for joint, piece in _pieces_of(self._without_clutter(text)):
            written, _, rest = piece.partition(BOUNDARY)
            if not names and _ROLE.fullmatch(fold(written)):
                written, _, rest = rest.strip().partition(BOUNDARY)
            name = self._name_in(written, may_have_role=joint != ",")
            if name and (not names or _may_be_further_name(name)):
                names.append(name)
            elif name and joint in _PARTICLES:
                names[-1] += f" {joint} {name}"
            elif not names:
                break
            if name and name != written and not rest and not _has_role(written):
                # What follows "Ann Lee in Paris" is a place.
                break
        return names

    def _without_clutter(self, text: str) -> str:
        # Feeds write "ann@example.org (Ann Lee)".
        text = _ADDRESS.sub(BOUNDARY, text[:LONGEST_BYLINE]).strip().removeprefix("(")
        text = _BRACKETED.sub(" ", text)
        text = _UNSPACED_ROLE.sub(" ", _SUFFIX.sub(" ", text))
        text = _FURTHER_LABEL.sub(r"\1", text)
        for paper in self.papers:
            text = _before_paper(text, paper.removeprefix("The "))
        age = find_age(text, self.language or "en")
        if age:
            text = f"{text[: age.start]}|{text[age.end :]}"
        if re.search(r"\d", text):
            for start, end, _ in reversed(find_values(text, self.language, with_prices=False)):
                text = f"{text[:start]}|{text[end:]}"
        # Another name may follow a separator, but as likely a section or a place.
        parts = (part.strip(f" ,.{BOUNDARY}") for part in _END_OF_NAMES.split(text))
        return _NEWS_OF_DATE.split(next(filter(None, parts), ""))[0]

    def _name_in(self, written: str, may_have_role: bool) -> str | None:
        words = written.split()
        if _has_role(written):
            words = self._beside_role(words) if may_have_role else []
        length = next((place for place, word in enumerate(words) if not _may_be_in_name(word)), len(words))
        while length and words[length - 1] in _PARTICLES:
            length -= 1
        if length < len(words) and fold(words[length]) not in _AFTER_NAME:
            return None
        name = " ".join(words[:length]).strip(" ,-")
        if not 0 < length <= _MOST_WORDS or not 1 < len(name) <= _LONGEST_NAME:
            return None
        is_phrase = words[0] == "The" and _OF_ORGANISATIONS.isdisjoint(fold(name).split()[1:])
        if is_phrase or not _NOBODY.isdisjoint(re.findall(r"\w+", fold(name))) or self._is_paper(name):
            return None
        return name

    def _beside_role(self, words: list[str]) -> list[str]:
        """Give the full name in "Ann Lee Courier Staff Writer" or "our reporter Ann Lee", or nothing."""
        of_role = _BEFORE_ROLE | _words(" ".join(self.papers))
        place = next((place for place, word in enumerate(words) if _has_role(word)), 0)
        before = words[:place]
        while len(before) > 2 and fold(before[-1]) in of_role:
            before.pop()
        if len(before) > 1 and fold(before[0]) not in of_role:
            return before
        after = list(dropwhile(_has_role, words[place:]))
        if len(after) > 1 and not after[0].islower():
            return after
        return []

    def _is_paper(self, name: str) -> bool:
        """A part of the paper's name counts too, unless it could be a person's, as in "Ann Lee's Notebook"."""
        words = set(fold(name).split())
        is_like_person = _is_full_name(name) and words.isdisjoint(_OF_ORGANISATIONS)
        for paper in self.papers:
            if _letters(name) == _letters(paper):
                return True
            if not is_like_person and words - {"the"} <= set(fold(paper).split()):
                return True
        return False


def _before_paper(text: str, paper: str) -> str:
    """Cut the text off where it names the paper. A name of one word, such as "Sun", may also be a person's."""
    for match in re.finditer(rf"(?<!\w)(?:the )?{re.escape(paper)}(?!\w)", text, re.IGNORECASE):
        before = text[: match.start()]
        if " " in paper or len(_JOINT.split(before)[-1].split()) > 1:
            return before
    return text


def _pieces_of(text: str) -> Iterator[tuple[str, str]]:
    """Split at commas and at "and". Each piece comes with what joins it to the last, folded."""
    parts = ["", *_JOINT.split(text)]
    for joint, piece in zip(parts[::2], parts[1::2], strict=True):
        yield fold(joint), piece.strip()


def _has_role(written: str) -> bool:
    return any(map(_ROLE.fullmatch, fold(written).split()))


def _may_be_in_name(word: str) -> bool:
    if word in _AGENCIES:
        return True
    # As in "d'Arcy" and "al-Masri".
    stem = re.sub(r"^\w\w?['’-]", "", word.lstrip("\"'“‘"))
    return word in _PARTICLES or (
        stem[:1].isalpha() and not (stem[0].islower() and word[0].islower()) and "_" not in word
    )


def _is_full_name(name: str) -> bool:
    return " " in name or bool(_UNSPACED_NAME.match(name))


def _may_be_further_name(name: str) -> bool:
    """After a first name there often stands a town, a degree, an employer or half of a job title."""
    words = fold(name).split()
    is_other = (
        words[0] in _BEFORE_ROLE
        or name[0].islower()
        or not _OF_ORGANISATIONS.isdisjoint(words)
        or _DEGREE.fullmatch(name)
    )
    return _is_full_name(name) and not is_other


def _letters(name: str) -> str:
    return re.sub(r"^the |\W", "", fold(name))
