// Runs before every other script. Where a browser blocks storage, merely reading
// `localStorage` throws, and the theme does read it. Stand in for it until the page closes.
window.qgame = { parts: {}, storageIsBlocked: false };

for (const name of ["localStorage", "sessionStorage"]) {
  try {
    window[name].getItem("mode");
  } catch {
    const items = new Map();
    const standIn = {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, value) => void items.set(key, String(value)),
      removeItem: (key) => void items.delete(key),
      key: (index) => [...items.keys()][index] ?? null,
      get length() {
        return items.size;
      },
    };
    Object.defineProperty(window, name, { value: standIn, configurable: true });
    qgame.storageIsBlocked = true;
  }
}
