"""People's names, which say who speaks more often than what about."""

import numpy as np

from ..core.arrays import Bools
from .wording import Wording

# Common given names that are not also common words.
_GIVEN_NAMES = frozenset(
    """aaron adam adrian ahmed alan albert alex alexander ali alice alison amanda amy ana andre
    andrea andreas andrew andy angela ann anna anne anthony antoine antonio arthur ashley barbara
    barry ben benjamin beth betty bob bobby brad brandon brenda brian bruce bryan carl carla carlos
    carol caroline catherine charles charlie chloe chris christina christine christopher claire
    claudia colin craig cynthia dan daniel danny dave david debbie deborah dennis derek diana diane
    diego dmitri donald donna doug douglas dylan ed eddie edward elena elizabeth ellen emily emma
    eric erik erin ethan eva evan fatima felix fernando francesca fred gabriel gary gavin george
    giovanni greg gregory hannah hans harry heather helen henry hugo ian igor irene isaac isabel
    ivan jacob jake james jamie jane janet jason jean jeff jeffrey jen jennifer jenny jeremy jerry
    jesse jessica jill jim jimmy joan joe joel john johnny jon jonas jonathan jorge jose joseph josh
    joshua juan judith judy julia julian julie justin karen karl kate katherine kathy katie keith
    kelly ken kenneth kevin kim klaus kyle larry laura lauren leo liam linda lisa liz louis lucas
    lucy luis luke marc marco marcus margaret maria marie mario marta martha martin mary matt
    matthew megan melissa michael michelle miguel mike mohammed muhammad nancy natalie nathan neil
    nicholas nick nicolas nicole nina olga oliver olivia omar pablo pamela patricia patrick paul
    paula pedro pete peter phil philip pierre pieter priya rachel rahul raj ralph rebecca richard
    rick robert roger ron ronald ruth ryan sally sam samantha samuel sandra sara sarah scott sean
    sebastian sergei sharon simon sophia sophie stefan steph stephanie stephen steve steven stuart
    susan ted terry thomas tim timothy tina todd tom tommy tony tyler victor vincent walter wendy
    william zach
    """.split()  # noqa: SIM905
)
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "di", "da", "bin"})
_MOST_FURTHER_NAMES = 3


def find_people(words: Wording) -> Bools:
    """The given names among the words, and the names that follow them."""
    has_capital = words.forms["capital"] & ~words.forms["upper"]
    is_person = np.array([text in _GIVEN_NAMES for text in words.texts]) & has_capital
    can_follow = (has_capital | [text in _PARTICLES for text in words.texts]) & ~words.opens
    for _ in range(_MOST_FURTHER_NAMES):
        is_person[1:] |= is_person[:-1] & can_follow[1:]
    return is_person
