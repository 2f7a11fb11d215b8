"""Holds the panels, and scrolls when a large scale leaves too little room."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QScrollArea

from gui.panel import Panel


class PanelFrame(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def add(self, panel: Panel) -> None:
        panel.setParent(self)
        panel.hide()

    def remove(self, panel: Panel) -> None:
        if self.widget() is panel:
            self.takeWidget()
        self.add(panel)

    def show_panel(self, panel: Panel) -> None:
        shown = self.widget()
        if shown is panel:
            return
        if isinstance(shown, Panel):
            self.remove(shown)
        self.setWidget(panel)
        panel.show()
        self._fit()

    def focus_first_control(self) -> None:
        panel = self.widget()
        widget = panel.nextInFocusChain()
        while widget is not None and widget is not panel:
            takes_focus = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if (
                takes_focus
                and panel.isAncestorOf(widget)
                and widget.isVisible()
                and widget.isEnabled()
            ):
                widget.setFocus(Qt.FocusReason.TabFocusReason)
                return
            widget = widget.nextInFocusChain()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._fit()
        return super().viewportEvent(event)

    def _fit(self) -> None:
        """Qt's own resizing would scroll to reach the preferred height; the least is enough."""
        panel = self.widget()
        layout = panel.layout() if panel else None
        if layout:
            width = max(self.viewport().width(), layout.minimumSize().width())
            least = max(layout.minimumHeightForWidth(width), layout.minimumSize().height())
            panel.resize(QSize(width, max(self.viewport().height(), least)))
