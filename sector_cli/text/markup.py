"""Remove formatting that says nothing: Markdown, citation marks and source lists."""

import regex

_RULES = [
    (regex.compile(pattern, regex.MULTILINE), replacement)
    for pattern, replacement in (
        (r"[ \t]{20,}", " "),  # First, since the rules below would crawl through a long run of spaces.
        (r"^[ \t]*\[\^?\d+\^?\]:.*$", ""),  # a footnote's definition
        (
            r"[ \t]{0,3}(?:\[\^?(?i:doc|source)?[ _:]?\d{1,3}(?:[,–-] ?\d{1,3})*\^?\](?:\([^\s)]*\))?|"
            r"【[^】\n]{0,60}】)",
            "",
        ),
        (r"!?\[([^\]\n]{1,300})\]\([^\s)]*\)", r"\1"),
        (r"(?i)<br ?/?>|</(?:p|li)>", "\n"),
        (r"(?i)</?(?:b|i|u|p|em|strong|ul|ol|li|code)>", ""),
        (r"^[ \t]*(?:```\w*|[-*_=|: ]{3,})[ \t]*\r?$", ""),  # fences, rules and a table's divider
        (r"^[ \t]*(?:#{1,6}[ \t]+|>[ \t]+(?!\d))+", ""),
        (r"^[ \t]*(?:[-*+•][ \t]+|\d{1,2}[.)][ \t]+(?=[\p{Lu}\p{Lo}*]))", ""),
        (r"\*{2,3}|`+|(?<!\w)__|__(?!\w)", ""),
        (r"(?<![\w*])([*_])(?=\S)([^*_\n]{1,300})(?<=\S)\1(?![\w*])", r"\2"),
        (r"^[ \t]*\||\|[ \t]*\r?$", ""),
        (r"(?<=[\p{L})\"”])[¹²³⁴⁵⁶⁷⁸⁹]+(?<!\b(?:[ck]?m|ft)[²³])|(?<=\d{3}|[.,])[¹²³⁴⁵⁶⁷⁸⁹]+", ""),
    )
]


def plain(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text.strip()
