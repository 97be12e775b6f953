"""An amount is read at its full size, or doubted."""

# ruff: noqa: E501

from collections import defaultdict

import pytest

from crawlers.values import fits, parse_column
from crawlers.values.locales import cldr, sign_key
from tests.support.value_tables import check_line, lines_of

LANGUAGES = """ar bg bn cs da de el es et fa fi fr he hi hr hu id it ja km ko lt lv my nb nl pl pt ro ru sk sl sr sv
    ta th tr uk vi zh"""
PRICES = """
    en-IN | ₹ 64 Lac ; Rs. 9.5 Lacs ; ₹1.35 Cr ; ₹ 45 L ; INR 2 Crores | 6400000 INR ; 950000 INR ; 13500000 INR ; 4500000 INR ; 20000000 INR
    en | ₹45L ; ₹ 2 lakh crore ; ₹1 crore 20 lakh | 4500000 INR ; 2000000000000 INR ; 12000000 INR
    en | ₹ 60 - 75 Lac ; ₹ 90 Lac - 1.2 Cr | 6000000 INR/7500000 INR ; 9000000 INR/12000000 INR
    en-PK | PKR 3.2 Crore ; PKR 85 Thousand ; PKR 1.1 Arab | 32000000 PKR ; 85000 PKR ; 1100000000 PKR
    hi | ₹25 लाख ; ₹1.5 करोड़ ; ₹40 हज़ार | 2500000 INR ; 15000000 INR ; 40000 INR
    de | 420 Tsd. € ; € 420 Tsd. ; 1,2 Mio. Euro ; 3 Mrd. EUR | 420000 EUR ; 420000 EUR ; 1200000 EUR ; 3000000000 EUR
    de | 420 T€ ; 420 TEUR ; 1,5 Mill. € ; 2 Billionen € | 420000 EUR ; 420000 EUR ; 1500000 EUR ; 2000000000000 EUR
    de | TEUR 420 ; T€ 420 ; Mio. € 5 ; 5 € Mio. | ? ; ? ; ? ; ?
    fr | 45 k€ ; 1,2 M€ ; 3 Mds€ ; 2 millions d'euros ; 40-45K€ | 45000 EUR ; 1200000 EUR ; 3000000000 EUR ; 2000000 EUR ; 40000 EUR/45000 EUR
    sv | 850 tkr ; 2,4 mkr ; 12 MSEK ; 3 milj. kr ; 4 mnkr | 850000 SEK ; 2400000 SEK ; 12000000 SEK ; 3000000 SEK ; 4000000 SEK
    nb | 4,5 mill. kr ; kr 4,5 mill ; 30 MNOK | 4500000 NOK ; 4500000 NOK ; 30000000 NOK
    pl | 650 tys. zł ; 1,2 mln zł | 650000 PLN ; 1200000 PLN
    cs | 890 tis. Kč ; 4,9 mil. Kč | 890000 CZK ; 4900000 CZK
    hu | 54,9 M Ft ; 180 ezer Ft ; 250 e Ft ; 250 eFt | 54900000 HUF ; 180000 HUF ; 250000 HUF ; 250000 HUF
    ru | 750 тыс. руб. ; 4,5 млн ₽ ; 45 т. руб. ; 80к ₽ | 750000 RUB ; 4500000 RUB ; 45000 RUB ; 80000 RUB
    en | 4.5 млн ₽ ; €420 Tsd. ; €2 miljoen ; €3 Milliarden | 4500000 RUB ; 420000 EUR ; 2000000 EUR ; 3000000000 EUR
    pt-BR | R$ 480 mil ; R$ 1,2 mi ; R$ 3 bilhões | 480000 BRL ; 1200000 BRL ; 3000000000 BRL
    en | R$ 480 mil ; Rp 750 Juta ; Rp 1.5 M ; Rp 50rb | 480000 BRL ; 750000000 IDR ; ? ; 50000 IDR
    id | Rp 750 jt ; Rp 1,5 M ; Rp 2 Miliar | 750000000 IDR ; 1500000000 IDR ; 2000000000 IDR
    es-ES | 2 mil millones de euros ; 2 millones 500 mil € ; 2 millones y medio de euros | 2000000000 EUR ; 2500000 EUR ; ?
    it | 350mila euro ; € 2 mln | 350000 EUR ; 2000000 EUR
    tr | 850 bin TL ; 2 milyon 300 bin TL | 850000 TRY ; 2300000 TRY
    vi | 3,5 tỷ ; 800 triệu đồng ; 2 tỷ 500 triệu ; 2 tỷ 5 | 3500000000 ; 800000000 VND ; 2500000000 ; ?
    th | 3.5 ล้านบาท ; 5 แสนบาท | 3500000 THB ; 500000 THB
    ar-AE | 850 ألف ; 5 آلاف ; AED 2 مليون | 850000 ; 5000 ; 2000000 AED
    el | 250 χιλ. € ; €1,2 εκατ. ; €3 χιλιάδ. | 250000 EUR ; 1200000 EUR ; ?
    ja | 2億4800万円 ; 1万5000円 ; 3千万円 ; 1億2千500万円 ; 5百万円 | 248000000 JPY ; 15000 JPY ; 30000000 JPY ; 125000000 JPY ; 5000000 JPY
    ja | 9800万円～1億2000万円 ; 1万2千円（税込） ; 8.5万円 | 98000000 JPY/120000000 JPY ; 12000 JPY ; 85000 JPY
    ko | 3억 5,000만원 ; 1만 2천원 ; 2천만 원 ; 3억 5,000 ; 1억 5천 | 350000000 KRW ; 12000 KRW ; 20000000 KRW ; ? ; ?
    zh | 1.2亿元 ; ¥35万 ; 1万5 ; 3万半 | 120000000 CNY ; 350000 CNY ; ? ; ?
    en-US | $1.2M ; $3bn ; $5MM ; $2 trillion ; $85K/yr | 1200000 USD ; 3000000000 USD ; 5000000 USD ; 2000000000000 USD ; 85000 USD
    en-US | $2 mil ; $5 grand ; $3 gazillion ; $2 Billionen ; $1.2 squid | ? ; ? ; ? ; ? ; ?
    en | 350 xyz. € | ?
    en-IN | ₹ 64 Lac ; ₹ 1 Cr ; ₹ 2 Khokha ; ₹ 9,000 deposit ; ₹ 500 per day | 6400000 INR ; 10000000 INR ; ? ; 9000 INR ; 500 INR
    en-GB | £5 each ; £7.5 pp ; £8 students ; £12 on the door ; £900 pcm | 5 GBP ; 7.5 GBP ; 8 GBP ; 12 GBP ; 900 GBP
    en-GB | £15 T-shirt ; £60 B&B ; £12 m2 ; £3 badges ; £4 mild | 15 GBP ; 60 GBP ; 12 GBP ; 3 GBP ; 4 GBP
    en-US | $40k ; $18/hr ; $19 DOE | 40000 USD ; 18 USD ; 19 USD
    en-GB | £30k ; £12 per hour ; £95 daily | 30000 GBP ; 12 GBP ; 95 GBP
    de | 12 € Mi ; € 15 Abendkasse ; 9 € mit Ausweis ; 12 €/m² | 12 EUR ; 15 EUR ; 9 EUR ; 12 EUR
    en-US | $950-1.2M ; $500-1k ; $12 T shirt ; $2.5 B | ? ; 500 USD/1000 USD ; ? ; 2500000000 USD
    es-CO | $1'200.000 ; $20 lucas | 1200000 COP ; ?
    ru | 50 т.р. ; 5 тыс.руб. | 50000 RUB ; 5000 RUB
    nl | € 350.000 k.k. ; € 2 ton | 350000 EUR ; ?
    ja | ¥500 万能 ; 3000～1億2000万円 | ? ; ?
    it | € 20 Milano ; 15 € biglietto | 20 EUR ; 15 EUR
"""
NUMBERS = """
    en | 12 km ; 40 seats ; 3 miles ; 5 mi ; 8 mm ; 2 t ; 7 min ; 4 bins ; 2.5 baths | 12 ; 40 ; 3 ; 5 ; 8 ; 2 ; 7 ; 4 ; 2.5
    en | 5 millimetres ; 3 milligrams ; 2 billboards ; 4 trials | 5 ; 3 ; 2 ; 4
    en | 1.2K views ; 850 views ; 1 view ; 3.4M views | 1200 ; 850 ; 1 ; 3400000
    en | 45M | ?
    en | 850k ; 1.2m | 850000 ; ?
    en | 2 dozen ; 3 hundred ; 5 Tsd. ; 2 mil | ? ; 300 ; 5000 ; ?
    de | 350 Tsd. ; 12 t ; 80 Plätze ; 1,4 Mio. Aufrufe | 350000 ; 12 ; 80 ; 1400000
    ru | 1,2 тыс. просмотров ; 853 просмотра | 1200 ; 853
    ru | 45 м ; 3 т ; 12 км ; 5 мин | 45 ; 3 ; 12 ; 5
    kk | 45 м | 45
    sv | 12 mil ; 3 t | 12 ; 3
    es | 12 mil ; 3 millas | 12000 ; 3
    fr | 5 lacs ; 3 milieux | 5 ; 3
    zh | 3千克 ; 2.3万人 | 3 ; 23000
    ko | 1만 2345명 | 12345
"""


