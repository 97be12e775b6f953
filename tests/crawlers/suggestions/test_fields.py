"""The names, the types and the order of suggested fields, and the columns that are left out."""

import json

import pytest

import crawlers
from crawlers.suggestions import FieldNames, suggest_marks
from crawlers.suggestions.naming.fields import choose_fields
from crawlers.suggestions.tables import Cell, Column, Table
from crawlers.training import extractor_of

ACTS = ["Blue Harbour Trio", "Marta Quill", "The Long Winter", "Northern Orchestra", "Salt and Smoke", "Lisbon Nights"]
DAYS = ["16.01.2027", "17.01.2027", "23.01.2027", "02.02.2027", "14.02.2027", "27.02.2027"]
ENGLISH_DAYS = ["16 Jan 2027", "17 Jan 2027", "23 Jan 2027", "2 Feb 2027", "14 Feb 2027", "27 Feb 2027"]
TIMES = ["20:00", "19:30"]
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord"]
STORIES = [f"{word.title()} {f'{word} ' * 25}end" for word in WORDS]
BASICS = {"title": "text", "date": "date", "time": "time"}
ADDRESS = "https://example.org/list"
WANTED = BASICS | {"location": "text"}


def filled(template, *columns):
    """Give six rows, in which each column repeats its values."""
    rows = []
    for number, act in enumerate(ACTS):
        rows.append(template.format(*(column[number % len(column)] for column in columns), act=act, n=number + 1))
    return "".join(rows)


def page(body, language="en"):
    return f"<!doctype html><html lang={language}><meta charset=utf-8><main>{body}</main>"


def cards(template, *columns, language="en"):
    return page(filled(f"<article>{template}</article>", *columns), language)


def table(columns, language="en"):
    head = "".join(f"<th>{heading}</th>" for heading in columns)
    row = "".join(f"<td>{{{place}}}</td>" for place in range(len(columns)))
    return page(f"<table><tr>{head}</tr>{filled(f'<tr>{row}</tr>', *columns.values())}</table>", language)


def feed(item, *columns):
    items = filled(f"<item>{item}<link>https://example.org/{{n}}</link></item>", *columns)
    return f'<rss version="2.0" xmlns:x="urn:x"><channel><title>News</title>{items}</channel></rss>'


def suggested(source, name="list", **names):
    """Give the fields with their types, and the texts of the first record."""
    document = crawlers.read(source.encode(), url=f"https://example.org/{name}")
    extractor = extractor_of(suggest_marks(document, FieldNames(**names)), "Europe/Amsterdam")
    records = extractor.extract(document).records
    assert len(records) == len(ACTS)
    return extractor.types, records[0].text


def names_in(source, **names):
    return list(suggested(source, **names)[0])


EVENING = {
    "Datum": DAYS,
    "Einlass": ["19.00", "18.30"],
    "Beginn": ["20.00", "19.30"],
    "Veranstaltung": ACTS,
    "Spielort": ["Kesselhaus"],
    "Preis": ["12,50", "8,00", "20,00"],
}


# Names


def test_the_main_fields_have_the_same_names_in_any_language_and_others_keep_their_headings():
    types, first = suggested(table(EVENING, "de"))
    assert list(types.items()) == [*BASICS.items(), ("location", "text"), ("doors", "time"), ("preis", "price")]
    assert (first["title"], first["time"]) == (ACTS[0], "20.00")


def test_headings_are_understood_in_scripts_without_spaces():
    columns = {
        "開場": ["18:00", "17:30"],
        "開演時間": ["18:30", "18:00"],
        "出演": ["山田太郎と仲間たち", "佐藤花子", "鈴木一郎", "高橋", "田中", "伊藤"],
        "公演名": ["新春", "落語の会", "ピアノの夕べ", "第九", "狂言", "吹奏楽"],
    }
    _, first = suggested(table(columns, "ja"))
    assert (first["title"], first["time"], first["doors"]) == ("新春", "18:30", "18:00")


