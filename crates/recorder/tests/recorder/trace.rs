use followspot_recorder::Step;
use serde_json::{Value, json};

use crate::harness::{Bench, texts};

fn turn(bench: &Bench, step: u32, eager: bool, said: [&str; 2], calls: &[(&str, &str, Value)]) {
    let calls: Vec<_> = calls
        .iter()
        .map(|(id, name, args)| json!({ "id": id, "name": name, "arguments": args.to_string() }))
        .collect();
    let turn = json!({
        "step": step, "final": calls.is_empty(), "toolsExecuted": eager,
        "message": said[0], "reasoning": said[1], "calls": calls,
    });
    bench.recorder.turn(serde_json::from_value(turn).unwrap());
}

fn click(bench: &mut Bench, call: Option<&str>) {
    bench.call = call.map(str::to_owned);
    let selector = format!("a#n{}", bench.wait(1).clock);
    bench.click(&selector, "");
}

/// For each step, the index of the note that decided it.
fn links(steps: &[Step]) -> Vec<Option<usize>> {
    steps
        .iter()
        .map(|step| steps.iter().position(|note| step.decided_by.as_ref() == Some(&note.id)))
        .collect()
}

#[test]
fn a_turn_is_noted_with_its_goal_actions_and_reasoning_but_not_what_it_types() {
    let bench = Bench::new();
    let typing = json!({ "text": "open sesame", "target": "e3", "tab_id": null });
    let calls = [
        ("a", "type", typing),
        ("b", "key", json!({ "keys": ["x"] })),
        ("c", "scroll", json!({ "amount": 3 })),
    ];
    turn(&bench, 1, false, ["Enter open sesame", "It\n asks"], &calls);
    turn(&bench, 2, false, ["", ""], &[("d", "navigate", json!({ "url": "a.example/?q=open+sesame" }))]);
    turn(&bench, 3, false, ["Done", ""], &[]);
    assert_eq!(
        texts(&bench.end()),
        [
            "Step 1: Enter <11 chars> -> type(text=<11 chars>, target=e3); key(); scroll(amount=3)",
            "Reasoning (step 1): It asks",
            "Step 2: navigate(url=a.example/?q=<11 chars>)",
            "Agent finished: Done",
        ]
    );
}

#[test]
fn actions_link_to_the_turn_that_made_their_call_whichever_came_first() {
    let mut bench = Bench::new();
    turn(&bench, 1, false, ["", ""], &[("a", "click", json!({}))]);
    click(&mut bench, Some("a"));
    click(&mut bench, Some("the application's own"));
    click(&mut bench, Some("b"));
    turn(&bench, 2, true, ["", ""], &[("b", "click", json!({})), ("c", "click", json!({}))]);
    click(&mut bench, Some("c"));
    click(&mut bench, Some("of a turn that never completes"));
    assert_eq!(links(&bench.end()), [None, Some(0), None, Some(4), None, Some(4), None]);
}

#[test]
fn actions_without_a_call_id_link_by_order() {
    let mut bench = Bench::new();
    turn(&bench, 1, false, ["", ""], &[("a", "click", json!({}))]);
    click(&mut bench, None);
    turn(&bench, 2, false, ["", ""], &[]);
    click(&mut bench, None);
    assert_eq!(links(&bench.end()), [None, Some(0), None, None]);
}

#[test]
fn what_the_model_says_on_a_denied_site_is_left_out() {
    let mut bench = Bench::with(json!({}), &[("SITE_DENYLIST", "bank.example")]);
    turn(&bench, 1, false, ["", ""], &[("a", "navigate", json!({ "url": "bank.example" }))]);
    bench.go("https://bank.example/");
    turn(&bench, 2, false, ["The balance is 12", "It says 12"], &[]);
    assert_eq!(texts(&bench.end()), ["Step 1: navigate(url=<12 chars>)", "Agent finished"]);
}
