"""Which language a row is in."""

import math
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

from sector_cli.text.scripts import main_script, scripts
from sector_cli.text.split import words

ENGLISH = "en"
ROMANISED_HINDI = "hi-Latn"

# Common in English and in no neighbouring language, so a few of them settle the matter without the detector.
_ENGLISH_WORDS = frozenset(
    "the of and to that it for with what who when where which how why does did are were you your this from have not "
    "can at by be yes he she they we our there his her its is was in after before about should would must "
    "only than".split()
)
_SHARED_WITH_NEIGHBOURS = frozenset("is was in he of we to her be at for".split())
# The detector has no model of Hindi in Latin letters.
_HINDI_WORDS = frozenset(
    "hai hain tha thi ka ki ke ko se mein aur kya kaise kaun kon kab kahan kitna kitne kitni nahi nahin hua hoga hota "
    "hoti liye sakte sakta aap aapko apne kiya karna karein haan yeh woh".split()
)
# Left to choose among all that it knows, the detector takes names and jargon for rare languages.
_LATIN_LANGUAGES = (
    "en es fr de it pt nl ca gl eu pl cs sk sl hr ro hu sv da no fi et lv lt tr id ms vi tl sw sq".split()
)
# The detector's lead over English, in log-probability per root of the word count, below which a row is English.
_CLEAR_LEAD = 3.0


@cache
def _detector() -> Any:
    from py3langid import langid

    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


def detect(*texts: str) -> str:
    """The language code of a row's texts taken together. A row too short to tell is English."""
    texts = tuple(text[:2000] for text in texts)
    # An answer in another script decides, whatever the question was typed in.
    if foreign := [text for text in texts if not text.isascii() and main_script(text) not in ("Latin", None)]:
        if scripts(joined := " ".join(foreign)).most_common(1)[0][0] == "Devanagari" and len(joined) < 100:
            return "hi"  # Short Hindi is often taken for one of its small neighbours.
        return str(_detector().classify(joined)[0])
    whole = " ".join(texts)
    tokens = words(whole)
    hindi = [word for word in tokens if word in _HINDI_WORDS]
    if len(set(hindi)) >= 2 and len(hindi) >= 0.12 * len(tokens):
        return ROMANISED_HINDI
    english = [word for word in tokens if word in _ENGLISH_WORDS]
    if len(english) >= 0.12 * len(tokens) and not set(english) <= _SHARED_WITH_NEIGHBOURS:
        return ENGLISH
    if len(set(tokens)) < 3:
        return ENGLISH
    scores = dict(_detector().rank(whole.lower()))
    best = max(_LATIN_LANGUAGES, key=lambda language: scores.get(language, -math.inf))
    return best if scores[best] - scores[ENGLISH] >= _CLEAR_LEAD * math.sqrt(len(tokens)) else ENGLISH


def _checked(code: str) -> str:
    if code.lower() == ROMANISED_HINDI.lower():
        return ROMANISED_HINDI
    language = code.lower().replace("_", "-").partition("-")[0]
    if language != ENGLISH and language not in _detector().labels:
        raise ValueError("it should be a two-letter language code such as en, hi or es, or hi-Latn")
    return language


#: For options: "en-GB" becomes "en", and a code that names no language is refused.
LanguageCode = Annotated[str, AfterValidator(_checked)]
