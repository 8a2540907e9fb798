import nbformat
import pandas as pd
import plotnine as p9
import pytest
from nbclient import NotebookClient
from support import ROOT, example, loans, table

import modelgram as mg

D = loans(300)


def test_a_diagnostic_in_one_line():
    result = mg.decile(D, outcome="y", score="s", groups=4, weight="w", where="x > -2")
    pd.testing.assert_frame_equal(result.table, table(D[D.x > -2], {"decile": {"groups": 4}}, weight="w"))
    several = mg.segment(D, outcome="region", positive="east", models=["s", "t"], by=["k", "x"], as_="continuous")
    assert [found.id for found in several] == ["segment-k", "segment-x"]
    with pytest.raises(mg.SpecError, match="Did you mean `groups`"):
        mg.decile(D, outcome="y", score="s", grups=4)
    with pytest.raises(AttributeError):
        mg.decil  # noqa: B018


def test_a_plot_is_plotnines_own(tmp_path):
    plot = (
        example("leads")["decile"].plot
        + p9.geom_text(p9.aes("score_mean", "outcome_mean", label="group"))
        + p9.theme_bw()
        + p9.labs(title="Mine")
    )
    assert isinstance(plot, p9.ggplot)
    assert "Mine" in [text.get_text() for text in plot.draw().texts]
    example("leads")["decile"].save(tmp_path / "decile.pdf")
    assert (tmp_path / "decile.pdf").read_bytes().startswith(b"%PDF")


def test_results_are_found_by_class_and_slice():
    assert example("penguins").get("roc", event="gentoo").event == "Gentoo"
    assert example("quarterly").get("roc", slice={"occupancy": "owner"}).slice == {"occupancy": "owner"}
    with pytest.raises(KeyError, match="event='Adelie'"):
        example("penguins")["roc"]


def test_results_show_themselves_in_a_notebook(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    cells = [
        f"import sys; sys.path.append({str(ROOT / 'tests')!r})\nimport modelgram as mg, support\nd = support.loans()",
        "mg.roc(d, outcome='y', score='s')",
        "mg.lift_table(d, outcome='y', score='s')",
        "support.build(d, 'summary', 'roc', 'lift', 'gains')",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    *ours, users_own = [output["data"] for cell in notebook.cells for output in cell.outputs]
    assert "image/png" in users_own
    shown = [data["text/html"] for data in ours]
    assert [(html.count("data:image/png"), "<table" in html) for html in shown] == [(1, False), (0, True), (3, True)]


def test_one_line_takes_the_keys_of_data_and_a_name(here):
    order = ["south", "north", "east"]
    report = mg.segment(D, outcome="y", score="s", by=["region", "k"], levels={"region": order}, name="mine")
    assert report["segment-region"].table.segment.tolist() == order
    assert report.save(backends="ggplot2").parent.name == "mine"
