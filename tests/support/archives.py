"""ARC and WARC files, built byte by byte so that a test can spoil any part of them."""

import base64
import gzip
import hashlib
import uuid

WHEN = "2020-03-01T10:00:00Z"


def sha1(data):
    return "sha1:" + base64.b32encode(hashlib.sha1(data).digest()).decode()


def page(title, body=""):
    return f"<!doctype html><html><head><title>{title}</title></head><body><p>{body}</p></body></html>".encode()


def record(type, url, block, date=WHEN, headers=None):
    """`headers` add to the usual ones or replace them; None leaves one out."""
    # Not a random one, or the bytes that a test spoils would differ from run to run.
    identity = uuid.uuid5(uuid.NAMESPACE_URL, f"{type} {url!a} {date} {sha1(block)}")
    fields = {
        "WARC-Type": type,
        "WARC-Record-ID": f"<urn:uuid:{identity}>",
        "WARC-Target-URI": url,
        "WARC-Date": date,
        "WARC-Block-Digest": sha1(block),
        "Content-Type": "application/http; msgtype=response",
        "Content-Length": len(block),
    } | (headers or {})
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def http_message(body, content_type="text/html; charset=utf-8", status=200, http=None):
    lines = "".join(f"{name}: {value}\r\n" for name, value in ({"Content-Type": content_type} | (http or {})).items())
    return f"HTTP/1.1 {status} Status\r\n{lines}\r\n".encode() + body


def response(url, body, content_type="text/html; charset=utf-8", date=WHEN, status=200, http=None, headers=None):
    block = http_message(body, content_type, status, http)
    return record("response", url, block, date, {"WARC-Payload-Digest": sha1(body)} | (headers or {}))


def resource(url, body, content_type="text/plain", date=WHEN):
    return record("resource", url, body, date, {"Content-Type": content_type})


def revisit(url, body, date, content_type="text/html; charset=utf-8"):
    """Says that the address gave `body` again, without holding it."""
    profile = "http://netpreserve.org/warc/1.0/revisit/identical-payload-digest"
    headers = {"WARC-Profile": profile, "WARC-Payload-Digest": sha1(body)}
    return record("revisit", url, http_message(b"", content_type), date, headers)


def arc_record(url, block, date="20200301100000", content_type="text/html", end=b"\n"):
    return f"{url} 192.0.2.1 {date} {content_type} {len(block)}\n".encode() + block + end


def arc_head():
    block = b"1 0 Tests\nURL IP-address Archive-date Content-type Archive-length\n"
    return arc_record("filedesc://tests.arc", block, content_type="text/plain")


def packed(records, packing="members"):
    """`packing` is "members" (each record gzipped), "whole" or "plain"."""
    if packing == "members":
        return b"".join(gzip.compress(each, mtime=0) for each in records)
    return gzip.compress(b"".join(records), mtime=0) if packing == "whole" else b"".join(records)


def write_archive(path, *records, packing="members"):
    path.write_bytes(packed(records, packing))
    return path
