from argparse import Namespace
from pathlib import Path

from cli.printing import print_json, printable, warn
from jobs.fetch.adapter_files import adapter_schema
from jobs.fetch.sources import Source, adapter_files, add_adapter, open_source, source_from
from schemas.errors import UsageError
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    if options.action in ("validate", "add", "forget") and not options.names:
        raise UsageError(f"`med sources {options.action}` needs {'a name' if options.action == 'forget' else 'a file'}")
    match options.action:
        case "list":
            return _list(home, options.names, options.json)
        case "check":
            return _check(home, options.names, options.json)
        case "schema":
            print_json(adapter_schema())
        case "validate" | "add":
            for file in map(_file, options.names):
                source = add_adapter(home, file) if options.action == "add" else source_from(home, file)
                done = f"added; try `med sources check {source.name}`" if options.action == "add" else "valid"
                print(printable(f"{source.name} is {done}"))
        case "saved":
            _saved(home, options.json)
        case "forget":
            from jobs.fetch.saved import forget_request

            forget_request(home, " ".join(options.names))
            print("It is no longer kept current. Its records stay.")
    return 0


def _file(name: str) -> Path:
    if not Path(name).is_file():
        raise UsageError(f"there is no file {name}")
    return Path(name)


def _sources(home: Home, names: list[str]) -> tuple[list[Source], bool]:
    """With whether all could be read. One bad adapter hides no other source."""
    if names:
        return [source_from(home, _file(name)) if "." in name else open_source(home, name) for name in names], True
    sources, errors = [], dict[str, None]()
    for name in adapter_files(home):
        try:
            sources.append(open_source(home, name))
        except UsageError as error:
            errors[str(error)] = None
    for message in errors:
        warn(message)
    return sources, not errors


def _list(home: Home, names: list[str], as_json: bool) -> int:
    sources, is_whole = _sources(home, names)
    rows = [
        {
            "name": source.name,
            "title": source.adapter.title,
            "takes": source.takes,
            "base_url": source.base_url or None,
            "requests_per_second": round(source.rate.requests / source.rate.seconds, 2),
            "lacks": source.lacking,
        }
        for source in sources
    ]
    if as_json:
        print_json(rows)
    for source in () if as_json else sources:
        print(printable(f"{source.name:<17}{' '.join(source.takes) or 'for the catalog':<26}{source.adapter.title}"))
        if source.lacking:
            print(printable(f"{'':<43}({source.lacking})"))
    return 0 if is_whole else 2


def _check(home: Home, names: list[str], as_json: bool) -> int:
    from jobs.fetch.checks import try_source

    sources, is_whole = _sources(home, names)
    probes = []
    for source in sources:
        probes.append(probe := try_source(source))
        if not as_json:
            print(printable(f"{probe.source:<17}{probe.status:<8}{probe.detail}"), flush=True)
    if as_json:
        print_json(probes)
    return 0 if is_whole and all(probe.status != "failed" for probe in probes) else 1


def _saved(home: Home, as_json: bool) -> None:
    from jobs.fetch.saved import saved_requests

    requests = saved_requests(home)
    if as_json:
        print_json(requests)
    else:
        lines = [printable(f"{each.saved_at:%Y-%m-%d}  {each.source:<16} {each.name}") for each in requests]
        print("\n".join(lines) or "Nothing is saved.")
