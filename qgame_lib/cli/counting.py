"""Numbers with their nouns, for the commands' summaries."""


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "page"), counted(0, "page")
    ('1 page', '0 pages')
    """
    return f"{number} {noun}{'' if number == 1 else 's'}"
