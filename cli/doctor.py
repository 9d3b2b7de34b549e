from argparse import Namespace
from collections import Counter

from cli.printing import print_json, printable
from jobs.doctor import examine


def main(options: Namespace) -> int:
    """Alone among the commands it opens the home itself, since it must run when that fails."""
    findings = []
    for finding in examine(getattr(options, "home", None), getattr(options, "config", None)):
        findings.append(finding)
        if not options.json:
            print(printable(f"{finding.state:<8} {finding.check:<15} {finding.detail}"), flush=True)
            if finding.advice:
                print(printable(f"{'':<25}→ {finding.advice}"))
    counts = Counter(finding.state for finding in findings)
    if options.json:
        print_json({"healthy": not counts["problem"], "findings": findings})
    else:
        print(f"\nProblems: {counts['problem']}. Warnings: {counts['warning']}.")
    return 1 if counts["problem"] else 0
