// An action answers with each control that it has brought about, once.
import { expect, refIn, test } from "../support/stage.js";

test("an element that has gained a listener comes with a ref", async ({ stage }) => {
  await stage.show(`<button onclick="pad.onclick = () => hits.push('pad'); this.hidden = true">Start</button>
    <div id=pad class=touch-pad style="width:150px;height:100px;border:1px solid"></div>`);
  await stage.ok("click", { target: refIn(await stage.click("Start"), "clickable") });
  expect(await stage.state("hits")).toEqual(["pad"]);
});

test("slotted controls are listed once", async ({ stage }) => {
  await stage.show(`<button onclick="show()">Open</button><script>
    function show() {
      const bar = document.body.appendChild(document.createElement("div"));
      bar.attachShadow({ mode: "open" }).innerHTML = "<slot></slot>";
      bar.innerHTML = "<button>Cut</button><button>Copy</button>";
    }
  </script>`);
  expect((await stage.click("Open")).match(/"Cut"|"Copy"/g)).toEqual(['"Cut"', '"Copy"']);
});
