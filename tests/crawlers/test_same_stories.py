from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from crawlers.exports import ExportedRecord
from crawlers.merging import matching
from crawlers.merging.profiles import ProfileSource, profile_of
from crawlers.merging.stories import KEY_DAYS, story_keys, story_likeness
from crawlers.merging.story_sketches import pack, sketch_of, sketch_story, unpack

HEADLINE = "Ferry strike halts crossings to the Skerry Isles"
LEAD = (
    "A strike by ferry crews halted all crossings to the Skerry Isles on Monday, leaving 1,200 passengers on the quay."
)
SECOND = "The union said that its members had waited two years for a rise, and would stay ashore until one was offered."
THIRD = "Northline, which runs the route, called the walkout reckless and promised to refund every ticket within days."
FOURTH = (
    "Shops on the islands expect to run out of fresh milk and bread by the weekend unless the navy brings supplies."
)
WIRE = f"{LEAD} {SECOND} {THIRD} {FOURTH}"
LOCAL = "In Oakham, the school has put off its trip, and the head teacher is asking parents for their patience."
NOTICE = "This article is for subscribers only. Sign in to go on reading, or choose one of our offers today."
APPEAL = f"Independent reporting costs money, and we can only go on with the help of readers like you. {NOTICE}"
BRIDGE = "Council approves new footbridge over the Wend"
BRIDGE_TEXT = (
    "Marlby council voted 9 to 4 on Tuesday to build a footbridge over the Wend, at a cost of 3.2 million pounds."
)
CHINESE = (
    "市政府周一宣布，连接老城区和新港口的跨海大桥将于明年春天正式通车。"
    "大桥全长12公里，预计每天可通行车辆四万辆。交通部门表示，通车后两地之间的车程将缩短一半。"
)
THAI = (
    "ฝนตกหนักต่อเนื่องทำให้เกิดน้ำท่วมในจังหวัด{}เมื่อคืนที่ผ่านมา ชาวบ้านต้องอพยพออกจากบ้านเรือนไปยังศูนย์พักพิงชั่วคราว "
    "เจ้าหน้าที่เร่งแจกจ่ายอาหารและน้ำดื่ม"
)
ARABIC = "أعلنت بلدية {} يوم الاثنين افتتاح مكتبة عامة جديدة في وسط المدينة تضم آلاف الكتب وقاعات للقراءة."


def story(headline=HEADLINE, text=WIRE, day=0):
    return pack(sketch_story(headline, text, date(2030, 3, 4) + timedelta(days=day)))


def are_same(one, other):
    assert story_likeness(one, other) == story_likeness(other, one)
    return bool(story_keys(one) & story_keys(other)) and story_likeness(one, other) > 0


def in_a_paper(town, price):
    offer = f"Read the {town} Courier for only {price} pounds a month."
    return f"By the {town} Courier newsroom.\n{town.upper()} (Wire) - {WIRE}\n{offer}"


def weather(town, high):
    text = f"Rain will reach {town} by the afternoon, with a high of {high} degrees and a fresh wind from the west."
    return story("Rain and wind this afternoon", f"{text} Drivers should allow extra time, and keep their distance.")


