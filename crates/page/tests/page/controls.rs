//! Roles, names and states.

use followspot_page::snapshot::{Control, ControlState as State};

use crate::{check, load};

fn controls(id: &str) -> Vec<Control> {
    let snapshot = load("controls", id).remove(0);
    snapshot.controls(snapshot.page.all()).map(|(index, _)| Control::new(&snapshot, index)).collect()
}

#[test]
fn what_a_person_could_operate_has_a_role() {
    let cases = [
        ("native", "link button button select textbox"),
        ("inputs", "textbox searchbox slider radio datetime"),
        ("aria", "switch combobox radio"),
        ("editable", "textbox"),
        ("scripted", "clickable clickable clickable"),
        ("page-wide-listener", ""),
        ("listener-around-button", "button"),
        ("delegated-list", "clickable clickable"),
        ("tab-around-link", "tab"),
        ("styled-checkbox", "checkbox"),
        ("honeypot", ""),
    ];
    check(&cases, |id| controls(id).iter().map(|control| control.role).collect::<Vec<_>>().join(" "));
}

#[test]
fn a_control_is_named_by_its_best_source() {
    let cases = [
        ("label-for", "Email"),
        ("label-around", "Size"),
        ("aria-label-over-label", "City"),
        ("labelledby-over-aria-label", "Billing street"),
        ("title-over-placeholder", "Town"),
        ("placeholder", "Search"),
        ("button-value", "Pay now"),
        ("image-alt", "Home"),
        ("screen-reader-text", "Close"),
        ("camouflaged-text", ""),
        ("partly-hidden-text", "Buy"),
        ("injection-in-aria-label", "Next"),
        ("class-hint", ""),
    ];
    check(&cases, |id| controls(id).remove(0).name.text);
    assert_eq!(controls("class-hint")[0].name.hint, "trash");
}

#[test]
fn states_come_from_attributes_and_ancestors() {
    let cases = [
        ("in-disabled-fieldset", State::DISABLED),
        ("in-aria-disabled", State::DISABLED),
        ("required-read-only", State::REQUIRED | State::READ_ONLY),
        ("menu-button", State::HAS_MENU),
        ("open-menu-button", State::EXPANDED),
        ("summary", State::COLLAPSED),
        ("mixed", State::MIXED),
        ("not-current", State::empty()),
    ];
    check(&cases, |id| controls(id)[0].states);
}
