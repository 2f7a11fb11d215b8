"""A few buttons side by side, of which one is down."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QWidget


class Switch(QWidget):
    """`switched` gives the position of the button that went down, for whatever reason."""

    switched = Signal(int)

    def __init__(self, *captions: str) -> None:
        super().__init__()
        self._group = QButtonGroup(self)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for position, caption in enumerate(captions):
            choice = QPushButton(caption)
            choice.setCheckable(True)
            choice.setProperty("joinedLeft", position > 0)
            choice.setProperty("joinedRight", position < len(captions) - 1)
            self._group.addButton(choice, position)
            layout.addWidget(choice)
        self.switch_to(0)
        self._group.idToggled.connect(self._announce)

    @property
    def position(self) -> int:
        return self._group.checkedId()

    def switch_to(self, position: int) -> None:
        self._group.button(position).setChecked(True)

    def set_caption(self, position: int, caption: str) -> None:
        self._group.button(position).setText(caption)

    def set_offered(self, position: int, offered: bool) -> None:
        """Hide or show a button between the first and the last."""
        self._group.button(position).setVisible(offered)

    def _announce(self, position: int, down: bool) -> None:
        if down:
            self.switched.emit(position)