SAME = {
    "a short headline and summary": (story("Mayor resigns", "She steps down today."),) * 2,
    "a headline of four words alone": (story("Stadtrat beschließt längere Öffnungszeiten", ""),) * 2,
    "another headline, days later": (story(), story("Islanders cut off", day=2)),
    "shortened": (story(), story("No boats today", f"{LEAD} {THIRD}")),
    "a local paragraph inside": (story(), story("Trip is off", f"{LEAD} {LOCAL} {SECOND} {THIRD}")),
    "a local paragraph first": (story(), story("Oakham school trip put off", f"{LOCAL} {WIRE}")),
    "each paper's notices": (story(text=in_a_paper("Oakham", 4)), story("Cut off", in_a_paper("Marlby", 7))),
    "a house style": (
        story(),
        story(HEADLINE.upper(), WIRE.replace("on Monday", "yesterday").replace("1,200", "1200")),
    ),
    "a summary": (story(), story("Islanders cut off", LEAD)),
    "a summary that ends within a number": (story(), story("Islanders cut off", LEAD[:-26] + "…")),
    "summaries that repeat their headlines": tuple(
        story(headline, f"{LEAD} The post {headline} appeared first on {paper}.")
        for headline, paper in ((HEADLINE, "Oakham Courier"), ("Islanders cut off by walkout", "Marlby Post"))
    ),
    "only a long headline": (story(), story(text="", day=1)),
    "a teaser under the same headline": (story(), story(text="Nobody knows how long it will last.")),
    "two reports": (
        story(BRIDGE, BRIDGE_TEXT),
        story(
            "Council approves footbridge over Wend",
            "A new crossing for walkers, costing 3.2 million, got the go-ahead from Marlby council and opens in 2032.",
            day=1,
        ),
    ),
    "two reports with a synonym": (
        story(BRIDGE, BRIDGE_TEXT),
        story(
            BRIDGE.replace("approves", "backs"),
            "The Wend is to get a footbridge for 3.2 million pounds, after Marlby council gave its consent on Tuesday.",
        ),
    ),
    "two reports in German": (
        story(
            "Großbrand zerstört Lagerhalle in Altenrode",
            "Ein Feuer hat in der Nacht eine Lagerhalle in Altenrode zerstört. 120 Feuerwehrleute waren im Einsatz.",
        ),
        story(
            "Altenrode: Großbrand zerstört Lagerhalle",
            "Rund 120 Feuerwehrleute kämpften in Altenrode gegen das Feuer in einer Lagerhalle.",
        ),
    ),
    "Chinese": (
        story("跨海大桥明年春天通车", CHINESE),
        story("老城到港口车程将减半", f"本报讯（记者李明）{CHINESE[:55]}"),
    ),
    "Thai": (story("น้ำท่วมจังหวัดน่าน", THAI.format("น่าน")), story("ชาวบ้านอพยพหนีน้ำ", THAI.format("น่าน")[:120])),
    "Arabic": (story("افتتاح مكتبة عامة", ARABIC.format("صور")), story("كتب للجميع", ARABIC.format("صور"))),
}

DIFFERENT = {
    "weather in two towns": (weather("Oakham", 12), weather("Marlby", 12)),
    "weather on two days": (weather("Oakham", 12), weather("Oakham", 9)),
    "two companies": tuple(
        story(
            f"{name} raises its fuel prices",
            f"{name} said it will raise the price of all its fuel by 5 cents from today on.",
        )
        for name in ("Solara", "Northline")
    ),
    "two results": tuple(
        story(
            f"Oakham beat Marlby {score}",
            "Oakham beat Marlby at home on Saturday, and stay at the top of the county league.",
        )
        for score in ("2-1", "4-3")
    ),
    "two dates of a series": tuple(
        story(f"Ferry strike diary, {day} May", f"{WIRE} See 3 and 9 May.") for day in (3, 9)
    ),
    "other numbers further down": tuple(
        story(
            "Lottery results", f"Here are the results of the county lottery, as drawn last night. They are {numbers}."
        )
        for numbers in ("3, 17, 22", "8, 11, 40")
    ),
    "a follow-up that quotes the story": (
        story(),
        story(
            "Crews return after pay deal",
            f"Crews will return to work after a pay deal was struck last night. {LEAD} {SECOND}",
            1,
        ),
    ),
    "a follow-up with nearly the same headline": (
        story(BRIDGE, BRIDGE_TEXT),
        story(
            BRIDGE.replace("approves", "delays"),
            "Marlby council has put off its 3.2 million pound footbridge over the Wend.",
            1,
        ),
    ),
    "a denial": (
        story(
            "Marlby council will close the Wend footbridge",
            "Marlby council is to close the Wend footbridge, said Ada Finch.",
        ),
        story(
            "Marlby council will not close the Wend footbridge",
            "Ada Finch of Marlby council does not want the Wend footbridge to close.",
        ),
    ),
    "one headline in two towns": (
        story(
            "Council approves budget for next year", "Oakham councillors, led by Ada Finch, passed a budget on Monday."
        ),
        story(
            "Council approves budget for next year",
            "The budget of Marlby was adopted on Monday, said Tom Reed, the mayor.",
        ),
    ),
    "the same subject": (
        story(),
        story("What the ferry strike means for the Skerry Isles", f"{LOCAL} Hotels are empty."),
    ),
    "only a notice to subscribers": (story(text=NOTICE), story(BRIDGE, NOTICE)),
    "a notice that has two words of a headline": (story("Shop offers nothing today", NOTICE), story(text=NOTICE)),
    "briefs under one appeal": (
        story("Readers help reporting on ferry strike", f"{APPEAL} Ferry crews are on strike, and send word."),
        story(BRIDGE, f"{APPEAL} {BRIDGE_TEXT}"),
    ),
    "only a short headline": (story("Letters to the editor", ""), story("Letters to the editor", "")),
    "weeks apart": (story(), story(day=8)),
    "Chinese, with another number": (
        story("跨海大桥明年春天通车", CHINESE),
        story("跨海大桥明年春天通车", CHINESE.replace("12", "7")),
    ),
    "Thai, in two provinces": tuple(story(f"น้ำท่วมจังหวัด{name}", THAI.format(name)) for name in ("น่าน", "ตรัง")),
    "Arabic, in two towns": tuple(story("افتتاح مكتبة عامة", ARABIC.format(name)) for name in ("صور", "جبيل")),
}


