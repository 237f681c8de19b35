"""Writes tables/ and questions.jsonl. The questions are model-written; pandas computes every answer."""

import json
from collections import Counter
from importlib import import_module
from pathlib import Path

MODULES = ["part_one", "part_two"]


def main():
    sheets = [build() for name in MODULES for build in import_module(name).TABLES]
    if faults := [fault for sheet in sheets for fault in sheet.faults]:
        raise SystemExit("\n".join(faults))
    threads = [thread for sheet in sheets for thread in sheet.threads]
    Path(__file__).with_name("questions.jsonl").write_text("".join(json.dumps(each) + "\n" for each in threads))
    kinds = Counter(kind for thread in threads for kind in thread["kinds"])
    print(f"{len(sheets)} tables, {len(threads)} threads, {kinds.total()} questions")
    print("kinds:", dict(kinds))
    print("with follow-ups under their topic:", dict(Counter(kind for sheet in sheets for kind in sheet.topics)))


if __name__ == "__main__":
    main()
