import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from lfd_aides.figures import Figure, Panel, Slider, look


def blocks():
    def draw(ax, ink):
        look.polygon(ax, [(1, 0), (2, 0), (2, 1), (1, 1)], look.RED, zorder=0)
        look.picture(ax, [[ink, -1], [-1, -1]], (0, 1, 0, 1))
        return f"Ink <{ink}> & $1 or $2"

    def hidden(ax):
        look.points(ax, [1.5, 0.5], look.INK, ms=60)

    panel = Panel("Blocks", "x", "y", (0, 2), (0, 1), backdrop=hidden)
    return Figure("Blocks", [Slider("ink", "Ink", [0, 1])], [panel], draw)


def grey(image):
    return np.asarray(image.convert("L"), dtype=float)


def test_a_rendered_image_can_be_saved(tmp_path):
    image = blocks().render().image
    for name in "x.png", "x.jpg":
        image.save(tmp_path / name)
    with Image.open(tmp_path / "x.png") as saved:
        assert saved.tobytes() == image.tobytes()


def test_a_png_is_the_picture_at_that_setting(tmp_path):
    path = blocks().save(str(tmp_path / "new folder" / "Slide.PNG"), ink=1)
    with Image.open(path) as saved:
        assert saved.text["Description"] == "Ink <1> & $1 or $2"
        gaps = [grey(saved) - grey(blocks().render({"ink": i}, density=3).image) for i in (1, 0)]
    assert np.abs(gaps[0]).mean() < 0.2 and np.abs(gaps[1]).mean() > 10


def test_svg_and_pdf_are_vectors_that_hold_the_same_blocks(tmp_path):
    root = ElementTree.parse(blocks().save(tmp_path / "x.svg", ink=1)).getroot()
    assert "Ink <1> & $1 or $2" in "".join(root.itertext()) and root.findall(".//{*}path")
    (image,) = root.findall(".//{*}image")
    assert 0.35 < float(image.get("width")) / float(root.get("width").removesuffix("pt")) < 0.5
    data = image.get("{http://www.w3.org/1999/xlink}href").split(",")[1]
    assert np.mean(grey(Image.open(io.BytesIO(base64.b64decode(data)))) < 9) == pytest.approx(
        0.25, abs=0.01
    )
    pdf = blocks().save(tmp_path / "x.pdf").read_bytes()
    assert pdf.startswith(b"%PDF") and b"/FontFile2" in pdf
    assert re.search(rb"/MediaBox \[ 0 0 432 237\.\d+ \]", pdf)


@pytest.mark.parametrize("format", ["png", "svg", "pdf"])
def test_saving_again_is_quiet_and_nothing_else_is_ever_lost(tmp_path, format, capsys):
    path = tmp_path / f"slides.{format}"
    path.write_bytes(b"a term's work")
    blocks().save(path)
    assert "is now" in capsys.readouterr().out
    blocks().save(path)
    assert [kept.read_bytes() for kept in tmp_path.glob("replaced/*")] == [b"a term's work"]
    assert not capsys.readouterr().out


def test_what_cannot_be_saved_names_its_cause_and_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"\.png, \.svg or \.pdf"):
        blocks().save(tmp_path / "x.gif")
    with pytest.raises(ValueError, match="no control 'inc'"):
        blocks().save(tmp_path / "x.png", inc=1)
    with pytest.raises(ValueError, match="no stop at 0.5"):
        blocks().save(tmp_path / "x.png", ink=0.5)
    assert not list(tmp_path.iterdir())
