//! Accessible names, with a guess from class and file names for a control that has none.

use followspot_text::{unicode, words};

use super::{CLICKABLE, NodeId, Snapshot};
use crate::facts::{Element, ElementFlags};
use crate::visibility::Hidden;

/// A control with more text than this is not named by it.
pub(crate) const MAX_NAME_BYTES: u32 = 200;
const MAX_HINT_WORDS: usize = 4;

/// Words of class names and file names that say nothing about what a control does.
const NOISE: &str = "icon icons ico btn button fa fas far fab solid regular svg img image images png mui root css \
    ui material outlined glyphicon bi mdi lucide feather inline block flex grid items center justify text rounded \
    hover focus cursor pointer relative absolute size small medium large primary secondary default base wrapper \
    container inner outer font color state corner all widget link item js is has the html index none auto full \
    stroke fill only space input div span";
const SHORT_WORDS: [&str; 5] = ["up", "ok", "no", "go", "x"];
const SHAPES: [&str; 6] = ["circle", "ellipse", "rect", "polygon", "path", "line"];

/// A control's name, and what stands in for it or beside it.
#[derive(Debug, Default)]
pub struct Name {
    pub text: String,
    /// The control's own text, where that is not its name.
    pub own_text: String,
    /// A guess from class and file names, for a control with no name.
    pub hint: String,
    /// The label elements whose text the name repeats.
    pub(crate) labels: Vec<usize>,
}

/// Icon fonts use Unicode's private use area.
fn is_icon_font(c: char) -> bool {
    ('\u{E000}'..='\u{F8FF}').contains(&c)
}

/// The description of a picture.
pub(crate) fn alt(snapshot: &Snapshot, index: usize, element: &Element) -> String {
    let pictured = matches!(&*element.tag, "img" | "svg") || element.attr("role") == Some("img");
    let alt = element.attr("aria-label").or_else(|| element.attr("alt"));
    let shown = pictured && snapshot.is_readable(index);
    alt.filter(|_| shown).map(|alt| snapshot.clean_hidden(alt)).unwrap_or_default()
}

fn label(snapshot: &Snapshot, index: usize, element: &Element, name: &mut Name) -> String {
    let mut parts = Vec::new();
    let own = snapshot.page.subtree(index);
    for (id, whole) in element.labels() {
        let id = NodeId { document: snapshot.page.document_of(index).id, id: *id };
        let Some(label) = snapshot.index_of(id).filter(|&at| snapshot.stats[at].bytes > 0) else {
            parts.push(snapshot.clean_hidden(whole));
            continue;
        };
        let readable = |at: usize| snapshot.is_readable(at) && (label == index || !own.contains(&at));
        parts.push(snapshot.clean(&snapshot.raw_text(snapshot.page.subtree(label), readable)));
        let holds_only_this =
            snapshot.stats[label].controls == u32::from(snapshot.page.subtree(label).contains(&index));
        if snapshot.page.tag(label) == "label"
            && holds_only_this
            && snapshot.stats[label].bytes <= MAX_NAME_BYTES
        {
            name.labels.push(label);
        }
    }
    unicode::shorten(parts.join(" ").trim(), MAX_NAME_BYTES as usize).into_owned()
}

/// The name of a control that shows no text: its pictures', or text meant for screen readers.
fn inner_name(snapshot: &Snapshot, index: usize, element: &Element) -> String {
    let subtree = snapshot.page.subtree(index);
    let mut alts = subtree.clone().filter_map(|at| Some(alt(snapshot, at, snapshot.page.element(at)?)));
    if let Some(alt) = alts.find(|alt| !alt.is_empty()) {
        return alt;
    }
    // Screen reader text is clipped or moved off screen. Text that is hidden in these ways is not a name.
    let mut not_a_name = Hidden::LOW_CONTRAST | Hidden::TRANSPARENT | Hidden::UNRENDERED | Hidden::INVISIBLE;
    // Nor is tiny text, unless the element has a role that a screen reader would announce.
    not_a_name.set(Hidden::TINY, snapshot.role(index) == Some(CLICKABLE));
    let for_readers =
        |at: usize| !snapshot.page.nodes[at].hidden.intersects(not_a_name) && !snapshot.private[at];
    let drawn = element.rect.is_some_and(|rect| rect.height() >= 8.0);
    let text = if drawn { snapshot.raw_text(subtree, for_readers) } else { String::new() };
    if text.trim().len() <= 80 { snapshot.clean_hidden(&text) } else { String::new() }
}

