"""The XML in a Word or Excel file, parsed a little at a time so that the reader can stop."""

from collections.abc import Callable, Iterator
from typing import IO
from xml.parsers import expat

STEP = 64 * 1024
# The parser starts an unfinished tag again with each step.
LONGEST_TAG = 100 * STEP


def parse_in_steps(
    stream: IO[bytes],
    start: Callable[[str, dict[str, str]], None],
    text: Callable[[str], None],
    end: Callable[[str], None],
) -> Iterator[int]:
    """After each step, about how many elements it held. Raises `ValueError` for damage."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler, parser.EndElementHandler = start, text, end
    parser.StartDoctypeDeclHandler = _refuse_doctype
    read = 0
    try:
        while chunk := stream.read(STEP):
            parser.Parse(chunk, False)
            read += len(chunk)
            if read - parser.CurrentByteIndex > LONGEST_TAG:
                raise ValueError("a tag never ends")
            yield chunk.count(b"<") - chunk.count(b"</")
        parser.Parse(b"", True)
    except expat.ExpatError as error:
        raise ValueError("the XML is not well formed") from error
    yield 0


def _refuse_doctype(*declaration: object) -> None:
    raise ValueError("Office writes no DOCTYPE, and the entities of one could grow past the size limit")
