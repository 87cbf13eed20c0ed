"""The pocket card."""

import numpy as np
import pytest
from pypdf import PdfReader

import oddsmith


@pytest.mark.parametrize(("paper", "points"), [("a4", (595, 842)), ("letter", (612, 792))])
def test_it_is_one_grey_page_with_its_cost(paper, points, tmp_path):
    (card,) = oddsmith.chart("halloween", card=True, paper=paper, out=tmp_path).values()
    (page,) = PdfReader(card.files[0]).pages
    assert (round(page.mediabox.width), round(page.mediabox.height)) == points
    assert f"costs {100 * card.cost:.2g} percentage points" in page.extract_text()
    figure = card.figure()
    figure.savefig(tmp_path / "card.raw", dpi=40)
    pixels = np.fromfile(tmp_path / "card.raw", np.uint8).reshape(-1, 4)[:, :3]
    assert np.ptp(pixels, axis=1).max() == 0
    for text in figure.axes[0].texts:
        box = text.get_window_extent()
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text


def test_the_cost_is_that_of_following_what_is_printed():
    (card,) = oddsmith.chart("pig", card=True, target=50).values()
    printed = {(int(row.row), int(row.column)): row.mark for row in card.table.itertuples()}
    rows, columns = (sorted({cell[axis] for cell in printed}) for axis in range(2))

    def by_the_card(at):
        row = max(n for n in rows if n <= at.score[0])
        mark = printed[row, max(n for n in columns if n <= at.score[1])]
        return "hold" if mark != "R" and at.total >= int(mark) else "roll"

    shares = [
        oddsmith.odds("pig", "win", strategies=table, target=50).answers[seat].value
        for table, seat in [
            ([by_the_card, "optimal"], "seat-1"),
            (["optimal", by_the_card], "seat-2"),
        ]
    ]
    assert card.cost > 1e-5
    assert card.cost == pytest.approx(0.5 - sum(shares) / 2, abs=2e-9)
