"""The agenda's dates, in any language that CLDR has, and its few fixed words, which fall back to English."""

from datetime import date, time

from babel import Locale, dates

from crawlers.values.locales import cldr_table, locale_of

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
_WORDS = {
    "list": "List|Liste|Lista|Liste|Elenco|Lijst|Lista",
    "month": "Month|Monat|Mes|Mois|Mese|Maand|Mês",
    "search": "Search|Suchen|Buscar|Rechercher|Cerca|Zoeken|Pesquisar",
    "clear": (
        "Clear the search|Suche löschen|Borrar la búsqueda|Effacer la recherche|"
        "Cancella la ricerca|Zoekopdracht wissen|Limpar a pesquisa"
    ),
    "today": "Today|Heute|Hoy|Aujourd’hui|Oggi|Vandaag|Hoje",
    "tomorrow": "Tomorrow|Morgen|Mañana|Demain|Domani|Morgen|Amanhã",
    "earlier": "Earlier|Früher|Antes|Plus tôt|Prima|Eerder|Antes",
    "later": "Later|Später|Después|Plus tard|Dopo|Later|Depois",
    "newer": "Newer|Neuer|Más recientes|Plus récents|Più recenti|Nieuwer|Mais recentes",
    "older": "Older|Älter|Más antiguas|Plus anciens|Meno recenti|Ouder|Mais antigas",
    "previous": "Previous|Zurück|Anterior|Précédent|Precedente|Vorige|Anterior",
    "next": "Next|Weiter|Siguiente|Suivant|Successivo|Volgende|Seguinte",
    "ongoing": "Ongoing|Laufend|En curso|En cours|In corso|Doorlopend|Em curso",
    "all": "Show all|Alle anzeigen|Ver todo|Tout afficher|Mostra tutto|Alles tonen|Ver tudo",
    "undated": "No date|Ohne Datum|Sin fecha|Sans date|Senza data|Zonder datum|Sem data",
    "until": "Until|Bis|Hasta el|Jusqu’au|Fino al|Tot en met|Até",
    "also": "Also|Auch|También|Aussi|Anche|Ook|Também",
    "also_in": "Also in|Auch in|También en|Aussi dans|Anche su|Ook in|Também em",
    "more": "More|Mehr|Más|Plus|Altro|Meer|Mais",
    "tickets": "Tickets|Tickets|Entradas|Billets|Biglietti|Tickets|Bilhetes",
    "add": (
        "Add to calendar|Zum Kalender hinzufügen|Añadir al calendario|Ajouter au calendrier|"
        "Aggiungi al calendario|Zet in agenda|Adicionar ao calendário"
    ),
    "subscribe": "Subscribe|Abonnieren|Suscribirse|S’abonner|Iscriviti|Abonneren|Subscrever",
    "cancelled": "Cancelled|Abgesagt|Cancelado|Annulé|Annullato|Afgelast|Cancelado",
    "postponed": "Postponed|Verschoben|Aplazado|Reporté|Rinviato|Uitgesteld|Adiado",
    "sold_out": "Sold out|Ausverkauft|Agotado|Complet|Esaurito|Uitverkocht|Esgotado",
    "unconfirmed": "Unconfirmed|Unbestätigt|Por confirmar|À confirmer|Da confermare|Onder voorbehoud|A confirmar",
    "empty": (
        "Nothing is listed here yet.|Hier gibt es noch keine Einträge.|Aquí todavía no hay nada.|"
        "Il n’y a encore rien ici.|Qui non c’è ancora nulla.|Hier staat nog niets.|Ainda não há nada aqui."
    ),
    "not_found": (
        "Nothing was found.|Nichts gefunden.|No se ha encontrado nada.|Aucun résultat.|"
        "Nessun risultato.|Niets gevonden.|Nenhum resultado."
    ),
}


def default_locale(zone_name: str) -> str:
    """Give English as it is written where the events are, or else with the day first and a 24-hour clock."""
    if cldr_table("zone_territories").get(zone_name) == "US":
        return "en_US"
    return "en_GB"


class Wording:
    """Writes for one language, as seen from one day: a date has its year only if that is not this year."""

    def __init__(self, language: str, today: date) -> None:
        self.today = today
        self.locale = Locale.parse(locale_of(language))
        self.tag = str(self.locale).replace("_", "-")
        column = 0
        if self.locale.language in LANGUAGES:
            column = LANGUAGES.index(self.locale.language)
        self.words = {name: row.split("|")[column] for name, row in _WORDS.items()}

    def weekday(self, day: date) -> str:
        return dates.format_date(day, "cccc", self.locale)

    def short_weekday(self, day: date) -> str:
        return dates.format_date(day, "ccc", self.locale)

    def nearness(self, day: date) -> str:
        """Say "Today" or "Tomorrow", or nothing."""
        return {0: self.words["today"], 1: self.words["tomorrow"]}.get((day - self.today).days, "")

    def day(self, day: date) -> str:
        return self._format(day, "MMMMd")

    def short_day(self, day: date) -> str:
        return self._format(day, "MMMEd")

    def full_day(self, day: date) -> str:
        return dates.format_date(day, "full", self.locale)

    def month(self, day: date) -> str:
        return dates.format_skeleton("yMMMM", day, locale=self.locale)

    def period(self, first: date, last: date) -> str:
        if first == last:
            return self.short_day(first)
        return f"{self._format(first, 'MMMd')} – {self._format(last, 'MMMd')}"

    def hours(self, start: time | None, end: time | None = None) -> str:
        clocks = [clock for clock in (start, end) if clock is not None]
        return " – ".join(dates.format_time(clock, "short", locale=self.locale) for clock in clocks)

    def _format(self, day: date, skeleton: str) -> str:
        if day.year != self.today.year:
            skeleton = "y" + skeleton
        return dates.format_skeleton(skeleton, day, locale=self.locale)
