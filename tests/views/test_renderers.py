from datetime import date

import numpy as np
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QLabel, QToolButton

from wcdesk.model.language import set_language
from wcdesk.reports.document import blocks as b
from wcdesk.views.charts.axes import time_ticks, x_of
from wcdesk.views.charts.chart import ChartView
from wcdesk.views.charts.drawing import Drawing
from wcdesk.views.charts.hover import hover
from wcdesk.views.document import DocumentView
from wcdesk.views.lettering import TextStyle
from wcdesk.views.printing.devices import pdf_bytes
from wcdesk.views.table import TableView
from wcdesk.views.theme import application

DAYS = np.datetime64("2015-01-01") + np.arange(4400)
COLUMNS = [b.Column("Name"), b.Column("Flow", 1), b.Column("Day")]
TABLE = b.Table("", COLUMNS, [["=A1", 900, date(2027, 1, 4)], ["x\ty", None, None], ["<b>", 12000.0, None]])


@pytest.fixture(autouse=True, scope="module")
def fonts():
    application()


def shown(qtbot, view):
    qtbot.addWidget(view)
    view.resize(800, 300)
    view.show()
    return view


def spiked():
    flow = np.full(len(DAYS), 1000.0)
    flow[2001] = 9000
    return b.Chart("Flow", [b.Line(DAYS, flow, "Observed")], y_label="㎥/d")


def test_one_day_s_spike_survives_twelve_years_and_hover_reads_it():
    drawing = Drawing(spiked(), 600, 300, 12)
    x, y = float(drawing.across(DAYS[2001])), float(drawing.down(8000))
    image = drawing.image(1)
    assert min(QColor(image.pixel(round(x) + dx, round(y))).lightness() for dx in (-1, 0, 1)) < 170
    assert hover(drawing, QPointF(x, y))[1] == ["2020-06-24 (Wed)", "Observed: 9,000 ㎥/d"]


def test_zooming_refits_the_heights_and_clicks_line_up_with_the_drawing(qtbot):
    view = shown(qtbot, ChartView())
    view.show_chart(spiked())
    view.show_span(x_of(date(2016, 1, 1)), x_of(date(2016, 3, 1)))
    assert view.drawing.y_span[1] < 2000
    day = x_of(date(2016, 2, 1))
    place = QPointF(view.drawing.across(day), view.drawing.down(1000)).toPoint()
    with qtbot.waitSignal(view.clicked) as click:
        qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=place)
    assert (view.drawing.across(click.args[0]), view.drawing.down(click.args[1])) == pytest.approx(
        place.toTuple(), abs=1.5
    )
    view.show_all()
    assert view.drawing.y_span[1] > 9000


def test_a_map_has_one_scale_and_reads_its_cells():
    x, y = np.arange(0, 9000, 1000), np.arange(0, 3000, 1000)
    drawing = Drawing(b.Chart("", [b.Surface(x, y, np.add.outer(y, x / 1000), "mm")], map=True), 500, 400, 12)
    assert drawing.across(1000) - drawing.across(0) == pytest.approx(drawing.down(0) - drawing.down(1000))
    assert hover(drawing, QPointF(drawing.across(4000), drawing.down(2000)))[1] == ["mm: 2,004"]
    low, high = (QColor(drawing.image(1).pixel(200, round(float(drawing.down(at))))) for at in (0, 2000))
    assert low.lightness() > high.lightness()


@given(st.lists(st.floats(-1e12, 1e12) | st.just(np.nan), max_size=4), st.booleans(), st.booleans())
def test_any_values_can_be_drawn(values, dated, is_map):
    y = np.array(values, dtype=float)
    x = DAYS[: len(y)] if dated and not is_map else np.arange(len(y))
    layers = [
        b.Line(x, y, "a"),
        b.Points(x, y, "b"),
        b.Bars(x, y),
        b.Bars(x, y, hanging=True),
        b.Band(x, y, y, "c"),
    ]
    for chosen in (layers, layers[:1], [b.Surface(x, np.arange(1), y[None])]):
        drawing = Drawing(b.Chart("", chosen, map=is_map), 300, 200, 10)
        assert drawing.image(1).width() == 300
        assert drawing.area.bottom() <= drawing.legend_top
        hover(drawing, drawing.area.center())


def test_the_date_axis_is_korean():
    set_language("ko")
    ticks = time_ticks((x_of(date(2026, 12, 20)), x_of(date(2027, 1, 12))), 5)
    assert [text for _x, text in ticks] == ["2026. 12. 21.", "12. 28.", "2027. 1. 4.", "1. 11."]


@given(st.text("가나다 W1.㎥", max_size=80), st.integers(20, 200))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = TextStyle(12).wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(TextStyle(12).width(line) <= width for line in lines)


def test_a_table_sorts_by_value_keeps_its_selection_and_copies_safely(qtbot):
    view = shown(qtbot, TableView())
    view.show_table(TABLE)
    with qtbot.waitSignal(view.row_selected) as selected:
        view.select_row(2)
    view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert selected.args == view.selected_rows() == [2]
    view.clearSelection()
    view.copy()
    lines = ["Name\tFlow\tDay", "<b>\t12000.0\t", "'=A1\t900.0\t2027-01-04", '"x\ty"\t\t']
    assert QApplication.clipboard().text().splitlines() == lines


def test_details_are_built_when_opened_and_stay_open(qtbot):
    view, blocks = shown(qtbot, DocumentView()), [b.Text("<b>plain</b>"), b.Details("More", [TABLE])]
    view.show_blocks(blocks)
    qtbot.waitUntil(lambda: view.complete)
    assert view.findChild(QLabel).textFormat() == Qt.TextFormat.PlainText
    assert not view.findChildren(TableView)
    view.findChild(QToolButton).click()
    view.show_blocks([*blocks])
    qtbot.waitUntil(lambda: view.complete)
    assert view.widget().findChild(TableView).isVisible()


def test_a_pdf_is_a4_with_vector_charts_repeated_headings_and_page_numbers():
    table = b.Table("Long", COLUMNS, [[f"row{n}", n, None] for n in range(120)])
    content = pdf_bytes([b.Title("보고", footer="foot"), spiked(), table])
    document = pypdfium2.PdfDocument(content)
    texts = ["".join(page.get_textpage().get_text_range().split()) for page in document]
    assert document[0].get_size() == pytest.approx((595, 842), abs=1)
    assert b"/FontFile2" in content and b"/Subtype /Image" not in content
    assert len(texts) > 2 and all(f"row{n}{n}.0" in "".join(texts) for n in range(120))
    for number, text in enumerate(texts, 1):
        assert "NameFlowDay" in text and f"foot{number}/{len(texts)}" in text


def test_a_table_too_wide_for_the_page_is_split_with_its_first_column_repeated():
    table = b.Table("", [b.Column(f"c{n}") for n in range(30)], [["Plant", *range(10**6, 10**6 + 29)]])
    text = pypdfium2.PdfDocument(pdf_bytes([table]))[0].get_textpage().get_text_range()
    assert text.count("Plant") > 1 and all(f"{n:,}" in text for n in range(10**6, 10**6 + 29))
