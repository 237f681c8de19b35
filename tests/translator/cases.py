from pathlib import Path

from daw_corpus.files import sections


def cases(name):
    """The sentence before, the question and its sentence, for each line of the file."""
    return [
        (None if heading == "new" else heading, *line.split(" => "))
        for heading, lines in sections(Path(__file__).parent / name)
        for line in lines
    ]
