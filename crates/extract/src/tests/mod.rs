//! Pages are written as HTML, and given a rendering by a few rules that stand in for a browser.

mod choosing;
mod writing;

use url::Url;

use crate::tree::{Node, Tree};
use crate::{Document, Format, Metadata, cut};

const INLINE: [&str; 11] = ["a", "b", "br", "button", "code", "em", "i", "img", "span", "strong", "time"];

/// Hands `read` the document of `html`. The attributes `size`, `left`, `fixed` and `selected` are
/// its styles.
fn with_document<T>(html: &str, url: &str, read: impl Fn(&Document) -> T) -> T {
    let parsed = dom_query::Document::from(html);
    let body = parsed.body().unwrap();
    let all: Vec<_> = std::iter::once(body).chain(body.descendants_it()).collect();
    let owned = all.iter().map(|node| {
        let tag = node.node_name().unwrap_or_default();
        (tag, if node.is_text() { node.text().to_string() } else { String::new() }, node.attrs())
    });
    let owned: Vec<_> = owned.collect();

    let mut nodes: Vec<Node> = Vec::new();
    for (node, (tag, text, attributes)) in all.iter().zip(&owned) {
        let parent = all.iter().position(|other| node.parent().unwrap().id == other.id).unwrap_or(0);
        let attributes = attributes.iter().map(|pair| (&*pair.name.local, &*pair.value)).collect();
        let mut own = Node { parent, tag, text: text.into(), attributes, ..Node::default() };
        let number = |name| own.attribute(name).map(|value: &str| value.parse::<f32>().unwrap());
        let (size, left, outer) = (number("size"), number("left"), nodes.get(parent));
        own.font_size = size.or(outer.map(|outer| outer.font_size)).unwrap_or(16.0);
        own.span =
            left.map(|left| (left, left + 200.0)).or(outer.map(|outer| outer.span)).unwrap_or((0.0, 700.0));
        own.italic = own.tag == "em" || outer.is_some_and(|outer| outer.italic);
        own.block = !own.tag.is_empty() && !INLINE.contains(&own.tag);
        (own.fixed, own.selected) = (own.attribute("fixed").is_some(), own.attribute("selected").is_some());
        nodes.push(own);
    }
    let url = Url::parse(url).unwrap();
    read(&Document { tree: Tree::new(nodes, url.as_str()), url: &url })
}

fn everything(html: &str, format: Format) -> String {
    with_document(html, "https://site.test/", |document| document.all_text(format))
}

#[test]
fn a_cut_is_counted_in_utf16_and_splits_no_character() {
    let cases = [
        ("short", 5, "short", false),
        ("abcdef", 3, "abc", true),
        ("a😀b", 2, "a", true),
        ("a😀b", 3, "a😀", true),
        ("one two three four five six seven", 30, "one two three four five six", true),
    ];
    for (text, limit, expected, was_cut) in cases {
        let mut text = text.to_owned();
        assert_eq!((cut(&mut text, limit), text.as_str()), (was_cut, expected));
    }
}

#[test]
fn the_summary_is_the_description_or_else_the_lead() {
    let lead = "The harbour reopened on Monday after three weeks of repairs to its outer wall.";
    let html = format!("<h1>Harbour</h1><p>By A.</p><p>{lead}</p><p>More followed.</p>");
    let summary = |description: &str| {
        let metadata = Metadata { description: description.into(), ..Metadata::default() };
        with_document(&html, "https://site.test/", |document| document.main(&metadata, Format::Text).1)
    };
    assert_eq!(summary(" What  happened "), "What happened");
    assert_eq!(summary(""), lead);
    assert!(summary(&"word ".repeat(200)).chars().count() <= 400);
}

#[test]
fn a_shell_is_thin_whatever_its_menus_hold() {
    let menu = "<nav>Words of the menu, which are many.</nav>".repeat(20);
    let signs = |body: &str| {
        with_document(&format!("{menu}{body}"), "https://site.test/", |page| {
            (page.load_state().thin, page.load_state().placeholder)
        })
    };
    assert_eq!(signs("<p>Loading…</p>"), (true, true));
    let story = "<p>Loading a lorry takes two people most of a morning, the firm says.</p>".repeat(8);
    assert_eq!(signs(&story), (false, false));
}