@pytest.mark.parametrize(
    "template",
    [
        "<p>{0}</p><h3>{act}</h3>",
        "<p>{0}</p><p><a href='/{n}'>{act}</a></p>",
        "<p>{0}</p><p><b>{act}</b></p>",
        "<p>{0}</p><p class='Card_title__Qw3rT'>{act}</p>",
        "<p>{0}</p><p itemprop=name>{act}</p>",
        "<p>{0}</p><p class=artist>{act}</p>",
        "<p class=meta--venue>{0}</p><p>{act}</p>",
        "<p>{0}</p><p class='code name'>{act}</p>",
        "<p class=venue>{0}</p><p>{act}</p>",
        "<p>{act}</p><p>{0}</p>",
    ],
)
def test_the_title_is_the_text_that_stands_out(template):
    others = [f"Quiet {word} sounds" for word in WORDS]
    assert suggested(cards(template + "<div>{1}</div>", others, DAYS))[1]["title"] == ACTS[0]


def test_a_long_text_and_a_recurring_one_are_not_the_title():
    _, first = suggested(cards("<p>{0}</p><p>{1}</p><p>{act}</p>", STORIES, ["Evening edition", "Morning edition"]))
    assert (first["title"], first["description"]) == (ACTS[0], STORIES[0])


def test_a_case_is_known_by_its_parties_and_has_a_docket():
    outcomes = [f"Affirmed as to {word} land" for word in WORDS]
    source = cards("<p>CV-26-10{n}</p><p>{0}</p><p>{1} v. State</p>", outcomes, [word.title() for word in WORDS])
    _, first = suggested(source)
    assert (first["title"], first["docket"]) == ("Amber v. State", "CV-26-101")


def test_words_tell_a_place_and_a_category_where_classes_only_style():
    source = cards(
        "<p class='text-xs place-items-center'>{0}</p><h2>{act}</h2><p class='duration-300 az'>{1}</p>"
        "<p class='justify-end'>{2}</p>",
        ["Jazz", "Comedy", "Theatre"],
        ["Main Hall", "Studio 2"],
        ["France", "Japan"],
    )
    _, first = suggested(source)
    assert first == {"title": ACTS[0], "location": "Main Hall", "category": "Jazz", "country": "France"}


def test_a_class_gives_a_name_only_where_the_page_names_its_classes_for_their_content():
    faculties = ["Law", "Arts and Letters"]
    named = "<h3 class=c__title>{act}</h3><p class=c__date>{0}</p><p class='c__faculty--dimmed sc-bdVaJa'>{1}</p>"
    assert names_in(cards(named, DAYS, faculties)) == ["title", "date", "faculty"]
    styled = "<h3>{act}</h3><p>{0}</p><p class=glowing>{1}</p>"
    assert names_in(cards(styled, DAYS, faculties)) == ["title", "date", "details"]


def test_a_time_after_a_dash_is_the_end():
    source = cards("<h3>{act}</h3><p><i>{0}</i> – <u>{1}</u></p>", ["14:00", "15:00"], ["16:00", "17:30"])
    assert suggested(source)[0] == {"title": "text", "time": "time", "end time": "time"}


def test_the_names_that_recur_in_a_list_of_events_are_its_places():
    source = feed("<title>{0} - {act} - {1}</title>", ENGLISH_DAYS, ["Ronda", "Pandora"])
    assert suggested(source)[1] == {"title": ACTS[0], "date": ENGLISH_DAYS[0], "location": "Ronda"}
    tour = feed("<title>{0} - {act} - {1}</title>", ENGLISH_DAYS, [word.title() for word in WORDS])
    assert suggested(tour)[1]["location"] == "Amber"
    source = cards("<h3>{act}</h3><p>{0}</p><div>{1}</div><footer>{2}</footer>", DAYS, TIMES, ["Ronda", "Pandora"])
    assert suggested(source)[1]["location"] == "Ronda"


def test_linking_words_tell_what_follows_but_are_no_names():
    source = feed("<title>{act} at {0} in {1}</title>", ["Ronda", "Pandora", "Vera"], ["Utrecht", "Groningen"])
    assert names_in(source) == ["title", "location", "city"]


def test_numbers_are_named_by_the_signs_and_words_beside_them():
    source = feed("<title>S0{0}E1{n}: {act}</title><description>{n}7 points</description>", [1, 2])
    assert names_in(source) == ["title", "season", "episode", "points"]