fn hint(snapshot: &Snapshot, index: usize, element: &Element) -> String {
    let mut picked: Vec<String> = Vec::new();
    let known = [snapshot.role(index), element.field.as_ref().map(|field| &*field.kind)];
    for source in element.name_sources.iter().flat_map(|sources| sources.hints.iter().flatten()) {
        let source = snapshot.clean_hidden(source);
        // A glyph that a pseudo-element draws, such as × or ☰.
        let is_glyph =
            source.chars().count() <= 2 && !source.chars().any(|c| c.is_alphanumeric() || is_icon_font(c));
        let tokens = source.split(' ').filter(|token| !token.contains(':') && !token.starts_with("css-"));
        let informative = tokens.flat_map(words::of_identifier).filter(|word| {
            let generated = word.len() > 20 || word.chars().filter(char::is_ascii_digit).count() > 1;
            (word.len() > 2 || SHORT_WORDS.contains(&word.as_str()))
                && !generated
                && !known.contains(&Some(word))
                && words::find_in(NOISE, word).is_none()
        });
        for word in informative.chain((is_glyph && !source.is_empty()).then(|| source.clone())) {
            if picked.len() < MAX_HINT_WORDS && !picked.contains(&word) {
                picked.push(word);
            }
        }
    }
    // A swatch has nothing but its colour.
    let is_swatch = picked.len() < 2 && element.field.is_none() && &*element.tag != "button";
    if let Some(color) = element.background().filter(|_| is_swatch) {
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
        let (role, bytes) = (snapshot.role(index), snapshot.stats[index].bytes);
        let holds_value = element.is(ElementFlags::EDITABLE) || role == Some("listbox");
        let own = match &element.field {
            None if bytes <= MAX_NAME_BYTES && !holds_value => snapshot.text_of(index),
            Some(field) if role == Some("button") => match &*field.value {
                "" => field.kind.to_string(),
                value if snapshot.is_value_legible(index, field) => snapshot.clean(value),
                value => snapshot.clean_hidden(value),
            },
            _ => String::new(),
        };
        let attr =
            |key: &str| element.attr(key).map(|value| snapshot.clean_hidden(value)).unwrap_or_default();
        // `aria-labelledby` outranks `aria-label`, which outranks a `<label>`.
        let labelled_by = element.attr("aria-labelledby").is_some();
        let sources: [&dyn Fn(&mut Self) -> String; 7] = [
            &|name| if labelled_by { label(snapshot, index, element, name) } else { String::new() },
            &|_| attr("aria-label"),
            &|name| label(snapshot, index, element, name),
            &|_| if element.attr("alt").is_some() { attr("alt") } else { own.clone() },
            &|_| if bytes == 0 { inner_name(snapshot, index, element) } else { String::new() },
            &|_| attr("title"),
            &|_| attr("placeholder"),
        ];
        name.text =
            sources.iter().map(|source| source(&mut name)).find(|text| !text.is_empty()).unwrap_or_default();
        if !name.text.to_lowercase().contains(&own.to_lowercase()) {
            name.own_text = own;
        }
        // An icon font's glyph means nothing to a model.
        if name.text.chars().all(is_icon_font) && bytes <= 4 {
            name.text.clear();
            name.hint = hint(snapshot, index, element);
        }
        name
    }
}
