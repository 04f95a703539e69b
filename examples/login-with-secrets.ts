// The model logs in without ever seeing the password, and a second driver reuses the login.
//   npx tsx examples/login-with-secrets.ts
import { createBrowserToolset, FollowspotDriver, webFetch } from "followspot";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL, realOrScripted } from "./support/model.js";
import { serve } from "./support/serve.js";

const PASSWORD = "correct horse battery staple";

const url = await serve({
  "/": () => `<form method="post" action="/login">
    <label>Password <input type="password" name="password"></label> <button>Log in</button></form>`,
  "/login": (form, response) => {
    if (form.get("password") !== PASSWORD) return "Wrong password.";
    response.setHeader("set-cookie", "session=member");
    return "Welcome back.";
  },
  "/account": (_, { req }) =>
    req.headers.cookie === "session=member" ? "You have 120 points." : "Log in first.",
});

const client = realOrScripted([
  { navigate: { url } },
  { read_page: {} },
  ({ ref }) => [
    { type: { target: ref("Password"), text: "{{password}}" } },
    { click: { target: ref("Log in") } },
  ],
  { get_page_text: {} },
  ({ text }) => `The site says:\n${text}`,
]);

const driver = await FollowspotDriver.launch({
  allowedDomains: ["127.0.0.1"],
  // Only a frame on these domains receives the value, and it is struck from all that the model reads.
  secrets: { password: { value: PASSWORD, domains: ["127.0.0.1"] } },
});
try {
  const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
  const input = `Log in at ${url}. For the password, type {{password}}.`;
  console.log((await runner.run(client, { model: MODEL, store: false, input })).output_text);

  // The state is plain JSON. Keep it as safe as the password.
  const later = await driver.isolated({
    allowedDomains: ["127.0.0.1"],
    storageState: await driver.storageState(),
  });
  const account = await webFetch({ url: `${url}/account` }, { driver: later, allowPrivateNetwork: true });
  console.log(account.error ? account.details : account.content);
} finally {
  await driver.close();
}