def test_the_day_of_publishing_is_the_date_only_if_the_rows_state_none():
    published = "<pubDate>{n} Nov 2026 10:00:00 GMT</pubDate>"
    assert suggested(feed("<title>{act}</title>" + published))[0] == {"title": "text", "date": "datetime"}
    assert "published" in names_in(feed("<title>{0}: {act}</title>" + published, ENGLISH_DAYS))


def test_the_day_of_publishing_does_not_pass_for_a_day_that_a_text_states():
    text = f"We meet on 16 January 2027, {STORIES[0]} or else on 17 January 2027"
    columns = [
        Column({row: Cell(part, 0, len(value), value) for row in range(2)}, markup_names=(part,))
        for part, value in {"summary": text, "published": "2026-11-02T10:00:00Z"}.items()
    ]
    document = crawlers.read(feed("<title>{act}</title>").encode(), url=ADDRESS)
    assert choose_fields(Table(document, 2, columns), FieldNames(wanted={"date": "date"})) == []


def test_the_heading_of_a_group_is_a_section_unless_it_only_names_the_season():
    def grouped(*headings):
        rows = [f"<li><b>{act}</b><p>{day}</p></li>" for act, day in zip(ACTS, DAYS, strict=True)]
        return page(
            f"<h2>{headings[0]}</h2><ul>{''.join(rows[:3])}</ul><h2>{headings[1]}</h2><ul>{''.join(rows[3:])}</ul>"
        )

    assert names_in(grouped("For early risers and others", "For night owls")) == ["title", "date", "section"]
    assert names_in(grouped("Season 2026", "Season 2027")) == ["title", "date"]


def test_links_are_named_for_what_they_lead_to():
    agendas = [f"<a href='/a/{number}.pdf'>View agenda</a>" for number in range(6)]
    minutes = [f"<a href='/m/{number}.pdf'>Minutes</a>" for number in range(3)] + ["Not yet"] * 3
    types, _ = suggested(table({"Meeting": ACTS, "Date": ENGLISH_DAYS, "Agenda": agendas, "Minutes": minutes}))
    assert types == {"title": "text", "date": "date", "agenda": "link", "minutes": "link"}


# Dates


def test_a_day_and_a_month_that_stand_apart_are_one_date():
    months = ["January"] * 3 + ["February"] * 3
    source = cards("<p>{0}</p><h3>{act}</h3><p>{1}</p>", ["16", "17", "23", "2", "14", "27"], months)
    types, first = suggested(source)
    assert (types, first["date"]) == ({"title": "text", "date": "date"}, "16 January")


def test_parts_of_the_date_are_not_repeated():
    weekdays = ["Saturday", "Sunday", "Saturday", "Tuesday", "Sunday", "Saturday"]
    days = [day.split()[0] for day in ENGLISH_DAYS]
    source = cards("<p>{0}</p><h3>{act}</h3><div>{1}</div><footer>{2}</footer>", days, ENGLISH_DAYS, weekdays)
    assert names_in(source) == ["title", "date"]


def test_a_date_that_cannot_be_read_is_still_called_so():
    source = table({"Datum": ["KW 12 oder später", "nach Ostern, KW 15"], "Kurs": ACTS}, "de")
    assert suggested(source)[0] == {"title": "text", "date": "text"}


def test_a_vague_date_is_one_if_the_page_states_the_day():
    source = cards("<h3>{act}</h3><time datetime='2027-01-0{n}'>{0}</time>", ["2 hrs. back", "just 1 sec", "3 d"])
    assert suggested(source)[0] == {"title": "text", "date": "date"}


# Clutter


def test_buttons_counters_constants_and_copies_are_left_out():
    source = cards(
        "<p>{n}.</p><h3>{act}</h3><p>{0}</p><p>Presented with pride</p><div>{act}</div><p>{n}2 comments</p>"
        "<button>{1}</button><p><a href='/'>{2}</a></p>",
        DAYS,
        ["Reserve a seat", "Waiting list"],
        ["Read more", "More info"],
    )
    assert names_in(source) == ["title", "date"]


