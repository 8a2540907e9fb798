"""The packaged font, fonts that users name, and text that can be selected."""

import base64
import io
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import fontpkg
import pypdf
import pytest
from fontTools.ttLib import TTFont
from matplotlib import get_data_path
from matplotlib.font_manager import FontProperties, findfont
from support import build, loans

from modelgram.backends import Job, render
from modelgram.grammar.common import lettering

TITLE = "Défauts <& $5 to $9"


def file_of(kind, **theme):
    (result,) = build(loans(), {"roc": {"title": TITLE}}, theme=theme)
    return render(Job("plotnine", result._item.figure, "f", (kind,))).files[f"f.{kind}"]


def test_the_default_is_the_packaged_file_and_has_a_bold():
    file_of("png")
    assert Path(findfont(FontProperties(family=["Arimo"]))) == fontpkg.path("Arimo").resolve()
    assert TTFont(findfont(FontProperties(family=["Arimo"], weight="bold")), fontNumber=0)["OS/2"].usWeightClass == 700


def test_estimated_widths_are_the_fonts_or_a_little_more():
    font = TTFont(fontpkg.path("Arimo"))
    for text in ("Share of loans selected, best scores first", "95% (0.749 to 0.779)", "AAA to CCC; WMQ"):
        ems = sum(font["hmtx"][font.getBestCmap()[ord(letter)]][0] for letter in text) / font["head"].unitsPerEm
        assert ems <= lettering.width(text, 72) <= 1.05 * ems


def test_text_in_a_pdf_can_be_selected():
    (page,) = pypdf.PdfReader(io.BytesIO(file_of("pdf"))).pages
    assert TITLE.replace(" ", "") in page.extract_text().replace(" ", "")
    assert all(
        "Arimo" in font["/BaseFont"] for font in page["/Resources"]["/Font"].values() for font in [font.get_object()]
    )


@pytest.mark.parametrize("family", ["Arimo", "DejaVu Serif"])
def test_text_in_an_svg_is_text_and_carries_its_letters(family):
    svg = file_of("svg", font=family)
    texts = [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]
    assert {TITLE, "100%"} <= set(texts)
    named, packed = re.search(r'@font-face \{font-family: "(.*?)".*?base64,(.*?)\)', svg.decode()).groups()
    assert named == family
    assert set(map(ord, "".join(texts))) <= TTFont(io.BytesIO(base64.b64decode(packed))).getBestCmap().keys()
    assert svg == file_of("svg", font=family)


def test_a_font_is_found_although_matplotlibs_cache_is_older(here):
    loans().to_csv("d.csv", index=False)
    (here / "s.yaml").write_text("data: d.csv\noutcome: y\nscore: s\ndiagnostics: roc\ntheme: {font: House Serif}\n")
    environment = os.environ | {"HOME": str(here), "MPLCONFIGDIR": str(here / "cache")}

    def run(*arguments):
        command = [sys.executable, "-m", "modelgram", *arguments, "s.yaml"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert "s.yaml:5:9: the font `House Serif` is not installed" in run("validate").stderr
    assert (run("check").returncode, len(list((here / "cache").glob("fontlist*.json")))) == (0, 1)

    font = TTFont(Path(get_data_path(), "fonts/ttf/DejaVuSerif.ttf"))
    for record in font["name"].names:
        record.string = record.toUnicode().replace("DejaVu", "House")
    (here / ".fonts").mkdir()
    font.save(here / ".fonts/house.ttf")
    done = run("build", "--format", "pdf")
    assert (done.returncode, done.stderr) == (0, "")
    assert b"HouseSerif" in (here / "site/s/figures/roc.pdf").read_bytes()
