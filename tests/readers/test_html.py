import codecs
import gzip
import random
import re
from itertools import count

import pytest

from spacy_segment.structure import get_structure

pytest.importorskip("turbohtml")

PAGE = """<!DOCTYPE html><title>Site</title><style>p {}</style>
<header><a href="/">Logo</a> The best site</header><nav>Home</nav>
<div class="cookie-banner">We use cookies.</div>
<div id="content"><h1>Bees<a class="headerlink" href="#b">¶</a></h1>
<h2>Contents</h2><ul><li><a href="#h">Hives</a><li><a href="#c">Cookies</a></ul>
<h2><a href="#h">Hives</a></h2>
<p>A hive holds <i>one</i>
   queen<sup><a href="#n">[1]</a></sup> &amp; many workers, who gather pollen all summer.
<p hidden>Unseen.</p><script>alert(1)</script>
<ul><li><p>Frames</p><ul><li>Wax</ul></li></ul>
<pre>if warm:
    <b>fly</b>()</pre>
<table><tr><th>Month<th>Jars<tr><td>May<td><p>Two</p><p>or three</p></table>
<div id="cookies"><h2>Cookies</h2>Bake with honey.<br><br>Serve them warm.</div>
</div><footer>All rights reserved.</footer>"""
PROSE = "<p>" + "Bees gather pollen all summer. " * 20 + "</p>"
LINKS = "<li><a href=a>Home</a><li><a href=b>Shop</a><li><a href=c>Blog</a>"


def furniture(doc):
    return [doc[start:end].text for start, end in get_structure(doc).furniture]


def left_out(doc):
    return [entry["text"] for entry in doc.user_data.get("left_out", [])]


@pytest.mark.parametrize("name", ["a.html", "a"])
def test_a_page_gives_its_blocks_and_lists_the_rest(read, outline, name):
    doc = read(name, PAGE)
    assert outline(doc) == [
        ("heading1", "Bees"),
        ("heading2", "Hives"),
        ("paragraph", "A hive holds one queen [1] & many workers, who gather pollen all summer."),
        ("list_item1", "Frames"),
        ("list_item2", "Wax"),
        ("code", "if warm:\n    fly()"),
        ("table", "Month | Jars\nMay | Two or three"),
        ("heading2", "Cookies"),
        ("paragraph", "Bake with honey."),
        ("paragraph", "Serve them warm."),
    ]
    assert furniture(doc) == ["We use cookies.", "[1]"]
    assert "/".join(left_out(doc)) == (
        "¶/Logo The best site/Home/Contents/Hives/Cookies/All rights reserved."
    )


@pytest.mark.parametrize(
    "page",
    [
        '<main>{}<div class="share-capital">Kept</div></main>',
        '<main>{}<section id="social"><h2>Our town</h2>Kept</section></main>',
        "<main><p>Kept<article>{}</article></main>",
        "<main>{}</main><div>Kept</div>",
        "<p>Kept<h1>Bees</h1><h2>Food</h2>{}",
        "<article><header>Kept</header>{}</article>",
        "<article>{}<aside>Kept</aside></article>",
        '<div class="sidebar">{}Kept</div>',
        "<form>{}</form></html>Kept",
        "{}<table><tr><td><a href=a>Kept here</a><td>1<tr><td><a href=b>And this</a><td>2</table>",
        "{}<details><summary>More</summary>Kept</details>",
        '{}<h3><button aria-expanded=false>More</button></h3><div style="display: none">Kept</div>',
        "{}<a aria-controls=p>More</a><p>Text.<div id=p hidden>Kept</div>",
        "{}<div role=tabpanel hidden>Kept</div>",
        "{}<button>Kept</button><div class=panel>An answer.</div>",
        "{}<blockquote><p>Go on.<footer>Kept</footer></blockquote>",
        '{}<figure><blockquote>Go</blockquote><figcaption class="blockquote-footer">Kept</figure>',
        "<style>@media print {{ .x {{ display: none }} }}</style>{}<p class=x>Kept",
        "<style media=print>.x {{ display: none }}</style>{}<p class=x>Kept",
        "<style>.x {{ display: none }} .x.on {{ display: block }}</style>{}<p class=x>Kept",
        "<style>.x {{ display: none }} .y {{ display: block }}</style>{}<p class='x y'>Kept",
        "<style>.tabcontent {{ display: none }}</style>{}<p class=tabcontent>Kept",
        "<style>.x {{ display: none }}</style><p>Wait<div class=x>{}Kept</div><script></script>",
        "{}<p>Press <button>Kept</button> to go on.",
    ],
)
def test_content_is_neither_dropped_nor_furniture(read, page):
    doc = read("a.html", page.format(PROSE))
    assert "Kept" in doc.text and furniture(doc) == left_out(doc) == []


