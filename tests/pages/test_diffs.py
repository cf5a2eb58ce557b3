from tfcore.diff import diff
from web.diffs import MOST_UNCHANGED, draw


def test_keys_and_values_stay_text():
    html = draw(diff({"<a>": "<b>", "same": "<u>"}, {"<a>": "<i>", "same": "<u>"}), fold=True)
    assert not any(tag in html for tag in ("<a>", "<b>", "<i>", "<u>"))
    assert all(tag in html for tag in ("&lt;a&gt;", "&lt;b&gt;", "&lt;i&gt;", "&lt;u&gt;"))


def test_a_long_value_loses_only_unchanged_lines():
    kept, added = ([f"{word}{n}" for n in range(MOST_UNCHANGED + 5)] for word in ("kept", "new"))
    html = draw(diff({"items": kept}, {"items": kept + added}), fold=True)
    assert (html.count("kept"), html.count("new")) == (MOST_UNCHANGED, len(added))
    assert "And 5 more lines." in html
