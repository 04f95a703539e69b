// Runs in the page's own world. Answers the calls that would open one of the browser's modal
// prompts as a person who cancels would, since such a prompt swallows all input to its tab.
import { intercept, onCall } from "../dom/intercept.js";
import { installFileHooks } from "./file-hooks.js";

const [Event, dispatch] = [CustomEvent, dispatchEvent.bind(window)];
const report = (prompt: string): boolean => dispatch(new Event("followspot-declined", { detail: prompt }));
// Some interfaces are missing from TypeScript's types, and some from an insecure context.
const prototypeOf = (type: string): object | undefined => Reflect.get(self, type)?.prototype;
const decline = (prompt: string, error?: string) => (): unknown => {
  report(prompt);
  return error && Promise.reject(new DOMException("The user cancelled the prompt.", error));
};

installFileHooks(report);
intercept(window, "print", decline("print"));
for (const name of ["get", "create"]) {
  intercept(prototypeOf("CredentialsContainer"), name, (call, owner, [options]) => {
    const { publicKey, identity, digital, mediation } = (options ?? {}) as Record<string, unknown>;
    const prompts =
      (publicKey || identity || digital) && mediation !== "conditional" && mediation !== "silent";
    return prompts ? decline("credential", "NotAllowedError")() : call.call(owner, options);
  });
}
for (const [type, name, prompt, error] of [
  ["PaymentRequest", "show", "payment", "AbortError"],
  ["MediaDevices", "getDisplayMedia", "screen", "NotAllowedError"],
  ["EyeDropper", "open", "screen", "AbortError"],
  ["Navigator", "share", "share", "AbortError"],
  ["BeforeInstallPromptEvent", "prompt", "install", "NotAllowedError"],
  ["Bluetooth", "requestDevice", "device", "NotFoundError"],
  ["HID", "requestDevice", "device", "NotFoundError"],
  ["Serial", "requestPort", "device", "NotFoundError"],
  ["USB", "requestDevice", "device", "NotFoundError"],
] as const) {
  intercept(prototypeOf(type), name, decline(prompt, error));
}

// A permission prompt is not modal, and the profile may have granted the permission, so it is only named.
function asksFor(permission: string): void {
  const status = navigator.permissions.query({ name: permission as PermissionName });
  void status.then(({ state }) => state === "granted" || report(permission));
}
for (const name of ["getCurrentPosition", "watchPosition"])
  onCall(prototypeOf("Geolocation"), name, () => asksFor("geolocation"));
for (const name of ["read", "readText"])
  onCall(prototypeOf("Clipboard"), name, () => asksFor("clipboard-read"));
onCall(self.Notification, "requestPermission", () => asksFor("notifications"));
onCall(prototypeOf("MediaDevices"), "getUserMedia", (wanted?: MediaStreamConstraints) =>
  asksFor(wanted?.video ? "camera" : "microphone"),
);
