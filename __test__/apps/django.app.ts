// Django's admin, judged by its database and its uploaded files.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { django } from "./harness/applications.js";
import { type AppServer, becomes, expect, never, type Session, testOn } from "./harness/index.js";
import { PYTHON } from "./harness/install.js";

const test = testOn(django);

const QUERY = `import json, sqlite3, sys
print(json.dumps([row[0] for row in sqlite3.connect("db.sqlite3").execute(sys.argv[1])]))`;

/** Reads the first column of a query. */
const sql = (backend: AppServer, query: string) => async () =>
  JSON.parse(await backend.run([PYTHON, "-c", QUERY, query]));
const field = (name: string) => `document.getElementById("id_${name}")`;
const chosen = (name: string) => `[...${field(name)}.selectedOptions].map((option) => option.text)`;

async function logIn(app: Session, path: string) {
  await app.navigate(path, becomes("location.pathname", "/admin/login/"));
  await app.type("textbox Username", "admin", becomes(`${field("username")}.value`, "admin"));
  await app.type("textbox Password", "correct-horse", becomes(`${field("password")}.value`, "correct-horse"));
  await app.click("button Log in", becomes("location.pathname", path));
}

test("add a book whose author is created in a popup", async ({ app, backend }) => {
  await logIn(app, "/admin/library/book/add/");
  const tooLong = "The Odyssey, newly translated into English verse";
  await app.type("textbox Title", tooLong, never(`${field("title")}.value`, tooLong));
  await app.type("textbox Title", "Odyssey", becomes(`${field("title")}.value`, "Odyssey"));
  await app.select("select Author", ["Homer"], never(chosen("author"), ["Homer"]));

  const tabs = () => app.tabCount();
  await app.click("link Add another author", becomes(tabs, 2));
  await app.type("textbox Name", "Homer", becomes(`${field("name")}.value`, "Homer"));
  const authors = sql(backend, "select name from library_author");
  await app.click("button Save", becomes(authors, ["Anonymous", "Homer"]));
  await app.until(async () => (await tabs()) === 1);
  expect(await app.observe(chosen("author"))).toEqual(["Homer"]);

  await app.click("link Today", becomes(`${field("published")}.value`, expect.stringMatching(/^\d{4}-/)));
  const saved =
    "select name from library_book join library_author a on a.id = author_id where title = 'Odyssey'";
  await app.click("button Save", becomes(sql(backend, saved), ["Homer"]));
});

test("give a book a city from suggestions, and labels from a two-list chooser", async ({ app, backend }) => {
  await logIn(app, "/admin/library/book/1/change/");
  const target = await app.ref("combobox City");
  await app.step("select_option", { target, values: ["Lisbon"] }, becomes(chosen("city"), ["Lisbon"]));

  const suggestions = `[...document.querySelectorAll(".select2-results__option")].map((item) => item.innerText)`;
  await app.step("click", { target }, becomes(suggestions, ["Lima", "Lisbon", "Тверь", "Томск"]));
  const answer = await app.type(null, "Тве", becomes(suggestions, ["Тверь"]));
  expect.soft(answer, "The suggestion comes after a debounce and a request").toContain("Тверь");
  await app.click("option Тверь", becomes(chosen("city"), ["Тверь"]));

  const labels = `[...${field("labels_to")}.options].map((option) => option.text)`;
  await app.click("button Choose selected labels", never(`${labels}.length > 0`));
  await app.select(
    "select Available labels",
    ["Epic", "Poetry"],
    becomes(chosen("labels_from"), ["Epic", "Poetry"]),
  );
  await app.click("button Choose selected labels", becomes(labels, ["Epic", "Poetry"]));

  const saved = `select c.name || ' ' || l.name from library_book b, library_city c, library_book_labels m, library_label l
    where b.id = 1 and c.id = city_id and book_id = b.id and l.id = label_id order by l.name`;
  await app.click("button Save", becomes(sql(backend, saved), ["Тверь Epic", "Тверь Poetry"]));
});

test("attach a manuscript to a book, and mark it for children", async ({ app, backend }) => {
  await logIn(app, "/admin/library/book/2/change/");
  const attached = `[...${field("manuscript")}.files].map((file) => file.name)`;
  await app.step("upload_file", { grant_id: "unknown.txt" }, never(`${attached}.length > 0`));
  await app.upload("file Manuscript", "tablet.txt", "He who saw the deep", becomes(attached, ["tablet.txt"]));
  const target = await app.ref("checkbox For children");
  await app.step("set_checked", { target, checked: true }, becomes(`${field("children")}.checked`));

  const saved = sql(backend, "select manuscript from library_book where id = 2 and children");
  await app.click("button Save", becomes(saved, ["tablet.txt"]));
  expect(await readFile(join(backend.folder, "media/tablet.txt"), "utf8")).toBe("He who saw the deep");
});

test("delete the drafts with a bulk action", async ({ app, backend }) => {
  await logIn(app, "/admin/library/book/");
  const ticked = `[...document.querySelectorAll(".action-select:checked")].map((box) => box.value).sort()`;
  await app.click("checkbox Draft one", becomes(ticked, ["3"]));
  await app.click("checkbox Draft two", becomes(ticked, ["3", "4"]));
  const action = `document.querySelector("[name=action]").value`;
  await app.select("select Action", ["Publish selected books"], never(`${action} !== ""`));
  await app.select("select Action", ["Delete selected books"], becomes(action, "delete_selected"));

  const go = await app.ref("button Go");
  await app.step("click", { target: go }, becomes("document.title", expect.stringContaining("Delete")));
  const drafts = sql(backend, "select title from library_book where title like 'Draft%'");
  // This ref belongs to the page before.
  await app.step("click", { target: go }, never(drafts, []));
  await app.click("button Yes sure", becomes(drafts, []));
});
