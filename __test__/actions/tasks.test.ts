// Ten tasks, each done from the results of its actions alone, with no read in between.
import { findRef } from "../../lib/testing/calls.js";
import { expect, test } from "../support/stage.js";

/** A member, the label of its target, and the text or option that it takes. */
type Step = ["click" | "hover" | "type" | "select_option", string, string?] | ["key" | "scroll", string];

interface Task {
  html: string;
  steps: Step[];
  /** What the script has to see before it may stop. */
  confirmation: string;
  /** What the page has to have recorded. */
  outcome: unknown[];
}

const done = `<p id=out></p><script>const done = (text, ...facts) => { out.textContent = text; hits.push(...facts) }</script>`;
const swap = `<div id=view></div><script>const show = (html) => view.innerHTML = html</script>`;

const tasks: Record<string, Task> = {
  "correct a form": {
    html: `<label>Email <input id=email></label><p id=problem></p><button onclick="email.value.endsWith('.example')
      ? done('Subscribed', email.value) : problem.innerHTML = 'Unknown domain. <a href=# onclick=fix()>Use post.example</a>'">Subscribe</button>
      <script>const fix = () => email.value = "ada@post.example"</script>`,
    steps: [
      ["type", "Email", "ada@post.exmaple"],
      ["click", "Subscribe"],
      ["click", "Use post.example"],
      ["click", "Subscribe"],
    ],
    confirmation: "Subscribed",
    outcome: ["ada@post.example"],
  },
  "delete through a menu and a dialog": {
    html: `<button popovertarget=menu>Actions</button><div popover id=menu role=menu><button onclick="sure.showModal()">Delete file</button></div>
      <dialog id=sure>Delete it? <button onclick="sure.close(); done('Deleted', 'file')">Yes</button></dialog>`,
    steps: [
      ["click", "Actions"],
      ["click", "Delete file"],
      ["click", "Yes"],
    ],
    confirmation: "Deleted",
    outcome: ["file"],
  },
  "pick a suggestion from the server": {
    html: `<input role=combobox aria-label=Station oninput="fetch('/stations').then((r) => r.text()).then((html) => found.innerHTML = html)">
      <ul id=found role=listbox onclick="done('Trains from ' + event.target.innerText, event.target.innerText)"></ul>`,
    steps: [
      ["type", "Station", "Ber"],
      ["click", "Bergen"],
    ],
    confirmation: "Trains from Bergen",
    outcome: ["Bergen"],
  },
  "go through a wizard": {
    html: `${swap}<script>const plan = () => { hits.push(who.value); show("<select id=tier aria-label=Plan><option>Free<option>Team</select><button onclick=review()>Review</button>") };
      const review = () => { hits.push(tier.value); show("<button onclick=\\"done('Account made')\\">Create</button>") };
      show("<input id=who aria-label=Company><button onclick=plan()>Next</button>")</script>`,
    steps: [
      ["type", "Company", "Acme"],
      ["click", "Next"],
      ["select_option", "Plan", "Team"],
      ["click", "Review"],
      ["click", "Create"],
    ],
    confirmation: "Account made",
    outcome: ["Acme", "Team"],
  },
  "search, then follow links": {
    html: `<form action="/results"><input name=q aria-label=Search></form>`,
    steps: [
      ["type", "Search", "kettle"],
      ["key", "Enter"],
      ["click", "Steel kettle"],
      ["click", "Add to basket"],
    ],
    confirmation: "1 in basket",
    outcome: ["kettle"],
  },
  "edit a row in place": {
    html: `<table><tr><td>Rent<td>900<td><button>Edit</button><tr><td>Power<td id=cell>70<td><button onclick="edit()">Edit</button></table>
      <script>const edit = () => cell.innerHTML = "<input id=sum aria-label=Amount><button onclick=\\"done('Saved', sum.value)\\">Save</button>"</script>`,
    steps: [
      ["click", "Power"],
      ["type", "Amount", "85"],
      ["click", "Save"],
    ],
    confirmation: "Saved",
    outcome: ["85"],
  },
  "change a setting in a folded section of a tab": {
    html: `<button role=tab onclick="panel.hidden = false">Privacy</button><div id=panel hidden><details><summary>Advanced</summary>
      <label><input type=checkbox onchange="apply.hidden = false">Share usage</label></details></div>
      <button id=apply hidden onclick="done('Applied', 'share')">Apply</button>`,
    steps: [
      ["click", "Privacy"],
      ["click", "Advanced"],
      ["click", "Share usage"],
      ["click", "Apply"],
    ],
    confirmation: "Applied",
    outcome: ["share"],
  },
  "fill in dependent lists": {
    html: `<select aria-label=Country onchange="fetch('/regions').then((r) => r.text()).then((html) => next.innerHTML = html)"><option>Choose<option>Norway</select>
      <span id=next onchange="done('Delivery in 2 days', event.target.value)"></span>`,
    steps: [
      ["select_option", "Country", "Norway"],
      ["select_option", "Region", "Troms"],
    ],
    confirmation: "Delivery in 2 days",
    outcome: ["Troms"],
  },
  "get past a banner to a hover menu": {
    html: `<style>li ul{display:none} li:hover ul{display:block}</style><ul><li><a href=#>Account</a><ul><li><a href=# onclick="done('No invoices due', 'invoices')">Invoices</a></ul></ul>
      <div style="position:fixed;inset:0;background:#eee">Cookies? <button onclick="parentNode.remove()">Refuse</button></div>`,
    steps: [
      ["click", "Refuse"],
      ["hover", "Account"],
      ["click", "Invoices"],
    ],
    confirmation: "No invoices due",
    outcome: ["invoices"],
  },
  "scroll a feed that loads more": {
    html: `<div id=feed style="height:300px;overflow:auto"></div><script>let count = 0;
      const more = () => { for (const end = count + 6; count < end; count++) feed.insertAdjacentHTML("beforeend",
        '<div style="height:60px">Post ' + count + ' <button onclick="done(\\'Liked\\', ' + count + ')">Like</button></div>') };
      feed.onscroll = more; more()</script>`,
    steps: [
      ["scroll", "down"],
      ["scroll", "down"],
      ["click", "Post 7"],
    ],
    confirmation: "Liked",
    outcome: [7],
  },
};

test.for(Object.entries(tasks))("no read is needed to %s", async ([, task], { stage, server }) => {
  server.route("/stations", { body: "<li role=option>Berlin<li role=option>Bergen" });
  server.route("/regions", { body: "<select aria-label=Region><option>Oslo<option>Troms</select>" });
  const product = stage.serve(
    `<button onclick="done('1 in basket', 'kettle')">Add to basket</button>${done}`,
    "product",
  );
  server.route("/results", `<h1>Results</h1><a href="${product}">Steel kettle</a>`);

  // Newest first.
  const results = [await stage.show(task.html + done)];
  for (const [member, label, value = ""] of task.steps) {
    if (member === "key") results.unshift(await stage.ok(member, { keys: [label] }));
    else if (member === "scroll") results.unshift(await stage.ok(member, { direction: "down", amount: 0 }));
    else {
      const target = results.map((text) => findRef(text, label)).find(Boolean);
      expect(target, `a ref for ${label}`).toBeDefined();
      const input = { type: { text: value }, select_option: { values: [value] }, click: {}, hover: {} };
      results.unshift(await stage.ok(member, { target, ...input[member] }));
    }
  }
  expect(results[0]).toContain(task.confirmation);
  expect(await stage.state("hits", task.html.includes("/results") ? "product" : "top")).toEqual(task.outcome);
});
