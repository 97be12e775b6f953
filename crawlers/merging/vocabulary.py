"""The words that matching knows in titles and in places. Any other word is taken for a name.

A phrase is written as one word, without its small words: "meetgreet".
"""

from crawlers.merging.words import word_set
from crawlers.notices.vocabulary import any_of

# Titles

SMALL_WORDS = word_set(
    """the a an and n of for on in to at by from vs versus de het een en van voor op bij der die das den dem des ein
    eine und von für fuer im am zum zur le la les l un une et du d au aux pour chez el los las y e del al para il lo gli
    di della da do os och og för på i w и в на και ve"""
)
FILM_LANGUAGES = {
    "original": word_set("ov omu omeu vo vost vostf vostfr vose subtitled originalfassung"),
    "dubbed": word_set("df vf nl dubbed doblada"),
}
FILM_DEPTHS = {"flat": word_set("2d"), "deep": word_set("3d")}
# They add nothing to a name: "Uri Caine Trio live in concert" is "Uri Caine".
FILLERS = word_set(
    """live concert concerts show shows gig performance event tour tournee tournée gira world presents present official
    special guest guests support supports more tba tbc friends band trio quartet quintet sextet duo solo ensemble group
    dj set tickets ticket free only meeting regular edition no nr vol volume matinee matinée early late premiere
    exhibition screening film movie konzert konzerte gäste gast vorband quartett quintett sitzung ausstellung
    vorstellung optreden voorstelling voorprogramma gasten kwartet vergadering tentoonstelling expositie gratis
    spectacle invités réunion séance exposition expo concierto directo vivo invitados exposición concerto mostra
    koncert konsert konser konseri konsertti концерт выставка спектакль группа συναυλία حفل הופעה hybrid
    unplugged billets karten kaarten entradas biglietti bilety veranstaltung evenement événement evento"""
).union(*FILM_LANGUAGES.values(), *FILM_DEPTHS.values())
# Many places have an event whose title consists of these alone.
COMMON_WORDS = word_set(
    """open mic mike stage jam session sessions night nights evening morning afternoon day weekend weekly monthly annual
    daily monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays
    saturdays sundays spring summer autumn fall winter christmas xmas easter halloween new year years eve valentines
    holiday carol carols quiz pub trivia bingo karaoke comedy stand up standup improv cabaret burlesque drag poetry
    slam spoken word music jazz blues folk rock pop soul funk punk metal indie techno house disco silent acoustic
    classical country irish latin salsa tango swing ballroom line dance dancing party club social happy hour brunch
    lunch lunchtime dinner breakfast coffee tea wine beer tasting market farmers flea craft crafts art arts fair sale
    book books reading writing story stories time storytime rhyme baby toddler preschool family kids children teen
    adult senior seniors community yoga pilates zumba meditation fitness tai chi run walk walking guided class classes
    course workshop lecture talk game games board chess lego knitting knit sewing repair cafe life drawing painting
    choir organ piano recital rehearsal practice service worship mass prayer evensong cinema theatre theater festival
    public general city town village county parish school library museum council committee commission hearing
    planning zoning finance budget executive advisory work study business networking meetup volunteer help drop decks
    language english conversation homework computer 70s 80s 90s 00s private closed notice tip
    podium avond middag nacht muziek borrel vrijdag zaterdag zondag maandag dinsdag woensdag donderdag kerst nieuwjaars
    markt rommel spelletjes lezing rondleiding voorlezen dans feest gemeente raad raads commissie koffie ochtend
    sessie voorlees uurtje peuter bilderbuch
    offene offenes offener bühne abend musik kneipen tanz floh wochen weihnachts neujahrs silvester lesung führung
    öffentliche stammtisch spiele treff kinder familien senioren gottesdienst orgel kino vortrag stadt rat gemeinderat
    montag dienstag mittwoch donnerstag freitag samstag sonntag sommer fest vorlese stunde
    scène ouverte ouvert micro soirée nuit musique marché noël bal visite guidée atelier conférence jeux conte heure
    conseil municipal blind test fête brocante lundi mardi mercredi jeudi vendredi samedi dimanche
    micrófono abierto noche música mercado mercadillo fiesta visita guiada taller cuentacuentos pleno navidad
    serata microfono aperto mercato festa guidata consiglio comunale noite aberto microfone feira
    laboratorio lettura letture giochi aperitivo cineforum degustazione ballo noche juegos lectura baile cata cine
    libro libros club degustação leitura jogos sarau roda lecture dégustation vide grenier loto apéro dansant
    chant chorale messe culte permanence wein probe bier chor sing singen mitsing basar bastel basteln sprach markt
    trödel früh schoppen frühstück sprech yoga schach lese kreis film proeverij wijn koor repetitie spreekuur inloop
    taal eet kerk dienst wandeling bier spel spellen loppis loppemarked fredagsbar gudstjänst gudstjeneste språk
    sagostund visning omvisning brädspel brætspil warsztaty spotkanie gry planszowe mikrofon targ kirppis tietovisa
    öppen scen åben åpen kväll aften otwarta scena otwarty wieczór открытый микрофон вечер квиз караоке"""
)
# Events around a show. A title with such a word is never the show itself.
SIDE_EVENTS = {
    "tribute": word_set(
        """tribute tributes tributeband tribut coverband coversband covers impersonator hommage homage homenaje
        homenagem tributo omaggio eerbetoon hyllning hyldest hyllest hołd pocta трибьют"""
    ),
    "party": word_set("afterparty aftershow afterfest efterfest naborrel preparty preshow postshow warmup афтепати"),
    "rehearsal": word_set("rehearsal soundcheck generalprobe probe repetitie répétition ensayo"),
    "stream": word_set("livestream watchparty"),
}
# What is sold beside a ticket. Unlike the above, such a word counts after a "+" and beside "tour" too.
EXTRAS = word_set(
    """parking carpark parken parkplatz parkticket parkschein parkeren parkeerkaart parkeerticket aparcamiento
    estacionamiento parcheggio парковка vip upgrade package packages paket pakket arrangement hospitality meetgreet
    shuttle camping fasttrack addon voucher gutschein backstage premiumseats businessseats
    dinnershow guidedtour loge logen"""
)
# Where only one title has such a word, it may be another event, or a fuller description of the same.
QUALIFIERS = {
    "lesson": word_set("workshop workshops masterclass class clinic course kurs cursus atelier taller laboratorio"),
    "talk": word_set(
        """talk qa lecture discussion introduction signing einführung nachgespräch gespräch vortrag inleiding
        nagesprek lezing rencontre conférence charla führung rondleiding visite"""
    ),
    "opening": word_set("opening vernissage finissage reception eröffnung inauguración"),
    "imitation": word_set(
        "experience legacy revival undercover singalong candlelight salute celebrating reimagined ode"
    ),
}
AUDIENCES = {
    "young": word_set("kids children childrens junior juniors youth teen teens baby kinder jugend jeugd enfants niños"),
    "adults": word_set("adult adults erwachsene volwassenen adultes adultos seniors senioren"),
    "women": word_set("women womens ladies girls frauen damen vrouwen dames femmes"),
    "beginners": word_set("beginner beginners anfänger débutants principiantes"),
    "advanced": word_set("advanced intermediate fortgeschrittene gevorderden avancés avanzado"),
}
MATINEES = word_set("matinee middagvoorstelling nachmittagsvorstellung")
TIMES_OF_DAY = {
    "morning": word_set("morning vormittag ochtend ochtendvoorstelling matin mattina"),
    "afternoon": MATINEES | word_set("afternoon nachmittag middag aprèsmidi tarde pomeriggio"),
    "evening": word_set("evening abend abendvorstellung avond avondvoorstelling soir soirée noche sera noite"),
}
# Two titles that each name another kind of one of these are two showings or two meetings.
ALTERNATIVES = (
    TIMES_OF_DAY,
    FILM_LANGUAGES,
    FILM_DEPTHS,
    {"early": word_set("matinee early"), "late": word_set("late")},
    {"regular": word_set("regular"), "special": word_set("special")},
)
# "Open Mic Night" is "Open Mic", but "Moths Night" is a party with that band's songs.
OCCASIONS = word_set(
    """night nights evening session sessions class weekly monthly big monday tuesday wednesday thursday friday saturday
    sunday avond abend soirée noche"""
)
PASTIMES = tuple(
    word_set(
        """night evening quiz market meetup club circle class abend nachmittag treff markt stunde kurs avond middag
        ochtend kväll aften kveld"""
    )
)
# In their languages these come first.
LEADING_PASTIMES = word_set("soirée atelier marché noche taller mercado serata noite wieczór")
THEMES = word_set("night party disco quiz karaoke bingo brunch story nacht abend avond soirée noche fiesta")
TOURS = word_set("tour tournee tournée gira turné turnee trasa тур release albumrelease launch anniversary")
TOUR_ENDINGS = ("tour", "tournee", "turne", "turnen", "kiertue")
FESTIVALS = word_set("festival fest festspiele biennale conference congress series")
# Bodies that meet. Their names differ in single words.
BODIES = ("committee", "board", "commission", "council", "ausschuss", "beirat", "commissie", "comite", "comision")
INSTALMENTS = word_set("part pt episode ep chapter day round week teil folge tag deel dag partie parte dia часть")
_NUMBERS = (
    "one first eins uno",
    "two second ii zwei twee deux",
    "three third iii drei drie trois",
    "four fourth iv vier quatre",
    "five fifth fünf fuenf vijf cinq",
    "six sixth vi",
    "seven seventh vii",
    "eight eighth viii",
    "nine ninth ix",
    "ten tenth",
)
SYNONYMS = {word: str(number) for number, words in enumerate(_NUMBERS, 1) for word in word_set(words)} | {
    "saint": "st",
    "sankt": "st",
    "sint": "st",
    "doctor": "dr",
    "mister": "mr",
    "orchester": "orchestra",
    "orkest": "orchestra",
    "orchestre": "orchestra",
    "cmte": "committee",
    "cmt": "committee",
    "mtg": "meeting",
    "bd": "board",
    "dept": "department",
    "mike": "mic",
}

