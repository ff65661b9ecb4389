"""The manual as a site: `uv run --group docs sphinx-build -W docs .site`."""

import re
from pathlib import Path

project = html_title = "Memsieve"
extensions = ["myst_parser"]
myst_heading_anchors = 3
smartquotes = False
html_theme = "furo"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_show_copyright = html_copy_source = html_use_index = False

_ROOT = Path(__file__).parent.parent
_PAGES_AT_THE_ROOT = {
    "index": "README.md",
    "contributing": "CONTRIBUTING.md",
    "changelog": "CHANGELOG.md",
}


def _include_pages_at_the_root(_app, page, source):
    """Links are written to work in the repository, so those that cross docs/ are bent here."""
    text = source[0]
    if file := _PAGES_AT_THE_ROOT.get(page):
        included = (_ROOT / file).read_text(encoding="utf-8")
        included = re.sub(r"\]\((?!https?:|#)", "](../", included).replace("](../docs/", "](")
        text = f"{included}\n{text.partition(chr(10))[2]}"
    for name, file in _PAGES_AT_THE_ROOT.items():
        text = text.replace(f"../{file}", f"{name}.md")
    source[0] = text


def setup(app):
    app.connect("source-read", _include_pages_at_the_root)
