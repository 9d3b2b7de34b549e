import json
import signal
import subprocess
import threading
from itertools import count

from tests.fetch.stock import TODAY, TOPIC, YESTERDAY, paper, raw, set_id, spl, stock_topic, trial
from tests.replay.server import Refusal, Response


def unreliable(service, emptied):
    """Every other request goes wrong, each time in another way. No request goes wrong thrice."""
    turns, ways, spoiled = count(), count(), {}

    def fault(request, answer):
        key = (request.target, request.body)
        if next(turns) % 2 or spoiled.get(key, 0) >= 2:
            return answer()
        spoiled[key] = spoiled.get(key, 0) + 1
        match next(ways) % 5:
            case 0:
                raise Refusal(429, Retry_After="0")
            case 1:
                raise Refusal(500, "<html>oops</html>")
            case 2 | 3 as way:
                response = answer()
                response.cut = "announced" if way == 2 else "silent"
                return response
        return emptied(request, answer())

    service.fault = fault


def empty_page(live):
    def emptied(request, response):
        if "nextPageToken" in response.body:
            asked, rest = live.ctgov.tokens[response.body["nextPageToken"]]
            held = [each["protocolSection"]["identificationModule"]["nctId"] for each in response.body["studies"]]
            return Response(response.body | {"studies": [], "nextPageToken": live.ctgov.token(asked, held + rest)})
        return response

    return emptied


