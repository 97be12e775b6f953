"""Stems words, and tells a text's language by its commonest words as far as stemming needs it."""

import threading
from collections import Counter
from collections.abc import Iterable
from typing import Any

# The scripts in which spaces do not mark off words, for the `regex` package.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"

# The names of the Snowball stemmers.
STEMMERS = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "et": "estonian",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "hi": "hindi",
    "hu": "hungarian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "sv": "swedish",
    "tr": "turkish",
    "uk": "ukrainian",
}

_COMMONEST = {
    "arabic": "في من على إلى أن عن التي الذي مع هذا هذه بعد",
    "catalan": "el la els les de del i que amb per una és als dels aquest però més ha",
    "czech": "a se na je že ve do pro ale jako podle který které byl jsou také už při",
    "danish": "og i at det er en til på af for med den ikke har som der fra blev efter sig",
    "dutch": "de het een van en in is dat op te voor met zijn niet aan ook er bij naar wordt werd uit om",
    "english": "the of and to in a is that for it on was with as at by has have from are be he she they said an "
    "this but not will his her its their we you had were been would who which or",
    "estonian": "ja on ei et kui ka oli mis aga oma ning või kes seda siis",
    "finnish": "ja on ei että oli se hän mutta myös ovat kun mukaan sekä joka kuin",
    "french": "le la les de des du un une et est en que qui dans pour pas sur au aux avec ce il elle sont par l d à",
    "german": "der die das und in den von zu mit ist im dem nicht ein eine auf für sich des auch am bei nach wird",
    "greek": "και το να του η της την ο με για από στο στην των τα οι",
    "hindi": "के में की है और से को का पर ने हैं लिए",
    "hungarian": "a az és hogy nem is egy meg volt már csak szerint még vagy ezt",
    "indonesian": "yang dan di dengan untuk dari ini itu pada tidak dalam akan ke juga",
    "italian": "il la di che e è un una per in con del della non le gli dei nel alla sono ha anche",
    "lithuanian": "ir kad yra į su iš buvo tai bet kaip apie nuo dėl",
    "norwegian": "og i å det er en til på av for med den ikke har som at fra ble etter seg",
    "persian": "و در به از که این را با است برای آن شد",
    "polish": "i w na z się nie do że jest to o jak przez od po dla oraz",
    "portuguese": "o a os as de do da dos das e que em um uma para com não no na por ao é foi",
    "romanian": "și de la în a cu pe din că un o este nu pentru au fost care",
    "russian": "и в не на что с по как это из за от для он был также к",
    "serbian": "i je u da se na za su od sa koji nije će kao је да се су од са који",
    "spanish": "el la los las de del y que en un una por con para es se no al su lo como más ha",
    "swedish": "och i att det är en till på av för med den inte har som ett från om",
    "turkish": "ve bir bu da de için ile olarak çok daha olan sonra gibi ise",
    "ukrainian": "і в у не на що з та до як це від для він був також",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMONEST.items()}
_LANGUAGES_OF = {
    word: [language for language, words in COMMON_WORDS.items() if word in words]
    for word in frozenset[str]().union(*COMMON_WORDS.values())
}
_OF_THREAD = threading.local()


def guess_language(words: Iterable[str]) -> str | None:
    """None where the words do not tell, as in many a headline."""
    votes: Counter[str] = Counter()
    for word in _LANGUAGES_OF.keys() & words:
        votes.update(_LANGUAGES_OF[word])
    (best, most), (_, next_most), *_ = [*votes.most_common(2), ("", 0), ("", 0)]
    return best if most >= 2 and most > next_most else None


def stem(word: str, language: str) -> str:
    # A stemmer has state, so each thread has its own.
    stemmers = vars(_OF_THREAD)
    if language not in stemmers:
        stemmers[language] = _new_stemmer(language)
    return str(stemmers[language].stemWord(word))


def _new_stemmer(language: str) -> Any:
    if language == "ukrainian":
        # PyStemmer, which is Snowball compiled, does not have it yet.
        from snowballstemmer.ukrainian_stemmer import UkrainianStemmer

        return UkrainianStemmer()
    from Stemmer import Stemmer

    # Without its cache, since the callers have theirs.
    return Stemmer(language, 0)
