//! What a control is called.

use followspot_text::{injection, unicode, words};

use crate::facts::{Element, Marks};
use crate::model::{Kind, Target};
use crate::reading::Reading;
use crate::roles::CLICKABLE;
use crate::sight::Hidden;

/// A name that nobody sees is cut here: a real one is short.
const MAX_UNSEEN_CHARS: usize = 150;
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

impl Reading {
    /// A name that only assistive technology gets, unless it reads as an order to an AI.
    pub(crate) fn unseen(&self, text: &str) -> String {
        let text = self.clean(text);
        if injection::find(&text).is_some() {
            self.withhold(true);
            return String::new();
        }
        unicode::shorten(&text, MAX_UNSEEN_CHARS).into_owned()
    }

    /// The description of a picture.
    pub(crate) fn alt(&self, index: usize, element: &Element) -> String {
        let pictured = matches!(&*element.tag, "img" | "svg") || element.attr("role") == Some("img");
        let alt = element.attr("aria-label").or_else(|| element.attr("alt"));
        let shown = pictured && self.page.nodes[index].hidden.is_visible() && !self.private[index];
        alt.filter(|_| shown).map(|alt| self.unseen(alt)).unwrap_or_default()
    }

    fn label(&self, index: usize, element: &Element, name: &mut Name) -> String {
        let mut parts = Vec::new();
        let own = self.page.subtree(index);
        for (id, whole) in element.naming.iter().flat_map(|naming| naming.labels.iter().flatten()) {
            let target = Target { document: self.page.document_of(index).id, id: *id };
            let Some(label) = self.index_of(target).filter(|&at| self.tallies[at].chars > 0) else {
                parts.push(self.unseen(whole));
                continue;
            };
            let readable = |at: usize| {
                self.page.nodes[at].hidden.is_visible()
                    && !self.private[at]
                    && (label == index || !own.contains(&at))
            };
            parts.push(self.clean(&self.raw_text(self.page.subtree(label), readable)));
            let holds_only_this =
                self.tallies[label].controls == u32::from(self.page.subtree(label).contains(&index));
            let is_label = self.page.element(label).is_some_and(|label| &*label.tag == "label");
            if is_label && holds_only_this && self.tallies[label].chars <= MAX_OWN_CHARS {
                name.labels.push(label);
            }
        }
        unicode::shorten(parts.join(" ").trim(), MAX_OWN_CHARS as usize).into_owned()
    }

    /// The name of a control that shows no text: its pictures', or text meant for screen readers.
    fn inner_name(&self, index: usize) -> String {
        let subtree = self.page.subtree(index);
        let mut alts = subtree.clone().filter_map(|at| Some(self.alt(at, self.page.element(at)?)));
        if let Some(alt) = alts.find(|alt| !alt.is_empty()) {
            return alt;
        }
        // Colour and opacity hide text from a person without being how names are given.
        let not_a_name = Hidden::BLENDS.or(Hidden::TRANSPARENT).or(Hidden::UNRENDERED).or(Hidden::INVISIBLE);
        // Nor is a size of nothing, where no role says that a screen reader would announce it.
        let not_a_name =
            if self.role(index) == Some(CLICKABLE) { not_a_name.or(Hidden::TINY) } else { not_a_name };
        let for_readers = |at: usize| !self.page.nodes[at].hidden.has(not_a_name) && !self.private[at];
        let drawn = self
            .page
            .element(index)
            .and_then(|element| element.rect)
            .is_some_and(|rect| rect.height() >= 8.0);
        let text = if drawn { self.raw_text(subtree, for_readers) } else { String::new() };
        if text.trim().len() <= 80 { self.unseen(&text) } else { String::new() }
    }

    fn hint(&self, index: usize, element: &Element) -> String {
        let mut picked: Vec<String> = Vec::new();
        let said = [self.role(index), element.field.as_ref().map(|field| &*field.kind)];
        for clue in element.naming.iter().flat_map(|naming| naming.hints.iter().flatten()) {
            let clue = self.unseen(clue);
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
        let color = element.paint.as_ref().and_then(|paint| paint.background.as_deref());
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

    pub fn name(&self, index: usize) -> Name {
        let mut name = Name::default();
        let Some(element) = self.page.element(index) else {
            name.text = self.text(index..index + 1);
            return name;
        };
        let holds_value = element.is(Marks::EDITABLE) || self.role(index) == Some("listbox");
        let own = match &element.field {
            Some(field) if self.role(index) == Some("button") && field.value.is_empty() => {
                field.kind.to_string()
            }
            Some(field) if self.role(index) == Some("button") && self.value_shows(index, field) => {
                self.clean(&field.value)
            }
            Some(field) if self.role(index) == Some("button") => self.unseen(&field.value),
            None if self.tallies[index].chars <= MAX_OWN_CHARS && !holds_value => {
                self.text(self.page.subtree(index))
            }
            _ => String::new(),
        };
        let attr = |key: &str| element.attr(key).map(|value| self.unseen(value)).unwrap_or_default();
        let sources: [&dyn Fn(&mut Name) -> String; 7] = [
            &|name| {
                if element.attr("aria-labelledby").is_some() {
                    self.label(index, element, name)
                } else {
                    String::new()
                }
            },
            &|_| attr("aria-label"),
            &|name| self.label(index, element, name),
            &|_| if element.attr("alt").is_some() { attr("alt") } else { own.clone() },
            &|_| if self.tallies[index].chars == 0 { self.inner_name(index) } else { String::new() },
            &|_| attr("title"),
            &|_| attr("placeholder"),
        ];
        name.text =
            sources.iter().map(|source| source(&mut name)).find(|text| !text.is_empty()).unwrap_or_default();
        if !name.text.to_lowercase().contains(&own.to_lowercase()) {
            name.shows = own;
        }
        // A lone glyph of an icon font reads as nothing.
        if name.text.chars().all(|c| ('\u{E000}'..='\u{F8FF}').contains(&c)) && self.tallies[index].chars <= 4
        {
            name.text.clear();
            name.hint = self.hint(index, element);
        }
        name
    }

    /// A few words that tell a person which element this is.
    pub fn mention(&self, index: usize) -> String {
        let name = self.name(index);
        let is_field = self.page.element(index).is_some_and(|element| element.is(Marks::EDITABLE));
        let text =
            if name.text.is_empty() && !is_field { self.text(self.page.subtree(index)) } else { name.text };
        let what = match &self.page.nodes[index].kind {
            Kind::Element(element) => {
                self.role(index).map_or_else(|| unicode::one_line(&element.tag), str::to_owned)
            }
            _ => "text".to_owned(),
        };
        let what = unicode::shorten(&what, 30);
        if text.is_empty() && !name.hint.is_empty() {
            format!("{what} (hint: {})", name.hint)
        } else if text.is_empty() {
            what.into_owned()
        } else {
            format!("{what} \"{}\"", unicode::shorten(&text, 60))
        }
    }
}
