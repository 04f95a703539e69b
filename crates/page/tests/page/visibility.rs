//! Whether a person can see a text, and if not, why.

use followspot_page::visibility::Hidden;

use crate::{check, load};

fn sample(id: &str) -> Hidden {
    let page = load("visibility", id).remove(0).page;
    page.nodes[page.all().find(|&at| page.text(at) == Some("Sample")).expect(id)].hidden
}

#[test]
fn text_that_a_person_can_read_is_visible() {
    let ids = "plain visible-in-hidden opacity-0.3 fading-mask small-print below-the-fold escapes-overflow \
        scrolled-out-of-pane light-grey white-on-dark white-with-shadow gradient-letters white-over-sibling";
    check(&ids.split(' ').map(|id| (id, Hidden::VISIBLE)).collect::<Vec<_>>(), sample);
}

#[test]
fn hidden_text_has_its_reason() {
    let cases = [
        ("display-none", Hidden::UNRENDERED),
        ("closed-details", Hidden::UNRENDERED),
        ("visibility-hidden", Hidden::INVISIBLE),
        ("opacity-0", Hidden::TRANSPARENT),
        ("opacity-multiplied", Hidden::TRANSPARENT),
        ("heavy-blur", Hidden::TRANSPARENT),
        ("clear-mask", Hidden::TRANSPARENT),
        ("font-1px", Hidden::TINY),
        ("scaled-down", Hidden::TINY),
        ("left-of-page", Hidden::OFF_SCREEN),
        ("far-right", Hidden::OFF_SCREEN),
        ("fixed-below-viewport", Hidden::OFF_SCREEN),
        ("screen-reader-only", Hidden::CLIPPED),
        ("clip-path-inset", Hidden::CLIPPED),
        ("collapsed-box", Hidden::CLIPPED),
        ("held-by-overflow", Hidden::CLIPPED),
        ("white-on-white", Hidden::LOW_CONTRAST),
        ("nearly-white", Hidden::LOW_CONTRAST),
        ("black-on-black", Hidden::LOW_CONTRAST),
        ("white-beside-sibling", Hidden::LOW_CONTRAST),
    ];
    // Faded text has no contrast either, which says nothing more.
    check(&cases, |id| match sample(id) {
        hidden if hidden.contains(Hidden::TRANSPARENT) => hidden - Hidden::LOW_CONTRAST,
        hidden => hidden,
    });
}
