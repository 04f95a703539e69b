use super::{everything, with_document};
use crate::Format;

#[test]
fn markdown_keeps_the_structure() {
    let cases = [
        ("<h2>A <em>b</em><br>c</h2><p>d</p>", "## A *b* c\n\nd"),
        ("<p>a<b> b </b>c<b></b></p>", "a **b** c"),
        ("<ul><li>a<ul><li>b</li></ul></li><li><p>c</p></li></ul>d", "- a\n  - b\n- c\n\nd"),
        (
            "<ol start=9><li>a</li><li>b<pre>x\n\n y</pre></li></ol>",
            "9. a\n10. b\n\n    ```\n    x\n    \n     y\n    ```",
        ),
        ("<blockquote><p>a</p><p>b</p></blockquote>c", "> a\n>\n> b\n\nc"),
        ("<pre><code class=language-rust>let a = \"```\";</code></pre>", "````rust\nlet a = \"```\";\n````"),
        ("<p>Call <code>a_b*</code> or <code>`</code>.</p>", "Call `a_b*` or `` ` ``."),
        ("<a href='https://a.test/x(1)'><code>f</code></a>", "[`f`](https://a.test/x%281%29)"),
        ("<a href='javascript:go()'>go</a>", "go"),
        (
            "<a href='https://a.test/'><h3>a</h3><p>b</p></a>",
            "### [a](https://a.test/)\n\n[b](https://a.test/)",
        ),
        (
            "<table><caption>T</caption><tr><th>a<th>b|c<tr><td rowspan=2>1<td><p>2<p>3<tr><td>4</table>",
            "T\n\n| a | b\\|c |\n| --- | --- |\n| 1 | 2 3 |\n|  | 4 |",
        ),
        ("<table><tr><td><h2>a</h2><td>b<tr><td>c<td>d</table>", "## a\n\nb\nc\nd"),
    ];
    for (html, expected) in cases {
        assert_eq!(everything(html, Format::Markdown), expected, "{html}");
    }
}

#[test]
fn a_pages_text_cannot_become_markup() {
    let cases = [
        ("# a", "\\# a"),
        ("1. a", "1\\. a"),
        ("- a - b", "\\- a - b"),
        ("![x](https://a.test/)", "!\\[x\\](https://a.test/)"),
        ("&lt;img src=x&gt; 1 &lt; 2", "\\<img src=x> 1 < 2"),
        ("*a* _b_ snake_case 2 * 3", "\\*a\\* \\_b\\_ snake_case 2 * 3"),
        ("Look!<a href='https://a.test/'>x</a>", "Look\\![x](https://a.test/)"),
    ];
    for (html, expected) in cases {
        assert_eq!(everything(html, Format::Markdown), expected);
    }
}

#[test]
fn text_has_lines_and_no_marks() {
    let html = "<h1>A</h1><p>b <b>c</b><br>d</p><ul><li>e<li>f</ul><pre> g\n  h</pre>\
                <table><tr><td>1<td>2<tr><td>3<td>4</table>";
    assert_eq!(everything(html, Format::Text), "A\n\nb c\nd\n\ne\nf\n\n g\n  h\n\n1\t2\n3\t4");
}

#[test]
fn each_match_of_a_selector_is_written_once_on_its_own_line() {
    let html = "<p><span selected>a <b selected>b</b></span> not <span selected>c</span></p>";
    assert_eq!(with_document(html, "https://a.test/", |page| page.selection(Format::Text)), "a b\nc");
}
