"""Which file holds the cuts of which: `talk.chapters.txt` or `talk.json` those of `talk.en.vtt`."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ..cuts.chapters import parse_chapters
from ..documents import read_source
from ..files import READ_ERRORS, Source, suffix_of
from ..formats.records import load_whole
from ..registry import format_of

_ADDITIONS = re.compile(
    r"(?:[._ -]?(?:chapters|cuts|segments)|\.info|\.[a-z]{2}(?:-\w+)?"
    r"|\.(?:srt|vtt|sbv|txt|md|html|docx|pdf))+$"
)
CAPTIONS = ("srt", "vtt", "sbv")

GoldPair = tuple[Path, Path]  # a text and its cuts


class Folders:
    """Lists each folder once."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self.groups: dict[Path, dict[str, list[Path]]] = {}
        self.pairs: dict[tuple[Path, ...], GoldPair | None] = {}

    def with_suffix(self, folder: Path, *suffixes: str) -> list[Path]:
        return [path for suffix in suffixes for path in self._list(folder).get(f"/{suffix}", ())]

    def find_pair(self, path: Path) -> GoldPair | None:
        """The text and the cuts of the same name as this file, if it is one of them."""
        groups, name = self._list(path.parent), _base_name(path)
        group = groups.get(name, [])
        # A folder for each recording needs no more of a name than chapters.txt.
        captions = [p for kind in CAPTIONS for p in groups.get(f"/.{kind}", ())[:2]]
        if (
            "" in groups
            and len(set(map(_base_name, captions))) == 1
            and (not name or path in captions)
        ):
            group = groups[""] + groups[_base_name(captions[0])]
        if len(group) < 2:
            return None
        if (key := tuple(group)) not in self.pairs:
            self.pairs[key] = self._choose(group)
        pair = self.pairs[key]
        # A recognizer saves one recording in several formats.
        is_copy = format_of(path) in (*CAPTIONS, "json", "text")
        return pair if pair and (path in pair or is_copy) else None

    def _list(self, folder: Path) -> dict[str, list[Path]]:
        """The files by their base name, and by a slash and their suffix."""
        if folder not in self.groups:
            groups = self.groups[folder] = defaultdict(list)
            with suppress(OSError):
                for path in sorted(folder.iterdir()):
                    suffix = suffix_of(path)
                    if format_of(path) or suffix in ("", ".ref", ".chapters", ".description"):
                        groups[_base_name(path)].append(path)
                        groups[f"/{suffix}"].append(path)
        return self.groups[folder]

    def _choose(self, group: list[Path]) -> GoldPair | None:
        # A transcript with a time on each line reads as chapters too, but is longer.
        kinds = {path: self._kind_of_cuts(path) for path in group}
        candidates = sorted(filter(kinds.get, group), key=lambda path: path.stat().st_size)
        texts = sorted(filter(format_of, group), key=lambda path: format_of(path) not in CAPTIONS)
        for cuts in candidates:
            for text in texts:
                if text != cuts and kinds[text] != "segments" and self._fits(text, kinds[cuts]):
                    return text, cuts
        return None

    def _kind_of_cuts(self, path: Path) -> str | None:
        source = Source(path, encoding=self.encoding)
        with suppress(*READ_ERRORS):
            if format_of(path) in ("json", "jsonl"):
                match load_whole(source):
                    case {"segments": [{"start_char": _}, *_]}:
                        return "segments"
                    case {"chapters": [_, *_]}:
                        return "chapters"
            elif format_of(path) in (None, "text"):
                text = source.read_text()
                lists = {} if "-->" in text or "========" in text else parse_chapters(text)
                # A transcript has a speaker's name, or nothing, beside each time.
                titles = [title for one in lists.values() for _, title in one]
                return "chapters" if len(set(titles) - {None}) > len(titles) / 2 else None
        return None

    def _fits(self, path: Path, kind: str | None) -> bool:
        """Whether the file is one document, with times if the cuts need them."""
        if format_of(path) in CAPTIONS:
            return True
        with suppress(*READ_ERRORS):
            (document,) = read_source(Source(path, encoding=self.encoding))
            return isinstance(document.content, str) and (kind == "segments" or bool(document.cues))
        return False


def _base_name(path: Path) -> str:
    return _ADDITIONS.sub("", Path(path.name.lower().removesuffix(".gz")).stem)
