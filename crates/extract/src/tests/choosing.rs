use super::with_document;
use crate::{Format, Metadata};

const MENU: &str = "<header><a href=/>JUNK home</a></header><div class=menu><a href=/a>JUNK about</a></div>";
const FOOT: &str = "<div class=sidebar><a href=/b>JUNK other</a></div><footer>JUNK rights reserved</footer>";

fn paragraph(number: usize) -> String {
    format!(
        "Paragraph {number} tells, at some length and with a few commas, how the harbour wall was mended, \
         who paid for the work, and why it took all winter."
    )
}

fn paragraphs(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("<p>{}</p>", paragraph(number))).collect::<Vec<_>>().concat()
}

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn main_text(body: &str, path: &str, kind: &str) -> String {
    let metadata = Metadata { kind: kind.into(), title: "Harbour reopens".into(), ..Metadata::default() };
    let (html, url) = (format!("{MENU}{body}{FOOT}"), format!("https://site.test{path}"));
    with_document(&html, &url, |document| document.main(&metadata, Format::Text).0)
}

fn article_with(inside: &str) -> String {
    let body = format!("<div><h1>Harbour reopens</h1>{}{inside}{}</div>", paragraphs(0..4), paragraphs(4..8));
    main_text(&body, "/", "article")
}

#[test]
fn an_article_loses_its_boilerplate() {
    let intruders = [
        "",
        "<figure><img><figcaption>JUNK a boat in the harbour</figcaption></figure>",
        "<div class=photoCredit>JUNK agency</div>",
        "<p>Read also: <a href=/x>JUNK the mayor resigns over the bill</a></p>",
        "<p>Lee también: <a href=/x>JUNK el alcalde dimite por la factura</a></p>",
        "<h3>Related</h3><ul><li><a href=/x>JUNK one</a><li><a href=/y>JUNK two</a></ul>",
        "<p>Advertisement</p>",
        "<p size=11>JUNK small print that goes on for long enough to be taken for a paragraph.</p>",
        "<div left=800>JUNK a box beside the column, long enough to be taken for a paragraph.</div>",
        "<div fixed>JUNK a bar that follows the reader down the page, and asks for money.</div>",
        "<img><p><em>JUNK a boat in the harbour</em></p>",
    ];
    let expected = (0..8).map(paragraph).collect::<Vec<_>>().join("\n\n");
    for intruder in intruders {
        assert_eq!(article_with(intruder), expected, "{intruder}");
    }
}

#[test]
fn an_article_keeps_what_is_part_of_it() {
    let parts = [
        "<h2>KEPT</h2>",
        "<div class=social-embed><blockquote><p>So glad</p><a href=/x>KEPT</a></blockquote></div>",
        "<table><tr class=player><td class=date>KEPT<td>1<tr><td>b<td>2</table>",
        "<pre><span class=comment>KEPT</span></pre>",
        "<p>The wall was opened by <span class=author>KEPT</span>, who has written about it for thirty years or more.</p>",
        "<ul size=12><li>KEPT</ul>",
    ];
    for part in parts {
        assert!(article_with(part).contains("KEPT"), "{part}");
    }
}

#[test]
fn an_article_in_chunks_is_joined_and_its_comments_are_left() {
    let comment =
        |n| format!("<div class=comment><b class=author>JUNK</b>{}</div>", paragraphs(50 + n..51 + n));
    let body = format!(
        "<div><div class=text>{}</div><div class=ad>JUNK</div><div class=text>{}</div></div><div id=comments>{}</div>",
        paragraphs(0..1),
        paragraphs(1..16),
        repeat(3, comment)
    );
    for kind in ["article", ""] {
        let text = main_text(&body, "/", kind);
        assert!(
            text.starts_with(&paragraph(0)) && text.ends_with(&paragraph(15)) && !text.contains("JUNK"),
            "{text}"
        );
    }
}

#[test]
fn other_pages_come_back_whole() {
    let post = |class: &'static str| {
        move |n: usize| {
            let text = if n == 1 { paragraphs(0..6) } else { "<p>Same here.</p>".into() };
            format!("<div class={class}><a class=author href=/u>KEPT{n}</a>{text}</div>")
        }
    };
    let card = |n| {
        format!("<article><header><h2><a href=/p>KEPT{n}</a></h2></header>{}</article>", paragraphs(n..n + 1))
    };
    let section =
        |n| format!("<section id=footer-{n}><h2>KEPT{n}</h2>{}</section>", paragraphs(0..(n % 2) * 20));
    let pages = [
        (repeat(5, post("post")), "/", ""),
        (repeat(5, post("comment")), "/", ""),
        (repeat(5, post("post")), "/forum/12", "article"),
        (repeat(5, card), "/", ""),
        (repeat(5, card), "/", "article"),
        (repeat(5, section), "/", ""),
        (format!("<ul>{}</ul>", repeat(5, |n| format!("<li><a href=/p>KEPT{n} is a page</a>"))), "/", ""),
    ];
    for (body, path, kind) in pages {
        for wrapper in ["main", "div"] {
            let text = main_text(&format!("<{wrapper}><h1>Title</h1>{body}</{wrapper}>"), path, kind);
            let whole = (0..5).all(|n| text.contains(&format!("KEPT{n}")));
            assert!(whole && text.starts_with("Title") && !text.contains("JUNK"), "{body}\n{text}");
        }
    }
}
