import json
import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from spacy_thesaurus import Model
from spacy_thesaurus.errors import ModelError, SetupError
from spacy_thesaurus.review.examples import Examples
from spacy_thesaurus.review.server import make_app, serve
from spacy_thesaurus.review.session import Session

REJECT = json.dumps({"choices": [{"term": "過敏性肺炎", "verb": "reject"}]})


@pytest.fixture
def client(model):
    crashes = []
    yield make_app(Session(model, "aoki", Examples()), "secret", crashes.append).test_client()
    assert crashes == []


@pytest.mark.parametrize(
    ("prefix", "headers"),
    [
        ("", {}),
        ("/wrong", {}),
        ("/秘密", {}),
        ("/secret", {"Host": "example.org"}),
        ("/secret", {"Host": "localhost.example.org"}),
        ("/secret", {"Origin": "http://example.org"}),
        ("/secret", {"Origin": "http://localhost:1"}),
        ("/secret", {"Origin": "null"}),
    ],
)
def test_another_token_host_or_origin_is_refused(client, model, prefix, headers):
    assert client.get(f"{prefix}/", headers=headers).status_code == 403
    assert client.post(f"{prefix}/api/decide", data=REJECT, headers=headers).status_code == 403
    assert model.curation.decisions() == []


def test_a_tunnel_on_another_port_works(client):
    headers = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert client.post("/secret/api/decide", data=REJECT, headers=headers).json["decided"] == 1


@pytest.mark.parametrize(
    ("name", "body", "status"),
    [
        ("decide", "not json", 400),
        ("decide", '{"choices": [{"term": "a", "verb": "delete"}]}', 400),
        ("decide", '{"choices": [{"term": "a", "verb": "accept", "node": "missing"}]}', 409),
        ("detail", '{"term": "\\ud800"}', 400),
        ("page", '{"limit": 100000}', 400),
        ("missing", "{}", 404),
    ],
)
def test_a_bad_request_gets_one_message(client, name, body, status):
    response = client.post(f"/secret/api/{name}", data=body)
    assert (response.status_code, set(response.json) - {"japanese"}) == (status, {"error"})


def test_the_command_serves_an_uncached_page_on_loopback_behind_a_new_token(model, serving):
    with serving(model) as url:
        address = urlsplit(url)
        assert address.hostname == "127.0.0.1"
        assert len(address.path) > 30
        connection = HTTPConnection(address.netloc)
        connection.request("GET", address.path)
        response = connection.getresponse()
        assert (response.status, response.getheader("Cache-Control")) == (200, "no-store")
        assert response.getheader("Content-Security-Policy").startswith("default-src 'none'")
        connection.close()


def test_a_port_in_use_is_named(model):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(SetupError, match="in use"):
        serve(Session(model, "aoki", Examples()), taken.getsockname()[1], print, print)


def test_the_bundled_starter_cannot_be_reviewed():
    with pytest.raises(ModelError, match="read-only"):
        Session(Model(), "aoki", Examples())
