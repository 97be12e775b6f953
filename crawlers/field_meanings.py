"""What a heading, a label, a key or a field's name means, in many languages: "Ort" and "venue" are both a location.

Each meaning goes by the name that a field with it gets when the source has no name for it.
"""

import re
from functools import lru_cache

from crawlers.field_names import words_of
from crawlers.formats.data.roles import word_set
from crawlers.values.locales import UNSPACED, fold

# An underscore joins the words of a phrase.
_WORDS = {
    "title": """title name headline heading subject titel naam name überschrift bezeichnung betreff onderwerp titre nom
        intitulé título nombre titolo nome títol titlu tytuł nazwa název názov naslov naziv cím név rubrik namn navn
        tittel otsikko nimi başlık название заголовок наименование назва τίτλος כותרת عنوان judul
        タイトル 件名 題名 名称 标题 標題 公演名 イベント名 제목 공연명 case_style caption parties""",
    # What a list is of. By itself such a word heads the titles, but it says nothing in "event date".
    "thing": """event show concert performance production program programme film movie course meeting session talk
        activity exhibition case matter job position vacancy product article story item what dish book topic thema
        committee board gremium ausschuss commissie commission comisión
        veranstaltung konzert vorstellung programm stück kurs sitzung stelle produkt was evenement voorstelling
        programma activiteit vergadering cursus vacature wat événement spectacle séance affaire poste quoi evento
        espectáculo concierto actividad obra curso asunto spettacolo concerto espetáculo wydarzenie spektakl koncert
        akce představení pořad evenemang arrangement tapahtuma esemény előadás etkinlik событие мероприятие
        спектакль подія εκδήλωση イベント 公演 活动 행사""",
    "subtitle": """subtitle subheading subhead subheadline subline tagline untertitel ondertitel subtitel sous_titre
        subtítulo sottotitolo podtytuł podtitul undertitel подзаголовок 副題""",
    "performer": """performer artist act band headliner lineup line_up speaker presenter cast with künstler
        interpret referent mitwirkende artiest spreker uitvoerende artiste intervenant artista ponente wykonawca artysta
        účinkující esiintyjä исполнитель 出演 演出者 출연""",
    "support": "support supports opener voorprogramma vorband vorgruppe première_partie telonero",
    "date": """date dates day when datum tag termin wann dag wanneer jour quand fecha día cuándo data giorno quando
        dato dátum päivä päivämäärä pvm kuupäev dzień kiedy kdy tarih дата день когда ημερομηνία תאריך تاريخ tanggal
        日付 日時 日程 期日 開催日 公演日 日期 날짜 일시 일자 decided filed released issued""",
    "time": """time times hour hours clock zeit uhrzeit uhr tijd tijdstip uur heure horaire hora horario ora orario ore
        tid tidspunkt klockan kl aika klo kellaaeg godzina godz czas čas idő időpont saat время час ώρα שעה وقت waktu
        時間 時刻 时间 시간""",
    "start": """start starts starting begin begins from dtstart beginn anfang von aanvang van vanaf début inicio
        comienzo desde inizio dalle początek začátek kezdés alkaa başlangıç начало початок έναρξη
        開演 開始 开始 시작""",
    "end": """end ends ending until till to finish finishes curfew dtend ende bis einde eind tot fin hasta fine fim
        término slut slutt koniec konec vége päättyy bitiş окончание конец λήξη 終了 終演 结束 종료""",
    "doors": """door doors einlass tür türöffnung deur deuren zaal_open portes puertas apertura porte portas insläpp
        dørene ovet bramy kapunyitás 開場""",
    "published": """published publication pubdate posted created added veröffentlicht gepubliceerd geplaatst publié
        publicado publicación pubblicato opublikowano publicerad опубликовано 掲載日 公開日 发布""",
    "updated": """updated modified changed edited aktualisiert geändert bijgewerkt gewijzigd modifié mise_à_jour
        actualizado aggiornato обновлено 更新""",
    "deadline": """deadline closing closes due expires presale on_sale frist anmeldeschluss vorverkauf sluitingsdatum
        date_limite échéance plazo scadenza prazo 締切 截止""",
    "duration": """duration length runtime running_time dauer länge duur durée duración durata duração längd kesto
        délka продолжительность""",
    "location": """location venue place where loc ort wo spielort spielstätte standort treffpunkt locatie plek waar lieu
        où endroit lugar dónde recinto ubicación luogo dove sede local onde lloc locație miejsce gdzie lokalizacja
        místo kde miesto mjesto helyszín plats sted lokal paikka koht yer mekan место где площадка місце τοποθεσία
        at einsatzort tagungsort arbeitsort dienstort
        χώρος מקום مكان lokasi tempat 会場 場所 地点 地點 场馆 장소""",
    "room": """room hall stage auditorium courtroom saal raum bühne zaal ruimte podium salle scène sala escenario aula
        palco scena sál sal scen sali terem salon зал сцена аудитория αίθουσα 会議室""",
    "address": """address street addr adresse anschrift straße adres straat dirección indirizzo endereço morada adress
        adresa osoite адрес διεύθυνση 住所 地址 주소""",
    "city": """city in town locality municipality stadt gemeinde stad plaats gemeente ville commune ciudad localidad
        municipio città comune cidade miasto město város kaupunki şehir город місто πόλη 都市 城市""",
    "country": "country land pays país paese kraj země ország maa ülke страна країна χώρα 国家",
    "category": """category categories cat genre type kind tags section kategorie art typ sparte categorie soort rubriek
        catégorie rubrique categoría tipo género genere tipologia kategoria rodzaj gatunek žánr druh kategori műfaj
        tyyppi tür категория жанр тип рубрика категорія κατηγορία 種別 種類 分類 ジャンル カテゴリ
        类别 分类 类型 분류""",
    "price": """price cost fee admission preis eintritt kosten gebühr prijs entree toegang prix tarif precio prezzo
        costo ingresso preço preu preț cena vstupné pris hinta ár jegyár fiyat ücret цена стоимость ціна τιμή מחיר سعر
        harga 料金 価格 价格 票价 가격""",
    "salary": "salary wage pay gehalt salaris salaire salario stipendio wynagrodzenie зарплата 給与",
    "description": """description desc descr summary synopsis excerpt teaser abstract intro blurb snippet lead lede dek
        standfirst about beschreibung zusammenfassung inhalt beschrijving omschrijving samenvatting résumé descriptif
        chapo descripción resumen descrizione descrição resumo opis popis perex beskrivning beskrivelse ingress kuvaus
        leírás açıklama описание опис περιγραφή 概要 説明 内容 简介 摘要 설명""",
    "note": """note notes remark remarks hinweis bemerkung anmerkung opmerking remarque nota observaciones uwagi
        poznámka примечание 備考 备注""",
    "organizer": """organizer organiser organisation organization host promoter veranstalter organisator organisateur
        organizador organizzatore arrangör pořadatel организатор 主催 主办""",
    "author": "author by byline creator writer autor verfasser auteur autore författare автор 著者 作者",
    "company": "company employer firma unternehmen arbeitgeber bedrijf werkgever entreprise empresa azienda компания",
    "judge": "judge judges justice richter rechter juge juez giudice sędzia судья",
    "status": """status availability soldout cancelled canceled statut état estado stato stan stav tila durum статус
        状態 状态""",
    "number": """number no nr num id ref reference code citation cite sku isbn version nummer kenmerk numéro référence
        número referencia código codice protocollo numer číslo номер αριθμός 番号 编号 번호""",
    "docket": """docket case_number case_no docket_number docket_no file_number aktenzeichen az geschäftszeichen
        zaaknummer rolnummer dossier expediente sygnatura diarienummer spisová_značka 事件番号 案号""",
    "phone": "phone telephone tel fax telefon telefoon téléphone teléfono telefono телефон 電話 电话",
    "postcode": "postcode zip zipcode postal_code plz postleitzahl code_postal código_postal",
    "age": "age ages alter leeftijd âge edad età idade wiek возраст",
    "rating": "rating stars bewertung beoordeling valoración",
    "tickets": "ticket tickets karten kaarten billets billetterie entradas biglietti bilhetes bilety vstupenky билеты",
    "coordinates": "coordinates lat latitude lng lon longitude",
    "file": "file filename attachment datei bestand fichier archivo",
    "link": "link url href permalink website lien enlace ссылка",
    "image": "image img picture photo poster thumbnail bild afbeelding foto imagen immagine imagem изображение 画像",
}
_MEANINGS = {fold(word).replace("_", ""): meaning for meaning, words in _WORDS.items() for word in words.split()}
# These mean something else among other words, as in "created at" or "Datum van uitspraak".
_ONLY_ALONE = word_set("about alter ar art at in land local ore ou to van von was wat with wo")
_UNSPACED_WORD = re.compile(
    "|".join(sorted((word for word in _MEANINGS if re.match(f"[{UNSPACED}\u1100-\ud7af]", word)), key=len)[::-1])
)
# A word of this length is recognised at the end of any compound, as in "Sitzungsdatum".
_TELLING_LENGTH = 5
_SHORTEST_IN_A_COMPOUND = 3

