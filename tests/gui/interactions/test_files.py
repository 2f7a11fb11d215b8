"""Which files are taken to belong together."""

from pathlib import Path

import pytest

from gui.interactions.files import Finder

FOLDER = {
    "shop.hsf": "@lifeline{buyer} @message{order} buyer -- order ->|",
    "shop.hxsf": "@lifeline{buyer} @message{order(Integer)} buyer -- order(#) ->|",
    "shop.htf": "buyer!order",
    "shop_late.htf": "buyer!order",
    "SHOP.HXTF": "buyer!order(1)",
    "names.hsf": "/* a -> b */ @lifeline{lift} @message{up; down}",
    "i1.hif": "lift -- up ->|",
    "i10.hif": "lift -- down ->|",
    "i10.hcf": "@analyze_option{analysis_kind = accept}",
    "monday.htf": "lift!up",
    "i10_noise/t.htf": "lift!up",
    "lonely.hsf": "@lifeline{x} @message{y} x -- y ->|",
    "server.hsf": "@lifeline{web} @message{get} get -> web",
    "access.toml": "version = 1\n[[rule]]\nline = 'GET'\nevent = 'web?get'",
    "access_2024.log": "GET /",
    "project.toml": "name = 'other'",
}
WEB = "server.hsf access.toml access_2024.log"


@pytest.mark.parametrize(
    ("own", "group"),
    [
        ("shop.hsf", "shop.hsf shop.htf"),
        ("shop.hxsf", "shop.hxsf SHOP.HXTF"),
        ("SHOP.HXTF", "shop.hxsf SHOP.HXTF"),
        ("shop_late.htf", "shop.hsf shop_late.htf"),
        ("i1.hif", "names.hsf i1.hif monday.htf"),
        ("monday.htf", "names.hsf i1.hif monday.htf"),
        ("names.hsf", "names.hsf i1.hif monday.htf"),
        ("i10.hcf", "names.hsf i10.hif i10.hcf"),
        ("i10_noise/t.htf", "names.hsf i10.hif i10.hcf t.htf"),
        ("lonely.hsf", "lonely.hsf"),
        ("server.hsf", WEB),
        ("access.toml", WEB),
        ("access_2024.log", WEB),
    ],
)
def test_files_are_found_by_their_names_and_words(tmp_path, own, group):
    for name, text in FOLDER.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    files = Finder(lambda _name: None, lambda _name: {}).group(str(tmp_path / own))
    assert {Path(name).name for name in files.values()} == set(group.split())