def test_a_date_a_hall_and_a_title_stay_though_all_rows_have_the_same():
    source = cards("<h3>{act}</h3><p>16 Jan 2027</p><div>{0}</div><p>Main Hall</p>", TIMES)
    assert suggested(source)[0] == WANTED
    assert suggested(cards("<p>Harbour Trustees</p><div>{0}</div>", ENGLISH_DAYS))[1]["title"] == "Harbour Trustees"


def test_titles_that_sound_like_buttons_stay():
    assert "title" in names_in(cards("<h3><a href='/{n}'>{0}</a></h3><p>{1}</p>", ["Open Mic", "Book Club"], DAYS))


def test_a_text_that_is_cut_short_and_further_paragraphs_are_left_out():
    others = [story.replace(" ", " and ") for story in STORIES]
    short = [f"{act[:8]}…" for act in ACTS]
    source = cards("<h3>{act}</h3><div>{0}</div><p>{1}</p><blockquote>{2}</blockquote>", short, STORIES, others)
    assert suggested(source)[1] == {"title": ACTS[0], "description": STORIES[0]}


def test_a_badge_that_few_rows_have_is_their_status():
    badges = ["<b>Sold out</b>", "", "", "<b>Sold out</b>", "", ""]
    assert names_in(cards("<h3>{act}</h3><p>{0}</p><div>{1}</div>", DAYS, badges)) == ["title", "date", "status"]


def test_signs_single_letters_and_stray_texts_are_left_out():
    rows = [f"<article><h3>{word} {act}</h3><p>{DAYS[0]}</p></article>" for act in ACTS for word in WORDS[:2]]
    rows[3] = rows[3].replace("</p>", "</p><aside>Bring a coat</aside>")
    assert list(crawlers.suggest(crawlers.read(page("".join(rows)).encode(), url=ADDRESS)).types) == ["title", "date"]
    source = cards("<h3>{act}</h3><p>{0}</p><div>{1}</div><aside>{2}</aside>", DAYS, ["★★", "→"], ["A", "B"])
    assert names_in(source) == ["title", "date"]


def test_a_feeds_ids_statistics_and_own_addresses_are_left_out():
    extras = (
        "<x:videoId>a{n}b77</x:videoId><x:views>{n}7</x:views><comments>https://example.org/{n}#all</comments>"
        "<x:origin>https://example.org/{n}</x:origin><x:venue>{0}</x:venue><x:mood>{1}</x:mood>"
    )
    source = feed("<title>{act}</title>" + extras, ["Ronda", "Vera"], ["calm", "wild"])
    assert names_in(source) == ["title", "location", "mood"]


# A person's names


def test_the_names_of_other_crawlers_are_taken_for_the_same_things():
    known = {"title": "text", "datum": "date", "zaal": "text", "cost": "price", "summary": "text"}
    assert names_in(table(EVENING, "de"), known=known) == ["title", "datum", "time", "zaal", "doors", "cost"]


def test_an_artist_is_no_title_for_those_who_have_only_artists():
    source = table({"Artiest": ACTS, "Datum": DAYS}, "nl")
    assert names_in(source, known={"act": "text"}) == ["act", "date"]
    assert names_in(source, known={"act": "text", "title": "text"}) == ["title", "date"]


def test_a_usual_name_goes_before_its_synonyms_and_a_vague_one_is_not_taken():
    known = {"name": "text", "title": "text", "isbn": "text"}
    assert names_in(table({"Product": ACTS, "Code": ["A-100", "B-200"]}), known=known) == ["title", "code"]


def test_wanted_fields_are_found_in_any_language_and_in_their_order():
    wanted = {"lieu": "text", "wann": "text", "aanvang": "time", "artist": "text", "speaker notes": "text"}
    types, first = suggested(table(EVENING, "de"), wanted=wanted)
    assert types == {"lieu": "text", "wann": "date", "aanvang": "time", "artist": "text"}
    assert list(first.values()) == ["Kesselhaus", DAYS[0], "20.00", ACTS[0]]


