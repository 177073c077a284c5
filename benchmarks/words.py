"""Whether the readers lose words that pdftotext and pandoc find in real files.

    python benchmarks/words.py PATH... [--limit N] [--worst N]

Each path is a row: a folder of PDF, Word or HTML files, or one file. Of the other program's words,
counted with their repeats, each is in our text, or in `left_out`, or lost. *Only ours* are words
that the other lacks, such as a Word file's automatic numbers. Neither program is always right:
pandoc shows hidden text, and pdftotext leaves some divided words in two.
"""

import argparse
import re
import subprocess
import sys
import time
import unicodedata
from collections import Counter
from pathlib import Path

from sets import print_header, print_row

from spacy_segment.readers import Source
from spacy_segment.readers.documents import read_source

# Pandoc's plain text would also hold the descriptions of images, and list numbers of its own.
PANDOC = ["pandoc", "--quiet", "--to=html", "--wrap=none", "--mathml"]
SUFFIXES = (".pdf", ".docx", ".html")


def words_of(text: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W\d_]+|\d+", unicodedata.normalize("NFKC", text).casefold()))


def their_text(path: Path) -> str:
    command = ["pdftotext", path, "-"] if path.suffix == ".pdf" else [*PANDOC, path]
    text = subprocess.run(command, capture_output=True, check=True).stdout.decode()
    if path.suffix == ".pdf":
        return text
    text = re.sub(r"</?(?:a|span|em|strong|code|u|var)\b[^>]*>", "", text)
    return re.sub(r"(?s)<annotation.*?</annotation>|<[^>]*>|&#?\w+;", " ", text)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--limit", type=int, default=50, help="files a row, evenly spread")
    parser.add_argument("--worst", type=int, default=0, help="show the files that lose most")
    args = parser.parse_args()

    columns = "files", "refused", "words", "in the text", "in left_out", "lost", "only ours"
    print_header("path", *columns, "CPU s")
    for root in args.paths:
        paths = [path for path in sorted([root, *root.rglob("*")]) if path.suffix in SUFFIXES]
        paths = paths[:: max(1, len(paths) // args.limit)][: args.limit]
        totals, losses, seconds = Counter[str](), [], 0.0
        for path in paths:
            try:
                theirs, start = words_of(their_text(path)), time.process_time()
                (document,) = read_source(Source(path))
            except (ValueError, subprocess.CalledProcessError) as error:
                print(f"{path}: {error}", file=sys.stderr)
                totals["refused"] += 1
                continue
            seconds += time.process_time() - start
            ours = words_of(str(document.content))
            listed = words_of(" ".join(f"{text} " * n for text, _, n in document.left_out))
            lost = theirs - ours - listed
            totals["words"] += theirs.total()
            totals["in the text"] += (theirs & ours).total()
            totals["in left_out"] += ((theirs - ours) & listed).total()
            totals["lost"] += lost.total()
            totals["only ours"] += (ours - theirs).total()
            losses.append((lost.total(), str(path), lost.most_common(12)))
        shares = (f"{totals[name] / max(totals['words'], 1):.2%}" for name in columns[3:])
        print_row(root.name, len(paths), totals["refused"], totals["words"], *shares, seconds)
        for loss in sorted(losses, reverse=True)[: args.worst]:
            print(*loss, file=sys.stderr)


if __name__ == "__main__":
    main()