def test_faults_and_a_kill_leave_the_same_corpus_within_the_rate(med, other_med, live, configure):
    stock_topic(live)
    live.ctgov.add(*(trial(number, results=[number]) for number in range(1000, 1040)))
    live.pubmed.add(*(paper(number, pmcid=f"PMC{number}") for number in range(1000, 1008)))
    for number in range(10, 20):
        live.dailymed.add(spl(number), "Semaglutide tablet")
    live.ctgov.most = 3
    assert other_med("ingest", "topic", TOPIC).code == 0

    configure(all__requests_per_second=60, dailymed__page_size=4, dailymed__requests_per_second=100)
    live.clear_logs()
    for name, service in live.services.items():
        service.limit = 100 if name == "dailymed" else 60
    unreliable(live.ctgov, empty_page(live))
    unreliable(
        live.pubmed,
        lambda request, response: Response(
            {"esearchresult": {"ERROR": "Search Backend failed"}}
            if "esearch" in request.path
            else "<PubmedArticleSet/>"
        ),
    )
    unreliable(
        live.dailymed,
        lambda request, response: Response(response.body | {"data": []}) if "json" in request.path else response,
    )
    unreliable(live.pmc, lambda request, response: response)
    troubled, kill = live.ctgov.fault, threading.Event()

    def expiring(request, answer):
        if len(live.ctgov.log) == 14:
            live.ctgov.tokens.clear()
        return troubled(request, answer)

    def killing(request, answer):
        child.send_signal(signal.SIGKILL)
        kill.set()
        return answer()

    live.ctgov.fault, papers, live.pubmed.fault = (
        expiring,
        live.pubmed.fault,
        lambda request, answer: (killing if "efetch" in request.path and not kill.is_set() else papers)(
            request, answer
        ),
    )
    child = subprocess.Popen(
        [*med.command, "ingest", "topic", TOPIC], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    assert child.wait(120) == -signal.SIGKILL
    assert {400, 429, 500} <= {request.status for request in live.ctgov.log}

    result = med("ingest", "topic", TOPIC)
    assert result.code == 0, result.err
    assert raw(med) == raw(other_med) and len(raw(med)) == 68


def test_an_interrupted_search_goes_on_from_its_page(med, live, configure):
    configure(faers__page_size=2, all__attempts=2)
    reports = live.openfda.records["drug/event"]
    reports += [{"safetyreportid": str(number), "receiptdate": "20200101"} for number in range(7)]
    working = live.openfda.fault
    live.openfda.fault = lambda request, answer: answer() if len(live.openfda.log) < 3 else Response(status=502)
    assert med("ingest", "faers", "--all").code == 1
    assert (len(raw(med)), med.column("SELECT watermark FROM watermarks")) == (4, [None])

    live.openfda.fault = working
    assert med("ingest", "faers", "--all").code == 0
    assert live.gave["openfda"] == list(range(7))
    assert (len(raw(med)), med.column("SELECT watermark FROM watermarks")) == (7, [str(TODAY)])

    # From now on it asks only for what is newer than the watermark less the overlap.
    reports.append({"safetyreportid": "7", "receiptdate": f"{YESTERDAY:%Y%m%d}"})
    assert med("ingest", "faers", "--all").code == 0
    assert live.gave["openfda"] == list(range(8))


def test_the_watermark_stays_when_a_pack_cannot_be_stored(med, live, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    live.ctgov.add(trial(1))
    with monkeypatch.context() as patch:
        patch.setattr("jobs.fetch.journal.store_pack", full_disk)
        assert med("ingest", "ctgov", "--query", "obesity").code == 1
    assert med.sql("FROM watermarks") == med.sql("FROM fetch_items") == []


def test_one_record_that_cannot_be_had_stops_no_other(med, live):
    for number in range(6):
        live.dailymed.add(spl(number), "Semaglutide")
    live.dailymed.fault = lambda request, answer: Response(status=500) if set_id(2) in request.path else answer()
    result = med("ingest", "dailymed", "--query", "semaglutide", "--json")
    (run,) = result.json()["sources"]
    assert (result.code, run["stored"], run["failed"], run["watermark"]) == (1, 5, 1, None)
    assert f"med: dailymed: {set_id(2)}: it replied 500" in result.err


def test_records_that_are_counted_and_not_given_are_told_of(med, live):
    live.ctgov.add(trial(1))
    live.ctgov.fault = lambda request, answer: Response(answer().body | {"totalCount": 3})
    result = med("ingest", "ctgov", "--query", "obesity")
    assert "left out: counted by the service but not given 2" in result.out
    assert med.column("SELECT watermark FROM watermarks") == [None]


def test_an_empty_page_that_repeats_its_token_is_not_the_end(med, live, configure):
    configure(ctgov__page_size=1, all__attempts=2)
    live.ctgov.add(trial(1), trial(2))
    stalls = iter(range(3))

    def stalling(request, answer):
        if (token := request.parameters.get("pageToken")) and next(stalls, None) is not None:
            return Response({"studies": [], "nextPageToken": token})
        return Response({key: value for key, value in answer().body.items() if key != "totalCount"})

    live.ctgov.fault = stalling
    assert med("ingest", "ctgov", "--query", "obesity").code == 1
    assert med.column("SELECT watermark FROM watermarks") == [None]
    assert (med("ingest", "ctgov", "--query", "obesity").code, len(raw(med))) == (0, 2)


def test_throttling_does_not_use_up_the_attempts_for_faults(med, live, configure):
    configure(all__attempts=2)
    live.ctgov.add(trial(1))
    statuses = [429, 500]
    live.ctgov.fault = lambda request, answer: Response(status=statuses.pop()) if statuses else answer()
    assert (med("ingest", "ctgov", "--query", "obesity").code, len(raw(med))) == (0, 1)


def test_the_rate_holds_across_shards(med, live, configure):
    configure(gudid__requests_per_second=40)
    ids = [f"{number:014}" for number in range(70)]
    live.gudid.devices = {di: {"gudid": {"device": {"brandName": di}}} for di in ids}
    shards = [
        subprocess.Popen(
            [*med.command, "ingest", "gudid", *ids, "--shard", f"{number}/2", "--json"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        for number in range(2)
    ]
    stored = [json.loads(shard.communicate(timeout=120)[0])["sources"][0]["stored"] for shard in shards]
    assert sum(stored) == 70 and min(stored) > 20
    assert sorted(live.gave["gudid"]) == ids
    assert live.gudid.busiest() <= 40 and live.gudid.busiest(0.25) <= 11
