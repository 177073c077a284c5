"""Short names for documents, whose ids are often long paths."""

import re
from collections import Counter
from os.path import commonprefix

_FOLDER = re.compile(r".*[/\\]", re.DOTALL)
_SUFFIX = re.compile(r"(?<=[^/\\])\.[A-Za-z]\w{0,7}(?:\.gz)?\Z")
_ROOTED = re.compile(r"[/\\~]|\.\.?[/\\]|[A-Za-z]:[/\\]")


def shorten_ids(ids: list[str]) -> tuple[str, list[str]]:
    """The name of the folder that all ids share, if any, and each id without what all share."""
    folder = _FOLDER.match(commonprefix(ids))  # noqa: RUF071 (ids need not be paths)
    # A slash alone does not make a path: "AC/DC" and "2024/25" are names.
    is_path = all(_SUFFIX.search(name) or _ROOTED.match(name) for name in ids)
    shared = folder[0] if folder and (is_path or len(set(ids)) > 1) else ""
    names = [name.removeprefix(shared) or name for name in ids]
    suffixes = {suffix[0] if (suffix := _SUFFIX.search(name)) else "" for name in names}
    if len(names) > 1 and len(suffixes) == 1:
        names = [_SUFFIX.sub("", name) for name in names]
    return re.split(r"[/\\]", shared[:-1])[-1].strip("."), names


def number_repeats(names: list[str]) -> list[str]:
    """A name is also a document's address, so no two may be the same."""
    taken, repeats, unique = set(names), Counter[str](), []
    for name in names:
        repeats[name] += 1
        numbered = name
        while repeats[name] > 1 and (numbered := f"{name} ({repeats[name]})") in taken:
            repeats[name] += 1
        unique.append(numbered)
    return unique
