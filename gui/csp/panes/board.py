"""The lists in tabs, with the track beside them or, where there is no room for that, among them."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from gui.theme import theme

_LISTS_WIDTH = 255
_TRACK_WIDTH = 490
_NARROWEST_SIDE_BY_SIDE = 520
_LEAST_SIZE = QSize(260, 180)
_REARRANGING = (QEvent.Type.Show, QEvent.Type.Resize, QEvent.Type.FontChange)


class Board(QSplitter):
    def __init__(self, lists: Mapping[str, QWidget], track: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._track = track
        self.tabs = QTabWidget()
        for caption, pane in lists.items():
            self.tabs.addTab(pane, caption)
        self.tabs.setAccessibleName("About this run")
        self.tabs.tabBar().setAccessibleName("About this run")
        self.setHandleWidth(8)
        self.addWidget(self.tabs)
        self._put_side_by_side()

    @property
    def side_by_side(self) -> bool:
        return self.indexOf(self._track) >= 0

    def offer(self, pane: QWidget) -> None:
        """Show one of the lists, unless it would hide the track."""
        self.tabs.setCurrentWidget(pane if self.side_by_side else self._track)

    def minimumSizeHint(self) -> QSize:
        least = _LEAST_SIZE * theme().scale
        return least.expandedTo(QSize(0, self.tabs.minimumSizeHint().height()))

    def event(self, event: QEvent) -> bool:
        if event.type() in _REARRANGING and self.isVisible():
            roomy = self.width() >= theme().pixels(_NARROWEST_SIDE_BY_SIDE)
            if roomy and not self.side_by_side:
                self._put_side_by_side()
            elif not roomy and self.side_by_side:
                self.tabs.setCurrentIndex(self.tabs.insertTab(0, self._track, "Graph"))
        return super().event(event)

    def _put_side_by_side(self) -> None:
        self.addWidget(self._track)
        self._track.show()
        self.setCollapsible(1, False)
        self.setSizes([theme().pixels(_LISTS_WIDTH), theme().pixels(_TRACK_WIDTH)])
