import pytest

from lzproofs.verify.papers.chain_links import links_of
from lzproofs.verify.papers.document import Document


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """Saves paper.tex, and any other files, in the working folder."""
    (folder := tmp_path / "paper").mkdir()
    monkeypatch.chdir(folder)

    def save(text, others=None):
        for name, content in {"paper.tex": text, **(others or {})}.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / "paper.tex"

    return save


@pytest.fixture
def links(paper):
    """The links of every display of a paper, marked or not."""
    return lambda *files: [x for each in Document(paper(*files)).displays for x in links_of(each)]