# Notices other than those of a status. Like those, they are patterns for folded text.
MOVED_WORDS = any_of(
    "moved, rescheduled, relocated, new (?:date|time|venue|location), (?:date|time|venue) changed?, change of venue",
    "verplaatst, verzet, nieuwe (?:datum|locatie|tijd), verlegt, hochverlegt, neuer (?:termin|ort), ersatztermin",
    "nachholtermin, déplacée?, nouvelle date, trasladado, nueva fecha, spostato, nuova data, перенос",
)
SALES_WORDS = any_of(
    "(?:last|few|low|final|limited) tickets(?: left)?, selling fast, on sale(?: now)?, just announced, waiting list",
    "(?:extra|additional|second|2nd) (?:show|date|night)(?: added)?, one night only",
    "all ages, free (?:entry|admission), dernières places, últimas entradas, ultimi biglietti",
    "laatste (?:kaarten|tickets), wachtlijst, restkarten, zusatz(?:show|konzert|termin), eintritt frei, entrée libre",
    "an? (?:evening|night|audience) with, ein abend mit, een avond met, une soirée avec, una noche con",
    unspaced="ライブ ツアー コンサート 公演 演唱会 演唱會 音乐会 音樂會 巡演 콘서트 공연",
)
MONTHS = (
    "(?:jan|feb|fev|mar|maa|mrt|apr|avr|abr|ma[iy]|mei|ju[nli]|aug|aou|ago|sep|o[ck]t|nov|de[cz]|dic|ene)"
    "(?:uary?|uari|ruary?|ruari|vier|rier|ch|z|s|rt|il|e|y|i|n|llet|ust|ustus|t|tember|tembre|ober|obre|ember|embre)?"
)

