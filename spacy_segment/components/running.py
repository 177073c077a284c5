"""The check that no component retokenizes a Doc after it has been segmented."""

import inspect

from spacy.language import Language

_ENTRIES = Language.__call__.__code__, Language.pipe.__code__


def check_later_components(component: object) -> None:
    """Look at the pipeline that is running `component`, if one is.

    spaCy tells a component neither which pipeline calls it, which differs from its maker if it was
    sourced, nor what the call has disabled. The calling frame has both.
    """
    frame = inspect.currentframe()
    while frame is not None and frame.f_code not in _ENTRIES:
        frame = frame.f_back
    if frame is None:
        return
    nlp, disabled = frame.f_locals["self"], frame.f_locals["disable"]
    own = None
    for name, other in nlp.pipeline:
        if other is component:
            own = name
        elif own and name not in disabled and nlp.get_pipe_meta(name).retokenizes:
            raise ValueError(
                f"{name!r} retokenizes after {own!r}, which would move the segments onto the wrong "
                f"text. Add it with before={own!r}."
            )
