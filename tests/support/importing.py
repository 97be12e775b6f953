import io

from django.core.management import call_command

from tests.support.archives import response

URL = "http://example.org/harbour"
IMAGE = response("http://example.org/p/red-boat.png", b"\x89PNG\r\n\x1a\n" + bytes(30), "image/png")


def imported(*paths):
    output = io.StringIO()
    call_command("archive", *paths, stdout=output, stderr=output)
    return output.getvalue()
