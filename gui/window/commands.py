"""The window's menus, toolbar and shortcuts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from gui.icons import icon
from gui.languages import LANGUAGES
from gui.theme import APPEARANCES, theme
from gui.widgets.controls import plain_caption
from gui.window.about import show_about
from gui.window.tab import Tab

if TYPE_CHECKING:
    from gui.window.main_window import MainWindow

Key = QKeySequence.StandardKey


class Commands(QObject):
    """`actions` are found by their text without the ampersand."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}
        self._window = window
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self.new_menu = QMenu("&New", window)
        self.export_menu = QMenu("&Export", window)
        self.recent_menu = QMenu("Open &Recent", window)
        bar = window.menuBar()
        self._file_menu(bar.addMenu("&File"))
        self._edit_menu(bar.addMenu("&Edit"))
        self._view_menu(bar.addMenu("&View"))
        self._run_menu(bar.addMenu("&Run"))
        self._help_menu(bar.addMenu("&Help"))
        self.toolbar = self._toolbar()
        theme().changed.connect(self._follow_theme)
        self._follow_theme()

    def refresh(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _add(
        self,
        menu: QMenu,
        text: str,
        command: Callable[[], object],
        *keys: str | Key,
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = QAction(text, self)
        sequences = [
            sequence
            for key in keys
            for sequence in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        ]
        # A sequence that is listed twice is ambiguous, and then does nothing.
        action.setShortcuts(list({each.toString(): each for each in sequences}.values()))
        action.triggered.connect(lambda: command())
        menu.addAction(action)
        self._window.addAction(action)  # Shortcuts then work while the menu bar is hidden.
        self.actions[text.replace("&", "").removesuffix("…")] = action
        if when:
            self._conditions[action] = when
        return action

    def _add_for_tab(
        self, menu: QMenu, text: str, command: Callable[[Tab], object], *keys: str | Key
    ) -> None:
        window = self._window
        self._add(
            menu, text, lambda: window.tab and command(window.tab), *keys, when=lambda: window.tab
        )

    def _file_menu(self, menu: QMenu) -> None:
        window, tabs = self._window, self._window.tabs
        menu.addMenu(self.new_menu)
        for language in LANGUAGES:
            self._add(self.new_menu, f"&{language.name} File", partial(tabs.new_file, language))
        self._add(self.new_menu, "&Another Like This", window.new_like_current, Key.New)
        self._add(menu, "&Open…", tabs.choose_and_open, Key.Open)
        menu.addMenu(self.recent_menu)
        self.recent_menu.aboutToShow.connect(self._list_recent)
        self._add(menu, "E&xamples", window.toggle_gallery, "Ctrl+Shift+E")
        menu.addSeparator()
        self._add_for_tab(menu, "&Save", tabs.save, Key.Save)
        self._add_for_tab(menu, "Save &As…", partial(tabs.save, ask_name=True), "Ctrl+Shift+S")
        menu.addMenu(self.export_menu)
        self._add(
            self.export_menu,
            "&Report as HTML…",
            window.export_report,
            "Ctrl+Shift+R",
            when=lambda: window.panel and window.panel.has_result,
        )
        self._add(
            self.export_menu,
            "&Copy Picture",
            window.copy_picture,
            "Ctrl+Shift+C",
            when=lambda: window.panel,
        )
        self.export_menu.addSeparator()
        self.export_menu.aboutToShow.connect(self._list_exports)
        menu.addSeparator()
        self._add_for_tab(menu, "&Close Tab", tabs.close_tab, "Ctrl+W", Key.Close)
        self._add(menu, "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _edit_menu(self, menu: QMenu) -> None:
        add = partial(self._add_for_tab, menu)
        add("&Undo", lambda tab: tab.editor.undo(), Key.Undo)
        add("&Redo", lambda tab: tab.editor.redo(), Key.Redo)
        menu.addSeparator()
        # A text box with the focus takes these keys for itself; tables must get them too.
        for text, command, key in [
            ("Cu&t", lambda tab: tab.editor.cut(), Key.Cut),
            ("&Copy", lambda tab: tab.editor.copy(), Key.Copy),
            ("&Paste", lambda tab: tab.editor.paste(), Key.Paste),
            ("Select &All", lambda tab: tab.editor.selectAll(), Key.SelectAll),
        ]:
            add(text, command, key)
            menu.actions()[-1].setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        menu.addSeparator()
        add("&Find…", lambda tab: tab.find_bar.open(), Key.Find)
        add("Find &Next", lambda tab: tab.find_bar.find_next(), "F3")
        add("Find Pre&vious", lambda tab: tab.find_bar.find_next(backward=True), "Shift+F3")
        add("R&eplace…", lambda tab: tab.find_bar.open(replacing=True), "Ctrl+R", "Ctrl+H")
        add("&Go to Line…", self._window.ask_for_line, "Ctrl+L", "Ctrl+G")
        menu.addSeparator()
        add("Toggle Co&mment", lambda tab: tab.editor.toggle_comment(), "Ctrl+/")

    def _view_menu(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "Zoom &In", lambda: theme().step_scale(1), Key.ZoomIn, "Ctrl+=")
        self._add(menu, "Zoom &Out", lambda: theme().step_scale(-1), Key.ZoomOut)
        self._add(menu, "&Actual Size", lambda: theme().configure(scale=1.0), "Ctrl+0")
        menu.addSeparator()
        wrap = self._add(menu, "&Wrap Long Lines", window.toggle_wrapping)
        wrap.setCheckable(True)
        wrap.setChecked(window.settings.wrap_lines)
        appearances, group = menu.addMenu("&Colours"), QActionGroup(self)
        for name in APPEARANCES:
            action = self._add(appearances, f"&{name.title()}", partial(theme().configure, name))
            action.setCheckable(True)
            group.addAction(action)
        self._add(menu, "&Present", window.toggle_presenting, "F11", when=lambda: window.tab)
        menu.addSeparator()
        self._add_for_tab(menu, "&Next Pane", lambda _: window.focus_next_pane(), "F6")
        self._add_for_tab(menu, "Next &Tab", lambda _: window.cycle_tabs(1), "Ctrl+PgDown")
        self._add_for_tab(menu, "Pre&vious Tab", lambda _: window.cycle_tabs(-1), "Ctrl+PgUp")

    def _run_menu(self, menu: QMenu) -> None:
        window = self._window

        def busy() -> bool:
            return window.panel is not None and window.panel.worker.busy

        def runnable() -> bool:
            return bool(window.panel and window.tabs.leading and window.tabs.leading.language)

        self._add(menu, "&Run", window.run, "F5", when=runnable)
        self._add(menu, "&Stop", window.stop, "Shift+F5", when=busy)
        menu.addSeparator()
        self._add(menu, "Step &Forward", lambda: window.step(1), "F10", when=runnable)
        self._add(menu, "Step &Back", lambda: window.step(-1), "F9", when=runnable)

    def _help_menu(self, menu: QMenu) -> None:
        self._add(menu, "&Manual", self._window.show_manual, "F1")
        about = self._add(menu, "&About Triptych", lambda: show_about(self._window))
        about.setMenuRole(QAction.MenuRole.AboutRole)

    def _toolbar(self) -> QToolBar:
        toolbar = self._window.addToolBar("Toolbar")
        toolbar.setMovable(False)
        toolbar.toggleViewAction().setVisible(False)
        self._add_menu_button(toolbar, self.new_menu, "new")
        self._add_buttons(toolbar, Open="open", Save="save")
        toolbar.addSeparator()
        self._add_buttons(toolbar, Run="run", Stop="stop")
        run = toolbar.widgetForAction(self.actions["Run"])
        run.setProperty("primary", True)
        self.actions["Run"].setIcon(icon("run", "on_accent"))
        toolbar.addSeparator()
        self._add_menu_button(toolbar, self.export_menu, "export")
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(gap)
        self._add_buttons(toolbar, Examples="gallery", Present="present", Manual="help")
        return toolbar

    def _add_buttons(self, toolbar: QToolBar, **icon_names: str) -> None:
        for name, icon_name in icon_names.items():
            action = self.actions[name]
            action.setIcon(icon(icon_name))
            action.setIconVisibleInMenu(False)
            keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setIconText(name)
            action.setToolTip(f"{name} ({keys})")
            toolbar.addAction(action)

    def _add_menu_button(self, toolbar: QToolBar, menu: QMenu, icon_name: str) -> None:
        action = menu.menuAction()
        action.setIcon(icon(icon_name))
        action.setIconVisibleInMenu(False)
        toolbar.addAction(action)
        opener = toolbar.widgetForAction(action)
        assert isinstance(opener, QToolButton)
        opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)

    def _follow_theme(self) -> None:
        self.actions[theme().appearance.title()].setChecked(True)
        self.toolbar.setIconSize(QSize(18, 18) * theme().scale)
        styles = Qt.ToolButtonStyle
        has_room = theme().scale <= 1.5
        self.toolbar.setToolButtonStyle(
            styles.ToolButtonTextBesideIcon if has_room else styles.ToolButtonIconOnly
        )

    def _list_recent(self) -> None:
        self.recent_menu.clear()
        for name in self._window.settings.recent:
            action = self.recent_menu.addAction(plain_caption(name))
            action.triggered.connect(partial(self._open_recent, name))
        if self.recent_menu.isEmpty():
            self.recent_menu.addAction("No recent files").setEnabled(False)

    def _open_recent(self, name: str, _checked: bool = False) -> None:
        self._window.tabs.open_path(Path(name))

    def _list_exports(self) -> None:
        menu, panel = self.export_menu, self._window.panel
        for action in menu.actions():
            if action.parent() is menu and not action.isSeparator():
                menu.removeAction(action)
                action.deleteLater()
        if panel is None:
            return
        for export in panel.exports():
            action = menu.addAction(plain_caption(export.title) + "…")
            action.triggered.connect(lambda _=False, each=export: panel.export(each))