def test_a_wanted_field_is_left_out_rather_than_filled_wrongly():
    source = table({"Event": ACTS, "Date": ENGLISH_DAYS, "Length": ["1:30", "2:15"], "Host": ["Ann Lee", "Bo Chan"]})
    assert names_in(source, wanted=WANTED) == ["title", "date"]


def test_a_constant_is_given_if_it_is_wanted():
    source = table({"Case": ACTS, "Court": ["Appeals"], "Decided": ENGLISH_DAYS})
    assert "court" not in names_in(source)
    assert suggested(source, wanted={"court": "text"})[1] == {"court": "Appeals"}


def test_a_wanted_time_is_taken_out_of_a_moment():
    source = cards("<h3>{act}</h3><p>1{n} Jan 2027 20:00:00</p>")
    assert suggested(source, wanted=BASICS)[1] == {"title": ACTS[0], "date": "11 Jan 2027", "time": "20:00:00"}
    in_utc = feed("<title>{act}</title><x:start>1{n} Jan 2027 23:30:00 GMT</x:start>")
    assert names_in(in_utc, wanted=BASICS) == ["title", "date"]


@pytest.mark.parametrize("kind", ["calendar", "page"])
def test_finished_records_take_a_persons_names(kind):
    events = filled("BEGIN:VEVENT\nUID:u{n}\nSUMMARY:{act}\nDTSTART:2027021{n}T200000\nLOCATION:Vera\nEND:VEVENT\n")
    source = f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n"
    if kind == "page":
        things = [{"@type": "Event", "name": act, "startDate": "2027-02-11T20:00", "location": "Vera"} for act in ACTS]
        described = json.dumps({"@context": "https://schema.org", "@graph": things})
        source = page(f"<script type=application/ld+json>{described}</script>")
    assert suggested(source)[0] == WANTED
    assert suggested(source, wanted={"titel": "text", "zaal": "text"})[1] == {"titel": ACTS[0], "zaal": "Vera"}
    assert names_in(source, known={"zaal": "text"}) == ["title", "date", "time", "zaal"]


# Data


def test_nested_data_gives_what_people_read():
    records = [
        {
            "id": number,
            "createdAt": f"2026-11-1{number}T09:30:00Z",
            "naam": act,
            "startsAt": f"2027-01-1{number}T23:30:00Z",
            "zaal": {"id": 3, "name": "Ronda"},
            "author": 40 + number,
            "isFeatured": number == 2,
            "soldOut": number == 1,
            "genres": ["jazz", "pop"][: number % 2 + 1],
            "url": f"/shows/{number}",
        }
        for number, act in enumerate(ACTS)
    ]
    document = crawlers.read(json.dumps({"events": records}).encode(), url="https://example.org/api")
    extractor = extractor_of(suggest_marks(document, FieldNames()), "Europe/Amsterdam")
    assert list(extractor.types) == ["title", "date", "time", "zaal", "genres", "sold out", "published", "link"]
    values = extractor.extract(document).records[1].values
    assert (values["date"], values["time"], values["genres"]) == ("2027-01-12", "00:30", ["jazz", "pop"])


def test_a_written_moment_in_data_gives_a_date_and_a_time():
    source = "Show,When\n" + filled("{act},1{n} Jan 2027 8pm\n")
    document = crawlers.read(source.encode(), url=f"{ADDRESS}.csv")
    first = crawlers.suggest(document).extract(document).records[0]
    assert first.values == {"title": ACTS[0], "date": "2027-01-11", "time": "20:00"}


def test_a_spreadsheet_keeps_its_columns_and_their_types_also_without_marks():
    rows = filled("{0};{1};{act};1{n},50 €;0{n}115\n", [day.replace(".", "/") for day in DAYS], TIMES)
    source = f"Datum;Uhrzeit;Veranstaltung;Preis;PLZ\n{rows}"
    assert suggested(source, "list.csv")[0] == BASICS | {"preis": "price", "plz": "text"}
    unmarked = crawlers.learn(crawlers.read(source.encode(), url=f"{ADDRESS}.csv"), [])
    assert list(unmarked.types.values()) == ["date", "time", "text", "price", "text"]


# Pages as site builders write them


