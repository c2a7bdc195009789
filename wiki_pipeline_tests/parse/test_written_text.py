"""Web pages and text files read as they are shown."""

import pytest

from wiki_pipeline import markup, parse
from wiki_pipeline.errors import Unreadable
from wiki_pipeline.settings.limits import Limits
from wiki_pipeline.sources.exports import confluence


def read(text, suffix):
    return parse.read(text.encode() if isinstance(text, str) else text, suffix, Limits())


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<p>10<sup>6</sup> of H<sub>2</sub>O</p>", "10⁶ of H₂O"),
        ('<p>$250<sup><a href="n.html">1</a></sup></p>', "$250[¹](n.html)"),
        ('<p>Pay <s>45</s><b style="text-decoration: line-through">50</b>60</p>', "Pay 60"),
        (
            "<style>.a{text-decoration:line-through}.b{vertical-align:super}</style>"
            '<p><span class="a">9</span>10<span class="x b">3</span></p>',
            "10³",
        ),
        (
            "<style>p > span, p > > i {text-decoration:line-through}</style>"
            "<p>Pay <span>9</span><font><span>10</span></font></p>",
            "Pay 10",
        ),
        ("<p>Is <math><mfrac><mn>1</mn><msup><mn>10</mn><mn>6</mn></msup></mfrac></math>.</p>", "Is 1/(10⁶)."),
        ('<ol type="a" start="2"><li>Post</li><li>Mail</li></ol>', "- b. Post\n- c. Mail"),
        ("<ol reversed><li>Post</li><li>Mail</li></ol>", "2. Post\n1) Mail"),
        ('<p>Pay <b class="line-through">45</b>120<a href="#n" epub:type="noteref">1</a></p>', "Pay 120¹"),
        (
            "<ul><li><label><input type=checkbox checked>Paid</label><li><input type=checkbox>Sent</ul>",
            "- ☒ Paid\n- ☐ Sent",
        ),
        ('<ul class="inline-task-list"><li class="checked"><b>Paid</b><li>Sent</ul>', "- ☒ Paid\n- ☐ Sent"),
        (
            "<form><label>Name</label><input value=Ada><select><option>Free<option selected>Pro</select>"
            "<input type=password value=x></form>",
            "Name Ada Pro",
        ),
        (
            "<p>Is <math><msup><mi>e</mi><mi>n</mi></msup><mi>x</mi><mtext>if</mtext><mi>y</mi></math></p>",
            "Is e^n x if y",
        ),
        ('<p>Is <script type="math/tex">E=mc^2</script> <ruby>漢<rt>かん</rt></ruby></p>', "Is E=mc^2 漢"),
    ],
)
def test_a_page_says_what_its_look_does(source, expected):
    assert read(source, ".html").text == f"{expected}\n"


def test_asciidoc_keeps_its_numbers_past_a_lettered_list_and_a_footnote_apart_from_its_word():
    source = ". Fees of 120footnote:[[.line-through]#gross# net]\n[loweralpha]\n.. by post\n. End\n"
    assert markup.plain(read(source, ".adoc").text).split()[:5] == ["Fees", "of", "120", "(", "net)"]
    assert read(source, ".adoc").text.endswith("\n2. End\n")


def test_rst_keeps_its_superscripts():
    assert read("Up to 10\\ :sup:`6` rows.\n", ".rst").text == "Up to 10⁶ rows.\n"


def test_the_words_of_markdown_are_those_that_stand():
    assert markup.inline("~~45~~ <del>50</del>60 per 10<sup>6</sup> `<s>x</s>`") == "60 per 10⁶ <s>x</s>"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Keep {% if old %}30{% else %}60{% endif %} days", "Keep 30 / 60 days"),
        ("Keep {% case a %}{% when 1 %}30{% when 2 %}60{% endcase %} days", "Keep 30 / 60 days"),
        ("Pay {% comment %}45{% endcomment %}60", "Pay 60"),
        ('Pay <span style="text-decoration: line-through">45</span><del><b>50</b></del>60', "Pay 60"),
        ('Pay 250<sup><a href="#n">1</a></sup>', "Pay 250¹"),
        ("<del>\n\nPay 45\n\n</del>\n\nPay 60", "Pay 60"),
    ],
)
def test_markdown_neither_joins_nor_revives_words(source, expected):
    assert markup.plain(source) == markup.plain(markup.clean(source)) == expected


def test_a_list_whose_numbers_jump_stays_two_lists_on_a_page():
    assert markup.clean("1. Fees\n3) End") == "1. Fees\n\n3) End"


@pytest.mark.parametrize(
    "written",
    ["Sept 27, 2024", "Sept. 27th, 2024", "27 September 2024", "27.09.2024", "9/27/2024", "2024/9/27", "2024年9月27日"],
)
def test_a_date_is_read_as_people_write_it(written):
    assert read(f"---\ndate: {written}\n---\n\nText.\n", ".md").modified_at == "2024-09-27T00:00:00Z"


