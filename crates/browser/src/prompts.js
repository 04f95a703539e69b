// Runs in the page's own world. Answers the calls that would open one of the browser's modal
// prompts as a person who cancels would, since such a prompt swallows all input to its tab.
(() => {
  const [Event, dispatch] = [CustomEvent, dispatchEvent.bind(window)];
  const report = (prompt) => dispatch(new Event("followspot-declined", { detail: prompt }));
  const wrap = (owner, name, apply) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
  };
  const decline = (prompt, error) => () => {
    report(prompt);
    return error && Promise.reject(new DOMException("The user cancelled the prompt.", error));
  };

  wrap(window, "print", decline("print"));
  for (const name of ["get", "create"]) {
    wrap(self.CredentialsContainer?.prototype, name, (call, owner, [options]) => {
      const { publicKey, identity, digital, mediation } = options ?? {};
      const prompts = (publicKey || identity || digital) && !["conditional", "silent"].includes(mediation);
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
  ]) {
    wrap(self[type]?.prototype, name, decline(prompt, error));
  }

  // A permission prompt is not modal, and the profile may have granted the permission, so it is only named.
  for (const [owner, name, permission] of [
    [self.Geolocation?.prototype, "getCurrentPosition", () => "geolocation"],
    [self.Geolocation?.prototype, "watchPosition", () => "geolocation"],
    [self.Notification, "requestPermission", () => "notifications"],
    [self.MediaDevices?.prototype, "getUserMedia", (wanted) => (wanted?.video ? "camera" : "microphone")],
    [self.Clipboard?.prototype, "read", () => "clipboard-read"],
    [self.Clipboard?.prototype, "readText", () => "clipboard-read"],
  ]) {
    wrap(owner, name, (call, self, values) => {
      const name = permission(values[0]);
      void navigator.permissions.query({ name }).then(({ state }) => state === "granted" || report(name));
      return Reflect.apply(call, self, values);
    });
  }
})();
