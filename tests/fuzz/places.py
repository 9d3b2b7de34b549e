"""Each place in a record where a grammar reads text, as a function from that text to a file."""

import json
from xml.sax.saxutils import escape, quoteattr

from tests.records import adverse_events, article, citation, citations, hazard_ratio, label, outcome, study

_EFFECT = "Death was less common with aspirin than with placebo (HR 0.74; 95% CI 0.65 to 0.85; P<0.001)."
_ARMS = [("Aspirin", "EXPERIMENTAL", "Aspirin"), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]


def table(head="Aspirin (N=100)", name="Death", cell="12 (12%)", effect="0.74 (0.65-0.85)", rows=1):
    return (
        f"<table><thead><tr><th>Outcome</th><th>{head}</th><th>Placebo (N=100)</th><th>HR (95% CI)</th></tr></thead>"
        f"<tbody>{f'<tr><td>{name}</td><td>{cell}</td><td>16 (16%)</td><td>{effect}</td></tr>' * rows}"
        "<tr><td>Nausea</td><td>5 (5%)</td><td>4 (4%)</td><td>1.2 (0.9-1.5)</td></tr></tbody></table>"
    )


def paper(text="", grid="", caption="Outcomes and adverse events", note="", title="Results"):
    wrap = (
        f"<table-wrap><caption>{caption}</caption>{grid}<table-wrap-foot><p>{note}</p></table-wrap-foot></table-wrap>"
    )
    abstract = "<abstract><p>Patients with stroke were randomly assigned to aspirin or placebo.</p></abstract>"
    return "paper.xml", article(f"<sec><title>{title}</title><p>{text}</p>{wrap if grid else ''}</sec>", abstract)


def _reactions(markup):
    return "label.xml", label(markup).replace("34068-7", "34084-4")


def _trial(**parts):
    return "trial.json", json.dumps(study(**{"arms": _ARMS, **parts}))


def _summary(markup):
    fields = {"Guideline Title": "Stroke", "Major Recommendations": markup}
    inner = "".join(f'<Field Name="{name}"><FieldValue Value={quoteattr(v)}/></Field>' for name, v in fields.items())
    return "ngc-1.xml", f'<Version><Section Name="Recommendations">{inner}</Section></Version>'


def _openfda(**sections):
    return "label.json", json.dumps({"set_id": "a", **{name: [text] for name, text in sections.items()}})


_IN_XML = {
    "before an effect": lambda text: paper(f"{text} {_EFFECT}"),
    "within an effect": lambda text: paper(_EFFECT.replace("with aspirin", f"with aspirin {text}")),
    "after an effect": lambda text: paper(f"{_EFFECT[:-1]} {text}"),
    "abstract": lambda text: ("set.xml", citations(citation(abstract=f"Patients were randomized to {text}"))),
    "heading": lambda text: paper(_EFFECT, table(), title=text),
    "caption": lambda text: paper(grid=table(), caption=f"Adverse events {text}"),
    "footnote": lambda text: paper(grid=table(), note=text),
    "column head": lambda text: paper(grid=table(head=text)),
    "row head": lambda text: paper(grid=table(name=text)),
    "cell": lambda text: paper(grid=table(cell=text, effect=text)),
    "dosage": lambda text: ("label.xml", label(f"<paragraph>Give 5 mg {text}</paragraph>")),
    "dosage table": lambda text: ("label.xml", label(table(head="Dose", name=text, cell=f"5 mg {text}"))),
    "reactions": lambda text: _reactions(f"<paragraph>The most common adverse reactions were {text}</paragraph>"),
    "reactions table": lambda text: _reactions(table(head=text, name=text)),
    "recommendation": lambda text: _summary(f"<p>We recommend aspirin {text}</p>"),
    "page": lambda text: (
        "page.html",
        f"<html><title>{text}</title><a href={quoteattr(text)}>a</a><p>{text}</p></html>",
    ),
}
PLACES = {
    **{name: lambda text, place=place: place(escape(text)) for name, place in _IN_XML.items()},
    "criteria": lambda text: _trial(eligibilityModule={"eligibilityCriteria": f"Inclusion Criteria:\n* {text}"}),
    "arm": lambda text: _trial(arms=[(text, "EXPERIMENTAL", text), _ARMS[1]], outcomes=[outcome(analysis={})]),
    "group": lambda text: _trial(
        outcomes=[outcome((text, "Placebo"), ("1", "2"), hazard_ratio())],
        events=adverse_events([text], [(text, (1, 2))]),
    ),
    "analysis": lambda text: _trial(
        outcomes=[
            outcome(
                values=(text, "2"),
                analysis=hazard_ratio(paramType=text, pValue=text, groupDescription=text, nonInferiorityComment=text),
                title=text,
            )
        ]
    ),
    "openfda": lambda text: _openfda(description=f"6 A {text}", warnings=text[: len(text) // 2]),
    "markdown": lambda text: ("notes.md", f"Notes\n\n{text}"),
    "plain text": lambda text: ("notes.txt", f"Notes {text}"),
    "file": lambda text: ("unknown.xml", text),
}
