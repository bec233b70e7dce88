import nbformat
from nbclient import NotebookClient


def test_the_example_notebook_runs(pytestconfig):
    root = pytestconfig.rootpath
    notebook = nbformat.read(root / "examples" / "new-loss.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": root}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    shown = [output.data for output in outputs if "data" in output]
    texts = [data["text/plain"] for data in shown]
    assert texts.count("'proved'") == 2
    assert any(text.startswith("refuted") for text in texts)
    assert any(text.startswith("Wrong at") for text in texts)
    assert any(text.startswith("Agrees at all") for text in texts)
    assert sum("text/latex" in data for data in shown) == 2
    assert sum("image/png" in data for data in shown) == 1