@pytest.mark.parametrize(
    ("page", "kept", "dropped"),
    [
        (f"<ul>{LINKS}</ul>", ["Home", "Shop", "Blog"], []),
        (f"<ul class=site-menu>{LINKS}</ul>", [], ["Home", "Shop", "Blog"]),
        ("<p><a href=a>Home</a> <a href=b>Shop</a> <a href=c>Blog</a>", ["Home Shop Blog"], []),
        ("<aside>About me</aside>", ["About me"], []),
        ("<div class=promo>Buy</div><main>" + PROSE + "</main>", [], ["Buy"]),
        (f"<footer>{'Terms. ' * 40}</footer>", [" ".join(["Terms."] * 40)], []),
        ("<button>Print this page</button>", [], ["Print this page"]),
        ("<p hidden>Secret<nav><span style='display:none'>Secret</span></nav>", [], []),
    ],
)
def test_one_sign_makes_furniture_and_two_drop(read, page, kept, dropped):
    doc = read("a.html", PROSE + page)
    assert (furniture(doc), left_out(doc)) == (kept, dropped)
    assert "Secret" not in doc.text


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<p>蜜蜂\n采<ruby>蜜<rt>mì</rt></ruby>", "蜜蜂采蜜"),
        ("10<sup>6</sup> m<sup>-2</sup> H<sub>2</sub>O 1<sup>st</sup>", "10⁶ m⁻² H₂O 1st"),
        ("2<sup>n+1</sup>, x<sub>i</sub>y, e<sup>x<sup>2</sup></sup>", "2^(n+1), x_i y, e^(x²)"),
        ("<math><mfrac><mn>8</mn><mrow><mi>t</mi><mo>+</mo><mn>3</mn></mrow></mfrac>", "8/(t+3)"),
        (
            "<ol start=4 type=a><li>A<ol><li>B</ol><li>C<li value=9>D",
            "d. A\n\n1. B\n\ne. C\n\ni. D",
        ),
        (
            "<table><caption>Fares</caption><tr><td>a<td>b<td>c<tr><td rowspan=2>d<td>e<td>f"
            "<tr><td>g<td>h<tr><td colspan=2>i<td>j</table>",
            "Fares\n\na | b | c\nd | e | f\n| g | h\ni |  | j",
        ),
        (f"<h1>Index</h1><ul>{LINKS}</ul>", "Index\n\nHome\n\nShop\n\nBlog"),
        ("<div>" * 5000 + "Deep.", "Deep."),
        ("", ""),
    ],
    ids=lambda text: text[:20],
)
def test_the_text_is_what_a_browser_shows(read, page, expected):
    assert read("a.html", page).text == expected


def test_a_sentence_ends_at_its_footnote_mark(nlp, read):
    doc = read("a.html", "<p>Bees feed.<sup>2</sup> Trains run.<a href=#n><sup>3</sup></a> So.")
    sentences = nlp.create_pipe("layout_sentencizer")(doc).sents
    assert list(map(str, sentences)) == ["Bees feed. [2]", "Trains run. [3]", "So."]


def test_bold_questions_are_headings_whatever_their_end(read, outline):
    questions = ["(1) Do bees sleep?", "(2) My bees have left!", "Is it " + "very " * 25 + "cold?"]
    page = "".join(f"<p><b>{question}</b><p>Yes." for question in questions) + "<p><b>Beware!</b>"
    found = outline(read("a.html", page + "<p>They sting."))
    assert [text for kind, text in found if kind == "heading1"] == questions


@pytest.mark.parametrize(
    ("head", "text", "codec"),
    [
        ('<meta http-equiv=Content-Type content="text/html; charset=latin1">', "“Café”", "cp1252"),
        ("<meta charset=Shift_JIS>", "手順①", "cp932"),
        ("<meta charset=gb2312>", "镕", "gbk"),
        ("<!-- <meta charset=latin1> --><meta charset=utf-8>", "Café", "utf-8"),
        ("<meta charset=latin1>", "Café", "utf-16"),
        ("<meta charset=latin1>", "Café", "utf-8-sig"),
    ],
)
def test_character_sets_are_read_as_a_browser_reads_them(read, head, text, codec):
    assert read("a.html", codecs.encode(head + text, codec)).text == text


def test_a_wrong_character_set_is_refused_until_it_is_named(read):
    page = "<meta charset=utf-8>Café".encode("cp1252")
    with pytest.raises(ValueError, match="--encoding"):
        read("a.html", page)
    assert read("a.html", page, encoding="cp1252").text == "Café"


def test_a_page_that_scripts_write_is_refused(read):
    with pytest.raises(ValueError, match="scripts"):
        read("a.html", '<div id="app"></div><script src="app.js"></script>')


def test_the_limit_counts_unpacked_bytes(read):
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read("a.html.gz", gzip.compress(b" " * 50_000_001, 1))


