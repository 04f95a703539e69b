import type { BrowserMember } from "openai/helpers/browser";
import type { Tools } from "./tools.js";

/** Toolset options that offer these opt-in members and approve every call. */
export const offering = (...additionalMembers: BrowserMember[]) => ({
  additionalMembers,
  confirm: () => true,
});

/** The `status/effect` of a file member's call. */
export async function fileOutcome(tools: Tools, member: "upload_file" | "download_file", grant_id: string) {
  const { status, effect } = JSON.parse((await tools.call(member, { grant_id })).text);
  return `${status}/${effect}`;
}
