import { basicSetup, EditorView as CodeView } from "codemirror";
import { baseKeymap } from "prosemirror-commands";
import { keymap } from "prosemirror-keymap";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";

window.code = new CodeView({
  doc: "old();\nolder();",
  extensions: [basicSetup, CodeView.contentAttributes.of({ "aria-label": "Source" })],
  parent: document.body,
});
window.prose = new EditorView(document.body, {
  state: EditorState.create({ schema, plugins: [keymap(baseKeymap)] }),
  attributes: { "aria-label": "Story", style: "white-space: pre-wrap" },
});
