import { offering } from "../support/grants.js";
import { describe, expect, test } from "../support/index.js";

const SCRIPTING = offering("run_script", "read_diagnostics");
const script = (source: string, timeout_ms = 10_000) => ({ source, timeout_ms });
const secrets = { key: { value: "swordfish-77", domains: ["127.0.0.1"] } };
const PRIVATE = `<input type=password id=pw value=hunter2222><input autocomplete=cc-csc id=cvc value=737>
  <div hidden><input autocomplete=one-time-code id=code value=918273></div><p class=mask>Ann Example</p>`;

describe("run_script", () => {
  test("runs in the page's world whatever its CSP, and answers with text or JSON", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({ maxReadChars: 500 }, SCRIPTING);
    const headers = { "content-security-policy": "script-src 'nonce-a'" };
    const body = "<!doctype html><b>hi</b><script nonce=a>const own = 41, taken = 1</script>";
    await tools.ok("navigate", { url: server.route("/", { headers, body }) });
    const cases = [
      ["own + 1 // a comment", "42"],
      ["const taken = 'a\\tb\\n'; taken", "a\tb\n"],
      ["const taken = { a: [1, null] }; taken", '{"a":[1,null]}'],
      ["null", "undefined"],
      ["void 0", "undefined"],
      ["''", ""],
      ["NaN", "NaN"],
      ["await Promise.resolve(3)", "3"],
      ["Promise.resolve('later')", "later"],
      ["const a = await 2; return { a }", '{"a":2}'],
      ["document.querySelectorAll('b')", '["<b>hi</b>"]'],
      ["new Map([['a', 1n]])", '{"a":"1"}'],
      ["'\\ud800'", "\ufffd"],
      ["'[e1]'", "\\[e1\\]"],
    ];
    for (const [source, result] of cases)
      expect(await tools.ok("run_script", script(source!)), source).toBe(result);

    await tools.ok("run_script", script("await fetch('/once'); return 1"));
    expect(server.hits("/once")).toHaveLength(1);
    expect(await tools.ok("run_script", script("'x'.repeat(600)"))).toMatch(/^x{499}…\n.*600 characters/);
    expect(await tools.error("run_script", script("'x'.repeat(1000001)"))).toContain("too large");
  });

  test("an error is one line, with no stack, query or local path", async ({ isolated }) => {
    const tools = await isolated({}, SCRIPTING);
    const cases = [
      ["nope()", "ReferenceError: nope is not defined"],
      ["Promise.reject('plain')", "plain"],
      [
        "throw Error('at https://a.test/x?key=1 in /home/ann/a.js\\nmore')",
        "Error: at https://a.test/x in (path)",
      ],
    ];
    for (const [source, line] of cases)
      expect(await tools.error("run_script", script(source!))).toBe(`The script threw: ${line}`);
    expect(await tools.error("run_script", script("1 +* 2"))).toContain("SyntaxError");
  });

  test("one that never ends is stopped at its timeout or on cancel, and the tab lives on", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({}, SCRIPTING);
    await tools.ok("navigate", {
      url: server.page("<script>let kept = 7</script><button onclick=fetch(`/alive?${kept}`)>Go</button>"),
    });
    for (const source of [
      "for (;;);",
      "for (;;) await 0",
      "await new Promise((r) => setTimeout(r)); for (;;);",
      "({ toJSON() { for (;;); } })",
    ]) {
      expect(await tools.error("run_script", script(source, 200)), source).toContain("was stopped");
      expect(await tools.ok("run_script", script("++kept"))).toMatch(/^\d+$/);
    }
    expect(await tools.error("run_script", script("new Promise(() => {})", 50))).toContain("50 ms");

    const cancel = new AbortController();
    const endless = tools.call(
      "run_script",
      script("const x = new XMLHttpRequest(); x.open('GET', '/begun', false); x.send(); for (;;);"),
      cancel,
    );
    await server.waitForRequest("/begun");
    cancel.abort(new Error("enough"));
    await expect(endless).rejects.toThrow("enough");

    await tools.ok("click", { target: await tools.ref("Go") });
    expect((await server.waitForRequest("/alive")).query.has("11")).toBe(true);
  });

  test("a long script is not taken for a hung page", async ({ isolated }) => {
    const tools = await isolated({ timeouts: { action: 1500 } }, SCRIPTING);
    expect(
      await tools.ok("run_script", script("for (const end = Date.now() + 1700; Date.now() < end; ); 'done'")),
    ).toBe("done");
  });

  test("secrets, private values and masked text are redacted from results and errors", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({ secrets, maskSelectors: [".mask"] }, SCRIPTING);
    await tools.ok("navigate", { url: server.page(`${PRIVATE}<script>const key = "swordfish-77"</script>`) });

    const all =
      "[pw.value, cvc.value, code.value, document.querySelector('p').innerText, key, btoa(key)].join(' ')";
    expect(await tools.ok("run_script", script(all))).toBe(
      "(private) (private) (private) (private) {{key}} {{key}}",
    );
    expect(await tools.error("run_script", script("const was = cvc.value; cvc.value = ''; throw was"))).toBe(
      "The script threw: (private)",
    );
  });

  test("a private value is redacted at the far end of a large page, and from a frame", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({}, SCRIPTING);
    const frame = server.page("<input autocomplete=cc-number value=4242424242424242>");
    await tools.ok("navigate", {
      url: server.page(`${"<p><input><b>Row</b>".repeat(600)}${PRIVATE}<iframe src=${frame}></iframe>`),
    });

    const all = "[pw.value, cvc.value, code.value, frames[0].document.querySelector('input').value].join()";
    expect(await tools.ok("run_script", script(all))).toBe("(private),(private),(private),(private)");
  });
});

