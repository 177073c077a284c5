"""How a unit's first words tie it to the unit before."""

from functools import cache

import numpy as np
from spacy.strings import get_string_id

from ..core.arrays import Floats, Ints, Keys

# Words that point back at something just said, anywhere among a unit's first words.
_POINTERS = {
    "en": "he she it they this these those such his her its their him them both also however "
    "therefore thus",
    "de": "er ihm ihn ihnen dies diese dieser dieses diesem diesen seine seiner auch jedoch daher "
    "deshalb dabei dazu damit außerdem",
    "es": "él ella ellos ellas esto eso estos estas ese esa esos esas su sus también además "
    "embargo",
    "fr": "elle elles ils cela ceci cette ces cet celui celle ses leur leurs aussi cependant "
    "toutefois donc également",
    "it": "egli esso essa essi questo questa questi queste ciò suo sua suoi loro anche inoltre "
    "tuttavia quindi",
    "nl": "hij zij ze dit deze haar hun hem ook echter daarom daarbij bovendien dus",
    "pt": "ele ela eles elas este esta estes estas esse essa esses essas isso isto seu sua seus "
    "suas também entanto",
    "ru": "он она оно они это этот эта эти его её ее их также однако поэтому",
    "zh": "他 她 它 这 也 他们 它们 这个 这些 这样",
    "ja": "それ その これ この 彼 彼女",
}
# Words that continue or answer, when they come first.
_CONTINUERS = {
    "en": "that each but because or which moreover furthermore otherwise instead similarly hence "
    "yet nevertheless conversely consequently still likewise meanwhile additionally later again "
    "even indeed nor other others another yes yeah yep no nope sure thanks thank oh mm hmm great "
    "sorry exactly",
    "de": "aber denn oder doch trotzdem ferner zudem andere ja nein danke",
    "es": "pero porque o así asimismo otros otras otro otra sí gracias",
    "fr": "mais car ou ainsi pourtant puis ensuite oui non merci",
    "it": "ma perché oppure però così infatti altri altre sì grazie",
    "nl": "maar want of toch daarna andere ja nee bedankt",
    "pt": "mas porém porque ou além contudo assim portanto outros outras outro outra depois sim",
    "ru": "но или ведь кроме затем например да нет спасибо",
    "zh": "但 因 而 或 就 比 包 还 对 嗯 但是 因为 因此 而且 或者 比如",
    "ja": "しかし また だから そして つまり はい",
}
_WEAK_CONTINUERS = {"en": "and then", "de": "und", "es": "y", "fr": "et", "pt": "e", "zh": "然 所"}
# Words with which a speaker turns to something new.
_ANNOUNCERS = {
    "en": "now next okay ok alright hi hello let",
    "de": "nun jetzt okay hallo",
    "es": "ahora bueno hola",
    "fr": "maintenant bon bonjour passons",
    "pt": "agora olá",
    "zh": "接 下 好 接下来 下面",
}
_OPENING_MARKS = "\" “ ‘ ' ( « „ 「"
_UNFINISHED_MARKS = ", ; ， ；"
_COLONS = ": ："
_QUESTION_MARKS = "? ？"
# From a unit's start: the words that open it, and the mark before it.
_PLACES, _COLUMNS = np.array([[0], [1], [2], [3], [-1]]), np.arange(5)[:, None]


def opener_scores(words: Keys, bounds: Ints, lang: str) -> Floats:
    """For each unit: its opening words' lowest and highest score, and that of the mark before."""
    keys, table = _lexicon(lang)
    places = bounds[:-1] + _PLACES
    seen = words.take(places, mode="clip")
    rows = keys.searchsorted(seen)
    scores = table[rows, _COLUMNS] * ((keys[rows] == seen) & (places >= 0) & (places < bounds[1:]))
    return np.array([scores[:-1].min(axis=0), scores[:-1].max(axis=0), scores[-1]]).T


@cache
def _lexicon(lang: str) -> tuple[np.ndarray, Floats]:
    """Sorted hashes, and each one's score as a unit's first words or the last mark before it."""
    entries = (
        (_POINTERS.get(lang, ""), (-1.5, -1.2, -1.2, -1.2, 0)),
        (_CONTINUERS.get(lang, ""), (-1.4, 0, 0, 0, 0)),
        (_WEAK_CONTINUERS.get(lang, ""), (-0.6, 0, 0, 0, 0)),
        (_ANNOUNCERS.get(lang, ""), (0.8, 0.8, 0, 0, 0)),
        (_OPENING_MARKS, (-0.8, 0, 0, 0, 0)),
        (_UNFINISHED_MARKS, (0, 0, 0, 0, -1.5)),
        (_COLONS, (0, 0, 0, 0, -3.0)),
        (_QUESTION_MARKS, (0, 0, 0, 0, -0.4)),
    )
    scores = {get_string_id(word): row for words, row in entries for word in words.split()}
    scores[2**64 - 1] = (0, 0, 0, 0, 0)  # so that every search lands on a row
    keys = sorted(scores)
    return np.array(keys, dtype=np.uint64), np.array([scores[key] for key in keys])
