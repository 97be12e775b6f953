"""Writing questions and inviting their readers, in a browser."""

from tests.support.browsing import PASSWORD, press


def add_question(page, address, wording, kind, choices=(), after=None):
    """`after` is the wording of a question to which the answer must be yes."""
    page.goto(address)
    page.locator("[name=wording]").fill(wording)
    page.locator(f"[name=kind][value={kind}]").check()
    for number, choice in enumerate(choices, 1):
        page.get_by_label(f"Choice {number}", exact=True).fill(choice)
    if after:
        parents = page.locator("[name=depends_on]")
        parents.select_option(parents.locator("option", has_text=after).get_attribute("value"))
        page.get_by_role("checkbox", name="Yes").check()
    press(page, "Save the question")


def invite_reader(page, site, name):
    """Return the link of an invitation to the first study."""
    page.goto(f"{site}/settings/people?study=1")
    page.get_by_label("Who is it for?").fill(name)
    press(page, "Make an invitation link")
    return page.get_by_label("New link").input_value()


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    press(page, "Create account")
