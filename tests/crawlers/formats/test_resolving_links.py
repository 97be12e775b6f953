from urllib.parse import urljoin

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlers.formats.links import resolve_url

PIECES = st.sampled_from(["/", "/", "a", "é", ".", "..", "?", "#", ";", "=", "%20", ":", "\\"])


@pytest.mark.parametrize("base", ["https://example.org", "HTTP://ann@Example.org:81/a/b;c?d#e", "ftp://example.org/a"])
@given(pieces=st.lists(PIECES, max_size=8))
def test_a_path_from_the_root_is_resolved_as_the_standard_library_does(base, pieces):
    path = "/" + "".join(pieces)
    assert resolve_url(path, base) == urljoin(base, path)
