from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe
from django.urls import Resolver404, get_resolver, resolve

from tests.support.tour import tour

WIDE, PHONE = {"width": 1360, "height": 900}, {"width": 375, "height": 750}
EVERY_RULE = {"type": "tag", "values": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"]}
CONTRAST = {"type": "rule", "values": ["color-contrast", "link-in-text-block"]}
# The last is the one in which the tour goes on.
LOOKS = ((PHONE, "light", EVERY_RULE), (WIDE, "dark", CONTRAST), (WIDE, "light", EVERY_RULE))

# The routes that draw no page of their own.
ACTIONS = """
    announce answer cancel-upload change-queue change-saved-search discard-draft edit mark-queued mark-row mark-story
    open-detail pause remove-archive remove-receiver revoke-invitation revoke-token run-now set-role
    sign-out correct-page test-receiver tick try-example undo-edit undo-tick upload-archives
    make-robots-exception move-dates move-dates-of-draft revoke-robots-exception show-in-browser withdraw
    accept-queued answer-queued look-ahead take-back-queued
    answer-pair join-records part-record take-back-answer retry-sentence-model
    keep-entries read-study skip-story
    retry-pages site-section
    decide-answer move-question pause-study
"""
FILES = """
    capture-download download download-collection download-definition download-tag download-topic drawing
    define-collection
    search-feed secret-export
    collection-event secret-event
    study-answers
"""
PARTS_OF_PAGES = """
    collection-page topic-status
    archived-link archived-media archived-style asset awaited-assets capture-image crawler-status frame marking-state
    edit-progress further-pages page-lists preview-built-link row-cutout start-upload time-zones upload-piece
    study-agreement
"""
FOR_PROGRAMS = """
    api-crawler api-crawlers api-document api-nothing api-records api-run-now api-runs health metrics
    api-collection api-collection-records api-collections api-search api-topic api-topic-records api-topics
"""
EXEMPT = set(f"{ACTIONS} {FILES} {PARTS_OF_PAGES} {FOR_PROGRAMS}".split())


def faults_of(page):
    page.wait_for_load_state()
    # A poll would swap parts of the page while they are being checked.
    page.evaluate("addEventListener('htmx:beforeSwap', (event) => event.preventDefault())")
    page.evaluate(Axe().axe_script)
    faults = set()
    for size, scheme, rules in LOOKS:
        page.set_viewport_size(size)
        page.emulate_media(color_scheme=scheme)
        # A frame holds someone else's page.
        options = {"runOnly": rules, "iframes": False, "resultTypes": ["violations"]}
        for rule in page.evaluate("async (options) => (await axe.run(options)).violations", options):
            faults |= {(rule["id"], rule["impact"], scheme, node["target"][0]) for node in rule["nodes"]}
        if page.evaluate("document.documentElement.scrollWidth") > size["width"]:
            faults.add(("overflow", "serious", scheme, f"{size['width']} pixels"))
    return faults


def route_of(url):
    try:
        return resolve(urlsplit(url).path).url_name
    except Resolver404:
        return None


def test_every_screen_is_accessible_and_fits_a_phone(browser, installation, server):
    faults, visited = {}, set()
    with installation.start("web", "--port", "0") as web:
        page = browser.new_context(viewport=WIDE).new_page()
        for stop in tour(page, installation, web, server):
            if found := faults_of(page):
                faults[stop] = found
            visited.add(route_of(page.url))
    assert faults == {}
    routes = {name for name in get_resolver().reverse_dict if isinstance(name, str)}
    assert routes - visited == EXEMPT, "a new page belongs in the tour"


def test_the_check_finds_an_unnamed_button_faint_text_in_the_dark_and_overflow(new_page):
    page = new_page()
    page.set_content(
        '<html lang="en"><title>Faults</title><style>@media (prefers-color-scheme: dark) { p { color: #eee } }</style>'
        '<main><h1>Faults</h1><button></button><p style="width: 400px">Wide</p></main>'
    )
    found = {(rule, scheme) for rule, _, scheme, _ in faults_of(page)}
    assert found == {("button-name", "light"), ("color-contrast", "dark"), ("overflow", "light")}
