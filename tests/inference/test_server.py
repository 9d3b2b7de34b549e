import msgspec
import pytest

from inference import server
from inference.server import ModelServer, RequestRefusedError, ServerDownError
from schemas.model_server import ServerSettings
from tests.replay.server import Refusal, Response, Service, route


class Echo(Service):
    prefix = "/v1"

    @route("/echo", methods=("POST",))
    def echo(self, request):
        return request.body


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setattr(server, "FIRST_PAUSE", 0.001)
    service = Echo()
    service.client = ModelServer(ServerSettings(service.url, key="s3cret", attempts=3), "encoder.server")
    yield service
    service.close()


def test_a_passing_failure_is_tried_again_with_the_key(echo):
    echo.fault = lambda request, answer: answer() if len(echo.log) == 3 else Response("loading", 503)
    assert echo.client.post("/echo", [1], list[int]) == [1]
    assert [request.headers["authorization"] for request in echo.log] == ["Bearer s3cret"] * 3


def test_a_server_that_is_down_is_waited_for_once_and_asked_again_after_a_rest(echo, monkeypatch):
    echo.fault = lambda request, answer: Response("no upstream", 502)
    for _ in range(5):
        with pytest.raises(ServerDownError, match=r"replied 502 to /echo \(no upstream\).*encoder\.server\.url"):
            echo.client.post("/echo", 1, int)
    assert len(echo.log) == 3
    echo.fault, later = lambda request, answer: answer(), server.time.monotonic() + server.REST
    monkeypatch.setattr(server.time, "monotonic", lambda: later)
    assert echo.client.post("/echo", 1, int) == 1


@pytest.mark.parametrize(
    ("reply", "kind", "said"),
    [
        (Response("too long", 400), RequestRefusedError, "too long"),
        (Response("bad key s3cret", 401), ServerDownError, r"bad key \[key\].*encoder\.server\.key"),
        (Response("", 307, {"Location": "/v1/elsewhere"}), ServerDownError, "replied 307"),
        (Response("<html>"), ServerDownError, "no OpenAI-style reply"),
    ],
)
def test_a_lasting_failure_is_not_tried_again(echo, reply, kind, said):
    echo.fault = lambda request, answer: reply
    with pytest.raises(kind, match=said):
        echo.client.post("/echo", 1, int)
    assert len(echo.log) == 1


def test_one_request_that_fails_leaves_the_others_in_order(echo):
    def fault(request, answer):
        if request.body == b"2":
            raise Refusal(500, "crashed on it")
        return answer()

    echo.fault = fault
    replies = echo.client.each(lambda number: echo.client.post("/echo", number, int), range(5))
    assert isinstance(replies.pop(2), ServerDownError)
    assert replies == [0, 1, 3, 4]
    assert echo.client.post("/echo", 9, int) == 9


@pytest.mark.parametrize(
    "given",
    [
        {"url": "vllm:8000"},
        {"url": "https://me:pw@vllm/v1"},
        {"url": "https://vllm:port/v1"},
        {"url": "http://vllm/v1", "key": "k"},
        {"url": "https://vllm/v1", "key": "k\n"},
    ],
)
def test_an_unusable_or_unsafe_address_is_refused(given):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert(given, ServerSettings)