def test_a_cell_with_an_unseen_sort_key_is_cut():
    cell = '<span style="display:none">1800000{n}</span>{0} - {1}'
    source = page(f"<table>{filled(f'<tr><td>{{act}}<td>{cell}', ENGLISH_DAYS, TIMES)}</table>")
    assert suggested(source)[1] == {"title": ACTS[0], "date": ENGLISH_DAYS[0], "time": TIMES[0]}


def test_the_time_of_posting_is_not_the_time():
    posted = [f"{day} Dec 2026" for day in range(3, 9)]
    source = cards("<h3>{act}</h3><p>{0}</p><p>Posted {1} {2}</p>", ENGLISH_DAYS, posted, TIMES)
    assert names_in(source) == ["title", "date", "published time", "published"]


def test_of_two_ways_to_write_a_day_or_a_time_one_is_kept():
    short = [day.removesuffix(" 2027") for day in ENGLISH_DAYS]
    clocks = "<p><i class=start>{2}</i> <i class=end>{3}</i></p><p class=also>{4}</p>"
    times = (["8:00 PM", "7:30 PM"], ["10:00 PM", "11:00 PM"], TIMES)
    source = cards("<h3>{act}</h3><p class=a>{0}</p><p class=b>{1}</p>" + clocks, short, ENGLISH_DAYS, *times)
    assert suggested(source)[1] == {
        "title": ACTS[0],
        "date": ENGLISH_DAYS[0],
        "time": "8:00 PM",
        "end time": "10:00 PM",
    }


@pytest.mark.parametrize("filler", ["<a class=address href=/m>(map)</a>", "(PDF, {n}4 KB)"])
def test_what_only_describes_a_link_is_left_out(filler):
    assert names_in(cards(f"<h3>{{act}}</h3><p>{{0}}</p><div>{filler}</div>", ENGLISH_DAYS)) == ["title", "date"]


def test_the_first_paragraph_is_description_enough():
    lines = [[f"{word.title()} {end} " * 7 for word in WORDS] for end in ("comes", "leaves")]
    assert names_in(cards("<h3>{act}</h3><div class=excerpt><p>{0}<p>{1}</div>", *lines)) == ["title", "description"]


def test_a_heading_names_only_the_first_text_under_it():
    source = table({"Xyzzy": [f"<h3>{act}</h3><p>Row {word}</p>" for act, word in zip(ACTS, WORDS, strict=True)]})
    assert "xyzzy" not in names_in(source)


@pytest.mark.parametrize("form", ["Mon {} Jan", "07-{}", "01-{}"])
def test_days_without_a_sure_year_are_still_the_date(form):
    days = [form.format(day) for day in range(16, 22)]
    assert suggested(cards("<h3>{act}</h3><p>{0}</p>", days))[1]["date"] == days[0]


@pytest.mark.parametrize(("line", "name"), [("by <a>{0}</a>", "author"), ("+ {0}", "support")])
def test_a_name_is_called_by_what_leads_to_it(line, name):
    source = cards(f"<h3>{{act}}</h3><p>{{1}}</p><div>{line}</div>", ["Ann Lee", "Bo Marsh", "Di Young"], ENGLISH_DAYS)
    assert names_in(source) == ["title", "date", name]


@pytest.mark.parametrize(("texts", "name"), [(["6+", "12+"], "age"), (["95 min", "120 min"], "duration")])
def test_a_number_is_called_by_its_form(texts, name):
    assert names_in(cards("<h3>{act}</h3><p>{0}</p>", texts)) == ["title", name]


def test_a_headline_among_other_fields_is_not_cut_at_a_small_word():
    titles = [f"{act} promises to bring the {word} back next winter" for act, word in zip(ACTS, WORDS, strict=True)]
    source = cards("<h3>{0}</h3><p>{1}</p><div>{2}</div>", titles, ENGLISH_DAYS, ["Press", "Opinion"])
    assert suggested(source)[1]["title"] == titles[0]


def test_the_words_of_links_to_papers_are_no_title():
    source = page(f"<ul>{filled('<li>{0} - <a href=/{n}.pdf>{1}</a>', ENGLISH_DAYS, ['Agenda', 'Minutes'])}</ul>")
    assert set(names_in(source)) == {"date", "agenda", "minutes"}