@pytest.mark.parametrize("written", ["Sep 27, 2024", "Sept 27, 2024", "27 Sept 2024", "2024-09-27"])
def test_a_confluence_page_has_the_date_of_its_last_change(written):
    page = f"""<title>Ops : Rota</title><ol id="breadcrumbs"><li><a href="index.html">Ops</a></li></ol>
    <div class="page-metadata">Created by Ann, last modified on {written}</div><div id="main-content">Text.</div>"""
    (member,) = confluence.members({"OPS/Rota_1.html": page.encode()})
    assert read(member.data, ".html").modified_at == "2024-09-27T00:00:00Z"


@pytest.mark.parametrize("written", ["01/02/2024", "May 2024", "soon"])
def test_a_date_that_names_no_one_day_is_reported_and_not_guessed(written):
    document = read(f"---\ndate: {written}\n---\n\nText.\n", ".md")
    assert document.modified_at is None
    assert "YYYY-MM-DD" in document.notices[0]


def test_a_stray_byte_does_not_turn_utf8_into_a_code_page():
    text = "The café by the station opens at seven, and the chef’s menu changes every Monday.\n"
    with pytest.raises(Unreadable, match="stray byte"):
        read(text.encode().replace("’".encode(), b"\x92"), ".md")
    assert read(text.encode("cp1252"), ".md").text == text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Verträge werden vom Einkauf geprüft und freigegeben."),
        ("sv", "Nycklar hämtas i receptionen och ska lämnas tillbaka varje dag."),
        ("pl", "Klucze są wydawane w recepcji przez ochronę."),
        ("ru", "Сервис Redis хранит сессии пользователей."),
        ("uk", "Ключі видають на рецепції, якщо є перепустка."),
        ("he", "הגיבוי מתבצע בכל לילה."),
        ("ar", "يتم النسخ الاحتياطي في كل ليلة."),
        ("el", "Τα κλειδιά δίνονται στην υποδοχή."),
        ("en", "Plot z against w"),
        ("en", "Deploy Los Angeles"),
    ],
)
def test_a_document_has_the_language_of_its_prose(language, text):
    assert read(text, ".md").language == language


def test_rst_drops_what_a_role_strikes():
    assert read(".. role:: strike\n\nIt is :strike:`45`\\ 60 euros.\n", ".rst").text == "It is 60 euros.\n"


def test_a_parameter_whose_underscore_is_escaped_is_the_same_parameter(build_wiki):
    page = "# relay\n\n## Options\n\n| Name | Default |\n|---|---|\n| {} | {} |\n".format
    project = build_wiki({"a/relay.md": page(r"client\_cn", 3), "b/relay.md": page("client_cn", 5)})
    assert project.column("SELECT parameter FROM conflicting_defaults") == ["client_cn", "client_cn"]


@pytest.mark.parametrize(
    ("sheet", "body", "expected"),
    [
        ("#doc p > .old{text-decoration:line-through}", '<span class="old">45</span>60', "60"),
        (
            "@media screen{span.a.b{text-decoration:line-through}}",
            '<span class="b a">45</span><span class="a">60</span>',
            "60",
        ),
        ("#other .old, .old:hover{text-decoration:line-through}", '<span class="old">45</span>', "45"),
        ("/* prices */ .old{text-decoration:line-through}", '<span class="old">45</span>60', "60"),
        ("<!-- .old{/* was */text-decoration:line-through} -->", '<span class="old">45</span>60', "60"),
        (".old{/* text-decoration:line-through; */color:red}", '<span class="old">45</span>', "45"),
        ("@media print{.a{color:red} .old{text-decoration:line-through}}", '<span class="old">45</span>', "45"),
        (".p.now{text-decoration:none} .p{text-decoration:line-through}", '<b class="p now">45</b>', "45"),
        (".p{text-decoration:line-through} .now{text-decoration-line:none}", '<b class="p now">45</b>', "45"),
        (".now{text-decoration:none} .p{text-decoration:line-through}", '<b class="p now">45</b>60', "60"),
        ("b{text-decoration:line-through}", '<b style="text-decoration:none">45</b>', "45"),
        ("b{text-decoration:line-through !important}", '<b style="text-decoration:none">45</b>60', "60"),
        ("b{text-decoration:line-through} b{vertical-align:super}", "<b>45</b>60", "60"),
        (".incomplete, .isDone{text-decoration:line-through}", "<b class=incomplete>4</b><b class=isDone>5</b>", "5"),
        (".tab{display:none}", '<span class="tab">45</span>', "45"),
        ("", '10<span style="position:relative;top:-4.0pt">6</span>', "10⁶"),
        ("", '5 <span style="font-family:Symbol">m</span>s', "5 μs"),
    ],
)
def test_a_page_is_read_as_its_style_sheet_shows_it(sheet, body, expected):
    page = f'<html><head><style>{sheet}</style></head><body id="doc"><p>It is {body}.</p></body></html>'
    assert read(page, ".html").text == f"It is {expected}.\n"
