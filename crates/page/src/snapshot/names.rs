//! What a control is called.

use followspot_text::{unicode, words};

use super::{CLICKABLE, NodeId, Snapshot};
use crate::facts::{Element, ElementFlags};
use crate::visibility::Hidden;

/// A control with more text than this is not named by it.
pub(crate) const MAX_OWN_CHARS: u32 = 200;
const MAX_HINT_WORDS: usize = 4;

/// Words of class names and file names that say nothing about what a control does.
const NOISE: &str = "icon icons ico btn button fa fas far fab solid regular svg img image images png mui root css \
    ui material outlined glyphicon bi mdi lucide feather inline block flex grid items center justify text rounded \
    hover focus cursor pointer relative absolute size small medium large primary secondary default base wrapper \
    container inner outer font color state corner all widget link item js is has the html index none auto full \
    stroke fill only space input div span";
const SHORT_WORDS: [&str; 5] = ["up", "ok", "no", "go", "x"];
const SHAPES: [&str; 6] = ["circle", "ellipse", "rect", "polygon", "path", "line"];

#[derive(Debug, Default)]
pub struct Name {
    pub text: String,
    /// The control's own text, where that is not its name.
    pub shows: String,
    /// A guess from class and file names, for a control with no name.
    pub hint: String,
    /// The label elements whose text the name repeats.
    pub(crate) labels: Vec<usize>,
}

/// The description of a picture.
pub(crate) fn alt(snapshot: &Snapshot, index: usize, element: &Element) -> String {
    let pictured = matches!(&*element.tag, "img" | "svg") || element.attr("role") == Some("img");
    let alt = element.attr("aria-label").or_else(|| element.attr("alt"));
    let shown = pictured && snapshot.page.nodes[index].hidden.is_visible() && !snapshot.private[index];
    alt.filter(|_| shown).map(|alt| snapshot.unseen(alt)).unwrap_or_default()
}

fn label(snapshot: &Snapshot, index: usize, element: &Element, name: &mut Name) -> String {
    let mut parts = Vec::new();
    let own = snapshot.page.subtree(index);
    for (id, whole) in
        element.name_sources.iter().flat_map(|name_sources| name_sources.labels.iter().flatten())
    {
        let target = NodeId { document: snapshot.page.document_of(index).id, id: *id };
        let Some(label) = snapshot.index_of(target).filter(|&at| snapshot.tallies[at].chars > 0) else {
            parts.push(snapshot.unseen(whole));
            continue;
        };
        let readable = |at: usize| {
            snapshot.page.nodes[at].hidden.is_visible()
                && !snapshot.private[at]
                && (label == index || !own.contains(&at))
        };
        parts.push(snapshot.clean(&snapshot.raw_text(snapshot.page.subtree(label), readable)));
        let holds_only_this =
            snapshot.tallies[label].controls == u32::from(snapshot.page.subtree(label).contains(&index));
        let is_label = snapshot.page.element(label).is_some_and(|label| &*label.tag == "label");
        if is_label && holds_only_this && snapshot.tallies[label].chars <= MAX_OWN_CHARS {
            name.labels.push(label);
        }
    }
    unicode::shorten(parts.join(" ").trim(), MAX_OWN_CHARS as usize).into_owned()
}

/// The name of a control that shows no text: its pictures', or text meant for screen readers.
fn inner_name(snapshot: &Snapshot, index: usize) -> String {
    let subtree = snapshot.page.subtree(index);
    let mut alts = subtree.clone().filter_map(|at| Some(alt(snapshot, at, snapshot.page.element(at)?)));
    if let Some(alt) = alts.find(|alt| !alt.is_empty()) {
        return alt;
    }
    // Colour and opacity hide text from a person without being how names are given.
    let not_a_name = Hidden::LOW_CONTRAST | Hidden::TRANSPARENT | Hidden::UNRENDERED | Hidden::INVISIBLE;
    // Nor is a size of nothing, where no role says that a screen reader would announce it.
    let not_a_name =
        if snapshot.role(index) == Some(CLICKABLE) { not_a_name | Hidden::TINY } else { not_a_name };
    let for_readers =
        |at: usize| !snapshot.page.nodes[at].hidden.intersects(not_a_name) && !snapshot.private[at];
    let drawn = snapshot
        .page
        .element(index)
        .and_then(|element| element.rect)
        .is_some_and(|rect| rect.height() >= 8.0);
    let text = if drawn { snapshot.raw_text(subtree, for_readers) } else { String::new() };
    if text.trim().len() <= 80 { snapshot.unseen(&text) } else { String::new() }
}

