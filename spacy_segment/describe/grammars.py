"""The few words that titles need to know in each language. Any other has its stop list alone."""

import re
from typing import NamedTuple


class Grammar(NamedTuple):
    conjunction: str = ", "  # what joins two phrases
    articles: frozenset[str] = frozenset()  # and other words that a noun follows
    links: frozenset[str] = frozenset()  # what makes one noun phrase of two: "of"
    announcement: str = "(?!)"  # what comes before a new topic
    fillers: frozenset[str] = frozenset()  # not on the stop list, but no part of any subject
    vague: frozenset[str] = frozenset()  # fillers, unless they end a longer phrase or are in a name
    nouns: frozenset[str] = frozenset()  # on the stop list, but at times part of a subject
    dependent: frozenset[str] = frozenset()  # opens a sentence that leans on the one before
    # Titles for a short first or last segment, and the words that show it to be one.
    opening: tuple[str, str] = "", "(?!)"
    closing: tuple[str, str] = "", "(?!)"
    # Titles for the parts that end a talk, and the words with which each begins.
    endings: tuple[tuple[str, str], ...] = ()
    modifiers_follow: bool = False  # their noun

    def announcements(self, text: str) -> list[int]:
        """Where announcements end, in lower-case tokens with a space after each."""
        return [match.end() for match in re.finditer(rf"\b(?:{self.announcement}) ", text)]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ENGLISH = Grammar(
    " and ",
    _words("the a an"),
    _words("of and versus in for"),
    r"(?:talk|talking|speak|tell you|bit|words|questions?|learn|is all|what|how) about"
    r"|(?:mov(?:e|ing)|go|going|turn|turning|come|get|switch|back) (?:on to|onto|over to|into)"
    r"|(?:moving|turning|brings (?:us|me)|now|on) to|(?:start|begin|continue|'s go) with"
    r"|(?:a|'s|'ll|will|to|now) look at|(?:discuss|introduce|cover|explain|describe|examine)s?"
    r"|(?:next|first|second|third|last|final|another) (?:\w+ ){0,6}?(?:is|'s|up)|focus on"
    r"|show you|(?:topic|subject|concept|idea|notion|overview) of",
    _words(
        """thing things stuff lot lots bit bits kind kinds sort sorts couple bunch guy guys folks
        yeah yes yep okay ok oh ah uh um mm hmm huh mhm eh er erm hm alright gonna wanna gotta
        sorta kinda gon na kay cheers voila thingy thingies somethings thanks thank sorry hello hi
        hey bye anybody everybody somebody whatsoever let lets etc e.g. i.e. et al al. fig fig. figs
        figure figures today tomorrow yesterday slide slides mr mr. mrs mrs. ms. dr. sir ones"""
    ),
    _words(
        """way ways time times point points fact case cases example examples sense people question
        questions idea ideas reason part parts number numbers end course terms moment minute minutes
        day days year years chapter section page table talk right left good great nice cool
        interesting important different similar certain specific particular possible actual real
        little big new old able sure only entire general simple easy hard bad better best
        previous following additional multiple single main said huge tiny awesome amazing crazy
        weird useful helpful reasonable exact quick obvious recent necessary extra fine basic
        usual current existing given overall reasons person amounts addition detail details
        place places order half hour hours week weeks month months percent beginning january
        february march april june july august september october november december morning afternoon
        evening piece pieces pile dozen dozens hundreds thousands cent past contrary extent problem
        problems issue issues topic topics goal goals aspect aspects concept concepts meeting
        presentation discussion discussions audience correct separate meetings presentations monday
        tuesday wednesday thursday friday saturday sunday"""
    ),
    _words("call name part side front back top bottom third first second empty full"),
    _words(
        """it its this these that those they their he his she her such but and or also however thus
        therefore hence then because instead otherwise similarly likewise conversely moreover
        furthermore additionally consequently finally another both here which yet uh um yeah"""
    ),
    ("Introduction", r"hello|hi|hey|welcome|good (?:morning|afternoon|evening)|my name is"),
    ("Closing remarks", r"thank you|thanks|bye|goodbye|see you"),
    (
        (
            "Questions and answers",
            r"q ?& ?a|(?:time for|take|up (?:for|to)) (?:\w+ ){0,2}questions",
        ),
        ("Summary", r"in (?:summary|conclusion)|to (?:sum up|summari[sz]e|conclude|recap|wrap up)"),
    ),
)

_GRAMMARS = {
    "en": _ENGLISH,
    "de": Grammar(
        " und ",
        _words("der die das den dem des ein eine einen einem einer eines"),
        _words("und der des von"),
        r"(?:sprechen|reden) wir (?:\w+ ){0,2}?über|kommen wir (?:\w+ ){0,2}?zu[mr]?|geht es um",
        _words("äh ähm halt okay beispiel sache sachen ding dinge"),
    ),
    "es": Grammar(
        " y ",
        _words("el la los las un una de del al"),
        _words("de del y"),
        r"(?:hablar|hablemos|hablaremos) (?:\w+ )?(?:del?|sobre)|pasemos al?|veamos",
        _words("eh vale cosa cosas ejemplo"),
        modifiers_follow=True,
    ),
    "fr": Grammar(
        " et ",
        _words("le la les l' un une de d' du des au aux"),
        _words("de d' du des et"),
        r"(?:parler|parlons) (?:\w+ )?(?:de|d'|du|des)|passons (?:\w+ )?(?:à|aux?)|voyons",
        _words("euh ben chose choses truc trucs exemple"),
        modifiers_follow=True,
    ),
    "it": Grammar(
        " e ",
        _words("il lo la i gli le l' un una uno di del della dei delle dell' nel nella al alla"),
        _words("di del della dei delle degli dell' e"),
        r"(?:parlare|parliamo) (?:\w+ )?(?:di|del\w*)|passiamo (?:\w+ )?a\w*",
        _words("ehm cose esempio"),
        modifiers_follow=True,
    ),
    "nl": Grammar(
        " en ", _words("de het een"), _words("van en"), r"(?:hebben|praten) over", _words("eh uh")
    ),
    "pt": Grammar(
        " e ",
        _words("o a os as um uma de do da dos das no na"),
        _words("de do da dos das e"),
        r"(?:falar|falemos) (?:\w+ )?(?:d[eoa]s?|sobre)",
        _words("né coisa coisas exemplo"),
        modifiers_follow=True,
    ),
    "ru": Grammar(" и "),
    "ja": Grammar("、", fillers=_words("今日 場合 自分 本当")),
    "zh": Grammar(
        "、", fillers=_words("东西 事情 时候 问题 里面 确实 谢谢 觉得 方面 很多 非常 情况")
    ),
}


def grammar_of(language: str) -> Grammar:
    return _GRAMMARS.get(language, Grammar())
