import pytest

from subsentry.reading import Link
from subsentry.reading.budget import Budget
from subsentry.reading.formats.html import html_layout


def rows(html):
    return html_layout(html, Budget())[0]


def test_a_table_row_keeps_its_cells_together():
    html = "<table><tr><td><p>Calm</p><p>Yearly</p></td><td></td><td>$69.99</td></tr></table>"
    assert rows(html) == [("Calm\nYearly", "$69.99")]


def test_layout_tables_are_flattened():
    items = "<table><tr><td>Plan</td><td>$5</td></tr><tr><td>Total</td><td>$6</td></tr></table>"
    assert rows(f"<table><tr><td>Menu</td><td>{items}</td></tr></table>") == [
        ("Menu",),
        ("Plan", "$5"),
        ("Total", "$6"),
    ]


def test_a_flex_box_is_a_row():
    assert rows('<div style="display: flex"><span>Total</span><div>$6</div></div>') == [("Total", "$6")]


def test_preformatted_text_keeps_its_lines_and_columns():
    assert rows("<pre>Plan    $5\nTotal   $6</pre>") == [("Plan", "$5"), ("Total", "$6")]


@pytest.mark.parametrize(
    "unseen",
    [
        '<div style="DISPLAY: none !important">$1</div>',
        '<div style="max-height:0px;overflow:hidden">$1</div>',
        '<span style="opacity:0">$1</span>',
        "<p hidden>$1</p>",
        '<style>/* phones */ .a, div.copy {display:none}</style><div class="x copy">$1</div>',
        '<style>.copy {display:none} @media (max-width:9px) {.copy {display:block}}</style><p class="copy">$1</p>',
        "<s>$1</s><del>$2</del>",
        '<span style="text-decoration: line-through">$1</span>',
        "<script>$1</script><!-- $2 -->",
        "<p>\u200c\u034f&nbsp;\ufeff</p>",
    ],
)
def test_what_a_reader_would_not_see_or_pay_is_dropped(unseen):
    assert rows(f"{unseen}<p>$5</p>") == [("$5",)]


@pytest.mark.parametrize(
    "html",
    [
        '<style>@media (max-width:9px) {.a {color:red} .wide {display:none}}</style><p class="wide">$5</p>',
        '<style>.a {display:none}</style><p class="a" style="display:block">$5</p>',
        '<style>.outlook .a {display:none}</style><p class="a">$5</p>',
        '<div style="font-size:0;opacity:0.9;mso-hide:all"><p style="font-size:14px">$5</p></div>',
        "<html><body></body></html>$5",
    ],
)
def test_what_a_reader_would_see_is_kept(html):
    assert rows(html) == [("$5",)]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span>$</span><span>12</span><span>.50</span>", "$12.50"),
        ("$ 34 <sup>47</sup>", "$ 34.47"),
        ("<sup>$</sup><b>34</b>.<sup>47</sup>", "$34.47"),
        ("1.299<sup>00</sup> €", "1.299,00 €"),
        ("$9.99<sup>1</sup>", "$9.99"),
        ("$9.99<sup>12</sup>", "$9.99"),
        ("$9.99²", "$9.99"),
        ("1<sup>st</sup> May", "1st May"),
        ("Acme™ ￥１，２００", "Acme ¥1,200"),
    ],
)
def test_a_price_stays_whole(html, text):
    assert rows(html) == [(text,)]


@pytest.mark.parametrize("tag", ["<div>", "<span>", "<table><tr><td>"])
def test_deep_nesting_loses_no_text(tag):
    assert rows(tag * 5000 + "Total $5") == [("Total $5",)]


def test_links_are_collected_with_their_words():
    html = 'Or <a href="https://a.example/c">cancel <b>now</b></a><a href="javascript:x()">x</a>'
    html += '<p></p><a href="https://a.example/m"><div>Manage</div></a>'
    assert html_layout(html, Budget())[1] == [
        Link("cancel now", "https://a.example/c"),
        Link("Manage", "https://a.example/m"),
    ]
