import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes a file whose rows are given with `/` between them."""

    def saved(text, name="scores.csv"):
        path = tmp_path / name
        path.write_text(text.replace(" / ", "\n") + "\n", encoding="utf-8")
        return path

    return saved
