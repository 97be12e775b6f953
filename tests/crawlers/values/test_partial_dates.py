"""A weekday that is spelled as a month, and a year that is written as a day, do not become dates."""

import pytest

from tests.support.value_tables import check_line, lines_of, outcome, read

WEEKDAYS = """
    es | lun 17 ; mar 18 ; mié 19 | - ; - ; -
    es | 17 lun ; 18 mar ; 19 mié | - ; - ; -
    fr | mar. 18 ; jeu. 20 | - ; -
    it | Mar 18 ore 21:00 ; Ven 21 ore 21:00 | - ; -
    ro | mar. 18 ; vin. 21 | - ; -
    gl | mar. 18 ; xov. 20 | - ; -
    nl | maa 17 ; din 18 | - ; -
    uk | сер 19 ; чет 20 | - ; -
    sq | sht 15 ; die 16 | - ; -
    en | lun 17 ; mar 18 ; mié 19 | - ; - ; -
    ? | mar 18 ; gio 20 ; ven 21 | - ; - ; -
    ? | mar 18 ; sáb 22 | - ; -
    es | mar 18 | ?
    es-MX | mar 18, 20:30 | ?
    es-US | mar 18 | ?
    fr-CA | mar 18 | ?
    es | mar 18 ; mar 25 ; mar 1 | ? ; ? ; ?
    es | mar 18 ; 20 abr | ? ; 2031-04-20
    es | 18 mar | 2031-03-18
    es | Mar 18, 2031 | 2031-03-18
    es | Mar 18 ; Abr 2 | 2031-03-18 ; 2031-04-02
    it | Mar 14 ; Mar 18 ; Mar 22 | 2031-03-14 ; 2031-03-18 ; 2031-03-22
    es | mar 18 mar ; mar 8 abr ; mar 15/04 ; martes 22 | 2031-03-18 ; 2031-04-08 ; 2031-04-15 ; -
    en | Mar 18 ; Room 4 | 2031-03-18 ; -
    en-GB | Mar 18 ; Wed 19 | 2031-03-18 ; -
    fil | Mar 18 | 2031-03-18
    es | sáb 22 | -
"""
YEARS = """
    pt-BR | set/30 | -
    pt | set/14 ; out/14 ; nov/14 | - ; - ; -
    pt | set/14 ; set/19 | ? ; ?
    es | dic-30 ; ene-31 ; feb-32 | - ; - ; -
    pt | nov/30 a mar/31 | -
    de | Okt 30 ; Dez 30 ; Jan 31 | ? ; ? ; ?
    fr | oct. 30 | ?
    de | Anfang Mai 31 | ?
    es | marzo de 31 | ?
    de | Mai 30 ; Jun 2 | 2031-05-30 ; 2031-06-02
    en | Oct-30 ; Nov-30 ; Jan-31 | - ; - ; -
    en-US | Oct 30 ; Nov 30 ; Dec 30 ; Jan 31 | ? ; ? ; ? ; ?
    en-US | Jun-14 ; Jul-14 ; Aug-14 | ? ; ? ; ?
    en-GB | Mar 30 | 2031-03-30
    en-US | Mar 31 ; Apr 29 ; May 30 | 2031-03-31 ; 2031-04-29 ; 2031-05-30
    de | 10/30 | -
    en | Nov/30 ; Jan/31 | ? ; ?
    pt | 11/12 ; 12/12 ; 01/13 ; 02/13 | - ; - ; - ; -
    fr | 11/30 ; 12/30 ; 01/31 | - ; - ; -
    en-US | 10/30 ; 11/30 ; 12/30 ; 01/31 | - ; - ; - ; -
    en-US | 03/30 ; 03/31 | 2031-03-30 ; 2031-03-31
    pt | 30/mar ; 31/mar | 2031-03-30 ; 2031-03-31
    en | Oct '30 ; 10/2030 ; 2030-10 ; October 2030 ; 2030年10月 | - ; - ; - ; - ; -
"""


@pytest.mark.parametrize("line", lines_of(WEEKDAYS) + lines_of(YEARS))
def test_a_text_without_a_day_or_without_a_month_is_no_date(line):
    check_line("date", line)


@pytest.mark.parametrize(("text", "day"), [("mar 18", "2031-03-18"), ("may 30", "2031-05-30")])
def test_one_answer_settles_what_such_texts_are(text, day):
    options = read("date", "es", text).question.options
    assert [outcome(read("date", "es", text, answer)) for _, answer in options] == [day, "-"]


def test_a_source_that_has_shown_its_months_first_is_not_asked_later():
    settled = read("date", "es", "Abr 2 ; May 14").settled
    assert outcome(read("date", "es", "Mar 31", settled)) == "2031-03-31"
