from argparse import Namespace

from cli.pdf_gate import NEXT_STEPS, next_steps
from cli.printing import print_json, printable, warn
from cli.stage import describe, warn_of_stages
from jobs.pdf.gate import release
from jobs.pipeline import RunReport, guard_gpu, run_stages
from schemas.home import Home


def main(home: Home, options: Namespace) -> int:
    if not options.release_only:
        guard_gpu(home, options.skip)
    results = release(home, options.doc_key)
    stages = RunReport() if options.release_only else run_stages(home, None, options.skip)
    steps = next_steps(home)
    if options.json:
        print_json({"pdfs": results, "stages": stages.stages})
    else:
        released = [f"{each.doc_key}: released" for each in results if each.pages] or ["No PDF was at pdf_ir_ready."]
        print(
            "\n".join(map(printable, [*released, *(describe(each) for each in stages.stages if each.counts), *steps]))
        )
    warn_of_stages(stages)
    unread = [each for each in results if each.status != "released"]
    for each in unread:
        warn(f"{each.doc_key} has not been read: {each.reason or NEXT_STEPS[each.status]}")
    return 0 if stages.succeeded and not unread else 1
