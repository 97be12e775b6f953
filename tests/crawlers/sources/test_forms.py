"""What a browser would send for a page's forms."""

from crawlers.formats.html.parsing import parse_page
from crawlers.sources.forms import read_forms

URL = "https://court.test/search/index?a=1"


def forms_of(html):
    return read_forms(parse_page(html, URL), URL)


def test_a_form_sends_what_is_filled_in_ticked_and_chosen():
    (form,) = forms_of(
        """<form method=POST action="../find"><input type=HIDDEN name=state value="a&amp;b"><input name=q>
        <input type=checkbox name=old><input type=checkbox name=new checked><input name=off value=1 disabled>
        <input type=radio name=by value=day><input type=radio name=by value=name checked>
        <select name=year><option> 2026 <option>2027</select><textarea name=note>two words</textarea>
        <select name=hall multiple><option value=1 selected><option value=2><option value=3 selected></select>
        <button name=go>Search</button></form>"""
    )
    assert (form.method, form.action, form.hidden) == ("POST", "https://court.test/find", {"state": "a&b"})
    sent = "state=a&b q= new=on by=name year=2026 note=two words hall=1 hall=3"
    assert " ".join(map("=".join, form.fields)) == sent
    assert [button.name for button in form.of_type("submit")] == ["go"]


def test_a_control_outside_its_form_is_found_by_its_attribute_or_its_table():
    named, in_table = forms_of(
        """<input name=early form=top><form id=top></form><input name=stray>
        <table><form action=""><tr><td><input name=q></td></tr></form></table>"""
    )
    assert (named.fields, in_table.fields, in_table.action) == ([("early", "")], [("q", "")], URL)