DAYS = frozenset(("date", "end date", "published", "updated", "deadline"))
CLOCKS = frozenset(("time", "end time", "doors"))
PLACE_MEANINGS = ("location", "room", "address", "city", "country")
# Values with these meanings are never dates or amounts, whatever they look like.
CODES = frozenset(("number", "docket", "phone", "postcode", "room", "duration", "age"))


@lru_cache(maxsize=4096)
def meanings_of(name: str) -> tuple[str, ...]:
    """Give what a name may mean, the likeliest first. "Start" is a time or a date, which only the values can tell."""
    found = _meanings_of_words(name)
    moments = []
    if "end" in found and "start" not in found:
        moments = ["end date", "end time"]
        if "time" in found:
            moments.reverse()
    elif "date" in found:
        moments = [one for one in ("date", "time") if one in found]
    elif "time" in found or "start" in found:
        moments = ["time", "date"]
    occasions = [one for one in found if one in ("doors", "published", "updated", "deadline", "duration")]
    # The last word says most, as in "venue city", unless it is as vague as in "venue name".
    others = [one for one in reversed(found) if one not in ("start", "end", "date", "time", "title", "thing")]
    if "title" in found or (found == ["thing"] and len(words_of(name)) <= 1):
        others.append("title")
    return tuple(dict.fromkeys([*occasions, *moments, *others]))


def _meanings_of_words(name: str) -> list[str]:
    if name.isupper():
        name = name.lower()
    if "#" in name or "№" in name or "°" in name:
        name += " number"
    words = [fold(word) for word in words_of(name)]
    if len(words) > 1:
        words = [word for word in words if word not in _ONLY_ALONE]
    found = [_MEANINGS[word] for word in _UNSPACED_WORD.findall(fold(name))]
    while words:
        phrase = next((size for size in (3, 2) if "".join(words[:size]) in _MEANINGS), 1)
        found += _meanings_of_word("".join(words[:phrase]))
        del words[:phrase]
    return found


def _meanings_of_word(word: str) -> list[str]:
    for form in (word, word.removesuffix("s")):
        if form in _MEANINGS:
            return [_MEANINGS[form]]
    for cut in range(_SHORTEST_IN_A_COMPOUND, len(word) - _SHORTEST_IN_A_COMPOUND + 1):
        first = _MEANINGS.get(word[:cut]) or _MEANINGS.get(word[:cut].removesuffix("s"))
        last = _MEANINGS.get(word[cut:])
        if last and first:
            return [first, last]
        if last and len(word) - cut >= _TELLING_LENGTH:
            return [last]
    return []
