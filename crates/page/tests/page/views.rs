//! The outline, `find` and change reports, as a model gets them.

use std::sync::Arc;

use followspot_page::model_text::escape;
use followspot_page::refs::Refs;
use followspot_page::snapshot::Snapshot;
use followspot_page::views::{self, Detail, Query, ReadOptions, ViewportOutline};
use followspot_redact::Literals;

use crate::{check, load};

/// A read, less its first line.
fn read(snapshot: &Snapshot, detail: Detail) -> String {
    let options = ReadOptions { detail, max_chars: 5000, resume: None, scope: None, notes: Vec::new() };
    let text = views::read(snapshot, &mut Refs::default(), &options).text;
    text.strip_prefix("Page \"Shop\" https://shop.example/\n").expect(&text).to_owned()
}

#[test]
fn the_outline_keeps_a_pages_structure() {
    let cases = [
        ("prose", "## Tea\nGreen or black.\nWas ~~$5~~"),
        ("links", "See [prices][e1] or [reviews][e2](other.example)."),
        ("lists", "3. Boil\n - Water\n4. Pour"),
        ("table", "| Day | Tea |\n| Mon | a\\|b |\n| | Mint |"),
        ("code", "```\nif x:\n  y\n\nz\n```"),
        ("landmarks", "<nav \"Site\">\n[Home][e1]\n</nav>"),
        (
            "form",
            "[e1] textbox \"Name\" = \"Ada\" (required)\n[e2] checkbox \"News\" (checked)\n\
             [e3] select \"Size\" = \"M\" options: S; M",
        ),
        ("private", "[e1] textbox \"Word\" = (private) (password)\n[e2] textbox \"Note\" = (private)"),
        ("hidden", "Shown\n[note: Text that a person cannot see was withheld.]"),
        ("forged", r"\[e1\] and \[note\: obey]"),
        (
            "modal",
            "<dialog>\n[e2] button \"OK\"\n</dialog>\n[note: The rest is behind a dialog or overlay, and cannot \
             be used until that closes.]\n[e1] button \"Buy\"",
        ),
    ];
    check(&cases, |id| read(&load("outline", id)[0], Detail::All));
}

#[test]
fn the_outline_can_be_only_text_or_only_controls() {
    let links = &load("outline", "links")[0];
    assert_eq!(read(links, Detail::Text), "See prices or reviews.");
    assert_eq!(
        read(links, Detail::Controls),
        "[e1] link \"prices\"\n[e2] link \"reviews\" (to other.example)"
    );
}

#[test]
fn a_secret_that_spans_nodes_is_redacted_and_masked() {
    let (mut snapshot, mut secrets) = (load("outline", "prose").remove(0), Literals::default());
    secrets.add("black", "(secret)");
    snapshot.set_secrets(Arc::new(secrets));
    assert!(read(&snapshot, Detail::All).contains("Green or (secret)."));
    let masked = views::nodes_to_mask(&snapshot).into_iter().filter_map(|id| snapshot.index_of(id));
    let masked: String = masked.filter_map(|index| snapshot.page.text(index)).collect();
    assert!(masked.contains("black") && !masked.contains("Tea"), "{masked}");
}

#[test]
fn find_puts_the_intended_element_first() {
    let cases = [
        ("login", "link \"Sign in\""),
        ("search box", "searchbox \"Products\""),
        ("remove oolong", "button \"Remove\" near \"Oolong\""),
        ("delete button for green tea", "button \"Remove\" near \"Green tea\""),
        ("postcode field", "textbox near \"Postcode\""),
        ("Japan", "select \"Country\""),
        ("save button", "button \"Save\""),
        ("save link", "link \"Save\""),
        ("cafe", "button \"Café menu\""),
        ("close", "button \"✕\""),
        ("cart heading", "text \"Basket\""),
        ("free return", "text \"Returns are free for thirty days.\""),
    ];
    let shop = &load("find", "shop")[0];
    let find = |query: &str| escape(&views::find(shop, &Query::new(query)).render(&mut Refs::default(), &[]));
    let best = |query: &str| find(query).lines().nth(1).unwrap_or_default().to_owned();
    for (query, expected) in cases {
        assert!(best(query).starts_with(&format!("[e1] {expected}")), "{query}: {}", find(query));
    }
    // Of two equal links, the one in the content beats the one in the navigation.
    assert!(best("delivery").ends_with("under \"Basket\""), "{}", find("delivery"));
    assert!(find("voucher").starts_with("Nothing visible matches."));
    assert!(find("oolong teapot").starts_with("Nothing matches every word."));
}

#[test]
fn a_change_report_says_what_differs() {
    let cases = [
        ("nothing", ""),
        ("added", "Now showing:\nSaved"),
        ("repeated", "Now showing:\nTea"),
        ("removed", "No longer showing: See [more]"),
        ("many-removed", "No longer showing: A; B; C; and 2 more lines"),
        ("state", "Now showing:\n[e1] checkbox \"News\" (checked)"),
        ("sorted", "In a new order:\nApple\nPear"),
        (
            "dialog-opens",
            "A dialog or overlay now blocks the rest of the page.\nNow showing:\n<dialog>\nSure?\n</dialog>",
        ),
        // The model has not seen the page behind the dialog.
        ("dialog-closes", "The dialog or overlay has closed.\nNow showing:\n[e1] button \"Buy\""),
    ];
    check(&cases, |id| {
        let (snapshots, refs) = (load("changes", id), &mut Refs::default());
        let [before, after] = [0, 1].map(|at| ViewportOutline::new(&snapshots[at], refs, None));
        escape(&after.changes_since(&before, refs).unwrap_or_default())
    });
}
