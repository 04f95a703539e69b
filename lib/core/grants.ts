// The application's side of file grants. Rust decides what may happen; this only calls back.
import type { DownloadCandidate, DownloadSettings, UploadSettings } from "../generated/browser.js";

type Resolved<T> = T | null | undefined | Promise<T | null | undefined>;

/** A file to upload: a path inside `roots`, or its bytes. The type defaults to the one that the name's extension implies. */
export type UploadGrant = string | { name: string; buffer: Uint8Array; mimeType?: string };

/** Lets `upload_file` send the files that the application grants. */
export interface UploadOptions extends UploadSettings {
  /**
   * The file for a grant id, which is spent by now. `origin` is that of the frame which would receive
   * it. Returning nothing, or throwing, refuses.
   */
  resolveGrant: (grantId: string, tabId: string, origin: string) => Resolved<UploadGrant>;
}

/** A download that a grant has accepted. */
export interface DownloadedFile extends DownloadCandidate {
  /** Where it is in the quarantine. It is deleted once `deliver` has finished. */
  path: string;
}

/** One download that the application will take. */
export interface DownloadGrant {
  /** Asked of each finished download, the newest first. Only `true` accepts. */
  accept: (candidate: DownloadCandidate) => boolean | Promise<boolean>;
  /** Copies, moves or reads the file. */
  deliver: (file: DownloadedFile) => unknown;
}

/** Lets pages download into a quarantine, from which `download_file` hands files to the application. */
export interface DownloadOptions extends DownloadSettings {
  /** The grant for an id, which is spent once it accepts a file. Returning nothing, or throwing, refuses. */
  resolveGrant: (grantId: string, tabId: string) => Resolved<DownloadGrant>;
}

interface GrantRequest {
  grantId: string;
  tabId: string;
  origin: string;
  maxBytes: number;
}

function encodeUpload(grant: UploadGrant | null | undefined, maxBytes: number): unknown {
  if (!grant || typeof grant === "string") return grant || null;
  const { name, buffer, mimeType } = grant;
  if (typeof name !== "string" || !name || !ArrayBuffer.isView(buffer)) {
    throw new TypeError("it must return a path, or { name, buffer }");
  }
  // One byte over the limit is enough to be refused.
  const bytes = Buffer.from(buffer.buffer, buffer.byteOffset, Math.min(buffer.byteLength, maxBytes + 1));
  return { name: Buffer.from(name).toString(), mimeType, base64: bytes.toString("base64") };
}

/** Tells Rust what a callback returned or threw. */
export function withOutcome<A>(
  callback: (argument: A) => Promise<unknown>,
): (argument: A) => Promise<unknown> {
  return (argument) =>
    callback(argument).then(
      (value) => ({ value: value ?? null }),
      (error: unknown) => ({ threw: String(error) }),
    );
}

export function grantCallbacks(
  uploads: UploadOptions | undefined,
  downloads: DownloadOptions | undefined,
): Record<string, (argument: never) => Promise<unknown>> {
  // Calls run one at a time. A resolver that answers after its own call has ended fills a slot that is no longer read.
  let slot: { grant?: DownloadGrant } = {};
  return {
    "uploads.resolveGrant": withOutcome(async ({ grantId, tabId, origin, maxBytes }: GrantRequest) =>
      encodeUpload(await uploads?.resolveGrant(grantId, tabId, origin), maxBytes),
    ),
    "downloads.resolveGrant": withOutcome(async ({ grantId, tabId }: GrantRequest) => {
      const own: typeof slot = (slot = {});
      const grant = await downloads?.resolveGrant(grantId, tabId);
      if (!grant) return false;
      if (typeof grant.accept !== "function" || typeof grant.deliver !== "function") {
        throw new TypeError("it must return { accept, deliver }");
      }
      own.grant = grant;
      return true;
    }),
    accept: withOutcome(
      async (candidate: DownloadCandidate) => (await slot.grant?.accept(candidate)) === true,
    ),
    deliver: withOutcome(async ({ file, path }: { file: DownloadCandidate; path: string }) => {
      await slot.grant?.deliver({ ...file, path });
    }),
  };
}