fn hint(snapshot: &Snapshot, index: usize, element: &Element) -> String {
    let mut picked: Vec<String> = Vec::new();
    let said = [snapshot.role(index), element.field.as_ref().map(|field| &*field.kind)];
    for clue in element.name_sources.iter().flat_map(|name_sources| name_sources.hints.iter().flatten()) {
        let clue = snapshot.unseen(clue);
        // A glyph that a pseudo-element draws, such as × or ☰. Icon fonts use private code points.
        let is_glyph = clue.chars().count() <= 2
            && !clue.chars().any(|c| c.is_alphanumeric() || ('\u{E000}'..='\u{F8FF}').contains(&c));
        let tokens = clue.split(' ').filter(|token| !token.contains(':') && !token.starts_with("css-"));
        let telling = tokens.flat_map(words::of_identifier).filter(|word| {
            let generated = word.len() > 20 || word.chars().filter(char::is_ascii_digit).count() > 1;
            (word.len() > 2 || SHORT_WORDS.contains(&word.as_str()))
                && !generated
                && !said.contains(&Some(word))
                && !NOISE.split(' ').any(|noise| noise == word)
        });
        for word in telling.chain((is_glyph && !clue.is_empty()).then(|| clue.clone())) {
            if picked.len() < MAX_HINT_WORDS && !picked.contains(&word) {
                picked.push(word);
            }
        }
    }
    // A swatch has nothing but its colour.
    let color = element.box_style.as_ref().and_then(|box_style| box_style.background.as_deref());
    if let Some(color) =
        color.filter(|_| picked.len() < 2 && element.field.is_none() && &*element.tag != "button")
    {
        picked.push(unicode::one_line(color).replace(' ', ""));
    }
    if SHAPES.contains(&&*element.tag) {
        picked.insert(0, element.tag.to_string());
    }
    picked.join(" ")
}

impl Name {
    /// The name of any node. A text node is named by its text.
    pub fn new(snapshot: &Snapshot, index: usize) -> Self {
        let mut name = Self::default();
        let Some(element) = snapshot.page.element(index) else {
            name.text = snapshot.text(index..index + 1);
            return name;
        };
        let holds_value = element.is(ElementFlags::EDITABLE) || snapshot.role(index) == Some("listbox");
        let own = match &element.field {
            Some(field) if snapshot.role(index) == Some("button") && field.value.is_empty() => {
                field.kind.to_string()
            }
            Some(field) if snapshot.role(index) == Some("button") && snapshot.value_shows(index, field) => {
                snapshot.clean(&field.value)
            }
            Some(field) if snapshot.role(index) == Some("button") => snapshot.unseen(&field.value),
            None if snapshot.tallies[index].chars <= MAX_OWN_CHARS && !holds_value => {
                snapshot.text(snapshot.page.subtree(index))
            }
            _ => String::new(),
        };
        let attr = |key: &str| element.attr(key).map(|value| snapshot.unseen(value)).unwrap_or_default();
        let sources: [&dyn Fn(&mut Self) -> String; 7] = [
            &|name| {
                if element.attr("aria-labelledby").is_some() {
                    label(snapshot, index, element, name)
                } else {
                    String::new()
                }
            },
            &|_| attr("aria-label"),
            &|name| label(snapshot, index, element, name),
            &|_| if element.attr("alt").is_some() { attr("alt") } else { own.clone() },
            &|_| if snapshot.tallies[index].chars == 0 { inner_name(snapshot, index) } else { String::new() },
            &|_| attr("title"),
            &|_| attr("placeholder"),
        ];
        name.text =
            sources.iter().map(|source| source(&mut name)).find(|text| !text.is_empty()).unwrap_or_default();
        if !name.text.to_lowercase().contains(&own.to_lowercase()) {
            name.shows = own;
        }
        // A lone glyph of an icon font reads as nothing.
        if name.text.chars().all(|c| ('\u{E000}'..='\u{F8FF}').contains(&c))
            && snapshot.tallies[index].chars <= 4
        {
            name.text.clear();
            name.hint = hint(snapshot, index, element);
        }
        name
    }
}