describe("read_diagnostics", () => {
  test("gives a tab's newest console lines, and reading consumes none", async ({ isolated, server }) => {
    const tools = await isolated({}, SCRIPTING);
    const url = server.page(`<script>for (let i = 0; i < 600; i++) console.log("line", i);
      console.warn({ a: 1, b: "x" }, [2], null); console.error("y".repeat(400)); boom()</script>`);
    await tools.ok("navigate", { url });

    const read = await tools.call("read_diagnostics", { source: "console", limit: 4 });
    expect(read.text.split("\n")).toEqual([
      "[log] line 599",
      "[warning] {a: 1, b: x} [2] null",
      `[error] ${"y".repeat(291)}…`,
      expect.stringContaining("[exception] ReferenceError: boom is not defined"),
    ]);
    expect(read.result).toMatchObject({ omitted: ["report_limit"] });
    expect(await tools.ok("read_diagnostics", { source: "console", limit: 4 })).toBe(read.text);
    await tools.ok("new_tab");
    expect(await tools.ok("read_diagnostics", { source: "console", limit: 4 })).not.toContain("line");
  });

  test("network lines have no query, and none is of a refused host", async ({ isolated, server }) => {
    const tools = await isolated({ allowedDomains: ["127.0.0.1"] }, SCRIPTING);
    server.route("/moved", { status: 302, headers: { location: "/missing" } });
    await tools.ok("navigate", { url: server.route("/", "<link rel=icon href=data:,>") });
    await tools.ok(
      "run_script",
      script(
        `await fetch("/moved?token=abc", { method: "POST" }); await fetch("${server.cross("/x")}").catch(() => {})`,
      ),
    );

    await expect
      .poll(async () => (await tools.ok("read_diagnostics", { source: "network", limit: 10 })).split("\n"))
      .toEqual([
        `GET 200 ${server.origin}/ (Document)`,
        `POST 302 ${server.origin}/moved (Fetch)`,
        `GET 404 ${server.origin}/missing (Fetch)`,
      ]);
  });

  test("lines lose secrets, private values and emails, then pass the redact hook", async ({
    isolated,
    server,
  }) => {
    const redact = (record) =>
      record.message.includes("drop") ? null : { ...record, message: record.message.replace("acme", "***") };
    const tools = await isolated({ secrets, logging: { redact } }, SCRIPTING);
    const url =
      server.page(`${PRIVATE}<script>console.log(pw.value, cvc.value, code.value, "swordfish-77 ann@example.com acme");
      console.log("drop me"); console.log({ cut: "z ".repeat(21) + "swordfish-77" + " z".repeat(50) }); fetch("/" + pw.value)</script>`);
    await tools.ok("navigate", { url });
    await server.waitForRequest("/hunter2222");

    expect(await tools.ok("read_diagnostics", { source: "console", limit: 10 })).toBe(
      "[log] (private) (private) (private) {{key}} [REDACTED:email] ***\n[log] {cut: …}",
    );
    expect(await tools.ok("read_diagnostics", { source: "network", limit: 10 })).toContain(
      `${server.origin}/(private)`,
    );
  });
});
