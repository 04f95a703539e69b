// Runs in the page's own world, since no other can see its timers. It tells web fetch how many
// milliseconds remain until the next one is due, and whether any script watches the scrolling.
// A page that tampers with it can only change how long it is waited for, within fixed bounds.
(() => {
  const due = new Map();
  const now = performance.now.bind(performance);
  let watching = false;
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  for (const name of ["setTimeout", "setInterval"]) {
    wrap(window, name, (set, self, [handler, delay, ...rest]) => {
      const note = (id) => due.set(id, now() + (Number(delay) || 0));
      function run(...values) {
        if (name === "setInterval") note(id);
        else due.delete(id);
        return Reflect.apply(handler, this, values);
      }
      const tracked = typeof handler === "function";
      const id = Reflect.apply(set, self, [tracked ? run : handler, delay, ...rest]);
      if (tracked) note(id);
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    wrap(window, name, (clear, self, values) => (due.delete(values[0]), Reflect.apply(clear, self, values)));
  }
  wrap(IntersectionObserver.prototype, "observe", (observe, self, values) => {
    watching = true;
    return Reflect.apply(observe, self, values);
  });
  wrap(EventTarget.prototype, "addEventListener", (add, self, values) => {
    watching ||= values[0] === "scroll";
    return Reflect.apply(add, self, values);
  });

  const report = () => {
    let soonest = Infinity;
    for (const time of due.values()) soonest = Math.min(soonest, time);
    return [
      due.size > 0 ? Math.round(Math.max(soonest - now(), 0)) : null,
      watching || Boolean(window.onscroll),
    ];
  };
  Object.defineProperty(window, "followspotProbe", { value: report });
})();