@pytest.mark.parametrize("case", SAME)
def test_one_story_is_recognised(case):
    assert are_same(*SAME[case])


@pytest.mark.parametrize("case", DIFFERENT)
def test_different_stories_stay_apart(case):
    assert not are_same(*DIFFERENT[case])


def test_keys_reach_across_any_week_but_no_further_than_a_month():
    for day in range(KEY_DAYS):
        assert are_same(story(day=day), story(day=day + 7))
        assert not story_keys(story(day=day)) & story_keys(story(day=day + 30))


def test_a_sketch_and_its_keys_are_small_however_long_the_story():
    long = story(text=" ".join(f"word{number} {number}th" for number in range(50_000)))
    assert len(long) < 1000
    assert len(story_keys(long)) < 50


def record(**fields):
    seen = datetime(2030, 5, 6, tzinfo=UTC)
    types = {name: "date" if text[:1].isdigit() or not text else "text" for name, text in fields.items()}
    text = {name: text for name, text in fields.items() if text}
    return ExportedRecord("id", None, None, "listed", seen, seen, seen, text, text, types)


def test_a_story_is_of_a_site_or_has_no_date_but_that_of_publication():
    of_site = record(title=HEADLINE, date="2030-03-04", text=WIRE)
    assert sketch_of(of_site, True) == story()
    assert sketch_of(record(title=HEADLINE, summary=WIRE, published="2030-03-04"), False) == story()
    assert sketch_of(replace(of_site, meanings={"date": "published"}), False) == story()
    assert sketch_of(record(title=HEADLINE, description=WIRE), False)
    assert not sketch_of(record(title=HEADLINE, description=WIRE, price="Free"), False)
    assert not sketch_of(of_site, False)
    assert not sketch_of(record(title=HEADLINE, date="Next Friday", published="2030-03-04"), False)
    assert not sketch_of(record(title=HEADLINE, published="2030-06-01"), False)
    assert not sketch_of(record(title=HEADLINE, date="", published="2030-03-04"), False)
    assert not sketch_of(record(title=HEADLINE, venue="Attic", published="2030-03-04"), False)


def test_two_feeds_that_link_to_one_page_have_one_story():
    brief = replace(
        record(title="Letters", published="2030-03-04"), link="https://example.org/2030/letters-of-march-1234"
    )
    profiles = [profile_of(replace(brief, id=id), ProfileSource(number, id)) for number, id in enumerate("ab")]
    assert matching.find_matches(profiles, [])
    assert matching.find_matches([profiles[0], replace(profiles[1], story="")], [])
    assert not matching.find_matches([replace(profile, references=()) for profile in profiles], [])


def test_a_story_without_a_date_is_of_the_day_it_was_found():
    assert unpack(sketch_of(record(title=HEADLINE, date="", text=WIRE), True)).day == date(2030, 5, 6)


def test_copies_of_one_story_are_aligned_once():
    story_likeness.cache_clear()
    copies = [
        profile_of(replace(record(title=HEADLINE, text=WIRE), id=str(id)), ProfileSource(id, "paper", is_site=True))
        for id in range(9)
    ]
    assert len(matching.find_matches(copies, [])) == 36
    assert story_likeness.cache_info().misses == 1


def test_a_crowd_under_one_notice_is_not_compared_in_all_pairs(monkeypatch):
    compared = []
    monkeypatch.setattr(matching, "story_likeness", lambda *pair: compared.append(pair))
    profiles = []
    for number in range(2 * matching.CROWD_OF_STORIES):
        walled = replace(record(title=f"A{number} and B{number}", text=NOTICE), id=str(number))
        profiles.append(profile_of(walled, ProfileSource(number % 2, "paper", is_site=True)))
    matching.find_matches(profiles, [])
    assert len(compared) < len(profiles)
