//! The functions of the page script, with their types. `injected/api.ts` exports them.

use followspot_page::facts::{Facts, PackedFacts, SelectOption, WalkOptions};
use followspot_page::input::{ElementAtPoint, FileReceiver, HitTest, InputEffects, Point, ScrollResult};

use super::PageCall;

/// Declares functions of the page script. Each becomes a Rust function that builds a [`PageCall`],
/// and an entry `[arguments, result]` of a generated TypeScript type.
#[macro_export]
macro_rules! page_functions {
    ($table:ident in $file:literal; $($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {
        #[derive(ts_rs::TS)]
        #[ts(export, export_to = $file, rename_all = "camelCase")]
        #[expect(dead_code, reason = "it exists for its TypeScript form")]
        struct $table<'a> {
            #[ts(skip)]
            lifetime: &'a (),
            $($(#[$doc])* $name: (($($type,)*), $result),)*
        }
        $(
            $(#[$doc])*
            #[allow(clippy::extra_unused_lifetimes, reason = "only some borrow their arguments")]
            pub fn $name<'a>($($argument: $type),*) -> $crate::script::PageCall<$result> {
                $crate::script::PageCall::new(stringify!($name), ($($argument,)*))
            }
        )*
    };
}

/// Which of a page's timers are meant.
#[derive(Debug, Clone, Copy, serde::Serialize, ts_rs::TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "functions.ts")]
pub enum TimerScope {
    All,
    /// All but those of clocks, pollers and animations.
    NonPeriodic,
    /// Of those, the ones that go back to the latest action.
    Action,
}

page_functions! {
    PageFunctions in "functions.ts";
    /// With `watch`, DOM changes are watched from now on.
    fn walk(options: &'a WalkOptions, watch: bool) -> PackedFacts;
    /// With `guard`, the next press is stopped unless it reaches the element.
    fn hit_test(id: u32, guard: bool) -> HitTest;
    fn hit_test_frame(frame: &'a str, point: Point) -> HitTest;
    fn stop_intercepting() -> ();
    /// `busy_text` is the pattern of a busy indicator's text.
    fn input_effects(busy_text: &'a str) -> InputEffects;
    fn wait_for_animations(timeout_ms: u32, busy_text: &'a str) -> ();
    /// Resolves once there have been more DOM mutations than `seen`.
    fn next_mutation(timeout_ms: u32, seen: u32) -> bool;
    /// Resolves once a frame has been drawn.
    fn next_frame() -> ();
    /// The milliseconds until the page's next timer, of those that were set for `max_delay_ms` at most.
    fn next_timer(scope: TimerScope, max_delay_ms: u32) -> Option<u32>;
    fn loads_scripts() -> bool;
    fn reset_timers() -> ();
    fn focus(id: u32) -> bool;
    fn insert_text(id: u32, text: &'a str) -> bool;
    /// Whether the page took it; `None` if the element has lost the focus.
    fn paste(id: u32, text: &'a str) -> Option<bool>;
    /// `false` if the focus stays in an input that is full.
    fn wait_for_room(timeout_ms: u32, replace: bool) -> bool;
    /// `None` if the field has gone, or holds more than `max` UTF-16 units.
    fn field_text(id: u32, max: u32) -> Option<String>;
    /// The value of a range input that is one step short of `value`; `None` if it cannot take `value`.
    fn step_before(id: u32, value: &'a str) -> Option<String>;
    fn set_value(id: u32, value: &'a str) -> bool;
    fn caret_to_end(id: u32) -> bool;
    fn select_options(id: u32, indexes: &'a [u32]) -> bool;
    fn all_options(select: u32) -> Vec<SelectOption>;
    fn inline_select_popup() -> ();
    fn scroll_by(horizontal: bool, sign: f64, amount: f64, pointer: Option<Point>, tried: &'a [String]) -> ScrollResult;
    /// `None` if the node has gone, `false` if it has no box.
    fn scroll_to(id: u32) -> Option<bool>;
    fn scroll_virtual_list(option: u32, restart: bool) -> bool;
    fn element_at_point(point: Point) -> Option<ElementAtPoint>;
    /// `None` if the node is off screen or covered.
    fn reachable_point(id: u32) -> Option<Point>;
    /// `None` if the frame is not on top there.
    fn point_from_frame(frame: &'a str, point: Point) -> Option<Point>;
    fn mask(ids: &'a [u32], selectors: &'a [String]) -> ();
    fn unmask() -> ();
    fn painted_texts() -> Vec<(u32, String)>;
    fn invalid_selector(selectors: &'a [String]) -> Option<String>;
    fn file_chooser_input(must_be_in_page: bool) -> Option<u32>;
    /// Each usable file input's id, and whether it is visible.
    fn file_inputs() -> Vec<(u32, bool)>;
    fn add_file_chunk(index: usize, base64: &'a str) -> ();
    fn set_input_file(id: u32, chunks: usize, name: &'a str, mime_type: &'a str) -> bool;
    fn drop_zone_at(id: u32) -> Option<FileReceiver>;
    fn drop_zones(page_wide: bool) -> Vec<FileReceiver>;
    /// Whether the page read the file; `None` if nothing was dropped.
    fn drop_file(id: u32, chunks: usize, name: &'a str, mime_type: &'a str) -> Option<bool>;
    fn download_document() -> bool;
}

/// [`walk`], decoded by the faster parser of [`Facts`].
pub fn walk_facts(options: &WalkOptions, watch: bool) -> PageCall<Facts> {
    walk(options, watch).decoded_by(str::parse)
}