@pytest.mark.parametrize("line", lines_of(PRICES))
def test_a_price_has_its_full_size_or_a_doubt(line):
    check_line("price", line)


@pytest.mark.parametrize("line", lines_of(NUMBERS))
def test_a_number_has_its_full_size_or_a_doubt(line):
    check_line("number", line)


def test_what_is_not_understood_is_not_taken_for_a_whole_value():
    assert (fits("$2 mil", "price"), fits("45M", "number"), fits("2億4800万円", "price")) == (False, False, True)


def compact_forms(locale):
    for by_plural in cldr(locale)["compact_decimal_formats"].values():
        for by_size in by_plural.values():
            for size, form in by_size.items():
                pattern = form.pattern.partition(";")[0].replace("'", "")
                if pattern.count("0") == 1 and pattern.startswith("0") and len(pattern) > 1:
                    yield pattern.replace("0", "7"), 7 * int(size)


@pytest.mark.parametrize("locale", LANGUAGES.split())
def test_a_language_s_multipliers_are_read_in_it_and_never_dropped_in_another(locale):
    sizes = defaultdict(set)
    for text, size in compact_forms(locale):
        sizes[sign_key(text)].add(size)
    for text, size in set(compact_forms(locale)):
        if len(sizes[sign_key(text)]) == 1:
            assert parse_column([f"€{text}"], "price", locale) == [f"{size} EUR"], text
        if len(sign_key(text)) > 4:
            assert parse_column([f"€{text}"], "price", "en") != ["7 EUR"], text
