"""JSON can spell half of a surrogate pair, which no file can hold."""


def encodable(text: str) -> str:
    """With "?" in place of each such half."""
    return text.encode(errors="replace").decode()
