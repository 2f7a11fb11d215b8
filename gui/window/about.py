"""The About box, with the third-party licences."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QVBoxLayout, QWidget

from engines import __version__
from gui.icons import application_icon
from gui.theme import theme
from gui.widgets.controls import label, row

_SUMMARY = (
    "A workbench for learning, teaching and debugging concurrent and reactive systems. "
    "It follows the ideas of CSP-Tracker, HIBOU and Loustrini."
)


def show_about(parent: QWidget) -> None:
    from resources.notices import third_party_notices

    dialog = QDialog(parent)
    dialog.setWindowTitle("About Triptych")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    logo = label()
    logo.setPixmap(application_icon().pixmap(theme().pixels(56)))
    notices = QPlainTextEdit(third_party_notices(), readOnly=True, tabChangesFocus=True)
    notices.setAccessibleName("Third-party licences")
    notices.setFont(theme().code_font())
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(row(logo, label(f"Triptych {__version__}", "title"), None))
    layout.addWidget(label(_SUMMARY, wrap=True))
    layout.addWidget(label("Third-party licences", "heading"))
    layout.addWidget(notices, 1)
    layout.addWidget(buttons)
    dialog.resize(860, 560)
    dialog.open()