def random_page(rng, numbers, depth=0):
    def inner():
        return random_page(rng, numbers, depth + 1)

    if depth > 3 or rng.random() < 0.2:
        return "".join(f" w{next(numbers)} " for _ in range(rng.choice([1, 2, 30])))
    if rng.random() < 0.1:
        cells = (f"<td colspan={rng.randint(1, 2)} rowspan={rng.randint(1, 2)}>" for _ in count())
        rows = ("<tr>" + "".join(next(cells) + inner() for _ in range(2)) for _ in range(2))
        return f"<table>{''.join(rows)}</table>"
    tags = "div p main article section aside nav header footer form h1 h2 ul ol li pre b a button"
    tag = rng.choice([*tags.split(), "details", "summary", "sup", "dl", "dd", "figure", "label"])
    name = rng.choice(["", "", "menu", "share-capital", "site-footer", "comments", "panel"])
    unseen = rng.choice(["", "<i></i><span hidden>secret</span>", "<script>secret</script>"])
    children = "".join(inner() for _ in range(rng.randint(1, 3)))
    return f'<{tag} class="{name}" href="x">{children}{unseen}</{tag}>'


def test_every_word_of_a_random_page_is_kept_in_order_or_listed(read):
    for seed in range(150):
        rng, numbers = random.Random(seed), count()
        doc = read("a.html", "<body>" + "".join(random_page(rng, numbers) for _ in range(3)))
        kept, listed = (
            list(map(int, re.findall(r"w(\d+)", text)))
            for text in (doc.text, " ".join(left_out(doc)))
        )
        assert kept == sorted(kept), seed
        assert sorted(kept + listed) == list(range(next(numbers))), seed
        assert "secret" not in doc.text + " ".join(left_out(doc)), seed


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<p>Paid.</p><button>Print</button><div hidden>It failed.</div>", "Paid."),
        ('<p>Paid.</p><div class="admin-panel" style="display:none">Margin</div>', "Paid."),
        ("<style>h1, p.x { display: none }</style><p>Paid.<p class='y x'>It failed.", "Paid."),
        ("<style>.x { visibility: hidden }</style><p>Paid.<b class=x>It failed.</b>", "Paid."),
        ("<style>.x { display: none }</style><p>Paid.<p class=x>No<script></script>", "Paid."),
        ("<p>Pay <del>100</del><ins>120</ins> now.</p>", "Pay 120 now."),
        ('<p>So <script type="math/tex">v=84/t</script> holds.</p>', "So v=84/t holds."),
        ('<ol style="list-style:none"><li>1.1 Scope</li></ol>', "1.1 Scope"),
        ('<ol style="list-style-type: lower-alpha"><li>Scope</li></ol>', "a. Scope"),
    ],
)
def test_hidden_struck_and_styled_text(read, body, text):
    assert read("a.html", f"<!doctype html><body>{body}").text == text


def test_a_page_that_names_no_encoding_keeps_its_pound_signs(read):
    text = "Entry costs £5 for adults and £2 for children. Add ½ cup, however naïve that seems."
    with pytest.warns(UserWarning, match="names no encoding"):
        assert read("a.html", f"<p>{text}</p>".encode("cp1252")).text == text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<ol reversed><li>A<li>B</ol>", [("list_item1", "2. A"), ("list_item1", "1. B")]),
        ('<ol style="list-style: lower-roman" start=4><li>A', [("list_item1", "iv. A")]),
        ("<pre><div>a = 1</div><div>b = 2</div></pre>", [("code", "a = 1\nb = 2")]),
        ("<table><tr><td>A<td>B</table>", [("paragraph", "A"), ("paragraph", "B")]),
        (
            "<table role=presentation><tr><td>A<td>B<tr><td>C</table>",
            [("paragraph", letter) for letter in "ABC"],
        ),
        (
            "<table><tr><td><h2>A</h2><td>B<tr><td>C</table>",
            [("heading2", "A"), ("paragraph", "B"), ("paragraph", "C")],
        ),
        (f"<h2>Bees{PROSE}", [("heading2", "Bees"), ("paragraph", PROSE[3:-5])]),
        (
            "<h1>A</h1><h2>B</h2><p><b>Bold</b><p>C",
            [("heading1", "A"), ("heading2", "B"), ("paragraph", "Bold"), ("paragraph", "C")],
        ),
        ("<p><b>1984</b><p>A<p><b>End</b>", [("paragraph", x) for x in ("1984", "A", "End")]),
        ("<math alttext='x^2'><mi>y</mi></math>", [("paragraph", "x^2")]),
        ("<span style='display:none'><math><msqrt><mn>2</mn></math>", [("paragraph", "√2")]),
        ("<p>So<sup>*</sup> it is", [("paragraph", "So [*] it is")]),
        ("<p>So<sup><a href=#n>2</a></sup> it is", [("paragraph", "So [2] it is")]),
        ("<button>Why?</button><p>So.", [("heading1", "Why?"), ("paragraph", "So.")]),
        ("<button>Print</button> <p>So.", [("paragraph", "So.")]),
    ],
)
def test_the_blocks_of_awkward_markup(read, outline, body, expected):
    assert outline(read("a.html", f"<!doctype html><body>{body}")) == expected
