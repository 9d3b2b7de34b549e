"""Damage to a record that mostly leaves it well-formed, so that it reaches the parsers and grammars behind the syntax."""

import copy
import json
import re

from lxml import etree

# What `int`, `float`, `lower`, `isdigit` and a case-blind pattern disagree about, and the marks that grammars turn on.
ODD_WORDS = [
    *[
        "0",
        "00",
        "0.0",
        "-0",
        "-1",
        "1e99",
        "1e999",
        "NaN",
        "inf",
        ".",
        ",",
        ";",
        ":",
        "(",
        ")",
        "[",
        "]",
        "%",
        "/",
        "-",
        "–",
        "=",
        "<",
        "≥",
        "±",
        "|",
        "*",
        "^",
        "&",
        "²",
        "¹⁰",
        "½",
        "①",
        "٣",
        "３.５",
        "0/0",
        "1/0",
        "(0)",
        "0%",
        "n=",
        "n=0",
    ],
    *[
        "İ",
        "ı",
        "ſ",
        "K",
        "ß",
        "ﬁ",
        "ǅ",
        "́",
        "\u202e",
        "🧪",
        "\uffff",
        "and",
        "or",
        "to",
        "vs",
        "respectively",
        "CI",
        "95%",
        "p",
        "mg",
        "placebo",
        "Grade",
        "every",
    ],
    *["", " ", "\n", "\n* ", "\u2028", "&#0;", "&#xD800;", "&#" + "9" * 5000 + ";", "9" * 25, "9" * 400, "9" * 5000],
]
_ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, "", [], {}, [[]], [None], [{}], {"a": {}}]
_LOOKALIKES = str.maketrans("0123456789iskIS", "٠١٢３４⁵₆７８９ıſKİſ")
_TOKEN = re.compile(r"\d+|[^\W\d]+|\s+|.", re.DOTALL)


def mutated_text(text, random):
    tokens = _TOKEN.findall(text) or [""]
    for _ in range(1 + len(tokens) // random.choice([15, 60, 300])):
        at, length = random.randrange(len(tokens)), random.randint(1, 8)
        match random.randrange(8):
            case 0:
                tokens[at : at + length] = [""]
            case 1:
                tokens[at:at] = tokens[at : at + length]
            case 2:
                tokens.insert(at, random.choice(ODD_WORDS))
            case 3:
                tokens[at] = random.choice(tokens)
            case 4:
                tokens[at] = tokens[at].translate(_LOOKALIKES) if length > 2 else tokens[at].swapcase()
            case 5 if length < 3:
                tokens = tokens[at:] if length == 1 else tokens[: at + 1]
            case _:
                numbers = [index for index, token in enumerate(tokens) if token.isdigit()]
                tokens[random.choice(numbers or [at])] = random.choice(ODD_WORDS)
    return "".join(tokens)


def _places(value):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key, inner
        yield from _places(inner)


def _mutated_json(content, random):
    record = json.loads(content)
    places = list(_places(record))
    for holder, key, value in random.choices(places, k=1 + len(places) // random.choice([5, 20, 100])):
        choice = random.random()
        if isinstance(holder, list) and key >= len(holder):
            continue
        if choice < 1 / len(places):  # rarely, since a wrong type usually has the whole record refused
            holder[key] = copy.deepcopy(random.choice(_ODD_VALUES))
        elif isinstance(value, str) and choice < 0.85:
            holder[key] = mutated_text(value, random) if choice < 0.65 else random.choice(ODD_WORDS)
        elif isinstance(value, list):
            holder[key] = random.choices(value, k=random.randint(0, 4)) if value else []
        elif isinstance(holder, dict) and not key.lower().endswith(("id", "section")):
            holder.pop(key, None)
    return json.dumps(record).encode()


def _mutated_markup(content, random, method):
    parser = etree.HTMLParser() if method == "html" else etree.XMLParser(resolve_entities=False, no_network=True)
    root = etree.fromstring(content, parser)
    elements = list(root.iter("{*}*"))

    def words(text):
        return re.sub("[\uffff]", "", mutated_text(text or "", random))

    for element in random.choices(elements, k=1 + len(elements) // random.choice([2, 8, 40])):
        parent, choice = element.getparent(), random.randrange(16)
        if parent is None or (choice < 6 and len(element) > 3):
            continue
        if choice == 0:
            parent.remove(element)
        elif choice == 1:
            element.clear()
        elif choice == 2:
            element.addnext(copy.deepcopy(element))
        elif choice == 3:
            random.choice(elements).append(copy.deepcopy(element))
        elif choice == 4:
            element.tag = random.choice(elements).tag
        elif choice == 5:
            element.set(random.choice(["rowspan", "colspan"]), random.choice(["0", "2", "3", "40", "-1", "²"]))
        elif choice == 6 and element.attrib:
            name = random.choice(element.keys())
            element.set(name, words(element.get(name)))
        elif choice == 7:
            element.tail = words(element.tail)
        elif element.text and element.text.strip():
            element.text = words(element.text)
    return etree.tostring(root, method=method, encoding="utf-8")


def mutated(name, content, random):
    if random.random() < 0.05 or name.endswith((".gz", ".xz", ".bz2", ".zip", ".tar", ".xlsx")):
        at = random.randrange(len(content))
        return content[:at] + random.randbytes(1) + content[at + random.choice([0, 1, 1, 1, 20, len(content)]) :]
    if name.endswith(".json"):
        return _mutated_json(content, random)
    if name.endswith((".xml", ".html")):
        return _mutated_markup(content, random, name.rpartition(".")[2])
    return mutated_text(content.decode(errors="replace"), random).encode()
