"""Triptych.app in a .dmg, for the build machine's architecture.

PyInstaller signs with MACOS_SIGNING_IDENTITY, or ad hoc without it. With APPLE_ID,
APPLE_TEAM_ID and APPLE_APP_PASSWORD as well, the image is notarised.
"""

from __future__ import annotations

import os
import platform
import shutil
from pathlib import Path

from freezing import freeze, fresh_folder, run
from product import BUILD, DIST, FILE_TYPES, IDENTIFIER, NOTICES_NAME, PACKAGING, VERSION

ENTITLEMENTS = PACKAGING / "macos" / "entitlements.plist"

_NOTARY_OPTIONS = {
    "--apple-id": "APPLE_ID",
    "--team-id": "APPLE_TEAM_ID",
    "--password": "APPLE_APP_PASSWORD",
}


def info_plist() -> dict[str, object]:
    return {
        "CFBundleName": "Triptych",
        "CFBundleDisplayName": "Triptych",
        "CFBundleExecutable": "triptych",
        "CFBundleShortVersionString": VERSION,
        "CFBundleVersion": VERSION,
        "LSApplicationCategoryType": "public.app-category.education",
        # PyInstaller would hide an application that also has a console program.
        "LSBackgroundOnly": False,
        "LSMinimumSystemVersion": "13.3",  # z3's library needs it.
        "NSHighResolutionCapable": True,
        "NSPrincipalClass": "NSApplication",
        "NSRequiresAquaSystemAppearance": False,
        "CFBundleDocumentTypes": [
            {
                "CFBundleTypeName": kind.description,
                "CFBundleTypeRole": "Editor",
                "CFBundleTypeIconFile": "triptych.icns",
                "LSHandlerRank": "Default",
                "LSItemContentTypes": [f"{IDENTIFIER}.{kind.key}"],
            }
            for kind in FILE_TYPES
        ],
        "UTImportedTypeDeclarations": [
            {
                "UTTypeIdentifier": f"{IDENTIFIER}.{kind.key}",
                "UTTypeDescription": kind.description,
                "UTTypeConformsTo": ["public.source-code"],
                "UTTypeTagSpecification": {"public.filename-extension": list(kind.endings)},
            }
            for kind in FILE_TYPES
        ],
    }


def build() -> list[Path]:
    application = freeze("macos") / "Triptych.app"
    run("codesign", "--verify", "--deep", "--strict", application)
    volume = fresh_folder(BUILD / "macos" / "volume")
    run("ditto", application, volume / application.name)
    (volume / "Applications").symlink_to("/Applications")
    licences = application / "Contents" / "Resources" / "resources" / "licences"
    shutil.copy(licences / NOTICES_NAME, volume)
    image = DIST / f"Triptych-{VERSION}-macos-{platform.machine()}.dmg"
    options = ["-volname", "Triptych", "-fs", "HFS+", "-format", "ULMO", "-ov"]
    run("hdiutil", "create", *options, "-srcfolder", volume, image)
    if identity := os.environ.get("MACOS_SIGNING_IDENTITY"):
        run("codesign", "--sign", identity, "--timestamp", image)
        _notarise(image)
    return [image]


def _notarise(image: Path) -> None:
    credentials = {option: os.environ.get(name, "") for option, name in _NOTARY_OPTIONS.items()}
    if all(credentials.values()):
        options = [word for pair in credentials.items() for word in pair]
        run("xcrun", "notarytool", "submit", image, "--wait", *options)
        run("xcrun", "stapler", "staple", image)
