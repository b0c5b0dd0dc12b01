from hypothesis import given, settings
from hypothesis import strategies as st

from coursekit.publishing.source.markdown import edited, find_marks

PIECES = ["\n", "\n\n", "> ", "- ", "\t", "\xa0", "# ", "|", "*", "é ", "`[a](code.md)`", " $x$ "]
LINKS = ["[a](b.md)", '[*a*]( b.md "c" )', "![a](<b.md>)", '<img alt="a" src="b.md">']


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES + LINKS), max_size=10).map("".join))
def test_redirecting_links_changes_their_targets_and_nothing_else(text):
    def marks(source):
        return find_marks([source], frozenset(["dollarmath"]))[0]

    links = [mark for mark in marks(text) if mark.kind in {"link", "picture"}]
    after = edited(text, [link.leading_to("new.md") for link in links])
    assert [(mark.kind, mark.value) for mark in marks(after) if mark.kind != "heading"] == [
        (mark.kind, "new.md" if mark in links else mark.value)
        for mark in marks(text)
        if mark.kind != "heading"
    ]
    assert after.count("`[a](code.md)`") == text.count("`[a](code.md)`")
