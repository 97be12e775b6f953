"""The agenda's dates, in any language that CLDR has, and its few fixed words, which fall back to English."""

from datetime import date, time

from babel import Locale, dates

from crawlers.values.locales import cldr_table, language_of, locale_of

_NAMES = """list month search clear today tomorrow earlier later newer older previous next ongoing all undated until
    also more tickets add subscribe cancelled postponed sold_out unconfirmed empty not_found"""
_WORDS = {
    "en": """List|Month|Search|Clear the search|Today|Tomorrow|Earlier|Later|Newer|Older|Previous|Next|Ongoing|Show all
        |No date|Until|Also|More|Tickets|Add to calendar|Subscribe|Cancelled|Postponed|Sold out
        |Unconfirmed|Nothing is listed here yet.|Nothing was found.""",
    "de": """Liste|Monat|Suchen|Suche löschen|Heute|Morgen|Früher|Später|Neuer|Älter|Zurück|Weiter|Laufend|Alle anzeigen
        |Ohne Datum|Bis|Auch|Mehr|Tickets|Zum Kalender hinzufügen|Abonnieren|Abgesagt|Verschoben|Ausverkauft
        |Unbestätigt|Hier gibt es noch keine Einträge.|Nichts gefunden.""",
    "es": """Lista|Mes|Buscar|Borrar la búsqueda|Hoy|Mañana|Antes|Después|Más recientes|Más antiguas|Anterior|Siguiente
        |En curso|Ver todo|Sin fecha|Hasta el|También|Más|Entradas|Añadir al calendario|Suscribirse|Cancelado|Aplazado
        |Agotado|Por confirmar|Aquí todavía no hay nada.|No se ha encontrado nada.""",
    "fr": """Liste|Mois|Rechercher|Effacer la recherche|Aujourd’hui|Demain|Plus tôt|Plus tard|Plus récents|Plus anciens
        |Précédent|Suivant|En cours|Tout afficher|Sans date|Jusqu’au|Aussi|Plus|Billets|Ajouter au calendrier|S’abonner
        |Annulé|Reporté|Complet|À confirmer|Il n’y a encore rien ici.|Aucun résultat.""",
    "it": """Elenco|Mese|Cerca|Cancella la ricerca|Oggi|Domani|Prima|Dopo|Più recenti|Meno recenti|Precedente|Successivo
        |In corso|Mostra tutto|Senza data|Fino al|Anche|Altro|Biglietti|Aggiungi al calendario|Iscriviti|Annullato
        |Rinviato|Esaurito|Da confermare|Qui non c’è ancora nulla.|Nessun risultato.""",
    "nl": """Lijst|Maand|Zoeken|Zoekopdracht wissen|Vandaag|Morgen|Eerder|Later|Nieuwer|Ouder|Vorige|Volgende|Doorlopend
        |Alles tonen|Zonder datum|Tot en met|Ook|Meer|Tickets|Zet in agenda|Abonneren|Afgelast|Uitgesteld|Uitverkocht
        |Onder voorbehoud|Hier staat nog niets.|Niets gevonden.""",
    "pt": """Lista|Mês|Pesquisar|Limpar a pesquisa|Hoje|Amanhã|Antes|Depois|Mais recentes|Mais antigas|Anterior|Seguinte
        |Em curso|Ver tudo|Sem data|Até|Também|Mais|Bilhetes|Adicionar ao calendário|Subscrever|Cancelado|Adiado
        |Esgotado|A confirmar|Ainda não há nada aqui.|Nenhum resultado.""",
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
        words = _WORDS.get(language_of(str(self.locale)), _WORDS["en"])
        self.words = dict(zip(_NAMES.split(), map(str.strip, words.split("|")), strict=True))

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