# Places

# What a place is, where sources differ in whether they say so: "the Roxy" is "Roxy Theatre".
VENUE_KINDS = {
    "theater": word_set("theatre theater teatro teatr schouwburg playhouse театр"),
    "library": word_set("library bibliothek bücherei bibliotheek bibliothèque biblioteca библиотека"),
    "museum": word_set("museum musée museo gallery galerie музей"),
    "church": word_set("church kirche kerk église iglesia chiesa cathedral chapel"),
    "cinema": word_set("cinema kino bioscoop cine"),
    "park": word_set("park parc parque parco"),
    "school": word_set("school schule école escuela college"),
    "arena": word_set("arena stadium stadion stade estadio"),
    "centre": word_set("centre center centrum zentrum centro ctr"),
    "club": word_set("club klub lounge poppodium venue jazzclub musikclub kulturzentrum клуб"),
    "bar": word_set("bar pub inn tavern"),
    "cafe": word_set("cafe"),
}
STREET_SPELLINGS = {
    "street": "st",
    "rd": "road",
    "sq": "square",
    "ave": "avenue",
    "bd": "boulevard",
    "blvd": "boulevard",
}
HALLS = word_set(
    """room rm hall stage floor fl studio foyer auditorium screen boardroom chamber chambers upstairs downstairs
    basement garden terrace rooftop lobby zaal bovenzaal kelder saal raum bühne halle keller salle scène sala sal зал"""
)
# With these alone, or a number, a hall has no name that would tell its venue.
HALL_SIZES = {
    "main": word_set("main big large great grand grote groot großer große großen grosser grande gran большой bolshoi"),
    "small": word_set("small little kleine kleiner kleinen klein petite petit pequeña piccola малый"),
}
HALL_WORDS = word_set("conference meeting board council concert upper lower back front rode blauwe")
ROOMS = word_set("room chamber chambers boardroom auditorium stage studio saal zaal salle sala")
FLOORS = word_set("floor fl etage stock og verdieping")
HALL_ENDINGS = ("saal", "zaal", "raum")
STREETS = word_set(
    """street st road rd avenue ave av boulevard blvd lane ln drive dr way square sq highway hwy rue quai calle avenida
    plaza via piazza rua ul ulica улица"""
)
STREET_ENDINGS = tuple(
    word_set("straße str platz weg allee damm gasse ufer straat laan plein kade gracht schans singel gatan gade vej")
)
# What a crawler's name or a host has beside the venue's name.
SITE_WORDS = word_set("agenda events programme program programm programma shows gigs calendar feed rss site website co")
DIRECTIONS = word_set("n s e w north south east west")
NOWHERE = word_set("tba tbc tbd unknown various locations venues location diverse see website announced be na none")
ONLINE = word_set("online virtual zoom webex teams livestream remote webinar")
