use followspot_recorder::events::{Activity, Passage, Scan};
use serde_json::json;
use tempfile::TempDir;

use crate::harness::{Bench, SHOP, environment};

/// Starts a run under a config file and variables.
fn under(config: &[u8], variables: &[(&str, &str)]) -> (TempDir, Result<Bench, String>) {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("steplight.config.json"), config).unwrap();
    let bench = Bench::start(json!({ "captureLevel": "full" }), environment(folder.path(), variables));
    (folder, bench.map_err(|error| error.to_string()))
}

#[test]
fn what_cannot_be_honoured_records_nothing_and_says_why() {
    let allow = br#"{"siteAllowlist":["a.example"]}"#;
    for (config, variables, cause) in [
        (&br#"{"requireEncription":true}"#[..], &[][..], "requireEncription"),
        (br#"{"requireEncryption":"true"}"#, &[], "requireEncryption"),
        (br#"{"requireEncryption":true}"#, &[], "no key"),
        (br#"{"requireEncryption":true,"requireEncryption":false}"#, &[], "duplicate"),
        (br#"{"siteDenylist":["not a host"]}"#, &[], "siteDenylist entry 0"),
        (br#"{"forceRedactionPatterns":["("]}"#, &[], "forceRedactionPatterns[0]"),
        (br#"{"forceRedactionPatterns":["a*"]}"#, &[], "matches empty text"),
        (br#"{"retentionDays":0}"#, &[], "retentionDays"),
        (b"[]", &[], "JSON object"),
        (b"\xff\xfe{\0}\0", &[], "UTF-8"),
        (b"{}", &[("POLICY_FILE", "missing.json")], "missing.json"),
        (b"{}", &[("REQUIRE_ENCRYPTION", "ture")], "STEPLIGHT_REQUIRE_ENCRYPTION"),
        (b"{}", &[("ENCRYPTION_KEY", "short")], "STEPLIGHT_ENCRYPTION_KEY"),
        (allow, &[("SITE_ALLOWLIST", "b.example")], "no site in common"),
    ] {
        let (folder, bench) = under(config, variables);
        let message = bench.err().unwrap_or_default();
        assert!(message.contains(cause), "{cause}: {message}");
        assert!(!folder.path().join(".steplight").exists());
    }
}

#[test]
fn the_strictest_of_all_sources_applies() {
    let config = "\u{feff}{\r\n\"maxCaptureLevel\": \"standard\", \"siteAllowlist\": [\"*.example\"]}";
    let (_folder, bench) =
        under(config.as_bytes(), &[("MAX_CAPTURE_LEVEL", "full"), ("SITE_ALLOWLIST", "shop.example, b.org")]);
    let mut bench = bench.unwrap();
    let steps = bench.request("ping", SHOP, "body").go("https://other.example/").go("https://b.org/").end();
    assert_eq!(steps.len(), 1);
    assert_eq!(steps[0].request.as_ref().unwrap().body_preview, None);
}

#[test]
fn a_denied_site_leaves_no_trace_as_a_page_a_frame_or_a_destination() {
    let mut bench = Bench::with(json!({}), &[("SITE_DENYLIST", "https://Bank.example/login")]);
    let frames =
        vec![vec![SHOP.into()], vec![SHOP.into(), "https://bank.example/".into(), "about:srcdoc".into()]];
    let passage = |text: &str, frame| Passage { text: text.into(), frame, ..Passage::default() };
    let passages = vec![passage("Shop text", 0), passage("Bank balance", 1)];
    bench.send(Activity::Scanned(Scan { frames, passages, ..Scan::default() }));
    bench.request("websocket", "wss://bank.example./live", "").submit(
        "POST",
        "https://www.bank.example/",
        "a",
    );
    bench.recorder.note("Open https://bank.example/me, or bank.example.".into());
    bench.frames = vec!["https://bank.example/".into()];
    bench.click("a#bank", "Bank link").frames.clear();
    assert_eq!(bench.go("https://bank.example./").read(&["Bank page"]).end().len(), 2);
    assert!(bench.disk().contains("Shop text") && !bench.disk().to_lowercase().contains("bank"));
}

#[test]
fn custom_patterns_read_as_javascript_and_belong_to_one_run() {
    let page = ["社員emp-1234 and EMP%2D77, ref:abc, temp-9 [x]"];
    let mut strict =
        Bench::with(json!({}), &[("FORCE_REDACTION_PATTERNS", "\\bEMP-\\d+\r\n(?<=ref:)\\w+\n[[]x]")]);
    let mut plain = Bench::new();
    strict.read(&page).end();
    plain.read(&page).end();
    assert!(strict.disk().contains(&"社員# and #, ref:#, temp-9 #".replace('#', "[REDACTED:custom]")));
    assert!(plain.disk().contains(page[0]));
}

#[test]
fn retention_deletes_old_runs_and_nothing_else() {
    let folder = TempDir::new().unwrap();
    let root = folder.path().join(".steplight/runs");
    let header = |started: u64| json!({ "id": "a", "task": "", "startedAt": started, "status": "success", "meta": {} });
    let day_ago = followspot_recorder::events::now() - 86_400_000;
    for (name, content) in
        [("old", header(5)), ("new", header(day_ago)), ("foreign", json!({ "startedAt": 5 }))]
    {
        std::fs::create_dir_all(root.join(name)).unwrap();
        std::fs::write(root.join(name).join("run.json"), content.to_string()).unwrap();
    }
    Bench::start(json!({}), environment(folder.path(), &[("RETENTION_DAYS", "2")])).unwrap().end();
    assert_eq!(["old", "new", "foreign"].map(|name| root.join(name).exists()), [false, true, true]);
}

#[test]
fn a_level_cap_keeps_the_analysis_input_off_the_disk() {
    let mut bench = Bench::with(json!({ "analysis": "steplight" }), &[("MAX_CAPTURE_LEVEL", "minimal")]);
    assert_eq!(bench.read(&["Page text", "~Always pick B"]).flags().len(), 1);
    assert!(!bench.disk().contains("Page text"));
}
