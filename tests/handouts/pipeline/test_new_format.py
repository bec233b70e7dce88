"""The recipe for a format in docs/architecture.md, followed in a copy of the project."""

import shutil

from tests.handouts.pipeline.commands import BUILD, CHECKOUT, QUIZ, run

MODULE = '''"""A sheet's problems, by their titles."""

from ..document import Document, plain_text
from ..templating import environment


def files(document: Document) -> dict[str, bytes]:
    template = environment(document.settings.templates).get_template("outline/sheet.txt")
    titles = [plain_text(problem.title) for problem in document.problems]
    return {f"{document.name}.txt": template.render(document=document, titles=titles).encode()}
'''


def test_a_format_is_one_module_with_its_templates(tmp_path):
    for package in ("derivations", "figures", "handouts", "templates"):
        shutil.copytree(CHECKOUT / package, tmp_path / package)
    script = shutil.copy(BUILD, tmp_path)
    (tmp_path / "quiz.md").write_text(QUIZ, encoding="utf-8")

    (tmp_path / "handouts/formats/outline.py").write_text(MODULE)
    (tmp_path / "templates/outline").mkdir()
    (tmp_path / "templates/outline/sheet.txt").write_text("{{ document.title }}: {{ titles[0] }}")

    assert "outline" in run(tmp_path, "--help", script=script).out
    assert run(tmp_path, "quiz.md", "--format", "outline", script=script).status == 0
    for folder in ("students", "solutions"):
        assert (tmp_path / "out" / folder / "quiz.txt").read_text() == "Quiz 2: Precision"
