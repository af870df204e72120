import gzip
import socket
import tracemalloc
from threading import Event

import httpx
import pytest

from ledger.errors import UnavailableError
from ledger.log.http import fetch
from support.loopback import serving

GZIP = {"Content-Encoding": "gzip"}


def get(url, **options):
    return fetch(url, **{"limit": 1000, "seconds": 30, **options})


def answering(*answer):
    return serving(lambda exchange: exchange.reply(*answer))


def test_a_post_carries_its_body_and_headers_and_any_status_comes_back():
    def echo(exchange):
        exchange.reply(409, exchange.body, {"Seen": exchange.command + exchange.headers["Token"]})

    with serving(echo) as url:
        reply = get(url, body=b"sent", headers={"Token": "1"})
    assert (reply.status, reply.headers["seen"], reply.body) == (409, "POST1", b"sent")


def test_not_modified_is_an_answer_and_not_a_redirect():
    with answering(304, b"", GZIP) as url:
        reply = get(url)
    assert (reply.status, reply.body) == (304, b"")


@pytest.mark.parametrize(("encode", "headers"), [(bytes, {}), (gzip.compress, GZIP)])
def test_the_limit_is_exact_and_counts_decoded_bytes(encode, headers):
    with answering(200, encode(b"x" * 1000), headers) as url:
        assert get(url).body == b"x" * 1000
        with pytest.raises(UnavailableError, match="larger than 999 bytes"):
            get(url, limit=999)


def test_a_small_answer_that_inflates_hugely_is_not_inflated():
    with answering(200, gzip.compress(bytes(30_000_000)), GZIP) as url:
        tracemalloc.start()
        try:
            with pytest.raises(UnavailableError, match="larger than"):
                get(url, limit=100_000)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 10_000_000


def test_an_endless_answer_is_cut_off():
    def flood(exchange):
        exchange.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        while not exchange.closing.is_set():
            exchange.wfile.write(bytes(4096))

    with serving(flood) as url, pytest.raises(UnavailableError, match="larger than"):
        get(url)


@pytest.mark.parametrize(
    ("body", "headers", "reason"),
    [
        (b"plain", GZIP, "damaged"),
        (gzip.compress(b"cut short", mtime=0)[:-4], GZIP, "damaged"),
        (b"other", {"Content-Encoding": "gzip, gzip"}, "not asked for"),
        (b"cut short", {"Content-Length": 500}, "cut short"),
    ],
)
def test_a_damaged_answer_is_never_returned(body, headers, reason):
    with answering(200, body, headers) as url, pytest.raises(UnavailableError, match=reason):
        get(url)


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nSlow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_server_that_drips_headers_or_body_is_hung_up_on(start):
    hung_up = Event()

    def drip(exchange):
        try:
            exchange.wfile.write(start)
            while not exchange.closing.wait(0.02):
                exchange.wfile.write(b"x")
        except ConnectionError:
            hung_up.set()

    with serving(drip) as url:
        with pytest.raises(UnavailableError, match=r"no full answer within 0\.5 s"):
            get(url, limit=10**6, seconds=0.5)
        assert hung_up.wait(30)


def test_a_name_look_up_that_hangs_cannot_hold_it(monkeypatch):
    released = Event()

    def hang(*arguments):
        released.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    with pytest.raises(UnavailableError, match="no full answer"):
        get("http://localhost", seconds=0.1)
    released.set()


def test_a_refused_connection_is_reported_without_secrets():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(UnavailableError, match="refused") as failure:
            get(f"http://user:secret@{address}/feed?key=secret#secret")
    assert str(failure.value).startswith(f"Cannot use http://{address}/feed: ")
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("value", ["secret\n", "secret£"])
def test_a_bad_header_is_reported_without_its_value(value):
    with answering(200) as url, pytest.raises(UnavailableError) as failure:
        get(url, headers={"Token": value})
    assert "secret" not in str(failure.value)


@pytest.fixture
def web(monkeypatch):
    """Answer in place of the network: `web[url]` is where `url` redirects to."""
    redirects = {}

    def handle(transport, request):
        target = redirects.get(str(request.url))
        stream = httpx.ByteStream(str(request.url).encode())
        headers = {"Location": target} if target else {}
        return httpx.Response(301 if target else 200, headers=headers, stream=stream)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", handle)
    return redirects


@pytest.mark.parametrize(
    "url", ["", "a.test/x", "file:///x", "ftp://a.test", "http://", "http://a.test:99999"]
)
def test_only_web_addresses_are_fetched(web, url):
    with pytest.raises(UnavailableError, match="not a valid http"):
        get(url)


@pytest.mark.parametrize(
    ("start", "location", "end"),
    [
        ("http://a.test/old", "/new", "http://a.test/new"),
        ("http://a.test/old", "https://www.a.test/new", "https://www.a.test/new"),
        ("https://www.a.test/old", "https://a.test/new", "https://a.test/new"),
    ],
)
def test_a_redirect_on_the_same_host_is_followed(web, start, location, end):
    web[start] = location
    assert get(start).body == end.encode()


@pytest.mark.parametrize(
    "location",
    [
        "http://a.test/new?key=secret",
        "https://b.test/new?key=secret",
        "https://sub.a.test/",
        "https://a.test:8443/",
        "ftp://a.test/",
        "https://a.test:port/?key=secret",
    ],
)
def test_a_redirect_elsewhere_or_out_of_tls_is_refused(web, location):
    web["https://a.test/old"] = location
    with pytest.raises(UnavailableError, match=r"^Cannot use https://a\.test/old: ") as failure:
        get("https://a.test/old")
    assert "secret" not in str(failure.value)


def test_a_post_is_not_redirected(web):
    web["http://a.test/old"] = "/new"
    with pytest.raises(UnavailableError, match=r"redirects to http://a\.test/new"):
        get("http://a.test/old", body=b"sent")


def test_a_redirect_loop_ends(web):
    web["http://a.test/old"] = "/old"
    with pytest.raises(UnavailableError, match="too many times"):
        get("http://a.test/old")


def test_a_request_with_a_key_stays_on_its_exact_host(web):
    web["https://a.test/old"] = "https://www.a.test/new"
    with pytest.raises(UnavailableError, match="redirects"):
        fetch("https://a.test/old", limit=100, seconds=5, exact_host=True)
