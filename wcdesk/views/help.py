"""The manual, in a window of its own so that it can be read beside the page."""

from collections.abc import Mapping

from PySide6.QtGui import QTextBlockFormat, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from wcdesk.model.language import _
from wcdesk.views.widgets import Dialog, column, row


class HelpWindow(Dialog):
    def __init__(self, parent: QWidget, topics: Mapping[str, str]) -> None:
        """Each topic's Markdown, by name. Its first line is its title."""
        super().__init__(parent)
        self._topics = topics
        self.search = QLineEdit(placeholderText=_("Search the help"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.titles = QListWidget()
        self.titles.setSpacing(2)
        self.titles.addItems([text.partition("\n")[0].lstrip("# ") for text in topics.values()])
        self.titles.currentRowChanged.connect(self._show_row)
        self.text = QTextBrowser(openLinks=False)
        self.text.document().setDocumentMargin(16)
        self.text.document().setIndentWidth(24)
        self.text.anchorClicked.connect(lambda url: self.show_topic(url.fileName().removesuffix(".md")))
        for part in (self.search, self.titles):
            part.setFixedWidth(190)
        self.fill(_("Help"), row(column(self.search, self.titles), self.text))
        self.resize(min(880, parent.width() - 40), min(620, parent.height() - 40))

    def show_topic(self, name: str) -> None:
        if name in self._topics:
            self.titles.setCurrentRow(list(self._topics).index(name))

    def _show_row(self, at: int) -> None:
        # Escaped, because two ranges written with ~ in one paragraph would strike out what lies between.
        markdown = list(self._topics.values())[at].replace("~", "\\~")
        self.text.document().setMarkdown(markdown, QTextDocument.MarkdownFeature.MarkdownDialectGitHub)
        self._loosen()
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self.text.find(self.search.text())

    def _loosen(self) -> None:
        """Qt sets Markdown with no air between lines or above headings."""
        block = self.text.document().begin()
        while block.isValid():
            cursor, style = QTextCursor(block), block.blockFormat()
            if not cursor.currentTable():
                style.setTopMargin(18 if style.headingLevel() > 1 else 3 if block.textList() else 8)
                style.setBottomMargin(3 if block.textList() else 8)
                style.setLineHeight(125, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
                cursor.setBlockFormat(style)
            block = block.next()

    def _filter(self, words: str) -> None:
        found = [words.casefold() in text.casefold() for text in self._topics.values()]
        for at, shown in enumerate(found):
            self.titles.setRowHidden(at, not shown)
        if any(found) and not found[self.titles.currentRow()]:
            self.titles.setCurrentRow(found.index(True))
        self._show_row(self.titles.currentRow())
