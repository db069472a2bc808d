"""Remove what is not Markdown and says nothing: reasoning blocks, HTML tags, citation marks, LaTeX and JSON syntax."""

import json

import regex

from sector_cli.text.surrogates import encodable
from sector_cli.text.traced import Replacement, Traced

_THINK = r"(?:think|thinking|thought|reasoning|scratchpad)"
_OPENS = rf"(?:<{_THINK}(?:\s[^<>]{{0,200}})?>|\[{_THINK}\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis)"
_CLOSES = rf"(?:</{_THINK}\s*>|\[/{_THINK}\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>)"
# A tag in backticks is being talked about.
_REASONING = regex.compile(rf"(?is)(?<!`){_OPENS}.*?(?:{_CLOSES}|\Z)")
# Some chat templates put the opening tag in the prompt, so that only the closing one is in the response.
_UP_TO_A_CLOSING_TAG = regex.compile(rf"(?is)\A.*(?<!`){_CLOSES}")

_ATTRIBUTES = r"(?:\s[^<>]{0,300})?"
_CODE = r"```(?s:.*?)(?:```|\Z)|`[^`\n]{1,300}`"
_SOURCE = (
    r"(?i:(?:sources?|ref|references?):|(?:see |from |as \w+ in )?(?:passages?|source|doc|document|page|pp?\.) ?\d)"
)
_FRACTION = regex.compile(r"\\[dt]?frac\{([^{}]{1,80})\}\{([^{}]{1,80})\}")
_MATHS = regex.compile(r"\$\$|\\[\[\]()]|\$(?=\S)([^$\n]{0,200}[\\{][^$\n]{0,200}|\p{L}[^$\n]{0,40})(?<=\S)\$(?!\d)")
_BOXED = regex.compile(r"\\boxed\{((?:[^{}]|\{[^{}]{0,200}\}){1,200})\}")
_LATEX_TEXT = regex.compile(r"\\(?:text|textbf|mathrm|mathbf)\{([^{}]{0,200})\}|\{(,)\}")
_JSON_PIECE = regex.compile(r'"(?:[^"\\]|\\.)*+"|\},?|[{\[\]]|\s+')


def _outside_code(pattern: str) -> regex.Pattern[str]:
    return regex.compile(rf"(?:{_CODE})(*SKIP)(*FAIL)|{pattern}", regex.MULTILINE)


_HTML_LINK = _outside_code(r"""(?i:<a\s[^<>]{0,100}href=["']([^"'<>]{1,500})["'][^<>]{0,200}>([^<]{0,300})</a>)""")
_NOISE: list[tuple[regex.Pattern[str], Replacement]] = [
    (_outside_code(r"\r\n?|\u2028|\u2029"), "\n"),
    # What is commented out or struck through is not asserted.
    (_outside_code(r"<!--(?s:.{0,2000}?)-->|~~(?=[^\s~])[^\n]{1,500}?(?<=[^\s~])~~"), ""),
    # Some models wrap their whole reply in <s>, which there marks its start and its end.
    (_outside_code(rf"(?i:<(del|strike|(?<!\A\s*<)s){_ATTRIBUTES}>[^\n]{{0,500}}?</\1>)"), ""),
    (_outside_code(rf"(?i:<li{_ATTRIBUTES}>)"), "\n- "),
    (_outside_code(rf"(?i:</?(?:p|div|ul|ol|h[1-6]|table|tr|blockquote){_ATTRIBUTES}>)"), "\n\n"),
    (_outside_code(r"(?i:</t[dh]>|(?<=^\|.{0,500})<br ?/?>)"), " "),
    (_outside_code(r"(?i:<br ?/?>)"), "\n"),
    (
        _outside_code(rf"(?i:</?(?:a|b|i|u|s|em|strong|span|font|code|pre|li|t[dh]|thead|tbody|answer){_ATTRIBUTES}>)"),
        "",
    ),
    (_outside_code(r"^[ \t]{0,3}\[\^?\d+\^?\]:(?! ?http).*$"), ""),  # a footnote's definition
    # [1] and [doc2], but not the index of items[1].
    (_outside_code(r" ?(?<!\p{L}\]|^(?=\[\d+\]:))(?<![\p{Ll}_]{2}(?=\[\d\]\W*\Z))"
                   r"\[\^?(?i:doc|source)?[ _:]?\d{1,3}(?:[,–-] ?\d{1,3}){0,9}\^?\](?:\([^\s)]{0,500}\))?"), ""),
    (_outside_code(rf" ?(?:【[^】\n]{{0,60}}】|\({_SOURCE}[^()\n]{{0,100}}\)"
                   rf"|\[{_SOURCE}[^\]\n]{{0,100}}\](?!\())"), ""),
    (_outside_code(r"(?<=\p{Ll}{3}|\d{3}|[.,)\"”])[¹²³⁴⁵⁶⁷⁸⁹]+"), ""),
    (_outside_code(r"^[ \t]{0,8}[•●▪][ \t]*"), "- "),
    (_outside_code(r"^(?i:passage|document|source) \d{1,2}:"), ""),
]  # fmt: skip
_LITERAL_MARK = _outside_code(r"(?<=\A\s{0,9}(?!1\.)\d+|^\d{3,9})\.(?= )|^>(?==| ?\d)|(?<=[a-z\d])\*(?=[a-z\d])")


def without_reasoning(text: Traced) -> Traced:
    return text.sub(_REASONING, "\n\n").sub(_UP_TO_A_CLOSING_TAG, "")


def as_markdown(text: Traced) -> Traced:
    text = _without_latex(_without_json_syntax(text))
    text = text.sub(_HTML_LINK, lambda link: f"[{link[2]}]({link[1]})")
    for pattern, replacement in _NOISE:
        text = text.sub(pattern, replacement)
    return with_literal_marks(text)


def with_literal_marks(text: Traced) -> Traced:
    """So that "1990. It was a Monday." starts no list, "> 4" is no quotation, and 2*3*4 has no emphasis."""
    return text.sub(_LITERAL_MARK, lambda mark: "\\" + mark[0])


def _without_latex(text: Traced) -> Traced:
    text = text.sub(_MATHS, lambda maths: maths[1] or "")
    text = text.sub(_LATEX_TEXT, lambda match: match[1] or match[2] or "")
    text = text.sub(_FRACTION, lambda fraction: f"{fraction[1]}/{fraction[2]}")
    return text.sub(_BOXED, lambda box: box[1])


def _without_json_syntax(text: Traced) -> Traced:
    """Each record of a JSON text becomes a line, such as "plan: Team, seats: 12"."""
    if not text.text.lstrip().startswith(("{", "[")):
        return text
    try:
        json.loads(text.text)
    except (ValueError, RecursionError):
        # A printed list of passages has its line ends as escapes.
        return text.sub(regex.compile(r"\\n"), "\n")

    def plain(piece: regex.Match[str]) -> str:
        if piece[0].startswith('"'):
            return encodable(str(json.loads(piece[0])))
        return "\n\n" if piece[0].startswith("}") else " "

    return text.sub(_JSON_PIECE, plain)
