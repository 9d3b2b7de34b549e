"""A chat server whose replies a test writes."""

import json

from tests.replay.server import Service, route

# A prompt is known by the first property of its reply.
SILENCE = {
    "estimates": {"estimates": []},
    "effects": {"effects": []},
    "criteria": {"criteria": []},
    "limits": {"limits": []},
    "entities": {"entities": []},
    "action": {"action": "none", "code": None, "search": None},
    "scope": {"scope": None, "metrics": [], "units": [], "arms": [], "deltas": []},
}


def pointer(words, quote=None):
    return words and {"words": words, "quote": quote or words}


def described(outcome=None, intervention=None, comparator=None):
    """Each is a pointer, or words that are their own quote."""
    given = {"outcome": outcome, "intervention": intervention, "comparator": comparator}
    return {name: value if isinstance(value, dict) else pointer(value) for name, value in given.items()}


def effect(quote, value, low=None, high=None, p=None, measure=None, **of):
    numbers = {"value": value, "ci_low": low, "ci_high": high, "p_value": p}
    return {"quote": quote, **numbers, "measure": measure, "of": described(**of)}


def verdict(action, code=None, search=None):
    return {"action": action, "code": code, "search": search}


def scripted(script, kind, data):
    """`script` has, for each kind of reply, that reply, its one list, or a function from the question's data to either."""
    reply = script.get(kind, SILENCE[kind])
    reply = reply(data) if callable(reply) else reply
    return {kind: reply} if isinstance(reply, list) else reply


class ChatServer(Service):
    prefix = "/v1"
    TOKENS = 100  # for each call

    def __init__(self, **script):
        self.script, self.model, self.finish_reason = script, "scripted", "stop"
        super().__init__()

    @property
    def asked(self):
        return [self.question(json.loads(request.body)) for request in self.log]

    @staticmethod
    def question(body):
        kind = next(iter(body["response_format"]["json_schema"]["schema"]["properties"]))
        return kind, json.loads(body["messages"][-1]["content"])

    @route("/chat/completions", methods=("POST",))
    def complete(self, request):
        reply = scripted(self.script, *self.question(json.loads(request.body)))
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        return {
            "model": self.model,
            "choices": [{"index": 0, "message": message, "finish_reason": self.finish_reason}],
            "usage": {"prompt_tokens": self.TOKENS - 10, "completion_tokens": 10},
        }
