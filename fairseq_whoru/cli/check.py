"""`whoru check`"""

import argparse
import json
from dataclasses import asdict

from fairseq_whoru.cli.options import add_model_arguments, load_summarizer
from fairseq_whoru.errors import WhoruError
from fairseq_whoru.readers import FORMATS, read
from fairseq_whoru.terminal import harmless

_AT_ONCE = 64
_WORTH_A_LOOK = 0.35  # a lower risk is printed without the other reading


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", help="records with a dialogue and a summary; - for standard input")
    add("--summary", metavar="TEXT", help="the summary to check, if the file is one dialogue")
    add("--format", choices=FORMATS, help="of the file (default: told by its content)")
    add("--json", action="store_true", help="one object a line, with id and risk")
    add_model_arguments(parser)


def run(args: argparse.Namespace) -> None:
    dialogues = read(args.file, args.format)
    if args.summary is not None and len(dialogues) != 1:
        raise WhoruError(f"{args.file}: has {len(dialogues)} dialogues, but --summary is for one")
    if args.summary is None and (bare := [d.id for d in dialogues if not d.references]):
        raise WhoruError(f'{args.file}: {bare[0]} has no "summary"; add one, or give --summary')
    summarizer = load_summarizer(args)
    for start in range(0, len(dialogues), _AT_ONCE):
        part = dialogues[start : start + _AT_ONCE]
        summaries = [d.references[0] if args.summary is None else args.summary for d in part]
        for dialogue, finding in zip(part, summarizer.check(part, summaries), strict=True):
            line = f"{dialogue.id}\t{finding.risk:.2f}"
            if finding.risk >= _WORTH_A_LOOK:
                line += f"\t{finding.likelier}, not {finding.name}? {finding.sentence}"
            record = {"id": dialogue.id} | asdict(finding)
            print(
                json.dumps(record) if args.json else harmless(line.replace("\n", " ")), flush=True
            )
