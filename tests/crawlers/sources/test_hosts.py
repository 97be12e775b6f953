import pytest


def test_requests_are_reserved_one_delay_apart(hosts):
    waits = [hosts.reserve_request("example.org", 100, 1000) for _ in range(3)]
    assert waits == pytest.approx([0, 100, 200], abs=10)


def test_a_request_too_far_off_is_not_reserved(hosts):
    waits = [hosts.reserve_request("example.org", 100, 0) for _ in range(3)]
    assert waits == pytest.approx([0, 100, 100], abs=10)


def test_postponing_never_brings_a_request_forward(hosts):
    hosts.postpone("example.org", 100)
    hosts.postpone("example.org", 1)
    assert hosts.reserve_request("example.org", 1, 0) == pytest.approx(100, abs=10)
