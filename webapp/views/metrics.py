from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare

from webapp.views.endpoints import bearer_token, endpoint, failure

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"


# Not an API token, which would let the scraper read every record and start runs.
@endpoint("GET", "HEAD", needs_token=False)
def scrape(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404("Metrics are off. To turn them on, set FIELDMARK_METRICS_TOKEN.")
    if not constant_time_compare(bearer_token(request) or "", settings.METRICS_TOKEN):
        advice = "Send the value of FIELDMARK_METRICS_TOKEN in the header “Authorization: Bearer TOKEN”."
        return failure(401, advice, {"WWW-Authenticate": "Bearer"})
    from webapp.services.installation import metrics  # Most installations never need its library.

    return HttpResponse(metrics.exposition(), CONTENT_TYPE)
