"""Prints one line that sums up JUnit reports, and fails if any test did."""

import re
import sys
from collections import Counter
from xml.etree import ElementTree

OWN_COUNTS = re.compile(r"^(?P<passed>\d+) passed, (?P<failed>\d+) failed, (?P<skipped>\d+) skipped", re.MULTILINE)


def count(case: ElementTree.Element) -> Counter[str]:
    """A test program that prints its own counts stands for that many tests."""
    tags = {child.tag for child in case}
    outcome = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
    counts = Counter({outcome: 1})
    if own := OWN_COUNTS.search(case.findtext("system-out", "")):
        counts |= Counter({name: int(number) for name, number in own.groupdict().items()})
    return counts


def main() -> int:
    cases = [case for path in sys.argv[1:] for case in ElementTree.parse(path).iter("testcase")]
    counts = sum(map(count, cases), Counter[str]())
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 1 if counts["failed"] or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
