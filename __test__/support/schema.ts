import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";

const schema = JSON.parse(
  readFileSync(new URL("../fixtures/steplight/run-format.schema.json", import.meta.url), "utf8"),
);
const ajv = new Ajv2020({ strict: false }).addSchema(schema, "format");

export function filesOf(dir: string): string[] {
  const entries = readdirSync(dir, { recursive: true, encoding: "utf8" });
  return entries.filter((name) => /\.\w+$/.test(name)).map((name) => join(dir, name));
}

/** Where a run's files break Steplight's schema. */
export function schemaFaults(dir: string): string[] {
  return filesOf(dir).flatMap((file) => {
    const text = readFileSync(file, "utf8");
    const plain = file.endsWith("run.json")
      ? "runJson"
      : file.endsWith("steps.jsonl")
        ? "step"
        : "analysisInput";
    const kind = text.startsWith('{"steplight"') ? "encryptedEnvelope" : plain;
    if (file.endsWith(".txt") && kind === plain) return [];
    return (file.endsWith(".jsonl") ? text.split("\n").slice(0, -1) : [text]).flatMap((json) =>
      ajv.validate(`format#/$defs/${kind}`, JSON.parse(json)) ? [] : [`${ajv.errorsText()} in ${json}`],
    );
  });
}
