"""What people write around dates and times that CLDR does not list. A "+" joins the words of a phrase."""

from crawlers.values.grammar import (
    AM,
    CLOCK_PREFIX,
    DAY_SUFFIX,
    EVENING,
    FILLER,
    HALF_PAST,
    HOUR_SUFFIX,
    MINUTE_SUFFIX,
    MONTH,
    NAMED_HOUR,
    PERIOD,
    PM,
    RELATIVE,
    TONIGHT,
    UNSUPPORTED,
    UNTIL,
    UTC,
    WEEKDAY,
    YEAR_SUFFIX,
)

EVERYWHERE = {
    DAY_SUFFIX: "st nd rd th o 日 号 號 일",
    YEAR_SUFFIX: "年 년",
    CLOCK_PREFIX: "h",
    HOUR_SUFFIX: "h hr hrs hs o'clock 時 时 点 點 시",
    MINUTE_SUFFIX: "min 分 秒 분 초",
    HALF_PAST: "半 반",
    TONIGHT: "tonight vanavond heute+abend ce+soir esta+noche stasera ikväll 今晚 今夜",
    FILLER: "the of on at from t",
    UNTIL: "to until till til through thru 至 到",
    UTC: "z ut utc gmt",
    UNSUPPORTED: "half quarter halb halv viertel kwart quart demi last next ago bc bce",
}

# The columns: until, filler, day suffix, clock prefix, hour suffix.
_COLUMNS = (UNTIL, FILLER, DAY_SUFFIX, CLOCK_PREFIX, HOUR_SUFFIX)
_NORWEGIAN = "til | den fra | | kl klokken klokka |"
_ROWS = {
    "af": "tot | van op om | ste de | | uur",
    "ar": "إلى حتى | من في يوم | | الساعة |",
    "bg": "до | от на в | ви ри ти ми | | ч часа",
    "ca": "a al fins fins+al fins+a | de del el | r er | a+les a+la | hores",
    "cs": "do až | od v ve dne | | | hod hodin",
    "da": "til | den d fra | | kl klokken |",
    "de": "bis bis+zum | am den dem der vom von um ab | | | uhr",
    "el": "έως μέχρι | από στις | η ης | ώρα |",
    "es": "a al hasta hasta+el hasta+las | de del el desde las | ro ero | a+las a+la | horas",
    "et": "kuni | | | kell kl |",
    "fi": "| | | klo kello |",
    "fr": "au à jusqu'au jusqu'à | le du de dès à | er e ère ème | | heure heures",
    "he": "עד | ב יום | | בשעה |",
    "hi": "से | को | | | बजे",
    "hr": "do | od u | | | sati",
    "hu": "| | án én jén a e tól től ig | | óra órakor órától kor",
    "id": "sampai hingga s/d | tanggal | | pukul jam |",
    "is": "til | frá | | kl |",
    "it": "al a alle fino+al | il dal dalle del di | | ore alle dalle alle+ore dalle+ore |",
    "ja": "から | まで | | |",
    "ko": "부터 | 까지 | | |",
    "lt": "iki | nuo | | | val",
    "lv": "līdz | no | | plkst |",
    "nb": _NORWEGIAN,
    "nl": "t/m tm tot tot+en+met | van vanaf op om | e ste de | | u uur",
    "nn": _NORWEGIAN,
    "no": _NORWEGIAN,
    "pl": "do | od o w dnia | go | godz godzina godzinie g |",
    "pt": "a até às | de do em dia das às | | | horas",
    "ro": "până+la | de la din pe | | ora orele |",
    "ru": "по до | с со в от | го е | | ч часов",
    "sk": "do až | od o dňa | | | hod",
    "sl": "do | od ob | | | uri",
    "sr": "do до | od од u у | | | časova часова",
    "sv": "till | den från | a e | kl klockan |",
    "th": "ถึง | วันที่ ที่ พ.ศ. | | เวลา | น",
    "tr": "| | | saat |",
    "uk": "по до | з о об від | го | | год",
    "vi": "đến | từ ngày năm lúc | | | giờ g",
}
_YEAR_SUFFIXES = {
    "bg": "година",
    "hr": "g godine",
    "pl": "r roku",
    "ru": "года год",
    "sr": "г godine",
    "uk": "року рік",
}

# Names in daily use beside CLDR's.
OTHER_NAMES = {
    "ar": {
        "منذ # أيام": (RELATIVE, -1),
        "منذ # يوم": (RELATIVE, -1),
        "منذ يومين": (RELATIVE, -2),
    },
    "de": {
        "mrz": (MONTH, 3),
        "jänner": (MONTH, 1),
        "jän": (MONTH, 1),
        "sonnabend": (WEEKDAY, 1 << 5),
    },
    "en": {
        "a.m.": (PERIOD, AM),
        "p.m.": (PERIOD, PM),
        "weds": (WEEKDAY, 1 << 2),
        "midday": (NAMED_HOUR, 12),
        "a day ago": (RELATIVE, -1),
        "a week ago": (RELATIVE, -7),
    },
    "es": {"setiembre": (MONTH, 9)},
    "pl": {"dziś": (RELATIVE, 0)},
    "vi": {f"thứ {day + 2}": (WEEKDAY, 1 << day) for day in range(6)},
    "zh": {"晚": (PERIOD, EVENING), "今日": (RELATIVE, 0), "昨日": (RELATIVE, -1)},
}

# What a title or a heading calls a list. Beside one of these, a year is that of the list and not part of a name.
# A word with "*" counts anywhere in a longer one, for the sake of endings and of compounds such as "Ratssitzungen".
AHEAD_WORDS = """
    agenda upcoming forthcoming what's+on coming+up calend* kalend* program* spielplan* speellijst termine vorschau
    veranstaltung* events evenement* eventos eventi événement* wydarzen* tapahtum* ohjelma* concerts konzerte
    concerten conciertos concerti koncerty konserter voorstellingen spectacles shows gigs fixtures repertuar афиша
    программа календар* 予定* 日程* 일정*
"""
PAST_WORDS = """
    archiv* archief* archiw* arkiv* arkisto* arhiv* arquivo* arxiu past previous earlier history vergangen* rückblick*
    afgelopen passés pasados minutes protokoll* notulen decisions entscheidungen* beschlüsse* besluiten* uitspraken
    urteile judgments opinions orders sentencias sentenze news nieuws* nachrichten* meldungen* mitteilungen*
    actualités noticias notizie nyheter aktualności releases архив* новости
"""
LIST_WORDS = """
    schedule* season* saison* seizoen* säsong* sæson* sesong* sezon* stagione temporada spielzeit* meeting* sitzung*
    vergadering* réunions séances sesiones sessions hearings exhibitions ausstellungen dates diary semester* term
    year jahr jaar année año rok сезон* 年度* 年 년
"""

ROMAN_MONTHS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")

ZONES_BY_HOURS = {
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "mdt",
    -5: "est cdt",
    -4: "edt",
    1: "cet mez",
    2: "cest mesz eet sast",
    3: "eest msk",
    7: "wib",
    8: "hkt sgt awst",
    9: "jst kst",
    10: "aest",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
# These name several zones, or a zone whose offset depends on the season.
ZONES_WITHOUT_OFFSET = ("cst", "ist", "bst", "ast", "gst", "et", "ct", "mt", "pt")


def small_words(language: str) -> dict[str, str]:
    """Give, for each symbol, the language's words, separated by spaces."""
    words = dict(zip(_COLUMNS, _ROWS.get(language, "||||").split("|"), strict=True))
    return {**words, YEAR_SUFFIX: _YEAR_SUFFIXES.get(language, "")}
